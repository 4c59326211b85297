#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <map>
#include "measure/campaign.hpp"
#include "measure/early_calls.hpp"
#include "measure/exact_sweep.hpp"
#include "measure/measurement.hpp"
#include "measure/neighbours.hpp"

namespace ulpscope::measure {

/// What one stint found.
struct Yield {
  std::vector<Measurement> measurements;  ///< For each width. The clauses are those of the whole sweep.
  /// Of the part that was done. A sweep that searches has done none of it until it has done all.
  std::uint64_t end = 0;
  std::string bookmark;
};

/// One for each demanded width.
std::vector<runtime::Kernel> subject_kernels(const runtime::Device& device, const Subject& subject,
                                             const Demand& demand, unsigned most_threads = UINT_MAX);

struct ForeseenKernels {
  std::vector<KernelPointer> subjects;
  std::vector<KernelPointer> judges;
};

/// What a sweep with these arguments will ask the device to compile, unless MPFR alone judges it.
ForeseenKernels foresee_kernels(const std::shared_ptr<runtime::Device>& device, const Subject& subject,
                                const spec::Rule& rule, const Demand& demand, const SweepOptions& options);

/// Judges one subject on the demanded inputs, at the demanded widths. A geometric function takes one width.
class Sweep {
 public:
  /// Compiles the kernels while it builds the cells. It takes no memory on the device, so it can go on beside
  /// another sweep's run. Throws Unsupported or DeviceError.
  Sweep(std::shared_ptr<runtime::Device> device, Subject subject, spec::Rule rule, Demand demand,
        const SweepOptions& options = {},
        const std::shared_ptr<runtime::Profile>& profile = std::make_shared<runtime::Profile>());
  Sweep(const Sweep&) = delete;
  Sweep& operator=(const Sweep&) = delete;
  ~Sweep() = default;

  /// One measurement for each width. Throws DeviceError. It may be run again, and is then warm.
  std::vector<Measurement> run(const Progress& progress = {});
  /// The same for some of the work. If the demand searches, the stint's part must be the whole.
  Yield work(const Stint& stint, const Progress& progress);

  /// Each kernel's name and source.
  [[nodiscard]] std::vector<std::pair<std::string, std::string>> sources() const;

 private:
  [[nodiscard]] Standard standard_of(const Function* output) const {
    return {output, subject_.builtin.format, &rule_};
  }
  void prepare(unsigned most_threads, const SweepOptions& options,
               const std::shared_ptr<runtime::Profile>& profile);
  Yield run_campaign(const Stint& stint, const Progress& progress);
  Yield run_within_limits(const Stint& stint, const Progress& progress);
  Yield run_by_mpfr(const Stint& stint, const Progress& progress);
  [[nodiscard]] std::vector<Inputs> some_inputs(std::size_t count) const;
  NeighbourPass& neighbours_at(std::size_t width);
  /// Adds what the first calls and the neighbours show, and concludes.
  void finish(const Stint& stint, std::size_t width, std::span<const std::uint64_t> clause_inputs,
              Measurement& measurement);
  void explain_failures(Measurement& measurement) const;

  std::shared_ptr<runtime::Device> device_;
  Subject subject_;
  spec::Rule rule_;
  Demand demand_;
  bool may_fall_back_;
  EarlyCalls early_calls_;
  std::map<std::size_t, NeighbourPass> neighbours_;  ///< By the place of the width in the demand.
  std::optional<ExactSweep> exact_;
  std::vector<const Function*> outputs_;
  std::unique_ptr<Campaign> campaign_;  ///< None where MPFR alone judges.
  std::vector<std::pair<std::shared_ptr<runtime::Device>, KernelPointer>> kernels_;
  std::vector<std::shared_ptr<runtime::Program>> programs_;  ///< Held, so that the device keeps them.
};

}  // namespace ulpscope::measure
