#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "measure/crew.hpp"
#include "measure/stint.hpp"
#include "measure/subject.hpp"
#include "measure/tiling.hpp"

namespace ulpscope::measure {

/// None of these changes what a sweep finds.
struct SweepOptions {
  /// "auto", "device", "host", or one of the host's instruction sets.
  std::string judge = "auto";
  std::uint64_t tile_length = undecided_capacity;
  std::uint64_t batch_length = 0;  ///< Inputs that a rig holds at once. Zero suits the device.
};

/// Any thread may be the one that calls it, but only one at a time.
using Progress = std::function<void(double fraction)>;

/// What one stint found.
struct Leg {
  AllFindings findings;
  Count unbounded_inputs = 0;
  std::uint64_t end = 0;  ///< Of the part that was done.
  std::uint64_t search_steps = 0;
  std::string search;  ///< The state of a search that is still to be finished.
};

/// How each output of the subject is to be judged.
std::vector<Setup> setups_for(const Subject& subject, const spec::Rule& rule, const Demand& demand);

/// The fast judge's sweep of every output, at every width.
class Campaign {
 public:
  /// `kernels` holds the subjects. It adds the judges, but compiles nothing. The rule must outlive it.
  Campaign(Subject subject, const spec::Rule& rule, Kernels kernels, Demand demand, SweepOptions options,
           std::shared_ptr<runtime::Profile> profile);
  Campaign(const Campaign&) = delete;
  Campaign& operator=(const Campaign&) = delete;
  ~Campaign() = default;

  /// Builds the cells and chooses the inputs.
  void lay_out();

  /// The stint's bookmark is an earlier leg's search. Throws DeviceError.
  Leg run(const Stint& stint, const Progress& progress);

  void judge_on_host();
  /// Has later runs hold fewer results at once. False if they are as few as can be.
  bool shorten_batches();
  /// Has each work-item of the subject take fewer inputs. False if they are as few as can be.
  bool shorten_loops();

  [[nodiscard]] const Kernels& kernels() const { return kernels_; }
  [[nodiscard]] Count inputs() const { return tilings_.front().inputs(); }
  [[nodiscard]] const Runs& unmodelled() const { return outputs_.front().layout.unmodelled; }
  [[nodiscard]] const std::string& inputs_digest() const { return inputs_digest_; }

  /// A random draw from its inputs.
  [[nodiscard]] std::vector<Inputs> some_inputs(std::size_t count) const;

  /// For each clause of the rule, how many inputs the whole sweep applies it to, up to 2^64 - 1.
  [[nodiscard]] std::vector<std::uint64_t> clause_inputs() const;

 private:
  using Observer = Crew::Observer;
  using Pace = Crew::Pace;
  using Outputs = std::vector<const Output*>;

  [[nodiscard]] Outputs own_outputs() const;
  /// How many queues it takes to keep the device busy.
  [[nodiscard]] unsigned useful_queues() const;
  [[nodiscard]] std::uint64_t longest_batch() const;
  [[nodiscard]] std::unique_ptr<Crew> build_crew(const Outputs& outputs, const Tiling& tiling);
  TileLists hold_tiles(Count first, Count end);
  void run_guarded(const Outputs& outputs, const TileLists& lists, Crew& crew, const Observer& observer,
                   AllFindings& findings, const Pace& pace);
  void sweep(const Stint& stint, const Observer& observer, const Progress& progress, Leg& leg);
  void try_judges(AllFindings& findings);
  void check_worst_were_written(AllFindings& findings);
  void rank_overflows(std::size_t output, std::span<const Tile> tiles, AllFindings& findings,
                      const Progress& progress);

  Subject subject_;
  Kernels kernels_;
  Demand demand_;
  SweepOptions options_;
  std::shared_ptr<runtime::Profile> profile_;
  std::vector<Output> outputs_;   ///< The tiles of their layouts are the ones in hand.
  std::pair<Count, Count> held_;  ///< What those were cut for.
  std::vector<Tiling> tilings_;
  std::string inputs_digest_;
  LaunchLimit launch_limit_;
  std::unique_ptr<Crew> crew_;
};

}  // namespace ulpscope::measure
