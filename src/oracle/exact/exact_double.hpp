#pragma once

#include <optional>

#include "oracle/bounds/limit.hpp"

namespace ulpscope::oracle {

/// A rule's formula at a single point, if doubles can work it out with no rounding. That is so for most, and
/// a hundred times quicker than enclose(), which is left to find any fault in the formula.
std::optional<double> exact_double(const Formula& formula, const Box& box);

}  // namespace ulpscope::oracle
