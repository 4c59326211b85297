#pragma once

#include <gmpxx.h>

#include "oracle/cells/series.hpp"
#include "oracle/exact/real.hpp"

namespace ulpscope::oracle {

/// Owns a binary number whose exponent has no limit, and passes for a pointer to it in Arb's calls.
class Float {
 public:
  Float() { arf_init(value_); }
  explicit Float(double value, long shift = 0) : Float() {
    arf_set_d(value_, value);
    arf_mul_2exp_si(value_, value_, shift);
  }
  Float(const Float& other) : Float() { arf_set(value_, other.value_); }
  Float(Float&& other) noexcept : Float() { arf_swap(value_, other.value_); }
  Float& operator=(Float other) noexcept {
    arf_swap(value_, other.value_);
    return *this;
  }
  ~Float() { arf_clear(value_); }

  operator arf_ptr() { return value_; }
  operator arf_srcptr() const { return value_; }

  [[nodiscard]] int sign() const { return arf_sgn(value_); }
  [[nodiscard]] bool is_finite() const { return arf_is_finite(value_) != 0; }
  /// floor(log2(abs(value))), held within 2^40 either way. Zero and infinity are at those ends.
  [[nodiscard]] long exponent() const;

  bool operator==(const Float& other) const { return arf_equal(value_, other.value_) != 0; }
  bool operator<(const Float& other) const { return arf_cmp(value_, other.value_) < 0; }

 private:
  arf_t value_;
};

/// An interval given by its ends. Unlike a ball, it can show that a value is huge, or tiny and positive,
/// without showing how much so. An infinite end is not reached unless both are that infinity.
struct Span {
  Float low;
  Float high;
  bool nonzero = false;  ///< An end at zero is not reached.

  static Span at(const Float& point) { return {point, point}; }
  static Span of(const mpq_class& number, long precision);
  static Span of(arb_srcptr ball, long precision);
  void to_ball(arb_ptr ball, long precision) const;

  /// Zero unless every value has that sign.
  [[nodiscard]] int sign() const;
  [[nodiscard]] bool is_point() const { return low == high; }
  [[nodiscard]] bool is_zero() const { return is_point() && low.sign() == 0; }
  [[nodiscard]] bool is_infinite() const { return is_point() && !low.is_finite(); }
  /// It came of inf - inf or 0 * inf.
  [[nodiscard]] bool is_indeterminate() const { return arf_is_nan(low) != 0 || arf_is_nan(high) != 0; }

  /// The ends of abs(value).
  [[nodiscard]] Float least_size() const;
  [[nodiscard]] Float most_size() const;
  [[nodiscard]] Float width() const;
};

Span negation(Span a);
Span sum(const Span& a, const Span& b, long precision);
Span product(const Span& a, const Span& b, long precision);
/// The span has a sign.
Span reciprocal(const Span& a, long precision);
Span hull(const Span& a, const Span& b);
/// Both hold the same value.
Span overlap(const Span& a, const Span& b);

bool is_dyadic(const mpq_class& number);
Float exactly(const mpq_class& dyadic);
mpq_class to_rational(const Float& finite);

}  // namespace ulpscope::oracle
