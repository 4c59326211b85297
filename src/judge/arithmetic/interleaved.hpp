#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include "judge/arithmetic/lane_math.hpp"

/// Several of the host's vectors that take each step together. A processor does not look far enough ahead to
/// overlap their long chains of steps by itself.
namespace ulpscope::judge {

inline constexpr std::size_t interleaved_vectors = 4;

template <class Part>
struct Interleaving {
  std::array<Part, interleaved_vectors> parts{};

  Interleaving() = default;
  Interleaving(Part a, Part b, Part c, Part d) : parts{a, b, c, d} {}
  Interleaving(std::convertible_to<Part> auto each) : Interleaving(each, each, each, each) {}
};

template <class L>
struct Interleaved {
  using F64 = Interleaving<typename L::F64>;
  using U64 = Interleaving<typename L::U64>;
  using Mask = Interleaving<typename L::Mask>;
};

template <class Value>
inline constexpr bool is_interleaving = false;
template <class Part>
inline constexpr bool is_interleaving<Interleaving<Part>> = true;

template <class... Values>
concept AnyInterleaving = (is_interleaving<Values> || ...);

/// A plain value is used with every vector.
template <class Step, class... Values>
auto in_each_vector(const Step& step, const Values&... values) {
  const auto at = [&](std::size_t vector) {
    const auto part = [&]<class Value>(const Value& value) {
      if constexpr (is_interleaving<Value>) {
        return value.parts[vector];
      } else {
        return value;
      }
    };
    return step(part(values)...);
  };
  return Interleaving<decltype(at(0))>{at(0), at(1), at(2), at(3)};
}

#define ULPSCOPE_INTERLEAVED_OPERATOR(sign)                               \
  template <class A, class B>                                             \
    requires AnyInterleaving<A, B>                                        \
  auto operator sign(const A& a, const B& b) {                            \
    return in_each_vector([](auto x, auto y) { return x sign y; }, a, b); \
  }
#define ULPSCOPE_INTERLEAVED_FUNCTION(name)                                         \
  template <class... Values>                                                        \
    requires AnyInterleaving<Values...>                                             \
  auto name(const Values&... values) {                                              \
    return in_each_vector([](auto... parts) { return name(parts...); }, values...); \
  }

ULPSCOPE_INTERLEAVED_OPERATOR(+)
ULPSCOPE_INTERLEAVED_OPERATOR(-)
ULPSCOPE_INTERLEAVED_OPERATOR(*)
ULPSCOPE_INTERLEAVED_OPERATOR(/)
ULPSCOPE_INTERLEAVED_OPERATOR(&)
ULPSCOPE_INTERLEAVED_OPERATOR(^)
ULPSCOPE_INTERLEAVED_OPERATOR(<<)
ULPSCOPE_INTERLEAVED_OPERATOR(>>)
ULPSCOPE_INTERLEAVED_OPERATOR(==)
ULPSCOPE_INTERLEAVED_OPERATOR(!=)
ULPSCOPE_INTERLEAVED_OPERATOR(&&)
ULPSCOPE_INTERLEAVED_OPERATOR(||)
ULPSCOPE_INTERLEAVED_FUNCTION(abs)
ULPSCOPE_INTERLEAVED_FUNCTION(fma)
ULPSCOPE_INTERLEAVED_FUNCTION(select)
ULPSCOPE_INTERLEAVED_FUNCTION(to_bits)
ULPSCOPE_INTERLEAVED_FUNCTION(from_bits)

#undef ULPSCOPE_INTERLEAVED_OPERATOR
#undef ULPSCOPE_INTERLEAVED_FUNCTION

}  // namespace ulpscope::judge
