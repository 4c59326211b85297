#pragma once

#include <functional>

#include <vector>

#include "measure/inputs/selection.hpp"

/// The inputs of a function of several arguments.
namespace ulpscope::measure {

/// Takes a run for each argument.
using BoxTest = std::function<bool(const std::vector<Run>& box)>;

/// Every tuple if the demand allows, and otherwise the special values crossed and random tuples, which may
/// repeat. `grid` divides each argument's bit patterns into runs, and no stripe reaches across two of them.
Selection select_tuples(const Function& function, const Format& format, const InputSpec& input_spec,
                        const std::vector<Runs>& grid, const BoxTest& is_slow = {});

/// A list of tuples, for a function whose every input is judged by MPFR.
std::vector<Inputs> list_tuples(const Function& function, const Format& format, const InputSpec& input_spec);

}  // namespace ulpscope::measure
