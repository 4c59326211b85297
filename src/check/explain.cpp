#include "check/explain.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "check/literal_rows.hpp"
#include "check/portable.hpp"
#include "check/targets.hpp"
#include "check/venue.hpp"
#include "core/float_environment.hpp"
#include "measure/listed_subject.hpp"
#include "measure/literals.hpp"
#include "oracle/numbers.hpp"

namespace ulpscope::check {
namespace {

Target only_target(const Request& request, Language language) {
  std::vector targets = find_targets(request, language);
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
  if (outputs.empty() || outputs.front()->arity() != arguments) {
    throw InputError(fmt::format("{} takes {} {}(s), but --at gives {} number(s)", builtin.name,
                                 function.arity(), function.is_geometric() ? "vector" : "argument",
                                 arguments));
  }
  return width;
}

/// All that the calls give, of which there is one for each lane.
std::vector<Bits> results_on(const std::shared_ptr<runtime::Device>& device, const measure::Subject& subject,
                             std::size_t output, const std::vector<Inputs>& calls, bool as_literals) {
  const auto width = static_cast<unsigned>(calls.size());
  if (!as_literals) return measure::run_subject_on(device, subject, width, output, calls);
  auto [results, again] = measure::run_literals_on(device, subject, width, output, calls);
  const Function& own = *subject.builtin.function->outputs_at(width).at(output);
  results.insert(results.end(), again.begin(), again.end());
  for (Bits& result : results) result &= own.result_format(subject.builtin.format).all_bits();
  return results;
}

spec::Assessment worst_lane(const spec::Rule& rule, const Function& output, const Format& format,
                            const Inputs& call, const std::vector<Bits>& lanes) {
  std::vector<spec::Assessment> assessments;
  for (const Bits result : lanes) assessments.push_back(spec::assess(rule, output, format, call, result));
  return std::ranges::max(assessments, {}, [](const spec::Assessment& each) {
    return std::pair(each.outcome == spec::Outcome::violates, std::abs(each.ulp_error));
  });
}

Verdict verdict_of(spec::Outcome outcome) {
  if (outcome == spec::Outcome::unbounded) return Verdict::unbounded;
  return outcome == spec::Outcome::violates ? Verdict::fail : Verdict::pass;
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
  report::Case judged{.inputs = assessment.inputs,
                      .output = output.label,
                      .result_format = output.result_format(format),
                      .result = assessment.result,
                      .correct = correct,
                      .exact = assessment.exact.decimal(),
                      .error_ulp = assessment.ulp_error,
                      .rule = assessment.demand(),
                      .source = assessment.edge_case ? "" : clause.source,
                      .fails = assessment.outcome == spec::Outcome::violates};
  if (assessment.edge_case) return judged;

  if (!clause.limit.is_constant()) {
    judged.rule += fmt::format(", which is {:g} here",
                               clause.limit.over(oracle::point_of(output, format, assessment.inputs)).low);
  }
  if (clause.accuracy == spec::Accuracy::absolute || clause.accuracy == spec::Accuracy::relative) {
    judged.error = assessment.error;
    judged.error_unit = clause.accuracy == spec::Accuracy::absolute ? "absolute" : "relative";
  } else if (clause.accuracy == spec::Accuracy::ulp_from_rounded && !format.is_nan(assessment.result)) {
    judged.error = format.steps_between(correct, assessment.result);
    judged.error_unit = "from the rounded value";
  }
  return judged;
}

report::Explanation explain(Request request, const Names& inputs, const Names& results) {
  const DefaultFloatEnvironment environment;
  check_names(request);
  // A given result needs no device, only the language of its name and the book that goes with that.
  Venue venue{requested_backend(request)};
  if (results.empty()) venue = open_venue(request);
  const bool is_generic = venue.backend == nullptr;
  if (is_generic) venue.backend = &backends::backend_of("opencl");
  settle_portable_request(request, venue);
  Target target = only_target(request, venue.backend->language);
  if (is_generic && !target.builtin.own) target.builtin.name = request.names.front();
  const Builtin& builtin = target.builtin;

  const unsigned width = width_for(request, builtin, inputs.size());
  const std::vector outputs = builtin.function->outputs_at(width);
  if (results.size() > outputs.size()) {
    throw InputError(fmt::format("{} has {} output(s), but --result gives {}", builtin.name, outputs.size(),
                                 results.size()));
  }
  const spec::Book book = venue.book_for(request);
  report::Explanation explanation{builtin.function->name, builtin.name, builtin.format,
                                  argument_formats(*outputs.front(), builtin.format), book.name};
  Inputs call;
  for (const std::string& text : inputs)
    call.push_back(oracle::parse_value(text, explanation.argument_formats[call.size()]));

  std::optional<measure::Subject> subject;
  if (results.empty()) {
    if (request.literals) check_takes_literals(builtin.language);
    if (!venue.device) throw Unsupported(venue.absence);
    if (!target.missing.empty()) throw Unsupported(target.missing);
    if (!measure::has_width(builtin, width)) throw Unsupported(lacking_width(builtin, width));
    subject = measure::subject_on(*venue.device, builtin, venue.flags_for(request, book));
    explanation.device = venue.record;
  }
  const spec::Rule rule = rule_for(request, book, builtin, venue.device ? &venue.device->info() : nullptr);
  for (std::size_t index = 0; index < (subject ? outputs.size() : results.size()); ++index) {
    const Function& output = *outputs[index];
    const std::vector lanes =
        subject ? results_on(venue.device, *subject, index, std::vector(width, call), request.literals)
                : std::vector{oracle::parse_value(results[index], output.result_format(builtin.format))};
    const spec::Assessment assessment = worst_lane(rule, output, builtin.format, call, lanes);
    explanation.outputs.push_back({case_of(output, assessment, builtin.format),
                                   verdict_of(assessment.outcome),
                                   assessment.outcome == spec::Outcome::excused});
  }
  return explanation;
}

}  // namespace ulpscope::check
