#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "core/format.hpp"
#include "table/spelling.hpp"

namespace ulpscope::table {

/// A field's value, and how precisely its text determines that.
struct Reading {
  Bits bits = 0;
  bool is_raw = false;
  bool is_half_length = false;  ///< The raw bits, as they are written, would suit a type of half the width.
  bool is_decimal = false;
  bool has_exponent = false;
  bool is_rounded = false;  ///< As far as a double shows, the decimal is not exactly the value.
  int digits = 0;
  int decimals = 0;
  double last_place = 0;  ///< What a one in its last digit is worth.
  /// The digits that tell neighbours apart at this size, if it has fewer and is not exact. Otherwise zero.
  int needed_digits = 0;
  bool is_foreign = false;  ///< It is no way to write any value of the format, so it was rounded.
};

/// Rounds once, to nearest. Throws InputError, with no word of where the cell is.
Reading read_field(std::string_view field, const Format& format, const Notation& notation);

/// A count of doubtful fields, and the place of the first.
struct Doubt {
  std::uint64_t count = 0;
  std::uint64_t first_line = UINT64_MAX;

  void add(const Doubt& other) {
    count += other.count;
    first_line = std::min(first_line, other.first_line);
  }
};

/// What a column's decimals show of the precision that it was printed with. One short decimal shows nothing,
/// since printers leave out trailing zeros, and some leave out every digit that is not needed.
class ColumnDigits {
 public:
  void add(const Reading& reading, std::uint64_t line);
  void add(const ColumnDigits& other);

  [[nodiscard]] int most_digits() const { return most_digits_; }
  /// The cells that could stand for more than one value.
  [[nodiscard]] Doubt too_short(const Format& format) const;
  [[nodiscard]] const Doubt& foreign() const { return foreign_; }

 private:
  int most_digits_ = 0;
  int fewest_decimals_ = INT32_MAX;
  int most_decimals_ = 0;
  bool any_exponent_ = false;
  std::array<Doubt, 19> by_needed_digits_{};
  Doubt foreign_;
  std::array<std::uint64_t, 19> rounded_by_digits_{};
};

/// The significant digits that identify any value of the format.
int sufficient_digits(const Format& format);

}  // namespace ulpscope::table
