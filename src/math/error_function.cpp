// erf and erfc.

#include "math/coefficients/error_function.hpp"

#include "math/exponential.hpp"
#include "math/families.hpp"
#include "math/offer.hpp"

namespace ulpscope::math {
namespace {

template <class R>
R erf_of_small(R size) {
  const R value = mad(size, polynomial(size * size, erf_near_zero), size);
  if constexpr (R::is_fused) {
    return value;
  } else {
    // The product may be flushed where the sum is normal.
    const auto slope = static_cast<typename R::Scalar>(1 + chosen<R>(erf_near_zero).front());
    return select(size < tiny, size * slope, value);
  }
}

/// erfc is under 1/4 here, so an ULP of it is a small part of one of the result.
template <class R>
R erf_of_large(R past_handover) {
  const R exponent = polynomial(past_handover, erf_near_one);
  const Integer<R> k = integer_in(exponent + rounder);
  return mad(exp2_of_rest(exponent - k.real), -power_of_two<R>(k.word - 2), 1);
}

template <class R>
R erf(R x) {
  constexpr double handover = 0.8125;
  const R saturated = ByFormat{4.0, 6.0};
  const R size = abs(x);
  const R value = common_branch<R>(
      reaches(x, handover),
      [&] { return erf_of_large(select(size > saturated, saturated, size) - handover); },
      [&] { return erf_of_small(size); });
  return add_sign(value, x);
}

/// log(erfc(x)) for 0 <= x <= 10.5 or 27.5. The high part is exact, and the low part is about 1/8 at most.
template <class R>
Pair<R> log_erfc(R x) {
  constexpr int piece_shift = R::exponent_shift - 2;
  constexpr int pieces = chosen<R>(erfc_piece_count);
  constexpr int rows = chosen<R>(erfc_pieces).size() / pieces;
  const Int<R> word = high_word(x + 1);
  const Int<R> piece = ((word - word_of<R>(1)) >> piece_shift) & 31;
  const auto term = [&](int row) {
    return R::of(look_up<typename R::Scalar, double>(R::is_f64 ? "erfc_pieces_f64" : "erfc_pieces_f32",
                                                     chosen<R>(erfc_pieces), (piece + (row * pieces)).held));
  };

  const R centre = R::from_words((word & (~0U << piece_shift)) | (1U << (piece_shift - 1))) - 1;
  const R t = x - centre;
  R slope = term(rows - 1);
  for (int row = rows - 2; row >= 2; --row) slope = mad(slope, t, term(row));
  const Pair<R> square = product(x, x);
  const Pair<R> lead = exact_sum(term(0), -square.high);
  return {lead.high, mad(slope, t, (lead.low - square.low) + term(1))};
}

template <class R>
R erfc(R x) {
  const R vanished = ByFormat{10.5, 27.5};
  const Halvings<R> reduced = reduce_by_ln2(log_erfc(select(abs(x) < vanished, abs(x), vanished)));
  const R value = scale(exp_of_rest(reduced.rest).rounded(), reduced.steps);
  return select(x >= 0, value, select(x < 0, 2 - value, x));
}

}  // namespace

void add_error_functions(std::vector<Entry>& entries) {
  offer(entries, "erf", [](auto x) { return erf(x); }, one_ulp,
        {{0.802, {0x1.917c56p-1}},
         {0.839, {0x1.9ff7bbda7de9bp-1}},
         {1.401, {0x1.c5a9ap-126}},
         {0.987, {-0x1.9ff31be033f9ap-1}}});
  offer(entries, "erfc", [](auto x) { return erfc(x); }, one_ulp,
        {{0.905, {-0x1.89876p-9}},
         {0.912, {-0x1.07ffddffffffep-34}},
         {0.956, {-0x1.6f29a2p-9}},
         {1.045, {0x1.c213ba58a6c44p+2}}});
}

}  // namespace ulpscope::math
