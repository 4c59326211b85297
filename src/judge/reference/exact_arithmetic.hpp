#pragma once

#include "judge/arithmetic/balls.hpp"

/// The exact values of arithmetic and of remainders.
namespace ulpscope::judge {

/// The plain operation on doubles already has IEEE 754's answer where an operand is zero or not finite.
template <class Mask, class Real>
Enclosure<Real> unless_plain(Mask regular, const Enclosure<Real>& value, Real plain) {
  return choose(regular, value, exactly(plain));
}

/// Rounding downward turns a zero from unlike signs into -0.
template <class Real, class Word>
Enclosure<Real> with_zero_rounded(Enclosure<Real> total, Word either_sign, bool rounds_down) {
  if (rounds_down)
    total.value.high = select(total.value.high == 0.0, from_bits(either_sign), total.value.high);
  return total;
}

template <class Real>
Enclosure<Real> exact_sum(Real x, Real y, bool rounds_down) {
  return with_zero_rounded(unless_plain(is_regular(x) && is_regular(y), sum(exactly(x), exactly(y)), x + y),
                           sign_of(x) | sign_of(y), rounds_down);
}

template <class Real>
Enclosure<Real> exact_product(Real x, Real y) {
  return unless_plain(is_regular(x) && is_regular(y), product(exactly(x), exactly(y)), x * y);
}

template <class Real>
Enclosure<Real> exact_quotient(Real x, Real y) {
  return unless_plain(is_regular(x) && is_regular(y), quotient(exactly(x), exactly(y)), x / y);
}

template <class Real>
Enclosure<Real> exact_fma(Real x, Real y, Real z, bool rounds_down) {
  const Enclosure<Real> total = sum(product(exactly(x), exactly(y)), exactly(z));
  return with_zero_rounded(unless_plain(is_regular(x) && is_regular(y) && is_finite(z), total, fma(x, y, z)),
                           (sign_of(x) ^ sign_of(y)) | sign_of(z), rounds_down);
}

/// x * y, rounded to nearest in the format. A narrow format's product is exact in a double.
template <class Real>
Real rounded_product(const Scale& scale, Real x, Real y) {
  const Real exact = x * y;
  if (scale.format.width == f64.width) return exact;
  const Real shift =
      from_bits(to_bits(scale.clamp(abs(exact))) & exponent_mask) *
      static_cast<double>(Bits{1} << static_cast<unsigned>(f64.precision - scale.format.precision));
  const Real size = (abs(exact) + shift) - shift;
  return flip_sign(select(size >= scale.past_largest, Real(infinity), size), sign_of(exact));
}

template <class Real>
TwoWord<Real> fraction_of(const Scale& scale, Real x) {
  const Real rest = select(is_finite(x) || is_nan(x), x - truncated(x), from_bits(sign_of(x)));
  const TwoWord<Real> from_below = two_sum(Real(1.0), rest);
  const auto capped =
      from_below.high > scale.below_one || (from_below.high == scale.below_one && from_below.low > 0.0);
  const TwoWord<Real> negative = choose(capped, wide(Real(scale.below_one)), from_below);
  return choose(rest < 0.0, negative, wide(select(x == 0.0, x, rest)));
}

/// A fraction that needs a second word is at least a half.
template <class Real>
Enclosure<Real> exact_fraction(const Scale& scale, Real x) {
  const TwoWord<Real> fraction = fraction_of(scale, x);
  return choose(fraction.low != 0.0, Enclosure<Real>{fraction, Real(0.0), Real(0.0)}, exactly(fraction.high));
}

template <class Real>
struct Division {
  Enclosure<Real> remainder;
  Real quotient;  ///< Its size, right modulo 256.
};

/// x / y with an integer quotient, rounded toward zero or to nearest even. The significands are integers
/// below 2^53, and every step on them is exact: fma() gives each product's low word and each remainder.
template <class Real>
Division<Real> divide_exactly(const Format& format, Real x, Real y, bool to_nearest) {
  const Enclosure<Real> top = exactly(abs(x));
  const Enclosure<Real> bottom = exactly(abs(y));
  const Real modulus = bottom.value.high * 0x1p52;
  const Real inverse = 1.0 / modulus;
  const auto reduced = [&](Real a) { return fma(0.0 - nearest_integer(a * inverse), modulus, a); };
  // Factors within half the modulus give a result within seven eighths of 2^53.
  const auto times = [&](Real a, Real b) {
    const TwoWord<Real> whole = two_product(a, b);
    return fma(0.0 - rounded_to_integer(whole.high / modulus), modulus, whole.high) + whole.low;
  };

  // All but the last 8 bits of the shift go through 2^shift modulo the divisor, by squaring.
  const Real shift = top.exponent - bottom.exponent;
  const Real skipped = clamped(shift - 8.0, 0, 4095);
  const auto bits = to_bits(skipped + integer_shift) & std::uint64_t{4095};
  unsigned squarings = 0;
  while (((2 * format.max_exponent()) + format.precision) >> squarings >= 48) ++squarings;
  Real power = power_of_two(to_real(bits >> squarings));
  for (unsigned bit = squarings; bit > 0; --bit) {
    power = times(power, power);
    power = reduced(select(is_set(bits & (one_bit << (bit - 1))), power + power, power));
  }
  const Real significand = top.value.high * 0x1p52;
  const Real residue = reduced(times(reduced(significand), power));
  const Real dividend =
      select(skipped > 0.0, select(residue < 0.0, residue + modulus, residue), significand) *
      power_of_two(clamped(shift - skipped, -1, 8));

  Real whole = nearest_integer(dividend * inverse);
  Real rest = fma(0.0 - whole, modulus, dividend);
  whole = select(rest < 0.0, whole - 1.0, whole);
  rest = fma(0.0 - whole, modulus, dividend);
  if (to_nearest) {
    const auto up = rest + rest > modulus || (rest + rest == modulus && is_odd(whole));
    whole = select(up, whole + 1.0, whole);
    rest = select(up, rest - modulus, rest);
  }

  const auto divides = is_regular(x) && is_regular(y) && shift >= -1.0;
  const Real plain = select(is_finite(x) && abs(y) > 0.0, x, Real(std::numeric_limits<double>::quiet_NaN()));
  const Enclosure<Real> remainder{wide(flip_sign(rest + 0.0, sign_of(x))), bottom.exponent - 52.0, Real(0.0)};
  return {unless_plain(divides, remainder, plain), select(divides, whole, Real(0.0))};
}

}  // namespace ulpscope::judge
