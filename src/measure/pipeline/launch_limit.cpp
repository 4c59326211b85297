#include "measure/pipeline/launch_limit.hpp"

#include <algorithm>

namespace ulpscope::measure {

std::uint64_t LaunchLimit::inputs() const {
  const std::scoped_lock lock(mutex_);
  return static_cast<std::uint64_t>(inputs_);
}

void LaunchLimit::record(std::uint64_t inputs, double seconds) {
  constexpr double most_growth = 16;
  const std::scoped_lock lock(mutex_);
  // One tile fills only a little of a GPU. If even that is slow, more tiles may cost no more time, and
  // keeping to the target would only leave the GPU idle.
  tile_seconds_ = inputs <= undecided_capacity ? seconds : std::min(tile_seconds_, seconds);
  const double allowed = std::max(target_seconds, 2 * tile_seconds_);
  const double fitting = static_cast<double>(inputs) * std::min(allowed / seconds, most_growth);
  inputs_ = std::max<double>(seconds > allowed ? undecided_capacity : inputs_, fitting);
}

}  // namespace ulpscope::measure
