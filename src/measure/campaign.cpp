#include "measure/campaign.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include <random>
#include "core/digest.hpp"
#include "core/packing.hpp"
#include "core/parallel.hpp"
#include "measure/guard.hpp"
#include "measure/pursuit.hpp"
#include "measure/subject_text.hpp"

namespace ulpscope::measure {
namespace {

/// A GPU needs long launches. On a CPU the results should still be in the cache when the judge reads them,
/// but each output's judge has to wake the threads anew.
std::uint64_t suitable_batch_bytes(const Kernels& kernels, unsigned rigs) {
  const runtime::DeviceInfo& info = kernels.subject_device->info();
  std::uint64_t bytes = std::min<std::uint64_t>((kernels.judges.size() * thread_count()) << 23U, 1U << 28U);
  if (info.is_gpu) bytes = kernels.judge_device == kernels.subject_device ? 1U << 30U : 1U << 27U;
  bytes /= std::uint64_t{rigs} * (kernels.subjects.size() > 1 ? 2 : 1);
  return info.max_buffer_bytes > 0 ? std::min<std::uint64_t>(bytes, info.max_buffer_bytes) : bytes;
}

}  // namespace

std::vector<Setup> setups_for(const Subject& subject, const spec::Rule& rule, const Demand& demand) {
  const Function& function = *subject.builtin.function;
  const Format& format = subject.builtin.format;
  std::vector<Setup> setups;
  for (const Function* output : function.outputs_at()) {
    setups.push_back(setup_for({output, format, &rule}, Selection(format, demand).drawing(),
                               stored_bytes(function, format)));
  }
  return setups;
}

Campaign::Campaign(Subject subject, const spec::Rule& rule, Kernels kernels, Demand demand,
                   SweepOptions options, std::shared_ptr<runtime::Profile> profile)
    : subject_(std::move(subject)),
      kernels_(std::move(kernels)),
      demand_(std::move(demand)),
      options_(std::move(options)),
      profile_(std::move(profile)) {
  options_.tile_length = std::clamp<std::uint64_t>(options_.tile_length, 1, undecided_capacity);
  const Format& format = subject_.builtin.format;
  const std::vector setups = setups_for(subject_, rule, demand_);
  for (const Function* output : subject_.builtin.function->outputs_at())
    outputs_.push_back({{output, format, &rule}, setups[outputs_.size()], {Selection(format, demand_)}});
  set_judges(kernels_, setups, options_.judge);
}

void Campaign::lay_out() {
  std::vector<Standard> standards;
  for (const Output& output : outputs_) standards.push_back(output.standard);
  for (Layout& layout : measure::lay_out(standards, demand_, uncut, *profile_)) {
    const Count laid_out =
        tilings_
            .emplace_back(std::exchange(layout.tiles, {}), layout.selection.drawing(), options_.tile_length)
            .inputs();
    if (laid_out == 0 || static_cast<std::uint64_t>(laid_out) != layout.selection.count())
      throw DeviceError(fmt::format("{} inputs of {} were laid out", laid_out, layout.selection.count()));
    outputs_[tilings_.size() - 1].layout = std::move(layout);
  }
  hold_tiles(0, inputs());
  if (demand_.is_exhaustive() && unmodelled().empty()) return;
  const Selection& selection = outputs_.front().layout.selection;
  inputs_digest_ = digest_of(pack(selection.seed(), selection.stripes()));
}

std::vector<Inputs> Campaign::some_inputs(std::size_t count) const {
  const Selection& selection = outputs_.front().layout.selection;
  const std::vector<Stripe>& stripes = selection.stripes();
  std::mt19937_64 random(selection.seed());
  std::vector<Inputs> calls;
  while (calls.size() < count) {
    // By stripe and by input in turn, since the short stripes hold the rare kinds.
    const auto by_input =
        std::ranges::upper_bound(stripes, random() % std::max<std::uint64_t>(selection.count(), 1), {},
                                 &Stripe::serial) -
        1;
    const Stripe& stripe = calls.size() % 2 == 0 ? *by_input : stripes[random() % stripes.size()];
    Inputs& call = calls.emplace_back(selection.inputs(stripe, random() % stripe.count));
    // A stripe may stand for every call of a box.
    for (std::size_t axis = 0; !selection.drawing().random && axis < call.size(); ++axis)
      call[axis] += random() % stripe.axes.at(axis).span;
  }
  return calls;
}

Campaign::Outputs Campaign::own_outputs() const {
  Outputs outputs;
  for (const Output& output : outputs_) outputs.push_back(&output);
  return outputs;
}

TileLists Campaign::hold_tiles(Count first, Count end) {
  TileLists lists;
  for (Output& output : outputs_) {
    if (held_ != std::pair(first, end)) tilings_[lists.size()].cut(first, end, output.layout.tiles);
    lists.emplace_back(output.layout.tiles);
  }
  held_ = {first, end};
  return lists;
}

std::vector<std::uint64_t> Campaign::clause_inputs() const {
  const Output& first = outputs_.front();
  const std::vector<spec::Clause>& clauses = first.standard.rule->clauses;
  std::vector<std::uint64_t> counts(clauses.size());
  for (const Tile& stretch : tilings_.front().stretches()) {
    auto& count =
        counts[static_cast<std::size_t>(first.layout.zones[stretch.criterion].clause - clauses.data())];
    count += std::min(stretch.inputs.count, UINT64_MAX - count);
  }
  return counts;
}

void Campaign::judge_on_host() {
  crew_.reset();
  set_judges(kernels_, setups_for(subject_, *outputs_.front().standard.rule, demand_), "host");
}

unsigned Campaign::useful_queues() const {
  // A kernel can be timed only while it has the device to itself, and the host's judge takes every thread.
  if (profile_->times_kernels() || kernels_.judge_device != kernels_.subject_device) return 1;
  // Further widths or outputs halve a rig's batch already, and each batch costs calls of the driver.
  unsigned most = runtime::most_queues;
  if (outputs_.size() > 1) most = 5;
  if (kernels_.subjects.size() > 1) most = 4;
  return std::min({most, kernels_.subject_device->info().queues, thread_count()});
}

std::uint64_t Campaign::longest_batch() const {
  if (options_.batch_length > 0) return options_.batch_length;
  return suitable_batch_bytes(kernels_, useful_queues()) /
         (outputs_.size() * outputs_.front().setup.stored_bytes);
}

bool Campaign::shorten_batches() {
  crew_.reset();
  if (longest_batch() <= undecided_capacity) return false;
  options_.batch_length = longest_batch() / 4;
  return true;
}

bool Campaign::shorten_loops() {
  crew_.reset();
  if (kernels_.subject_turns == 1 || subject_.native) return false;
  kernels_.subject_turns = std::max(kernels_.subject_turns / 32, 1U);
  for (std::size_t index = 0; index < kernels_.subjects.size(); ++index) {
    const bool is_own = index < demand_.widths.size();
    const Subject& subject = is_own ? subject_ : *subject_.compared;
    kernels_.subjects[index] = std::make_shared<runtime::Kernel>(subject_kernel(
        subject, is_own ? demand_.widths[index] : subject.builtin.widths.front(),
        outputs_.front().setup.drawing, kernels_.subjects[index]->code.group_size, kernels_.subject_turns));
  }
  return true;
}

std::unique_ptr<Crew> Campaign::build_crew(const Outputs& outputs, const Tiling& tiling) {
  const bool searches = demand_.searches() && !outputs.front()->setup.integer_result;
  const std::uint64_t most = longest_batch();
  const Count padding = 64 * (tiling.stretches().size() + (tiling.inputs() / options_.tile_length));
  const Count needed = searches ? Count{most} * useful_queues() : tiling.inputs() + padding;
  const std::uint64_t longest_tile = searches ? undecided_capacity : options_.tile_length;
  constexpr std::uint64_t guard_room = 1U << 12U;
  const std::uint64_t length =
      std::max(static_cast<std::uint64_t>(std::min<Count>(needed, most)), longest_tile + guard_room);
  const auto make_rig = [this, outputs, length](unsigned queue) {
    return std::make_unique<Rig>(kernels_, outputs, length, queue, profile_);
  };
  const auto rigs = static_cast<unsigned>(std::min<Count>(useful_queues(), (needed + length - 1) / length));
  return std::make_unique<Crew>(outputs, std::max(rigs, 1U), make_rig,
                                kernels_.subject_device->info().is_gpu ? &launch_limit_ : nullptr, profile_);
}

void Campaign::run_guarded(const Outputs& outputs, const TileLists& lists, Crew& crew,
                           const Observer& observer, AllFindings& findings, const Pace& pace) {
  std::map<std::size_t, Guard> guards;
  for (std::size_t output = 0; output < lists.size(); ++output) {
    if (!lists[output].empty()) guards.try_emplace(output, *outputs[output], output);
  }
  const auto trial = [&](Rig& rig) {
    profile_->record("plant errors", [&] {
      for (auto& [output, guard] : guards) guard.plant_errors(rig, kernels_.subjects.size());
    });
  };
  const auto is_heeded = [&](std::size_t output, const Tile& tile, const Summary& summary) {
    return observer.heeds && observer.heeds(output, tile, summary);
  };
  const Observer both{[&](std::size_t output, const Tile& tile, const Summary& summary) {
                        return guards.at(output).draws(tile) || is_heeded(output, tile, summary);
                      },
                      [&](std::size_t output, const Tile& tile, const Summary& summary) {
                        guards.at(output).observe(tile, summary);
                        if (is_heeded(output, tile, summary)) observer.observe(output, tile, summary);
                      }};
  const auto audit = [&] {
    profile_->record("audit", [&] {
      for (auto& [output, guard] : guards) guard.audit();
    });
  };
  crew.run(lists, {trial, both, pace, audit}, findings);
}

void Campaign::sweep(const Stint& stint, const Observer& observer, const Progress& progress, Leg& leg) {
  const Stopwatch stopwatch;
  const Tiling& tiling = tilings_.front();
  const std::vector<Zone>& zones = outputs_.front().layout.zones;
  const Count first = tiling.serial_at(stint.part.begin);
  const auto length = static_cast<double>(tiling.serial_at(stint.part.end) - first);
  Count next = first;
  Count given = 0;
  leg.end = stint.part.end;
  const Pace pace = [&](std::span<const Tile> batch) {
    for (const Tile& tile : batch) {
      given += tile.inputs.count;
      if (!zones[tile.criterion].clause->is_bounded()) leg.unbounded_inputs += tile.inputs.count;
    }
    const Stripe& last = batch.back().inputs;
    next = Count{last.serial} + last.count;
    progress(std::min(static_cast<double>(next - first) / length, 1.0));
    if (stopwatch.seconds() < stint.seconds) return true;
    // Tiles that start between here and the new end are still to be run.
    leg.end = std::min(leg.end, tiling.place_after(last.serial + (last.count - 1)));
    return false;
  };
  while (next < tiling.serial_at(leg.end)) {
    const TileLists lists = hold_tiles(next, tiling.serial_at(leg.end));
    if (lists.front().empty()) break;
    run_guarded(own_outputs(), lists, *crew_, observer, leg.findings, pace);
  }
  for (const std::vector<Findings>& widths : leg.findings) {
    if (widths[0].inputs != given)
      throw DeviceError(fmt::format("{} inputs of {} were judged", widths[0].inputs, given));
  }
}

void Campaign::try_judges(AllFindings& findings) {
  hold_tiles(0, inputs());
  const auto trial = [&](Rig& rig) {
    for (std::size_t output = 0; output < outputs_.size(); ++output)
      Guard(outputs_[output], output).plant_errors(rig, kernels_.subjects.size());
  };
  crew_->run({}, {.trial = trial}, findings);
}

/// A kernel may run to its end and still skip a store. The salt makes such a result nonsense, so it is among
/// the worst. Those are run again, over known fillings.
void Campaign::check_worst_were_written(AllFindings& findings) {
  constexpr double nonsense_ulp = 64;
  std::vector<std::tuple<std::size_t, std::size_t, const Sample*>> suspects;
  for (std::size_t output = 0; output < findings.size(); ++output) {
    for (std::size_t width = 0; width < findings[output].size(); ++width) {
      const Findings& found = findings[output][width];
      if (found.failures > 0) suspects.emplace_back(output, width, &found.failure.sample);
      if (found.ulp.score > nonsense_ulp) suspects.emplace_back(output, width, &found.ulp.sample);
    }
  }
  if (suspects.empty() || subject_.native) return;
  const auto trial = [&](Rig& rig) {
    for (const auto& [output, width, sample] : suspects) {
      Tile tile{.inputs = {.serial = sample->serial, .count = 1}};
      for (std::size_t axis = 0; axis < sample->inputs.size(); ++axis)
        tile.inputs.axes.at(axis) = consecutive(sample->inputs[axis]);
      rig.load(tiles_of_one(output, {&tile, 1}));
      rig.probe_subject(width);
    }
  };
  crew_->run({}, {.trial = trial}, findings);
}

/// Finite results for overflowing values are counted already. Ranking them takes cells that reach further.
void Campaign::rank_overflows(std::size_t output, std::span<const Tile> tiles, AllFindings& findings,
                              const Progress& progress) {
  const auto& [standard, setup, layout] = outputs_[output];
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
  for (const std::uint64_t cell : cells) runs.push_back(layout.patches[cell].run);

  crew_.reset();
  Output further{standard, setup, lay_out_further(standard, layout.selection, runs, uncut)};
  further.layout.tiles = overlap_of(further.layout.tiles, stripes);
  const Tiling tiling(further.layout.tiles, setup.drawing, options_.tile_length);
  Outputs outputs = own_outputs();
  outputs[output] = &further;
  AllFindings ranked(outputs.size(), std::vector<Findings>(kernels_.subjects.size()));
  const Pace pace = [&](std::span<const Tile> /*batch*/) {
    progress(1);
    return true;
  };
  run_guarded(outputs, tiles_of_one(output, further.layout.tiles), *build_crew(outputs, tiling), {}, ranked,
              pace);
  for (std::size_t width = 0; width < kernels_.subjects.size(); ++width)
    findings[output][width].raise_champions(ranked[output][width]);
}

Leg Campaign::run(const Stint& stint, const Progress& progress) {
  const Stopwatch stopwatch;
  if (!crew_) crew_ = build_crew(own_outputs(), tilings_.front());
  Leg leg{.findings = AllFindings(outputs_.size(), std::vector<Findings>(kernels_.subjects.size()))};
  Pursuit pursuit(kernels_, subject_, outputs_, demand_, stint.bookmark);

  std::map<std::size_t, std::vector<Tile>> unranked;
  const auto is_unranked = [&](std::size_t output, const Tile& tile) {
    return outputs_[output].layout.patches[tile.cell].cell.open_ended != 0;
  };
  const Observer observer{[&](std::size_t output, const Tile& tile, const Summary& summary) {
                            return summary.tally.peaks[ulp_peak].error > 0 &&
                                   (pursuit.is_wanted() || is_unranked(output, tile));
                          },
                          [&](std::size_t output, const Tile& tile, const Summary& summary) {
                            if (is_unranked(output, tile)) {
                              unranked[output].push_back(tile);
                            } else {
                              pursuit.score(output, tile, summary.tally);
                            }
                          }};
  const Progress swept = [&](double fraction) {
    progress(pursuit.is_wanted() ? pursuit.fraction() : fraction);
  };
  sweep(stint, observer, swept, leg);

  // A process that has swept nothing has not tried its judges yet.
  if (pursuit.goes_on() && stint.part.size() == 0) try_judges(leg.findings);
  while (pursuit.goes_on() && leg.end == Part::whole) {
    pursuit.step([&](std::size_t output, std::span<const Tile> tiles) {
      crew_->run(tiles_of_one(output, tiles), {.observer = observer}, leg.findings);
    });
    progress(pursuit.fraction());
    if (stopwatch.seconds() >= stint.seconds) break;
  }
  check_worst_were_written(leg.findings);
  leg.search_steps = pursuit.steps();
  if (pursuit.goes_on()) leg.search = pursuit.bookmark();
  for (const auto& [output, tiles] : unranked) rank_overflows(output, tiles, leg.findings, swept);
  return leg;
}

}  // namespace ulpscope::measure
