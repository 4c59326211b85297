#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "os/stopwatch.hpp"

namespace ulpscope::runtime {

struct Stage {
  std::string name;
  std::uint64_t calls = 0;
  std::uint64_t bytes = 0;
  double seconds = 0;
};

/// Counts bytes and wall-clock time by stage. Stages on different threads may overlap.
class Profile {
 public:
  /// Timing a kernel by itself means waiting for it, which costs a little.
  explicit Profile(bool times_kernels = false) : times_kernels_(times_kernels) {}

  [[nodiscard]] bool times_kernels() const { return times_kernels_; }

  template <class Work>
  void record(const std::string& stage, const Work& work, std::uint64_t bytes = 0) {
    const Stopwatch stopwatch;
    work();
    add(stage, bytes, stopwatch.seconds());
  }

  /// The stages, in the order in which they first ended.
  [[nodiscard]] std::vector<Stage> stages() const;
  /// Gives the stages, and resets them.
  std::vector<Stage> take_stages();
  /// All zeros if it never ran.
  [[nodiscard]] Stage stage(const std::string& name) const;

 private:
  void add(const std::string& name, std::uint64_t bytes, double seconds);

  bool times_kernels_;
  mutable std::mutex mutex_;
  std::vector<Stage> stages_;
};

}  // namespace ulpscope::runtime
