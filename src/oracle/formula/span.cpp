#include "oracle/formula/span.hpp"

#include <algorithm>
#include <limits>

#include "oracle/bounds/interval.hpp"

namespace ulpscope::oracle {
namespace {

/// An end at infinity is not reached, so its product with zero is zero.
Float corner(const Float& a, const Float& b, long precision, arf_rnd_t rounding) {
  Float result;
  if (a.sign() != 0 && b.sign() != 0) arf_mul(result, a, b, precision, rounding);
  return result;
}

Float inverse_end(const Float& end, int sign, long precision, arf_rnd_t rounding) {
  if (end.sign() == 0) return Float(sign * std::numeric_limits<double>::infinity());
  Float result;
  if (end.is_finite()) arf_ui_div(result, 1, end, precision, rounding);
  return result;
}

Float size_of(Float value) {
  arf_abs(value, value);
  return value;
}

}  // namespace

long Float::exponent() const {
  constexpr long most = 1L << 40U;
  return std::clamp(arf_abs_bound_lt_2exp_si(value_), -most, most) - 1;
}

bool is_dyadic(const mpq_class& number) { return mpz_popcount(number.get_den_mpz_t()) == 1; }

Float exactly(const mpq_class& dyadic) {
  Float result;
  arf_set_mpz(result, dyadic.get_num_mpz_t());
  arf_mul_2exp_si(result, result, -static_cast<long>(mpz_scan1(dyadic.get_den_mpz_t(), 0)));
  return result;
}

mpq_class to_rational(const Float& finite) {
  Real real(std::max<long>(arf_bits(finite), 2));
  arf_get_mpfr(real.get(), finite, MPFR_RNDN);
  return to_rational(real);
}

Span Span::of(const mpq_class& number, long precision) {
  if (is_dyadic(number)) return at(exactly(number));
  const Float numerator = exactly(number.get_num());
  const Float denominator = exactly(number.get_den());
  Span span;
  arf_div(span.low, numerator, denominator, precision, ARF_RND_FLOOR);
  arf_div(span.high, numerator, denominator, precision, ARF_RND_CEIL);
  return span;
}

Span Span::of(arb_srcptr ball, long precision) {
  Span span;
  arb_get_interval_arf(span.low, span.high, ball, precision);
  return span;
}

void Span::to_ball(arb_ptr ball, long precision) const {
  if (is_point()) {
    arb_set_arf(ball, low);
  } else if (low.is_finite() && high.is_finite()) {
    arb_set_interval_arf(ball, low, high, precision);
  } else {
    arb_zero_pm_inf(ball);
  }
}

int Span::sign() const {
  if (low.sign() > 0 || (low.sign() == 0 && nonzero)) return 1;
  return high.sign() < 0 || (high.sign() == 0 && nonzero) ? -1 : 0;
}

Float Span::least_size() const { return sign() == 0 ? Float() : std::min(size_of(low), size_of(high)); }
Float Span::most_size() const { return std::max(size_of(low), size_of(high)); }

Float Span::width() const {
  Float result;
  if (!is_point()) arf_sub(result, high, low, MAG_BITS, ARF_RND_CEIL);
  return result;
}

Span negation(Span a) {
  arf_neg(a.low, a.low);
  arf_neg(a.high, a.high);
  std::swap(a.low, a.high);
  return a;
}

Span sum(const Span& a, const Span& b, long precision) {
  if (a.is_zero()) return b;
  if (b.is_zero()) return a;
  Span result;
  arf_add(result.low, a.low, b.low, precision, ARF_RND_FLOOR);
  arf_add(result.high, a.high, b.high, precision, ARF_RND_CEIL);
  result.nonzero = a.sign() * b.sign() > 0;
  return result;
}

Span product(const Span& a, const Span& b, long precision) {
  // Infinity times zero is NaN, which marks the span as indeterminate.
  if (a.is_infinite() || b.is_infinite())
    return Span::at(Float(a.sign() * b.sign() * std::numeric_limits<double>::infinity()));
  if (a.is_zero() || b.is_zero()) return {};
  if (a.sign() < 0) return negation(product(negation(a), b, precision));
  if (b.sign() < 0) return negation(product(a, negation(b), precision));
  const auto down = [&](const Float& x, const Float& y) { return corner(x, y, precision, ARF_RND_FLOOR); };
  const auto up = [&](const Float& x, const Float& y) { return corner(x, y, precision, ARF_RND_CEIL); };
  if (a.sign() > 0 && b.sign() > 0) return {down(a.low, b.low), up(a.high, b.high), true};
  // One factor may be zero, and no factor is wholly negative.
  return {std::min(down(a.low, b.high), down(a.high, b.low)), std::max(up(a.low, b.low), up(a.high, b.high))};
}

Span reciprocal(const Span& a, long precision) {
  return {inverse_end(a.high, a.sign(), precision, ARF_RND_FLOOR),
          inverse_end(a.low, a.sign(), precision, ARF_RND_CEIL), !a.is_infinite()};
}

Span hull(const Span& a, const Span& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.sign() * b.sign() > 0};
}

Span overlap(const Span& a, const Span& b) {
  return {std::max(a.low, b.low), std::min(a.high, b.high), a.sign() != 0 || b.sign() != 0};
}

}  // namespace ulpscope::oracle
