#include "measure/measurement.hpp"

#include <algorithm>

#include "core/parallel.hpp"
#include "measure/guard.hpp"

namespace ulpscope::measure {
namespace {

bool violates(const std::optional<Confirmed>& confirmed) {
  return confirmed && confirmed->assessment.outcome == spec::Outcome::violates;
}

void rank_champions(Standing& standing, const Findings& findings, std::span<const Function* const> outputs) {
  const auto rank_of = [&](const Champion& champion) {
    const auto output = std::ranges::find(outputs, champion.sample.output) - outputs.begin();
    return champion.exists()
               ? Rank{champion.score, champion.sample.serial, static_cast<std::uint64_t>(output)}
               : Rank();
  };
  standing.ulp = rank_of(findings.ulp);
  standing.absolute = rank_of(findings.absolute);
  standing.relative = rank_of(findings.relative);
  standing.failure = rank_of(findings.failure);
  standing.closest = rank_of(findings.closest);
  for (const auto& [kind, worst] : findings.failure_kinds)
    standing.failure_kinds[std::string(failure_kind_names.at(static_cast<std::size_t>(kind)))] =
        rank_of(worst);
  for (const Champion& place : findings.worst_cases.places) standing.worst_cases.push_back(rank_of(place));
}

}  // namespace

void Measurement::add_output(std::size_t output, const Findings& found) {
  standing.judged += found.inputs;
  findings.add(found);
  if (output > 0) findings.inputs -= found.inputs;
}

void conclude(Measurement& measurement, const spec::Rule& rule, const Format& format,
              std::span<const Function* const> outputs, std::span<const std::uint64_t> clause_inputs) {
  const Findings& findings = measurement.findings;
  std::vector champions{&findings.ulp, &findings.absolute, &findings.relative, &findings.failure,
                        &findings.closest};
  const std::size_t first_kind = champions.size();
  for (const auto& [kind, worst] : findings.failure_kinds) champions.push_back(&worst);
  const std::size_t first_place = champions.size();
  for (const Champion& place : findings.worst_cases.places) champions.push_back(&place);
  std::vector<std::optional<Confirmed>> confirmed(champions.size());
  parallel_for(champions.size(), [&](std::size_t index) {
    const Sample& sample = champions[index]->sample;
    if (champions[index]->exists())
      confirmed[index] = {sample.output, assess({sample.output, format, &rule}, sample), sample};
  });
  measurement.worst = confirmed[0];
  measurement.worst_absolute = confirmed[1];
  measurement.worst_relative = confirmed[2];
  measurement.worst_failure = confirmed[3];
  measurement.closest = confirmed[4];
  for (const auto& [kind, worst] : findings.failure_kinds) {
    const std::optional<Confirmed>& own = confirmed[first_kind + measurement.failure_kinds.size()];
    if (!own || !violates(own)) throw JudgeMismatch("the judge disagrees with MPFR on a failure");
    measurement.failure_kinds.emplace(kind, *own);
  }
  if (findings.excused > 0) measurement.excuses = rule.excuses(*outputs.back());
  for (const std::optional<Confirmed>& place : std::span(confirmed).subspan(first_place)) {
    if (place) measurement.worst_cases.push_back(*place);
  }
  const bool any_violates = violates(measurement.worst) || violates(measurement.worst_absolute) ||
                            violates(measurement.worst_relative);
  if (findings.failures > 0 ? !violates(measurement.worst_failure) : any_violates) {
    throw JudgeMismatch("the judge disagrees with MPFR on the verdict at the worst input");
  }
  if (measurement.worst && !estimates_agree(findings.ulp.score, measurement.worst->assessment.ulp_error)) {
    throw JudgeMismatch("the judge disagrees with MPFR on the worst error");
  }

  bool any_bound = outputs.front()->result != Result::real;
  for (std::size_t index = 0; index < clause_inputs.size(); ++index) {
    const spec::Clause& clause = rule.clauses[index];
    if (clause_inputs[index] == 0) continue;
    measurement.clauses.push_back(&clause);
    if (!clause.is_bounded()) measurement.unbounded_inputs += clause_inputs[index];
    any_bound = any_bound || (clause.is_bounded() && clause.accuracy != spec::Accuracy::prescribed);
  }
  Standing& standing = measurement.standing;
  rank_champions(standing, findings, outputs);
  standing.is_bounded = any_bound || measurement.unbounded_inputs == 0;
  standing.differing = findings.differing;
  // Only in part of a sweep can the outputs have seen different numbers of inputs, and it counts them itself.
  if (standing.judged == 0) standing.judged = Count{findings.inputs} * outputs.size();
  measurement.verdict = standing.verdict(findings.failures, findings.excused);
}

}  // namespace ulpscope::measure
