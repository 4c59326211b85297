// The functions that MPFR rounds correctly itself.

#include "oracle/exact/evaluate_family.hpp"

namespace ulpscope::oracle {
namespace {

using Unary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
using Binary = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
using WithInteger = int (*)(mpfr_ptr, mpfr_srcptr, long, mpfr_rnd_t);

template <Unary compute>
Evaluation unary(const Call& call) {
  return call.rounded_to_odd(
      [&](mpfr_ptr result) { return compute(result, Real::of(call[0]).get(), MPFR_RNDZ); });
}

template <Binary compute>
Evaluation binary(const Call& call) {
  return call.rounded_to_odd([&](mpfr_ptr result) {
    return compute(result, Real::of(call[0]).get(), Real::of(call[1]).get(), MPFR_RNDZ);
  });
}

template <WithInteger compute>
Evaluation with_integer(const Call& call) {
  return call.rounded_to_odd([&](mpfr_ptr result) {
    return compute(result, Real::of(call[0]).get(), static_cast<long>(call[1]), MPFR_RNDZ);
  });
}

Evaluation product_and_sum(const Call& call, double x, double y, double z) {
  Evaluation evaluation = call.rounded_to_odd([&](mpfr_ptr result) {
    return mpfr_fma(result, Real::of(x).get(), Real::of(y).get(), Real::of(z).get(), MPFR_RNDZ);
  });
  const bool unlike_signs = (std::signbit(x) != std::signbit(y)) != std::signbit(z);
  evaluation.cancelled = unlike_signs && mpfr_zero_p(evaluation.value.get()) != 0;
  return evaluation;
}

Evaluation fused(const Call& call) { return product_and_sum(call, call[0], call[1], call[2]); }

int reciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_ui_div(result, 1, x, rounding);
}

// IEEE 754 gives -inf at -0, where MPFR gives +inf.
int reciprocal_sqrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_zero_p(x) != 0 ? reciprocal(result, x, rounding) : mpfr_rec_sqrt(result, x, rounding);
}

int reciprocal_cbrt(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  return mpfr_rootn_si(result, x, -3, rounding);
}

int log_abs_gamma(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  int sign = 0;
  return mpfr_lgamma(result, &sign, x, rounding);
}

int binary_exponent(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
  if (mpfr_regular_p(x) != 0) return mpfr_set_si(result, mpfr_get_exp(x) - 1, rounding);
  if (mpfr_zero_p(x) != 0) return mpfr_log(result, x, rounding);
  return mpfr_abs(result, x, rounding);
}

int power_of_positive(mpfr_ptr result, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding) {
  return mpfr_nan_p(y) != 0 ? mpfr_set(result, y, rounding) : mpfr_powr(result, x, y, rounding);
}

// erfc(x) < exp(-x^2), which from 54 on is below 2^-4200.
Evaluation complementary_error(const Call& call) {
  return std::isfinite(call[0]) && call[0] > 54 ? call.beside(0, 1) : unary<mpfr_erfc>(call);
}

}  // namespace

Family elementary_family() {
  return {
      {"acos", unary<mpfr_acos>},
      {"acosh", unary<mpfr_acosh>},
      {"acospi", unary<mpfr_acospi>},
      {"asin", unary<mpfr_asin>},
      {"asinh", unary<mpfr_asinh>},
      {"asinpi", unary<mpfr_asinpi>},
      {"atan", unary<mpfr_atan>},
      {"atanh", unary<mpfr_atanh>},
      {"atanpi", unary<mpfr_atanpi>},
      {"cbrt", unary<mpfr_cbrt>},
      {"ceil", unary<mpfr_rint_ceil>},
      {"cos", unary<mpfr_cos>},
      {"cosh", unary<mpfr_cosh>},
      {"cospi", unary<mpfr_cospi>},
      {"erf", unary<mpfr_erf>},
      {"erfc", complementary_error},
      {"exp", unary<mpfr_exp>},
      {"exp10", unary<mpfr_exp10>},
      {"exp2", unary<mpfr_exp2>},
      {"expm1", unary<mpfr_expm1>},
      {"fabs", unary<mpfr_abs>},
      {"floor", unary<mpfr_rint_floor>},
      {"lgamma", unary<log_abs_gamma>},
      {"log", unary<mpfr_log>},
      {"log10", unary<mpfr_log10>},
      {"log1p", unary<mpfr_log1p>},
      {"log2", unary<mpfr_log2>},
      {"logb", unary<binary_exponent>},
      {"rcbrt", unary<reciprocal_cbrt>},
      {"reciprocal", unary<reciprocal>},
      {"rint", unary<mpfr_rint_roundeven>},
      {"round", unary<mpfr_rint_round>},
      {"rsqrt", unary<reciprocal_sqrt>},
      {"sin", unary<mpfr_sin>},
      {"sinh", unary<mpfr_sinh>},
      {"sinpi", unary<mpfr_sinpi>},
      {"sqrt", unary<mpfr_sqrt>},
      {"tan", unary<mpfr_tan>},
      {"tanh", unary<mpfr_tanh>},
      {"tanpi", unary<mpfr_tanpi>},
      {"tgamma", unary<mpfr_gamma>},
      {"trunc", unary<mpfr_rint_trunc>},

      {"atan2", binary<mpfr_atan2>},
      {"atan2pi", binary<mpfr_atan2pi>},
      {"divide", binary<mpfr_div>},
      {"fdim", binary<mpfr_dim>},
      {"fmod", binary<mpfr_fmod>},
      {"hypot", binary<mpfr_hypot>},
      {"multiply", binary<mpfr_mul>},
      {"pow", binary<mpfr_pow>},
      {"powr", binary<power_of_positive>},
      {"remainder", binary<mpfr_remainder>},
      {"ldexp", with_integer<mpfr_mul_2si>},
      {"pown", with_integer<mpfr_pow_si>},
      {"rootn", with_integer<mpfr_rootn_si>},

      {"add", [](const Call& call) { return product_and_sum(call, call[0], 1, call[1]); }},
      {"subtract", [](const Call& call) { return product_and_sum(call, call[0], 1, -call[1]); }},
      {"fma", fused},
      {"mad", fused},
  };
}

}  // namespace ulpscope::oracle
