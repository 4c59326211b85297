#include "measure/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <future>
#include <utility>

#include "core/float_environment.hpp"
#include "core/packing.hpp"
#include "measure/criteria.hpp"
#include "measure/diagnosis.hpp"
#include "measure/guard.hpp"
#include "measure/inputs/tuples.hpp"
#include "measure/inputs/unmodelled.hpp"
#include "measure/listed_subject.hpp"
#include "measure/subject_text.hpp"
#include "runtime/group_limit.hpp"
#include "runtime/out_of_memory.hpp"

namespace ulpscope::measure {
namespace {

/// Inputs are counted once, with the first output.
void add_output(Measurement& measurement, std::size_t output, const Findings& findings) {
  measurement.standing.judged += findings.inputs;
  measurement.findings.add(findings);
  if (output > 0) measurement.findings.inputs -= findings.inputs;
}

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

}  // namespace

std::vector<runtime::Kernel> subject_kernels(const runtime::Device& device, const Subject& subject,
                                             const Demand& demand, unsigned most_threads) {
  const Drawing drawing = Selection(subject.builtin.format, demand).drawing();
  std::vector<runtime::Kernel> kernels;
  for (const unsigned width : demand.widths)
    kernels.push_back(subject_kernel(subject, width, drawing, group_size_on(device, most_threads)));
  return kernels;
}

ForeseenKernels foresee_kernels(const std::shared_ptr<runtime::Device>& device, const Subject& subject,
                                const spec::Rule& rule, const Demand& demand, const SweepOptions& options) {
  if (subject.builtin.function->is_slow) return {};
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
      outputs_(subject_.builtin.function->outputs_at(demand_.widths.front())) {
  const DefaultFloatEnvironment environment;
  const Builtin& builtin = subject_.builtin;
  if (std::ranges::any_of(demand_.runs, &Runs::empty) || demand_.samples == 0)
    throw InputError("there is no input to check");
  // Whether the work can be divided was told from the demand as it was given.
  if (!demand_.searches()) demand_.search_seconds = 0;
  if (!demand_.searches()) demand_.search_steps = 0;
  // The fast judge follows a formula in doubles, which cannot tell for f64. MPFR then has to settle most
  // inputs.
  constexpr std::uint64_t most_for_mpfr = 1U << 18U;
  const auto is_inherited = [](const spec::Clause& clause) { return !clause.inherited_from.empty(); };
  if (builtin.format == f64 && std::ranges::any_of(rule_.clauses, is_inherited))
    demand_.samples = std::min(demand_.samples, most_for_mpfr);
  runtime::with_fitting_groups(*device_,
                               [&](unsigned most_threads) { prepare(most_threads, options, profile); });
}

void Sweep::prepare(unsigned most_threads, const SweepOptions& options,
                    const std::shared_ptr<runtime::Profile>& profile) {
  kernels_.clear();
  if (subject_.builtin.function->is_slow) {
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
    for (std::size_t output = 0; output < outputs_.size(); ++output)
      add_output(measurement, output, leg.findings[output][width]);
    conclude(measurement, rule_, subject_.builtin.format, outputs_, clause_inputs);
    // The verdict goes by the whole sweep's clauses, but the count is of this stint.
    measurement.unbounded_inputs = leg.unbounded_inputs;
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
  const Stopwatch stopwatch;
  const Format& format = subject_.builtin.format;
  Measurement measurement{.width = demand_.widths.front(), .judge = "mpfr"};
  const std::vector<Inputs> calls = list_tuples(*outputs_.front(), format, demand_);
  std::vector<const spec::Clause*> clauses;
  std::vector<std::uint64_t> clause_inputs(rule_.clauses.size());
  for (const Inputs& inputs : calls) {
    clauses.push_back(&rule_.clause_at(oracle::point_of(*outputs_.front(), format, inputs)));
    ++clause_inputs[static_cast<std::size_t>(clauses.back() - rule_.clauses.data())];
  }

  const auto call_at = [&](std::uint64_t place) {
    return static_cast<std::size_t>(Count{calls.size()} * place / Part::whole);
  };
  constexpr std::size_t calls_at_once = 1U << 13U;
  const std::uint64_t step = Part::whole / (1 + (calls.size() / calls_at_once));
  std::uint64_t place = stint.part.begin;
  do {
    const std::size_t first = call_at(place);
    place = std::min(place + step, stint.part.end);
    const std::span taken = std::span(calls).subspan(first, call_at(place) - first);
    const std::vector<Inputs> some(taken.begin(), taken.end());
    for (std::size_t output = 0; output < outputs_.size() && !some.empty(); ++output) {
      const std::vector<Bits> results = run_subject_on(device_, subject_, measurement.width, output, some);
      std::vector<Sample> samples;
      for (const Inputs& inputs : some)
        samples.push_back({outputs_[output], first + samples.size(), inputs, results[samples.size()]});
      Findings findings = settle(standard_of(outputs_[output]), samples);
      findings.inputs = some.size();
      add_output(measurement, output, findings);
    }
    progress(static_cast<double>(place - stint.part.begin) / static_cast<double>(stint.part.size()));
  } while (place < stint.part.end && stopwatch.seconds() < stint.seconds);

  conclude(measurement, rule_, format, outputs_, clause_inputs);
  const std::span judged = std::span(clauses).subspan(call_at(stint.part.begin), measurement.findings.inputs);
  measurement.unbounded_inputs = std::ranges::count(judged, false, &spec::Clause::is_bounded);
  measurement.standing.planned = calls.size();
  return {.measurements = {std::move(measurement)}, .end = place};
}

void Sweep::explain_failures(Measurement& measurement) const {
  const Format& format = subject_.builtin.format;
  const Sample& worst = measurement.findings.failure.sample;
  double least_input = std::numeric_limits<double>::infinity();
  for (const Run& run : demand_.runs.front())
    least_input = std::min(least_input, std::abs(format.decode(run.first)));
  measurement.standing.symptoms =
      symptoms_of(standard_of(outputs_.front()), measurement.findings, least_input);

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
    if (measurement.width != standing.first_width && standing.differing == 0) {
      standing.symptoms = yield.measurements.front().standing.symptoms;
      standing.rerun_diagnosis = yield.measurements.front().standing.rerun_diagnosis;
    } else if (measurement.findings.failures > 0) {
      explain_failures(measurement);
    }
    measurement.exhaustive = standing.covers_range && stint.part.begin == 0 && yield.end == Part::whole;
    measurement.diagnosis = standing.diagnosis(subject_.builtin.format);
    std::ranges::move(standing.notes(), std::back_inserter(measurement.notes));
  }
  return yield;
}

}  // namespace ulpscope::measure
