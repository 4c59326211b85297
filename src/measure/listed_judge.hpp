#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "measure/results/recording.hpp"

namespace ulpscope::measure {

/// Judges results that were made elsewhere, at any inputs and in any order.
class ListedJudge {
 public:
  struct Outcome {
    PartialResult result;
    std::vector<std::uint64_t> clause_inputs;
  };

  explicit ListedJudge(Contract contract) : contract_(std::move(contract)) {}

  /// Prepares the host's fast judge, if the function has one argument and cells. Further calls do nothing.
  void build_cells();

  /// With cells, each sample is a tile of its own, and MPFR settles what is undecided and audits a share of
  /// the rest. Without, MPFR judges all. Threads may call it at once. Throws JudgeMismatch.
  [[nodiscard]] Outcome judge(std::span<const Sample> samples, bool with_cells) const;

  /// "mpfr", or the instruction set of the fast judge.
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  class Model;

  Contract contract_;
  std::string name_ = "mpfr";
  bool has_tried_cells_ = false;
  std::shared_ptr<const Model> model_;
};

}  // namespace ulpscope::measure
