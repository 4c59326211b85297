#pragma once

#include <algorithm>

#include "judge/records.hpp"
#include "judge/reference/exact_arithmetic.hpp"

namespace ulpscope::judge {

/// A filter for f64 on the host. Like Screen, it can only show that a result is well
/// within the bound, and it gives the same error as Examination, since it scales by powers of two alone.
template <class Real>
class WideScreen {
 public:
  WideScreen(const oracle::Cell& cell, const Criterion& criterion)
      : stands_in_(cell.stand_in != 0), counts_steps_(criterion.steps != 0) {
    const bool in_ulp = criterion.absolute == 0 && criterion.relative == 0;
    if (!in_ulp || criterion.trust_nothing != 0 || cell.unknown != 0 || cell.open_ended != 0) return;
    // Under the cap, the error's own roundings and the radius together stay below the margin.
    constexpr double cap = 0x1p28;
    constexpr double margin = 0x1p-20;
    limit_ = (criterion.bounded != 0 ? std::min({criterion.outward.pass, criterion.inward.pass, cap}) : cap) -
             margin;
  }

  [[nodiscard]] bool can_clear() const { return limit_ > 0; }
  /// An error up to this conforms, away from a power of two.
  [[nodiscard]] double limit() const { return limit_; }

  /// The error in ULP if the result certainly conforms, and otherwise a negative number.
  [[nodiscard]] Real cleared_error(const Enclosure<Real>& given, Real result) const {
    const auto sign = sign_of(given.value.high);
    const Enclosure<Real> exact = normalized(flip_sign(given, sign));
    const auto& [high, low] = exact.value;
    const Real doubt = stands_in_ ? Real(0.0) : exact.radius;
    const Real over_one = (high - 1.0) + low;
    const auto below = over_one <= 0.0 - doubt;
    const auto has_binade = (below || over_one > doubt) && (high - 2.0) + low <= 0.0 - doubt;
    const auto is_moderate = is_regular(abs(given.value.high)) && abs(exact.exponent) <= 960.0;

    const Real unit = select(below, Real(0x1p53), Real(0x1p52));
    const Real units =
        flip_sign(result, sign) * power_of_two(0.0 - clamped(exact.exponent, -960, 960)) * unit;
    const Real error = abs((units - (high * unit)) - (low * unit));
    auto conforms = is_moderate && has_binade && exact.radius * unit <= 0x1.fp-22 && error <= limit_;
    // Steps are half as long below a power of two.
    if (counts_steps_) conforms = conforms && (below || error <= limit_ / 2 || over_one * unit > limit_ + 1);
    return select(conforms, error, Real(-1.0));
  }

 private:
  bool stands_in_;
  bool counts_steps_;
  double limit_ = -1;
};

}  // namespace ulpscope::judge
