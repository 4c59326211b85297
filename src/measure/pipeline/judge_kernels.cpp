#include "measure/pipeline/judge_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <utility>

#include "judge/device/device_judge.hpp"
#include "judge/host/host_judge.hpp"
#include "os/parallel.hpp"
#include "runtime/group_limit.hpp"
#include "runtime/host_device.hpp"

namespace ulpscope::measure {
namespace {

judge::InstructionSet instruction_set_for(std::string_view judge) {
  const std::vector sets = judge::instruction_sets();
  if (judge == "auto" || judge == "host" || judge == "device") return sets.front();
  const auto named = std::ranges::find(sets, judge, &judge::InstructionSet::name);
  if (named == sets.end()) throw Unsupported(fmt::format("this processor cannot run the {} judge", judge));
  return *named;
}

/// Some GPUs have very few f64 lanes, or none and emulate them. The figures here are rough, which is enough:
/// near the point where the choice turns, both judges take about as long.
bool host_is_quicker(runtime::Device& device, const JudgeConfig& config) {
  constexpr double copied_bytes_a_second = 4e9;
  constexpr double rate_of_host_thread = 8e9;
  const double operations =
      config.has_stairs || (judge::has_screen_kernel(config) && config.argument_format != f64) ? 16 : 200;
  const double on_host =
      (config.stored_bytes / copied_bytes_a_second) + (operations / (rate_of_host_thread * thread_count()));
  const double needed_rate = operations / on_host;
  return device.info().least_f64_rate < needed_rate && device.f64_rate() < needed_rate;
}

std::size_t deciding_steps(const oracle::BallPrograms& programs) {
  return programs.two_words ? programs.two_words->steps.size() : 0;
}

bool judges_itself(runtime::Device& device, const JudgeConfig& config, std::string_view judge) {
  const runtime::DeviceInfo& info = device.info();
  if (config.balls && !suits_a_device(*config.balls)) {
    if (judge != "device" || info.language == Language::c) return false;
    throw Unsupported(
        fmt::format("a device judges formulas of up to {} steps, and this one has {}; use --judge host",
                    most_steps_on_a_device, deciding_steps(*config.balls)));
  }
  if (info.language == Language::c || judge != "auto")
    return info.language != Language::c && judge == "device";
  // A SYCL compiler takes longer over a judge than the results take to reach the host.
  return info.is_gpu && info.language != Language::sycl && device.f64_shortfall().empty() &&
         !host_is_quicker(device, config);
}

runtime::Task task_of(runtime::Kernel kernel) {
  kernel.is_judge = true;
  return {std::make_shared<runtime::Kernel>(std::move(kernel))};
}

}  // namespace

bool suits_a_device(const oracle::BallPrograms& programs) {
  return deciding_steps(programs) <= most_steps_on_a_device;
}

JudgeKernels::JudgeKernels(std::shared_ptr<runtime::Device> subject_device, std::vector<JudgeConfig> configs,
                           std::string choice, bool compares)
    : device_(std::move(subject_device)),
      configs_(std::move(configs)),
      choice_(std::move(choice)),
      compares_(compares) {
  const runtime::DeviceInfo info = device_->info();
  const bool on_device = judges_itself(*device_, configs_.front(), choice_);
  if (on_device && !info.has_f64) throw Unsupported(info.id() + " has no f64 to run the judge with");
  if (on_device && !info.has_u64)
    throw Unsupported(info.id() + " has no 64-bit integers to run the judge with");
  name_ = on_device ? "device" : instruction_set_for(choice_).name;
  if (!on_device && info.language != Language::c) device_ = std::make_shared<runtime::HostDevice>();
  for (JudgeConfig& config : configs_) config.converts_f32 = !on_device || !info.flushes(f32);
  // A CPU gets a small group, not one thread, so that it runs the same code as a GPU, in loops that are as
  // short.
  trace(std::min(std::max(runtime::group_size_on(*device_), undecided_capacity / runtime::most_turns),
                 runtime::largest_group_on(*device_)));
}

void JudgeKernels::trace(unsigned most_threads) {
  threads_ = most_threads;
  kernels_.clear();
  const bool on_device = name_ == "device";
  for (const JudgeConfig& config : configs_) {
    OfOutput& own = kernels_.emplace_back();
    if (on_device) own.balls = config.balls;
    if (compares_) own.comparison = task_of(judge::comparison_kernel(config, threads_));
    own.judge = task_of(on_device ? runtime::Kernel{judge::trace_judge(config, threads_)}
                                  : judge::host_judge(config, instruction_set_for(choice_)));
    if (on_device && judge::has_screen_kernel(config))
      own.screen = task_of({judge::trace_screen(config, threads_)});
  }
}

std::vector<runtime::KernelPointer> JudgeKernels::all() const {
  std::vector<runtime::KernelPointer> kernels;
  for (const OfOutput& own : kernels_)
    kernels.insert(kernels.end(), {own.judge.kernel, own.screen.kernel, own.comparison.kernel});
  std::erase(kernels, nullptr);
  return kernels;
}

void JudgeKernels::compile(runtime::Profile& profile) {
  runtime::with_fitting_groups(*device_, [&](unsigned most_threads) {
    if (most_threads < threads_) trace(most_threads);
    const auto compile_task = [&](runtime::Task* task) {
      profile.record("compile " + task->kernel->code.name,
                     [&] { task->program = device_->program(*task->kernel); });
    };
    std::vector<std::future<void>> compiling;
    for (OfOutput& own : kernels_) {
      for (runtime::Task* task : {&own.judge, &own.screen, &own.comparison}) {
        if (task->kernel) compiling.push_back(std::async(std::launch::async, compile_task, task));
      }
    }
    for (std::future<void>& compiled : compiling) compiled.get();
  });
}

}  // namespace ulpscope::measure
