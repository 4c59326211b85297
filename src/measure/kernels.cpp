#include "measure/kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "measure/judge/comparison.hpp"
#include "measure/judge/device_judge.hpp"
#include "measure/judge/host_judge.hpp"
#include "measure/subject.hpp"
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

bool judges_itself(runtime::Device& device, std::string_view judge) {
  const runtime::DeviceInfo& info = device.info();
  // A SYCL compiler takes longer over a judge than the results take to reach the host.
  const bool suits_judge = info.is_gpu && info.language != Language::sycl;
  return info.language != Language::c &&
         (judge == "device" || (judge == "auto" && suits_judge && device.f64_shortfall().empty()));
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
  const bool on_device = judges_itself(*kernels.subject_device, judge);
  if (on_device && !info.has_f64) throw Unsupported(info.id() + " has no f64 to run the judge with");
  const InstructionSet instructions = instruction_set_for(judge);
  kernels.judge_name = on_device ? "device" : instructions.name;
  kernels.judge_device = kernels.subject_device;
  if (!on_device && info.language != Language::c)
    kernels.judge_device = std::make_shared<runtime::HostDevice>();

  // A CPU gets a small group, not one thread, so that it runs the same code as a GPU.
  const unsigned threads =
      std::max(group_size_on(*kernels.subject_device), std::min(4U, std::bit_floor(info.max_group_size)));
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
