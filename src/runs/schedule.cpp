#include "runs/schedule.hpp"

#include <algorithm>

namespace ulpscope::runs {
namespace {

/// A shorter work item would be mostly overhead.
constexpr double short_item_seconds = 0.25;
/// With several workers, items are short, since the others may have to wait for the last one.
constexpr double shared_item_seconds = 2;

}  // namespace

double Schedule::Job::left() const {
  double size = 0;
  for (const measure::InputRange& part : open) size += static_cast<double>(part.size());
  return size;
}

Schedule::Schedule(std::size_t workers, double item_seconds)
    : item_seconds_(workers > 1 ? std::min(item_seconds, shared_item_seconds) : item_seconds),
      queues_(workers) {}

void Schedule::add(std::size_t job, std::vector<measure::InputRange> parts, bool is_divisible,
                   std::size_t jobs_ahead, bool is_urgent) {
  if (parts.empty() || has(job)) return;
  jobs_[job] = {std::move(parts), is_divisible, jobs_ahead};
  unclaimed_.insert(is_urgent ? unclaimed_.begin() : unclaimed_.end(), job);
}

bool Schedule::is_open(std::size_t job) const { return has(job) && !jobs_.at(job).open.empty(); }

bool Schedule::has_waiting_work() const {
  return std::ranges::any_of(jobs_, [](const auto& job) { return !job.second.open.empty(); });
}

std::vector<std::size_t> Schedule::jobs() const {
  std::vector<std::size_t> all;
  for (const auto& job : jobs_) all.push_back(job.first);
  return all;
}

void Schedule::fill_queue(std::deque<std::size_t>& queue) {
  const auto is_closed = [&](std::size_t job) { return !is_open(job); };
  std::erase_if(queue, is_closed);
  std::erase_if(unclaimed_, is_closed);
  // A worker takes jobs ahead only while as many remain for each other worker.
  const auto wants_more = [&] {
    return queue.empty() || (queue.size() <= jobs_.at(queue.front()).jobs_ahead &&
                             unclaimed_.size() > queue.size() * (queues_.size() - 1));
  };
  while (!unclaimed_.empty() && wants_more()) {
    if (std::ranges::count(queue, unclaimed_.front()) == 0) queue.push_back(unclaimed_.front());
    unclaimed_.pop_front();
  }
  if (!queue.empty()) return;
  const auto worth_joining = std::ranges::find_if(jobs_, [](const auto& entry) {
    const Job& job = entry.second;
    return job.is_divisible && job.speed > 0 && job.left() > job.speed * job.first_seconds;
  });
  if (worth_joining != jobs_.end()) queue.push_back(worth_joining->first);
}

measure::WorkItem Schedule::take_item(Job& job) const {
  measure::WorkItem item{.range = job.open.front(), .seconds = item_seconds_};
  const bool may_be_shared = queues_.size() > 1 && job.is_divisible && unclaimed_.size() < queues_.size();
  if (may_be_shared && job.speed == 0) {
    item.seconds = std::min(item.seconds, short_item_seconds);
  } else if (may_be_shared) {
    // Shares shrink toward the end, so that all finish together.
    const double share = std::max({job.left() / static_cast<double>(2 * queues_.size()),
                                   job.speed * std::min(item.seconds, short_item_seconds), 1.0});
    if (share < static_cast<double>(item.range.size()))
      item.range.end = item.range.begin + static_cast<std::uint64_t>(share);
  }
  job.open.front().begin = item.range.end;
  if (job.open.front().size() == 0) job.open.erase(job.open.begin());
  ++job.running;
  return item;
}

std::optional<Assignment> Schedule::next(std::size_t worker) {
  std::deque<std::size_t>& queue = queues_.at(worker);
  fill_queue(queue);
  if (queue.empty()) return std::nullopt;
  Job& job = jobs_.at(queue.front());
  Assignment assignment{queue.front(), take_item(job)};
  for (const std::size_t later : queue) {
    if (later != assignment.job && !job.is_isolated && !jobs_.at(later).is_isolated)
      assignment.upcoming.push_back(later);
  }
  return assignment;
}

void Schedule::give_back(std::size_t index, measure::InputRange part) {
  Job& job = jobs_.at(index);
  --job.running;
  if (part.size() > 0 && !job.is_dropped) {
    auto after = std::ranges::lower_bound(job.open, part.begin, {}, &measure::InputRange::begin);
    if (after == job.open.end() || after->begin != part.end) after = job.open.insert(after, part);
    after->begin = part.begin;
    if (after != job.open.begin() && (after - 1)->end == after->begin) {
      (after - 1)->end = after->end;
      job.open.erase(after);
    }
  }
  if (job.open.empty() && job.running == 0) jobs_.erase(index);
}

void Schedule::finish(const Assignment& assignment, std::uint64_t end, double seconds) {
  Job& job = jobs_.at(assignment.job);
  if (job.speed == 0) job.first_seconds = seconds;
  job.speed = static_cast<double>(end - assignment.item.range.begin) / std::max(seconds, 1e-6);
  give_back(assignment.job, {end, assignment.item.range.end});
}

void Schedule::abandon(std::size_t worker, const std::optional<Assignment>& assignment) {
  if (assignment) give_back(assignment->job, assignment->item.range);
  std::deque<std::size_t>& queue = queues_.at(worker);
  unclaimed_.insert(unclaimed_.begin(), queue.begin(), queue.end());
  queue.clear();
}

void Schedule::drop(std::size_t job) {
  const auto found = jobs_.find(job);
  if (found == jobs_.end()) return;
  found->second.open.clear();
  found->second.is_dropped = true;
  if (found->second.running == 0) jobs_.erase(found);
}

}  // namespace ulpscope::runs
