#pragma once

#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "check/request.hpp"
#include "report/results.hpp"

namespace ulpscope::check {

/// The suffix of a subject's name in a row of constants.
inline constexpr std::string_view literals_mark = "[literals]";

/// Throws InputError if the request's back end has no compiler that could fold constants.
void check_takes_literals(Language language);

/// For each row of the request that was measured, another: the same subject with its special and worst inputs
/// as compile-time constants. They are measured in other processes, so this one must have loaded no driver.
std::vector<report::Row> literal_rows(const Request& request, std::span<const report::Row> rows,
                                      Language language, std::uint64_t seed, double timeout,
                                      const std::function<void(const report::Row&)>& listener);

}  // namespace ulpscope::check
