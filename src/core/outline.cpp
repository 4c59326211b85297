#include "core/outline.hpp"

#include <limits>
#include <map>

namespace ulpscope {

const Outline* find_outline(std::string_view key) {
  using enum Form;
  using enum Symmetry;
  constexpr double inf = std::numeric_limits<double>::infinity();
  constexpr double far = hankel_start;
  constexpr std::string_view envelope = "sqrt(2 / pi) * x ^ (-1 / 2)";
  constexpr bool only_f64 = true;

  // Equivalent formulas differ in how fast a ball grows through them. A poor one costs cells, not soundness.
  static const std::map<std::string_view, Outline> outlines{
      {"acos", {none, {{-1, 1, monotone, "acos(x)"}}}},
      {"acosh",
       {none,
        {{16, inf, monotone, "log(x) + log(1 + sqrt(1 - x ^ (-2)))"},
         {1, 16, monotone, "log(x + sqrt((x - 1) * (x + 1)))"}}}},
      {"acospi", {none, {{-1, 1, monotone, "acos(x) / pi"}}}},
      {"asin", {odd, {{0, 1, monotone, "asin(x)"}}}},
      {"asinh",
       {odd,
        {{16, inf, monotone, "log(x) + log(1 + sqrt(1 + x ^ (-2)))"},
         {0, 16, monotone, "log(x + sqrt(x * x + 1))"}}}},
      {"asinpi", {odd, {{0, 1, monotone, "asin(x) / pi"}}}},
      {"atan", {odd, {{0, inf, monotone, "atan(x)"}}}},
      {"atanh", {odd, {{0, 1, monotone, "(log(1 + x) - log(1 - x)) / 2"}}}},
      {"atanpi", {odd, {{0, inf, monotone, "atan(x) / pi"}}}},
      {"cbrt", {odd, {{0, inf, monotone, "x ^ (1 / 3)"}}}},
      {"ceil", {none, {{-inf, 0, round_in, ""}, {0, inf, round_out, ""}}}},
      {"cos",
       {even,
        {{2, inf, cosine, "1 / pi"}, {1, 2, cosine, "1 / pi", 0, only_f64}, {0, 2, monotone, "cos(x)"}}}},
      {"cosh", {even, {{0, inf, monotone, "cosh(x)"}}}},
      {"cospi", {even, {{0.25, inf, cosine, "1"}, {0, 0.25, monotone, "cos(pi * x)"}}}},
      {"cyl_bessel_i0", {even, {{0, inf, monotone, "i0(x)"}}}},
      {"cyl_bessel_i1", {odd, {{0, inf, monotone, "i1(x)"}}}},
      {"degrees", {odd, {{0, inf, monotone, "x * (180 / pi)"}}}},
      {"erf", {odd, {{0, inf, monotone, "erf(x)"}}}},
      {"erfc", {none, {{-inf, inf, monotone, "erfc(x)"}}}},
      {"erfcinv", {none, {{0, 2, monotone, "erfcinv(x)"}}}},
      {"erfcx", {none, {{12, inf, monotone, "far_erfcx(x)"}, {-inf, 12, monotone, "exp(x * x) * erfc(x)"}}}},
      {"erfinv", {odd, {{0, 1, monotone, "erfinv(x)"}}}},
      {"exp", {none, {{-inf, inf, monotone, "exp(x)"}}}},
      {"exp10", {none, {{-inf, inf, monotone, "exp(x * log(10))"}}}},
      {"exp2", {none, {{-inf, inf, monotone, "exp(x * log(2))"}}}},
      {"expm1", {none, {{-inf, inf, monotone, "exp(x) - 1"}}}},
      {"fabs", {even, {{0, inf, linear, ""}}}},
      {"floor", {none, {{-inf, 0, round_out, ""}, {0, inf, round_in, ""}}}},
      {"j0",
       {even, {{far, inf, hankel0, envelope, 0.25}, {2, far, smooth, "j0(x)"}, {0, 2, monotone, "j0(x)"}}}},
      {"j1",
       {odd, {{far, inf, hankel1, envelope, -0.25}, {1, far, smooth, "j1(x)"}, {0, 1, monotone, "j1(x)"}}}},
      {"lgamma",
       {none,
        {{2, inf, monotone, "lgamma(x)"},
         {0, 2, smooth, "lgamma1p(x) - log(x)"},
         {-inf, -12, minus_log_sine, "log(pi) - lgamma(1 - x)"},
         {-0.5, 0, smooth, "lgamma1p(x) - log(-x)"},
         // Two words can afford the cancellation, but for the three zeros that lie furthest from a pole.
         {-12, -3.25, minus_log_sine, "log(pi) - lgamma(1 - x)", 0, only_f64},
         {-3.0625, -2.875, minus_log_sine, "log(pi) - lgamma(1 - x)", 0, only_f64},
         {-2.125, -0.5, minus_log_sine, "log(pi) - lgamma(1 - x)", 0, only_f64},
         {-12, -0.5, smooth, "log(pi) - lgamma(1 - x) - log(abs(sin(pi * x)))", 0, only_f64},
         {-12, -0.5, minus_log_sine, "log(pi) - lgamma(1 - x)"}}}},
      {"log", {none, {{0, inf, monotone, "log(x)"}}}},
      {"log10", {none, {{0, inf, monotone, "log(x) / log(10)"}}}},
      {"log1p", {none, {{-1, inf, monotone, "log(1 + x)"}}}},
      {"log2", {none, {{0, inf, monotone, "log(x) / log(2)"}}}},
      {"logb", {even, {{0, inf, linear, ""}}}},
      {"normcdf", {none, {{-inf, inf, monotone, "erfc(-x / sqrt(2)) / 2"}}}},
      {"normcdfinv", {none, {{0, 1, monotone, "-sqrt(2) * erfcinv(2 * x)"}}}},
      {"radians", {odd, {{0, inf, monotone, "x * (pi / 180)"}}}},
      {"rcbrt", {odd, {{0, inf, monotone, "x ^ (-1 / 3)"}}}},
      {"reciprocal", {odd, {{0, inf, monotone, "1 / x"}}}},
      {"rint", {odd, {{0, inf, round_half_even, ""}}}},
      {"round", {odd, {{0, inf, round_half_out, ""}}}},
      {"rsqrt", {none, {{0, inf, monotone, "x ^ (-1 / 2)"}}}},
      {"sin", {odd, {{1, inf, sine, "1 / pi"}, {0, 1, monotone, "sin(x)"}}}},
      {"sinh", {odd, {{0, inf, monotone, "sinh(x)"}}}},
      {"sinpi", {odd, {{0.25, inf, sine, "1"}, {0, 0.25, monotone, "sin(pi * x)"}}}},
      {"sqrt", {none, {{0, inf, monotone, "sqrt(x)"}}}},
      {"tan", {odd, {{1, inf, tangent, "1 / pi"}, {0, 1, monotone, "tan(x)"}}}},
      {"tanh", {odd, {{0, inf, monotone, "1 - 2 / (exp(2 * x) + 1)"}}}},
      {"tanpi", {odd, {{0.25, inf, tangent, "1"}, {0, 0.25, monotone, "tan(pi * x)"}}}},
      {"tgamma",
       {none,
        {{2, inf, monotone, "exp(lgamma(x))"},
         {-inf, -0.5, over_sine, "-pi * exp(-lgamma(1 - x))"},
         {1, 2, smooth, "exp(lgamma(x))"},
         {0, 1, monotone, "exp(lgamma1p(x)) / x"},
         {-0.5, 0, monotone, "exp(lgamma1p(x)) / x"}}}},
      {"trunc", {odd, {{0, inf, round_in, ""}}}},
      {"y0", {none, {{far, inf, hankel0, envelope, -0.25}, {0, far, smooth, "y0(x)"}}}},
      {"y1",
       {none, {{far, inf, hankel1, envelope, -0.75}, {1, far, smooth, "y1(x)"}, {0, 1, monotone, "y1(x)"}}}},
  };
  const auto found = outlines.find(key);
  return found == outlines.end() ? nullptr : &found->second;
}

}  // namespace ulpscope
