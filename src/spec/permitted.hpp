#pragma once

#include <optional>

#include "oracle/exact/exact.hpp"
#include "spec/derivation.hpp"

namespace ulpscope::spec {

/// The lowest and the highest result that the derivation permits, where the function's value is `exact`.
/// None if it permits anything: a step has no bound there, or may give NaN, or may overflow.
std::optional<oracle::Bounds> permitted_results(const Derivation& derivation, const Format& format,
                                                const Inputs& inputs, const oracle::Exact& exact);

}  // namespace ulpscope::spec
