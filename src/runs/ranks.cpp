#include "runs/ranks.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>

#include "check/device_choice.hpp"
#include "core/packing.hpp"

namespace ulpscope::runs {
namespace {

/// From the first of these variables that is set.
int launcher_number(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    if (const char* value = std::getenv(name)) return static_cast<int>(std::strtol(value, nullptr, 10));
  }
  return 0;
}

}  // namespace

class Ranks::Remote final : public Link {
 public:
  Remote(Ranks& ranks, int peer) : ranks_(&ranks), peer_(peer) {}

  void start() override { ranks_->send(peer_, Signal::start); }
  void send(std::string_view message) override { ranks_->send(peer_, Signal::message, message); }
  void stop() override { ranks_->send(peer_, Signal::stop); }
  [[nodiscard]] std::vector<int> descriptors() const override { return {ranks_->channel_.descriptor()}; }

  std::optional<WorkerEvent> next_event() override {
    // Only the first link reads, so that none is left holding an event after its turn.
    while (std::optional heard = peer_ == 1 ? ranks_->receive() : std::nullopt) {
      auto& [peer, signal, text] = *heard;
      ranks_->events_.at(static_cast<std::size_t>(peer))
          .push_back({signal == Signal::ended, std::move(text)});
    }
    std::deque<WorkerEvent>& events = ranks_->events_[static_cast<std::size_t>(peer_)];
    if (events.empty()) return std::nullopt;
    WorkerEvent event = std::move(events.front());
    events.pop_front();
    return event;
  }

 private:
  Ranks* ranks_;
  int peer_;
};

std::unique_ptr<Ranks> Ranks::join() {
  const char* setting = std::getenv("ULPSCOPE_MPI");
  const Place place = Place::of_this_process();
  if (place.size < 2 || (setting != nullptr && std::string_view(setting) == "off")) return nullptr;
  return std::make_unique<Ranks>(place.rank, place.size, place.local_rank);
}

Ranks::Place Ranks::Place::of_this_process() {
  // Slurm counts the tasks of any step, but only with PMIx or PMI can they reach each other.
  int size = launcher_number({"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"});
  if (size == 0 && std::getenv("PMIX_RANK") != nullptr)
    size = launcher_number({"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS"});
  return {launcher_number({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK"}), size,
          launcher_number({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"})};
}

Ranks::Ranks(int rank, int size, unsigned local_rank)
    : rank_(rank), size_(size), local_rank_(local_rank), events_(static_cast<std::size_t>(size)) {
  auto [ours, theirs] = Channel::make_pair();
  channel_ = std::move(ours);
  std::string program = std::filesystem::read_symlink("/proc/self/exe").replace_filename("ulpscope-mpi");
  std::string expected = std::to_string(size);
  const std::array<char*, 3> words{program.data(), expected.data(), nullptr};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.descriptor(), STDIN_FILENO);
  const int failure = posix_spawn(&bridge_, program.c_str(), &actions, nullptr, words.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) {
    throw Unsupported(
        fmt::format("this is one of {} MPI ranks, but '{}' cannot be run. Build with -DULPSCOPE_MPI=ON, or "
                    "use --shard, or "
                    "set ULPSCOPE_MPI=off to have each rank do all of the work",
                    size, program));
  }
}

Ranks::~Ranks() {
  for (int peer = 1; is_first() && peer < size_; ++peer) send(peer, Signal::leave);
  channel_.send({});
  waitpid(bridge_, nullptr, 0);
}

void Ranks::send(int peer, Signal signal, std::string_view text) {
  channel_.send(pack(peer, signal).append(text));
}

std::optional<std::tuple<int, Ranks::Signal, std::string>> Ranks::receive() {
  const std::optional message = channel_.try_receive();
  if (!message && !channel_.is_open()) throw DeviceError("MPI has failed: ulpscope-mpi ended early");
  if (!message) return std::nullopt;
  int peer = 0;
  Signal signal{};
  const std::string_view text = unpack(*message, peer, signal);
  return std::tuple(peer, signal, std::string(text));
}

std::vector<std::unique_ptr<Link>> Ranks::links() {
  std::vector<std::unique_ptr<Link>> all;
  for (int peer = 1; peer < size_; ++peer) all.push_back(std::make_unique<Remote>(*this, peer));
  return all;
}

void Ranks::relay(const std::function<void(Channel&)>& serve) {
  Worker worker(serve);
  Remote first(*this, 0);
  while (true) {
    wait_for_events(std::array<Link*, 2>{&worker, &first});
    while (const std::optional heard = receive()) {
      const auto& [peer, signal, text] = *heard;
      if (signal == Signal::leave) return;
      if (signal == Signal::start) worker.start();
      if (signal == Signal::stop) worker.stop();
      if (signal == Signal::message) worker.send(text);
    }
    while (const std::optional event = worker.next_event())
      send(0, event->has_ended ? Signal::ended : Signal::message, event->text);
  }
}

void Ranks::choose_device(check::Request& request) const {
  if (local_rank_ == 0 || request.device.find(':') != std::string::npos) return;
  const check::DeviceChoice choice = check::choose_device(request);
  if (!choice.device) return;
  backends::Devices alike = choice.backend->find_devices();
  std::erase_if(alike, [&](const auto& device) {
    return device->info().name != choice.record.name || device->info().driver != choice.record.driver;
  });
  if (!alike.empty()) request.opened = alike[local_rank_ % alike.size()];
}

}  // namespace ulpscope::runs
