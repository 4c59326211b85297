#pragma once

#include <cmath>
#include <cstdint>

#include "core/format.hpp"
#include "ir/native.hpp"

namespace ulpscope::judge {

/// A format's constants, as the judge needs them.
struct ScaleConstants {
  explicit ScaleConstants(const Format& of = f32) : format(of) {}

  Format format;
  double smallest = format.decode(1);
  double smallest_normal = format.smallest_normal_value();
  double past_largest = std::ldexp(1.0, format.max_exponent() + 1);
  double below_one = format.decode(format.encode(1) - 1);
  /// Subtracting a power of two's bits from this gives the inverse of its binade's ULP.
  std::uint64_t inverse_ulp_base = ir::to_bits(std::ldexp(1.0, format.fraction_bits())) + ir::to_bits(1.0);
};

}  // namespace ulpscope::judge
