#pragma once

#include <algorithm>
#include <cmath>

#include "judge/reference/exact_arithmetic.hpp"
#include "judge/reference/wide_cells.hpp"

namespace ulpscope::judge {

/// A ceiling on the error of an f64 result in a polynomial cell, from single doubles. It takes the first two
/// terms from the result before the rest, so that only small numbers are rounded.
template <class L>
class WideCeiling {
 public:
  using F64 = typename L::F64;
  using U64 = typename L::U64;

  WideCeiling(const oracle::Cell& plain, const CellIn<L>& cell) : cell_(cell) {
    const auto highs = joined<double>(plain.coefficients, plain.later_coefficients,
                                      std::make_index_sequence<oracle::wide_cell_terms>());
    const double size = std::abs(highs[0]);
    // Then every number here is a normal one, or too small to matter.
    serves_ = oracle::shape_of(plain) == oracle::Shape::wide_polynomial && plain.stand_in == 0 &&
              std::abs(plain.exponent) <= 800 && size >= 0x1p-100 && size <= 0x1p100;
    if (!serves_) return;
    // The term of order k meets k - 1 roundings in the tail, and has lost its second word.
    double lost = 0;
    for (std::size_t order = 2; order < highs.size(); ++order) {
      tail_[order - 2] = highs[order];
      lost += static_cast<double>(order - 1) * rounding * std::abs(highs[order]);
      if (order < plain.low_words.size()) lost += 1.01 * std::abs(plain.low_words[order]);
    }
    tail_error_ = lost;
    // The slack counts once for the polynomial, and once for the examination's own value of it.
    least_radius_ = ((3 * plain.slack) + 0x1p-100) * std::max(size, plain.floor);
    scale_ = std::ldexp(1.0, -static_cast<int>(plain.exponent));
  }

  [[nodiscard]] bool serves() const { return serves_; }

  /// At least the error in ULP, and in steps, if it is below 2^30. It is infinite or NaN beside a power of
  /// two, and unless the result is near the first term.
  [[nodiscard]] F64 at(U64 input, F64 result) const {
    const F64 t = to_real(input - cell_.centre) * cell_.unit;
    const F64 scaled = result * scale_;
    const F64 first = scaled - cell_.coefficients[0];  // Exact, for numbers this near each other.
    const F64 second = fma(cell_.coefficients[1], 0.0 - t, first);
    const F64 slope = fma(horner(tail_, t), t, cell_.low_words[1]);
    const F64 gap = abs(fma(slope, 0.0 - t, second) - cell_.low_words[0]);
    // The roundings of `second` and of the slope are both relative to about `second`. Later ones are relative
    // to the gap, or within the least radius.
    const F64 radius = fma(t * t, tail_error_, fma(abs(second), F64(2 * rounding), least_radius_));

    constexpr std::uint64_t clearance = std::uint64_t{1} << 32U;
    const U64 size = to_bits(abs(scaled));
    const auto holds = abs(first) <= 0.4 * abs(cell_.coefficients[0]) &&
                       (((size - clearance) ^ (size + clearance)) & exponent_mask) == no_bits;
    const F64 inverse_ulp = from_bits(U64(to_bits(0x1p52) + to_bits(1.0)) - (size & exponent_mask));
    return select(holds, fma(gap, F64(1 + 0x1p-40), radius) * inverse_ulp, F64(infinity));
  }

 private:
  static constexpr double rounding = 1.01 * 0x1p-53;

  const CellIn<L>& cell_;
  bool serves_ = false;
  std::array<F64, oracle::wide_cell_terms - 2> tail_;
  F64 tail_error_;
  F64 least_radius_;
  F64 scale_;
};

}  // namespace ulpscope::judge
