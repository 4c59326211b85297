#include "measure/results/recording.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "measure/results/diagnosis.hpp"
#include "os/parallel.hpp"

namespace ulpscope::measure {
namespace {

double multiple_of_bound(double error, double bound) {
  return std::isinf(bound) ? error : error / std::max(bound, 0x1p-200);
}

/// An error that is worth a diagnosis even with no bound.
constexpr double outlier_ulp = 1024;

/// The score for PartialResult::closest, or a negative one.
double closeness(const spec::Clause& clause, double error, double bound) {
  if (!std::isfinite(error) || error < 0 || clause.accuracy == spec::Accuracy::prescribed) return -1;
  if (clause.is_bounded() && clause.inherited_from.empty())
    return std::clamp(multiple_of_bound(error, bound), 0x1p-800, std::numeric_limits<double>::max());
  return (clause.is_bounded() ? 0x1p-900 : 0x1p-902) * (1 + (std::log2(1 + error) / 1024));
}

/// From the result and its error on the rule's scale.
FailureKind kind_of_failure(const Format& format, const spec::Clause& clause, const Sample& sample,
                            double error) {
  if (sample.cause) return *sample.cause;
  if (format.is_integer()) return FailureKind::integer;
  if (format.is_nan(sample.result)) return FailureKind::nan;
  if (format.is_infinite(sample.result)) return FailureKind::infinite;
  if (std::isinf(error)) return FailureKind::not_special;
  const bool is_right_in_size =
      error <= (clause.has_own_scale() || clause.rounding != Rounding::nearest_even ? 0 : 0.5);
  return format.is_zero(sample.result) && is_right_in_size ? FailureKind::zero_sign : FailureKind::finite;
}

bool demands_the_nearest(const Function& output, const spec::Clause& clause) {
  return (output.result != Result::real && !output.is_conversion()) ||
         (clause.is_rounded() && clause.rounding == Rounding::nearest_even);
}

void add_misrounded(PartialResult& result, std::uint64_t count) {
  if (result.misrounded) *result.misrounded += count;
}

void add_failure(PartialResult& result, const Contract& contract, const spec::Clause& clause,
                 const Sample& sample, double error, double bound) {
  const double score = multiple_of_bound(error, bound);
  result.failure.add(score, sample);
  result.failure_kinds[kind_of_failure(contract.signature.result, clause, sample, error)].add(score, sample);
  add_samples(result.failure_samples, std::array{failure_sample_of(contract, sample)});
}

double first_size(const Contract& contract, Bits input) {
  return std::abs(contract.signature.arguments.front().decode(input));
}

PartialResult settle_each(const Contract& contract, std::size_t count,
                          const std::function<Sample(std::size_t)>& sample_at) {
  const std::size_t chunk = std::max<std::size_t>(16, count / 1024);
  std::vector<PartialResult> parts((count + chunk - 1) / chunk);
  parallel_for(parts.size(), [&](std::size_t part) {
    for (std::size_t index = part * chunk; index < std::min(count, (part + 1) * chunk); ++index) {
      const Sample sample = sample_at(index);
      record_sample(parts[part], contract, sample, assess(contract, sample));
    }
  });
  PartialResult sum;
  for (const PartialResult& part : parts) sum.add(part);
  return sum;
}

}  // namespace

spec::Assessment assess(const Contract& contract, const Sample& sample) {
  return spec::assess(*contract.rule, *contract.function, contract.signature, sample.inputs, sample.result);
}

Sample sample_of(const Contract& contract, const Layout& layout, const Tile& tile, std::uint64_t index,
                 Bits result) {
  return {contract.output, tile.inputs.serial + index, layout.selection.inputs(tile.inputs, index),
          result & contract.signature.result.all_bits()};
}

Sample sample_at_peak(const Contract& contract, const Layout& layout, const Tile& tile,
                      const Summary& summary, std::size_t peak) {
  return sample_of(contract, layout, tile, summary.tally.peaks.at(peak).index, summary.results.at(peak));
}

void count_results(PartialResult& result, const Contract& contract, std::uint64_t count) {
  result.results += count;
  if (contract.output == 0) result.inputs += count;
}

void record_tile(PartialResult& result, const Contract& contract, const Layout& layout, const Tile& tile,
                 const Summary& summary) {
  const Tally& tally = summary.tally;
  count_results(result, contract, tally.judged);
  result.failures += tally.failures;
  result.excused += tally.excused;
  const auto at = [&](std::size_t peak) { return sample_at_peak(contract, layout, tile, summary, peak); };
  const auto error_at = [&](std::size_t peak) { return tally.peaks.at(peak).error; };
  const auto serial_at = [&](std::size_t peak) { return tile.inputs.serial + tally.peaks.at(peak).index; };
  // A sample is made only where it is kept.
  const auto add = [&](WorstCase& worst, std::size_t peak, double score) {
    if (worst.is_beaten_by(score, serial_at(peak), contract.output)) worst = {score, at(peak)};
  };
  const Zone& zone = layout.zones[tile.criterion];
  const Criterion& criterion = zone.criterion;
  const spec::Clause& clause = *zone.clause;
  const double bound = bound_of(criterion);
  const double most_ulp = error_at(ulp_peak);
  add(result.ulp, ulp_peak, most_ulp);
  if (criterion.absolute != 0) add(result.absolute, measured_peak, error_at(measured_peak));
  if (criterion.relative != 0) add(result.relative, measured_peak, error_at(measured_peak));
  const std::size_t own_peak = has_own_scale(criterion) ? measured_peak : ulp_peak;
  add(result.closest, own_peak, closeness(clause, error_at(own_peak), bound));
  if (most_ulp > 0 && result.worst_cases.admits(most_ulp, serial_at(ulp_peak), contract.output))
    result.worst_cases.add({most_ulp, at(ulp_peak)});
  add_region(result.error_profile, contract, layout, tile, tally);

  if (demands_the_nearest(*contract.function, clause) && criterion.trust_passes_only == 0) {
    add_misrounded(result, tally.failures);
  } else if (most_ulp > 0.5 + tie_doubt && tally.judged == 1) {
    add_misrounded(result, 1);
  } else if (result.misrounded &&
             (most_ulp >= 0.5 - tie_doubt || contract.range().rounding != Rounding::nearest_even)) {
    result.misrounded.reset();
  }
  if (!clause.is_bounded() && most_ulp > outlier_ulp)
    add_samples(result.outliers, std::array{failure_sample_of(contract, at(ulp_peak))});
  if (tally.failures == 0) return;

  const bool is_infinite = error_at(failure_peak) == judge::infinite_failure;
  add_failure(result, contract, clause, at(failure_peak), is_infinite ? HUGE_VAL : error_at(failure_peak),
              bound);
  // Under a bound of its own, an infinite error is a failure too.
  if (!is_infinite && std::isinf(error_at(measured_peak)) && clause.is_bounded() &&
      criterion.derivation == 0) {
    add_failure(result, contract, clause, at(measured_peak), HUGE_VAL, bound);
    add(result.closest, failure_peak, closeness(clause, error_at(failure_peak), bound));
  }
  result.least_failing = std::min(result.least_failing, first_size(contract, tile.inputs.axes[0].first));
}

void record_sample(PartialResult& result, const Contract& contract, const Sample& sample,
                   const spec::Assessment& assessment) {
  ++result.settled;
  if (assessment.outcome == spec::Outcome::excused) {
    ++result.excused;
    return;
  }
  const spec::Clause& clause = *assessment.clause;
  const double error = std::abs(assessment.error);
  const double ulp_error = std::abs(assessment.ulp_error);
  result.ulp.add(ulp_error, sample);
  if (clause.accuracy == spec::Accuracy::absolute) result.absolute.add(error, sample);
  if (clause.accuracy == spec::Accuracy::relative) result.relative.add(error, sample);
  if (ulp_error > 0 && result.worst_cases.admits(ulp_error, sample.serial, sample.output))
    result.worst_cases.add({ulp_error, sample});
  add_region(result.error_profile, contract, assessment);
  const bool fails = assessment.outcome == spec::Outcome::violates;
  const oracle::Box point = clause.limit.is_constant() ? oracle::Box() : contract.point(sample.inputs);
  const double bound = clause.accuracy == spec::Accuracy::mixed ? 1 : clause.allowance(point).high;
  result.closest.add(closeness(clause, clause.has_own_scale() ? error : ulp_error, bound), sample);
  const bool is_off = ulp_error != 0 && sample.result != assessment.exact.rounded();
  if (demands_the_nearest(*contract.function, clause) ? fails : is_off) add_misrounded(result, 1);
  // Beside another mode, the count would say nothing.
  if (assessment.range && assessment.range->rounding != Rounding::nearest_even) result.misrounded.reset();
  if (!clause.is_bounded() && ulp_error > outlier_ulp)
    add_samples(result.outliers, std::array{failure_sample_of(contract, sample)});
  if (!fails) return;

  clause.limit.refuse_if_negative(point);
  ++result.failures;
  add_failure(result, contract, clause, sample, error, bound);
  result.least_failing = std::min(result.least_failing, first_size(contract, sample.inputs[0]));
}

PartialResult settle(const Contract& contract, std::span<const Sample> samples) {
  return settle_each(contract, samples.size(), [&](std::size_t index) { return samples[index]; });
}

PartialResult settle(const Contract& contract, const Layout& layout, std::span<const Tile> tiles,
                     std::span<const Undecided> undecided) {
  return settle_each(contract, undecided.size(), [&](std::size_t index) {
    const auto [serial, result] = undecided[index];
    const auto after =
        std::ranges::upper_bound(tiles, serial, {}, [](const Tile& tile) { return tile.inputs.serial; });
    if (after == tiles.begin() || serial - (after - 1)->inputs.serial >= (after - 1)->inputs.count) {
      throw DeviceError("the judge listed an input that it was not given");
    }
    return sample_of(contract, layout, *(after - 1), serial - (after - 1)->inputs.serial, result);
  });
}

bool estimates_agree(double estimate, double exact) {
  const double most = std::ldexp(1.0, infinite_error_exponent);
  estimate = std::min(estimate, most);
  exact = std::min(std::abs(exact), most);
  return std::abs(estimate - exact) <= std::ldexp(1.0, 1 - oracle::slack_bits) + (exact * 0x1p-30);
}

}  // namespace ulpscope::measure
