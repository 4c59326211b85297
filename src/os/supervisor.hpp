#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "os/worker.hpp"

namespace ulpscope {

/// Watches worker processes. It passes on their messages, notices when one crashes, and kills one that hangs.
class Supervisor {
 public:
  enum class Status : std::uint8_t {
    off,
    running,
    stopping,
    stuck,  ///< It did not die when it was killed, as happens inside a driver's kernel module.
  };

  struct Event {
    enum class Kind : std::uint8_t { message, crash, hang };

    std::size_t worker = 0;
    Kind kind = Kind::message;
    std::string text;  ///< The message, or how the worker ended.
  };
  using Handler = std::function<void(const Event&)>;

  /// A worker has hung if an answer is awaited and it is silent for `timeout` seconds.
  Supervisor(std::vector<std::unique_ptr<Link>> links, double timeout);
  Supervisor(const Supervisor&) = delete;
  Supervisor& operator=(const Supervisor&) = delete;
  ~Supervisor();

  [[nodiscard]] std::size_t size() const { return workers_.size(); }
  [[nodiscard]] Status status(std::size_t worker) const { return workers_[worker].status; }

  /// Starts a worker that is not running.
  void start(std::size_t worker);
  /// Sends a message, and awaits an answer.
  void ask(std::size_t worker, std::string_view message);
  void set_awaited(std::size_t worker, bool is_awaited);
  /// Kills a worker, which then gives no further event.
  void stop(std::size_t worker);

  /// Waits a fraction of a second at most, until one of the first `count` workers may have an event.
  void wait(std::size_t count);
  /// Handles what those workers have done since.
  void dispatch(std::size_t count, const Handler& handle);

 private:
  struct Supervised {
    std::unique_ptr<Link> link;
    Status status = Status::off;
    bool is_awaited = false;
    double silence = 0;
  };

  std::vector<Supervised> workers_;
  double timeout_;
};

}  // namespace ulpscope
