#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "runtime/buffer.hpp"
#include "runtime/device.hpp"
#include "runtime/profile.hpp"

namespace ulpscope::runtime {

enum class Transfer : std::uint8_t {
  first_execution,
  every_execution,
  on_demand,  ///< Only by Plan::send or Plan::fetch.
};

/// One launch of a kernel. The scalars and the number of groups may change between executions.
struct Task {
  std::shared_ptr<const Kernel> kernel;
  std::vector<std::variant<std::shared_ptr<Buffer>, std::uint64_t>> arguments;
  std::uint32_t groups = 0;  ///< Zero skips the task.
  /// The kernel on the plan's device, if that is at hand. Even finding a compiled one takes milliseconds.
  std::shared_ptr<Program> program;
};

/// Buffers, their transfers, and tasks that run in order. An execution copies in, runs, and copies out.
struct TaskGraph {
  struct Data {
    std::shared_ptr<Buffer> buffer;
    Transfer to_device = Transfer::on_demand;
    Transfer to_host = Transfer::on_demand;
    bool is_compressible = false;
    /// The device's memory holds only the part in use. It loses its contents when that part grows.
    bool grows = false;
  };

  std::vector<Data> buffers;
  std::vector<std::shared_ptr<Task>> tasks;
};

/// A task graph bound to a device.
class Plan {
 public:
  /// Throws std::invalid_argument if a task's arguments do not fit its kernel or name a foreign buffer.
  Plan(TaskGraph graph, std::shared_ptr<Device> device, std::shared_ptr<Profile> profile, unsigned queue = 0);

  /// `first` may put work on the queue, after the copies to the device and before the tasks.
  void execute(const std::function<void()>& first = {});
  /// The rest of an execution, for a `first` that needs the outcome before it returns.
  void run_tasks();

  void send(const Buffer& buffer, bool waits = true);
  void fetch(const Buffer& buffer, bool waits = true);

  [[nodiscard]] Queue& queue() const { return device_->queue_at(queue_); }
  Memory& memory_of(const Buffer& buffer);
  /// Times work on the queue as the stage "run NAME".
  void record_run(const std::string& name, const std::function<void()>& work);

 private:
  void compile();
  void launch(const Task& task, Program& program);
  [[nodiscard]] bool is_due(Transfer mode) const;

  TaskGraph graph_;
  std::shared_ptr<Device> device_;
  std::shared_ptr<Profile> profile_;
  unsigned queue_;
  std::vector<std::pair<std::unique_ptr<Memory>, std::size_t>> memories_;  ///< With their sizes.
  std::vector<std::shared_ptr<Program>> programs_;
  bool has_executed_ = false;
};

}  // namespace ulpscope::runtime
