#pragma once

#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/error_profile.hpp"
#include "core/verdict.hpp"
#include "measure/results/failure_samples.hpp"
#include "runtime/profile.hpp"

namespace ulpscope::measure {

/// What is true of a whole sweep, and so the same in each of its parts.
struct SweepFacts {
  Count planned = 0;  ///< Inputs, before any search.
  bool covers_range = false;
  bool is_bounded = false;
  bool is_unary = false;
  unsigned first_width = 1;
  std::string bound;  ///< The clauses that apply, in words.
  std::string measure;
  std::string inputs_digest;  ///< Tells these inputs from others. Empty if they are all of the range.
  std::string type_hint;  ///< A note for a subject that mostly fails, and whose type could not be checked.
};

/// What is known of one row from some of its inputs. Partial results add in any order and any grouping, to
/// what one unbroken sweep gives. Tiles, batches, workers, shards and checkpoints all rest on that. It is
/// plain data, so adding needs no device and no rule.
struct PartialResult {
  Count inputs = 0;
  Count results = 0;  ///< Of all outputs.
  Count failures = 0;
  Count excused = 0;
  Count settled = 0;  ///< Results that MPFR had to judge.
  Count unbounded_inputs = 0;
  Count neighbour_inputs = 0;
  Count differing = 0;                  ///< Results that differ from the first width's.
  std::optional<Count> differences;     ///< Results that differ from another symbol's.
  std::optional<Count> misrounded = 0;  ///< Empty if the fast judge could not count them.
  std::uint64_t search_steps = 0;       ///< Since the search began.

  WorstCase ulp;
  WorstCase absolute;  ///< Among inputs with an absolute bound.
  WorstCase relative;
  WorstCase failure;  ///< Scored by the error as a multiple of its bound.
  WorstCase closest;  ///< The same among all finite errors. Those with no bound of their own come last.
  std::map<FailureKind, WorstCase> failure_kinds;

  // These two depend on where tiles are cut, and on nothing else about the order of work.
  TopK worst_cases;            ///< In ULP, among the tiles' worst inputs and those that MPFR settled.
  ErrorProfile error_profile;  ///< Along the first real argument.

  std::vector<FailureSample>
      failure_samples;                  ///< From each tile's worst failure, and those that MPFR settled.
  std::vector<FailureSample> outliers;  ///< Huge errors where there is no bound, until confirm().
  /// Sizes of the first argument: the least that was tried, and one below which none fails.
  double least_input = std::numeric_limits<double>::infinity();
  double least_failing = std::numeric_limits<double>::infinity();

  std::optional<SweepFacts> sweep;  ///< Set by confirm().
  std::string judge;
  std::string excuses;  ///< What the rule may excuse, if it excused anything.
  Names notes;
  double seconds = 0;
  std::vector<runtime::Stage> stages;

  /// Throws DeviceError, and changes nothing, if the two cannot be of the same sweep.
  void add(const PartialResult& other);
  /// Takes the other's errors but not its counts, for inputs that were judged twice.
  void add_errors(const PartialResult& other);

  /// Every worst case that has a sample.
  std::vector<WorstCase*> all_worst_cases();

  /// Valid only after confirm().
  [[nodiscard]] Verdict verdict() const;
  /// `notes`, and further notes that follow from the counts.
  [[nodiscard]] Names all_notes() const;
};

/// Adds to failure samples, and keeps their number bounded.
void add_samples(std::vector<FailureSample>& samples, std::span<const FailureSample> more);

}  // namespace ulpscope::measure
