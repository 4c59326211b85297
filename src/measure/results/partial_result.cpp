#include "measure/results/partial_result.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"

namespace ulpscope::measure {
namespace {

void add_worst_cases(PartialResult& sum, const PartialResult& other) {
  for (WorstCase PartialResult::* worst :
       {&PartialResult::ulp, &PartialResult::absolute, &PartialResult::relative, &PartialResult::failure,
        &PartialResult::closest})
    (sum.*worst).add(other.*worst);
  for (const auto& [kind, worst] : other.failure_kinds) sum.failure_kinds[kind].add(worst);
  for (const WorstCase& worst : other.worst_cases.cases) sum.worst_cases.add(worst);
}

void add_descriptions(PartialResult& sum, const PartialResult& other) {
  if (!sum.sweep) sum.sweep = other.sweep;
  // If any part fell back on the host's judge, the row says so.
  if (!other.judge.empty() && (sum.judge.empty() || sum.judge == "device")) sum.judge = other.judge;
  if (sum.excuses.empty()) sum.excuses = other.excuses;
  for (const std::string& note : other.notes) {
    if (std::ranges::count(sum.notes, note) == 0) sum.notes.push_back(note);
  }
  sum.seconds += other.seconds;
  for (const runtime::Stage& stage : other.stages) {
    auto own = std::ranges::find(sum.stages, stage.name, &runtime::Stage::name);
    if (own == sum.stages.end()) own = sum.stages.insert(own, {stage.name});
    own->calls += stage.calls;
    own->bytes += stage.bytes;
    own->seconds += stage.seconds;
  }
}

}  // namespace

void add_samples(std::vector<FailureSample>& samples, std::span<const FailureSample> more) {
  samples.insert(samples.end(), more.begin(), more.end());
  if (samples.size() > 4 * random_failure_samples) thin_out(samples);
}

void PartialResult::add(const PartialResult& other) {
  if (sweep && other.sweep &&
      (sweep->planned != other.sweep->planned || sweep->bound != other.sweep->bound ||
       sweep->inputs_digest != other.sweep->inputs_digest))
    throw DeviceError("its parts were run with different inputs or bounds");
  for (Count PartialResult::* count :
       {&PartialResult::inputs, &PartialResult::results, &PartialResult::failures, &PartialResult::excused,
        &PartialResult::settled, &PartialResult::unbounded_inputs, &PartialResult::neighbour_inputs,
        &PartialResult::differing})
    this->*count += other.*count;
  if (other.differences) differences = differences.value_or(0) + *other.differences;
  misrounded = misrounded && other.misrounded ? std::optional(*misrounded + *other.misrounded) : std::nullopt;
  search_steps = std::max(search_steps, other.search_steps);
  add_worst_cases(*this, other);
  error_profile.add(other.error_profile);
  add_samples(failure_samples, other.failure_samples);
  add_samples(outliers, other.outliers);
  least_input = std::min(least_input, other.least_input);
  least_failing = std::min(least_failing, other.least_failing);
  add_descriptions(*this, other);
}

void PartialResult::add_errors(const PartialResult& other) {
  add_worst_cases(*this, other);
  error_profile.raise(other.error_profile);
}

std::vector<WorstCase*> PartialResult::all_worst_cases() {
  std::vector all{&ulp, &absolute, &relative, &failure, &closest};
  for (auto& [kind, worst] : failure_kinds) all.push_back(&worst);
  for (WorstCase& worst : worst_cases.cases) all.push_back(&worst);
  std::erase_if(all, [](const WorstCase* worst) { return !worst->exists(); });
  return all;
}

Verdict PartialResult::verdict() const {
  if (failures > 0) return Verdict::fail;
  // If every result was excused, nothing was held to a bound.
  return sweep && sweep->is_bounded && excused < results ? Verdict::pass : Verdict::unbounded;
}

Names PartialResult::all_notes() const {
  Names all = notes;
  const SweepFacts facts = sweep.value_or(SweepFacts());
  if (differing > 0) {
    const std::string others =
        facts.first_width == 1 ? "the scalar's" : fmt::format("those at width {}", facts.first_width);
    all.push_back(fmt::format("{} results differ from {}", differing, others));
  }
  all.insert(all.end(), failure.notes.begin(), failure.notes.end());
  if (!facts.type_hint.empty() && 4 * failures > results) all.push_back(facts.type_hint);
  return all;
}

}  // namespace ulpscope::measure
