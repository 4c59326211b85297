#pragma once

#include <algorithm>

#include "judge/reference/operations.hpp"

namespace ulpscope::judge {

/// A filter on the host, for inexact operations in narrow formats. Single
/// doubles hold their values with bits and range to spare, which gives a ceiling as in HankelScreen.
template <class L>
class OperationScreen {
 public:
  using F64 = typename L::F64;
  using U64 = typename L::U64;
  using Mask = typename L::Mask;

  OperationScreen(const JudgeConfig& config, const Scale& scale) : config_(config), scale_(scale) {}

  static bool serves(const JudgeConfig& config) {
    return config.traits.has_estimate && !oracle::is_wide(config.format) && !config.rounds_down;
  }

  /// At least the error in ULP, and in steps unless a correct infinity makes that a quarter. It is infinite
  /// or NaN unless the result has the value's sign.
  [[nodiscard]] F64 ceiling(const Arguments<U64>& arguments, F64 result) const {
    const auto [x, y, z] = Operations<L>(config_, scale_, arguments).values();
    const auto [value, radius] = estimate(x, y, z);
    const F64 lower = abs(value) - radius;
    const F64 least = scale_.clamp(min(lower, abs(result)));
    const F64 inverse_ulp = from_bits(scale_.inverse_ulp_base - ((to_bits(least) - one_bit) & exponent_mask));
    const F64 error =
        select(lower >= scale_.past_largest, select(abs(result) == infinity, F64(0.0), F64(infinity)),
               (abs(result - value) + radius) * inverse_ulp);
    // An exact zero may be prescribed, however small the error.
    const Mask fits = sign_of(result) == sign_of(value) && (value != 0.0 || result == 0.0);
    return select(is_nan(value) && is_nan(result) && radius == 0.0, F64(0.0),
                  select(fits, error, F64(infinity)));
  }

 private:
  /// A value of zero, infinity or NaN is exact, unless the radius is infinite.
  struct Estimate {
    F64 value;
    F64 radius;
  };

  static Estimate within(F64 value, double relative) {
    return {value, select(is_finite(value), abs(value) * relative, F64(0.0))};
  }

  static Estimate sum_of(F64 a, F64 b) {
    const auto [high, low] = two_sum(a, b);
    return {high, select(is_finite(high), abs(low), F64(0.0))};
  }

  /// The series do not know what zeros, infinities and NaNs give.
  static Estimate if_regular(F64 x, F64 y, const Estimate& estimate) {
    return {estimate.value, select(is_regular(x) && is_regular(y), estimate.radius, F64(infinity))};
  }

  /// Products of two arguments are exact, and nothing leaves the range of doubles.
  [[nodiscard]] Estimate estimate(F64 x, F64 y, F64 z) const {
    using enum Operation;
    switch (config_.operation) {
      case add: return sum_of(x, y);
      case subtract: return sum_of(x, negated(y));
      case fdim: return sum_of(select(x <= y, F64(0.0), x), select(x <= y, F64(0.0), negated(y)));
      case multiply: return within(x * y, 0);
      case divide: return within(x / y, 0x1p-52);
      case fma:
      case mad: return sum_of(x * y, z);
      case fract: {
        const auto [high, low] = fraction_of(scale_, x);
        return {high, abs(low)};
      }
      case ldexp: return within(x * power_of_two(clamped(y, -far_exponent, far_exponent)), 0);
      case hypot: return if_regular(x, y, within(sqrt((x * x) + (y * y)), 0x1p-51));
      case rhypot: return if_regular(x, y, within(1.0 / sqrt((x * x) + (y * y)), 0x1p-51));
      case atan2:
      case atan2pi: return if_regular(x, y, angle_of(x, y));
      case pow:
      case powr:
      case pown:
      case rootn: return if_regular(x, y, power_of(x, y));
      default: return {x, F64(infinity)};
    }
  }

  [[nodiscard]] Estimate power_of(F64 x, F64 y) const {
    const oracle::ElementarySeries& series = *config_.elementary;
    const bool is_root = config_.operation == Operation::rootn;
    const auto [s, k] = near_one(abs(x));
    const F64 z = (s - 1.0) / (s + 1.0);
    const F64 logarithm = fma(z, horner(series.log2.highs, z * z), k);
    const F64 exponent = clamped(is_root ? logarithm / y : logarithm * y, -far_exponent, far_exponent);
    const F64 whole = nearest_integer(exponent);
    const F64 rest = exponent - whole;
    const F64 size = fma(rest, horner(series.exp2.highs, rest), F64(1.0)) * power_of_two(whole);

    const Mask has_sign = is_root ? is_odd(y) : is_integer(y);
    const Mask invalid = config_.operation == Operation::powr ? x < 0.0 : x < 0.0 && !has_sign;
    // Each series' terms fall at least fivefold, and k cancels at most half of itself. So the exponent and
    // 2^rest are each within 2^-49 of themselves, and an error in the first counts times its size.
    const double relative = (0x1p-49 + series.log2.error + series.exp2.error) * (far_exponent + 2);
    const U64 sign = select(is_odd(y), sign_of(x), U64(no_bits));
    return within(select(invalid, F64(not_a_number), flip_sign(size, sign)), relative);
  }

  [[nodiscard]] Estimate angle_of(F64 y, F64 x) const {
    const oracle::ElementarySeries& series = *config_.elementary;
    const F64 near = min(abs(x), abs(y));
    const F64 far = max(abs(x), abs(y));
    const F64 quarters = nearest_integer(4.0 * (near / far));
    const F64 c = quarters * 0.25;
    const F64 z = (near - (c * far)) / (far + (c * near));
    F64 base = 0.0;
    for (std::size_t k = 1; k < series.atan_of_quarters.size(); ++k)
      base = select(quarters == static_cast<double>(k), F64(series.atan_of_quarters[k][0]), base);
    F64 size = fma(z, horner(series.atan.highs, z * z), base);
    size = select(abs(y) > abs(x), (series.pi[0] / 2) - size, size);
    size = select(x < 0.0, series.pi[0] - size, size);
    if (config_.operation == Operation::atan2pi) size = size * series.inverse_pi[0];
    // Under 16 roundings count. Only the sum with the base can cancel, and it at most triples an error.
    return within(flip_sign(size, sign_of(y)), 0x1p-46 + (3 * series.atan.error));
  }

  /// Scaled by 2^this, either way, any narrow number overflows or is within 2^-120 ULP of zero.
  static constexpr double far_exponent = 400;

  const JudgeConfig& config_;
  const Scale& scale_;
};

}  // namespace ulpscope::judge
