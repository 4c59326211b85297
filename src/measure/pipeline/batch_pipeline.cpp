#include "measure/pipeline/batch_pipeline.hpp"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "os/parallel.hpp"

namespace ulpscope::measure {

/// A copy of a judgement, which outlasts its runner's next batch.
struct BatchPipeline::JudgementCopy {
  std::vector<Tile> tiles;
  std::vector<Summary> summaries;
  std::vector<Undecided> undecided;
};

/// What one output gave at one width in one batch.
struct BatchPipeline::BatchPart {
  bool is_judged = false;             ///< False if the results equal those of the first width.
  std::vector<JudgementCopy> copies;  ///< Those that are still to be recorded.
  std::vector<std::pair<Tile, Summary>> selected;
  PartialResult result;
};

/// The runners that are free. The first thread always starts with the first runner.
class BatchPipeline::RunnerPool {
 public:
  explicit RunnerPool(std::size_t runners) {
    for (std::size_t queue = runners - 1; queue > 0; --queue) free_.push_back(queue);
  }

  std::size_t acquire() {
    std::unique_lock lock(mutex_);
    returned_.wait(lock, [&] { return !free_.empty(); });
    const std::size_t queue = free_.back();
    free_.pop_back();
    return queue;
  }

  void release(std::optional<std::size_t>& held) {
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
class BatchPipeline::BatchQueue {
 public:
  BatchQueue(TileLists lists, const Hooks& hooks, std::vector<PartialResult>& results)
      : hooks_(&hooks), lists_(std::move(lists)), results_(&results) {
    for (const std::span tiles : lists_) {
      if (waiting_.empty()) waiting_ = tiles;
    }
  }

  /// Loads the next batch, and gives its number.
  std::optional<std::size_t> take(const std::function<BatchRunner&()>& runner, const LaunchLimit* limit) {
    const std::scoped_lock lock(taking_);
    if (!latest_.empty() && hooks_->before_next && !hooks_->before_next(std::exchange(latest_, {})))
      waiting_ = {};
    if (waiting_.empty()) return std::nullopt;
    latest_ = waiting_.first(runner().load(lists_, limit != nullptr ? limit->inputs() : UINT64_MAX));
    waiting_ = waiting_.subspan(latest_.size());
    for (std::span<const Tile>& tiles : lists_) tiles = tiles.subspan(std::min(latest_.size(), tiles.size()));
    return taken_++;
  }

  void abandon() {
    const std::scoped_lock lock(taking_);
    latest_ = waiting_ = {};
  }

  /// If another thread is adding up, that one takes this batch too, and this one need not wait.
  void add_in_order(std::size_t number, Batch batch) {
    std::unique_lock lock(adding_);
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
  void add_up(std::size_t output, const std::vector<BatchPart>& widths) {
    for (std::size_t width = 0; width < widths.size(); ++width) {
      const BatchPart& own = widths[width];
      for (const auto& [tile, summary] : own.selected) hooks_->observer.observe(output, tile, summary);
      (*results_)[width].add((own.is_judged ? own : widths.front()).result);
    }
  }

  const Hooks* hooks_;
  std::mutex taking_;
  TileLists lists_;
  std::span<const Tile> waiting_;  ///< The tiles still to be run, of the first output that has any.
  std::span<const Tile> latest_;
  std::size_t taken_ = 0;
  std::mutex adding_;
  std::map<std::size_t, Batch> early_;
  std::size_t added_ = 0;
  std::vector<PartialResult>* results_;
};

BatchPipeline::BatchPipeline(std::vector<const Output*> outputs, unsigned size, RunnerMaker make_runner,
                             LaunchLimit* limit, std::shared_ptr<runtime::Profile> profile)
    : outputs_(std::move(outputs)),
      make_runner_(std::move(make_runner)),
      limit_(limit),
      profile_(std::move(profile)),
      runners_(size) {}

BatchRunner& BatchPipeline::runner_at(std::size_t queue) {
  if (!runners_[queue]) runners_[queue] = make_runner_(static_cast<unsigned>(queue));
  return *runners_[queue];
}

void BatchPipeline::check_finished(std::size_t queue) {
  if (runners_[queue]) runners_[queue]->check_finished();
}

void BatchPipeline::record(std::size_t output, const Observer& observer, BatchPart& part) const {
  const Contract& contract = outputs_[output]->contract;
  const Layout& layout = outputs_[output]->layout;
  for (const JudgementCopy& copy : std::exchange(part.copies, {})) {
    if (!copy.undecided.empty()) {
      profile_->record("settle with MPFR",
                       [&] { part.result.add(settle(contract, layout, copy.tiles, copy.undecided)); });
    }
    for (std::size_t index = 0; index < copy.tiles.size(); ++index) {
      const auto& [tile, summary] = std::tie(copy.tiles[index], copy.summaries[index]);
      record_tile(part.result, contract, layout, tile, summary);
      if (observer.selects && observer.selects(output, tile, summary))
        part.selected.emplace_back(tile, summary);
    }
  }
}

BatchPipeline::Batch BatchPipeline::run_batch(BatchRunner& runner, const Observer& observer,
                                              std::size_t widths) const {
  Batch batch(outputs_.size(), std::vector<BatchPart>(1));
  const BatchRunner::Receiver receive = [&](std::size_t output, std::span<const Tile> tiles,
                                            const Judgement& judgement) {
    const auto& [summaries, undecided] = judgement;
    BatchPart& part = batch[output].back();
    // Every input of a batch may be undecided, which is too much to keep, so this part is recorded now.
    record(output, observer, part);
    part.is_judged = true;
    part.copies.push_back({{tiles.begin(), tiles.end()},
                           {summaries.begin(), summaries.end()},
                           {undecided.begin(), undecided.end()}});
  };
  runner.run(receive);
  // The same bits have the same errors, so the reference is worked out again only for a width that differs.
  for (std::size_t width = 1; width < widths; ++width) {
    const std::vector counts = runner.run_beside(width);
    for (std::size_t output = 0; output < batch.size(); ++output) {
      batch[output].emplace_back().result.differing = counts[output];
      if (counts[output] > 0) runner.judge(output, receive);
    }
  }
  if (limit_ != nullptr) limit_->record(runner.loaded_inputs(), runner.longest_launch());
  return batch;
}

void BatchPipeline::run(const TileLists& lists, const Hooks& hooks, std::vector<PartialResult>& results) {
  BatchQueue batches(lists, hooks, results);
  RunnerPool pool(runners_.size());
  // The first thread's exception is the one reported, since its hook finds the cause of the others'.
  std::vector<std::exception_ptr> failures(runners_.size() + (runners_.size() / 2));
  parallel_for(failures.size(), [&](std::size_t thread) {
    std::optional<std::size_t> held;
    try {
      if (thread == 0) held = 0;
      if (thread == 0 && hooks.first) hooks.first(runner_at(0));
      while (true) {
        if (!held) held = pool.acquire();
        const std::optional number = batches.take([&]() -> BatchRunner& { return runner_at(*held); }, limit_);
        if (!number) break;
        Batch batch = run_batch(runner_at(*held), hooks.observer, results.size());
        pool.release(held);
        for (std::size_t output = 0; output < batch.size(); ++output) {
          for (BatchPart& part : batch[output]) record(output, hooks.observer, part);
        }
        batches.add_in_order(*number, std::move(batch));
        if (hooks.after_batch) hooks.after_batch();
      }
      // This waits for the driver, so it is best done while other threads still have batches.
      check_finished(*held);
    } catch (...) {
      failures[thread] = std::current_exception();
      batches.abandon();
    }
    pool.release(held);
  });
  const auto first = std::ranges::find_if(failures, [](const auto& failure) { return failure != nullptr; });
  if (first != failures.end()) std::rethrow_exception(*first);
  for (std::size_t queue = 0; queue < runners_.size(); ++queue) check_finished(queue);
}

}  // namespace ulpscope::measure
