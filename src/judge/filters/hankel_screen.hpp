#pragma once

#include <algorithm>

#include "judge/inputs.hpp"
#include "judge/reference/exact_arithmetic.hpp"
#include "judge/reference/wide_cells.hpp"

namespace ulpscope::judge {

/// A filter on the host, for Bessel functions in narrow formats. It takes the steps of
/// hankel_at() in single doubles, which gives only a ceiling on the error. So it can pass over results that
/// conform and are not the worst, and the others are examined.
template <class L>
class HankelScreen {
 public:
  using F64 = typename L::F64;
  using U64 = typename L::U64;

  HankelScreen(const JudgeConfig& config, const Scale& scale, const oracle::Cell& plain,
               const CellIn<L>& cell)
      : waves_(*config.waves),
        series_(waves_.hankel[oracle::shape_of(plain) == oracle::Shape::hankel0 ? 0 : 1]),
        scale_(scale),
        cell_(cell),
        envelope_(joined<F64>(cell.coefficients, cell.later_coefficients,
                              std::make_index_sequence<oracle::wide_cell_terms>())) {
    const double largest_w = plain.inverse_spacing / static_cast<double>(config.format.min_normal());
    is_far_ = largest_w < 0x1p-36;
    // A is within w^2 of one, and B is less than w / 2.
    absolute_ = (2 * phase_error) + (is_far_ ? largest_w : 0);
    for (const F64& coefficient : envelope_) envelope_size_ = envelope_size_ + abs(coefficient);
  }

  static bool serves(const JudgeConfig& config, const oracle::Cell& cell) {
    const oracle::Shape shape = oracle::shape_of(cell);
    return (shape == oracle::Shape::hankel0 || shape == oracle::Shape::hankel1) &&
           !oracle::is_wide(config.format);
  }

  /// At least the error in ULP, and in steps. It is infinite or NaN unless the result has the value's sign
  /// and both are normal numbers.
  [[nodiscard]] F64 ceiling(const Arguments<U64>& arguments, F64 result) const {
    const F64 t = to_real(arguments[0] - cell_.centre);
    const F64 m = cell_.significand + t;
    const Phase<F64> phase = phase_at<L>(cell_, m);
    F64 first = sine(phase, cell_.offset);
    F64 second = 0.0;
    if (!is_far_) {
      const F64 w = cell_.inverse_spacing / m;
      first = horner(series_.in_phase.highs, w * w) * first;
      second = w * horner(series_.quadrature.highs, w * w) * sine(phase, cell_.offset + 0.5);
    }
    const F64 unit = power_of_two(cell_.exponent);
    const F64 value = horner(envelope_, t * cell_.unit) * (first + second) * unit;

    // Each series is within a hundredth of its first term, as w is at most 1/64. With the envelope's, the
    // roundings and dropped low words number under 100, each worth 2^-53 of the sizes below.
    const double relative =
        0x1p-45 + waves_.sine_error + std::max(series_.in_phase.error, series_.quadrature.error);
    const F64 doubt = fma(abs(first) + abs(second), (2 * relative) + (2.0 * cell_.slack), F64(absolute_));
    const F64 radius = doubt * max(envelope_size_, cell_.floor) * unit;

    const F64 least = min(abs(value) - radius, flip_sign(result, sign_of(value)));
    const F64 inverse_ulp = from_bits(scale_.inverse_ulp_base - ((to_bits(least) - one_bit) & exponent_mask));
    // The last term covers the error of the examination's own figure.
    return select(least > scale_.smallest_normal, ((abs(result - value) + radius) * inverse_ulp) + 0x1p-20,
                  F64(infinity));
  }

 private:
  [[nodiscard]] F64 sine(const Phase<F64>& phase, F64 offset) const {
    const auto [from_zero, flip] = reduced_phase(phase, offset);
    return flip_sign(from_zero.high * horner(waves_.sine, from_zero.high * from_zero.high), flip);
  }

  const oracle::WaveSeries& waves_;
  const oracle::HankelSeries& series_;
  const Scale& scale_;
  const CellIn<L>& cell_;
  std::array<F64, oracle::wide_cell_terms> envelope_;
  F64 envelope_size_ = 0.0;  ///< Of all its terms, at any input of the cell.
  bool is_far_ = false;      ///< Whether the series are left out.
  double absolute_ = 0;      ///< The doubt that does not shrink with the value, in units of the envelope.
};

}  // namespace ulpscope::judge
