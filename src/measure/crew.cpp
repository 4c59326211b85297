#include "measure/crew.hpp"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "core/parallel.hpp"

namespace ulpscope::measure {

/// A copy of a judgement, which outlasts its rig's next batch.
struct Crew::Report {
  std::vector<Tile> tiles;
  std::vector<Summary> summaries;
  std::vector<Undecided> undecided;
};

/// What one output gave at one width in one batch.
struct Crew::Harvest {
  bool is_judged = false;       ///< If not, its results were those of the first width.
  std::vector<Report> reports;  ///< Those that are still to be digested.
  std::vector<std::pair<Tile, Summary>> heeded;
  Findings findings;
};

/// The rigs that no thread holds. The first starts in the first thread's hands.
class Crew::Rack {
 public:
  explicit Rack(std::size_t rigs) {
    for (std::size_t queue = rigs - 1; queue > 0; --queue) free_.push_back(queue);
  }

  std::size_t borrow() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [&] { return !free_.empty(); });
    const std::size_t queue = free_.back();
    free_.pop_back();
    return queue;
  }

  void put_back(std::optional<std::size_t>& held) {
    if (!held) return;
    std::unique_lock lock(mutex_);
    free_.push_back(*held);
    lock.unlock();
    held.reset();
    returned_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable returned_;
  std::vector<std::size_t> free_;
};

/// One run's batches. They are numbered as they are taken, and added up in that order.
class Crew::Shift {
 public:
  Shift(TileLists lists, const Hooks& hooks, AllFindings& findings)
      : hooks_(&hooks), lists_(std::move(lists)), findings_(&findings) {
    for (const std::span tiles : lists_) {
      if (waiting_.empty()) waiting_ = tiles;
    }
  }

  /// Loads the next batch, and gives its number.
  std::optional<std::size_t> take(const std::function<Rig&()>& rig, const LaunchLimit* limit) {
    const std::scoped_lock lock(taking_);
    if (!latest_.empty() && hooks_->pace && !hooks_->pace(std::exchange(latest_, {}))) waiting_ = {};
    if (waiting_.empty()) return std::nullopt;
    latest_ = waiting_.first(rig().load(lists_, limit != nullptr ? limit->inputs() : UINT64_MAX));
    waiting_ = waiting_.subspan(latest_.size());
    for (std::span<const Tile>& tiles : lists_) tiles = tiles.subspan(std::min(latest_.size(), tiles.size()));
    return taken_++;
  }

  void abandon() {
    const std::scoped_lock lock(taking_);
    latest_ = waiting_ = {};
  }

  /// If another thread is adding up, that one takes this batch too, and this one need not wait.
  void hand_in(std::size_t number, Batch batch) {
    std::unique_lock lock(handing_in_);
    early_[number] = std::move(batch);
    while (auto next = early_.extract(added_)) {
      lock.unlock();
      for (std::size_t output = 0; output < next.mapped().size(); ++output)
        add_up(output, next.mapped()[output]);
      lock.lock();
      ++added_;
    }
  }

 private:
  void add_up(std::size_t output, const std::vector<Harvest>& widths) {
    for (std::size_t width = 0; width < widths.size(); ++width) {
      const Harvest& own = widths[width];
      for (const auto& [tile, summary] : own.heeded) hooks_->observer.observe(output, tile, summary);
      (*findings_)[output][width].add((own.is_judged ? own : widths.front()).findings);
    }
  }

  const Hooks* hooks_;
  std::mutex taking_;
  TileLists lists_;
  std::span<const Tile> waiting_;  ///< Of the first list that has any.
  std::span<const Tile> latest_;
  std::size_t taken_ = 0;
  std::mutex handing_in_;
  std::map<std::size_t, Batch> early_;
  std::size_t added_ = 0;
  AllFindings* findings_;
};

Crew::Crew(std::vector<const Output*> outputs, unsigned size, RigMaker make_rig, LaunchLimit* limit,
           std::shared_ptr<runtime::Profile> profile)
    : outputs_(std::move(outputs)),
      make_rig_(std::move(make_rig)),
      limit_(limit),
      profile_(std::move(profile)),
      rigs_(size) {}

Rig& Crew::rig_at(std::size_t queue) {
  if (!rigs_[queue]) rigs_[queue] = make_rig_(static_cast<unsigned>(queue));
  return *rigs_[queue];
}

void Crew::digest(std::size_t output, const Observer& observer, Harvest& harvest) const {
  const Standard& standard = outputs_[output]->standard;
  const Layout& layout = outputs_[output]->layout;
  for (const Report& report : std::exchange(harvest.reports, {})) {
    if (!report.undecided.empty()) {
      profile_->record("settle with MPFR", [&] {
        harvest.findings.add(settle(standard, layout, report.tiles, report.undecided));
      });
    }
    for (std::size_t index = 0; index < report.tiles.size(); ++index) {
      const auto& [tile, summary] = std::tie(report.tiles[index], report.summaries[index]);
      harvest.findings.add(standard, layout, tile, summary);
      if (observer.heeds && observer.heeds(output, tile, summary)) harvest.heeded.emplace_back(tile, summary);
    }
  }
}

Crew::Batch Crew::run_batch(Rig& rig, const Observer& observer, std::size_t widths) const {
  Batch batch(outputs_.size(), std::vector<Harvest>(1));
  const Rig::Receiver receive = [&](std::size_t output, std::span<const Tile> tiles,
                                    const Judgement& judgement) {
    const auto& [summaries, undecided] = judgement;
    Harvest& harvest = batch[output].back();
    // A whole batch may be undecided, which is too much to hold.
    digest(output, observer, harvest);
    harvest.is_judged = true;
    harvest.reports.push_back({{tiles.begin(), tiles.end()},
                               {summaries.begin(), summaries.end()},
                               {undecided.begin(), undecided.end()}});
  };
  rig.run(receive);
  // The same bits have the same errors, so the reference is worked out again only for a width that differs.
  for (std::size_t width = 1; width < widths; ++width) {
    const std::vector counts = rig.run_beside(width);
    for (std::size_t output = 0; output < batch.size(); ++output) {
      const std::uint64_t differing = batch[output].emplace_back().findings.differing = counts[output];
      if (differing > 0) rig.judge(output, receive);
    }
  }
  if (limit_ != nullptr) limit_->record(rig.loaded_inputs(), rig.longest_launch());
  return batch;
}

void Crew::run(const TileLists& lists, const Hooks& hooks, AllFindings& findings) {
  Shift shift(lists, hooks, findings);
  Rack rack(rigs_.size());
  // The first thread's failure comes first: the trial names the cause of what the others may stumble over.
  std::vector<std::exception_ptr> failures(rigs_.size() + (rigs_.size() / 2));
  parallel_for(failures.size(), [&](std::size_t thread) {
    std::optional<std::size_t> held;
    try {
      if (thread == 0) held = 0;
      if (thread == 0 && hooks.trial) hooks.trial(rig_at(0));
      while (true) {
        if (!held) held = rack.borrow();
        const std::optional number = shift.take([&]() -> Rig& { return rig_at(*held); }, limit_);
        if (!number) break;
        Batch batch = run_batch(rig_at(*held), hooks.observer, findings.front().size());
        rack.put_back(held);
        for (std::size_t output = 0; output < batch.size(); ++output) {
          for (Harvest& harvest : batch[output]) digest(output, hooks.observer, harvest);
        }
        shift.hand_in(*number, std::move(batch));
        if (hooks.review) hooks.review();
      }
    } catch (...) {
      failures[thread] = std::current_exception();
      shift.abandon();
    }
    rack.put_back(held);
  });
  const auto first = std::ranges::find_if(failures, [](const auto& failure) { return failure != nullptr; });
  if (first != failures.end()) std::rethrow_exception(*first);
  for (const std::unique_ptr<Rig>& rig : rigs_) {
    if (rig) rig->check_finished();
  }
}

}  // namespace ulpscope::measure
