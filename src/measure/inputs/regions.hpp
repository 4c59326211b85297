#pragma once

#include <random>
#include <vector>

#include "measure/inputs/selection.hpp"

namespace ulpscope::measure {

/// Tuples whose arguments are each drawn afresh from their own runs.
struct Region {
  std::vector<Runs> arguments;
  double weight = 1;
};

/// Where a function of several arguments is worth sampling: everywhere; at ordinary sizes; where arguments
/// are alike; and where results cancel, overflow or underflow. The weights are relative.
std::vector<Region> regions_for(const Function& function, const Format& format, std::uint64_t samples,
                                std::mt19937_64& random);

/// Both signs of the sizes from `low` to `high`, as far as the format has them.
Runs sizes_between(const Format& format, double low, double high);

}  // namespace ulpscope::measure
