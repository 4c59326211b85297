#pragma once

#include <tuple>

#include "judge/arithmetic/two_word.hpp"

namespace ulpscope::judge {

/// What the judge knows of an exact value: it is within `radius` of `value`, both in units of 2^exponent.
template <class Real>
struct Enclosure {
  /// The high word has the exact value's sign. It is zero, infinite or NaN only where that is, and the other
  /// members then do not matter. Otherwise it lies between 2^-1000 and 2^1000 in size.
  TwoWord<Real> value{};
  Real exponent{};  ///< An integer below 2^20 in size.
  /// MPFR settles the input if this comes to more than 2^-21 ULP.
  Real radius{};

  auto fields() { return std::tie(value, exponent, radius); }
};

}  // namespace ulpscope::judge
