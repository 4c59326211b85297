#include "oracle/formula/vocabulary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "core/builtins.hpp"
#include "core/catalogue.hpp"
#include "core/names.hpp"

namespace ulpscope::oracle {
namespace {

using Definitions = std::map<std::string, Formula, std::less<>>;

Definitions parse_definitions() {
  // Forms in exp are chosen on purpose: ExpressionBuilder can rewrite those so that they do not overflow.
  const std::map<std::string, std::string> texts{
      {"abs", "_choose(x, x, -x)"},
      {"acosh", "log(x + sqrt(x - 1) * sqrt(x + 1))"},
      {"acospi", "acos(x) / pi"},
      {"add", "x + y"},
      {"asinh", "_choose(x, log(sqrt(x * x + 1) + x), -log(sqrt(x * x + 1) - x))"},
      {"asinpi", "asin(x) / pi"},
      {"atan2",
       "_by_sign(x, 1, -1) * _prefer(y, atan(abs(x) / y),"
       " _choose(-abs(x), _by_sign(y, 0, pi), pi / 2 - atan(y / abs(x))))"},
      {"atan2pi", "atan2(x, y) / pi"},
      {"atanh", "(log(1 + x) - log(1 - x)) / 2"},
      {"atanpi", "atan(x) / pi"},
      {"cbrt", "_choose(x, x ^ (1 / 3), -(-x) ^ (1 / 3))"},
      {"ceil", "-floor(-x)"},
      {"clamp", "fmin(fmax(x, y), z)"},
      {"copysign", "_by_sign(y, abs(x), -abs(x))"},
      {"cosh", "exp(x) / 2 + exp(-x) / 2"},
      {"cyl_bessel_i0", "_i0(abs(x))"},
      {"cyl_bessel_i1", "_choose(x, _i1(x), -_i1(-x))"},
      {"degrees", "x * 180 / pi"},
      {"divide", "x / y"},
      {"erf", "_prefer(x - 2, 1 - _erfc(x), _prefer(-x - 2, _erfc(-x) - 1, _erf(x)))"},
      {"erfc", "_prefer(-x - 2, 2 - _erfc(-x), _erfc(x))"},
      {"erfcx", "exp(x * x) * erfc(x)"},
      {"exp10", "10 ^ x"},
      {"exp2", "2 ^ x"},
      {"expm1", "exp(x) - 1"},
      {"fabs", "abs(x)"},
      {"fdim", "max(x - y, 0)"},
      {"fma", "x * y + z"},
      {"fmax", "_or_else(max(x, y), _or_else(x, y))"},
      {"fmin", "_or_else(min(x, y), _or_else(x, y))"},
      {"fmod", "x - y * trunc(x / y)"},
      {"hypot", "sqrt(x * x + y * y)"},
      {"j0", "_j0(abs(x))"},
      {"j1", "_choose(x, _j1(x), -_j1(-x))"},
      {"ldexp", "x * 2 ^ y"},
      {"lgamma", "_choose(x, _lgamma(x), log(pi) - _lgamma(1 - x) - log(abs(sinpi(x))))"},
      {"log10", "log(x) / log(10)"},
      {"log1p", "log(1 + x)"},
      {"log2", "log(x) / log(2)"},
      {"mad", "x * y + z"},
      {"max", "_choose(x - y, x, y)"},
      {"min", "_choose(y - x, x, y)"},
      {"mix", "x + (y - x) * z"},
      {"multiply", "x * y"},
      {"norm3d", "sqrt(x * x + y * y + z * z)"},
      {"normcdf", "erfc(-x / sqrt(2)) / 2"},
      {"normcdfinv", "-sqrt(2) * erfcinv(2 * x)"},
      {"pow", "x ^ y"},
      {"pown", "x ^ y"},
      {"powr", "_choose(x, x ^ y, log(-1))"},
      {"radians", "x * pi / 180"},
      {"rcbrt", "1 / cbrt(x)"},
      {"reciprocal", "1 / x"},
      {"remainder", "x - y * rint(x / y)"},
      {"rhypot", "1 / hypot(x, y)"},
      {"rint", "_choose(-abs(x - 2 * floor(x / 2) - 1 / 2), floor(x), floor(x + 1 / 2))"},
      {"rnorm3d", "1 / norm3d(x, y, z)"},
      {"round", "_choose(x, floor(x + 1 / 2), ceil(x - 1 / 2))"},
      {"rsqrt", "1 / sqrt(x)"},
      {"saturate", "clamp(x, 0, 1)"},
      {"sign", "_choose(x, _choose(-x, 0, 1), -1)"},
      {"sinh", "exp(x) / 2 - exp(-x) / 2"},
      {"smoothstep", "saturate((z - x) / (y - x)) ^ 2 * (3 - 2 * saturate((z - x) / (y - x)))"},
      {"step", "_choose(y - x, 1, 0)"},
      {"subtract", "x - y"},
      {"tan", "sin(x) / cos(x)"},
      {"tanh", "(exp(2 * x) - 1) / (exp(2 * x) + 1)"},
      {"tanpi", "sinpi(x) / cospi(x)"},
      {"tgamma",
       "_choose(x, _by_sign(x, 1, -1) * exp(_lgamma(x)),"
       " _choose(-abs(sinpi(x)), log(-1), pi * exp(-_lgamma(1 - x)) / sinpi(x)))"},
      {"trunc", "_choose(x, floor(x), ceil(x))"},
  };
  Definitions definitions;
  for (const auto& [name, text] : texts) definitions[name] = parse_formula(text);
  for (const std::string& name :
       split_words("acos asin atan cos cospi erfcinv erfinv exp floor log sin sinpi sqrt y0 y1"))
    definitions[name] = parse_formula("_" + name + "(x)");
  for (const Function& function : catalogue()) {
    if (!function.formula.empty()) definitions[function.name] = parse_formula(function.formula);
  }
  return definitions;
}

const Definitions& all_definitions() {
  static const Definitions definitions = parse_definitions();
  return definitions;
}

/// How many calls lie inside each other. Arithmetic, and choosing an operand, cost little.
unsigned depth_of_calls(const Formula& formula) {
  static const Names choices = split_words(
      "abs add clamp copysign divide fabs fma fmax fmin mad max min multiply saturate sign step subtract");
  unsigned depth = 0;
  for (const Formula& argument : formula.arguments) depth = std::max(depth, depth_of_calls(argument));
  return depth +
         (definition_of(formula.text) != nullptr && std::ranges::count(choices, formula.text) == 0 ? 1 : 0);
}

void check_call(const Formula& call) {
  const std::string& name = call.text;
  if (name.size() == 1 && std::string_view("+-*/^").find(name) != std::string_view::npos) return;
  const Names logic = split_words("< <= == != and or not");
  if (std::ranges::count(logic, name) > 0)
    throw InputError("a reference has no conditions; min, max and step(edge, x) can take their place");
  if (definition_of(name) == nullptr) {
    if (find_function(name) != nullptr) throw InputError(name + " cannot be part of a formula");
    if (const std::vector spelled = builtins_named(name); !spelled.empty())
      throw InputError(fmt::format("a reference is exact, so write {}", spelled.front()->function->name));
    Names known;
    for (const auto& [each, definition] : all_definitions()) known.push_back(each);
    throw unknown_name("function", name, known);
  }
  const std::size_t arity = name == "abs" ? 1 : function_named(name).arity();
  if (call.arguments.size() != arity)
    throw InputError(fmt::format("{} takes {} argument(s), not {}", name, arity, call.arguments.size()));
  // Enclosures widen with each level, and the cells then take minutes.
  constexpr unsigned deepest = 12;
  if (depth_of_calls(call) > deepest)
    throw InputError(fmt::format("a reference may nest functions at most {} deep", deepest));
}

void check_term(const Formula& term) {
  const Names names{"x", "y", "z", "pi", "e"};
  if (term.kind == Formula::Kind::call) {
    check_call(term);
  } else if (std::ranges::count(names, term.text) == 0) {
    if (definition_of(term.text) != nullptr) throw InputError(term.text + " needs its arguments in brackets");
    throw InputError(
        fmt::format("unknown name '{}'; a reference knows {}", term.text, fmt::join(names, ", ")));
  }
}

}  // namespace

const Formula* definition_of(std::string_view name) {
  const auto found = all_definitions().find(name);
  return found == all_definitions().end() ? nullptr : &found->second;
}

Formula parse_reference(std::string_view text) { return parse_formula(text, check_term); }

}  // namespace ulpscope::oracle
