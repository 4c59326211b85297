#include "measure/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "core/parallel.hpp"
#include "oracle/numbers.hpp"

namespace ulpscope::measure {
namespace {

using Kind = Clue::Kind;

Kind kind_of(const Format& format, const Sample& sample) {
  if (sample.output->result != Result::real || sample.output->arguments.front() != 'r') return Kind::other;
  const Bits x = sample.inputs[0];
  if (!format.is_finite(x)) return Kind::other;
  if (format.is_nan(sample.result)) return format.is_negative(x) ? Kind::nan_below : Kind::nan_above;
  if (format.is_infinite(sample.result))
    return format.is_negative(x) ? Kind::infinity_below : Kind::infinity_above;
  // Beyond ordinary sizes, the rounding of the arguments and f32's range blur the picture.
  const auto near_one = [](Bits bits) {
    const double size = std::abs(f64.decode(bits));
    return size >= 0x1p-6 && size < 0x1p7;
  };
  return format == f64 && near_one(x) && near_one(sample.result) ? Kind::ordinary : Kind::other;
}

std::optional<std::string> narrowing(const std::vector<Clue>& clues) {
  std::vector<double> errors;
  for (const Clue& clue : clues) {
    if (clue.kind == Kind::ordinary) errors.push_back(clue.ulp_error);
  }
  if (errors.size() < 8) return std::nullopt;
  std::ranges::sort(errors);
  const double good_bits = f64.fraction_bits() - std::log2(errors[errors.size() / 4]);
  // An f32 constant can be right to a few more bits by luck: pi / 180 has 27.
  if (good_bits < 18 || good_bits > 29) return std::nullopt;
  return fmt::format("f64 result has only f32 accuracy ({:.0f} of 53 bits)", std::min(good_bits, 24.0));
}

std::optional<std::string> flushing(const std::vector<Clue>& clues) {
  if (std::ranges::all_of(clues, &Clue::is_flushed)) return "subnormals are flushed; --ftz allows that";
  const std::span fair(clues.data(), std::min(clues.size(), clues_by_lot));
  return 4 * std::ranges::count_if(fair, &Clue::is_flushed) >= std::ssize(fair)
             ? std::optional("subnormals are flushed, among other faults")
             : std::nullopt;
}

/// NaN or infinity where a number is due, from some size of the argument on.
Names non_finite_results(const Format& format, const Symptoms& symptoms) {
  Names found;
  for (const Kind kind : {Kind::nan_above, Kind::nan_below, Kind::infinity_above, Kind::infinity_below}) {
    std::optional<Bits> least;
    for (const Clue& clue : symptoms.clues) {
      if (clue.kind == kind && clue.should_be_finite)
        least = std::min(least.value_or(clue.input), clue.input);
    }
    if (!least) continue;
    const std::string what =
        fmt::format("{} for finite results", kind <= Kind::nan_below ? "NaN" : "infinity");
    const bool has_threshold = symptoms.is_unary && std::abs(format.decode(*least)) >= 1;
    const std::string_view side = format.is_negative(*least) ? "below" : "above";
    found.push_back(has_threshold
                        ? fmt::format("{} {} x = {}", what, side, oracle::decimal_text(format, *least - 1))
                        : what);
  }
  const auto repeats = std::ranges::unique(found);
  found.erase(repeats.begin(), repeats.end());
  return found;
}

}  // namespace

Witness witness_of(const Standard& standard, const Sample& sample) {
  return {{.serial = sample.serial,
           .output = sample.output->length == 0 ? sample.output->label : "",
           .kind = kind_of(standard.format, sample),
           .input = sample.inputs[0]},
          sample};
}

Symptoms symptoms_of(const Standard& standard, const Findings& findings, double least_input,
                     bool is_bounded) {
  std::vector<Witness> witnesses = findings.witnesses;
  if (!is_bounded) witnesses.insert(witnesses.end(), findings.outliers.begin(), findings.outliers.end());
  thin_out(witnesses);
  spec::Rule lenient = *standard.rule;
  lenient.allow_flushing();
  const Format& format = standard.format;
  parallel_for(witnesses.size(), [&](std::size_t index) {
    Witness& witness = witnesses[index];
    const spec::Assessment assessment = assess({standard.function, format, &lenient}, witness.sample);
    const bool is_real = witness.sample.output->result == Result::real;
    witness.ulp_error = std::abs(assessment.ulp_error);
    witness.is_zero_of_wrong_sign =
        is_real && format.is_zero(assessment.result) && format.is_zero(assessment.exact.rounded());
    const Bits result = assessment.result;
    const Bits nearest = assessment.exact.rounded();
    witness.is_nearest =
        is_real && result == nearest && !assessment.misses_flush && assessment.ulp_error != 0;
    // Rounding first to a format twice as long goes wrong only this near to a tie.
    witness.is_rounded_twice =
        is_real && result != nearest && !format.is_zero(result) &&
        std::abs(witness.ulp_error - 0.5) < std::ldexp(1.0, -std::min(format.precision, 24));
    // That a flush would excuse a result is no sign of one, if an ordinary rounding could give it too.
    const bool is_far = !is_real || format.is_nan(result) || format.is_nan(nearest) ||
                        (format.is_zero(result) ? !format.is_zero(nearest) : witness.ulp_error > 1);
    witness.is_flushed = !standard.rule->may_flush && assessment.outcome == spec::Outcome::excused && is_far;
    witness.should_be_finite = is_real && format.is_finite(assessment.exact.rounded());
  });
  // What gives subnormal results does not flush them: its zeros have another cause.
  const auto gives_subnormal = [&](const Witness& witness) {
    return witness.sample.output->result == Result::real && format.is_subnormal(witness.sample.result);
  };
  if (std::ranges::any_of(witnesses, gives_subnormal) && !std::ranges::all_of(witnesses, &Clue::is_flushed)) {
    for (Witness& witness : witnesses) witness.is_flushed = false;
  }
  return {.clues = {witnesses.begin(), witnesses.end()},
          .is_unary = standard.function->arity() == 1,
          .worst_score = findings.failure.score,
          .least_input = least_input,
          .least_failing = findings.least_failing};
}

Names diagnose(const Format& format, const Symptoms& symptoms) {
  const std::vector<Clue>& clues = symptoms.clues;
  if (clues.empty()) return {};
  if (symptoms.worst_score >= 0 && symptoms.worst_score <= 1 &&
      std::ranges::all_of(clues, &Clue::is_zero_of_wrong_sign))
    return {"only the sign of zero is wrong"};

  Names found;
  if (const auto narrowed = narrowing(clues)) return {*narrowed};
  if (const auto flushed = flushing(clues)) found.push_back(*flushed);
  if (std::ranges::any_of(clues, &Clue::is_nearest)) {
    found.push_back(fmt::format("no {} could meet the bound at {} failing inputs: even the nearest fails",
                                format.name, std::ranges::all_of(clues, &Clue::is_nearest) ? "the" : "some"));
  }
  if (std::ranges::all_of(clues, &Clue::is_rounded_twice))
    found.emplace_back("rounded twice, or ties go the wrong way: each failure is next to a tie");
  std::ranges::move(non_finite_results(format, symptoms), std::back_inserter(found));

  const std::string& output = clues.front().output;
  if (!output.empty() && std::ranges::count(clues, output, &Clue::output) == std::ssize(clues))
    found.push_back(fmt::format("only the {} is wrong", output));
  const double least = symptoms.least_failing;
  if (symptoms.is_unary && std::isfinite(least) && least > std::max(symptoms.least_input, 0x1p-20)) {
    // Three digits, rounded down.
    const double unit = std::pow(10, std::floor(std::log10(least)) - 2);
    found.push_back(fmt::format("passes for abs(x) < {:.3g}", std::floor(least / unit) * unit));
  }
  return found;
}

Names diagnose(const Standard& standard, const Findings& findings, double least_input, bool is_bounded) {
  return diagnose(standard.format, symptoms_of(standard, findings, least_input, is_bounded));
}

}  // namespace ulpscope::measure
