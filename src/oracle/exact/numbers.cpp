#include "oracle/exact/numbers.hpp"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "core/names.hpp"
#include "oracle/bounds/interval.hpp"

namespace ulpscope::oracle {
namespace {

Bits parse_bits(std::string_view text, const Format& format) {
  Bits bits = 0;
  const char* last = text.data() + text.size();
  const auto [end, failure] = std::from_chars(text.data() + 2, last, bits, 16);
  if (end != last || failure == std::errc::invalid_argument) {
    throw InputError(fmt::format("'{}' is not a number", text));
  }
  if (failure != std::errc() || bits > format.all_bits()) {
    throw InputError(fmt::format("'{}' has more bits than {}", text, format.name));
  }
  return bits;
}

Bits parse_integer(std::string_view text) {
  const std::string digits(text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text);
  std::int32_t value = 0;
  const char* last = digits.data() + digits.size();
  const auto [end, failure] = std::from_chars(digits.data(), last, value);
  if (end != last || failure != std::errc()) {
    throw InputError(fmt::format("'{}' is not a whole number from -2147483648 to 2147483647", text));
  }
  return i32.encode(value);
}

}  // namespace

Bits parse_value(std::string_view text, const Format& format, Rounding rounding) {
  const std::string lower = lower_case(text);
  if (format.is_integer()) return lower.starts_with("0x") ? parse_bits(text, format) : parse_integer(text);
  const bool hex = lower.find("0x") != std::string::npos;
  if (hex && lower.find_first_of(".p") == std::string::npos) {
    if (lower.starts_with("0x")) return parse_bits(text, format);
    throw InputError(fmt::format("'{}': raw bits take no sign; a hex float needs a point or a 'p'", text));
  }
  Real value(first_precision);
  char* end = nullptr;
  const bool inexact = mpfr_strtofr(value.get(), lower.c_str(), &end, hex ? 16 : 10, MPFR_RNDZ) != 0;
  if (end == lower.c_str() || end != lower.c_str() + lower.size() || lower.find('@') != std::string::npos) {
    throw InputError(fmt::format("'{}' is not a number", text));
  }
  if (inexact) value.mark_inexact();
  const Bits bits = value.rounded(format, rounding);
  return format.is_nan(bits) && lower.starts_with('-') ? bits | format.sign_bit() : bits;
}

std::uint64_t parse_count(std::string_view text) {
  try {
    const Formula formula = parse_formula(text);
    const Interval count = enclose(formula, {}, first_precision);
    if (!mentions_variable(formula) && count.low == count.high && count.low.get_den() == 1 &&
        count.low.get_num().fits_ulong_p()) {
      return count.low.get_num().get_ui();
    }
  } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the message below fits every cause.
  }
  throw InputError(fmt::format("'{}' is not a whole number below 2^64, such as 1000, 1e9 or 2^26", text));
}

std::string decimal_text(const Format& format, Bits bits) {
  const double value = format.decode(bits);
  if (format.is_integer()) return fmt::format("{:.0f}", value);
  if (!std::isfinite(value)) return fmt::format("{}", value);
  // A shorter decimal would read as another whole number. Larger ones are written with an exponent.
  if (value == std::floor(value) && std::abs(value) < 1e16) return fmt::format("{:.0f}", value);
  for (int digits = 1;; ++digits) {
    const std::string text = fmt::format("{:.{}g}", value, digits);
    // Printing the short decimal again turns 1e+02 into 100.
    if (parse_value(text, format) == bits) return fmt::format("{}", f64.decode(parse_value(text, f64)));
  }
}

std::string hex_float_text(const Format& format, Bits bits) {
  if (format.is_integer()) return decimal_text(format, bits);
  // From version 10, fmt writes a zero with the exponent -1022.
  return replace_all(fmt::format("{:a}", format.decode(bits)), "0x0p-1022", "0x0p+0");
}

std::string bits_text(const Format& format, Bits bits) {
  return fmt::format("0x{:0{}x}", bits, format.width / 4);
}

}  // namespace ulpscope::oracle
