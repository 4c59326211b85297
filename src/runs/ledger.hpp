#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "check/piece.hpp"

namespace ulpscope::runs {

/// What a run knows of one job.
struct Entry {
  check::Piece piece;
  /// Why the rest of it could not be done. What was done before is kept for a resumed run.
  std::string failure;
  std::vector<report::Row> blank_rows;  ///< To report the failure in, if there is no piece.
  std::uint64_t revision = 0;           ///< Rises with every change.

  /// As they are reported. None if no input has been judged, and nothing has gone wrong.
  [[nodiscard]] std::vector<report::Row> rows() const;
  /// Takes a piece's rows back from the report.
  void restore_rows(std::vector<report::Row> reported);
};

/// The entries of a run, by job.
struct Ledger {
  std::size_t jobs = 0;
  std::map<std::size_t, Entry> entries;

  /// Throws DeviceError if it does not fit with the job's other pieces.
  void add(const check::Piece& piece);
  /// The first failure of a job stands.
  void fail(std::size_t job, const std::string& failure, std::vector<report::Row> blank_rows);
  void forget_failures();

  /// Drops the unfinished sweeps whose samples were drawn by an earlier release, and says how many.
  std::size_t forget_unknown_samples();

  [[nodiscard]] std::vector<report::Row> rows() const;
  /// Jobs that are neither whole nor reported as failed.
  [[nodiscard]] std::size_t unfinished() const;
};

}  // namespace ulpscope::runs
