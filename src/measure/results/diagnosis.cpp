#include "measure/results/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>

#include "oracle/exact/numbers.hpp"
#include "os/parallel.hpp"
#include "spec/assess.hpp"

namespace ulpscope::measure {
namespace {

bool is_unary(const PartialResult& result) { return result.sweep && result.sweep->is_unary; }

FailureSample::Kind kind_of(const Contract& contract, const Sample& sample) {
  const Format& format = contract.signature.result;
  const Format& from = contract.signature.arguments.front();
  const Bits x = sample.inputs[0];
  if (format.is_integer() || from.is_integer() || !from.is_finite(x)) return FailureSample::Kind::other;
  if (format.is_nan(sample.result))
    return from.is_negative(x) ? FailureSample::Kind::nan_below : FailureSample::Kind::nan_above;
  if (format.is_infinite(sample.result))
    return from.is_negative(x) ? FailureSample::Kind::infinity_below : FailureSample::Kind::infinity_above;
  // Beyond ordinary sizes, the rounding of the arguments and f32's range hide the pattern.
  const auto near_one = [](Bits bits) {
    const double size = std::abs(f64.decode(bits));
    return size >= 0x1p-6 && size < 0x1p7;
  };
  return format == f64 && from == f64 && near_one(x) && near_one(sample.result)
             ? FailureSample::Kind::ordinary
             : FailureSample::Kind::other;
}

std::optional<std::string> narrowing(const std::vector<FailureSample>& failures) {
  std::vector<double> errors;
  for (const FailureSample& failure : failures) {
    if (failure.kind == FailureSample::Kind::ordinary) errors.push_back(failure.ulp_error);
  }
  if (errors.size() < 8) return std::nullopt;
  std::ranges::sort(errors);
  const double good_bits = f64.fraction_bits() - std::log2(errors[errors.size() / 4]);
  // An f32 constant can be right to a few more bits by luck: pi / 180 has 27.
  if (good_bits < 18 || good_bits > 29) return std::nullopt;
  return fmt::format("f64 result has only f32 accuracy ({:.0f} of 53 bits)", std::min(good_bits, 24.0));
}

std::optional<std::string> flushing(const std::vector<FailureSample>& failures) {
  if (std::ranges::all_of(failures, &FailureSample::is_flushed))
    return "subnormals are flushed; --ftz allows that";
  const std::span random(failures.data(), std::min(failures.size(), random_failure_samples));
  return 4 * std::ranges::count_if(random, &FailureSample::is_flushed) >= std::ssize(random)
             ? std::optional("subnormals are flushed, among other faults")
             : std::nullopt;
}

/// NaN or infinity where a number is due, from some size of the argument on.
Names non_finite_results(const Format& format, const std::vector<FailureSample>& failures,
                         bool has_one_argument) {
  Names found;
  for (const auto kind : {FailureSample::Kind::nan_above, FailureSample::Kind::nan_below,
                          FailureSample::Kind::infinity_above, FailureSample::Kind::infinity_below}) {
    std::optional<Bits> least;
    for (const FailureSample& failure : failures) {
      if (failure.kind == kind && failure.should_be_finite)
        least = std::min(least.value_or(failure.sample.inputs[0]), failure.sample.inputs[0]);
    }
    if (!least) continue;
    const std::string what =
        fmt::format("{} for finite results", kind <= FailureSample::Kind::nan_below ? "NaN" : "infinity");
    const bool has_threshold = has_one_argument && std::abs(format.decode(*least)) >= 1;
    const std::string_view side = format.is_negative(*least) ? "below" : "above";
    found.push_back(has_threshold
                        ? fmt::format("{} {} x = {}", what, side, oracle::decimal_text(format, *least - 1))
                        : what);
  }
  const auto repeats = std::ranges::unique(found);
  found.erase(repeats.begin(), repeats.end());
  return found;
}

/// A rounding that explains every failure within the range, and a limit that explains those beyond it.
Names wrong_roundings(const std::vector<FailureSample>& failures) {
  Names found;
  const auto in_range = std::ranges::count_if(failures, &FailureSample::is_in_range);
  for (const auto& [flag, text] : {std::pair(&FailureSample::is_tied_away, "ties go away from zero"),
                                   {&FailureSample::is_through_f32, "rounded twice, through f32"},
                                   {&FailureSample::is_through_f16, "rounded twice, through f16"},
                                   {&FailureSample::is_truncated, "truncates"}}) {
    if (found.empty() && in_range > 0 && std::ranges::count_if(failures, flag) == in_range)
      found.emplace_back(text);
  }
  if (found.empty() && std::ranges::all_of(failures, &FailureSample::is_rounded_twice))
    found.emplace_back("rounded twice, or ties go the wrong way: each failure is next to a tie");
  const bool truncates = !found.empty() && found.front() == "truncates";
  if (!truncates && std::ranges::any_of(failures, &FailureSample::is_saturated))
    found.emplace_back("an overflow gives the largest number; --saturate says so");
  return found;
}

/// Sets the flags of wrong_roundings(). In one type, an ordinary error would often look like one of them.
void study_rounding(FailureSample& failure, const Contract& contract) {
  const Format& format = contract.signature.result;
  const Function& function = *contract.function;
  if (!function.is_conversion() && (format.is_integer() || contract.signature.is_uniform())) return;
  const oracle::Exact exact(function, contract.signature, failure.sample.inputs);
  const auto gives = [&](const RangePolicy& policy) {
    return exact.within(policy).rounded(policy.rounding) == failure.sample.result;
  };
  const double value = exact.approximation();
  failure.is_in_range =
      format.decode(format.lowest()) <= value && value <= format.largest_value() && value != 0;
  failure.is_saturated = !failure.is_in_range && !exact.is_nan() && value != 0 &&
                         contract.rule->range.overflow != Mapping::largest &&
                         failure.sample.result == (value < 0 ? format.lowest() : format.largest());
  if (!failure.is_in_range) return;
  failure.is_truncated = gives({.rounding = Rounding::toward_zero});
  const bool is_nearest = gives({});
  failure.is_tied_away = !is_nearest && gives({.rounding = Rounding::nearest_away});
  if (format.is_integer() || is_nearest) return;
  failure.is_through_f32 = gives({.through = f32});
  failure.is_through_f16 = gives({.through = f16});
}

Names patterns_in(const Format& format, const Format& to, const PartialResult& result) {
  std::vector<FailureSample> failures = result.failure_samples;
  thin_out(failures);
  if (failures.empty()) return {};
  if (result.failure.score >= 0 && result.failure.score <= 1 &&
      std::ranges::all_of(failures, &FailureSample::is_zero_of_wrong_sign))
    return {"only the sign of zero is wrong"};

  Names found;
  if (const auto narrowed = narrowing(failures)) return {*narrowed};
  if (const auto flushed = flushing(failures)) found.push_back(*flushed);
  if (std::ranges::any_of(failures, &FailureSample::is_nearest)) {
    found.push_back(fmt::format("no {} could meet the bound at {} failing inputs: even the nearest fails",
                                to.name,
                                std::ranges::all_of(failures, &FailureSample::is_nearest) ? "the" : "some"));
  }
  std::ranges::move(wrong_roundings(failures), std::back_inserter(found));
  std::ranges::move(non_finite_results(format, failures, is_unary(result)), std::back_inserter(found));
  if (std::ranges::any_of(failures, &FailureSample::has_vanished))
    found.emplace_back("vanishes: zero for results that are normal numbers");

  const std::string& output = failures.front().label;
  if (!output.empty() && std::ranges::count(failures, output, &FailureSample::label) == std::ssize(failures))
    found.push_back(fmt::format("only the {} is wrong", output));
  const double least = result.least_failing;
  if (is_unary(result) && std::isfinite(least) && least > std::max(result.least_input, 0x1p-20)) {
    // Three digits, rounded down.
    const double unit = std::pow(10, std::floor(std::log10(least)) - 2);
    found.push_back(fmt::format("passes for abs(x) < {:.3g}", std::floor(least / unit) * unit));
  }
  return found;
}

}  // namespace

FailureSample failure_sample_of(const Contract& contract, const Sample& sample) {
  return {sample, contract.function->length == 0 ? contract.function->label : "", kind_of(contract, sample)};
}

void study_failures(std::vector<FailureSample>& samples, std::span<const Contract> contracts) {
  thin_out(samples);
  const spec::Rule& rule = *contracts.front().rule;
  spec::Rule lenient = rule;
  lenient.allow_flushing();
  parallel_for(samples.size(), [&](std::size_t index) {
    FailureSample& failure = samples[index];
    const Contract& contract = contracts[failure.sample.output];
    const Format& format = contract.format;
    const Bits result = failure.sample.result;
    const spec::Assessment assessment =
        spec::assess(lenient, *contract.function, contract.signature, failure.sample.inputs, result);
    const bool is_real = !contract.signature.result.is_integer();
    const Bits nearest = assessment.exact.rounded();
    failure.ulp_error = std::abs(assessment.ulp_error);
    failure.is_zero_of_wrong_sign = is_real && format.is_zero(result) && format.is_zero(nearest);
    failure.is_nearest = is_real && result == nearest && !assessment.misses_flush &&
                         assessment.ulp_error != 0 && !assessment.clause->is_rounded();
    // Rounding first to a format twice as long goes wrong only this near to a tie.
    failure.is_rounded_twice =
        is_real && result != nearest && !format.is_zero(result) &&
        std::abs(failure.ulp_error - 0.5) < std::ldexp(1.0, -std::min(format.precision, 24));
    // An error that an ordinary rounding could make is no sign of a flush.
    const bool is_far = !is_real || format.is_nan(result) || format.is_nan(nearest) ||
                        (format.is_zero(result) ? !format.is_zero(nearest) : failure.ulp_error > 1);
    failure.is_flushed = !rule.may_flush && assessment.outcome == spec::Outcome::excused && is_far;
    failure.should_be_finite = is_real && format.is_finite(nearest);
    failure.has_vanished = failure.should_be_finite && format.is_zero(result) && !format.is_zero(nearest) &&
                           !format.is_subnormal(nearest) && assessment.outcome != spec::Outcome::excused;
    study_rounding(failure, contract);
  });
  // Code that gives subnormal results does not flush them, so its zeros have another cause.
  const auto gives_subnormal = [&](const FailureSample& failure) {
    const Format& format = contracts[failure.sample.output].signature.result;
    return !format.is_integer() && format.is_subnormal(failure.sample.result);
  };
  if (std::ranges::any_of(samples, gives_subnormal) &&
      !std::ranges::all_of(samples, &FailureSample::is_flushed)) {
    for (FailureSample& failure : samples) failure.is_flushed = false;
  }
}

Names diagnose(const PartialResult& result, const Format& format, const std::optional<Format>& to) {
  Names all = patterns_in(format, to.value_or(format), result);
  if (result.failure_kinds.contains(FailureKind::varies))
    all.emplace_back("results vary: the same input gave another result in one of the first calls");
  if (result.failure_kinds.contains(FailureKind::neighbours))
    all.emplace_back("a result depends on its lane, or on the other lanes");
  all.insert(all.end(), result.failure.diagnosis.begin(), result.failure.diagnosis.end());
  return all;
}

}  // namespace ulpscope::measure
