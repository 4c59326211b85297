// Carries messages between ulpscope's ranks. Each rank starts one, with a socket as its standard input and
// the number of ranks as its argument. A message starts with the rank that it is for, or from. An empty one
// is the last.

#include <mpi.h>
#include <poll.h>
#include <unistd.h>

#include <cstdio>
#include <list>

#include "core/packing.hpp"
#include "os/channel.hpp"

namespace ulpscope::runs {
namespace {

class Bridge {
 public:
  /// Whether ulpscope ended in good order.
  bool run() {
    while (take_from_rank()) {
      if (!channel_.is_open()) return false;
      exchange();
    }
    // The others' sends must still be received, or they could not finish.
    while (!sending_.empty()) exchange();
    MPI_Request barrier = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &barrier);
    while (!is_complete(barrier)) exchange();
    return true;
  }

 private:
  struct Sending {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  static bool is_complete(MPI_Request& request) {
    int flag = 0;
    MPI_Test(&request, &flag, MPI_STATUS_IGNORE);
    return flag != 0;
  }

  /// Whether more may come.
  bool take_from_rank() {
    while (const std::optional message = channel_.try_receive()) {
      if (message->empty()) return false;
      int peer = 0;
      Sending& next = sending_.emplace_back();
      next.bytes = unpack(*message, peer);
      MPI_Isend(next.bytes.data(), static_cast<int>(next.bytes.size()), MPI_BYTE, peer, 0, MPI_COMM_WORLD,
                &next.request);
    }
    return true;
  }

  /// MPI's own waiting would keep a core busy, and the workers need them all.
  void exchange() {
    sending_.remove_if([](Sending& each) { return is_complete(each.request); });
    // A probe that finds nothing lets MPI take in what has arrived, for the next to find.
    for (int misses = 0; misses < 2;) {
      int found = 0;
      MPI_Status status{};
      MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, &status);
      if (found == 0) {
        ++misses;
        continue;
      }
      int size = 0;
      MPI_Get_count(&status, MPI_BYTE, &size);
      std::string bytes(static_cast<std::size_t>(size), '\0');
      MPI_Recv(bytes.data(), size, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      channel_.queue(pack(status.MPI_SOURCE) + bytes);
    }
    const bool is_idle = channel_.try_flush() && sending_.empty();
    pollfd watched{channel_.descriptor(), POLLIN, 0};
    poll(&watched, 1, is_idle ? 4 : 1);
  }

  Channel channel_{Descriptor(STDIN_FILENO)};
  std::list<Sending> sending_;
};

}  // namespace
}  // namespace ulpscope::runs

int main(int count, char** words) {
  if (count != 2) {
    std::fputs("ulpscope starts this program by itself: use 'mpirun -np N ulpscope check ...'\n", stderr);
    return 2;
  }
  MPI_Init(nullptr, nullptr);
  int size = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (std::to_string(size) != words[1]) {
    std::fputs("ulpscope-mpi was built for another MPI than the one that launched it\n", stderr);
    return 3;
  }
  try {
    if (!ulpscope::runs::Bridge().run()) return 3;
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "ulpscope-mpi: %s\n", failure.what());
    return 3;
  }
  MPI_Finalize();
}
