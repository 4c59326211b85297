#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "os/channel.hpp"
#include "os/stopwatch.hpp"

namespace ulpscope {

/// Long enough for the slowest compiler on a busy machine.
inline constexpr double usual_timeout_seconds = 600;

struct WorkerEvent {
  /// If true, the worker has ended and the text says how. Otherwise the text is a message.
  bool has_ended = false;
  std::string text;
};

/// A worker process, here or elsewhere. It can be started again once it has ended.
class Link {
 public:
  Link() = default;
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  virtual ~Link() = default;

  virtual void start() = 0;
  virtual void send(std::string_view message) = 0;
  /// Ends the worker. An event follows when it has ended.
  virtual void stop() = 0;
  /// Never waits.
  virtual std::optional<WorkerEvent> next_event() = 0;
  /// The file descriptors that become readable when there may be an event.
  [[nodiscard]] virtual std::vector<int> descriptors() const = 0;
};

/// Waits a fraction of a second at most, and says how long the workers had to answer: time for which this
/// process was suspended does not count.
double wait_for_events(std::span<Link* const> links);

/// What becomes of the text that a worker prints. Its last line is part of a crash's report either way.
enum class OutputPolicy : std::uint8_t { passed_on, dropped };

/// A forked copy of this process, which should have started no thread and loaded no driver. It does not
/// outlive the thread that started it. A small process between the two removes whatever the worker leaves,
/// processes and temporary files alike, even if this process is killed.
class Worker final : public Link {
 public:
  explicit Worker(std::function<void(Channel&)> serve, OutputPolicy output_policy = OutputPolicy::passed_on)
      : serve_(std::move(serve)), output_policy_(output_policy) {}
  ~Worker() override;

  void start() override;
  void send(std::string_view message) override;
  void stop() override;
  std::optional<WorkerEvent> next_event() override;
  [[nodiscard]] std::vector<int> descriptors() const override;

 private:
  [[noreturn]] void guard_worker(pid_t parent, Channel channel, Descriptor output) noexcept;
  [[noreturn]] void run_worker(pid_t parent, Channel channel, const Descriptor& output) const noexcept;
  void pass_on_output();

  std::function<void(Channel&)> serve_;
  OutputPolicy output_policy_;
  pid_t process_ = 0;
  Channel channel_;
  Descriptor output_;
  std::string last_output_;  ///< Since the last message that it was sent.
  /// Its TMPDIR, so that nothing is left behind however it ends.
  std::unique_ptr<TemporaryFolder> scratch_;
};

}  // namespace ulpscope
