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
    /// Receives each output's selected tiles, in order.
    std::function<void(std::size_t output, const Tile& tile, const Summary& summary)> observe;
  };
  /// Receives one output's tiles of each batch, in order, before the next batch is taken. Returns false to
  /// stop.
  using BatchHook = std::function<bool(std::span<const Tile> batch)>;

  /// Each hook is optional. Only one thread calls it at a time, unless its comment says otherwise.
  struct Hooks {
    /// Runs on the first runner before that takes a batch. If it throws, the run fails with that exception.
    std::function<void(BatchRunner& runner)> first;
    Observer observer;
    BatchHook before_next;
    /// Any thread calls it after each batch. At least one call comes after the last tile was observed.
    std::function<void()> after_batch;
  };

  /// Runners are made when they are first needed. The outputs and the limit must outlive the pipeline. The
  /// limit is null except on a GPU.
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
  void check_finished(std::size_t queue);
  [[nodiscard]] Batch run_batch(BatchRunner& runner, const Observer& observer, std::size_t widths) const;
  void record(std::size_t output, const Observer& observer, BatchPart& part) const;

  std::vector<const Output*> outputs_;
  RunnerMaker make_runner_;
  LaunchLimit* limit_;
  std::shared_ptr<runtime::Profile> profile_;
  std::vector<std::unique_ptr<BatchRunner>> runners_;
};

}  // namespace ulpscope::measure
