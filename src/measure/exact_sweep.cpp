#include "measure/exact_sweep.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/stopwatch.hpp"
#include "measure/inputs/tuples.hpp"
#include "measure/listed_subject.hpp"

namespace ulpscope::measure {

std::optional<std::uint64_t> most_by_mpfr(const Function& function, const Format& format,
                                          const spec::Rule& rule) {
  // Bessel functions of any order are the slowest.
  if (function.is_slow) return function.arguments.front() == 'i' ? 1U << 14U : 1U << 16U;
  // The fast judge follows an inherited formula in doubles, which cannot tell for f64.
  const auto is_inherited = [](const spec::Clause& clause) { return !clause.inherited_from.empty(); };
  if (format == f64 && std::ranges::any_of(rule.clauses, is_inherited)) return 1U << 18U;
  return std::nullopt;
}

bool ExactSweep::serves(const Subject& subject, const Demand& demand) {
  return subject.builtin.function->is_slow || demand.listed;
}

ExactSweep::ExactSweep(std::shared_ptr<runtime::Device> device, const Subject& subject,
                       const spec::Rule& rule, const Demand& demand)
    : device_(std::move(device)),
      subject_(&subject),
      rule_(&rule),
      width_(demand.widths.front()),
      calls_(demand.listed),
      clause_inputs_(rule.clauses.size()) {
  const Function& output = *subject.builtin.function->outputs_at(width_).front();
  const Format& format = subject.builtin.format;
  if (!calls_) calls_ = std::make_shared<std::vector<Inputs>>(list_tuples(output, format, demand));
  for (const Inputs& call : *calls_) {
    const spec::Clause& clause = rule.clause_at(oracle::point_of(output, format, call));
    ++clause_inputs_[static_cast<std::size_t>(&clause - rule.clauses.data())];
    is_bounded_.push_back(clause.is_bounded());
    fingerprints_ += fingerprint(call);
  }
}

void ExactSweep::judge(std::size_t first, std::size_t end, Measurement& measurement) const {
  const std::span some = std::span(*calls_).subspan(first, end - first);
  const Format& format = subject_->builtin.format;
  const std::vector outputs = subject_->builtin.function->outputs_at(width_);
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    const Bits mask = outputs[output]->result_format(format).all_bits();
    std::vector<Sample> samples;
    for (const Bits result : run_subject_on(device_, *subject_, width_, output, some))
      samples.push_back({outputs[output], first + samples.size(), some[samples.size()], result & mask});
    Findings findings = settle({outputs[output], format, rule_}, samples);
    findings.inputs = some.size();
    measurement.add_output(output, findings);
    if (!subject_->compared) continue;
    const Subject& compared = *subject_->compared;
    const std::vector others =
        run_subject_on(device_, compared, compared.builtin.widths.front(), output, some);
    Count differences = measurement.differences.value_or(0);
    for (std::size_t call = 0; call < some.size(); ++call)
      differences += (others[call] & mask) == samples[call].result ? 0 : 1;
    measurement.differences = differences;
  }
  for (std::size_t call = first; call < end; ++call)
    measurement.unbounded_inputs += is_bounded_[call] ? 0 : 1;
}

std::uint64_t ExactSweep::run(const Stint& stint, const Progress& progress, Measurement& measurement) const {
  const Stopwatch stopwatch;
  const auto call_at = [&](std::uint64_t place) {
    return static_cast<std::size_t>(Count{calls_->size()} * place / Part::whole);
  };
  constexpr std::size_t calls_at_once = 1U << 13U;
  const std::uint64_t step = Part::whole / (1 + (calls_->size() / calls_at_once));
  if (subject_->compared) measurement.differences = 0;
  std::uint64_t place = stint.part.begin;
  do {
    const std::size_t first = call_at(place);
    place = std::min(place + step, stint.part.end);
    if (first < call_at(place)) judge(first, call_at(place), measurement);
    progress(static_cast<double>(place - stint.part.begin) / static_cast<double>(stint.part.size()));
  } while (place < stint.part.end && stopwatch.seconds() < stint.seconds);
  measurement.judge = "mpfr";
  measurement.inputs_digest = fmt::format("{:016x}", fingerprints_);
  measurement.standing.planned = calls_->size();
  return place;
}

}  // namespace ulpscope::measure
