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
       {&Findings::ulp, &Findings::absolute, &Findings::relative, &Findings::failure}) {
    if ((other.*champion).exists())
      (findings.*champion).offer((other.*champion).score, (other.*champion).sample);
  }
  for (const Champion& place : other.worst_cases.places)
    findings.worst_cases.offer(place.score, place.sample);
}

}  // namespace

spec::Assessment assess(const Standard& standard, const Sample& sample) {
  return spec::assess(*standard.rule, *sample.output, standard.format, sample.inputs, sample.result);
}

void Champion::offer(double rival_score, const Sample& rival) {
  if (yields_to(rival_score, rival.serial)) *this = {rival_score, rival};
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
  const auto offer = [&](Champion& champion, std::size_t peak, double bound) {
    const auto& [error, index] = tally.peaks.at(peak);
    const double score = multiple_of_bound(error, bound);
    if (error >= 0 && champion.yields_to(score, tile.inputs.serial + index)) {
      champion = {score, sample_at_peak(standard, layout, tile, summary, peak)};
    }
  };
  const Criterion& criterion = layout.zones[tile.criterion].criterion;
  offer(ulp, ulp_peak, 1);
  if (criterion.absolute != 0) offer(absolute, measured_peak, 1);
  if (criterion.relative != 0) offer(relative, measured_peak, 1);
  if (const auto& [error, index] = tally.peaks[ulp_peak];
      error > 0 && worst_cases.yields_to(error, tile.inputs.serial + index)) {
    worst_cases.offer(error, sample_at_peak(standard, layout, tile, summary, ulp_peak));
  }
  chart(landscape, standard, layout, tile, tally);
  if (tally.failures == 0) return;

  offer(failure, failure_peak, std::max(criterion.outward.fail, criterion.inward.fail));
  witnesses.push_back(witness_of(standard, sample_at_peak(standard, layout, tile, summary, failure_peak)));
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
  if (assessment.outcome != spec::Outcome::violates) return;

  ++failures;
  failure.offer(
      multiple_of_bound(
          error, clause.allowance(oracle::point_of(*sample.output, standard.format, sample.inputs)).high),
      sample);
  witnesses.push_back(witness_of(standard, sample));
  keep_few(witnesses);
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
