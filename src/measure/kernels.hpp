#pragma once

#include <climits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "measure/judge/records.hpp"
#include "measure/subject.hpp"
#include "runtime/device.hpp"

namespace ulpscope::measure {

using KernelPointer = std::shared_ptr<const runtime::Kernel>;

/// What judges one output.
struct JudgeKernels {
  KernelPointer screen;  ///< Only on a device, where has_screen_kernel().
  KernelPointer judge;
  KernelPointer comparison;  ///< Only for several widths.
};

/// The kernels of a sweep, and where they run.
struct Kernels {
  std::shared_ptr<runtime::Device> subject_device;
  std::vector<KernelPointer> subjects;  ///< One for each width.
  unsigned most_threads = UINT_MAX;     ///< In a group of any of them.
  std::uint32_t subject_turns = most_turns;
  std::shared_ptr<runtime::Device> judge_device;
  std::vector<JudgeKernels> judges;  ///< One for each output.
  std::string judge_name;            ///< "device", or the host's instruction set.

  [[nodiscard]] std::vector<KernelPointer> for_judging() const;
};

/// Sets the judge's half, from each output's setup. `judge` is as in SweepOptions. Throws Unsupported for one
/// that cannot run here.
void set_judges(Kernels& kernels, std::span<const Setup> setups, std::string_view judge);

}  // namespace ulpscope::measure
