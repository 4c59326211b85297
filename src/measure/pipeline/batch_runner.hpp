#pragma once

#include <functional>
#include <memory>
#include <random>
#include <span>
#include <vector>

#include "measure/pipeline/judge_stage.hpp"
#include "subject/subject.hpp"

namespace ulpscope::measure {

/// For each output, tiles of the same inputs. An output that is not to be judged has none.
using TileLists = std::vector<std::span<const Tile>>;

TileLists tiles_of_one(std::size_t output, std::span<const Tile> tiles);

/// Runs one batch of tiles at a time through the subjects and each output's judge, on one queue. The first
/// subject's results stay in one buffer, while each further subject's pass through another. `width` numbers
/// the subjects.
class BatchRunner {
 public:
  using Receiver =
      std::function<void(std::size_t output, std::span<const Tile> tiles, const Judgement& judgement)>;

  /// A batch has up to `batch_length` inputs.
  BatchRunner(const subject::Subjects& subjects, const JudgeKernels& judges,
              std::span<const Output* const> outputs, std::uint64_t batch_length, unsigned queue,
              const std::shared_ptr<runtime::Profile>& profile);

  /// Takes as many of the tiles as fit in one batch, and says how many of each list. It takes the first even
  /// if that has more than `most_inputs`.
  std::size_t load(const TileLists& lists, std::uint64_t most_inputs = UINT64_MAX);
  [[nodiscard]] std::uint64_t loaded_inputs() const { return loaded_inputs_; }
  /// The seconds of the longest launch for the loaded tiles.
  [[nodiscard]] double longest_launch() const { return longest_launch_; }
  [[nodiscard]] std::span<const Tile> loaded(std::size_t output) const { return loaded_[output]; }

  /// Runs the first width and the judges. A judgement comes in parts if its undecided inputs overflow their
  /// list. Throws DeviceError if a judge does not account for every input.
  void run(const Receiver& receive);
  /// Runs a further width, and says for each output how many results differ from the first width's.
  std::vector<std::uint64_t> run_beside(std::size_t width);
  /// Judges one output's latest results as they stand. Not after run() with one subject, which may have lent
  /// them.
  void judge(std::size_t output, const Receiver& receive);

  /// See subject::Caller::check_finished().
  void check_finished();

  /// Runs the subject alone, and gives the results of the loaded tiles, one after the other. Throws
  /// DeviceError if it leaves any unwritten.
  std::vector<Bits> probe_subject(std::size_t width = 0);
  /// Overwrites the latest results.
  void replace_results(std::span<const Bits> results);
  /// Compares the two buffers as they stand.
  std::vector<std::uint64_t> compare();

 private:
  /// Directs the next results to that subject's buffer, with a new salt.
  void select_buffer(std::size_t width);
  /// Runs that subject, if any, and then whatever the stages are set to do.
  void execute(std::optional<std::size_t> width, bool runs_stages = true);
  void judge(std::size_t output, std::span<const Tile> tiles, const Receiver& receive);
  void collect(std::size_t output, std::span<const Tile> tiles, const Receiver& receive);
  std::vector<std::uint64_t> compare_after(std::optional<std::size_t> width);
  /// Where the results of the loaded tiles lie.
  [[nodiscard]] std::vector<std::uint64_t> places() const;
  [[nodiscard]] runtime::Plan& judge_plan() { return judge_plan_ ? *judge_plan_ : *subject_plan_; }

  unsigned stored_bytes_;
  Bits alternating_bits_ = 0;
  std::uint64_t batch_length_;
  bool may_borrow_ = false;  ///< Whether the judge may read a subject's results where they lie.
  std::mt19937_64 random_{std::random_device()()};
  std::vector<std::vector<Tile>> loaded_;
  std::uint64_t loaded_inputs_ = 0;
  double longest_launch_ = 0;

  subject::Batch batch_;
  std::array<Results, 2> results_;
  Results* latest_ = results_.data();
  std::vector<std::unique_ptr<subject::Caller>> callers_;
  std::vector<JudgeStage> stages_;
  std::unique_ptr<runtime::Plan> subject_plan_;
  std::unique_ptr<runtime::Plan> judge_plan_;  ///< Only if the judge is on another device.
};

}  // namespace ulpscope::measure
