#pragma once

#include <functional>

#include "measure/results/partial_result.hpp"
#include "report/results.hpp"

namespace ulpscope::check {

/// Builds a row from its heading and its result. `is_whole` says that all of the sweep was run.
report::Row row_of(report::Row heading, const measure::PartialResult& result, bool is_whole);

/// Gives each of the result's failures the command that repeats it.
void add_commands(measure::PartialResult& result,
                  const std::function<std::string(const JudgedCase&)>& command_for);

}  // namespace ulpscope::check
