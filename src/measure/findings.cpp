#include "measure/findings.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/parallel.hpp"
#include "measure/charting.hpp"
#include "measure/diagnosis.hpp"

namespace ulpscope::measure {
namespace {

void keep_few(std::vector<Witness>& witnesses) {
  if (witnesses.size() > 4 * clues_by_lot) thin_out(witnesses);
}

double multiple_of_bound(double error, double bound) {
  return std::isinf(bound) ? error : error / std::max(bound, 0x1p-200);
}

/// An error that is worth a diagnosis even with no bound.
constexpr double outlier_ulp = 1024;

/// The score for Findings::closest, or a negative one.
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
  if (sample.output->result != Result::real) return FailureKind::integer;
  if (format.is_nan(sample.result)) return FailureKind::nan;
  if (format.is_infinite(sample.result)) return FailureKind::infinite;
  if (std::isinf(error)) return FailureKind::not_special;
  const bool has_own_scale =
      clause.accuracy == spec::Accuracy::absolute || clause.accuracy == spec::Accuracy::relative;
  const bool is_right_in_size =
      error <= (has_own_scale || clause.rounding != Rounding::nearest_even ? 0 : 0.5);
  return format.is_zero(sample.result) && is_right_in_size ? FailureKind::zero_sign : FailureKind::finite;
}

bool demands_the_nearest(const Function& output, const spec::Clause& clause) {
  return output.result != Result::real || (clause.is_rounded() && clause.rounding == Rounding::nearest_even);
}

void add_failure(Findings& findings, const Standard& standard, const spec::Clause& clause,
                 const Sample& sample, double error, double bound) {
  const double score = multiple_of_bound(error, bound);
  findings.failure.offer(score, sample);
  findings.failure_kinds[kind_of_failure(standard.format, clause, sample, error)].offer(score, sample);
  findings.witnesses.push_back(witness_of(standard, sample));
  keep_few(findings.witnesses);
}

double first_size(const Standard& standard, Bits input) {
  return std::abs(standard.function->argument_format(0, standard.format).decode(input));
}

Findings settle_each(const Standard& standard, std::size_t count,
                     const std::function<Sample(std::size_t)>& sample_at) {
  constexpr std::size_t chunk = 16;
  std::vector<Findings> parts((count + chunk - 1) / chunk);
  parallel_for(parts.size(), [&](std::size_t part) {
    for (std::size_t index = part * chunk; index < std::min(count, (part + 1) * chunk); ++index)
      parts[part].add(standard, sample_at(index));
  });
  Findings findings;
  for (const Findings& part : parts) findings.add(part);
  return findings;
}

void offer_champions(Findings& findings, const Findings& other) {
  for (Champion Findings::* champion :
       {&Findings::ulp, &Findings::absolute, &Findings::relative, &Findings::failure, &Findings::closest}) {
    if ((other.*champion).exists())
      (findings.*champion).offer((other.*champion).score, (other.*champion).sample);
  }
  for (const auto& [kind, worst] : other.failure_kinds)
    findings.failure_kinds[kind].offer(worst.score, worst.sample);
  for (const Champion& place : other.worst_cases.places)
    findings.worst_cases.offer(place.score, place.sample);
}

}  // namespace

spec::Assessment assess(const Standard& standard, const Sample& sample) {
  return spec::assess(*standard.rule, *sample.output, standard.format, sample.inputs, sample.result);
}

void Champion::offer(double rival_score, const Sample& rival) {
  if (rival_score >= 0 && yields_to(rival_score, rival.serial)) *this = {rival_score, rival};
}

void Podium::offer(double score, const Sample& rival) {
  if (!yields_to(score, rival.serial)) return;
  const auto same = std::ranges::find_if(places, [&](const Champion& place) {
    return place.sample.inputs == rival.inputs && place.sample.output == rival.output;
  });
  if (same != places.end()) {
    if (!same->yields_to(score, rival.serial)) return;
    places.erase(same);
  }
  const auto next = std::ranges::find_if(
      places, [&](const Champion& place) { return place.yields_to(score, rival.serial); });
  places.insert(next, {score, rival});
  if (places.size() > most_places) places.pop_back();
}

Sample sample_of(const Standard& standard, const Layout& layout, const Tile& tile, std::uint64_t index,
                 Bits result) {
  return {standard.function, tile.inputs.serial + index, layout.selection.inputs(tile.inputs, index),
          result & standard.function->result_format(standard.format).all_bits()};
}

Sample sample_at_peak(const Standard& standard, const Layout& layout, const Tile& tile,
                      const Summary& summary, std::size_t peak) {
  return sample_of(standard, layout, tile, summary.tally.peaks.at(peak).index, summary.results.at(peak));
}

void Findings::add(const Standard& standard, const Layout& layout, const Tile& tile, const Summary& summary) {
  const Tally& tally = summary.tally;
  inputs += tally.judged;
  failures += tally.failures;
  excused += tally.excused;
  const auto at = [&](std::size_t peak) { return sample_at_peak(standard, layout, tile, summary, peak); };
  const auto error_at = [&](std::size_t peak) { return tally.peaks.at(peak).error; };
  const auto offer = [&](Champion& champion, std::size_t peak, double score) {
    if (score >= 0 && champion.yields_to(score, tile.inputs.serial + tally.peaks.at(peak).index))
      champion = {score, at(peak)};
  };
  const Zone& zone = layout.zones[tile.criterion];
  const Criterion& criterion = zone.criterion;
  const spec::Clause& clause = *zone.clause;
  const double bound = std::max(criterion.outward.fail, criterion.inward.fail);
  const double most_ulp = error_at(ulp_peak);
  offer(ulp, ulp_peak, most_ulp);
  if (criterion.absolute != 0) offer(absolute, measured_peak, error_at(measured_peak));
  if (criterion.relative != 0) offer(relative, measured_peak, error_at(measured_peak));
  const std::size_t own_peak = criterion.absolute != 0 || criterion.relative != 0 ? measured_peak : ulp_peak;
  offer(closest, own_peak, closeness(clause, error_at(own_peak), bound));
  if (most_ulp > 0 && worst_cases.yields_to(most_ulp, tile.inputs.serial + tally.peaks[ulp_peak].index))
    worst_cases.offer(most_ulp, at(ulp_peak));
  chart(landscape, standard, layout, tile, tally);

  if (demands_the_nearest(*standard.function, clause) && criterion.trust_passes_only == 0) {
    misrounded += tally.failures;
  } else if (most_ulp > 0.5 + tie_doubt && tally.judged == 1) {
    ++misrounded;
  } else if (most_ulp >= 0.5 - tie_doubt) {
    knows_misrounded = false;
  }
  if (!clause.is_bounded() && most_ulp > outlier_ulp) outliers.push_back(witness_of(standard, at(ulp_peak)));
  if (tally.failures == 0) return;

  const bool is_endless = error_at(failure_peak) == endless_failure;
  add_failure(*this, standard, clause, at(failure_peak), is_endless ? HUGE_VAL : error_at(failure_peak),
              bound);
  // Under a bound of its own, an infinite error is a failure too.
  if (!is_endless && std::isinf(error_at(measured_peak)) && clause.is_bounded() &&
      criterion.derivation == 0) {
    add_failure(*this, standard, clause, at(measured_peak), HUGE_VAL, bound);
    offer(closest, failure_peak, closeness(clause, error_at(failure_peak), bound));
  }
  least_failing = std::min(least_failing, first_size(standard, tile.inputs.axes[0].first));
}

void Findings::add(const Standard& standard, const Sample& sample) {
  add(standard, sample, assess(standard, sample));
}

void Findings::add(const Standard& standard, const Sample& sample, const spec::Assessment& assessment) {
  ++settled;
  if (assessment.outcome == spec::Outcome::excused) {
    ++excused;
    return;
  }
  const spec::Clause& clause = *assessment.clause;
  const double error = std::abs(assessment.error);
  ulp.offer(std::abs(assessment.ulp_error), sample);
  if (clause.accuracy == spec::Accuracy::absolute) absolute.offer(error, sample);
  if (clause.accuracy == spec::Accuracy::relative) relative.offer(error, sample);
  if (assessment.ulp_error != 0) worst_cases.offer(std::abs(assessment.ulp_error), sample);
  chart(landscape, *sample.output, standard.format, assessment);
  const bool fails = assessment.outcome == spec::Outcome::violates;
  const oracle::Box point = clause.limit.is_constant()
                                ? oracle::Box()
                                : oracle::point_of(*sample.output, standard.format, sample.inputs);
  const double bound = clause.allowance(point).high;
  const bool in_steps = clause.measure() == Measure::steps;
  closest.offer(closeness(clause, in_steps ? std::abs(assessment.ulp_error) : error, bound), sample);
  const bool is_off = assessment.ulp_error != 0 && sample.result != assessment.exact.rounded();
  if (demands_the_nearest(*sample.output, clause) ? fails : is_off) ++misrounded;
  if (!clause.is_bounded() && std::abs(assessment.ulp_error) > outlier_ulp) {
    outliers.push_back(witness_of(standard, sample));
    keep_few(outliers);
  }
  if (!fails) return;

  clause.limit.refuse_if_negative(point);
  ++failures;
  add_failure(*this, standard, clause, sample, error, bound);
  least_failing = std::min(least_failing, first_size(standard, sample.inputs[0]));
}

void Findings::add(const Findings& other) {
  inputs += other.inputs;
  failures += other.failures;
  excused += other.excused;
  settled += other.settled;
  differing += other.differing;
  least_failing = std::min(least_failing, other.least_failing);
  witnesses.insert(witnesses.end(), other.witnesses.begin(), other.witnesses.end());
  keep_few(witnesses);
  outliers.insert(outliers.end(), other.outliers.begin(), other.outliers.end());
  keep_few(outliers);
  misrounded += other.misrounded;
  knows_misrounded = knows_misrounded && other.knows_misrounded;
  offer_champions(*this, other);
  landscape.add(other.landscape);
}

void Findings::raise_champions(const Findings& other) {
  offer_champions(*this, other);
  landscape.raise(other.landscape);
}

Findings settle(const Standard& standard, std::span<const Sample> samples) {
  return settle_each(standard, samples.size(), [&](std::size_t index) { return samples[index]; });
}

Findings settle(const Standard& standard, const Layout& layout, std::span<const Tile> tiles,
                std::span<const Undecided> undecided) {
  return settle_each(standard, undecided.size(), [&](std::size_t index) {
    const auto [serial, result] = undecided[index];
    const auto after =
        std::ranges::upper_bound(tiles, serial, {}, [](const Tile& tile) { return tile.inputs.serial; });
    if (after == tiles.begin() || serial - (after - 1)->inputs.serial >= (after - 1)->inputs.count) {
      throw DeviceError("the judge listed an input that it was not given");
    }
    return sample_of(standard, layout, *(after - 1), serial - (after - 1)->inputs.serial, result);
  });
}

bool estimates_agree(double estimate, double exact) {
  const double most = std::ldexp(1.0, infinite_error_exponent);
  estimate = std::min(estimate, most);
  exact = std::min(std::abs(exact), most);
  return std::abs(estimate - exact) <= std::ldexp(1.0, 1 - oracle::slack_bits) + (exact * 0x1p-30);
}

}  // namespace ulpscope::measure
