#include "measure/inputs/unmodelled.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <random>

#include "core/names.hpp"
#include "oracle/exact/numbers.hpp"

namespace ulpscope::measure {
namespace {

/// This many cover a 16-bit format, and take MPFR a few seconds.
constexpr std::uint64_t most_unmodelled = 1U << 16U;
/// An exhaustive sweep can take only runs of consecutive inputs, and each run costs a tile.
constexpr std::uint64_t spot_length = 4;

}  // namespace

bool is_given_up(const oracle::Patch& patch) {
  return patch.cell.unknown != 0 && patch.run.size() > spot_length;
}

Runs unmodelled_runs(const Runs& wanted, std::span<const oracle::Patch> patches) {
  Runs runs;
  for (const oracle::Patch& patch : patches) {
    if (is_given_up(patch)) runs.push_back(patch.run);
  }
  runs = intersection(runs, wanted);
  return total_size(runs) > static_cast<double>(most_unmodelled) ? runs : Runs();
}

Runs thinned(const Runs& wanted, const Runs& unmodelled, std::uint64_t seed) {
  if (unmodelled.empty()) return wanted;
  std::mt19937_64 random(seed);
  const std::uint64_t share = std::max<std::uint64_t>(most_unmodelled / spot_length / unmodelled.size(), 1);
  Runs kept;
  Bits next = 0;
  for (const Run& run : unmodelled) {
    if (run.first > next) kept.push_back({next, run.first - 1});
    next = run.last + 1;
    const std::uint64_t stride = run.size() / share;
    if (stride <= spot_length) kept.push_back(run);
    for (std::uint64_t spot = 0; stride > spot_length && spot < share; ++spot) {
      const Bits first = run.first + (spot * stride) + (random() % (stride - spot_length + 1));
      kept.push_back({first, first + spot_length - 1});
    }
  }
  if (unmodelled.back().last < wanted.back().last) kept.push_back({next, wanted.back().last});
  return intersection(kept, wanted);
}

std::string unmodelled_note(const Format& format, const Runs& unmodelled) {
  Names places;
  for (const bool negative : {true, false}) {
    Runs own = unmodelled;
    std::erase_if(own, [&](const Run& run) { return format.is_negative(run.first) != negative; });
    if (own.empty()) continue;
    places.push_back(fmt::format(
        "between {} and {}", oracle::decimal_text(format, negative ? own.back().last : own.front().first),
        oracle::decimal_text(format, negative ? own.front().first : own.back().last)));
  }
  return fmt::format("the reference has no fast model for {:.3g} inputs {}, so those were only sampled",
                     total_size(unmodelled), fmt::join(places, " and "));
}

}  // namespace ulpscope::measure
