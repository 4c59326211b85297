#pragma once

#include "core/names.hpp"
#include "measure/findings.hpp"

namespace ulpscope::measure {

/// Patterns in the failures that point to their cause. `least_input` is the smallest size of a first argument
/// that was tried. If no bound applied, huge errors take the place of failures.
Names diagnose(const Standard& standard, const Findings& findings, double least_input,
               bool is_bounded = true);

/// With only what takes no MPFR to tell.
Witness witness_of(const Standard& standard, const Sample& sample);

// The two halves of diagnose(). Only the first needs the rule.
Symptoms symptoms_of(const Standard& standard, const Findings& findings, double least_input, bool is_bounded);
Names diagnose(const Format& format, const Symptoms& symptoms);

}  // namespace ulpscope::measure
