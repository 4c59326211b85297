#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "judge/host/block_lanes.hpp"

namespace ulpscope::judge {

/// Bounds the differences between consecutive f32 results and a cell's polynomial, a short span at a time. It
/// compares them with the polynomial's chord, in f32, which takes a quarter of the steps.
template <class L>
class ChordCeiling {
 public:
  static constexpr std::size_t span_length = 128;
  static constexpr std::size_t most_spans = 64;

  /// `first` is the offset of the block's first input from the cell's centre. No value is smaller in size
  /// than `least`.
  ChordCeiling(const Block& block, double first, double least)
      : block_(block), first_(first), spans_((block.end - block.begin) / span_length) {
    const double reach = max(abs(first), abs(first + static_cast<double>(block.end - block.begin)));
    // Bounds on the polynomial and its two derivatives.
    double size = 0;
    double slope = 0;
    double bend = 0;
    for (std::size_t order = oracle::cell_terms; order-- > 0;) {
      bend = (bend * reach) + (2 * slope);
      slope = (slope * reach) + size;
      size = (size * reach) + abs(block.cell->coefficients[order]);
    }
    // A chord of length n strays by bend * n^2 / 8 at most. Six roundings in f32 act on its rise and on the
    // part of its start that f32 cannot hold. Those of the polynomial in f64 are below 2^-48 of the size.
    constexpr auto length = static_cast<double>(span_length);
    slack_ = (bend * length * length / 7) + (0x1p-21 * slope * length) + (0x1p-44 * size);
    // Within these sizes nothing overflows, and what underflows is far below the slack.
    serves_ = L::width > 1 && spans_ <= most_spans && spans_ * span_length == block.end - block.begin &&
              least > 0x1p-80 && size < 0x1p127 && slack_ < 0x1p-31 * least;
  }

  /// False too where the slack would leave few spans to pass over.
  [[nodiscard]] bool serves() const { return serves_; }

  /// Of each span. It is infinite for one with a result that is not finite.
  [[nodiscard]] std::span<const double> ceilings() {
    std::array<double, most_spans + L::width> knots;
    for (std::size_t knot = 0; knot <= spans_; knot += L::width) {
      const typename L::F64 offsets = (to_real(L::indices(knot)) * static_cast<double>(span_length)) + first_;
      L::store(horner(block_.cell->coefficients, offsets), &knots[knot]);
    }
    const std::size_t share = (spans_ + memory_streams - 1) / memory_streams;
    for (std::size_t turn = 0; turn < share * memory_streams; ++turn) {
      const std::size_t span = (turn / memory_streams) + (turn % memory_streams * share);
      if (span >= spans_) continue;
      const double largest =
          largest_difference(span, knots[span], (knots[span + 1] - knots[span]) / span_length);
      ceilings_[span] = largest < infinity ? (largest * (1 + 0x1p-21)) + slack_ : infinity;
    }
    return std::span(ceilings_).first(spans_);
  }

 private:
  static constexpr std::size_t lanes = 2 * L::width;
  using Floats [[gnu::vector_size(4 * lanes)]] = float;
  using Integers [[gnu::vector_size(4 * lanes)]] = std::int32_t;
  static_assert(sizeof(Floats) == 4 * lanes && sizeof(Integers) == 4 * lanes);

  static constexpr auto places = [] {
    std::array<float, span_length> counted{};
    for (std::size_t place = 0; place < span_length; ++place) counted[place] = static_cast<float>(place);
    return counted;
  }();

  /// The bits of sizes are in the order of the sizes, with NaNs on top.
  [[nodiscard]] float largest_difference(std::size_t span, double start, double step) const {
    const auto high = static_cast<float>(start);
    const auto low = static_cast<float>(start - high);
    const std::byte* results = block_.results + (sizeof(float) * (block_.begin + (span * span_length)));
    Integers largest{};
#pragma GCC unroll 16
    for (std::size_t at = 0; at < span_length; at += lanes) {
      Integers bits;
      Floats counted;
      std::memcpy(&bits, results + (at * sizeof(float)), sizeof bits);
      std::memcpy(&counted, &places[at], sizeof counted);
      bits ^= static_cast<std::int32_t>(block_.salt);
      Floats given;
      std::memcpy(&given, &bits, sizeof given);
      const Floats difference = (given - high) - ((counted * static_cast<float>(step)) + low);
      std::memcpy(&bits, &difference, sizeof bits);
      const Integers size = bits & INT32_MAX;
      largest = size > largest ? size : largest;
    }
    std::array<std::int32_t, lanes> each{};
    std::memcpy(each.data(), &largest, sizeof largest);
    std::int32_t top = 0;
    for (const std::int32_t own : each) top = own > top ? own : top;
    return std::bit_cast<float>(top);
  }

  const Block& block_;
  double first_;
  std::size_t spans_;
  double slack_;
  bool serves_;
  std::array<double, most_spans> ceilings_{};
};

}  // namespace ulpscope::judge
