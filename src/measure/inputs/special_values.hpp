#pragma once

#include <set>

#include "measure/inputs/selection.hpp"
#include "oracle/cells/cell.hpp"

namespace ulpscope::measure {

using Values = std::set<Bits>;

/// Values at which implementations branch, or results are exact, prescribed or hard. `few` leaves out most
/// neighbours and the rarer values, so that all combinations of three arguments stay affordable.
Values special_values(const Format& format, bool few = false);

/// Inputs that are special to this function of one argument: beside multiples of pi/2, beside poles,
/// and where its result starts to overflow or underflow.
Values landmarks(const Function& function, const Format& format, const Runs& binades,
                 std::span<const oracle::Patch> patches);

/// For a user's formula: calls on both sides of its steps, corners and poles, up to four for each attempt.
std::vector<Inputs> beside_steps(const Function& function, const Format& format, const InputSpec& input_spec,
                                 std::size_t attempts);

Runs as_runs(const Values& values);

}  // namespace ulpscope::measure
