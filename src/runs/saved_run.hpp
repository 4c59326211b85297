#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "check/check_run.hpp"
#include "runs/run_state.hpp"

namespace ulpscope::runs {

struct Shard {
  std::uint64_t index = 0;
  std::uint64_t count = 1;

  bool operator==(const Shard&) const = default;

  /// From "I/N". Throws InputError.
  static Shard parse(std::string_view text);
  [[nodiscard]] std::string text() const;
  /// This shard's range of a job. Jobs that cannot be divided go to the shards in turn.
  [[nodiscard]] std::optional<measure::InputRange> part_of(std::size_t job, bool is_divisible) const;
};

/// What a result file says of its run, besides its state.
struct RunHeading {
  report::Results results;  ///< Its only rows are those of --literals.
  std::string identity;     ///< CheckRun::identity()
  Names arguments;          ///< The arguments of `check`, without the output files and the shard.
  Shard shard;
  check::CodeRecord code;

  /// Why the other run's results cannot be added to these. Empty if they can. The shard numbers may differ.
  [[nodiscard]] std::string difference_from(const RunHeading& other) const;
};

struct SavedRun {
  RunHeading heading;
  RunState state;
};

/// Throws InputError, by the file's name.
SavedRun load_run(const std::string& path);

/// Joins the runs in the files, which may leave gaps. Throws InputError if they overlap or do not belong
/// together.
SavedRun merge_runs(const Names& paths);

/// Writes one run's result file again and again. Only the entries that have changed cost any work.
class RunWriter {
 public:
  std::string text(const RunHeading& heading, const RunState& state);

 private:
  struct Written {
    std::uint64_t revision = 0;
    Names rows;
    std::string work;
  };

  std::map<std::size_t, Written> written_;
};

}  // namespace ulpscope::runs
