#include "measure/campaign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <set>
#include <utility>

#include "core/packing.hpp"
#include "core/parallel.hpp"
#include "measure/guard.hpp"
#include "measure/inputs/unmodelled.hpp"
#include "measure/search.hpp"
#include "measure/subject_text.hpp"

namespace ulpscope::measure {
namespace {

/// A GPU needs long launches. On a CPU the results should still be in the cache when the judge reads them.
std::uint64_t suitable_batch_bytes(const Kernels& kernels, unsigned rigs) {
  const runtime::DeviceInfo& info = kernels.subject_device->info();
  std::uint64_t bytes = std::min<std::uint64_t>(std::uint64_t{thread_count()} << 23U, 1U << 28U);
  if (info.is_gpu) bytes = kernels.judge_device == kernels.subject_device ? 1U << 30U : 1U << 27U;
  bytes /= std::uint64_t{rigs} * (kernels.subjects.size() > 1 ? 2 : 1);
  return info.max_buffer_bytes > 0 ? std::min<std::uint64_t>(bytes, info.max_buffer_bytes) : bytes;
}

/// Under an absolute bound the largest errors in ULP are where the value cancels, and say nothing of the
/// rule.
Search::Peak search_score(const Criterion& criterion, const Tally& tally) {
  const bool has_own_measure = criterion.absolute != 0 || criterion.relative != 0;
  const double bound = std::max(criterion.outward.fail, criterion.inward.fail);
  if (!has_own_measure || !(bound > 0)) return tally.peaks[ulp_peak];
  return {tally.peaks[measured_peak].error / bound, tally.peaks[measured_peak].index};
}

}  // namespace

Campaign::Campaign(const Standard& standard, std::size_t output, Subject subject, Kernels kernels,
                   Demand demand, SweepOptions options, std::shared_ptr<runtime::Profile> profile)
    : standard_(standard),
      output_(output),
      subject_(std::move(subject)),
      kernels_(std::move(kernels)),
      demand_(std::move(demand)),
      options_(std::move(options)),
      profile_(std::move(profile)),
      layout_{Selection(standard.format, demand_)},
      setup_(setup_for(standard, layout_.selection.drawing(),
                       stored_bytes(*subject_.builtin.function, standard.format))) {
  options_.tile_length = std::clamp<std::uint64_t>(options_.tile_length, 1, undecided_capacity);
  if (setup_.integer_result) demand_.search_seconds = 0;
  if (setup_.integer_result) demand_.search_steps = 0;
  add_judge(kernels_, setup_, options_.judge);
}

void Campaign::lay_out() {
  layout_ = measure::lay_out(standard_, demand_, uncut, *profile_);
  tiling_ = Tiling(std::exchange(layout_.tiles, {}), layout_.selection.drawing(), options_.tile_length);
  if (inputs() == 0 || static_cast<std::uint64_t>(inputs()) != layout_.selection.count())
    throw DeviceError(fmt::format("{} inputs of {} were laid out", inputs(), layout_.selection.count()));
  hold_tiles(0, inputs());
}

void Campaign::hold_tiles(Count first, Count end) {
  if (held_ != std::pair(first, end)) layout_.tiles = tiling_.tiles(first, end);
  held_ = {first, end};
}

std::vector<std::uint64_t> Campaign::clause_inputs() const {
  const std::vector<spec::Clause>& clauses = standard_.rule->clauses;
  std::vector<std::uint64_t> counts(clauses.size());
  for (const Tile& stretch : tiling_.stretches()) {
    auto& count = counts[static_cast<std::size_t>(layout_.zones[stretch.criterion].clause - clauses.data())];
    count += std::min(stretch.inputs.count, UINT64_MAX - count);
  }
  return counts;
}

Runs Campaign::unmodelled() const { return unmodelled_runs(demand_.runs.front(), layout_.patches); }

void Campaign::judge_on_host() {
  release();
  add_judge(kernels_, setup_, "host");
}

void Campaign::share_device(unsigned outputs) {
  if (std::exchange(sharers_, outputs) != outputs) release();
}

unsigned Campaign::useful_queues() const {
  // A kernel can be timed only while it has the device to itself, and the host's judge takes every thread.
  if (profile_->times_kernels() || kernels_.judge_device != kernels_.subject_device) return 1;
  // Further widths halve a rig's batch already.
  const unsigned most = runtime::most_queues / (kernels_.subjects.size() > 1 ? 2 : 1);
  return std::min({most, kernels_.subject_device->info().queues, thread_count()});
}

std::uint64_t Campaign::longest_batch() const {
  return options_.batch_length > 0 ? options_.batch_length
                                   : suitable_batch_bytes(kernels_, useful_queues()) / setup_.stored_bytes;
}

bool Campaign::shorten_batches() {
  release();
  if (longest_batch() <= undecided_capacity) return false;
  options_.batch_length = longest_batch() / 4;
  return true;
}

std::unique_ptr<Crew> Campaign::build_crew(const Layout& layout, const Tiling& tiling) const {
  const bool searches = demand_.searches();
  const std::uint64_t most = longest_batch();
  const Count padding = 64 * (tiling.stretches().size() + (tiling.inputs() / options_.tile_length));
  const Count needed = searches ? Count{most} * most_rigs() : tiling.inputs() + padding;
  const std::uint64_t longest_tile = searches ? undecided_capacity : options_.tile_length;
  constexpr std::uint64_t guard_room = 1U << 12U;
  const std::uint64_t length =
      std::max(static_cast<std::uint64_t>(std::min<Count>(needed, most)), longest_tile + guard_room);
  const auto first_queue = static_cast<unsigned>(output_ % sharers_) * most_rigs();
  const auto make_rig = [this, &layout, length, first_queue](unsigned queue) {
    return std::make_unique<Rig>(kernels_, setup_, layout, output_, length, first_queue + queue, profile_);
  };
  const auto rigs = static_cast<unsigned>(std::min<Count>(most_rigs(), (needed + length - 1) / length));
  return std::make_unique<Crew>(standard_, layout, std::max(rigs, 1U), make_rig, profile_);
}

void Campaign::run_guarded(const Layout& layout, Crew& crew, const Observer& observe,
                           std::vector<Findings>& findings, const Pace& pace) {
  Guard guard(standard_, layout);
  const auto trial = [&](Rig& rig) {
    profile_->record("plant errors", [&] { guard.plant_errors(rig, findings.size()); });
  };
  const auto observe_both = [&](const Tile& tile, const Summary& summary) {
    guard.observe(tile, summary);
    observe(tile, summary);
  };
  const auto audit = [&] { profile_->record("audit", [&] { guard.audit(); }); };
  crew.run(layout.tiles, {trial, observe_both, pace, audit}, findings);
}

void Campaign::sweep(const Stint& stint, const Observer& observe, const Progress& progress, Leg& leg) {
  const Stopwatch stopwatch;
  const Count first = tiling_.serial_at(stint.part.begin);
  const auto length = static_cast<double>(tiling_.serial_at(stint.part.end) - first);
  Count next = first;
  Count given = 0;
  leg.end = stint.part.end;
  const Pace pace = [&](std::span<const Tile> batch) {
    for (const Tile& tile : batch) {
      given += tile.inputs.count;
      if (!layout_.zones[tile.criterion].clause->is_bounded()) leg.unbounded_inputs += tile.inputs.count;
    }
    const Stripe& last = batch.back().inputs;
    next = Count{last.serial} + last.count;
    progress(std::min(static_cast<double>(next - first) / length, 1.0));
    if (stopwatch.seconds() < stint.seconds) return true;
    // Tiles that start between here and the new end are still to be run.
    leg.end = std::min(leg.end, tiling_.place_after(last.serial + (last.count - 1)));
    return false;
  };
  while (next < tiling_.serial_at(leg.end)) {
    hold_tiles(next, tiling_.serial_at(leg.end));
    if (layout_.tiles.empty()) break;
    run_guarded(layout_, *crew_, observe, leg.findings, pace);
  }
  if (leg.findings[0].inputs != given)
    throw DeviceError(fmt::format("{} inputs of {} were judged", leg.findings[0].inputs, given));
}

/// Finite results for overflowing values are counted already. Ranking them takes cells that reach further.
void Campaign::rank_overflows(std::span<const Tile> tiles, std::vector<Findings>& findings,
                              const Progress& progress) {
  std::set<std::uint64_t> cells;
  std::vector<Stripe> stripes;
  for (const Tile& tile : tiles) {
    cells.insert(tile.cell);
    stripes.push_back(tile.inputs);
  }
  // Each width that differs has given its tiles again.
  std::ranges::sort(stripes, {}, &Stripe::serial);
  stripes.erase(std::ranges::unique(stripes, {}, &Stripe::serial).begin(), stripes.end());
  Runs runs;
  for (const std::uint64_t cell : cells) runs.push_back(layout_.patches[cell].run);

  release();
  Layout further = lay_out_further(standard_, layout_.selection, runs, uncut);
  further.tiles = overlap_of(further.tiles, stripes);
  const Tiling tiling(further.tiles, further.selection.drawing(), options_.tile_length);
  std::vector<Findings> ranked(findings.size());
  const Pace pace = [&](std::span<const Tile> /*batch*/) {
    progress(1);
    return true;
  };
  run_guarded(further, *build_crew(further, tiling), [](const Tile&, const Summary&) {}, ranked, pace);
  for (std::size_t width = 0; width < findings.size(); ++width)
    findings[width].raise_champions(ranked[width]);
}

Leg Campaign::run(const Stint& stint, const Progress& progress) {
  const Stopwatch stopwatch;
  if (!crew_) crew_ = build_crew(layout_, tiling_);
  const bool searches = demand_.searches();
  Leg leg{.findings = std::vector<Findings>(kernels_.subjects.size())};
  // A walk is planned on the host, where it would hold up a device that judges.
  const bool on_device = kernels_.judge_name == "device";
  std::optional<Scout> scout;
  if (searches && !on_device && Scout::serves(setup_))
    scout.emplace(kernels_.subject_device, subject_, demand_.widths.front(), output_, setup_, layout_);
  Search search(layout_, on_device ? 1U << 27U : 1U << 22U, scout ? &*scout : nullptr);
  double seconds_searched = 0;
  if (!stint.bookmark.empty()) unpack(stint.bookmark, leg.search_steps, seconds_searched, search);

  std::vector<Tile> unranked;
  const Observer observe = [&](const Tile& tile, const Summary& summary) {
    const double error = summary.tally.peaks[ulp_peak].error;
    if (error <= 0) return;
    if (layout_.patches[tile.cell].cell.open_ended != 0) {
      unranked.push_back(tile);
    } else if (searches) {
      search.score(tile, search_score(layout_.zones[tile.criterion].criterion, summary.tally));
    }
  };
  const auto searched = [&] {
    return demand_.search_steps > 0
               ? static_cast<double>(leg.search_steps) / static_cast<double>(demand_.search_steps)
               : seconds_searched / demand_.search_seconds;
  };
  const Progress swept = [&](double fraction) { progress(searches ? searched() : fraction); };
  sweep(stint, observe, swept, leg);

  bool goes_on = searches && searched() < 1;
  if (goes_on && stint.part.size() == 0) {
    // This process may not have tried its judge yet.
    hold_tiles(0, inputs());
    const auto trial = [&](Rig& rig) { Guard(standard_, layout_).plant_errors(rig, leg.findings.size()); };
    crew_->run({}, {.trial = trial}, leg.findings);
  }
  while (goes_on && leg.end == Part::whole) {
    const Stopwatch step;
    const std::vector<Tile> tiles = search.next_step();
    crew_->run(tiles, {.observe = observe}, leg.findings);
    seconds_searched += step.seconds();
    if (!tiles.empty()) ++leg.search_steps;
    goes_on = !tiles.empty() && searched() < 1;
    progress(std::min(searched(), 1.0));
    if (stopwatch.seconds() >= stint.seconds) break;
  }
  if (goes_on) leg.search = pack(leg.search_steps, seconds_searched, search);
  if (!unranked.empty()) rank_overflows(unranked, leg.findings, swept);
  return leg;
}

}  // namespace ulpscope::measure
