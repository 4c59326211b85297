#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "measure/pipeline/judge_kernels.hpp"
#include "measure/tiles/layout.hpp"
#include "runtime/task_graph.hpp"

namespace ulpscope::measure {

/// One output of a subject, with all that it takes to judge it.
struct Output {
  Contract contract;
  JudgeConfig config;
  Layout layout;
};

/// A buffer of one width's results, and the salt of the launch that filled it.
struct Results {
  std::shared_ptr<runtime::Buffer> buffer;
  std::uint64_t salt = 0;
  /// The device's address of the results, where the subject has lent them. They then have no salt.
  std::optional<std::uint64_t> elsewhere;
};

/// Valid until the stage is used again.
struct Judgement {
  std::span<const Summary> summaries;  ///< One for each tile.
  std::span<const Undecided> undecided;
};

/// The buffers and tasks that judge one output in a BatchRunner's task graph. Each set_ method says what the
/// following executions of that graph do.
class JudgeStage {
 public:
  static constexpr std::size_t most_tiles = 1U << 11U;

  JudgeStage(const JudgeKernels::OfOutput& kernels, const Layout& layout,
             const std::array<Results, 2>& results);

  /// Adds its buffers and tasks to the graph. The tiles and the results are there already, for the subject.
  void add_to(runtime::TaskGraph& graph) const;
  [[nodiscard]] const std::shared_ptr<runtime::Buffer>& tiles() const { return tiles_; }

  /// Only copies the tiles to the device, where the subject reads them.
  void set_idle(std::span<const Tile> tiles = {});
  void set_judging(std::span<const Tile> tiles, const Results& results, std::uint64_t launch_id,
                   runtime::Plan& plan);
  /// Changes the results that set_judging() was given.
  void read_from(const Results& results);
  void set_comparing(std::span<const Tile> tiles, const std::array<Results, 2>& results,
                     std::uint64_t launch_id);

  /// What the judge found in the tiles, or nothing if its undecided inputs overflow their list.
  /// Throws DeviceError if the judge does not account for every input.
  std::optional<Judgement> judgement(std::span<const Tile> tiles, runtime::Plan& plan);
  /// How many results differed in the last comparison. Throws DeviceError.
  [[nodiscard]] std::uint64_t differences(std::span<const Tile> tiles) const;

 private:
  std::uint64_t launch_id_ = 0;
  bool count_is_zero_ = false;  ///< Whether the device's count of undecided inputs is zero.
  std::shared_ptr<runtime::Buffer> tiles_;
  std::shared_ptr<runtime::Buffer> cells_;
  std::shared_ptr<runtime::Buffer> criteria_;
  std::shared_ptr<runtime::Buffer> summaries_;
  std::shared_ptr<runtime::Buffer> differences_;
  std::shared_ptr<runtime::Buffer> undecided_count_;
  std::shared_ptr<runtime::Buffer> undecided_;
  std::shared_ptr<runtime::Buffer> screenings_;
  std::shared_ptr<runtime::Buffer> ball_table_;
  std::shared_ptr<runtime::Task> screen_;
  std::shared_ptr<runtime::Task> judge_;
  std::shared_ptr<runtime::Task> comparison_;
};

}  // namespace ulpscope::measure
