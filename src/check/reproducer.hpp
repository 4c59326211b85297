#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/builtins.hpp"
#include "report/results.hpp"

namespace ulpscope::check {

/// How every reproducer begins.
inline constexpr std::string_view reproducer_mark = "// Reproducer: ";

/// A program that makes the explained call and needs nothing of ours; for Vulkan, a shader. The built-in has
/// all its compiler's flags. Throws InputError for a subject that cannot be written so.
std::string reproducer_for(const Builtin& builtin, unsigned width, const std::vector<Inputs>& lanes,
                           const report::Explanation& explanation);

}  // namespace ulpscope::check
