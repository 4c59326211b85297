#include "check/check_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "check/explain.hpp"
#include "check/literal_rows.hpp"
#include "check/own_signature.hpp"
#include "check/portable.hpp"
#include "check/ranges.hpp"
#include "check/record.hpp"
#include "check/sycl_rows.hpp"
#include "core/cache.hpp"
#include "core/digest.hpp"
#include "core/files.hpp"
#include "core/float_environment.hpp"
#include "core/own_code.hpp"
#include "core/packing.hpp"
#include "core/stopwatch.hpp"
#include "measure/listed_subject.hpp"
#include "oracle/numbers.hpp"
#include "runtime/batch_compiler.hpp"
#include "spec/reach.hpp"

namespace ulpscope::check {

struct CheckRun::Prepared {
  std::vector<report::Row> rows;
  std::shared_ptr<runtime::Profile> profile;
  std::unique_ptr<measure::Sweep> sweep;  ///< Null if the rows are settled already.
  std::vector<runtime::Stage> stages;     ///< As they stood after the last stint.
  bool is_announced = false;
};

namespace {

/// Shares the time that the work takes among the rows, and turns a failure into their verdict.
template <class Work>
void attempt(std::vector<report::Row>& rows, const Work& work) {
  const DefaultFloatEnvironment environment;
  const Stopwatch stopwatch;
  try {
    work();
  } catch (const std::exception& failure) {
    for (report::Row& row : rows) {
      row.verdict =
          dynamic_cast<const Unsupported*>(&failure) != nullptr ? Verdict::unsupported : Verdict::error;
      row.reason = failure.what();
    }
  }
  for (report::Row& row : rows) row.seconds += stopwatch.seconds() / static_cast<double>(rows.size());
}

/// Stages keep their order, and new ones come last.
std::vector<runtime::Stage> stages_since(const std::vector<runtime::Stage>& before,
                                         std::vector<runtime::Stage> now) {
  for (std::size_t index = 0; index < before.size(); ++index) {
    now[index].calls -= before[index].calls;
    now[index].bytes -= before[index].bytes;
    now[index].seconds -= before[index].seconds;
  }
  return now;
}

/// Empty unless the name is that of a file.
std::string contents_of(const std::string& name) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(name, ignored) ? digest_of(read_whole_file(name).value_or("")) : "";
}

}  // namespace

std::vector<report::Row> JobOutline::blank_rows() const {
  std::vector<report::Row> rows;
  for (const unsigned width : widths) {
    rows.emplace_back(blank).width = width;
    rows.back().subject = subject_at_width(blank.subject, width);
  }
  return rows;
}

CheckRun::CheckRun(std::vector<Request> requests, CheckOptions options)
    : requests_(std::move(requests)), options_(std::move(options)) {
  for (const Request& request : requests_) {
    check_names(request);
    if (request.samples == 0U) throw InputError("--samples must be at least 1");
  }
  venue_ = open_venue(requests_.at(0));
  record_driver(driver_code_, std::exchange(libraries_, loaded_libraries()), venue_.backend->language);
  if (requests_[0].literals) check_takes_literals(venue_.backend->language);
  for (Request& request : requests_) settle_portable_request(request, venue_);
  std::map<Names, std::shared_ptr<const spec::Book>> loaded;
  for (const Request& request : requests_) {
    auto& book = loaded[{request.spec, request.flags, request.max_ulp, request.max_abs, request.max_rel}];
    if (!book) book = std::make_shared<spec::Book>(venue_.book_for(request));
    books_.push_back(book);
    std::size_t most_arguments = 0;
    for (const Target& target : targets_on(venue_, request, *book)) {
      static_cast<void>(ranges_for(request, target.builtin, 1));
      most_arguments = std::max(most_arguments, target.builtin.function->arity());
      add_jobs(books_.size() - 1, target);
    }
    if (request.ranges.size() > most_arguments) {
      throw InputError(
          fmt::format("--range is given once for each argument, and there are only {}", most_arguments));
    }
  }
  for (const Job& job : jobs_) refuse_what_cannot_be_honoured(job);
}

void CheckRun::refuse_what_cannot_be_honoured(const Job& job) const {
  const Request& request = requests_[job.request];
  const Builtin& builtin = job.target.builtin;
  const spec::Book& book = *books_[job.request];
  if (!job.target.missing.empty()) return;
  const Function& output = *builtin.function->outputs_at(job.widths.front()).front();
  const spec::Rule rule = book.stated_rule(*builtin.function, builtin.name, builtin.format);
  std::vector<oracle::Bounds> ranges;
  for (const measure::Range& range : ranges_for(request, builtin, job.widths.front())) {
    const Format format = output.argument_format(ranges.size(), builtin.format);
    ranges.push_back({format.decode(range.low), format.decode(range.high)});
  }
  // A list is held to its own inputs, as they are judged.
  if (!job.listed) spec::refuse_negative_limits(rule, output, builtin.format, ranges);
  if (!job.target.asked_by_name || !measure::most_by_mpfr(*builtin.function, builtin.format, rule)) return;
  constexpr std::uint64_t most_samples = 1U << 22U;
  if (request.samples > most_samples && !request.takes_fewer_samples) {
    throw InputError(fmt::format("MPFR judges each input of {} in {}, so --samples can be at most 2^22",
                                 builtin.function->name, builtin.format.name));
  }
  if (builtin.function->is_slow && (options_.search_seconds > 0 || options_.search_steps > 0))
    throw InputError(
        fmt::format("MPFR judges each input of {}, which is too slow for a search", builtin.function->name));
}

Names CheckRun::notes_on(const Job& job) const {
  const Request& request = requests_[job.request];
  const Builtin& builtin = job.target.builtin;
  const std::size_t arity = builtin.function->arity();
  Names notes;
  if (!request.ranges.empty() && request.ranges.size() < arity) {
    notes.push_back(fmt::format(
        "--range limits only {} of its {} arguments; give it once for each",
        request.ranges.size() == 1 ? "the first" : fmt::format("the first {}", request.ranges.size()),
        arity));
  }
  if (job.target.asked_by_name) return notes;
  const std::optional most = measure::most_by_mpfr(*builtin.function, builtin.format, rule_of(job));
  if (most && request.samples > most && !request.takes_fewer_samples)
    notes.push_back(fmt::format("MPFR judges each input, so it takes {} samples unless it is named", *most));
  if (builtin.function->is_slow && (options_.search_seconds > 0 || options_.search_steps > 0))
    notes.emplace_back("there was no search, since MPFR judges each input");
  return notes;
}

void CheckRun::add_jobs(std::size_t request, const Target& target) {
  const Request& asked = requests_[request];
  const bool is_geometric = target.builtin.function->is_geometric();
  const bool takes_all =
      asked.all_widths || (asked.widths.empty() && (is_geometric || !measure::has_width(target.builtin, 1)));
  std::set<unsigned> widths(asked.widths.begin(), asked.widths.end());
  for (const unsigned width : {1U, 2U, 3U, 4U, 8U, 16U}) {
    if (takes_all && measure::has_width(target.builtin, width)) widths.insert(width);
  }
  if (widths.empty()) widths.insert(1);

  const auto is_first_symbol = [&](const Job& job) {
    return job.request == request && job.target.missing.empty() &&
           job.target.builtin.format == target.builtin.format &&
           job.target.builtin.name != target.builtin.name &&
           job.target.builtin.name == symbols_of(asked).front();
  };
  std::optional<Builtin> compared;
  if (const auto first = asked.symbol.empty() ? jobs_.end() : std::ranges::find_if(jobs_, is_first_symbol);
      first != jobs_.end())
    compared.emplace(first->target.builtin).widths = {first->widths.front()};

  bool shares = false;
  for (const unsigned width : widths) {
    const bool is_offered = measure::has_width(target.builtin, width);
    if (!shares || !is_offered) jobs_.push_back({request, target, {}});
    jobs_.back().widths.push_back(width);
    if (!is_offered && target.missing.empty())
      jobs_.back().target.missing = lacking_width(target.builtin, width);
    shares = is_offered && !target.builtin.function->is_slow && asked.inputs.empty() && !compared;
    if (!jobs_.back().target.missing.empty()) continue;
    if (compared && is_geometric) compared->widths = {width};
    jobs_.back().compared = compared;
    if (asked.inputs.empty()) continue;
    jobs_.back().listed = std::make_shared<std::vector<Inputs>>(
        asked.read_inputs(*target.builtin.function->outputs_at(width).front(), target.builtin.format));
  }
}

Names CheckRun::subjects() const {
  Names names;
  for (const Job& job : jobs_) names.push_back(job.target.builtin.name);
  return names;
}

/// A GPU would sit idle while the host compiles, so later jobs are prepared ahead, as far as memory allows:
/// each width is a compiler at work. On a CPU that gains nothing.
std::size_t CheckRun::prepared_ahead(const Job& job) const {
  if (!is_gpu()) return 0;
  return job.widths.size() > 2 ? 2 : 4;
}

/// A compiler that takes one program at a time must not run out of work while a run of slow rows goes by.
std::size_t CheckRun::jobs_ahead(const Job& job) const {
  constexpr std::size_t compiled_ahead = 40;
  return compiles_in_turn() ? compiled_ahead : prepared_ahead(job);
}

measure::Subject CheckRun::subject_of(const Job& job) const {
  const Names flags = venue_.flags_for(requests_[job.request], *books_[job.request]);
  measure::Subject subject = measure::subject_on(*venue_.device, job.target.builtin, flags);
  if (job.compared)
    subject.compared =
        std::make_shared<measure::Subject>(measure::subject_on(*venue_.device, *job.compared, flags));
  return subject;
}

measure::ForeseenKernels CheckRun::foresee(std::size_t index) const {
  const Job& job = jobs_[index];
  measure::ForeseenKernels kernels;
  if (!job.target.missing.empty() || options_.link_only) return kernels;
  // Whatever goes wrong here does so again when the job is prepared, and is reported then.
  std::vector rows = outline(index).blank_rows();
  attempt(rows, [&] {
    kernels = measure::foresee_kernels(venue_.device, subject_of(job), rule_of(job),
                                       demand_of(job, rows.front()), options_.sweep);
  });
  return kernels;
}

spec::Rule CheckRun::rule_of(const Job& job) const {
  return rule_for(requests_[job.request], *books_[job.request], job.target.builtin,
                  venue_.device ? &venue_.device->info() : nullptr);
}

measure::Demand CheckRun::demand_of(const Job& job, const report::Row& row) const {
  const Request& request = requests_[job.request];
  measure::Demand demand{
      .seed = options_.seed,
      .widths = job.widths,
      .search_seconds = options_.search_seconds,
      .search_steps = options_.search_steps,
      .insists = request.samples && !request.takes_fewer_samples && job.target.asked_by_name,
      .listed = job.listed};
  for (const measure::Range& range : ranges_for(request, job.target.builtin, job.widths.front()))
    demand.runs.push_back(range.runs(row.argument_formats[demand.runs.size()]));
  constexpr std::uint64_t samples_on_a_cpu = 1U << 26U;
  if (request.samples || (!demand.is_exhaustive() && !is_gpu()))
    demand.samples = request.samples.value_or(samples_on_a_cpu);
  return demand;
}

JobOutline CheckRun::outline(std::size_t job_index) const {
  const Job& job = jobs_.at(job_index);
  const Builtin& builtin = job.target.builtin;
  const Request& request = requests_[job.request];
  const std::vector outputs = builtin.function->outputs_at(job.widths.front());
  report::Row row{.function = builtin.function->name,
                  .subject = subject_name(request, builtin),
                  .file = request.source.empty() ? request.library : request.source,
                  .format = builtin.format,
                  .argument_formats = argument_formats(outputs.empty() ? *builtin.function : *outputs.front(),
                                                       builtin.format),
                  .spec = books_[job.request]->name,
                  .asked_by_name = job.target.asked_by_name,
                  .request = job.request};
  for (const measure::Range& range : ranges_for(request, builtin, 1)) {
    const Format& format = row.argument_formats[row.range.size()];
    row.range.push_back({oracle::decimal_text(format, range.low), oracle::decimal_text(format, range.high)});
  }
  std::vector rows{std::move(row)};
  bool searches = false;
  // Whatever goes wrong here does so again when the job is prepared, and is reported then.
  attempt(rows, [&] {
    const spec::Rule rule = rule_of(job);
    std::vector<const spec::Clause*> clauses;
    for (const spec::Clause& clause : rule.clauses) clauses.push_back(&clause);
    describe_rule(rows.front(), clauses);
    searches = job.target.missing.empty() && demand_of(job, rows.front()).searches();
  });
  return {std::move(rows.front()), job.widths, !searches, jobs_ahead(job)};
}

std::string CheckRun::identity() const {
  const report::DeviceRecord& device = venue_.record;
  CacheKey key("check");
  key.add_all({device.backend, device.name, device.driver, device.compiler});
  key.add(fmt::format("{} {} {} {}", options_.seed, options_.search_seconds, options_.search_steps,
                      options_.link_only));
  for (const Request& request : requests_) {
    key.add_all(request.ranges).add_all(split_words(request.flags));
    key.add_all({request.max_ulp, request.max_abs, request.max_rel, contents_of(request.spec),
                 contents_of(request.library),
                 fmt::format("{} {} {} {}", request.samples.value_or(0), request.ftz, request.portable,
                             request.no_fma)});
  }
  for (const Job& job : jobs_) {
    const Builtin& builtin = job.target.builtin;
    if (job.listed) key.add(digest_of(pack(*job.listed)));
    key.add_all(
        {builtin.function->name, builtin.name, builtin.use, builtin.definitions, books_[job.request]->name});
    key.add(fmt::format("{} {} {}", job.request, builtin.format.name, fmt::join(job.widths, ",")));
    if (const auto& own = builtin.own) key.add_all({own->expression, own->source, own->library, own->symbol});
  }
  return digest_of(key.text());
}

CodeRecord CheckRun::code() const {
  CodeRecord record = driver_code_;
  for (const Job& job : jobs_) {
    if (venue_.device && job.target.missing.empty()) record_subject(record, job.target.builtin);
  }
  if (venue_.backend->language == Language::c) record_dependencies(record, libraries_);
  return record;
}

std::shared_ptr<CheckRun::Prepared> CheckRun::prepare(std::size_t index) const {
  const Job& job = jobs_[index];
  auto prepared = std::make_shared<Prepared>();
  prepared->rows = outline(index).blank_rows();
  prepared->profile = std::make_shared<runtime::Profile>(options_.profile);
  attempt(prepared->rows, [&] {
    if (!venue_.device) throw Unsupported(venue_.absence);
    if (!job.target.missing.empty()) throw Unsupported(job.target.missing);
    start_sweep(job, *prepared);
  });
  return prepared;
}

void CheckRun::start_sweep(const Job& job, Prepared& prepared) const {
  runtime::Device& device = *venue_.device;
  measure::Subject subject = subject_of(job);
  for (report::Row& row : prepared.rows) {
    row.flags = subject.builtin.flags;
    if (!options_.link_only) continue;
    measure::compile_listed_kernel(device, subject, row.width);
    row.verdict = Verdict::unbounded;
  }
  if (options_.link_only) return;

  prepared.sweep = std::make_unique<measure::Sweep>(venue_.device, std::move(subject), rule_of(job),
                                                    demand_of(job, prepared.rows.front()), options_.sweep,
                                                    prepared.profile);
}

Piece CheckRun::measure_rows(std::size_t index, Prepared& prepared, const measure::Stint& stint,
                             const measure::Progress& progress) const {
  const Job& job = jobs_[index];
  Piece piece{.job = index, .done = {stint.part}, .rows = prepared.rows};
  for (report::Row& row : prepared.rows) row.seconds = 0;
  if (!prepared.sweep) return piece;

  attempt(piece.rows, [&] {
    measure::Yield yield = prepared.sweep->work(stint, progress);
    piece.done.front().end = yield.end;
    piece.bookmark = std::move(yield.bookmark);
    if (!piece.bookmark.empty()) piece.done.clear();
    for (const measure::Measurement& measurement : yield.measurements) {
      report::Row& row = piece.rows[piece.standings.size()];
      record(row, measurement);
      piece.standings.push_back(measurement.standing);
      std::ranges::move(notes_on(job), std::inserter(row.notes, row.notes.begin()));
      const Builtin& builtin = job.target.builtin;
      add_commands(row, [&](const Inputs& inputs) {
        return explain_command(requests_[job.request], builtin, row.width, venue_.record.id,
                               *builtin.function->outputs_at(row.width).front(), inputs);
      });
    }
    // The last stint of a search completes the job, but counts only its own inputs.
    if (stint.bookmark.empty()) piece.check_count();
  });
  if (options_.profile) {
    const std::vector before = std::exchange(prepared.stages, prepared.profile->stages());
    piece.rows.front().profile = stages_since(before, prepared.stages);
  }
  return piece;
}

void CheckRun::announce_kernels() const {
  auto* batching = dynamic_cast<runtime::BatchCompiler*>(venue_.device.get());
  if (batching == nullptr) return;
  std::vector<runtime::Kernel> kernels;
  for (std::size_t index = 0; index < jobs_.size(); ++index) {
    const Job& job = jobs_[index];
    if (!job.target.missing.empty()) continue;
    // Whatever goes wrong here does so again when the job is prepared, and is reported then.
    std::vector rows = outline(index).blank_rows();
    attempt(rows, [&] {
      add_foreseen_kernels(kernels, *venue_.device, subject_of(job), demand_of(job, rows.front()));
    });
  }
  batching->foresee(std::move(kernels));
}

CheckRun::Session::Session(const CheckRun& run, KernelListener kernel)
    : run_(&run), kernel_(std::move(kernel)) {
  run.announce_kernels();
  if (run.is_gpu()) starting_ = std::async(std::launch::async, [&run] { run.venue_.device->start(); });
  if (run.compiles_in_turn())
    compile_ahead_.emplace(*run.venue_.device, [&run](std::size_t job) { return run.foresee(job); });
}

Piece CheckRun::Session::work(std::size_t job, const measure::Stint& stint,
                              std::span<const std::size_t> upcoming, const measure::Progress& progress) {
  std::erase_if(prepared_, [&](const auto& entry) {
    return entry.first != job && std::ranges::count(upcoming, entry.first) == 0;
  });
  const std::size_t soon = std::min(upcoming.size(), run_->prepared_ahead(run_->jobs_[job]));
  if (compile_ahead_) {
    std::vector jobs{job};
    jobs.insert(jobs.end(), upcoming.begin(), upcoming.end());
    compile_ahead_->look_ahead(jobs, 1 + soon);
  }
  const auto begin = [&](std::size_t index, std::launch when) {
    if (prepared_.contains(index)) return;
    auto programs =
        compile_ahead_ ? compile_ahead_->programs_of(index) : std::shared_future<CompileAhead::Programs>();
    prepared_[index] = std::async(when, [run = run_, index, programs = std::move(programs)] {
      if (programs.valid()) programs.wait();
      return run->prepare(index);
    });
  };
  begin(job, std::launch::deferred);
  for (const std::size_t next : upcoming.first(soon)) begin(next, std::launch::async);

  Prepared& prepared = *prepared_.at(job).get();
  if (prepared.sweep && kernel_ && !std::exchange(prepared.is_announced, true)) {
    const report::Row& row = prepared.rows.front();
    for (const auto& [name, source] : prepared.sweep->sources())
      kernel_(fmt::format("{} of {} {}", name, row.subject, row.format.name), source);
  }
  return run_->measure_rows(job, prepared, stint, progress);
}

bool CheckRun::Session::can_go_on_after(std::size_t job) const {
  runtime::Device* device = run_->venue_.device.get();
  if (prepared_.at(job).get()->sweep) return false;
  if (device == nullptr) return true;
  try {
    std::vector<std::byte> bytes(64);
    const auto memory = device->allocate(bytes);
    device->upload(*memory, bytes);
    device->finish();
    return true;
  } catch (const std::exception&) {
    return false;
  }
}

std::vector<report::Row> CheckRun::run(const Listener& listener) const {
  Session session(*this, listener.kernel);
  std::vector<report::Row> rows;
  for (std::size_t job = 0; job < jobs_.size() && !(listener.should_stop && listener.should_stop()); ++job) {
    const measure::Progress progress = [&](double fraction) {
      if (listener.progress)
        listener.progress(jobs_[job].target.builtin.name,
                          (static_cast<double>(job) + fraction) / static_cast<double>(jobs_.size()));
    };
    progress(0);
    std::vector<std::size_t> upcoming;
    while (upcoming.size() < jobs_ahead(jobs_[job]) && job + 1 + upcoming.size() < jobs_.size())
      upcoming.push_back(job + 1 + upcoming.size());
    for (report::Row& row : session.work(job, {}, upcoming, progress).rows) {
      rows.push_back(std::move(row));
      if (listener.row) listener.row(rows.back());
    }
  }
  return rows;
}

int exit_status(std::span<const report::Row> rows, bool strict) {
  if (std::ranges::count(rows, Verdict::fail, &report::Row::verdict) > 0) return 1;
  const auto is_trouble = [&](const report::Row& row) {
    return row.verdict == Verdict::error || (row.verdict == Verdict::unsupported && row.asked_by_name) ||
           (strict && row.verdict != Verdict::pass);
  };
  return std::ranges::any_of(rows, is_trouble) || std::ranges::none_of(rows, &report::Row::was_measured) ? 3
                                                                                                         : 0;
}

}  // namespace ulpscope::check
