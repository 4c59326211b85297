#include "os/supervisor.hpp"

#include <fmt/format.h>

#include <utility>

namespace ulpscope {

Supervisor::Supervisor(std::vector<std::unique_ptr<Link>> links, double timeout) : timeout_(timeout) {
  for (std::unique_ptr<Link>& link : links) workers_.push_back({std::move(link)});
}

Supervisor::~Supervisor() {
  for (const Supervised& worker : workers_) {
    if (worker.is_awaited) worker.link->stop();
  }
}

void Supervisor::start(std::size_t worker) {
  workers_[worker].link->start();
  workers_[worker].status = Status::running;
}

void Supervisor::ask(std::size_t worker, std::string_view message) {
  workers_[worker].link->send(message);
  set_awaited(worker, true);
}

void Supervisor::set_awaited(std::size_t worker, bool is_awaited) {
  workers_[worker].is_awaited = is_awaited;
  workers_[worker].silence = 0;
}

void Supervisor::stop(std::size_t worker) {
  if (status(worker) != Status::running) return;
  workers_[worker].link->stop();
  workers_[worker].status = Status::stopping;
  set_awaited(worker, false);
}

void Supervisor::wait(std::size_t count) {
  std::vector<Link*> links;
  for (std::size_t index = 0; index < count; ++index) links.push_back(workers_[index].link.get());
  const double waited = wait_for_events(links);
  for (std::size_t index = 0; index < count; ++index) workers_[index].silence += waited;
}

void Supervisor::dispatch(std::size_t count, const Handler& handle) {
  constexpr double seconds_to_die = 30;
  for (std::size_t index = 0; index < count; ++index) {
    Supervised& worker = workers_[index];
    while (std::optional event = worker.link->next_event()) {
      const bool is_running = worker.status == Status::running;
      if (event->has_ended) worker = {std::move(worker.link)};
      if (!is_running) continue;
      worker.silence = 0;
      handle({index, event->has_ended ? Event::Kind::crash : Event::Kind::message, std::move(event->text)});
    }
    if (worker.status == Status::stopping && worker.silence > seconds_to_die) worker.status = Status::stuck;
    if (!worker.is_awaited || worker.silence <= timeout_) continue;
    stop(index);
    handle({index, Event::Kind::hang,
            fmt::format("hung: timed out after {:g} s with no progress (--timeout)", timeout_)});
  }
}

}  // namespace ulpscope
