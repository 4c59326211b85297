// The C interface of the Python package. A run takes its requests as JSON, works on a thread of its own, and
// gives a result file's text.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <cfenv>
#include <nlohmann/json.hpp>
#include <numeric>

#include "backends/host/adapters.hpp"
#include "check/session.hpp"
#include "exchange.hpp"
#include "os/float_environment.hpp"
#include "report/json.hpp"

namespace ulpscope::python {
namespace {

using Json = nlohmann::json;

class Callable final : public BatchFunction {
 public:
  Callable(Exchange& exchange, std::uint64_t number) : exchange_(&exchange), number_(number) {}

  std::byte* allocate(std::size_t /*argument*/, std::size_t count) override {
    return static_cast<std::byte*>(exchange_->ask({Message::Kind::allocate, number_, count}));
  }

  void call(Arrays arguments, std::size_t count, const std::function<void(Arrays)>& take) override {
    Message request{Message::Kind::call, number_, count};
    std::ranges::copy(arguments, request.arguments.begin());
    exchange_->ask_for_results(request, [&](const std::byte* results) { take(std::array{results}); });
  }

 private:
  Exchange* exchange_;
  std::uint64_t number_;
};

/// A device keeps what it has compiled. It is never closed, since its driver may be gone when Python exits.
std::shared_ptr<runtime::Device> kept_device(const std::string& name) {
  static std::mutex mutex;
  static auto& devices = *new std::map<std::string, std::shared_ptr<runtime::Device>>();
  const std::scoped_lock lock(mutex);
  std::shared_ptr<runtime::Device>& device = devices[name];
  if (!device) device = backends::open_device(name);
  return device;
}

/// JSON has no infinity, so a double comes as its bits.
double double_of(const Json& bits) { return std::bit_cast<double>(bits.get<std::uint64_t>()); }

void add_bounds(check::Request& request, const Json& given) {
  using enum check::Bound::Kind;
  for (const auto& [kind, name] : {std::pair(max_ulp, "max_ulp"),
                                   {max_abs, "max_abs"},
                                   {max_rel, "max_rel"},
                                   {atol, "atol"},
                                   {rtol, "rtol"}}) {
    try {
      if (given.contains(name))
        request.bounds.push_back({kind, oracle::Limit(given[name].get<std::string>())});
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", name, error.what()));
    }
  }
}

void choose_reference(check::Request& request, const Json& given) {
  request.reference = given.at("reference");
  const bool is_a_word = request.reference.size() > 2 &&
                         request.reference.find_first_of(" ()+-*/^.") == std::string::npos &&
                         std::isalpha(request.reference.front()) != 0;
  const Function& function =
      is_a_word ? function_named(request.reference) : check::reference_function(request);
  if (function.arguments != std::string(function.arity(), 'r') ||
      function.arity() > Message().arguments.size() || function.result != Result::real ||
      !function.outputs.empty())
    throw InputError(fmt::format("{} does not give one real from one to three reals", function.name));
  if (function.is_conversion()) request.names = {std::exchange(request.reference, {})};
  if (!given.contains("derivative_by")) return;
  if (function.is_conversion()) throw InputError("convert has no gradient to check");
  const auto names = std::span(argument_names).first(function.arity());
  const std::string by = given["derivative_by"];
  if (std::ranges::count(names, by) == 0)
    throw InputError(fmt::format("{} has no argument {}", function.name, by));
  const bool is_name = find_function(function.name) != nullptr;
  request.reference =
      fmt::format("derivative({}, {})",
                  is_name ? fmt::format("{}({})", function.name, fmt::join(names, ", ")) : function.name, by);
}

class Run {
 public:
  explicit Run(std::string settings)
      : thread_([this, settings = std::move(settings)] { answer(settings); }) {}

  void serve(Message& message) {
    exchange_.serve(message);
    message.fraction = fraction_;
  }

  /// Stops the run unless it has ended.
  const std::string& outcome() {
    exchange_.cancel();
    if (thread_.joinable()) thread_.join();
    return outcome_;
  }

 private:
  void answer(const std::string& settings) {
    const auto refuse = [&](std::string_view kind, const std::exception& failure) {
      outcome_ = Json{{"error", kind}, {"text", failure.what()}}.dump(-1, ' ', false,
                                                                      Json::error_handler_t::replace);
    };
    const DefaultFloatEnvironment environment;
    try {
      outcome_ = report::to_json(results_of(Json::parse(settings)));
    } catch (const InputError& failure) {
      refuse("input", failure);
    } catch (const Unsupported& failure) {
      refuse("unsupported", failure);
    } catch (const std::exception& failure) {
      refuse("device", failure);
    }
    exchange_.finish();
  }

  check::Request request_of(const Json& settings, const Json& given) {
    check::Request request{.types = {settings.at("type")},
                           .saturates = settings.value("saturate", false),
                           .takes_fewer_samples = settings.value("quick", false),
                           .opened = kept_device(settings.at("device")),
                           .spec = settings.value("spec", ""),
                           .finite = settings.value("finite", false),
                           .ftz = settings.value("ftz", false)};
    if (settings.contains("to")) request.result_types = {settings["to"]};
    if (settings.contains("rounding"))
      request.rounding = rounding_named(settings["rounding"].get<std::string>());
    if (settings.contains("samples")) request.samples = settings["samples"];
    for (const Json& ends : given.at("ranges"))
      request.ranges.emplace_back(std::array{double_of(ends.at(0)), double_of(ends.at(1))});
    add_bounds(request, settings);
    choose_reference(request, given);
    for (const Json& name : given.at("names"))
      request.batch_functions.emplace_back(name, std::make_shared<Callable>(exchange_, callables_++));
    return request;
  }

  report::Results results_of(const Json& settings) {
    std::vector<check::Request> requests;
    for (const Json& given : settings.at("checks")) requests.push_back(request_of(settings, given));
    const check::CheckRun run(std::move(requests),
                              {.seed = settings.value("seed", std::uint64_t{0}),
                               .search_seconds = settings.value("search", 0.0),
                               .search_steps = settings.value("search_steps", std::uint64_t{0}),
                               .sweep = {.judge = settings.value("judge", "auto")},
                               .profile = settings.value("profile", false)});
    const auto warn = [&](const std::string& text) {
      exchange_.ask({.kind = Message::Kind::warn, .text = text.c_str()});
    };
    check::Session session(run, {.warning = warn});
    report::Results results{
        .version = ULPSCOPE_VERSION, .seed = run.options().seed, .device = run.choice().record};
    const std::size_t jobs = run.jobs().size();
    for (std::size_t job = 0; job < jobs; ++job) {
      exchange_.throw_if_cancelled();
      std::vector<std::size_t> upcoming(std::min(run.jobs()[job].outline.jobs_ahead, jobs - job - 1));
      std::iota(upcoming.begin(), upcoming.end(), job + 1);
      const check::JobProgress done = session.work(job, {}, upcoming, [&](double fraction) {
        exchange_.throw_if_cancelled();
        fraction_ = (static_cast<double>(job) + fraction) / static_cast<double>(jobs);
      });
      results.rows.push_back(done.reported_rows().front());
    }
    return results;
  }

  Exchange exchange_;
  std::uint64_t callables_ = 0;
  std::atomic<double> fraction_ = 0;
  std::string outcome_;
  std::thread thread_;  // Last, since it starts at once.
};

}  // namespace
}  // namespace ulpscope::python

using ulpscope::python::Run;

extern "C" {

void* ulpscope_start(const char* settings) { return new Run(settings); }

void ulpscope_serve(void* run, ulpscope::python::Message* message) {
  static_cast<Run*>(run)->serve(*message);
}

/// The text lasts until the run is released.
const char* ulpscope_outcome(void* run) { return static_cast<Run*>(run)->outcome().c_str(); }

/// The value of bits as a result file has them, in a format that exists.
double ulpscope_decode(const char* name, std::uint64_t bits) {
  const ulpscope::Format format = ulpscope::format_named(name);
  return format.decode(bits >> format.padding);
}

/// For the calling thread, by a name that exists. Gives what ulpscope_restore_rounding() takes.
int ulpscope_set_rounding(const char* name) {
  const int earlier = std::fegetround();
  ulpscope::backends::set_rounding_mode(ulpscope::rounding_named(name));
  return earlier;
}

void ulpscope_restore_rounding(int earlier) { std::fesetround(earlier); }

/// After ulpscope_outcome().
void ulpscope_release(void* run) { delete static_cast<Run*>(run); }
}
