#pragma once

#include <span>

#include "measure/results/partial_result.hpp"
#include "measure/tiles/criteria.hpp"

namespace ulpscope::measure {

/// Makes a sample with the members that need no MPFR. study_failures() sets the others.
FailureSample failure_sample_of(const Contract& contract, const Sample& sample);

/// Thins the samples out, and has MPFR fill in the rest of each. There is a contract for each output.
void study_failures(std::vector<FailureSample>& samples, std::span<const Contract> contracts);

/// Patterns in the failures that point to their cause. If no bound applied, huge errors take their place.
Names diagnose(const PartialResult& result, const Format& format, const std::optional<Format>& to = {});

}  // namespace ulpscope::measure
