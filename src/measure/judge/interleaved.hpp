#pragma once

#include <array>
#include <concepts>
#include <cstddef>

#include "measure/judge/lane_math.hpp"

/// Several of the host's vectors that take each step together. A processor does not look far enough ahead to
/// overlap their long chains of steps by itself.
namespace ulpscope::measure {

inline constexpr std::size_t strands = 4;

template <class Part>
struct Braid {
  std::array<Part, strands> parts{};

  Braid() = default;
  Braid(Part a, Part b, Part c, Part d) : parts{a, b, c, d} {}
  Braid(std::convertible_to<Part> auto each) : Braid(each, each, each, each) {}
};

template <class L>
struct Interleaved {
  using F64 = Braid<typename L::F64>;
  using U64 = Braid<typename L::U64>;
  using Mask = Braid<typename L::Mask>;
};

template <class Value>
inline constexpr bool is_braid = false;
template <class Part>
inline constexpr bool is_braid<Braid<Part>> = true;

template <class... Values>
concept AnyBraid = (is_braid<Values> || ...);

/// A value that is no braid stands in every strand.
template <class Step, class... Values>
auto in_each_strand(const Step& step, const Values&... values) {
  const auto at = [&](std::size_t strand) {
    const auto part = [&]<class Value>(const Value& value) {
      if constexpr (is_braid<Value>) {
        return value.parts[strand];
      } else {
        return value;
      }
    };
    return step(part(values)...);
  };
  return Braid<decltype(at(0))>{at(0), at(1), at(2), at(3)};
}

#define ULPSCOPE_BRAID_OPERATOR(sign)                                     \
  template <class A, class B>                                             \
    requires AnyBraid<A, B>                                               \
  auto operator sign(const A& a, const B& b) {                            \
    return in_each_strand([](auto x, auto y) { return x sign y; }, a, b); \
  }
#define ULPSCOPE_BRAID_FUNCTION(name)                                               \
  template <class... Values>                                                        \
    requires AnyBraid<Values...>                                                    \
  auto name(const Values&... values) {                                              \
    return in_each_strand([](auto... parts) { return name(parts...); }, values...); \
  }

ULPSCOPE_BRAID_OPERATOR(+)
ULPSCOPE_BRAID_OPERATOR(-)
ULPSCOPE_BRAID_OPERATOR(*)
ULPSCOPE_BRAID_OPERATOR(/)
ULPSCOPE_BRAID_OPERATOR(&)
ULPSCOPE_BRAID_OPERATOR(^)
ULPSCOPE_BRAID_OPERATOR(<<)
ULPSCOPE_BRAID_OPERATOR(>>)
ULPSCOPE_BRAID_OPERATOR(==)
ULPSCOPE_BRAID_OPERATOR(!=)
ULPSCOPE_BRAID_OPERATOR(&&)
ULPSCOPE_BRAID_OPERATOR(||)
ULPSCOPE_BRAID_FUNCTION(abs)
ULPSCOPE_BRAID_FUNCTION(fma)
ULPSCOPE_BRAID_FUNCTION(select)
ULPSCOPE_BRAID_FUNCTION(to_bits)
ULPSCOPE_BRAID_FUNCTION(from_bits)

#undef ULPSCOPE_BRAID_OPERATOR
#undef ULPSCOPE_BRAID_FUNCTION

}  // namespace ulpscope::measure
