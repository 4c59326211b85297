#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "check/job_progress.hpp"

namespace ulpscope::runs {

/// What a run knows of one job.
struct JobState {
  check::JobProgress progress;
  /// Why the rest of it could not be done. What was done before is kept for a resumed run.
  std::string failure;
  std::vector<report::Row> headings;  ///< The rows in which to report the failure, if nothing was done.
  std::uint64_t revision = 0;         ///< Rises with every change.

  /// The rows to report. Empty if no input has been judged and nothing has gone wrong.
  [[nodiscard]] std::vector<report::Row> rows() const;
};

/// All that a run has found so far.
struct RunState {
  std::size_t jobs = 0;
  std::map<std::size_t, JobState> entries;  ///< By job.

  /// Throws DeviceError if it does not fit with the job's other work.
  void add(const check::JobProgress& progress);
  /// Records a job's failure, unless it has one already.
  void fail(std::size_t job, const std::string& failure, std::vector<report::Row> headings);
  void forget_failures();

  /// Drops the unfinished sweeps whose samples were drawn by an earlier release, and says how many.
  std::size_t forget_unknown_samples();

  [[nodiscard]] std::vector<report::Row> rows() const;
  /// Jobs that are neither whole nor reported as failed.
  [[nodiscard]] std::size_t unfinished() const;
};

}  // namespace ulpscope::runs
