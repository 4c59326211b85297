#pragma once

#include <functional>
#include <map>
#include <span>

#include "measure/pipeline/judge_stage.hpp"
#include "measure/search/beam_search.hpp"
#include "measure/tiles/tiling.hpp"

namespace ulpscope::measure {

/// The search that follows a sweep's samples: a BeamSearch for each real output. They share the time, and
/// step in turn. There are none unless the inputs ask for a search.
class WorstCaseSearch {
 public:
  /// Runs and judges one output's tiles, and has their errors scored.
  using Runner = std::function<void(std::size_t output, std::span<const Tile> tiles)>;

  /// All arguments must outlive it.
  WorstCaseSearch(subject::Subject& subject, std::span<const Output> outputs, std::span<const Tiling> tilings,
                  const InputSpec& inputs, bool device_judges);

  [[nodiscard]] bool is_wanted() const { return !beams_.empty(); }
  [[nodiscard]] bool goes_on() const;
  /// The share of the requested steps or time that is used up. Valid only if is_wanted().
  [[nodiscard]] double fraction() const;
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  SearchState state(std::uint64_t samples_end);
  /// Throws DeviceError if the state is not of this sweep.
  void restore(const SearchState& state);

  void score(std::size_t output, const Tile& tile, const Tally& tally);
  void step(const Runner& run);

 private:
  [[nodiscard]] bool has_ended() const;

  const InputSpec* inputs_;
  std::map<std::size_t, BeamSearch> beams_;  ///< By output.
  std::uint64_t steps_ = 0;
  double seconds_ = 0;
};

}  // namespace ulpscope::measure
