#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.hpp"

namespace ulpscope {

using Names = std::vector<std::string>;

/// The known name with the fewest edits from `name`, unless all are far from it.
std::optional<std::string> nearest_name(std::string_view name, const Names& known);

/// "unknown function 'epx'; did you mean 'exp'?". Lists the choices where they are few.
InputError unknown_name(std::string_view what, std::string_view name, const Names& known);

/// A pattern is a name, or the start of one and then a `*`.
bool matches(std::string_view pattern, std::string_view name);

Names split(std::string_view text, char separator);
Names split_words(std::string_view text);
std::string lower_case(std::string_view text);
std::string replace_all(std::string text, std::string_view from, std::string_view to);

}  // namespace ulpscope
