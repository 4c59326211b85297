#pragma once

#include <array>
#include <span>
#include <vector>

#include "measure/inputs/selection.hpp"
#include "measure/results/partial_result.hpp"
#include "spec/rule.hpp"
#include "subject/subject.hpp"

/// A subject called with constants. A compiler that sees them may fold the call with arithmetic of its own.
namespace ulpscope::measure {

/// The calls to try as constants: `worst`, then special values within the ranges. Each is a call in the
/// kernel's source, so there are at most a few hundred. `output` is one of Function::outputs_at().
std::vector<Inputs> literal_inputs(const Function& output, const Format& format, const InputSpec& input_spec,
                                   std::vector<Inputs> worst);

/// Consecutive calls fill the lanes of a vector.
runtime::KernelPointer literal_kernel(const subject::Subject& subject, std::span<const Inputs> calls);

/// One output for each call, from the same lane as subject::run_calls() gives. A compiler that takes a call
/// for undefined may store nothing, and the result is then whatever the buffer held. So there are two runs,
/// over zeros and over ones. Throws DeviceError.
std::array<std::vector<Bits>, 2> run_literals(const subject::Subject& subject, std::size_t output,
                                              std::span<const Inputs> calls);

/// Judges every output of the calls with MPFR. Its notes say where a result differs from the one at run time.
PartialResult measure_literals(subject::Subject& subject, const spec::Rule& rule,
                               std::span<const Inputs> calls);

}  // namespace ulpscope::measure
