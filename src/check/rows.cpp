#include "check/job_progress.hpp"

#include <cmath>
#include <utility>

#include "measure/results/diagnosis.hpp"

namespace ulpscope::check {
namespace {

void add_worst_cases(report::Row& row, const measure::PartialResult& result) {
  if (result.ulp.judged) row.max_ulp = std::abs(row.worst.emplace(*result.ulp.judged).error_ulp);
  if (result.absolute.exists()) row.max_abs = result.absolute.error;
  if (result.relative.exists()) row.max_rel = result.relative.error;
  if (result.failure.judged)
    row.reproduce = std::exchange(row.worst_failure.emplace(*result.failure.judged).reproduce, {});
  if (result.closest.judged) row.closest = *result.closest.judged;
  for (const auto& [kind, worst] : result.failure_kinds)
    row.failure_kinds[std::string(measure::failure_kind_names.at(static_cast<std::size_t>(kind)))] =
        *worst.judged;
  for (const measure::WorstCase& worst : result.worst_cases.cases) row.worst_cases.push_back(*worst.judged);
}

}  // namespace

report::Row row_of(report::Row heading, const measure::PartialResult& result, bool is_whole) {
  report::Row row = std::move(heading);
  const measure::SweepFacts sweep = result.sweep.value_or(measure::SweepFacts());
  row.bound = sweep.bound;
  row.measure = sweep.measure;
  row.verdict = result.verdict();
  row.inputs = result.inputs;
  row.exhaustive = is_whole && sweep.covers_range;
  row.inputs_digest = sweep.inputs_digest;
  row.search_steps = result.search_steps;
  if (result.search_steps > 0) row.samples = sweep.planned;
  row.failures = result.failures;
  row.excused = result.excused;
  row.excuses = result.excuses;
  row.settled = result.settled;
  row.unbounded_inputs = result.unbounded_inputs;
  row.neighbour_inputs = result.neighbour_inputs;
  row.differences = result.differences;
  row.misrounded = result.misrounded;
  add_worst_cases(row, result);
  row.error_profile = result.error_profile;
  row.diagnosis = measure::diagnose(result, row.format, row.to);
  row.notes = result.all_notes();
  row.judge = result.judge;
  row.seconds = result.seconds;
  row.profile = result.stages;
  return row;
}

void add_commands(measure::PartialResult& result,
                  const std::function<std::string(const JudgedCase&)>& command_for) {
  if (result.failure.judged) result.failure.judged->reproduce = command_for(*result.failure.judged);
  for (auto& [kind, worst] : result.failure_kinds) worst.judged->reproduce = command_for(*worst.judged);
}

}  // namespace ulpscope::check
