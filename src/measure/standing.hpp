#pragma once

#include <cstdint>
#include <vector>

#include <map>
#include <string>
#include "core/count.hpp"
#include "core/names.hpp"
#include "core/verdict.hpp"
#include "measure/symptoms.hpp"

namespace ulpscope::measure {

/// A champion's claim to its place.
struct Rank {
  double score = -1;
  std::uint64_t serial = 0;
  std::uint64_t output = 0;

  /// In the order that Champion::offer() keeps when outputs are taken in turn.
  [[nodiscard]] bool beats(const Rank& other) const;
};

/// What a measurement's verdict, notes and diagnosis rest on, and what decides between its worst cases and
/// those of another part of the sweep. It is plain data, so parts can be joined with no device and no rule.
struct Standing {
  // The same in every part:
  Count planned = 0;  ///< Inputs of the whole sweep, before any search.
  bool covers_range = false;
  bool is_bounded = false;
  unsigned first_width = 1;
  std::string type_hint;  ///< A note for a subject that mostly fails, and whose type could not be checked.

  Count judged = 0;  ///< Results, of all outputs.
  Count differing = 0;
  Rank ulp;
  Rank absolute;
  Rank relative;
  Rank failure;
  Rank closest;
  std::map<std::string, Rank> failure_kinds;  ///< By failure_kind_names.
  std::vector<Rank> worst_cases;
  Symptoms symptoms;
  // What the worst failure did when it was run alone:
  Names rerun_notes;
  Names rerun_diagnosis;

  [[nodiscard]] Verdict verdict(Count failures, Count excused) const;
  [[nodiscard]] Names notes(Count failures) const;
  [[nodiscard]] Names diagnosis(const Format& format) const;
};

}  // namespace ulpscope::measure
