#pragma once

#include <array>

namespace ulpscope::oracle {

/// Taylor coefficients for judge::wide_horner().
struct WideSeries {
  std::array<double, 18> highs{};
  std::array<double, 8> lows{};
  /// Bounds the relative error of the function that is computed from it, for an exact argument.
  double error = 0;
};

using WideConstant = std::array<double, 2>;

/// What the judge computes elementary functions from, in two words. Arb derives it all, with its bounds.
struct ElementarySeries {
  WideSeries log2;  ///< log2((1 + z) / (1 - z)) = z Q(z^2), for abs(z) <= 0.172
  WideSeries exp2;  ///< 2^f - 1 = f Q(f), for abs(f) <= 0.501
  WideSeries atan;  ///< atan(z) = z Q(z^2), for abs(z) <= 0.126
  WideSeries sine;  ///< sin(pi u) = u Q(u^2), for abs(u) <= 0.501
  std::array<WideConstant, 5> atan_of_quarters{};
  WideConstant pi{};
  WideConstant inverse_pi{};
  WideConstant ln2{};
};

const ElementarySeries& elementary_series();

}  // namespace ulpscope::oracle
