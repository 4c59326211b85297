#pragma once

#include "oracle/exact/evaluate_family.hpp"

namespace ulpscope::oracle {

/// The value of Function::formula. Where that is singular it is the limit, and undefined if there is none.
/// Throws Unsupported if no affordable precision settles it.
Evaluation evaluate_formula(const Call& call);

}  // namespace ulpscope::oracle
