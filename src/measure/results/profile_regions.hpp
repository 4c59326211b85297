#pragma once

#include "core/error_profile.hpp"
#include "measure/tiles/layout.hpp"
#include "spec/assess.hpp"

namespace ulpscope::measure {

/// Adds a tile to the error profile. With one argument, the tile is one region. With several, its first
/// argument may have any value, so it is entered only at its worst failure, or else at its worst input.
void add_region(ErrorProfile& error_profile, const Contract& contract, const Layout& layout, const Tile& tile,
                const Tally& tally);

void add_region(ErrorProfile& error_profile, const Contract& contract, const spec::Assessment& assessment);

}  // namespace ulpscope::measure
