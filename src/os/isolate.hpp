#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "os/worker.hpp"

namespace ulpscope {

struct Isolation {
  double seconds = usual_timeout_seconds;  ///< For each task.
  unsigned workers = 1;
  OutputPolicy output_policy = OutputPolicy::passed_on;
};

struct Isolated {
  std::string answer;
  /// Empty, or why there is no answer: "was killed by SIGABRT (Aborted): its last words". What a task throws
  /// ends its worker too.
  std::string failure;
};

/// Runs task(0) to task(count - 1) in forked workers, so that a crash or a hang costs that task alone. A
/// worker keeps its state from task to task. `listener` gets each outcome in order, as soon as it can.
std::vector<Isolated> run_isolated(std::size_t count, const std::function<std::string(std::size_t)>& task,
                                   const Isolation& isolation = {},
                                   const std::function<void(std::size_t, const Isolated&)>& listener = {});

}  // namespace ulpscope
