#include "measure/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <utility>

#include <random>
#include "core/float_environment.hpp"
#include "core/own_code.hpp"
#include "core/packing.hpp"
#include "measure/criteria.hpp"
#include "measure/diagnosis.hpp"
#include "measure/guard.hpp"
#include "measure/inputs/unmodelled.hpp"
#include "measure/listed_subject.hpp"
#include "measure/subject_text.hpp"
#include "runtime/group_limit.hpp"
#include "runtime/out_of_memory.hpp"

namespace ulpscope::measure {
namespace {

/// The host judges a few million results sooner than a GPU's judge compiles.
SweepOptions with_judge_for(const Demand& demand, SweepOptions options) {
  double inputs = 1;
  for (const Runs& runs : demand.runs) inputs *= total_size(runs);
  const bool is_short = !demand.searches() && std::min(inputs, static_cast<double>(demand.samples)) <= 0x1p22;
  if (options.judge == "auto" && is_short) options.judge = "host";
  return options;
}

Kernels unjudged_kernels(const std::shared_ptr<runtime::Device>& device, const Subject& subject,
                         const Demand& demand, unsigned most_threads = UINT_MAX) {
  Kernels kernels{.subject_device = device, .most_threads = most_threads};
  for (runtime::Kernel& kernel : subject_kernels(*device, subject, demand, most_threads))
    kernels.subjects.push_back(std::make_shared<runtime::Kernel>(std::move(kernel)));
  return kernels;
}

/// A library says nothing of its functions' types, and one that is called wrongly gives nonsense.
std::string type_hint(const Builtin& builtin, unsigned width) {
  if (!builtin.own || builtin.own->library.empty()) return {};
  return fmt::format(
      "so many failures suggest a wrong type. {} was called with {}{}; if it takes another, give --type or "
      "--width",
      builtin.name, width > 1 ? fmt::format("vectors of {} ", width) : "", builtin.format.name);
}

}  // namespace

std::vector<runtime::Kernel> subject_kernels(const runtime::Device& device, const Subject& subject,
                                             const Demand& demand, unsigned most_threads) {
  const Drawing drawing = Selection(subject.builtin.format, demand).drawing();
  std::vector<runtime::Kernel> kernels;
  for (const unsigned width : demand.widths)
    kernels.push_back(subject_kernel(subject, width, drawing, group_size_on(device, most_threads)));
  if (const auto& other = subject.compared)
    kernels.push_back(
        subject_kernel(*other, other->builtin.widths.front(), drawing, group_size_on(device, most_threads)));
  return kernels;
}

ForeseenKernels foresee_kernels(const std::shared_ptr<runtime::Device>& device, const Subject& subject,
                                const spec::Rule& rule, const Demand& demand, const SweepOptions& options) {
  if (ExactSweep::serves(subject, demand)) return {};
  Kernels kernels = unjudged_kernels(device, subject, demand);
  set_judges(kernels, setups_for(subject, rule, demand), with_judge_for(demand, options).judge);
  return {kernels.subjects,
          kernels.judge_device == device ? kernels.for_judging() : std::vector<KernelPointer>()};
}

Sweep::Sweep(std::shared_ptr<runtime::Device> device, Subject subject, spec::Rule rule, Demand demand,
             const SweepOptions& options, const std::shared_ptr<runtime::Profile>& profile)
    : device_(std::move(device)),
      subject_(std::move(subject)),
      rule_(std::move(rule)),
      demand_(std::move(demand)),
      may_fall_back_(options.judge == "auto"),
      early_calls_(subject_, demand_.widths.front()),
      outputs_(subject_.builtin.function->outputs_at(demand_.widths.front())) {
  const DefaultFloatEnvironment environment;
  const Builtin& builtin = subject_.builtin;
  if (std::ranges::any_of(demand_.runs, &Runs::empty) || demand_.samples == 0)
    throw InputError("there is no input to check");
  // Whether the work can be divided was told from the demand as it was given.
  if (!demand_.searches()) demand_.search_seconds = 0;
  if (!demand_.searches()) demand_.search_steps = 0;
  if (const std::optional most = most_by_mpfr(*builtin.function, builtin.format, rule_);
      most && !demand_.insists)
    demand_.samples = std::min(demand_.samples, *most);
  runtime::with_fitting_groups(*device_,
                               [&](unsigned most_threads) { prepare(most_threads, options, profile); });
}

void Sweep::prepare(unsigned most_threads, const SweepOptions& options,
                    const std::shared_ptr<runtime::Profile>& profile) {
  kernels_.clear();
  if (ExactSweep::serves(subject_, demand_)) {
    kernels_.emplace_back(
        device_, std::make_shared<runtime::Kernel>(
                     listed_kernel(subject_, demand_.widths.front(), group_size_on(*device_, most_threads))));
  } else {
    const Kernels subjects = unjudged_kernels(device_, subject_, demand_, most_threads);
    for (const KernelPointer& kernel : subjects.subjects) kernels_.emplace_back(device_, kernel);
    device_->expect(subjects.subjects);
    campaign_ = std::make_unique<Campaign>(subject_, rule_, subjects, demand_,
                                           with_judge_for(demand_, options), profile);
    const Kernels& kernels = campaign_->kernels();
    for (const KernelPointer& kernel : kernels.for_judging())
      kernels_.emplace_back(kernels.judge_device, kernel);
    kernels.judge_device->expect(kernels.for_judging());
  }

  std::vector<std::future<void>> compiling;
  programs_.resize(kernels_.size());
  for (const auto& entry : kernels_) {
    compiling.push_back(std::async(std::launch::async, [&, &program = programs_[compiling.size()]] {
      profile->record("compile " + entry.second->code.name,
                      [&] { program = entry.first->program(*entry.second); });
    }));
  }
  if (campaign_) campaign_->lay_out();
  for (auto& compiled : compiling) compiled.get();
}

std::vector<std::pair<std::string, std::string>> Sweep::sources() const {
  std::vector<std::pair<std::string, std::string>> sources;
  for (const auto& [device, kernel] : kernels_)
    sources.emplace_back(kernel->code.name, device->source(*kernel));
  return sources;
}

Yield Sweep::run_campaign(const Stint& stint, const Progress& progress) {
  Stint own{.part = stint.part, .seconds = stint.seconds};
  if (!stint.bookmark.empty()) unpack(stint.bookmark, own.part.begin, own.bookmark);
  const Leg leg = campaign_->run(own, progress);
  Yield yield{.end = leg.end};
  if (demand_.searches() && (leg.end < Part::whole || !leg.search.empty()))
    yield = {.bookmark = pack(leg.end, leg.search)};

  const std::vector<std::uint64_t> clause_inputs = campaign_->clause_inputs();
  const Runs& unmodelled = campaign_->unmodelled();
  for (std::size_t width = 0; width < demand_.widths.size(); ++width) {
    Measurement& measurement = yield.measurements.emplace_back();
    measurement.width = demand_.widths[width];
    measurement.judge = campaign_->kernels().judge_name;
    measurement.search_steps = leg.search_steps;
    measurement.unbounded_inputs = leg.unbounded_inputs;
    measurement.inputs_digest = campaign_->inputs_digest();
    Count differences = 0;
    for (std::size_t output = 0; output < outputs_.size(); ++output) {
      measurement.add_output(output, leg.findings[output][width]);
      differences += leg.findings[output].back().differing;
    }
    if (subject_.compared) measurement.differences = differences;
    finish(stint, width, clause_inputs, measurement);
    if (demand_.searches() && yield.bookmark.empty() && leg.search_steps == 0)
      measurement.notes.emplace_back("there was no search, since no sample had an error to follow");
    measurement.standing.planned = campaign_->inputs();
    measurement.standing.covers_range = demand_.is_exhaustive() && unmodelled.empty();
    if (!unmodelled.empty())
      measurement.notes.push_back(unmodelled_note(subject_.builtin.format, unmodelled));
  }
  return yield;
}

/// Other programs may hold most of a GPU's memory, and a driver may end long loops early. Neither the length
/// of a batch nor that of a loop changes any result.
Yield Sweep::run_within_limits(const Stint& stint, const Progress& progress) {
  while (true) {
    try {
      return run_campaign(stint, progress);
    } catch (const runtime::OutOfDeviceMemory&) {
      if (!campaign_->shorten_batches()) throw;
    } catch (const UnfinishedKernel&) {
      if (!campaign_->shorten_loops()) throw;
    }
  }
}

Yield Sweep::run_by_mpfr(const Stint& stint, const Progress& progress) {
  if (!exact_) exact_.emplace(device_, subject_, rule_, demand_);
  Yield yield{.measurements = {{.width = demand_.widths.front()}}};
  yield.end = exact_->run(stint, progress, yield.measurements.front());
  finish(stint, 0, exact_->clause_inputs(), yield.measurements.front());
  return yield;
}

std::vector<Inputs> Sweep::some_inputs(std::size_t count) const {
  if (!exact_) return campaign_->some_inputs(count);
  std::vector<Inputs> calls;
  std::mt19937_64 random(demand_.mixed_seed());
  std::ranges::sample(exact_->calls(), std::back_inserter(calls), static_cast<std::ptrdiff_t>(count), random);
  std::ranges::shuffle(calls, random);
  return calls;
}

NeighbourPass& Sweep::neighbours_at(std::size_t width) {
  if (neighbours_.contains(width)) return neighbours_.at(width);
  const Builtin& builtin = subject_.builtin;
  const unsigned lanes = demand_.widths[width];
  std::vector specials = special_calls(*builtin.function, builtin.format, demand_);
  if (exact_) {
    // Only the list's own calls are judged elsewhere, so it gives the first with each special argument.
    const auto found = std::exchange(specials, {});
    for (std::size_t index = 0; index < found.size(); ++index) {
      const std::size_t argument = index * builtin.function->arity() / found.size();
      const auto call = std::ranges::find(exact_->calls(), found[index][argument],
                                          [&](const Inputs& each) { return each[argument]; });
      if (call != exact_->calls().end()) specials.push_back(*call);
    }
  }
  // Each input takes three vectors. A GPU's whole sweep lasts milliseconds, so it can spare fewer.
  const Count planned = exact_ ? exact_->calls().size() : campaign_->inputs();
  const auto size = static_cast<std::size_t>(
      std::clamp<Count>(planned / 512 / lanes, 64, (device_->info().is_gpu ? 1U << 12U : 1U << 16U) / lanes));
  return neighbours_
      .try_emplace(width, device_, subject_, lanes, exact_ ? nullptr : campaign_->kernels().subjects[width],
                   some_inputs(std::max<std::size_t>(size, 1024)), specials, size)
      .first->second;
}

void Sweep::finish(const Stint& stint, std::size_t width, std::span<const std::uint64_t> clause_inputs,
                   Measurement& measurement) {
  const auto add = [&](const Findings& further) {
    measurement.findings.failures += further.failures;
    measurement.findings.raise_champions(further);
  };
  const bool is_first = stint.part.begin == 0 && stint.bookmark.empty();
  if (is_first && measurement.width > 1 && !subject_.builtin.function->is_geometric()) {
    NeighbourPass& pass = neighbours_at(width);
    add(pass.run(rule_));
    measurement.neighbour_inputs = pass.inputs();
  }
  if (width == 0)
    add(settle(standard_of(outputs_.front()),
               early_calls_.varying(device_, [&] { return some_inputs(1024); })));
  // The verdict goes by the whole sweep's clauses, but the count is of this stint.
  const Count unbounded_inputs = std::exchange(measurement.unbounded_inputs, 0);
  conclude(measurement, rule_, subject_.builtin.format, outputs_, clause_inputs);
  measurement.unbounded_inputs = unbounded_inputs;
}

void Sweep::explain_failures(Measurement& measurement) const {
  const Format& format = subject_.builtin.format;
  const Sample& worst = measurement.findings.failure.sample;
  double least_input = std::numeric_limits<double>::infinity();
  // A list need not reach the small inputs at all, so nothing is said of where it passes.
  for (const Run& run : demand_.listed ? Runs() : demand_.runs.front())
    least_input = std::min(least_input, std::abs(format.decode(run.first)));
  measurement.standing.symptoms = symptoms_of(standard_of(outputs_.front()), measurement.findings,
                                              least_input, measurement.standing.is_bounded);
  if (measurement.findings.failures == 0 || worst.cause == FailureKind::varies) return;

  const std::size_t output = measurement.standing.failure.output;
  const std::size_t lanes = worst.output->length > 0 ? 1 : measurement.width;
  const std::vector<Bits> again =
      run_subject_on(device_, subject_, measurement.width, output, std::vector(lanes, worst.inputs));
  const Format own = worst.output->result_format(format);
  const auto repeats = [&](Bits result) {
    return result == worst.result || (!own.is_integer() && own.is_nan(result) && own.is_nan(worst.result));
  };
  if (std::ranges::none_of(again, repeats)) {
    measurement.standing.rerun_notes.push_back(
        fmt::format("run alone, the worst failing input gives {:#x}: the result depends on its neighbours, "
                    "or varies",
                    again[0]));
  } else if (std::ranges::count_if(again, repeats) == 1 && lanes > 1) {
    measurement.standing.rerun_diagnosis.push_back(fmt::format(
        "the worst input fails only in lane {}", std::ranges::find_if(again, repeats) - again.begin()));
  }
}

std::vector<Measurement> Sweep::run(const Progress& progress) { return work({}, progress).measurements; }

Yield Sweep::work(const Stint& stint, const Progress& progress) {
  const DefaultFloatEnvironment environment;
  const Progress tell = progress ? progress : [](double /*fraction*/) {};
  Yield yield;
  try {
    yield = campaign_ ? run_within_limits(stint, tell) : run_by_mpfr(stint, tell);
  } catch (const JudgeMismatch& mismatch) {
    if (!may_fall_back_ || !campaign_ || campaign_->kernels().judge_name != "device") throw;
    campaign_->judge_on_host();
    yield = run_within_limits(stint, tell);
    for (Measurement& measurement : yield.measurements)
      measurement.notes.push_back(fmt::format("judged on the host, since on the device {}", mismatch.what()));
  }
  for (Measurement& measurement : yield.measurements) {
    Standing& standing = measurement.standing;
    standing.first_width = demand_.widths.front();
    const Findings& findings = measurement.findings;
    if (measurement.width != standing.first_width && standing.differing == 0 &&
        findings.failure.sample == yield.measurements.front().findings.failure.sample) {
      standing.symptoms = yield.measurements.front().standing.symptoms;
      standing.rerun_diagnosis = yield.measurements.front().standing.rerun_diagnosis;
    } else if (findings.failures > 0 || (!standing.is_bounded && !findings.outliers.empty())) {
      explain_failures(measurement);
    }
    measurement.exhaustive = standing.covers_range && stint.part.begin == 0 && yield.end == Part::whole;
    measurement.diagnosis = standing.diagnosis(subject_.builtin.format);
    standing.type_hint = type_hint(subject_.builtin, measurement.width);
    std::ranges::move(standing.notes(findings.failures), std::back_inserter(measurement.notes));
  }
  return yield;
}

}  // namespace ulpscope::measure
