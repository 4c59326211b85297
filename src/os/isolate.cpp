#include "os/isolate.hpp"

#include <algorithm>
#include <optional>

#include "core/packing.hpp"
#include "os/supervisor.hpp"

namespace ulpscope {

std::vector<Isolated> run_isolated(std::size_t count, const std::function<std::string(std::size_t)>& task,
                                   const Isolation& isolation,
                                   const std::function<void(std::size_t, const Isolated&)>& listener) {
  const auto serve = [&](Channel& channel) {
    while (const std::optional message = channel.receive()) {
      std::size_t index = 0;
      unpack(*message, index);
      channel.send(task(index));
    }
  };
  std::vector<std::unique_ptr<Link>> links;
  while (links.size() < std::min<std::size_t>(std::max(isolation.workers, 1U), count))
    links.push_back(std::make_unique<Worker>(serve, isolation.output_policy));
  Supervisor supervisor(std::move(links), isolation.seconds);

  std::vector<std::optional<std::size_t>> tasks(supervisor.size());
  std::vector<Isolated> outcomes(count);
  std::vector<bool> is_known(count);
  for (std::size_t given = 0, told = 0; told < count;) {
    for (std::size_t worker = 0; worker < tasks.size() && given < count; ++worker) {
      if (supervisor.status(worker) == Supervisor::Status::stuck)
        throw DeviceError("a worker could not be killed");
      if (supervisor.status(worker) == Supervisor::Status::off) supervisor.start(worker);
      if (supervisor.status(worker) != Supervisor::Status::running || tasks[worker]) continue;
      supervisor.ask(worker, pack(given));
      tasks[worker] = given++;
    }
    supervisor.wait(tasks.size());
    supervisor.dispatch(tasks.size(), [&](const Supervisor::Event& event) {
      const std::optional index = std::exchange(tasks[event.worker], std::nullopt);
      if (!index) return;
      supervisor.set_awaited(event.worker, false);
      (event.kind == Supervisor::Event::Kind::message ? outcomes[*index].answer : outcomes[*index].failure) =
          event.text;
      is_known[*index] = true;
    });
    for (; told < count && is_known[told]; ++told) {
      if (listener) listener(told, outcomes[told]);
    }
  }
  return outcomes;
}

}  // namespace ulpscope
