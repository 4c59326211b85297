#include "core/format.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "core/names.hpp"

namespace ulpscope {
namespace {

Bits out_of_range(const Format& format, Bits sign) {
  if (format.has_infinity) return sign | format.infinity();
  return sign | (format.nan == NanEncoding::none ? format.largest() : format.quiet_nan());
}

}  // namespace

Bits Format::significand(Bits bits) const {
  const Bits fraction = bits & (min_normal() - 1);
  return magnitude(bits) < min_normal() ? fraction : fraction | min_normal();
}

int Format::spacing_exponent(Bits bits) const {
  const auto field = static_cast<int>(magnitude(bits) >> fraction_bits());
  return std::max(field, 1) - bias - fraction_bits();
}

double Format::decode(Bits bits) const {
  if (is_integer()) return static_cast<std::int32_t>(bits);
  double size = std::numeric_limits<double>::infinity();
  if (is_nan(bits)) size = std::numeric_limits<double>::quiet_NaN();
  if (is_finite(bits)) size = std::ldexp(static_cast<double>(significand(bits)), spacing_exponent(bits));
  return is_negative(bits) ? -size : size;
}

Bits Format::encode(double value, Rounding rounding) const {
  if (is_integer()) return static_cast<std::uint32_t>(static_cast<std::int32_t>(value));
  const bool negative = std::signbit(value);
  const Bits sign = negative ? sign_bit() : 0;
  if (std::isnan(value) && nan != NanEncoding::none) return sign | quiet_nan();
  if (!std::isfinite(value)) return out_of_range(*this, sign);
  if (value == 0) return has_negative_zero() ? sign : 0;

  const int exponent = std::max(std::ilogb(value), min_exponent());
  const double steps = std::ldexp(std::abs(value), fraction_bits() - exponent);
  return round(negative, exponent, static_cast<Bits>(steps), steps - std::floor(steps), rounding);
}

Bits Format::round(bool negative, int exponent, Bits whole, double rest, Rounding rounding) const {
  const Bits sign = negative ? sign_bit() : 0;
  const bool nearest = rounding == Rounding::nearest_even;
  const bool away = rounding == (negative ? Rounding::downward : Rounding::upward);
  const bool up = nearest ? rest > 0.5 || (rest == 0.5 && whole % 2 == 1) : away && rest > 0;
  // The hidden bit and a carry both add into the exponent field.
  const Bits size = (static_cast<Bits>(exponent - min_exponent()) << fraction_bits()) + whole + (up ? 1 : 0);
  if (exponent > max_exponent() || size > largest())
    return nearest || away ? out_of_range(*this, sign) : sign | largest();
  return size == 0 && !has_negative_zero() ? 0 : sign | size;
}

Format format_named(std::string_view name) {
  Names known;
  for (const Format& format : all_formats) {
    if (format.name == name) return format;
    known.emplace_back(format.name);
  }
  throw unknown_name("type", name, known);
}

bool overlaps_any(std::span<const Run> runs, Run run) {
  const auto next = std::ranges::lower_bound(runs, run.first, {}, &Run::last);
  return next != runs.end() && next->overlaps(run);
}

Run binade_of(const Format& format, Bits bits) {
  const Bits sign = bits & format.sign_bit();
  const Bits size = format.magnitude(bits);
  if (format.is_zero(bits) || format.is_infinite(bits)) return {bits, bits};
  if (format.is_nan(bits)) return {sign | (format.infinity() + 1), sign | (format.sign_bit() - 1)};
  const Bits length = std::min(std::bit_floor(size), format.min_normal());
  return {bits & ~(length - 1), bits | (length - 1)};
}

}  // namespace ulpscope
