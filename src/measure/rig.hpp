#pragma once

#include <functional>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "measure/layout.hpp"
#include "measure/subject.hpp"
#include "runtime/task_graph.hpp"

namespace ulpscope::measure {

using KernelPointer = std::shared_ptr<const runtime::Kernel>;

/// The kernels of a sweep, and where they run.
struct Kernels {
  std::shared_ptr<runtime::Device> subject_device;
  std::vector<KernelPointer> subjects;  ///< One for each width.
  std::shared_ptr<runtime::Device> judge_device;
  KernelPointer screen;  ///< Only on a device, where has_screen_kernel().
  KernelPointer judge;
  KernelPointer comparison;  ///< Only for several widths.
  std::string judge_name;    ///< "device", or the host's instruction set.

  /// The judge, and the screen and the comparison if it has them.
  [[nodiscard]] std::vector<KernelPointer> for_judging() const;
};

/// Sets the judge's half. `judge` is as in SweepOptions. Throws Unsupported for one that cannot run here.
void add_judge(Kernels& kernels, Setup setup, std::string_view judge);

/// Valid until the rig is used again.
struct Judgement {
  std::span<const Summary> summaries;  ///< One for each tile.
  std::span<const Undecided> undecided;
};

/// The task graphs that run a batch of tiles through the subject and the judge. The first width's results
/// stay in one buffer while each further width's pass through another.
class Rig {
 public:
  using Receiver = std::function<void(std::span<const Tile> tiles, const Judgement& judgement)>;

  Rig(const Kernels& kernels, const Setup& setup, const Layout& layout, std::size_t output,
      std::uint64_t batch_length, unsigned queue, const std::shared_ptr<runtime::Profile>& profile);

  /// Takes as many of the tiles as fit in one batch, and says how many.
  std::size_t load(std::span<const Tile> tiles);
  [[nodiscard]] std::span<const Tile> loaded() const { return loaded_; }

  /// Runs the first width and the judge. The judgement comes in parts if its undecided inputs overflow their
  /// list. Throws DeviceError if the judge does not account for every input.
  void run(const Receiver& receive);
  /// Runs a further width, and says how many of its results differ from the first width's.
  std::uint64_t run_beside(std::size_t width);
  /// Judges the latest results as they stand.
  void judge(const Receiver& receive);

  /// Runs the subject alone, and gives the results of the tiles, one after the other. Throws DeviceError if
  /// it leaves any unwritten.
  std::vector<Bits> probe_subject(std::size_t width = 0);
  /// Overwrites the latest results.
  void replace_results(std::span<const Bits> results);
  /// Compares the two buffers as they stand.
  std::uint64_t compare();

 private:
  struct Results {
    std::shared_ptr<runtime::Buffer> buffer;
    std::uint64_t salt = 0;
  };

  void turn_to(std::size_t width);
  /// Runs the subject of that width, if any, and then the task, if any.
  void execute(std::span<const Tile> tiles, runtime::Task* subject, runtime::Task* follower);
  void collect(std::span<const Tile> tiles, const Receiver& receive);
  [[nodiscard]] std::uint64_t differences() const;
  std::vector<Bits> read_results();
  [[nodiscard]] runtime::Plan& judge_plan() { return judge_plan_ ? *judge_plan_ : *subject_plan_; }

  unsigned stored_bytes_;
  Bits alternating_bit_;
  std::uint64_t batch_length_;
  std::mt19937_64 random_{std::random_device()()};
  std::uint64_t receipt_ = 0;
  bool count_is_zero_ = false;  ///< Of the undecided, on the device.
  std::vector<Tile> loaded_;

  std::array<Results, 2> results_;
  Results* latest_ = results_.data();
  std::shared_ptr<runtime::Buffer> tiles_;
  std::shared_ptr<runtime::Buffer> summaries_;
  std::shared_ptr<runtime::Buffer> differences_;
  std::shared_ptr<runtime::Buffer> undecided_count_;
  std::shared_ptr<runtime::Buffer> undecided_;
  std::vector<std::shared_ptr<runtime::Task>> subjects_;
  std::shared_ptr<runtime::Task> screen_;
  std::shared_ptr<runtime::Task> judge_;
  std::shared_ptr<runtime::Task> comparison_;
  std::unique_ptr<runtime::Plan> subject_plan_;
  std::unique_ptr<runtime::Plan> judge_plan_;  ///< Only if the judge is on another device.
};

}  // namespace ulpscope::measure
