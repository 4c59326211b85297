#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "measure/findings.hpp"
#include "measure/kernels.hpp"
#include "measure/subject.hpp"

namespace ulpscope::measure {

using LaneResults = std::vector<std::vector<Bits>>;  ///< By output and slot.

/// A sweep fills each vector with like inputs. This pass fills them with unrelated ones, and puts each
/// special value in each lane. It uses only inputs of the sweep, so one that gives the same result in every
/// vector has been judged there, and costs no MPFR.
class NeighbourPass {
 public:
  /// `kernel` is the sweep's own at this width, or null to use a list. `inputs` are a random draw from the
  /// sweep, and `specials` its calls with a special argument. `size` of the inputs are tried.
  NeighbourPass(const std::shared_ptr<runtime::Device>& device, const Subject& subject, unsigned width,
                const KernelPointer& kernel, std::span<const Inputs> inputs, std::span<const Inputs> specials,
                std::size_t size);

  /// The lanes of all its vectors.
  [[nodiscard]] std::size_t inputs() const { return slots_.size(); }

  /// The findings for the inputs whose results depend on the vector. It leaves out those that fail in every
  /// vector, which the sweep counts. Throws DeviceError.
  Findings run(const spec::Rule& rule);

 private:
  void fill_vectors(std::span<const Inputs> inputs, std::size_t specials);
  [[nodiscard]] Sample sample_at(const Function& output, std::size_t slot, Bits result) const;
  void judge(const Standard& standard, std::span<const Bits> results, Findings& findings) const;

  Builtin builtin_;
  unsigned width_;
  std::vector<Inputs> calls_;
  std::vector<std::uint32_t> slots_;  ///< The call in each lane of each vector.
  std::function<LaneResults()> execute_;
};

/// The demand's calls with a special value as one argument, and others that a sweep crosses it with.
std::vector<Inputs> special_calls(const Function& function, const Format& format, const Demand& demand);

}  // namespace ulpscope::measure
