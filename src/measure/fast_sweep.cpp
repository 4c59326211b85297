#include "measure/fast_sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <utility>

#include "core/digest.hpp"
#include "core/packing.hpp"
#include "measure/inputs/unmodelled.hpp"
#include "measure/pipeline/forecast.hpp"
#include "measure/pipeline/guard.hpp"
#include "measure/search/worst_case_search.hpp"
#include "os/parallel.hpp"
#include "os/stopwatch.hpp"
#include "runtime/device.hpp"

namespace ulpscope::measure {
namespace {

/// The host judges a few million results sooner than a GPU's judge compiles.
std::string judge_for(const InputSpec& spec, const std::string& choice) {
  double inputs = 1;
  for (const Runs& runs : spec.runs) inputs *= total_size(runs);
  const bool is_short = !spec.searches() && std::min(inputs, static_cast<double>(spec.samples)) <= 0x1p22;
  return choice == "auto" && is_short ? "host" : choice;
}

}  // namespace

FastSweep::FastSweep(subject::Subjects subjects, spec::Rule rule, InputSpec inputs, SweepOptions options,
                     std::shared_ptr<subject::Subject> compared)
    : Sweep(std::move(subjects), std::move(rule), std::move(inputs), std::move(options), std::move(compared)),
      tile_length_(std::clamp<std::uint64_t>(this->options().tile_length, 1, undecided_capacity)),
      batch_length_(this->options().batch_length),
      outputs_(empty_outputs()),
      first_judges_(judges_on(judge_for(this->inputs(), this->options().judge))) {}

std::vector<Output> FastSweep::empty_outputs() const {
  const Selection selection(contracts().front().argument_format, inputs());
  std::vector<Output> outputs;
  for (const Contract& contract : contracts()) {
    outputs.push_back({contract,
                       config_for(contract, selection.input_mode(), subjects().front()->result_bytes()),
                       {selection}});
    outputs.back().config.uses_filters = options().uses_filters;
  }
  return outputs;
}

JudgeKernels FastSweep::judges_on(const std::string& choice) const {
  std::vector<JudgeConfig> configs;
  for (const Output& output : outputs_) configs.push_back(output.config);
  return {device(), std::move(configs), choice, subjects().size() > 1};
}

std::vector<runtime::KernelPointer> FastSweep::judge_kernels() const {
  return judges().name() == "device" ? judges().all() : std::vector<runtime::KernelPointer>();
}

void FastSweep::choose_inputs() {
  for (Layout& layout : lay_out(contracts(), inputs(), uncut, *options().profile)) {
    const Count laid_out =
        tilings_.emplace_back(std::exchange(layout.tiles, {}), layout.selection.input_mode(), tile_length_)
            .inputs();
    if (laid_out == 0 || static_cast<std::uint64_t>(laid_out) != layout.selection.count())
      throw DeviceError(fmt::format("{} inputs of {} were laid out", laid_out, layout.selection.count()));
    outputs_[tilings_.size() - 1].layout = std::move(layout);
  }
  cut_tiles(0, tilings_.front().inputs());
  const Layout& layout = outputs_.front().layout;
  if (layout.has_balls()) {
    add_ball_shape(outputs_.front().config, contracts().front());
    later_judges_.emplace(judges_on(judge_for(inputs(), options().judge))).compile(*options().profile);
    judges_ = &*later_judges_;
  }
  if (!inputs().is_exhaustive() || !layout.unmodelled.empty())
    inputs_digest_ = digest_of(pack(layout.selection.seed(), layout.selection.stripes()));
}

void FastSweep::for_each_input(const std::function<bool(const Inputs&)>& visit) const {
  std::vector<Tile> tiles;
  for (Count next = 0; next < tilings_.front().inputs();
       next = Count{tiles.back().inputs.serial} + tiles.back().inputs.count) {
    tilings_.front().cut(next, tilings_.front().inputs(), tiles);
    for (const Tile& tile : tiles) {
      for (std::uint64_t index = 0; index < tile.inputs.count; ++index) {
        if (!visit(outputs_.front().layout.selection.inputs(tile.inputs, index))) return;
      }
    }
  }
}

SweepFacts FastSweep::facts() const {
  const Output& first = outputs_.front();
  const std::vector<spec::Clause>& clauses = first.contract.rule->clauses;
  std::vector<std::uint64_t> clause_inputs(clauses.size());
  for (const Tile& stretch : tilings_.front().stretches()) {
    auto& count = clause_inputs[static_cast<std::size_t>(first.layout.zones[stretch.criterion].clause -
                                                         clauses.data())];
    count += std::min(stretch.inputs.count, UINT64_MAX - count);
  }
  SweepFacts all = facts_of(contracts(), clause_inputs);
  all.planned = tilings_.front().inputs();
  all.covers_range = inputs_digest_.empty();
  all.inputs_digest = inputs_digest_;
  return all;
}

std::vector<Inputs> FastSweep::some_inputs(std::size_t count) const {
  const Selection& selection = outputs_.front().layout.selection;
  const std::vector<Stripe>& stripes = selection.stripes();
  std::mt19937_64 random(selection.seed());
  std::vector<Inputs> calls;
  while (calls.size() < count) {
    // Draws a random input and a random stripe in turn, since the short stripes hold the rare kinds of input.
    const auto by_input =
        std::ranges::upper_bound(stripes, random() % std::max<std::uint64_t>(selection.count(), 1), {},
                                 &Stripe::serial) -
        1;
    const Stripe& stripe = calls.size() % 2 == 0 ? *by_input : stripes[random() % stripes.size()];
    Inputs& call = calls.emplace_back(selection.inputs(stripe, random() % stripe.count));
    // A stripe may stand for every call of a box.
    for (std::size_t axis = 0; !selection.input_mode().random && axis < call.size(); ++axis)
      call[axis] += random() % stripe.axes.at(axis).span;
  }
  return calls;
}

FastSweep::Outputs FastSweep::own_outputs() const {
  Outputs outputs;
  for (const Output& output : outputs_) outputs.push_back(&output);
  return outputs;
}

TileLists FastSweep::cut_tiles(Count first, Count end) {
  TileLists lists;
  for (Output& output : outputs_) {
    if (cut_ != std::pair(first, end)) tilings_[lists.size()].cut(first, end, output.layout.tiles);
    lists.emplace_back(output.layout.tiles);
  }
  cut_ = {first, end};
  return lists;
}

unsigned FastSweep::useful_queues() const {
  // A kernel can be timed only while it has the device to itself, and the host's judge takes every thread.
  if (options().profile->times_kernels() || judges().device() != device()) return 1;
  // Further widths or outputs halve a batch already, and each batch costs calls of the driver.
  unsigned most = runtime::most_queues;
  if (outputs_.size() > 1) most = 5;
  if (subjects().size() > 1) most = 4;
  // While one batch is with the function and the judge, the next waits and a third gets its inputs.
  if (subjects().front()->takes_whole_batches()) most = subjects().size() > 1 ? 1 : 3;
  return std::min({most, device()->info().queues, thread_count()});
}

/// A GPU needs long launches. On a CPU the results should still be in the cache when the judge reads them,
/// but each output's judge has to wake the threads anew.
std::uint64_t FastSweep::longest_batch() const {
  if (batch_length_ > 0) return batch_length_;
  const runtime::DeviceInfo& info = device()->info();
  if (info.is_gpu && subjects().front()->takes_whole_batches())
    return subjects().front()->array_lengths().back();
  std::uint64_t bytes = std::min<std::uint64_t>((outputs_.size() * thread_count()) << 23U, 1U << 28U);
  if (info.is_gpu) bytes = judges().device() == device() ? 1U << 30U : 1U << 27U;
  bytes /= std::uint64_t{useful_queues()} * (subjects().size() > 1 ? 2 : 1);
  if (info.max_buffer_bytes > 0) bytes = std::min<std::uint64_t>(bytes, info.max_buffer_bytes);
  return bytes / (outputs_.size() * outputs_.front().config.stored_bytes);
}

/// Other programs may hold most of a GPU's memory, a driver may end long loops early, and a device's compiler
/// may break the judge. None of these remedies changes any result.
bool FastSweep::adapt_to(const DeviceError& error, Names& notes) {
  pipeline_.reset();
  if (dynamic_cast<const runtime::OutOfDeviceMemory*>(&error) != nullptr &&
      longest_batch() > undecided_capacity) {
    batch_length_ = longest_batch() / 4;
    return true;
  }
  if (dynamic_cast<const subject::UnfinishedKernel*>(&error) != nullptr)
    return std::ranges::count_if(subjects(), &subject::Subject::shorten_loops) > 0;
  if (dynamic_cast<const JudgeMismatch*>(&error) == nullptr || options().judge != "auto" ||
      judges().name() != "device")
    return false;
  judges_ = &later_judges_.emplace(judges_on("host"));
  notes.push_back(fmt::format("judged on the host, since on the device {}", error.what()));
  return true;
}

std::unique_ptr<BatchPipeline> FastSweep::make_pipeline(const Outputs& outputs, const Tiling& tiling) {
  const bool searches = inputs().searches() && !outputs.front()->config.integer_result;
  const std::uint64_t most = longest_batch();
  const Count padding = 64 * (tiling.stretches().size() + (tiling.inputs() / tile_length_));
  const Count needed = searches ? Count{most} * useful_queues() : tiling.inputs() + padding;
  const std::uint64_t longest_tile = searches ? undecided_capacity : tile_length_;
  constexpr std::uint64_t guard_room = 1U << 12U;
  const std::uint64_t length =
      std::max(static_cast<std::uint64_t>(std::min<Count>(needed, most)), longest_tile + guard_room);
  const auto make_runner = [this, outputs, length](unsigned queue) {
    return std::make_unique<BatchRunner>(subjects(), judges(), outputs, length, queue, options().profile);
  };
  const auto runners =
      static_cast<unsigned>(std::min<Count>(useful_queues(), (needed + length - 1) / length));
  return std::make_unique<BatchPipeline>(outputs, std::max(runners, 1U), make_runner,
                                         device()->info().is_gpu ? &launch_limit_ : nullptr,
                                         options().profile);
}

void FastSweep::run_guarded(const Outputs& outputs, const TileLists& lists, BatchPipeline& pipeline,
                            const Observer& observer, Results& results,
                            const BatchPipeline::BatchHook& before_next) {
  std::map<std::size_t, Guard> guards;
  for (std::size_t output = 0; output < lists.size(); ++output) {
    if (!lists[output].empty()) guards.try_emplace(output, *outputs[output]);
  }
  const auto plant_errors = [&](BatchRunner& runner) {
    options().profile->record("plant errors", [&] {
      for (auto& [output, guard] : guards) guard.plant_errors(runner, subjects().size());
    });
  };
  const auto is_selected = [&](std::size_t output, const Tile& tile, const Summary& summary) {
    return observer.selects && observer.selects(output, tile, summary);
  };
  const Observer both{[&](std::size_t output, const Tile& tile, const Summary& summary) {
                        return guards.at(output).draws(tile) || is_selected(output, tile, summary);
                      },
                      [&](std::size_t output, const Tile& tile, const Summary& summary) {
                        guards.at(output).observe(tile, summary);
                        if (is_selected(output, tile, summary)) observer.observe(output, tile, summary);
                      }};
  const auto audit = [&] {
    options().profile->record("audit", [&] {
      for (auto& [output, guard] : guards) guard.audit();
    });
  };
  pipeline.run(lists, {plant_errors, both, before_next, audit}, results);
}

std::uint64_t FastSweep::sweep_range(InputRange range, double seconds, const Observer& observer,
                                     const Progress& progress, Results& results) {
  const Stopwatch stopwatch;
  const Tiling& tiling = tilings_.front();
  const std::vector<Zone>& zones = outputs_.front().layout.zones;
  const Count first = tiling.serial_at(range.begin);
  const auto length = static_cast<double>(tiling.serial_at(range.end) - first);
  Count next = first;
  Count given = 0;
  Count unbounded = 0;
  const auto before_next = [&](std::span<const Tile> batch) {
    for (const Tile& tile : batch) {
      given += tile.inputs.count;
      if (!zones[tile.criterion].clause->is_bounded()) unbounded += tile.inputs.count;
    }
    const Stripe& last = batch.back().inputs;
    next = Count{last.serial} + last.count;
    progress(std::min(static_cast<double>(next - first) / length, 1.0));
    if (stopwatch.seconds() < seconds) return true;
    // A range can end only at certain places, so the tiles up to the next such place must still run.
    range.end = std::min(range.end, tiling.place_after(last.serial + (last.count - 1)));
    return false;
  };
  while (next < tiling.serial_at(range.end)) {
    const TileLists lists = cut_tiles(next, tiling.serial_at(range.end));
    if (lists.front().empty()) break;
    run_guarded(own_outputs(), lists, *pipeline_, observer, results, before_next);
  }
  for (PartialResult& result : results) {
    if (result.inputs != given || result.results != given * outputs_.size())
      throw DeviceError(fmt::format("{} inputs of {} were judged", result.results / outputs_.size(), given));
    result.unbounded_inputs = unbounded;
  }
  return range.end;
}

void FastSweep::forecast_mpfr(Results& results) {
  constexpr Count least_inputs = 1U << 20U;
  if (!options().warn || tilings_.front().inputs() < least_inputs || has_forecast_) return;
  const auto run = [&](BatchRunner& runner) {
    forecast(outputs_.front(), tilings_.front(), runner, options().warn);
  };
  pipeline_->run({}, {.first = run}, results);
  has_forecast_ = true;
}

void FastSweep::test_judges(Results& results) {
  cut_tiles(0, tilings_.front().inputs());
  const auto plant_errors = [&](BatchRunner& runner) {
    for (const Output& output : outputs_) Guard(output).plant_errors(runner, subjects().size());
  };
  pipeline_->run({}, {.first = plant_errors}, results);
}

/// A kernel may run to its end and still skip a store. The salt turns the stale result into nonsense, which
/// then ranks among the worst. So the worst inputs run again, in a buffer with known contents.
void FastSweep::check_worst_were_written(Results& results) {
  constexpr double nonsense_ulp = 64;
  std::vector<std::pair<std::size_t, const Sample*>> suspects;
  for (std::size_t width = 0; width < results.size(); ++width) {
    if (results[width].failures > 0) suspects.emplace_back(width, &results[width].failure.sample);
    if (results[width].ulp.score > nonsense_ulp) suspects.emplace_back(width, &results[width].ulp.sample);
  }
  const auto probe = [&](BatchRunner& runner) {
    for (const auto& [width, sample] : suspects) {
      Tile tile{.inputs = {.serial = sample->serial, .count = 1}};
      for (std::size_t axis = 0; axis < sample->inputs.size(); ++axis)
        tile.inputs.axes.at(axis) = consecutive(sample->inputs[axis]);
      runner.load(tiles_of_one(sample->output, {&tile, 1}));
      runner.probe_subject(width);
    }
  };
  if (!suspects.empty()) pipeline_->run({}, {.first = probe}, results);
}

/// Finds the size of the error for finite results that should have overflowed. The sweep has counted them,
/// but its cells stop too early to measure them.
void FastSweep::rank_overflows(std::size_t output, std::span<const Tile> tiles, Results& results,
                               const Progress& progress) {
  const auto& [contract, config, layout] = outputs_[output];
  std::set<std::uint64_t> cells;
  std::vector<Stripe> stripes;
  for (const Tile& tile : tiles) {
    cells.insert(tile.cell);
    stripes.push_back(tile.inputs);
  }
  // A tile is listed once for each width whose results differ.
  std::ranges::sort(stripes, {}, &Stripe::serial);
  stripes.erase(std::ranges::unique(stripes, {}, &Stripe::serial).begin(), stripes.end());
  Runs runs;
  for (const std::uint64_t cell : cells) runs.push_back(layout.patches[cell].run);

  pipeline_.reset();
  Output further{contract, config, lay_out_further(contract, layout.selection, runs, uncut)};
  further.layout.tiles = overlap_of(further.layout.tiles, stripes);
  const Tiling tiling(further.layout.tiles, config.input_mode, tile_length_);
  Outputs outputs = own_outputs();
  outputs[output] = &further;
  Results ranked(results.size());
  const auto before_next = [&](std::span<const Tile> /*batch*/) {
    progress(1);
    return true;
  };
  run_guarded(outputs, tiles_of_one(output, further.layout.tiles), *make_pipeline(outputs, tiling), {},
              ranked, before_next);
  for (std::size_t width = 0; width < results.size(); ++width) results[width].add_errors(ranked[width]);
}

WorkDone FastSweep::main_pass(const WorkItem& item, const Progress& progress) {
  const Stopwatch stopwatch;
  if (!pipeline_) pipeline_ = make_pipeline(own_outputs(), tilings_.front());
  WorstCaseSearch search(*subjects().front(), outputs_, tilings_, inputs(), judges().name() == "device");
  if (item.search) search.restore(*item.search);

  std::map<std::size_t, std::vector<Tile>> unranked;
  const auto is_unranked = [&](std::size_t output, const Tile& tile) {
    return outputs_[output].layout.patches[tile.cell].cell.open_ended != 0;
  };
  const Observer observer{[&](std::size_t output, const Tile& tile, const Summary& summary) {
                            return summary.tally.peaks[ulp_peak].error > 0 &&
                                   (search.is_wanted() || is_unranked(output, tile));
                          },
                          [&](std::size_t output, const Tile& tile, const Summary& summary) {
                            is_unranked(output, tile) ? unranked[output].push_back(tile)
                                                      : search.score(output, tile, summary.tally);
                          }};
  const Progress swept = [&](double fraction) {
    progress(search.is_wanted() ? search.fraction() : fraction);
  };
  const InputRange range{item.search ? item.search->samples_end : item.range.begin, item.range.end};
  WorkDone done{.results = Results(subjects().size())};
  forecast_mpfr(done.results);
  done.end = sweep_range(range, item.seconds, observer, swept, done.results);

  // A process that has swept nothing has not tested its judges yet.
  if (search.goes_on() && range.size() == 0) test_judges(done.results);
  while (search.goes_on() && done.end == InputRange::whole) {
    search.step([&](std::size_t output, std::span<const Tile> tiles) {
      pipeline_->run(tiles_of_one(output, tiles), {.observer = observer}, done.results);
    });
    progress(search.fraction());
    if (stopwatch.seconds() >= item.seconds) break;
  }
  check_worst_were_written(done.results);
  for (const auto& [output, tiles] : unranked) rank_overflows(output, tiles, done.results, swept);
  if (inputs().searches() && (done.end < InputRange::whole || search.goes_on()))
    done.search = search.state(std::exchange(done.end, 0));

  PartialResult shared{.search_steps = search.steps(), .judge = judges().name()};
  if (compares()) shared.differences = done.results.back().differing;
  if (inputs().searches() && !done.search && search.steps() == 0)
    shared.notes.emplace_back("there was no search, since no sample had an error to follow");
  if (const Runs& unmodelled = outputs_.front().layout.unmodelled; !unmodelled.empty())
    shared.notes.push_back(unmodelled_note(contracts().front().argument_format, unmodelled));
  done.results.resize(width_count());
  for (PartialResult& result : done.results) result.add(shared);
  return done;
}

}  // namespace ulpscope::measure
