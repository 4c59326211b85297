#pragma once

#include "judge/reference/exact_arithmetic.hpp"
#include "judge/reference/operation.hpp"

/// Functions of several arguments, composed from elementary ones in two words with a carried error bound.
namespace ulpscope::judge {

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// size^y, or size^(1/y), for regular arguments.
template <class Real>
Enclosure<Real> regular_power(const oracle::ElementarySeries& series, Real size, Real y, bool is_root) {
  const Enclosure<Real> base = exactly(size);
  const TwoWord<Real> logarithm = wide_log2(series, wide(base.value.high), base.exponent);
  // Beyond these limits the value is negligibly close to one, or far outside every format's range.
  const TwoWord<Real> power = wide(flip_sign(clamped(abs(y), 0x1p-200, 0x1p80), sign_of(y)));
  TwoWord<Real> z = is_root ? logarithm / power : logarithm * power;
  // A power of two has an exact logarithm, and then an exact product.
  const Real exact_case = is_root ? abs(z.low) * 0x1p-50 : Real(0.0);
  const Real z_error =
      select(base.value.high == 1.0, exact_case, abs(z.high) * (series.log2.error + 0x1p-98));
  const auto far = abs(z.high) > 4000.0;
  z = choose(far, wide(flip_sign(Real(4000.0), sign_of(z.high))), z);

  const Real whole = nearest_integer(z.high);
  Enclosure<Real> value =
      corrected(Real(1.0), wide_exp2m1(series, two_sum(z.high - whole, z.low)), series.exp2.error, whole);
  // The slope of 2^f is below 1 for abs(f) <= 0.501.
  value.radius = value.radius + select(far, Real(0.0), z_error);
  return value;
}

/// pow, powr, pown and rootn.
template <class Real>
Enclosure<Real> power(const oracle::ElementarySeries& series, Operation operation, Real x, Real y) {
  const Real size = abs(x);
  const auto grows = (size > 1.0 && y > 0.0) || (size < 1.0 && y < 0.0);
  Real limit = select(y == 0.0 || size == 1.0, Real(1.0), select(grows, Real(infinity), Real(0.0)));
  auto invalid = is_nan(x) || is_nan(y);
  auto sign = select(is_odd(y), sign_of(x), no_bits);
  if (operation == Operation::powr) {
    invalid = invalid || x < 0.0 || (y == 0.0 && !is_regular(x)) || (x == 1.0 && !is_finite(y));
    sign = sign & no_bits;
  } else if (operation == Operation::rootn) {
    invalid = invalid || y == 0.0 || (x < 0.0 && !is_odd(y));
  } else {
    invalid = (invalid || (x < 0.0 && is_finite(x) && !is_integer(y))) && y != 0.0 && x != 1.0;
  }
  limit = select(invalid, Real(not_a_number), limit);
  const Enclosure<Real> value = regular_power(series, size, y, operation == Operation::rootn);
  return flip_sign(unless_plain(is_regular(x) && is_regular(y) && !invalid, value, limit), sign);
}

/// The sizes of two arguments, in the units of the larger.
template <class Real>
struct Legs {
  Real near;
  Real far;
  Real exponent;      ///< Of that unit.
  Real near_deficit;  ///< The exponent that `near` lacks, where it would be below 2^-200.
};

template <class Real>
Legs<Real> legs_of(Real x, Real y) {
  const Enclosure<Real> near = exactly(min(abs(x), abs(y)));
  const Enclosure<Real> far = exactly(max(abs(x), abs(y)));
  const Real gap = near.exponent - far.exponent;
  const Real kept = clamped(gap, -200, 0);
  return {near.value.high * power_of_two(kept), far.value.high, far.exponent, gap - kept};
}

/// far + near^2 / (far + hypot), so that the excess over the longer leg keeps its sign however small it is.
template <class Real>
Enclosure<Real> hypotenuse(Real x, Real y, bool reciprocal) {
  const Legs<Real> legs = legs_of(x, y);
  const TwoWord<Real> near_squared = two_product(legs.near, legs.near);
  const TwoWord<Real> square = two_product(legs.far, legs.far) + near_squared;
  const Real root = sqrt(square.high);
  const TwoWord<Real> length =
      ordered_sum(root, (fma(0.0 - root, root, square.high) + square.low) / (root + root));
  const TwoWord<Real> excess = near_squared / (wide(legs.far) + length);

  Enclosure<Real> value = corrected(legs.far, excess, 0x1p-98, legs.exponent);
  if (reciprocal) {
    const Real exponent = 0.0 - legs.exponent;
    value = choose(legs.far == 1.0,
                   corrected(Real(1.0), times_power(excess / length, Real(-1.0)), 0x1p-96, exponent),
                   Enclosure<Real>{wide(Real(1.0)) / length, exponent, Real(0x1p-98)});
  }
  const auto infinite = abs(x) == infinity || abs(y) == infinity;
  const Real plain = select(infinite, Real(infinity), abs(x) + abs(y));
  return unless_plain(is_finite(x) && is_finite(y) && plain > 0.0, value, reciprocal ? 1.0 / plain : plain);
}

/// atan2(y, x): a multiple of a quarter turn, plus or minus the angle of the shorter leg.
template <class Real>
Enclosure<Real> angle(const oracle::ElementarySeries& series, Real y, Real x, bool in_half_turns) {
  const Legs<Real> legs = legs_of(x, y);
  const auto diagonal = abs(x) == abs(y) && x != 0.0;
  const auto regular = is_regular(x) && is_regular(y) && !diagonal;
  const TwoWord<Real> radians = wide_atan(series, legs.near, legs.far);
  const TwoWord<Real> half_turns =
      choose(regular, radians * wide<Real>(series.inverse_pi), wide(select(diagonal, Real(0.25), Real(0.0))));

  const auto steep = abs(y) > abs(x);
  const auto leftward = is_set(sign_of(x));
  const Real lead = select(steep, Real(0.5), select(leftward, Real(1.0), Real(0.0)));
  const Real direction = select((steep && leftward) || !(steep || leftward), Real(1.0), Real(-1.0));
  const Real exponent = select(regular && lead == 0.0, legs.near_deficit, Real(0.0));
  Enclosure<Real> value =
      corrected(lead, times_power(half_turns, direction), (2 * series.atan.error) + 0x1p-98, exponent);
  value.radius = select(regular, value.radius, Real(0.0));
  if (!in_half_turns) {
    value.value = value.value * wide<Real>(series.pi);
    value.radius = fma(value.radius, Real(3.15), abs(value.value.high) * 0x1p-101);
  }
  value.value.high = select(is_nan(x) || is_nan(y), Real(not_a_number), value.value.high);
  return flip_sign(value, sign_of(y));
}

/// For finite arguments.
template <class Real>
Enclosure<Real> blend(Real x, Real y, Real a) {
  const Enclosure<Real> start = exactly(x);
  return choose(a == 1.0, exactly(y), sum(start, product(difference(exactly(y), start), exactly(a))));
}

/// For finite arguments with low < high. It is taken from the nearer edge, where the small part is.
template <class Real>
Enclosure<Real> smooth_step(Real low, Real high, Real x) {
  const auto upper = x > (0.5 * low) + (0.5 * high);
  const Enclosure<Real> run = difference(exactly(select(upper, high, x)), exactly(select(upper, x, low)));
  const Enclosure<Real> t = quotient(run, difference(exactly(high), exactly(low)));
  const Real one = from_bits(to_bits(x) & no_bits) + 1.0;
  const Enclosure<Real> twice{t.value, t.exponent + 1.0, t.radius};
  const Enclosure<Real> rise = product(product(t, t), difference(exactly(3.0 * one), twice));
  return unless_plain(x > low && x < high, choose(upper, difference(exactly(one), rise), rise),
                      select(x > low, one, Real(0.0)));
}

}  // namespace ulpscope::judge
