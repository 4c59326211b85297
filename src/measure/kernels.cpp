#include "measure/kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/parallel.hpp"
#include "measure/judge/comparison.hpp"
#include "measure/judge/device_judge.hpp"
#include "measure/judge/host_judge.hpp"
#include "measure/subject.hpp"
#include "runtime/group_limit.hpp"
#include "runtime/host_device.hpp"

namespace ulpscope::measure {
namespace {

InstructionSet instruction_set_for(std::string_view judge) {
  const std::vector sets = instruction_sets();
  if (judge == "auto" || judge == "host" || judge == "device") return sets.front();
  const auto named = std::ranges::find(sets, judge, &InstructionSet::name);
  if (named == sets.end()) throw Unsupported(fmt::format("this processor cannot run the {} judge", judge));
  return *named;
}

/// Some GPUs have very few f64 lanes, or none and emulate them. The figures here are rough, which is enough:
/// near the point where the choice turns, both judges take about as long.
bool host_is_quicker(runtime::Device& device, const Setup& setup) {
  constexpr double copied_bytes_a_second = 4e9;
  constexpr double rate_of_host_thread = 8e9;
  const double operations = has_screen_kernel(setup) && setup.format != f64 ? 16 : 200;
  const double on_host =
      (setup.stored_bytes / copied_bytes_a_second) + (operations / (rate_of_host_thread * thread_count()));
  const double needed_rate = operations / on_host;
  return device.info().least_f64_rate < needed_rate && device.f64_rate() < needed_rate;
}

bool judges_itself(runtime::Device& device, const Setup& setup, std::string_view judge) {
  const runtime::DeviceInfo& info = device.info();
  if (info.language == Language::c || judge != "auto")
    return info.language != Language::c && judge == "device";
  // A SYCL compiler takes longer over a judge than the results take to reach the host.
  return info.is_gpu && info.language != Language::sycl && device.f64_shortfall().empty() &&
         !host_is_quicker(device, setup);
}

KernelPointer share(runtime::Kernel kernel) { return std::make_shared<runtime::Kernel>(std::move(kernel)); }

}  // namespace

std::vector<KernelPointer> Kernels::for_judging() const {
  std::vector<KernelPointer> kernels;
  for (const JudgeKernels& own : judges)
    kernels.insert(kernels.end(), {own.judge, own.screen, own.comparison});
  std::erase(kernels, nullptr);
  return kernels;
}

void set_judges(Kernels& kernels, std::span<const Setup> setups, std::string_view judge) {
  const runtime::DeviceInfo& info = kernels.subject_device->info();
  const bool on_device = judges_itself(*kernels.subject_device, setups.front(), judge);
  if (on_device && !info.has_f64) throw Unsupported(info.id() + " has no f64 to run the judge with");
  if (on_device && !info.has_u64)
    throw Unsupported(info.id() + " has no 64-bit integers to run the judge with");
  const InstructionSet instructions = instruction_set_for(judge);
  kernels.judge_name = on_device ? "device" : instructions.name;
  kernels.judge_device = kernels.subject_device;
  if (!on_device && info.language != Language::c)
    kernels.judge_device = std::make_shared<runtime::HostDevice>();

  // A CPU gets a small group, not one thread, so that it runs the same code as a GPU, in loops that are as
  // short.
  const unsigned threads =
      std::min({std::max(group_size_on(*kernels.subject_device), undecided_capacity / most_turns),
                kernels.most_threads, runtime::largest_group_on(*kernels.subject_device)});
  kernels.judges.clear();
  for (Setup setup : setups) {
    JudgeKernels& own = kernels.judges.emplace_back();
    if (kernels.subjects.size() > 1) own.comparison = share(comparison_kernel(setup, threads));
    if (on_device) setup.converts_f32 = !info.flushes(f32);
    own.judge =
        share(on_device ? runtime::Kernel{trace_judge(setup, threads)} : host_judge(setup, instructions));
    if (on_device && has_screen_kernel(setup)) own.screen = share({trace_screen(setup, threads)});
  }
}

}  // namespace ulpscope::measure
