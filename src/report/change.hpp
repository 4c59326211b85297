#pragma once

#include <cstdint>

#include "report/results.hpp"

namespace ulpscope::report {

struct Change {
  /// `changed` is neither better nor worse.
  enum class Kind : std::uint8_t { worse, gone, changed, better, added, same };

  Kind kind = Kind::same;
  const Row* before = nullptr;
  const Row* after = nullptr;
  Names remarks;
  bool has_other_inputs = false;  ///< Then only what chance cannot explain has counted.

  [[nodiscard]] bool is_regression() const { return kind == Kind::worse || kind == Kind::gone; }
};

/// How a row differs from an earlier one of the same identity. docs/reports.md states the rule.
Change change_between(const Row& before, const Row& after, bool has_same_seed);

}  // namespace ulpscope::report
