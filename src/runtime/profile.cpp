#include "runtime/profile.hpp"

#include <algorithm>
#include <utility>

namespace ulpscope::runtime {

void Profile::add(const std::string& name, std::uint64_t bytes, double seconds) {
  const std::scoped_lock lock(mutex_);
  auto stage = std::ranges::find(stages_, name, &Stage::name);
  if (stage == stages_.end()) stage = stages_.insert(stage, {name});
  ++stage->calls;
  stage->bytes += bytes;
  stage->seconds += seconds;
}

std::vector<Stage> Profile::stages() const {
  const std::scoped_lock lock(mutex_);
  return stages_;
}

std::vector<Stage> Profile::take_stages() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(stages_, {});
}

Stage Profile::stage(const std::string& name) const {
  const std::scoped_lock lock(mutex_);
  const auto stage = std::ranges::find(stages_, name, &Stage::name);
  return stage == stages_.end() ? Stage{name} : *stage;
}

}  // namespace ulpscope::runtime
