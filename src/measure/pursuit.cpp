#include "measure/pursuit.hpp"

#include <algorithm>
#include <utility>

#include "core/packing.hpp"

namespace ulpscope::measure {
namespace {

/// Under an absolute bound the largest errors in ULP are where the value cancels, and say nothing of the
/// rule.
Search::Peak search_score(const Criterion& criterion, const Tally& tally) {
  const bool has_own_measure = criterion.absolute != 0 || criterion.relative != 0;
  const double bound = std::max(criterion.outward.fail, criterion.inward.fail);
  if (!has_own_measure || !(bound > 0)) return tally.peaks[ulp_peak];
  return {tally.peaks[measured_peak].error / bound, tally.peaks[measured_peak].index};
}

}  // namespace

Pursuit::Pursuit(const Kernels& kernels, const Subject& subject, std::span<const Output> outputs,
                 const Demand& demand, const std::string& bookmark)
    : outputs_(outputs), demand_(&demand) {
  // A walk is planned on the host, where it would hold up a device that judges.
  const bool on_device = kernels.judge_name == "device";
  for (std::size_t output = 0; output < outputs.size() && demand.searches(); ++output) {
    const auto& [standard, setup, layout] = outputs[output];
    if (setup.integer_result) continue;
    std::unique_ptr<Scout> scout;
    if (!on_device && Scout::serves(setup))
      scout = std::make_unique<Scout>(kernels.subject_device, subject, demand.widths.front(), output, setup,
                                      layout);
    Search search(layout, on_device ? 1U << 27U : 1U << 22U, scout.get());
    trails_.push_back({output, std::move(scout), std::move(search)});
  }
  if (bookmark.empty()) return;
  std::string_view rest = unpack(bookmark, steps_, seconds_);
  for (Trail& trail : trails_) rest = unpack(rest, trail.search, trail.has_ended);
}

std::string Pursuit::bookmark() {
  std::string bytes = pack(steps_, seconds_);
  for (Trail& trail : trails_) bytes += pack(trail.search, trail.has_ended);
  return bytes;
}

bool Pursuit::goes_on() const { return !std::ranges::all_of(trails_, &Trail::has_ended) && fraction() < 1; }

double Pursuit::fraction() const {
  const double done = demand_->search_steps > 0
                          ? static_cast<double>(steps_) / static_cast<double>(demand_->search_steps)
                          : seconds_ / demand_->search_seconds;
  return std::min(done, 1.0);
}

void Pursuit::score(std::size_t output, const Tile& tile, const Tally& tally) {
  const auto trail = std::ranges::find(trails_, output, &Trail::output);
  if (trail != trails_.end())
    trail->search.score(tile, search_score(outputs_[output].layout.zones[tile.criterion].criterion, tally));
}

void Pursuit::step(const Runner& run) {
  const Stopwatch stopwatch;
  for (Trail& trail : trails_) {
    if (trail.has_ended) continue;
    const std::vector<Tile> tiles = trail.search.next_step();
    trail.has_ended = tiles.empty();
    run(trail.output, tiles);
  }
  seconds_ += stopwatch.seconds();
  if (!std::ranges::all_of(trails_, &Trail::has_ended)) ++steps_;
}

}  // namespace ulpscope::measure
