#include "measure/guard.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/parallel.hpp"
#include "measure/judge/drawing.hpp"

namespace ulpscope::measure {
namespace {

constexpr std::size_t slice_count = 32;
constexpr std::uint64_t slice_length = 8;
constexpr std::uint64_t long_slice_length = 8192;
constexpr std::size_t audited_tiles = 96;

}  // namespace

Guard::Guard(const Output& output, std::size_t number)
    : standard_(output.standard),
      layout_(&output.layout),
      output_(number),
      random_(layout_->selection.seed()) {}

void Guard::mismatch(std::string_view what, const Tile& tile) const {
  throw JudgeMismatch(fmt::format("the judge disagrees with MPFR on {} near the input {:#x}", what,
                                  fmt::join(layout_->selection.inputs(tile.inputs, 0), ", ")));
}

bool Guard::is_open_ended(const Tile& tile) const { return layout_->patches[tile.cell].cell.open_ended != 0; }

void Guard::plant_errors(Rig& rig, std::size_t widths) {
  plant_in_slices(rig);
  plant_in_long_slice(rig);
  if (widths > 1) plant_in_widths(rig, widths);
}

/// Half are drawn by tile and half by input, since the hard cells are the short ones. Each is from another
/// tile.
std::vector<Tile> Guard::random_slices() {
  const std::vector<Tile>& tiles = layout_->tiles;
  const auto serial_of = [](const Tile& tile) { return tile.inputs.serial; };
  std::set<std::size_t> chosen;
  for (std::size_t draw = 0; draw < slice_count; draw += 2) {
    chosen.insert(random_() % tiles.size());
    const std::uint64_t first = serial_of(tiles.front());
    const auto by_input = std::ranges::lower_bound(
        tiles, first + (random_() % (serial_of(tiles.back()) - first + 1)), {}, serial_of);
    chosen.insert(static_cast<std::size_t>(by_input - tiles.begin()));
  }
  std::vector<Tile> slices;
  for (const std::size_t index : chosen) {
    Tile& slice = slices.emplace_back(tiles[index]);
    const std::uint64_t starts = slice.inputs.count - std::min(slice.inputs.count, slice_length) + 1;
    slice.inputs = slice_of(slice.inputs, random_() % starts, slice_length);
  }
  return slices;
}

Bits Guard::spoiled(Bits result, std::size_t kind, const Tile& tile) {
  const Format format = standard_.function->result_format(standard_.format);
  const double bound = std::clamp(layout_->zones[tile.criterion].criterion.inward.fail, 0.0, 1e4);
  switch (kind % (format.is_integer() ? 3 : 6)) {
    case 0: return (result + static_cast<Bits>(bound) + 1) & format.all_bits();
    case 1: return (result - static_cast<Bits>(bound) - 1) & format.all_bits();
    case 2: return result ^ format.sign_bit();
    case 3: return format.is_nan(result) ? 0 : format.quiet_nan();
    case 4: return (result & format.sign_bit()) | (format.min_normal() / 2);  // A device may flush this one.
    default: return result ^ (Bits{1} << (random_() % format.width));
  }
}

/// For each loaded tile.
std::vector<Findings> Guard::judge(Rig& rig) const {
  std::vector<Findings> found;
  rig.judge(output_, [&](std::size_t /*output*/, std::span<const Tile> tiles, const Judgement& judgement) {
    for (std::size_t index = 0; index < tiles.size(); ++index) {
      const Stripe& stripe = tiles[index].inputs;
      std::vector<Undecided> own;
      std::ranges::copy_if(judgement.undecided, std::back_inserter(own),
                           [&](const Undecided& each) { return each.serial - stripe.serial < stripe.count; });
      found.push_back(settle(standard_, *layout_, tiles, own));
      found.back().add(standard_, *layout_, tiles[index], judgement.summaries[index]);
    }
  });
  return found;
}

void Guard::plant_in_slices(Rig& rig) {
  rig.load(tiles_of_one(output_, random_slices()));
  const std::span slices = rig.loaded(output_);
  std::vector<Bits> results = rig.probe_subject();
  std::vector<std::size_t> starts{0};
  for (const Tile& slice : slices) {
    Bits& victim = results[starts.back() + (random_() % slice.inputs.count)];
    victim = spoiled(victim, starts.size(), slice);
    starts.push_back(starts.back() + slice.inputs.count);
  }
  rig.replace_results(results);
  const std::vector<Findings> all_found = judge(rig);

  parallel_for(slices.size(), [&](std::size_t index) {
    const Tile& slice = slices[index];
    Findings expected;
    for (std::uint64_t at = 0; at < slice.inputs.count; ++at) {
      expected.add(standard_, sample_of(standard_, *layout_, slice, at, results[starts[index] + at]));
    }
    const Findings& found = all_found[index];
    if (found.failures != expected.failures || found.excused != expected.excused)
      mismatch("a planted error", slice);
    if (!is_open_ended(slice) && !estimates_agree(std::abs(found.ulp.score), expected.ulp.score)) {
      mismatch("the size of a planted error", slice);
    }
  });
}

/// The other slices are too short to try the judge's long loops.
void Guard::plant_in_long_slice(Rig& rig) {
  const std::vector<Tile>& tiles = layout_->tiles;
  Tile slice = tiles[random_() % tiles.size()];
  for (int draw = 0; draw < 8; ++draw) {
    const Tile& rival = tiles[random_() % tiles.size()];
    if (rival.inputs.count > slice.inputs.count) slice = rival;
  }
  slice.inputs = slice_of(slice.inputs, 0, long_slice_length);
  rig.load(tiles_of_one(output_, {&slice, 1}));
  std::vector<Bits> results = rig.probe_subject();
  const Findings before = judge(rig).front();

  const std::uint64_t index = random_() % slice.inputs.count;
  Findings original;
  original.add(standard_, sample_of(standard_, *layout_, slice, index, results[index]));
  results[index] = spoiled(results[index], random_(), slice);
  Findings planted;
  planted.add(standard_, sample_of(standard_, *layout_, slice, index, results[index]));
  rig.replace_results(results);
  const Findings after = judge(rig).front();

  if (after.failures + original.failures != before.failures + planted.failures)
    mismatch("a planted error", slice);
  if (!is_open_ended(slice) && after.ulp.score < planted.ulp.score &&
      !estimates_agree(std::abs(after.ulp.score), planted.ulp.score)) {
    mismatch("the size of a planted error", slice);
  }
}

/// A width that matches the first is not judged again, so the comparison must see a single wrong bit.
void Guard::plant_in_widths(Rig& rig, std::size_t widths) {
  std::vector<Bits> results(rig.probe_subject().size());
  rig.replace_results(results);
  for (std::size_t width = 1; width < widths; ++width) rig.probe_subject(width);
  results[random_() % results.size()] = 1;
  rig.replace_results(results);
  if (rig.compare()[output_] != 1)
    mismatch("a planted difference between widths", rig.loaded(output_).front());
}

bool Guard::draws(const Tile& tile) const {
  return scramble(tile.inputs.serial, ~layout_->selection.seed()) % layout_->tiles.size() < audited_tiles;
}

void Guard::observe(const Tile& tile, const Summary& summary) {
  if (!draws(tile)) return;
  const Tally& tally = summary.tally;
  const std::scoped_lock lock(claims_mutex_);
  if (tally.peaks[ulp_peak].error >= 0) {
    claims_.push_back({.tile = tile,
                       .sample = sample_at_peak(standard_, *layout_, tile, summary, ulp_peak),
                       .ulp_error = tally.peaks[ulp_peak].error,
                       .is_lower_bound = is_open_ended(tile),
                       .none_fail = tally.failures == 0});
  }
  if (tally.failures > 0) {
    claims_.push_back({.tile = tile,
                       .sample = sample_at_peak(standard_, *layout_, tile, summary, failure_peak),
                       .is_lower_bound = true,
                       .fails = true});
  }
}

void Guard::audit() {
  std::unique_lock lock(claims_mutex_);
  const std::vector<Claim> claims = std::exchange(claims_, {});
  lock.unlock();
  parallel_for(claims.size(), [&](std::size_t index) {
    const Claim& claim = claims[index];
    const spec::Assessment assessment = assess(standard_, claim.sample);
    const bool violates = assessment.outcome == spec::Outcome::violates;
    if (violates ? claim.none_fail : claim.fails) mismatch("a verdict", claim.tile);
    const bool below = claim.is_lower_bound && claim.ulp_error <= std::abs(assessment.ulp_error);
    if (!below && !estimates_agree(claim.ulp_error, assessment.ulp_error)) mismatch("an error", claim.tile);
  });
}

}  // namespace ulpscope::measure
