// The logarithms and the inverse hyperbolic functions.

#include "math/logarithm.hpp"

#include "math/families.hpp"
#include "math/offer.hpp"

namespace ulpscope::math {
namespace {

template <class R, class OfNormal>
R logarithm(R x, const OfNormal& of_normal) {
  return branch(
      is_outside(x, chosen<R>(smallest_normal), infinity), [&] { return logarithm_of_any(x, of_normal); },
      [&] { return of_normal(x, 0); });
}

/// whole + factor half. The product is at most half of `whole` in size, unless that is 0.
template <class R>
Pair<R> add_scaled_log(R whole, Pair<R> half, Pair<R> factor) {
  const Pair<R> lead = add_product(whole, half.high, factor.high);
  return {lead.high, mad(half.low, factor.high, mad(half.high, factor.low, lead.low))};
}

template <class R>
R log2_of_normal(R x, Int<R> exponent) {
  const Scaled<R> parts = split_about_one(x);
  const R e = R::from_integer(parts.exponent + exponent);
  return add_scaled_log(e, half_log(parts.value - 1), {twice_log2_e_high, twice_log2_e_low}).rounded();
}

template <class R>
R log10_of_normal(R x, Int<R> exponent) {
  const Scaled<R> parts = split_about_one(x);
  const R e = R::from_integer(parts.exponent + exponent);
  const Pair<R> sum =
      add_scaled_log(e * log10_2_high, half_log(parts.value - 1), {twice_log10_e_high, twice_log10_e_low});
  return sum.high + mad(e, log10_2_low, sum.low);
}

/// With 1 + f in [3/4, 3/2], f = (1 + x) 2^-e - 1 is exact until e is so large that it does not matter.
template <class R>
R log1p(R x) {
  const R sum = x + 1;
  return branch(
      is_extreme(sum), [&] { return logarithm_of_any(sum, log_of_normal<R>); },
      [&] {
        // The sum may have been rounded up to 3/2, so for positive x that still counts as e = 0.
        const Int<R> above = high_word(sum) - (word_of<R>(0.75) + 1) + (high_word(x) >> 31);
        const Int<R> exponent = shift_right_signed(above, R::exponent_shift);
        const R unit = power_of_two<R>(0 - exponent);
        const R value = log_from_parts(exponent, mad(x, unit, unit - 1), log1p_tail);
        return R::takes_short_cuts ? add_sign(value, x) : or_tiny_argument(value, x);
      });
}

/// log(x + root), where the sum is at least 1.
template <class R>
R log_of_sum(Pair<R> lead, R root_low) {
  const Pair<R> sum = ordered_sum(lead.high, lead.low + root_low);
  const Scaled<R> parts = split_about_one(sum.high);
  const R f = parts.value - 1;
  const R f_low = sum.low * power_of_two<R>(0 - parts.exponent);
  const R inverse = rough_inverse(f + 2);
  const R s = f * inverse;
  return add_doublings(parts.exponent,
                       atanh_series<R>({s, mad(-s, f_low, log_remainder(f, s) + f_low) * inverse}));
}

/// From here on, asinh(x) and acosh(x) are log(2 x).
constexpr ByFormat far_from_one{0x1p30, 0x1p200};

template <class R>
R log_of_twice(R x) {
  return select(is_outside(x, 1, infinity), select(x > 1, x, not_a_number), log_of_normal(x, 1));
}

/// The root's error is absolute, so near zero a polynomial takes over.
template <class R>
R asinh(R x) {
  const R size = abs(x);
  const auto near_zero = [&] {
    const R square = size * size;
    return mad(size * square, polynomial(square, asinh_tail), size);
  };
  const auto ordinary = [&] {
    const Pair<R> root = square_root(add_product(1, size, size));
    return log_of_sum(ordered_sum(root.high, size), root.low);
  };
  const auto outside = [&] { return branch(size < 1, near_zero, [&] { return log_of_twice(size); }); };
  return add_sign(branch(is_outside(size, 0.25, chosen<R>(far_from_one)), outside, ordinary), x);
}

template <class R>
R acosh(R x) {
  return branch(
      is_outside(x, 1, chosen<R>(far_from_one)), [&] { return log_of_twice(x); },
      [&] {
        const Pair<R> square = product(x, x);
        const Pair<R> root = square_root(Pair<R>{square.high - 1, square.low});
        return log_of_sum(ordered_sum(x, root.high), root.low);
      });
}

/// With a = 1 + x and b = 2^e (1 - x) within a factor of 3/2, atanh(x) = e ln(2) / 2 + atanh((a - b) / (a +
/// b)): one quotient. To make a - b exact, x is rounded to a multiple of u, and the derivative makes up for
/// that.
template <class R>
R atanh(R x) {
  const R size = abs(x);
  const R gap = 1 - size;
  const R coarse = 1 - gap;
  const Int<R> exponent =
      (high_word(size + 1) - high_word(gap) + (1 << (R::exponent_shift - 1))) >> R::exponent_shift;
  const R b = shift_exponent(gap, exponent);
  const R difference = (1 - b) + coarse;
  const R twice_b = b + b;
  const R inverse = rough_inverse(difference + twice_b);
  const R s = difference * inverse;
  const R lost = size - coarse;
  const R s_low = mad(mad(-s, difference, residual(difference, s, twice_b)), inverse, lost);
  const Pair<R> series = atanh_series<R>({s, s_low});
  // The series has taken `lost` times 1 + s^2, where 1 + x^2 is wanted.
  const R value =
      add_doublings<R>(exponent, {series.high, mad(lost, mad(size, size, -(s * s)), series.low)}) * 0.5;

  const auto special = [&] { return select(size < 1, size, select(size == 1, R(infinity), not_a_number)); };
  return add_sign(unless(is_outside(size, R::is_f64 ? 0x1p-27 : 0x1p-12, 1), value, special), x);
}

}  // namespace

void add_logarithms(std::vector<Entry>& entries) {
  offer(entries, "log", []<class R>(R x) { return logarithm(x, log_of_normal<R>); }, one_ulp,
        {{0.931, {0x1.8f37eep+0}},
         {0.646, {0x1.416f5834f55f9p+0}},
         {0.650, {0x1.4894a2p+0}},
         {0.741, {0x1.4422fbaaef0edp+0}}});
  offer(entries, "log2", []<class R>(R x) { return logarithm(x, log2_of_normal<R>); }, one_ulp,
        {{0.573, {0x1.54f57p+0}},
         {0.688, {0x1.6d89aa07ecadp-1}},
         {0.699, {0x1.64c3e2p+0}},
         {0.842, {0x1.66142df4a0f52p+0}}});
  offer(entries, "log10", []<class R>(R x) { return logarithm(x, log10_of_normal<R>); }, one_ulp,
        {{0.579, {0x1.54701cp+0}},
         {0.688, {0x1.55218349dc099p+0}},
         {0.688, {0x1.8551f6p-1}},
         {0.819, {0x1.7ff58e33663c4p-1}}});
  offer(entries, "log1p", [](auto x) { return log1p(x); }, one_ulp,
        {{0.942, {-0x1.401c8p-1}},
         {0.667, {-0x1.15d0010c8ff56p-2}},
         {0.677, {-0x1.00c498p-2}},
         {0.775, {-0x1.16dd218d82bedp-2}}});
  offer(entries, "asinh", [](auto x) { return asinh(x); }, one_ulp,
        {{0.600, {0x1.00dd8p-2}},
         {0.633, {0x1.73a29231733b1p-2}},
         {0.702, {0x1.0184c4p-2}},
         {0.725, {0x1.60000b92a4662p-2}}});
  offer(entries, "acosh", [](auto x) { return acosh(x); }, one_ulp,
        {{0.556, {0x1.6aa3b6p+44}},
         {0.646, {0x1.06aa85bba0f9p+0}},
         {0.657, {0x1.076694p+0}},
         {0.738, {0x1.072ec6d92e607p+0}}});
  offer(entries, "atanh", [](auto x) { return atanh(x); }, one_ulp,
        {{0.631, {0x1.7f9576p-3}},
         {0.724, {0x1.6995bf1bf579dp-3}},
         {0.706, {0x1.895e9cp-3}},
         {0.795, {0x1.6a342e7d7b5d9p-3}}});
}

}  // namespace ulpscope::math
