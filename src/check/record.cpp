#include "check/record.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "check/explain.hpp"

namespace ulpscope::check {

void describe_rule(report::Row& row, std::span<const spec::Clause* const> clauses) {
  const Function* function = find_function(row.function);
  const bool is_integer = function != nullptr && function->result != Result::real;
  row.bound = is_integer ? "exact" : spec::describe(clauses);
  row.measure = is_integer ? "exact" : spec::measure_name(clauses);
}

void record(report::Row& row, const measure::Measurement& measurement) {
  const measure::Findings& findings = measurement.findings;
  const auto as_case = [&](const measure::Confirmed& confirmed) {
    report::Case judged = case_of(*confirmed.output, confirmed.assessment, row.format);
    judged.lanes = confirmed.sample.lanes;
    judged.lane = confirmed.sample.lane;
    return judged;
  };
  describe_rule(row, measurement.clauses);
  row.verdict = measurement.verdict;
  row.inputs = findings.inputs;
  row.exhaustive = measurement.exhaustive;
  row.failures = findings.failures;
  row.excused = findings.excused;
  row.settled = findings.settled;
  row.unbounded_inputs = measurement.unbounded_inputs;
  row.search_steps = measurement.search_steps;
  if (row.search_steps > 0) row.samples = measurement.standing.planned;
  row.inputs_digest = measurement.inputs_digest;
  row.neighbour_inputs = measurement.neighbour_inputs;
  row.differences = measurement.differences;
  row.excuses = measurement.excuses;
  if (findings.knows_misrounded) row.misrounded = findings.misrounded;
  row.judge = measurement.judge;
  row.diagnosis = measurement.diagnosis;
  row.notes = measurement.notes;
  if (measurement.worst) {
    row.max_ulp = std::abs(row.worst.emplace(as_case(*measurement.worst)).error_ulp);
  }
  if (measurement.worst_absolute) row.max_abs = std::abs(measurement.worst_absolute->assessment.error);
  if (measurement.worst_relative) row.max_rel = std::abs(measurement.worst_relative->assessment.error);
  if (measurement.worst_failure) row.worst_failure = as_case(*measurement.worst_failure);
  if (measurement.closest) row.closest = as_case(*measurement.closest);
  for (const auto& [kind, worst] : measurement.failure_kinds)
    row.failure_kinds[std::string(measure::failure_kind_names.at(static_cast<std::size_t>(kind)))] =
        as_case(worst);
  std::ranges::transform(measurement.worst_cases, std::back_inserter(row.worst_cases), as_case);
  row.landscape = findings.landscape;
}

void add_commands(report::Row& row, const std::function<std::string(const Inputs&)>& command_at) {
  const auto command_for = [&](const report::Case& judged) {
    Inputs whole;
    for (const Inputs& call : judged.lanes) whole.insert(whole.end(), call.begin(), call.end());
    return command_at(whole.empty() ? judged.inputs : whole);
  };
  if (row.worst_failure) row.reproduce = command_for(*row.worst_failure);
  for (auto& [kind, judged] : row.failure_kinds) judged.reproduce = command_for(judged);
}

}  // namespace ulpscope::check
