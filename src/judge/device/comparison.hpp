#pragma once

#include "judge/records.hpp"
#include "runtime/device.hpp"

namespace ulpscope::judge {

/// Counts, for each tile, the results that differ between two buffers. All NaNs are alike. Its arguments are
/// the tiles, the first buffer and its salt, the second and its salt, the counts, and a launch number that it
/// adds to each.
runtime::Kernel comparison_kernel(const JudgeConfig& config, unsigned group_size);

}  // namespace ulpscope::judge
