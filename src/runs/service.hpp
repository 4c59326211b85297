#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "check/check_run.hpp"
#include "core/worker.hpp"

/// A worker's side of a run, and what it says.
namespace ulpscope::runs {

/// What each worker sets up for itself, since only workers may load a driver.
struct Staging {
  std::optional<check::CheckRun> run;  ///< None if there is nothing to check.
  std::string greeting;                ///< Whatever else the first process needs to hear of the device.
};
using Stage = std::function<Staging()>;

struct WorkOptions {
  double timeout = usual_timeout_seconds;  ///< How long a worker may go without progress.
  unsigned workers = 1;
  double stint_seconds = std::numeric_limits<double>::infinity();
  bool tells_kernels = false;
  bool keeps_landscapes = true;
};

/// What a worker has staged.
struct Plan {
  report::DeviceRecord device;
  std::string book_name;
  std::string identity;
  std::string greeting;
  std::vector<check::JobOutline> jobs;
  check::CodeRecord code;
};

/// A worker's message starts with one of these. The rest is packed.
enum class Saying : std::uint8_t {
  hello,
  plan,         ///< For read_plan().
  bad_input,    ///< Staging threw an InputError, with this text.
  unsupported,  ///< The same for Unsupported,
  unable,       ///< and for anything else.
  progress,     ///< A fraction of the stint.
  kernel,       ///< A title and a source.
  piece,        ///< Whether the worker can go on, and the text for read_piece().
};

/// Stages the run, tells its plan, and then does each Order that it is sent.
void serve(Channel& channel, const Stage& stage, const WorkOptions& options);

Plan read_plan(std::string_view bytes);
check::Piece read_piece(std::size_t job, const std::string& text);

}  // namespace ulpscope::runs
