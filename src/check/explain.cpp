#include "check/explain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "check/literal_rows.hpp"
#include "check/own_signature.hpp"
#include "check/portable.hpp"
#include "check/reproducer.hpp"
#include "check/targets.hpp"
#include "check/venue.hpp"
#include "core/float_environment.hpp"
#include "measure/listed_subject.hpp"
#include "measure/literals.hpp"
#include "oracle/numbers.hpp"

namespace ulpscope::check {
namespace {

Target only_target(std::vector<Target> targets) {
  if (targets.size() == 1) return std::move(targets.front());
  Names choices;
  for (const Target& target : targets)
    choices.push_back(fmt::format("{} ({})", target.builtin.name, target.builtin.format.name));
  throw InputError(
      fmt::format("explain takes one function in one type; choose from {}", fmt::join(choices, ", ")));
}

/// A geometric function's width follows from the number of its arguments.
unsigned width_for(const Request& request, const Builtin& builtin, std::size_t arguments) {
  if (request.all_widths || request.widths.size() > 1) throw InputError("explain takes one width");
  const Function& function = *builtin.function;
  unsigned width = request.widths.empty() ? 1 : request.widths.front();
  if (request.widths.empty() && !builtin.widths.empty()) width = builtin.widths.front();
  if (function.is_geometric() && request.widths.empty())
    width = static_cast<unsigned>(arguments / function.arity());
  const std::vector outputs = function.outputs_at(width);
  const bool fills_a_vector = !function.is_geometric() && arguments == function.arity() * width;
  if (!fills_a_vector && (outputs.empty() || outputs.front()->arity() != arguments)) {
    throw InputError(fmt::format("{} takes {} {}(s), but --at gives {} number(s)", builtin.name,
                                 function.arity(), function.is_geometric() ? "vector" : "argument",
                                 arguments));
  }
  return width;
}

/// The result in each lane of one vector. Constants give it twice over.
std::vector<Bits> results_on(const std::shared_ptr<runtime::Device>& device, const measure::Subject& subject,
                             unsigned width, std::size_t output, const std::vector<Inputs>& lanes,
                             bool as_literals) {
  const Function& own = *subject.builtin.function->outputs_at(width).at(output);
  std::vector<Bits> results;
  if (as_literals) {
    for (const std::vector<Bits>& run : measure::run_literals_on(device, subject, width, output, lanes))
      results.insert(results.end(), run.begin(), run.end());
  } else if (std::ranges::count(lanes, lanes.front()) == std::ssize(lanes)) {
    results = measure::run_subject_on(device, subject, width, output, lanes);
  } else {
    Inputs arguments;
    for (const Inputs& call : lanes) arguments.insert(arguments.end(), call.begin(), call.end());
    measure::ListedSubject listed(device, subject, width, output, lanes.size());
    std::ranges::copy(listed.run(arguments), std::back_inserter(results));
  }
  for (Bits& result : results) result &= own.result_format(subject.builtin.format).all_bits();
  return results;
}

std::pair<spec::Assessment, unsigned> worst_lane(const spec::Rule& rule, const Function& output,
                                                 const Format& format, const std::vector<Inputs>& lanes,
                                                 const std::vector<Bits>& results) {
  std::vector<spec::Assessment> assessments;
  for (const Bits result : results) {
    const Inputs& call = lanes[assessments.size() % lanes.size()];
    assessments.push_back(spec::assess(rule, output, format, call, result));
    assessments.back().clause->limit.refuse_if_negative(oracle::point_of(output, format, call));
  }
  const auto worst = std::ranges::max_element(assessments, {}, [](const spec::Assessment& each) {
    return std::pair(each.outcome == spec::Outcome::violates, std::abs(each.ulp_error));
  });
  return {*worst,
          static_cast<unsigned>(static_cast<std::size_t>(worst - assessments.begin()) % lanes.size())};
}

/// One call for each lane.
std::vector<Inputs> lanes_of(const Names& inputs, const std::vector<Format>& formats, std::size_t count) {
  std::vector<Inputs> lanes;
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    if (index % formats.size() == 0) lanes.emplace_back();
    lanes.back().push_back(oracle::parse_value(inputs[index], formats[index % formats.size()]));
  }
  lanes.resize(std::max(lanes.size(), count), lanes.front());
  return lanes;
}

Verdict verdict_of(spec::Outcome outcome) {
  if (outcome == spec::Outcome::unbounded) return Verdict::unbounded;
  return outcome == spec::Outcome::violates ? Verdict::fail : Verdict::pass;
}

void check_can_run(const Request& request, const Venue& venue, const Target& target, unsigned width) {
  if (request.literals) check_takes_literals(target.builtin.language);
  if (!venue.device) throw Unsupported(venue.absence);
  if (!target.missing.empty()) throw Unsupported(target.missing);
  if (!measure::has_width(target.builtin, width)) throw Unsupported(lacking_width(target.builtin, width));
}

}  // namespace

std::vector<Format> argument_formats(const Function& function, const Format& format) {
  std::vector<Format> formats;
  while (formats.size() < function.arity())
    formats.push_back(function.argument_format(formats.size(), format));
  return formats;
}

report::Case case_of(const Function& output, const spec::Assessment& assessment, const Format& format) {
  const spec::Clause& clause = *assessment.clause;
  const Bits correct = assessment.exact.rounded(clause.rounding);
  const oracle::Exact exact = assessment.exact.refined_for(assessment.result);
  report::Case judged{.inputs = assessment.inputs,
                      .output = output.label,
                      .result_format = output.result_format(format),
                      .result = assessment.result,
                      .correct = correct,
                      .exact = assessment.exact.decimal(),
                      .error_ulp = exact.error(Measure::ulp, assessment.result),
                      .rule = assessment.demand(),
                      .source = assessment.edge_case ? "" : clause.source,
                      .fails = assessment.outcome == spec::Outcome::violates};
  judged.error_ulp_text = exact.tiny_error_text(Measure::ulp, assessment.result);
  if (assessment.edge_case || assessment.misses_flush) return judged;

  const oracle::Box point = oracle::point_of(output, format, assessment.inputs);
  constexpr double visible = 1.001;
  if (judged.fails && clause.has_limit() && !clause.from_rounded &&
      std::abs(assessment.error) < visible * clause.limit.over(point).high)
    judged.excess = exact.excess_text(clause.measure(), assessment.result, clause.limit);

  if (!clause.limit.is_constant()) {
    judged.rule += fmt::format(", which is {:g} here", clause.limit.over(point).low);
  }
  if (clause.accuracy == spec::Accuracy::absolute || clause.accuracy == spec::Accuracy::relative) {
    judged.error = exact.error(clause.measure(), assessment.result);
    judged.error_text = exact.tiny_error_text(clause.measure(), assessment.result);
    judged.error_unit = clause.accuracy == spec::Accuracy::absolute ? "absolute" : "relative";
  } else if (clause.accuracy == spec::Accuracy::ulp_from_rounded && !format.is_nan(assessment.result)) {
    judged.error = format.steps_between(correct, assessment.result);
    judged.error_unit = "from the rounded value";
  }
  return judged;
}

report::Explanation explain(Request request, const Names& inputs, const Names& results,
                            bool with_reproducer) {
  const DefaultFloatEnvironment environment;
  check_names(request);
  // A given result needs no device, only the language of its name and the book that goes with that.
  Venue venue{requested_backend(request)};
  if (results.empty()) venue = open_venue(request);
  const bool is_generic = venue.backend == nullptr;
  if (is_generic) venue.backend = &backends::backend_of("opencl");
  settle_portable_request(request, venue);
  const spec::Book book = venue.book_for(request);
  Target target = only_target(targets_on(venue, request, book));
  if (is_generic && !target.builtin.own) target.builtin.name = request.names.front();
  if (is_generic && !follows_opencl(book)) target.builtin.function = &as_in_c(*target.builtin.function);
  const Builtin& builtin = target.builtin;

  const unsigned width = width_for(request, builtin, inputs.size());
  const std::vector outputs = builtin.function->outputs_at(width);
  if (results.size() > outputs.size()) {
    throw InputError(fmt::format("{} has {} output(s), but --result gives {}", builtin.name, outputs.size(),
                                 results.size()));
  }
  report::Explanation explanation{builtin.function->name, builtin.name, builtin.format,
                                  argument_formats(*outputs.front(), builtin.format), book.name};
  const bool is_vector = inputs.size() > explanation.argument_formats.size();
  if (!results.empty() && (is_vector || with_reproducer))
    throw InputError(fmt::format("{} runs the device, so it does not go with --result",
                                 is_vector ? "a whole vector" : "--reproducer"));
  if (with_reproducer && request.literals) throw InputError("--reproducer does not go with --literals");
  const std::vector lanes =
      lanes_of(inputs, explanation.argument_formats, builtin.function->is_geometric() ? 1 : width);

  std::optional<measure::Subject> subject;
  if (results.empty()) {
    check_can_run(request, venue, target, width);
    subject = measure::subject_on(*venue.device, builtin, venue.flags_for(request, book));
    explanation.device = venue.record;
  }
  const spec::Rule rule = rule_for(request, book, builtin, venue.device ? &venue.device->info() : nullptr);
  for (std::size_t index = 0; index < (subject ? outputs.size() : results.size()); ++index) {
    const Function& output = *outputs[index];
    const std::vector given =
        subject ? results_on(venue.device, *subject, width, index, lanes, request.literals)
                : std::vector{oracle::parse_value(results[index], output.result_format(builtin.format))};
    const auto [assessment, lane] = worst_lane(rule, output, builtin.format, lanes, given);
    explanation.outputs.push_back({case_of(output, assessment, builtin.format),
                                   verdict_of(assessment.outcome),
                                   assessment.outcome == spec::Outcome::excused});
    explanation.outputs.back().judged.lane = lane;
    if (is_vector) explanation.outputs.back().judged.lanes = lanes;
  }
  if (subject && with_reproducer)
    explanation.reproducer = reproducer_for(subject->builtin, width, lanes, explanation);
  return explanation;
}

}  // namespace ulpscope::check
