#pragma once

#include <array>

#include "oracle/cells/segment_model.hpp"
#include "oracle/formula/evaluator.hpp"

namespace ulpscope::oracle {

/// Makes cells for Function::formula. Nothing is known of a user's formula, so all that a cell claims is
/// proved on the whole of its run.
class FormulaModel : public SegmentModel {
 public:
  FormulaModel(const Function& function, const Format& format, int ceiling);

  [[nodiscard]] Attempt attempt(Run run) const override;

  /// Whether even very short parts of the run have no cell, as where sin(x) turns faster than floats follow.
  [[nodiscard]] bool is_hopeless(Run run) const;
  /// For NaN inputs, which fmax and fmin can turn into a number.
  [[nodiscard]] std::optional<Cell> at_nan() const;

 private:
  [[nodiscard]] std::optional<Cell> simple_cell(Run run, const QuantityArithmetic& arithmetic,
                                                const Quantity& value) const;
  [[nodiscard]] std::optional<Cell> beside_line(Run run, const QuantityArithmetic& arithmetic,
                                                const Quantity& value) const;
  [[nodiscard]] Attempt fitted(Run run, const Expander& expander) const;

  const Expression* expression_;
  /// For positive and for negative x: how many terms its series about zero loses to a removable singularity.
  /// Nothing if it has no such series.
  std::array<std::optional<long>, 2> lost_at_zero_;
};

}  // namespace ulpscope::oracle
