#pragma once

#include <memory>
#include <string>
#include <vector>

#include "measure/judge_types.hpp"
#include "runtime/task_graph.hpp"

namespace ulpscope::measure {

/// A device's compiler would take minutes over a longer program in two words.
inline constexpr std::size_t most_steps_on_a_device = 800;

bool suits_a_device(const oracle::BallPrograms& programs);

/// The judge's kernels for each output of a sweep, and the device that runs them.
class JudgeKernels {
 public:
  /// Tasks with no arguments yet.
  struct OfOutput {
    runtime::Task screen;  ///< It has a kernel only on a device, where has_screen_kernel().
    runtime::Task judge;
    runtime::Task comparison;  ///< It has a kernel only where several subjects are compared.
    std::shared_ptr<const oracle::BallPrograms> balls;  ///< If the kernels look anything up in its table.
  };

  /// `choice` is SweepOptions::judge. It compiles nothing. Throws Unsupported for a judge that cannot run
  /// here.
  JudgeKernels(std::shared_ptr<runtime::Device> subject_device, std::vector<JudgeConfig> configs,
               std::string choice, bool compares);

  /// Compiles the kernels, with smaller groups if the device refuses the usual size.
  void compile(runtime::Profile& profile);

  [[nodiscard]] const std::shared_ptr<runtime::Device>& device() const { return device_; }
  /// "device", or the host's instruction set.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const OfOutput& of(std::size_t output) const { return kernels_[output]; }
  [[nodiscard]] std::vector<runtime::KernelPointer> all() const;

 private:
  void trace(unsigned most_threads);

  std::shared_ptr<runtime::Device> device_;
  std::vector<JudgeConfig> configs_;
  std::string choice_;
  bool compares_;
  std::string name_;
  unsigned threads_ = 0;
  std::vector<OfOutput> kernels_;
};

}  // namespace ulpscope::measure
