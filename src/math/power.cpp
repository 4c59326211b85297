// pow(x, y) = e^(y log|x|), in pairs.

#include "math/exponential.hpp"
#include "math/families.hpp"
#include "math/logarithm.hpp"
#include "math/offer.hpp"

namespace ulpscope::math {
namespace {

/// Within 2^-34 or 2^-65 of itself, which the largest exponent makes 0.15 u. The series is in pairs up to
/// s^3, and what follows is under 2^-12 of it.
template <class R>
Pair<R> precise_log(Scaled<R> x) {
  const Scaled<R> parts = split_about_one(x.value);
  const R f = parts.value - 1;
  const R divisor = f + 2;
  const R rough = rough_inverse(divisor);
  const R inverse = mad(rough, mad(-divisor, rough, 1), rough);
  const R lead = f * inverse;
  const Pair<R> s{lead, residual(mad(lead, -2, f), lead, f) * inverse};

  Pair<R> square = product(s.high, s.high);
  square.low = mad(s.high + s.high, s.low, square.low);
  const R tail = polynomial(square.high, pow_tail);
  Pair<R> factor = add_product(third_high, square.high, tail);
  factor.low = mad(square.low, tail, factor.low + third_low);
  const Pair<R> cube = product(square, s);
  const Pair<R> half = add_product(s.high, cube.high, factor.high);
  const R half_low = mad(cube.low, factor.high, mad(cube.high, factor.low, half.low + s.low));

  const R e = R::from_integer(parts.exponent + x.exponent);
  const Pair<R> sum = add_exact_product(e * ln2_high, half.high, 2);
  return {sum.high, mad(e, ln2_low, mad(half_low, 2, sum.low))};
}

/// `ordinary` is |x|^y, if both are finite and x is not zero.
template <class R>
R with_special_cases(R x, R y, R size, R ordinary) {
  const auto is_limit = size == 0 || size == infinity || abs(y) == infinity;
  const R limit = select((size - 1) * y > 0, R(infinity), 0);
  const R power = select(size == 1, R(1), select(is_limit, limit, ordinary));

  const auto is_whole = floor(y) == y;
  const auto is_odd = is_whole && floor(y * 0.5) != y * 0.5;
  const auto has_no_value = is_nan(x) || is_nan(y) || (x < 0 && !is_limit && !is_whole);
  const R value = select(has_no_value, R(not_a_number), select(is_odd, add_sign(power, x), power));
  return select(y == 0 || x == 1, R(1), value);
}

template <class R>
R pow(R x, R y) {
  const Scaled<R> base = lifted(abs(x));
  const Pair<R> logarithm = precise_log(base);
  Pair<R> exponent = product(y, logarithm.high);
  exponent.low = mad(y, logarithm.low, exponent.low);
  const Halvings<R> reduced = reduce_by_ln2(exponent);
  const Scaled<R> power{exp_of_rest(reduced.rest).rounded(), reduced.steps};

  const double limit = chosen<R>(exp_limit);
  return unless(is_outside(x, chosen<R>(smallest_normal), infinity) || reaches(exponent.high, limit),
                shift_exponent(power.value, power.exponent), [&] {
                  // A subnormal x that has been flushed counts as zero.
                  const R size = select(base.value == 0, R(0), abs(x));
                  return with_special_cases(x, y, size, scale_or_saturate(power, exponent.high, limit));
                });
}

}  // namespace

// NOLINTBEGIN(modernize-use-std-numbers): the worst bases are near sqrt(2).
void add_power(std::vector<Entry>& entries) {
  offer(entries, "pow", [](auto x, auto y) { return pow(x, y); }, one_ulp,
        {{0.778, {0x1.192d4ap+0, -0x1.d34efcp+9}},
         {0.805, {0x1.6a23ee92d3dadp-1, 0x1.ffa83cb8a8ea5p+10}},
         {0.806, {0x1.f831cep+100, -0x1.40aed2p+0}},
         {0.832, {0x1.6a883887f2a1fp+0, -0x1.fd3f7e7a41008p+10}}});
}
// NOLINTEND(modernize-use-std-numbers)

}  // namespace ulpscope::math
