#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace ulpscope::table {

/// How a table writes its numbers, as far as one cell cannot tell.
struct Notation {
  enum class Style : std::uint8_t { values, hex_bits, decimal_bits };
  enum class Meaning : std::uint8_t { decimal, thousands, unclear };

  Style style = Style::values;
  Meaning lone_point = Meaning::decimal;  ///< In 1.234.
  Meaning lone_comma = Meaning::unclear;  ///< In 1,234.
};

/// A cell, taken apart.
struct Spelling {
  enum class Kind : std::uint8_t {
    text,
    unclear,
    infinity,
    nan,
    signalling_nan,
    hex_bits,
    binary_bits,
    hex_float,
    decimal
  };

  Kind kind = Kind::text;
  bool negative = false;
  std::string plain;  ///< The number as from_chars reads it, with no sign and no prefix.
  int digits = 0;     ///< Of a decimal, from the first that is not zero.
  int decimals = 0;   ///< The digits after its mark.
  int exponent = 0;
  bool has_exponent = false;
  /// A point or a comma, where the cell itself shows what it is for.
  char decimal_mark = 0;
  char thousands_mark = 0;
};

Spelling spelling_of(std::string_view field, const Notation& notation);

bool is_hex_digits(std::string_view text);

}  // namespace ulpscope::table
