#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "measure/work_item.hpp"

namespace ulpscope::runs {

/// One work item of one job, for a worker.
struct Assignment {
  std::size_t job = 0;
  measure::WorkItem item;
  std::vector<std::size_t> upcoming;  ///< To be prepared meanwhile.

  auto fields() { return std::tie(job, item, upcoming); }
};

/// Assigns work items to workers. Each worker takes whole jobs while any are left, since preparing a job
/// takes time. After that, free workers share the rest of the long jobs.
class Schedule {
 public:
  /// No work item is longer than `item_seconds`.
  Schedule(std::size_t workers, double item_seconds);

  void add(std::size_t job, std::vector<measure::InputRange> parts, bool is_divisible, std::size_t jobs_ahead,
           bool is_urgent);

  /// The next assignment for a free worker, if there is one.
  std::optional<Assignment> next(std::size_t worker);
  /// The assignment's range was done up to `end`, in this much time.
  void finish(const Assignment& assignment, std::uint64_t end, double seconds);
  /// The worker is gone, and its assignment, if it had one, was not done.
  void abandon(std::size_t worker, const std::optional<Assignment>& assignment);
  /// From now on this job is prepared alone, so that a crash can be traced to it.
  void isolate(std::size_t job) { jobs_.at(job).is_isolated = true; }
  /// Gives out no more of the job.
  void drop(std::size_t job);

  /// Whether some of the job is waiting or under way.
  [[nodiscard]] bool has(std::size_t job) const { return jobs_.contains(job); }
  [[nodiscard]] bool has_waiting_work() const;
  [[nodiscard]] std::vector<std::size_t> jobs() const;

 private:
  struct Job {
    std::vector<measure::InputRange> open;  ///< In order, with gaps between.
    bool is_divisible = true;
    std::size_t jobs_ahead = 0;
    bool is_isolated = false;
    bool is_dropped = false;
    unsigned running = 0;
    double speed = 0;          ///< Of the last work item, in the units of InputRange a second.
    double first_seconds = 0;  ///< Of the first work item, with the preparing.

    [[nodiscard]] double left() const;
  };

  [[nodiscard]] bool is_open(std::size_t job) const;
  void fill_queue(std::deque<std::size_t>& queue);
  measure::WorkItem take_item(Job& job) const;
  void give_back(std::size_t index, measure::InputRange part);

  double item_seconds_;
  std::map<std::size_t, Job> jobs_;
  std::deque<std::size_t> unclaimed_;
  std::vector<std::deque<std::size_t>> queues_;  ///< For each worker: its job, then those that it prepares.
};

}  // namespace ulpscope::runs
