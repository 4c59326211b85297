#pragma once

#include "judge/reference/cells.hpp"

namespace ulpscope::judge {

template <class L>
using TileIn = TileOf<typename L::F64, typename L::U64>;

/// Indices arrive in rising order, so the first of equal errors stays.
template <class Real, class Word, class Mask>
void raise_peak(PeakOf<Real, Word>& peak, Mask counts, Real error, Word index) {
  const Mask higher = counts && error > peak.error;
  peak = {select(higher, error, peak.error), select(higher, index, peak.index)};
}

/// The main filter. It can only show that a run of results is well within the bound, and find their largest
/// error. What it cannot pass goes to Examination, which computes the same errors.
template <class L>
struct Screen {
  using F64 = typename L::F64;
  using U64 = typename L::U64;

  PeakOf<F64, U64> peak{};
  F64 total{};         ///< The sum of the errors. It keeps a NaN, which the peak would drop.
  U64 binade_doubt{};  ///< In the exponent bits.
  U64 sign_doubt{};    ///< In the sign bit.

  auto fields() { return std::tie(peak, total, binade_doubt, sign_doubt); }

  template <oracle::Shape shape>
  void add(const Scale& scale, const TileIn<L>& tile, U64 index, F64 value, F64 result) {
    if constexpr (oracle::has_poles(shape)) {
      // Under every rule, the very value conforms at a pole, with no error.
      const auto met = shape == oracle::Shape::over_sine ? is_nan(value) && is_nan(result)
                                                         : abs(value) == infinity && result == value;
      value = select(met, F64(1.5), value);
      result = select(met, F64(1.5), result);
    }
    const U64 size = to_bits(scale.clamp(abs(value)));
    const U64 below = size - (tile.guard_below + one_bit);
    const U64 above = size + (tile.guard_above - one_bit);
    binade_doubt = binade_doubt | (below ^ above);
    sign_doubt = sign_doubt | (to_bits(value) ^ to_bits(result));
    if constexpr (shape != oracle::Shape::polynomial) {
      // An exact zero may be prescribed, however small the error.
      sign_doubt = select(value == 0.0 && result != 0.0, U64(sign_mask), sign_doubt);
    }
    const F64 error = abs(result - value) * from_bits(scale.inverse_ulp_base - (below & exponent_mask));
    total = total + error;
    const auto higher = error > peak.error;
    peak = {select(higher, error, peak.error), select(higher, index, peak.index)};
  }

  [[nodiscard]] typename L::Mask is_clear(const TileIn<L>& tile) const {
    return peak.error <= tile.screen_limit && total < infinity &&
           ((binade_doubt & exponent_mask) | (sign_doubt & sign_mask)) == no_bits;
  }
};

}  // namespace ulpscope::judge
