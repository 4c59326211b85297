#pragma once

#include "judge/arithmetic/elementary.hpp"
#include "judge/arithmetic/enclosure.hpp"

/// Arithmetic on enclosures. The exponent is kept apart, so nothing overflows, and the radius is carried
/// along.
namespace ulpscope::judge {

template <class Real>
auto is_finite(Real value) {
  return abs(value) < infinity;
}

template <class Real>
auto is_nan(Real value) {
  return value != value;  // NOLINT(misc-redundant-expression)
}

/// Finite and not zero.
template <class Real>
auto is_regular(Real value) {
  return is_finite(value) && value != 0.0;
}

template <class Real>
auto sign_of(Real value) {
  return to_bits(value) & sign_mask;
}

template <class Real>
Real negated(Real value) {
  return flip_sign(value, sign_mask);
}

template <class Real>
Real clamped(Real value, double low, double high) {
  return min(max(value, Real(low)), Real(high));
}

/// For any number. Ties go to even.
template <class Real>
Real rounded_to_integer(Real value) {
  const Real size = abs(value);
  return flip_sign(select(size < 0x1p52, (size + 0x1p52) - 0x1p52, size), sign_of(value));
}

template <class Real>
Real truncated(Real value) {
  const Real nearest = rounded_to_integer(abs(value));
  return flip_sign(select(nearest > abs(value), nearest - 1.0, nearest), sign_of(value));
}

/// Infinity counts as an even integer.
template <class Real>
auto is_integer(Real value) {
  return rounded_to_integer(value) == value;
}

template <class Real>
auto is_odd(Real value) {
  return is_integer(value) && abs(value) >= 1.0 && !is_integer(value * 0.5);
}

template <class Mask, class Real>
Enclosure<Real> choose(Mask condition, const Enclosure<Real>& yes, const Enclosure<Real>& no) {
  return {choose(condition, yes.value, no.value), select(condition, yes.exponent, no.exponent),
          select(condition, yes.radius, no.radius)};
}

template <class Real, class Word>
Enclosure<Real> flip_sign(const Enclosure<Real>& a, Word sign) {
  return {{flip_sign(a.value.high, sign), flip_sign(a.value.low, sign)}, a.exponent, a.radius};
}

/// With a high word from 1 to 2 in size, unless that is zero or not finite.
template <class Real>
Enclosure<Real> normalized(const Enclosure<Real>& a) {
  const auto field = select(is_regular(a.value.high), to_bits(a.value.high) & exponent_mask, to_bits(1.0));
  const Real unit = from_bits((2 * to_bits(1.0)) - field);
  return {times_power(a.value, unit), a.exponent + (to_real(field >> 52U) - 1023.0), a.radius * unit};
}

/// Any double, normalized.
template <class Real>
Enclosure<Real> exactly(Real value) {
  const Real shift = select(abs(value) < 1.0, Real(64.0), Real(-64.0));
  const Real zero = from_bits(to_bits(value) & no_bits);
  return normalized(Enclosure<Real>{{value * power_of_two(shift), zero}, 0.0 - shift, zero});
}

/// For finite normalized operands, and exact for single words. An operand over 2^300 times smaller than the
/// other is treated as exactly 2^300 times smaller, since only its sign can affect a verdict.
template <class Real>
Enclosure<Real> sum(const Enclosure<Real>& a, const Enclosure<Real>& b) {
  const Real exponent = select(a.value.high == 0.0, b.exponent,
                               select(b.value.high == 0.0, a.exponent, max(a.exponent, b.exponent)));
  const Real a_unit = power_of_two(clamped(a.exponent - exponent, -300, 0));
  const Real b_unit = power_of_two(clamped(b.exponent - exponent, -300, 0));
  const TwoWord<Real> left = times_power(a.value, a_unit);
  const TwoWord<Real> right = times_power(b.value, b_unit);
  const TwoWord<Real> highs = two_sum(left.high, right.high);
  // The only roundings are in these two sums, and two_sum() gives what each loses.
  const TwoWord<Real> lows = two_sum(left.low, right.low);
  const TwoWord<Real> rest = two_sum(highs.low, lows.high);
  const Real radius =
      (fma(a.radius, a_unit, b.radius * b_unit) + (abs(lows.low) + abs(rest.low))) * (1 + 0x1p-40);
  TwoWord<Real> value = two_sum(highs.high, rest.high);
  // A computed zero must not pass for an exact zero.
  const auto lost = value.high == 0.0 && radius > 0.0;
  value.high = select(lost, Real(1.0), value.high);
  return normalized(Enclosure<Real>{value, exponent, select(lost, Real(infinity), radius)});
}

template <class Real>
Enclosure<Real> difference(const Enclosure<Real>& a, const Enclosure<Real>& b) {
  return sum(a, flip_sign(b, sign_mask));
}

/// For finite normalized operands, and exact for single words.
template <class Real>
Enclosure<Real> product(const Enclosure<Real>& a, const Enclosure<Real>& b) {
  const Real rounding = select(a.value.low == 0.0 && b.value.low == 0.0, Real(0.0), Real(0x1p-100));
  const Real radius = (2.001 * (a.radius + b.radius)) + fma(a.radius, b.radius, rounding);
  const TwoWord<Real> value = a.value * b.value;
  return normalized(
      Enclosure<Real>{value, a.exponent + b.exponent, select(value.high == 0.0, Real(0.0), radius)});
}

/// For normalized operands, of which the divisor is regular. For single words the low word's sign is exact.
template <class Real>
Enclosure<Real> quotient(const Enclosure<Real>& a, const Enclosure<Real>& b) {
  const TwoWord<Real> value = a.value / b.value;
  const Real rounding =
      select(a.value.low == 0.0 && b.value.low == 0.0, abs(value.low) * 0x1p-51, Real(0x1p-100));
  const Real radius = select(b.radius < 0x1p-20, (2.001 * (a.radius + b.radius)) + rounding, Real(infinity));
  return normalized(Enclosure<Real>{value, a.exponent - b.exponent, radius});
}

/// lead + correction, where the lead is exact and the correction is within `error` of itself. A tiny
/// correction keeps a tiny radius, so its sign stays known.
template <class Real>
Enclosure<Real> corrected(Real lead, const TwoWord<Real>& correction, double error, Real exponent) {
  const TwoWord<Real> highs = two_sum(lead, correction.high);
  const TwoWord<Real> rest = two_sum(highs.low, correction.low);
  return {two_sum(highs.high, rest.high), exponent,
          fma(abs(correction.high), Real(1.01 * error), 1.01 * abs(rest.low))};
}

}  // namespace ulpscope::judge
