#include "measure/search/worst_case_search.hpp"

#include <algorithm>

#include "os/stopwatch.hpp"

namespace ulpscope::measure {

WorstCaseSearch::WorstCaseSearch(subject::Subject& subject, std::span<const Output> outputs,
                                 std::span<const Tiling> tilings, const InputSpec& inputs, bool device_judges)
    : inputs_(&inputs) {
  for (std::size_t output = 0; output < outputs.size() && inputs.searches(); ++output) {
    const auto& [contract, config, layout] = outputs[output];
    if (config.integer_result) continue;
    // A walk is planned on the host, where it would hold up a device that judges.
    const bool walks = !device_judges && NearPeriodSearch::serves(config);
    beams_.try_emplace(output, layout, tilings[output].stretches(), device_judges ? 1U << 27U : 1U << 22U,
                       walks ? std::make_unique<NearPeriodSearch>(subject, output, config, layout) : nullptr);
  }
}

SearchState WorstCaseSearch::state(std::uint64_t samples_end) {
  SearchState saved{samples_end, steps_, seconds_};
  for (auto& [output, beam] : beams_) saved.outputs.push_back(beam.state());
  return saved;
}

void WorstCaseSearch::restore(const SearchState& state) {
  if (state.outputs.size() != beams_.size()) throw DeviceError("the saved search is not of this function");
  steps_ = state.steps;
  seconds_ = state.seconds;
  auto saved = state.outputs.begin();
  for (auto& [output, beam] : beams_) beam.restore(*saved++);
}

bool WorstCaseSearch::has_ended() const {
  return std::ranges::all_of(beams_, [](const auto& entry) { return entry.second.has_ended(); });
}

bool WorstCaseSearch::goes_on() const { return !has_ended() && fraction() < 1; }

double WorstCaseSearch::fraction() const {
  const double done = inputs_->search_steps > 0
                          ? static_cast<double>(steps_) / static_cast<double>(inputs_->search_steps)
                          : seconds_ / inputs_->search_seconds;
  return std::min(done, 1.0);
}

void WorstCaseSearch::score(std::size_t output, const Tile& tile, const Tally& tally) {
  if (const auto beam = beams_.find(output); beam != beams_.end()) beam->second.score(tile, tally);
}

void WorstCaseSearch::step(const Runner& run) {
  const Stopwatch stopwatch;
  for (auto& [output, beam] : beams_) {
    if (!beam.has_ended()) run(output, beam.next_step());
  }
  seconds_ += stopwatch.seconds();
  if (!has_ended()) ++steps_;
}

}  // namespace ulpscope::measure
