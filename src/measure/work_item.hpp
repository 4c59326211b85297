#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <tuple>
#include "measure/search/search_state.hpp"

namespace ulpscope::measure {

/// A share of a sweep's inputs: the tiles that start from `begin` up to `end`. The ends are fractions of the
/// sweep, in units of 2^-48, so they can be named before the inputs are chosen.
struct InputRange {
  static constexpr std::uint64_t whole = std::uint64_t{1} << 48U;

  std::uint64_t begin = 0;
  std::uint64_t end = whole;

  bool operator==(const InputRange&) const = default;

  [[nodiscard]] std::uint64_t size() const { return end - begin; }
  [[nodiscard]] double fraction() const { return static_cast<double>(size()) / static_cast<double>(whole); }
};

/// What a worker does in one go.
struct WorkItem {
  InputRange range;
  /// The work stops soon after this many seconds, but always makes some progress.
  double seconds = std::numeric_limits<double>::infinity();
  /// The state of the search after the previous work item. A sweep with a search cannot be divided, so its
  /// range is always the whole.
  std::optional<SearchState> search;

  auto fields() { return std::tie(range, seconds, search); }
};

}  // namespace ulpscope::measure
