#include "runtime/task_graph.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace ulpscope::runtime {
namespace {

std::size_t position_of(const TaskGraph& graph, const Buffer& buffer) {
  const auto found =
      std::ranges::find(graph.buffers, &buffer, [](const auto& data) { return data.buffer.get(); });
  if (found == graph.buffers.end()) {
    throw std::invalid_argument(fmt::format("the buffer '{}' is not in the task graph", buffer.name()));
  }
  return static_cast<std::size_t>(found - graph.buffers.begin());
}

void check_arguments(const TaskGraph& graph, const Task& task) {
  std::vector<bool> wanted_buffers;
  std::vector<bool> given_buffers;
  for (const ir::Slot& slot : task.kernel->code.slots) {
    if (slot.storage != ir::Storage::shared) wanted_buffers.push_back(slot.storage != ir::Storage::scalar);
  }
  for (const auto& argument : task.arguments) {
    const auto* buffer = std::get_if<std::shared_ptr<Buffer>>(&argument);
    if (buffer != nullptr) position_of(graph, **buffer);
    given_buffers.push_back(buffer != nullptr);
  }
  if (!task.kernel->code.body.empty() && wanted_buffers != given_buffers) {
    throw std::invalid_argument(
        fmt::format("the arguments do not fit the kernel '{}'", task.kernel->code.name));
  }
}

}  // namespace

Plan::Plan(TaskGraph graph, std::shared_ptr<Device> device, std::shared_ptr<Profile> profile, unsigned queue)
    : graph_(std::move(graph)),
      device_(std::move(device)),
      profile_(std::move(profile)),
      queue_(queue),
      memories_(graph_.buffers.size()) {
  for (const auto& task : graph_.tasks) check_arguments(graph_, *task);
}

void Plan::compile() {
  if (!programs_.empty()) return;
  std::vector<std::shared_ptr<Program>> programs;
  for (const auto& task : graph_.tasks) {
    if (programs.emplace_back(task->program)) continue;
    profile_->record("compile " + task->kernel->code.name,
                     [&] { programs.back() = device_->program(*task->kernel); });
  }
  programs_ = std::move(programs);
}

Memory& Plan::memory_of(const Buffer& buffer) {
  const std::size_t position = position_of(graph_, buffer);
  const TaskGraph::Data& data = graph_.buffers[position];
  auto& [memory, size] = memories_[position];
  const std::span host = data.grows ? buffer.view() : buffer.storage();
  if (memory && size >= host.size()) return *memory;
  memory.reset();
  size = host.size();
  const auto allocate = [&, &own = memory] {
    own = data.is_compressible ? device_->allocate_compressible(host) : device_->allocate(host);
  };
  profile_->record("allocate", allocate, size);
  return *memory;
}

void Plan::send(const Buffer& buffer, bool waits) {
  Memory& memory = memory_of(buffer);
  const std::span bytes = buffer.view();
  const auto copy = [&] { waits ? queue().upload(memory, bytes) : queue().begin_upload(memory, bytes); };
  if (!bytes.empty()) profile_->record("send " + buffer.name(), copy, bytes.size());
}

void Plan::fetch(const Buffer& buffer, bool waits) {
  Memory& memory = memory_of(buffer);
  const std::span bytes = buffer.view();
  const auto copy = [&] { waits ? queue().download(memory, bytes) : queue().begin_download(memory, bytes); };
  if (!bytes.empty()) profile_->record("fetch " + buffer.name(), copy, bytes.size());
}

void Plan::launch(const Task& task, Program& program) {
  std::vector<Argument> arguments;
  for (const auto& argument : task.arguments) {
    const auto* buffer = std::get_if<std::shared_ptr<Buffer>>(&argument);
    arguments.push_back(buffer != nullptr ? Argument(&memory_of(**buffer))
                                          : Argument(std::get<std::uint64_t>(argument)));
  }
  record_run(task.kernel->code.name, [&] { queue().launch(program, task.groups, arguments); });
}

void Plan::record_run(const std::string& name, const std::function<void()>& work) {
  profile_->record("run " + name, [&] {
    work();
    if (profile_->times_kernels()) queue().finish();
  });
}

bool Plan::is_due(Transfer mode) const {
  return mode == Transfer::every_execution || (mode == Transfer::first_execution && !has_executed_);
}

void Plan::run_tasks() {
  for (std::size_t index = 0; index < graph_.tasks.size(); ++index) {
    if (graph_.tasks[index]->groups > 0) launch(*graph_.tasks[index], *programs_[index]);
  }
  for (const TaskGraph::Data& data : graph_.buffers) {
    if (is_due(data.to_host)) fetch(*data.buffer, profile_->times_kernels());
  }
  queue().finish();
}

void Plan::execute(const std::function<void()>& first) {
  compile();
  try {
    for (const TaskGraph::Data& data : graph_.buffers) {
      if (is_due(data.to_device)) send(*data.buffer, profile_->times_kernels());
    }
    if (first) first();
    run_tasks();
  } catch (...) {
    // No copy may outlive the buffers.
    queue().finish();
    throw;
  }
  has_executed_ = true;
}

}  // namespace ulpscope::runtime
