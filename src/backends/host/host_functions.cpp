#include "backends/host/host_functions.hpp"

#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <utility>
#include "core/own_code.hpp"

namespace ulpscope::backends {
namespace {

using runtime::HostFunction;
using Arrays = std::span<const std::byte* const>;
using Results = std::span<std::byte* const>;

template <class Value>
Value element(const std::byte* array, std::size_t index) {
  Value value;
  std::memcpy(&value, array + (index * sizeof value), sizeof value);
  return value;
}

template <class Value>
void store(std::byte* array, std::size_t index, Value value) {
  const std::conditional_t<std::is_same_v<Value, bool>, std::int32_t, Value> stored = value;
  std::memcpy(array + (index * sizeof stored), &stored, sizeof stored);
}

/// `call` is a copy, so that it need not be loaded again after each store.
template <class... In, class Call, std::size_t... Position>
void apply(Call call, Arrays arguments, Results results, std::size_t count,
           std::index_sequence<Position...> /*positions*/) {
  const std::array arrays{arguments[Position]...};
  std::byte* const first = results.front();
  std::byte* const last = results.back();
  for (std::size_t index = 0; index < count; ++index) {
    const auto given = call(element<In>(arrays[Position], index)...);
    if constexpr (requires { given.second; }) {
      store(first, index, given.first);
      store(last, index, given.second);
    } else {
      store(first, index, given);
    }
  }
}

template <class... In, class Call>
HostFunction over_arrays(Call call) {
  return [call](Arrays arguments, Results results, std::size_t count) {
    apply<In...>(call, arguments, results, count, std::index_sequence_for<In...>());
  };
}

/// For a call that returns its first output, and stores the second through a last argument.
template <class Second, class... In, class Call>
HostFunction with_second_output(Call call) {
  return over_arrays<In...>([call](In... inputs) {
    Second second{};
    const auto first = call(inputs..., &second);
    return std::pair(first, second);
  });
}

template <class Real>
HostFunction compiled_as(std::string_view name) {
  const auto unary = [](auto call) { return over_arrays<Real>(call); };
  const auto binary = [](auto call) { return over_arrays<Real, Real>(call); };
  static const std::map<std::string_view, HostFunction> operations{
      {"add", binary(std::plus<>())},
      {"subtract", binary(std::minus<>())},
      {"multiply", binary(std::multiplies<>())},
      {"divide", binary(std::divides<>())},
      {"reciprocal", unary([](Real x) { return 1 / x; })},
      {"negation", unary(std::negate<>())},
      {"assignment", unary([](Real x) { return x; })},
      {"not", unary(std::logical_not<>())},
      {"isequal", binary(std::equal_to<>())},
      {"isnotequal", binary(std::not_equal_to<>())},
      {"isgreater", binary([](Real x, Real y) { return std::isgreater(x, y); })},
      {"isgreaterequal", binary([](Real x, Real y) { return std::isgreaterequal(x, y); })},
      {"isless", binary([](Real x, Real y) { return std::isless(x, y); })},
      {"islessequal", binary([](Real x, Real y) { return std::islessequal(x, y); })},
      {"islessgreater", binary([](Real x, Real y) { return std::islessgreater(x, y); })},
      {"isordered", binary([](Real x, Real y) { return !std::isunordered(x, y); })},
      {"isunordered", binary([](Real x, Real y) { return std::isunordered(x, y); })},
      {"isfinite", unary([](Real x) { return std::isfinite(x); })},
      {"isinf", unary([](Real x) { return std::isinf(x); })},
      {"isnan", unary([](Real x) { return std::isnan(x); })},
      {"isnormal", unary([](Real x) { return std::isnormal(x); })},
      {"signbit", unary([](Real x) { return std::signbit(x); })},
  };
  const auto found = operations.find(name);
  return found == operations.end() ? HostFunction() : found->second;
}

template <class Signature>
Signature* as(void* symbol) {
  return reinterpret_cast<Signature*>(symbol);
}

template <class Real>
HostFunction two_outputs_as(const Builtin& builtin, void* symbol) {
  const Function& function = *builtin.function;
  if (function.arity() == 2) return with_second_output<int, Real, Real>(as<Real(Real, Real, int*)>(symbol));
  if (function.outputs.back().result != Result::real)
    return with_second_output<int, Real>(as<Real(Real, int*)>(symbol));
  if (returns_a_pair(builtin)) {
    struct Pair {
      Real first;
      Real second;
    };
    return over_arrays<Real>(as<Pair(Real)>(symbol));
  }
  if (!function.name.starts_with("sincos"))
    return with_second_output<Real, Real>(as<Real(Real, Real*)>(symbol));
  return with_second_output<Real, Real>([symbol](Real x, Real* cosine) {
    Real sine = 0;
    as<void(Real, Real*, Real*)>(symbol)(x, &sine, cosine);
    return sine;
  });
}

template <class Real>
HostFunction library_function_as(const Builtin& builtin, void* symbol) {
  const Function& function = *builtin.function;
  if (!function.outputs.empty()) return two_outputs_as<Real>(builtin, symbol);
  if (function.name == "nan")
    return over_arrays<Real>([symbol](Real /*x*/) { return as<Real(const char*)>(symbol)(""); });
  if (function.result == Result::predicate) {
    if (function.arity() == 1)
      return over_arrays<Real>([symbol](Real x) { return as<int(Real)>(symbol)(x) != 0; });
    return over_arrays<Real, Real>(
        [symbol](Real x, Real y) { return as<int(Real, Real)>(symbol)(x, y) != 0; });
  }
  if (function.result == Result::integer) return over_arrays<Real>(as<int(Real)>(symbol));
  if (function.arguments == "ri") {
    if (function.name != "ldexp") return over_arrays<Real, int>(as<Real(Real, long long)>(symbol));
    if (builtin.name.starts_with("scalbln")) return over_arrays<Real, int>(as<Real(Real, long)>(symbol));
    return over_arrays<Real, int>(as<Real(Real, int)>(symbol));
  }
  if (function.arguments == "ir") return over_arrays<int, Real>(as<Real(int, Real)>(symbol));
  if (function.arguments == "rr") return over_arrays<Real, Real>(as<Real(Real, Real)>(symbol));
  if (function.arguments == "rrr") return over_arrays<Real, Real, Real>(as<Real(Real, Real, Real)>(symbol));
  if (function.arguments == "r") return over_arrays<Real>(as<Real(Real)>(symbol));
  throw Unsupported("C has no function with the signature of " + function.name);
}

}  // namespace

bool returns_a_pair(const Builtin& builtin) {
  return builtin.own && !builtin.own->library.empty() && builtin.name.starts_with("Sleef_") &&
         !builtin.function->outputs.empty();
}

HostFunction compiled_operation(const Builtin& builtin) {
  return builtin.format == f32 ? compiled_as<float>(builtin.name) : compiled_as<double>(builtin.name);
}

HostFunction library_function(const Builtin& builtin, void* symbol) {
  return builtin.format == f32 ? library_function_as<float>(builtin, symbol)
                               : library_function_as<double>(builtin, symbol);
}

}  // namespace ulpscope::backends
