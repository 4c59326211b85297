#include "check/literal_rows.hpp"

#include <algorithm>

#include "check/own_signature.hpp"
#include "check/portable.hpp"
#include "check/ranges.hpp"
#include "check/record.hpp"
#include "check/sycl_rows.hpp"
#include "check/targets.hpp"
#include "check/venue.hpp"
#include "core/digest.hpp"
#include "core/float_environment.hpp"
#include "core/isolate.hpp"
#include "core/packing.hpp"
#include "core/parallel.hpp"
#include "core/stopwatch.hpp"
#include "measure/listed_subject.hpp"
#include "measure/literals.hpp"
#include "report/json_parts.hpp"
#include "runtime/batch_compiler.hpp"

namespace ulpscope::check {
namespace {

report::Row unmeasured_twin(const report::Row& row) {
  return {.function = row.function,
          .subject = row.subject + std::string(literals_mark),
          .file = row.file,
          .format = row.format,
          .argument_formats = row.argument_formats,
          .width = row.width,
          .range = row.range,
          .spec = row.spec,
          .bound = row.bound,
          .measure = row.measure,
          .asked_by_name = row.asked_by_name,
          .flags = row.flags};
}

std::vector<Inputs> worst_inputs_of(const report::Row& row) {
  std::vector<Inputs> inputs;
  for (const std::optional<report::Case>& worst : {row.worst_failure, row.worst}) {
    if (worst) inputs.push_back(worst->inputs);
  }
  std::ranges::transform(row.worst_cases, std::back_inserter(inputs), &report::Case::inputs);
  return inputs;
}

/// One worker's device, and the calls for each row.
class LiteralBench {
 public:
  LiteralBench(Request asked, std::span<const report::Row> rows, std::uint64_t seed)
      : request_(std::move(asked)), venue_(open_venue(request_)) {
    if (!venue_.device) throw DeviceError(venue_.absence);
    settle_portable_request(request_, venue_);
    book_ = venue_.book_for(request_);
    const Request& request = request_;
    const std::vector targets = targets_on(venue_, request, book_);
    for (const report::Row& row : rows) {
      const auto target = std::ranges::find_if(targets, [&](const Target& each) {
        return subject_at_width(subject_name(request, each.builtin), row.width) == row.subject &&
               each.builtin.format == row.format;
      });
      if (target == targets.end()) throw std::logic_error("a row of constants has no subject");
      const Builtin& builtin = target->builtin;
      measure::Demand demand{.seed = seed};
      for (const measure::Range& range : ranges_for(request, builtin, row.width))
        demand.runs.push_back(range.runs(row.argument_formats[demand.runs.size()]));
      const Function& output = *builtin.function->outputs_at(row.width).front();
      trials_.push_back({measure::subject_on(*venue_.device, builtin, venue_.flags_for(request, book_)),
                         row.width,
                         measure::literal_inputs(output, row.format, demand, worst_inputs_of(row))});
    }
    announce();
  }

  void measure_into(report::Row& row, std::size_t index) const {
    const auto& [subject, own_width, calls] = trials_[index];
    const unsigned width = own_width;
    const spec::Rule rule = rule_for(request_, book_, subject.builtin, &venue_.device->info());
    const measure::Measurement measurement =
        measure::measure_literals(venue_.device, subject, rule, width, calls);
    record(row, measurement);
    const Builtin& builtin = subject.builtin;
    add_commands(row, [&](const Inputs& inputs) {
      return explain_command(request_, builtin, width, venue_.record.id,
                             *builtin.function->outputs_at(width).front(), inputs) +
             " --literals";
    });
    row.inputs_digest = digest_of(pack(calls));
  }

 private:
  struct Trial {
    measure::Subject subject;
    unsigned width = 1;
    std::vector<Inputs> calls;
  };

  void announce() const {
    auto* batching = dynamic_cast<runtime::BatchCompiler*>(venue_.device.get());
    if (batching == nullptr) return;
    std::vector<runtime::Kernel> kernels;
    for (const auto& [subject, width, calls] : trials_) {
      kernels.push_back(measure::literal_kernel(subject, width, calls));
      kernels.push_back(measure::listed_kernel(subject, width, measure::group_size_on(*venue_.device)));
    }
    batching->foresee(std::move(kernels));
  }

  Request request_;
  Venue venue_;
  spec::Book book_;
  std::vector<Trial> trials_;
};

}  // namespace

void check_takes_literals(Language language) {
  if (language == Language::c)
    throw InputError("--literals needs a compiler, and the host back end uses none");
}

std::vector<report::Row> literal_rows(const Request& request, std::span<const report::Row> rows,
                                      Language language, std::uint64_t seed, double timeout,
                                      const std::function<void(const report::Row&)>& listener) {
  std::vector<report::Row> measured;
  std::ranges::copy_if(rows, std::back_inserter(measured), &report::Row::was_measured);

  std::optional<LiteralBench> bench;  // Each worker opens its own.
  const auto task = [&](std::size_t index) {
    const DefaultFloatEnvironment environment;
    const Stopwatch stopwatch;
    report::Row row = unmeasured_twin(measured[index]);
    try {
      if (!bench) bench.emplace(request, measured, seed);
      bench->measure_into(row, index);
    } catch (const std::exception& failure) {
      row.verdict = Verdict::error;
      row.reason = failure.what();
    }
    row.seconds = stopwatch.seconds();
    return report::text_of(report::row_json(row));
  };
  // Compiling is nearly all of the work. SYCL shares that among the cores itself, and each worker takes a
  // context.
  const unsigned workers = language == Language::sycl ? 1 : std::min(thread_count(), 8U);

  std::vector<report::Row> twins;
  const std::string origin = "a worker's row";
  run_isolated(measured.size(), task, {.seconds = timeout, .workers = workers},
               [&](std::size_t index, const Isolated& each) {
                 report::Row twin = unmeasured_twin(measured[index]);
                 twin.reason = "the worker " + each.failure;
                 if (each.failure.empty())
                   twin = report::read_row({report::Json::parse(each.answer), origin});
                 listener(twins.emplace_back(std::move(twin)));
               });
  return twins;
}

}  // namespace ulpscope::check
