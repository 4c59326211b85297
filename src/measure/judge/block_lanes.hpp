#pragma once

#include "core/fields.hpp"
#include "measure/judge/host_block.hpp"
#include "measure/judge/lane_math.hpp"

/// From a block to the host's lanes. Besides their types, the lanes L give `width`, `indices(first)`,
/// `all(mask)`, `lane(value, i)`, `load<Stored>(bytes)`, `store(value, place)` and `load_f32(bytes, salt)`.
namespace ulpscope::measure {

/// A core reads memory faster from several places at once.
inline constexpr std::uint64_t memory_streams = 4;

/// Puts a record into every lane.
template <class Spread, class Plain>
void spread(Spread& lanes, Plain plain) {
  for_each_field([](auto& field, auto scalar) { field = scalar; }, lanes, plain);
}

template <class L>
double highest_lane(const typename L::F64& values) {
  double found = L::lane(values, 0);
  for (std::size_t lane = 1; lane < L::width; ++lane) found = std::max(found, L::lane(values, lane));
  return found;
}

template <class L, class Stored>
typename L::U64 results_as(const Block& block, std::uint64_t index) {
  return L::template load<Stored>(block.results + (index * sizeof(Stored))) ^
         std::uint64_t{static_cast<Stored>(block.salt)};
}

template <class L>
typename L::U64 results_at(const Block& block, std::uint64_t index) {
  const unsigned bytes = block.setup->stored_bytes;
  if (bytes == 4) return results_as<L, std::uint32_t>(block, index);
  return bytes == 8 ? results_as<L, std::uint64_t>(block, index) : results_as<L, std::uint16_t>(block, index);
}

/// Whether each result of 32 bits is `first + index * step`, with some bits flipped. That must not wrap.
template <class L>
bool counts_up(const Block& block, std::uint32_t first, std::uint32_t step, std::uint32_t flipped) {
  using U64 = typename L::U64;
  // Each lane takes two results.
  constexpr std::uint64_t twice = (std::uint64_t{1} << 32U) + 1;
  const std::uint64_t mask = static_cast<std::uint32_t>(block.salt) ^ flipped;
  const auto expected_at = [&](std::uint64_t index) { return first + (index * step); };
  std::array<std::uint32_t, 2 * L::width> start{};
  for (std::size_t at = 0; at < start.size(); ++at)
    start[at] = static_cast<std::uint32_t>(expected_at(block.begin + at));

  U64 expected = L::template load<std::uint64_t>(std::as_bytes(std::span(start)).data());
  U64 difference = no_bits;
  const std::uint64_t share = (block.end - block.begin) / (memory_streams * start.size()) * start.size();
  for (std::uint64_t at = block.begin; at < block.begin + share; at += start.size()) {
#pragma GCC unroll 4
    for (std::uint64_t stream = 0; stream < memory_streams; ++stream) {
      const U64 given = L::template load<std::uint64_t>(block.results + (4 * (at + (stream * share))));
      difference = difference | (given ^ (mask * twice) ^ (expected + (stream * share * step * twice)));
    }
    expected = expected + (step * start.size() * twice);
  }
  std::uint64_t index = block.begin + (memory_streams * share);
  for (; index < block.end; ++index) {
    if ((reinterpret_cast<const std::uint32_t*>(block.results)[index] ^ mask) != expected_at(index))
      return false;
  }
  return L::all(difference == no_bits);
}

}  // namespace ulpscope::measure
