#include "oracle/formula/primitives.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/outline.hpp"

namespace ulpscope::oracle {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

template <void (*bessel)(arb_ptr, arb_srcptr, arb_srcptr, slong), int order>
void of_order(arb_ptr result, arb_srcptr x, slong precision) {
  Ball nu;
  arb_set_si(nu, order);
  bessel(result, nu, x, precision);
}

/// Arb needs about as many bits as the argument's exponent to say anything of exp or erfc. Short of that, an
/// argument past 2^31 still shows that the value is past 2^(2^30), one way or the other.
std::optional<Span> far_value(std::string_view name, const Float& x, long precision) {
  constexpr long far = 1L << 30U;
  if (x.exponent() < std::max(precision / 4, 31L)) return std::nullopt;
  if (name == "exp" && x.sign() > 0) return Span{Float(1, far), Float(unbounded)};
  if (name == "exp" || (name == "erfc" && x.sign() > 0)) return Span{Float(), Float(1, -far), true};
  return std::nullopt;
}

std::optional<Span> on_ball(const Primitive& function, const Span& argument, long precision) {
  Ball x;
  Ball value;
  argument.to_ball(x, precision);
  function.enclose(value, x, precision);
  return arb_is_finite(value) != 0 ? std::optional(Span::of(value, precision)) : std::nullopt;
}

std::optional<Span> at_point(const Primitive& function, const Float& x, long precision) {
  for (const auto end : {&Bounds::low, &Bounds::high}) {
    if (x == Float(function.domain.*end) && !std::isnan(function.ends.*end))
      return Span::at(Float(function.ends.*end));
  }
  if (std::optional far = far_value(function.name, x, precision)) return far;
  return on_ball(function, Span::at(x), precision);
}

std::optional<Span> between_ends(const Primitive& function, const Span& argument, long precision) {
  std::optional first = at_point(function, argument.low, precision);
  std::optional last = at_point(function, argument.high, precision);
  if (!first || !last) return std::nullopt;
  const auto is_reached_pole = [&](const Float& x, const Span& value) {
    return value.is_infinite() && x.is_finite() && (x.sign() != 0 || !argument.nonzero);
  };
  if (is_reached_pole(argument.low, *first) || is_reached_pole(argument.high, *last)) return std::nullopt;
  return function.trend == Primitive::Trend::rising ? Span{first->low, last->high}
                                                    : Span{last->low, first->high};
}

}  // namespace

bool Primitive::excludes(const Span& argument) const {
  return argument.high < Float(domain.low) || Float(domain.high) < argument.low ||
         (domain.low == 0 && argument.sign() < 0);
}

std::optional<Span> Primitive::over(const Span& argument, long precision) const {
  if (argument.low < Float(domain.low) || Float(domain.high) < argument.high) return std::nullopt;
  std::optional<Span> value;
  if (argument.is_point()) {
    value = at_point(*this, argument.low, precision);
  } else if (trend != Trend::none && !(argument.low < Float(trend_from))) {
    value = between_ends(*this, argument, precision);
  } else {
    value = on_ball(*this, argument, precision);
  }
  if (!value || argument.is_infinite()) return value;
  if (zeros == Zeros::none_and_positive) value->low = std::max(value->low, Float());
  value->nonzero =
      zeros == Zeros::none_and_positive || (zeros == Zeros::only_at_zero && argument.sign() != 0);
  return value;
}

Series Primitive::series(const Series& argument, long length, long precision) const {
  const Span start = Span::of(argument.ball(0), precision);
  const bool is_inside =
      Float(domain.low) < start.low && start.high < Float(std::min(domain.high, series_until));
  // Bessel's I and J are analytic across zero, though formulas give them only abs(x).
  const bool crosses = (name.starts_with('i') || name.starts_with('j')) && start.most_size() < Float(0.5);
  return is_inside || crosses ? apply_series(name, argument, length, precision) : undefined_series();
}

const Primitive* find_primitive(std::string_view name) {
  using enum Primitive::Trend;
  using enum Primitive::Zeros;
  constexpr double inf = unbounded;
  constexpr double computed = std::numeric_limits<double>::quiet_NaN();
  constexpr Bounds line{-inf, inf};
  constexpr Bounds positive{0, inf};
  constexpr Bounds both_computed{computed, computed};
  static const std::vector<Primitive> table{
      {"exp", arb_exp, line, {0, inf}, rising, none_and_positive},
      {"log", arb_log, positive, line, rising},
      {"sqrt", arb_sqrt, positive, positive, rising, only_at_zero},
      {"floor", arb_floor, line, line, rising},
      // At infinity these give the whole of [-1, 1], so that sin(x) / x has its limit.
      {"sin", arb_sin, line, both_computed},
      {"cos", arb_cos, line, both_computed},
      {"sinpi", arb_sin_pi, line, both_computed},
      {"cospi", arb_cos_pi, line, both_computed},
      {"asin", arb_asin, {-1, 1}, both_computed, rising, only_at_zero},
      {"acos", arb_acos, {-1, 1}, {computed, 0}, falling},
      {"atan", arb_atan, line, both_computed, rising, only_at_zero},
      {"erf", arb_hypgeom_erf, line, {-1, 1}, rising, only_at_zero},
      {"erfc", arb_hypgeom_erfc, line, {2, 0}, falling, none_and_positive},
      {"erfinv", arb_hypgeom_erfinv, {-1, 1}, line, rising, only_at_zero},
      {"erfcinv", arb_hypgeom_erfcinv, {0, 2}, {inf, -inf}, falling},
      {"lgamma", arb_lgamma, positive, {inf, inf}, rising, anywhere, 1.5},
      {"i0", of_order<arb_hypgeom_bessel_i, 0>, positive, {1, inf}, rising},
      {"i1", of_order<arb_hypgeom_bessel_i, 1>, positive, positive, rising, only_at_zero},
      {"j0", of_order<arb_hypgeom_bessel_j, 0>, positive, {1, 0}, none, anywhere, 0, hankel_start},
      {"j1", of_order<arb_hypgeom_bessel_j, 1>, positive, {0, 0}, none, anywhere, 0, hankel_start},
      {"y0", of_order<arb_hypgeom_bessel_y, 0>, positive, {-inf, 0}, none, anywhere, 0, hankel_start},
      {"y1", of_order<arb_hypgeom_bessel_y, 1>, positive, {-inf, 0}, none, anywhere, 0, hankel_start},
  };
  const auto found = std::ranges::find(table, name, &Primitive::name);
  return found == table.end() ? nullptr : &*found;
}

}  // namespace ulpscope::oracle
