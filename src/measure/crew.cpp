#include "measure/crew.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "core/parallel.hpp"

namespace ulpscope::measure {

/// What one output gave at one width in one batch.
struct Crew::Harvest {
  bool is_judged = false;  ///< If not, its results were those of the first width.
  std::vector<std::pair<Tile, Summary>> heeded;
  Findings findings;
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

  [[nodiscard]] bool has_work() {
    const std::scoped_lock lock(taking_);
    return !waiting_.empty();
  }

  /// Loads the next batch, and gives its number.
  std::optional<std::size_t> take(Rig& rig) {
    const std::scoped_lock lock(taking_);
    if (!latest_.empty() && hooks_->pace && !hooks_->pace(std::exchange(latest_, {}))) waiting_ = {};
    if (waiting_.empty()) return std::nullopt;
    latest_ = waiting_.first(rig.load(lists_));
    waiting_ = waiting_.subspan(latest_.size());
    for (std::span<const Tile>& tiles : lists_) tiles = tiles.subspan(std::min(latest_.size(), tiles.size()));
    return taken_++;
  }

  void abandon() {
    const std::scoped_lock lock(taking_);
    latest_ = waiting_ = {};
  }

  /// If another thread is adding up, that one takes this batch too, so that this one's queue is not kept
  /// idle.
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
      const auto& [is_judged, heeded, own] = widths[width];
      for (const auto& [tile, summary] : heeded) hooks_->observer.observe(output, tile, summary);
      (*findings_)[output][width].add(is_judged ? own : widths.front().findings);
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

Crew::Crew(std::vector<const Output*> outputs, unsigned size, RigMaker make_rig,
           std::shared_ptr<runtime::Profile> profile)
    : outputs_(std::move(outputs)),
      make_rig_(std::move(make_rig)),
      profile_(std::move(profile)),
      rigs_(size) {}

Rig& Crew::rig_at(std::size_t queue) {
  if (!rigs_[queue]) rigs_[queue] = make_rig_(static_cast<unsigned>(queue));
  return *rigs_[queue];
}

Crew::Batch Crew::run_batch(Rig& rig, std::size_t widths, const Observer& observer) const {
  Batch batch(outputs_.size(), std::vector<Harvest>(1));
  const Rig::Receiver receive = [&](std::size_t output, std::span<const Tile> judged,
                                    const Judgement& judgement) {
    const Standard& standard = outputs_[output]->standard;
    const Layout& layout = outputs_[output]->layout;
    Harvest& harvest = batch[output].back();
    harvest.is_judged = true;
    if (!judgement.undecided.empty()) {
      profile_->record("settle with MPFR",
                       [&] { harvest.findings.add(settle(standard, layout, judged, judgement.undecided)); });
    }
    for (std::size_t index = 0; index < judged.size(); ++index) {
      const Summary& summary = judgement.summaries[index];
      harvest.findings.add(standard, layout, judged[index], summary);
      if (observer.heeds && observer.heeds(output, judged[index], summary))
        harvest.heeded.emplace_back(judged[index], summary);
    }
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
  return batch;
}

void Crew::run(const TileLists& lists, const Hooks& hooks, AllFindings& findings) {
  Shift shift(lists, hooks, findings);
  // The first rig's failure comes first: the trial names the cause of what the others may stumble over.
  std::vector<std::exception_ptr> failures(rigs_.size());
  parallel_for(rigs_.size(), [&](std::size_t queue) {
    try {
      if (queue == 0 && hooks.trial) hooks.trial(rig_at(0));
      if (!shift.has_work()) return;
      Rig& rig = rig_at(queue);
      while (const std::optional number = shift.take(rig)) {
        shift.hand_in(*number, run_batch(rig, findings.front().size(), hooks.observer));
        if (hooks.review) hooks.review();
      }
    } catch (...) {
      failures[queue] = std::current_exception();
      shift.abandon();
    }
  });
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

}  // namespace ulpscope::measure
