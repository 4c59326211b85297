#pragma once

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "oracle/exact/evaluate.hpp"

/// What the families of functions behind evaluate() share.
namespace ulpscope::oracle {

struct Call {
  const Function& function;
  Format format;
  std::vector<double> arguments;
  mpfr_prec_t precision;

  double operator[](std::size_t index) const { return arguments[index]; }
  [[nodiscard]] bool is_finite() const {
    return std::ranges::all_of(arguments, [](double argument) { return std::isfinite(argument); });
  }

  /// `compute` writes a value, rounded toward zero, and returns nonzero if that was inexact.
  template <class Compute>
  [[nodiscard]] Evaluation rounded_to_odd(Compute compute) const {
    Evaluation evaluation{Real(precision)};
    Real& value = evaluation.value;
    evaluation.inexact =
        compute(value.get()) != 0 || (value.is_regular() && std::abs(value.exponent()) > Real::far_exponent);
    if (evaluation.inexact) value.mark_inexact();
    return evaluation;
  }

  [[nodiscard]] Evaluation exactly(double value) const;
  [[nodiscard]] Evaluation undefined() const;
  /// Stands for any value of that sign beyond 2^far_exponent in size.
  [[nodiscard]] Evaluation huge(double sign) const;
  /// Stands for any value on that side of `base` that is closer than the precision can show.
  [[nodiscard]] Evaluation beside(double base, double side) const;
};

inline Evaluation with_either_zero(Evaluation evaluation, bool either = true) {
  evaluation.either_zero = either;
  return evaluation;
}

/// By Function::key.
using Family = std::unordered_map<std::string_view, Evaluation (*)(const Call&)>;

Family elementary_family();
Family special_family();
Family discrete_family();
Family algebraic_family();

}  // namespace ulpscope::oracle
