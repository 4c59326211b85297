#pragma once

#include <span>
#include <vector>

#include "oracle/cells/model.hpp"

namespace ulpscope::measure {

/// oracle::build_cells(), through the user's cache.
std::vector<oracle::Patch> cached_cells(const Function& function, const Format& format,
                                        std::span<const Run> wanted);

}  // namespace ulpscope::measure
