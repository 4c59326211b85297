#pragma once

#include "core/error_profile.hpp"
#include "measure/tiles/layout.hpp"
#include "spec/assess.hpp"

namespace ulpscope::measure {

/// With one argument, a tile is a region. With several it may span the whole line, so it counts only at its
/// worst failure, or else at its worst input.
void add_region(ErrorProfile& error_profile, const Contract& contract, const Layout& layout, const Tile& tile,
                const Tally& tally);

void add_region(ErrorProfile& error_profile, const Contract& contract, const spec::Assessment& assessment);

}  // namespace ulpscope::measure
