#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "measure/results/partial_result.hpp"
#include "measure/work_item.hpp"
#include "report/results.hpp"

namespace ulpscope::check {

/// Which of a job's inputs were run, and the partial result of each of its rows.
struct JobProgress {
  std::size_t job = 0;
  std::vector<measure::InputRange> done;       ///< In order, with gaps between.
  std::optional<measure::SearchState> search;  ///< Of a job that cannot be divided, and is under way.
  std::vector<report::Row> rows;               ///< Only their headings while there are results.
  std::vector<measure::PartialResult> results;

  [[nodiscard]] bool is_whole() const { return done.size() == 1 && done.front() == measure::InputRange(); }
  [[nodiscard]] bool is_error() const {
    return results.empty() && !rows.empty() && rows.front().verdict == Verdict::error;
  }
  [[nodiscard]] double fraction() const;
  [[nodiscard]] std::vector<measure::InputRange> missing(measure::InputRange wanted) const;
  /// A search claims the whole job.
  [[nodiscard]] bool overlaps(const JobProgress& other) const;
  [[nodiscard]] std::vector<report::Row> reported_rows() const;

  /// Takes work that does not overlap, or that goes on with the search. Throws DeviceError, and changes
  /// nothing, if the two cannot be of the same sweep.
  void add(const JobProgress& other);
  /// Throws DeviceError if it is whole, and yet has not counted each input once.
  void check_count() const;
};

}  // namespace ulpscope::check
