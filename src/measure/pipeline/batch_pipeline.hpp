#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "measure/pipeline/batch_runner.hpp"
#include "measure/pipeline/launch_limit.hpp"
#include "measure/results/recording.hpp"

namespace ulpscope::measure {

/// Runs batches side by side, each on a queue of its own, with a few more threads than queues. A thread
/// frees its queue before it adds up its batch, so that a GPU is never short of work. Neither number changes
/// any result.
class BatchPipeline {
 public:
  using RunnerMaker = std::function<std::unique_ptr<BatchRunner>(unsigned queue)>;
  struct Observer {
    /// Picks the tiles that are worth observing. Many threads call it at once.
    std::function<bool(std::size_t output, const Tile& tile, const Summary& summary)> selects;
    /// Is given each output's picked tiles in their order.
    std::function<void(std::size_t output, const Tile& tile, const Summary& summary)> observe;
  };
  /// Is given one output's tiles of each batch in their order, before the next is taken, and says whether to
  /// go on.
  using BatchHook = std::function<bool(std::span<const Tile> batch)>;

  /// Each is optional. Unless it says otherwise, one thread calls it at a time.
  struct Hooks {
    /// Has the first runner to itself, before that takes a batch. If it throws, that is the run's failure.
    std::function<void(BatchRunner& runner)> first;
    Observer observer;
    BatchHook before_next;
    /// Follows each batch, on every thread. Some call comes after the last tile was observed.
    std::function<void()> after_batch;
  };

  /// A runner is made when there is first work for it. The outputs must outlive the pipeline, and so must the
  /// limit, which only a GPU has.
  BatchPipeline(std::vector<const Output*> outputs, unsigned size, RunnerMaker make_runner,
                LaunchLimit* limit, std::shared_ptr<runtime::Profile> profile);

  /// Adds to the result of each width. Throws DeviceError.
  void run(const TileLists& lists, const Hooks& hooks, std::vector<PartialResult>& results);

 private:
  struct JudgementCopy;
  struct BatchPart;
  using Batch = std::vector<std::vector<BatchPart>>;  ///< By output and width.
  class BatchQueue;
  class RunnerPool;

  BatchRunner& runner_at(std::size_t queue);
  [[nodiscard]] Batch run_batch(BatchRunner& runner, const Observer& observer, std::size_t widths) const;
  void record(std::size_t output, const Observer& observer, BatchPart& part) const;

  std::vector<const Output*> outputs_;
  RunnerMaker make_runner_;
  LaunchLimit* limit_;
  std::shared_ptr<runtime::Profile> profile_;
  std::vector<std::unique_ptr<BatchRunner>> runners_;
};

}  // namespace ulpscope::measure
