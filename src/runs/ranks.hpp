#pragma once

#include <sys/types.h>

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "check/request.hpp"
#include "os/worker.hpp"

namespace ulpscope::runs {

/// This process's place in a job that mpirun or srun started. Rank 0 hands out the work, and each other rank
/// passes messages to and from a worker of its own. They travel through the program ulpscope-mpi.
class Ranks {
 public:
  /// What the launcher's variables say.
  struct Place {
    int rank = 0;
    int size = 0;
    int local_rank = 0;

    static Place of_this_process();
  };

  /// Null unless there are several ranks. Throws Unsupported if the build has no MPI.
  static std::unique_ptr<Ranks> join();

  Ranks(int rank, int size, unsigned local_rank);
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  /// On rank 0 it lets the others go.
  ~Ranks();

  [[nodiscard]] bool is_first() const { return rank_ == 0; }

  /// For rank 0: the other ranks' workers. This must outlive them.
  std::vector<std::unique_ptr<Link>> links();
  /// For the others: returns when rank 0 has finished.
  void relay(const std::function<void(Channel&)>& serve);

  /// For a worker. Unless the request names one device, the ranks of a machine take those of one model in
  /// turn.
  void choose_device(check::Request& request) const;

 private:
  class Remote;
  enum class Signal : std::uint8_t { start, stop, leave, message, ended };

  void send(int peer, Signal signal, std::string_view text = {});
  /// Never waits. Throws DeviceError if MPI has failed.
  std::optional<std::tuple<int, Signal, std::string>> receive();

  int rank_;
  int size_;
  unsigned local_rank_;
  pid_t bridge_ = 0;
  Channel channel_;
  std::vector<std::deque<WorkerEvent>> events_;  ///< By rank.
};

}  // namespace ulpscope::runs
