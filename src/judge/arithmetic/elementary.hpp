#pragma once

#include <numbers>

#include "judge/arithmetic/two_word.hpp"
#include "oracle/cells/elementary_series.hpp"

/// Elementary functions in two words, for any lanes. No table is looked up, so every lane may be anywhere.
namespace ulpscope::judge {

template <class Real>
TwoWord<Real> wide(const oracle::WideConstant& constant) {
  return {Real(constant[0]), Real(constant[1])};
}

template <class Real>
TwoWord<Real> wide(Real value) {
  return {value, Real(0.0)};
}

/// For a number below 2^51 in size. Ties go to even.
template <class Real>
Real nearest_integer(Real value) {
  return (value + integer_shift) - integer_shift;
}

/// For an integer from -1022 to 1023.
template <class Real>
Real power_of_two(Real exponent) {
  return from_bits(to_bits(exponent + (integer_shift + 1023)) << 52U);
}

/// s and k such that a positive normal x is s * 2^k, with s within a factor of sqrt(2) from 1.
template <class Real>
std::array<Real, 2> near_one(Real x) {
  const auto power = (to_bits(x) + (to_bits(1.0) - to_bits(std::numbers::sqrt2 / 2))) & exponent_mask;
  return {from_bits(to_bits(x) - power + to_bits(1.0)), to_real(power >> 52U) - 1023.0};
}

template <class Real>
TwoWord<Real> odd_series(const oracle::WideSeries& series, const TwoWord<Real>& z) {
  return z * wide_horner(series.highs, series.lows, z * z);
}

/// log2(x * 2^exponent) for a positive x, within series.log2.error + 2^-100 of itself if x is one word. A
/// second word adds 2^-103, absolute.
template <class Real>
TwoWord<Real> wide_log2(const oracle::ElementarySeries& series, const TwoWord<Real>& x, Real exponent) {
  // x = 2^k * s, with s within a factor of sqrt(2) from 1.
  const auto power = (to_bits(x.high) + (to_bits(1.0) - to_bits(std::numbers::sqrt2 / 2))) & exponent_mask;
  const TwoWord<Real> s = times_power(x, from_bits((2 * to_bits(1.0)) - power));
  const Real k = (to_real(power >> 52U) - 1023.0) + exponent;
  const TwoWord<Real> z = two_sum(s.high - 1.0, s.low) / (two_sum(s.high, Real(1.0)) + wide(s.low));
  return wide(k) + odd_series(series.log2, z);
}

/// 2^f - 1 for abs(f) <= 0.501, within series.exp2.error of itself.
template <class Real>
TwoWord<Real> wide_exp2m1(const oracle::ElementarySeries& series, const TwoWord<Real>& f) {
  return f * wide_horner(series.exp2.highs, series.exp2.lows, f);
}

/// atan(near / far) for 0 <= near <= far, within 2 * series.atan.error + 2^-100 of itself.
template <class Real>
TwoWord<Real> wide_atan(const oracle::ElementarySeries& series, Real near, Real far) {
  const Real quarters = nearest_integer(4.0 * (near / far));
  const Real c = quarters * 0.25;
  const TwoWord<Real> z = (wide(near) + two_product(0.0 - c, far)) / (wide(far) + two_product(c, near));
  TwoWord<Real> base = wide(Real(0.0));
  for (std::size_t k = 1; k < series.atan_of_quarters.size(); ++k) {
    base = choose(quarters == static_cast<double>(k), wide<Real>(series.atan_of_quarters[k]), base);
  }
  return base + odd_series(series.atan, z);
}

}  // namespace ulpscope::judge
