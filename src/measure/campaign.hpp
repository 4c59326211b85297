#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "measure/crew.hpp"
#include "measure/stint.hpp"
#include "measure/tiling.hpp"

namespace ulpscope::measure {

/// None of these changes what a sweep finds.
struct SweepOptions {
  /// "auto", "device", "host", or one of the host's instruction sets.
  std::string judge = "auto";
  std::uint64_t tile_length = undecided_capacity;
  std::uint64_t batch_length = 0;  ///< Results that a rig holds at once. Zero suits the device.
};

/// Any thread may be the one that calls it, but only one at a time.
using Progress = std::function<void(double fraction)>;

/// What one stint found of one output.
struct Leg {
  std::vector<Findings> findings;  ///< For each width.
  Count unbounded_inputs = 0;
  std::uint64_t end = 0;  ///< Of the part that was done.
  std::uint64_t search_steps = 0;
  std::string search;  ///< The state of a search that is still to be finished.
};

/// The fast judge's sweep of one output, at every width.
class Campaign {
 public:
  /// `kernels` holds the subjects. It adds the judge, but compiles nothing.
  Campaign(const Standard& standard, std::size_t output, Subject subject, Kernels kernels, Demand demand,
           SweepOptions options, std::shared_ptr<runtime::Profile> profile);

  /// Builds the cells and chooses the inputs.
  void lay_out();

  /// The stint's bookmark is an earlier leg's search. Throws DeviceError.
  Leg run(const Stint& stint, const Progress& progress);

  /// Gives back the device's memory until the next run.
  void release() { crew_.reset(); }
  /// Has later runs take their part of the queues and the memory, so that so many outputs can run at once.
  void share_device(unsigned outputs);
  void judge_on_host();
  /// Has later runs hold fewer results at once. False if they are as few as can be.
  bool shorten_batches();

  [[nodiscard]] const Kernels& kernels() const { return kernels_; }
  /// How many queues it takes to keep the device busy.
  [[nodiscard]] unsigned useful_queues() const;
  [[nodiscard]] Count inputs() const { return tiling_.inputs(); }
  /// The inputs that are only sampled, whatever was demanded.
  [[nodiscard]] Runs unmodelled() const;
  /// For each clause of the rule, how many inputs the whole sweep applies it to, up to 2^64 - 1.
  [[nodiscard]] std::vector<std::uint64_t> clause_inputs() const;

 private:
  using Observer = Crew::Observer;
  using Pace = Crew::Pace;

  [[nodiscard]] unsigned most_rigs() const { return useful_queues() / sharers_; }
  [[nodiscard]] std::uint64_t longest_batch() const;
  [[nodiscard]] std::unique_ptr<Crew> build_crew(const Layout& layout, const Tiling& tiling) const;
  void hold_tiles(Count first, Count end);
  void run_guarded(const Layout& layout, Crew& crew, const Observer& observe, std::vector<Findings>& findings,
                   const Pace& pace);
  void sweep(const Stint& stint, const Observer& observe, const Progress& progress, Leg& leg);
  void rank_overflows(std::span<const Tile> tiles, std::vector<Findings>& findings, const Progress& progress);

  Standard standard_;
  std::size_t output_;
  Subject subject_;
  Kernels kernels_;
  Demand demand_;
  SweepOptions options_;
  std::shared_ptr<runtime::Profile> profile_;
  Layout layout_;                 ///< Its tiles are the ones in hand.
  std::pair<Count, Count> held_;  ///< What they were cut for.
  Tiling tiling_;
  Setup setup_;
  unsigned sharers_ = 1;
  std::unique_ptr<Crew> crew_;
};

}  // namespace ulpscope::measure
