#pragma once

#include <span>
#include <vector>

#include "measure/zones.hpp"
#include "oracle/model.hpp"
#include "runtime/profile.hpp"

namespace ulpscope::measure {

/// A sweep cut into tiles, with everything that they refer to.
struct Layout {
  Selection selection;
  std::vector<oracle::Patch> patches;  ///< One blank, for a function with no cells.
  std::vector<Zone> zones;
  std::vector<Tile> tiles;  ///< In order of their inputs. Their offsets are set as they are run.
  Runs unmodelled;          ///< The inputs that are only sampled, whatever was demanded.
};

/// Chooses the inputs, builds the cells and the zones, and cuts tiles of at most `tile_length`.
Layout lay_out(const Standard& standard, const Demand& demand, std::uint64_t tile_length,
               runtime::Profile& profile);

/// The same for all outputs of a function. They get the same inputs, and their tiles are cut alike.
std::vector<Layout> lay_out(std::span<const Standard> outputs, const Demand& demand,
                            std::uint64_t tile_length, runtime::Profile& profile);

/// The same inputs where they lie in the runs, with cells that reach far enough to rank every error.
Layout lay_out_further(const Standard& standard, const Selection& selection, const Runs& runs,
                       std::uint64_t tile_length);

}  // namespace ulpscope::measure
