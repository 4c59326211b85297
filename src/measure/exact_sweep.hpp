#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "measure/campaign.hpp"
#include "measure/measurement.hpp"

namespace ulpscope::measure {

/// How many samples are taken by default where MPFR judges most of them. Nothing where the fast judge does.
std::optional<std::uint64_t> most_by_mpfr(const Function& function, const Format& format,
                                          const spec::Rule& rule);

/// A sweep of a list of calls at one width, each of which MPFR judges.
class ExactSweep {
 public:
  /// Whether the demand gives a list, or the function has no fast judge.
  static bool serves(const Subject& subject, const Demand& demand);

  /// The subject and the rule must outlive it.
  ExactSweep(std::shared_ptr<runtime::Device> device, const Subject& subject, const spec::Rule& rule,
             const Demand& demand);

  /// Adds some of the stint's part to the measurement, and gives the end of what was done.
  std::uint64_t run(const Stint& stint, const Progress& progress, Measurement& measurement) const;

  [[nodiscard]] const std::vector<Inputs>& calls() const { return *calls_; }

  /// For each clause of the rule, how many calls it applies to.
  [[nodiscard]] const std::vector<std::uint64_t>& clause_inputs() const { return clause_inputs_; }

 private:
  void judge(std::size_t first, std::size_t end, Measurement& measurement) const;

  std::shared_ptr<runtime::Device> device_;
  const Subject* subject_;
  const spec::Rule* rule_;
  unsigned width_;
  std::shared_ptr<const std::vector<Inputs>> calls_;
  std::vector<std::uint64_t> clause_inputs_;
  std::vector<bool> is_bounded_;  ///< For each call.
  std::uint64_t fingerprints_ = 0;
};

}  // namespace ulpscope::measure
