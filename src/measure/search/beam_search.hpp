#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "measure/search/near_period_search.hpp"
#include "measure/search/search_state.hpp"

namespace ulpscope::measure {

/// A beam search for the worst input of one output. It starts from the tiles of a sweep, samples the halves
/// of the most promising boxes, and keeps the best of those. When the boxes run out of inputs it starts over,
/// with fresh samples. Every other step may be a near-period search from beside the worst inputs so far. The
/// steps depend on the results alone, so their number replays a search.
class BeamSearch {
 public:
  /// `stretches` are the sweep's. Each step takes about `step_inputs`. `near_periods` may be null.
  BeamSearch(const Layout& layout, std::span<const Tile> stretches, std::uint64_t step_inputs,
             std::unique_ptr<NearPeriodSearch> near_periods);

  /// Takes the errors of one tile, from the sweep or from the last step.
  void score(const Tile& tile, const Tally& tally);
  /// The tiles of the next step. Empty once the search has ended.
  std::vector<Tile> next_step();

  [[nodiscard]] bool has_ended() const { return state_.has_ended; }
  BeamState state();
  /// Throws DeviceError if the state is not of this sweep.
  void restore(BeamState state);

 private:
  [[nodiscard]] unsigned arity() const { return layout_->selection.input_mode().arity; }
  [[nodiscard]] Tile tile_of(const Candidate& candidate) const;
  /// The part of a run in which the tile's cell and criterion hold. For one argument.
  [[nodiscard]] Runs valid_part(Run run, std::uint64_t cell, std::uint64_t criterion) const;
  void add_halves(Tile box, std::size_t argument, std::vector<Tile>& tiles) const;
  void note_neighbourhood(const Tile& tile, Bits input, double error);
  std::vector<Tile> beam_step();
  std::vector<Tile> walk_step();

  const Layout* layout_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Tile> models_;  ///< A tile for each cell and criterion.
  std::uint64_t step_inputs_;
  std::unique_ptr<NearPeriodSearch> near_periods_;
  BeamState state_;
};

}  // namespace ulpscope::measure
