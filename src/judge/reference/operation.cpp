#include "judge/reference/operation.hpp"

#include <cmath>
#include <map>
#include <string_view>

namespace ulpscope::judge {
namespace {

bool is_normal_number(const Format& format, Bits x) {
  return format.is_finite(x) && format.magnitude(x) >= format.min_normal();
}

bool has_no_fraction_bits(const Format& format, Bits x) {
  return format.is_finite(x) && format.spacing_exponent(x) >= 0;
}

/// Gamma changes sign only at the negative integers.
bool is_away_from_poles(const Format& format, Bits x) {
  return format.decode(x) > -1 || format.spacing_exponent(x) >= 0;
}

}  // namespace

OperationTraits traits_of(const Function& function) {
  using enum Operation;
  constexpr bool plain = true;
  constexpr bool estimated = true;
  // By Function::key.
  static const std::map<std::string_view, OperationTraits> table{
      {"assignment", {assignment, plain}},
      {"negation", {negation, plain}},
      {"saturate", {saturate, plain}},
      {"step", {step, plain}},
      {"copysign", {copysign, plain}},
      {"nextafter", {nextafter, plain}},
      {"fmax", {fmax, plain}},
      {"fmin", {fmin, plain}},
      {"max", {max, plain}},
      {"min", {min, plain}},
      {"maxmag", {maxmag, plain}},
      {"minmag", {minmag, plain}},
      {"clamp", {clamp, plain}},
      {"frexp", {frexp, plain}},
      {"quotient", {quotient, plain}},
      {"quotient_c", {quotient_c, plain}},
      {"isequal", {isequal, plain}},
      {"isnotequal", {isnotequal, plain}},
      {"isgreater", {isgreater, plain}},
      {"isgreaterequal", {isgreaterequal, plain}},
      {"isless", {isless, plain}},
      {"islessequal", {islessequal, plain}},
      {"islessgreater", {islessgreater, plain}},
      {"isordered", {isordered, plain}},
      {"isunordered", {isunordered, plain}},
      {"nan", {nan, plain, !estimated, is_normal_number}},
      {"sign", {sign, plain, !estimated, is_normal_number}},
      {"ilogb", {ilogb, plain, !estimated, is_normal_number}},
      {"frexp_exponent", {frexp_exponent, plain, !estimated, is_normal_number}},
      {"frexp_exponent_c", {frexp_exponent_c, plain, !estimated, is_normal_number}},
      {"not", {logical_not, plain, !estimated, is_normal_number}},
      {"signbit", {signbit, plain, !estimated, is_normal_number}},
      {"isfinite", {isfinite, plain, !estimated, is_normal_number}},
      {"isinf", {isinf, plain, !estimated, is_normal_number}},
      {"isnan", {isnan, plain, !estimated, is_normal_number}},
      {"isnormal", {isnormal, plain, !estimated, is_normal_number}},
      {"gamma_sign", {gamma_sign, plain, !estimated, is_away_from_poles}},
      {"gamma_sign_c", {gamma_sign_c, plain, !estimated, is_away_from_poles}},
      {"modf", {modf, plain, !estimated, has_no_fraction_bits}},
      {"fract", {fract, plain, estimated, has_no_fraction_bits}},
      {"ldexp", {ldexp, !plain, estimated}},
      {"add", {add, !plain, estimated}},
      {"subtract", {subtract, !plain, estimated}},
      {"fdim", {fdim, !plain, estimated}},
      {"multiply", {multiply, !plain, estimated}},
      {"divide", {divide, !plain, estimated}},
      {"fma", {fma, !plain, estimated}},
      {"mad", {mad, !plain, estimated}},
      {"hypot", {hypot, !plain, estimated}},
      {"rhypot", {rhypot, !plain, estimated}},
      {"pow", {pow, !plain, estimated}},
      {"powr", {powr, !plain, estimated}},
      {"pown", {pown, !plain, estimated}},
      {"rootn", {rootn, !plain, estimated}},
      {"atan2", {atan2, !plain, estimated}},
      {"atan2pi", {atan2pi, !plain, estimated}},
      {"fmod", {fmod}},
      {"remainder", {remainder}},
      {"mix", {mix}},
      {"smoothstep", {smoothstep}},
  };
  const auto found = table.find(function.key);
  return found == table.end() ? OperationTraits() : found->second;
}

}  // namespace ulpscope::judge
