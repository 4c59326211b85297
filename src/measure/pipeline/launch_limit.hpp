#pragma once

#include <cstdint>
#include <mutex>

#include "measure/judge_types.hpp"

namespace ulpscope::measure {

/// How many inputs a batch on a GPU may have. A GPU that drives a display is reset if a launch takes about
/// two seconds. So the first batch is one tile, and the others follow from measured times. Any thread may use
/// it.
class LaunchLimit {
 public:
  static constexpr double target_seconds = 0.2;

  [[nodiscard]] std::uint64_t inputs() const;
  /// `seconds` is the longest that any launch of the batch took, with its wait for other queues.
  void record(std::uint64_t inputs, double seconds);

 private:
  mutable std::mutex mutex_;
  double inputs_ = undecided_capacity;
  double tile_seconds_ = 0;
};

}  // namespace ulpscope::measure
