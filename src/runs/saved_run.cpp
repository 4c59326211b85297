#include "runs/saved_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "runs/format1.hpp"
#include "runs/progress_json.hpp"

namespace ulpscope::runs {
namespace {

using report::Json;
using report::JsonCursor;

/// The JSON as text, indented for a place this many levels deep.
std::string nested_text(const Json& json, std::size_t depth) {
  std::string text = report::text_of(json);
  text.pop_back();
  return replace_all(std::move(text), "\n", "\n" + std::string(2 * depth, ' '));
}

/// Adds a last member to the text of an object that is `depth` levels deep.
void add_member(std::string& object, std::size_t depth, std::string_view name, std::string_view value) {
  const std::string margin(2 * depth, ' ');
  object.erase(object.rfind('\n'));
  object += fmt::format(",\n{0}  \"{1}\": {2}\n{0}}}", margin, name, value);
}

std::string array_text(const std::vector<std::string_view>& elements, std::size_t depth) {
  if (elements.empty()) return "[]";
  const std::string margin(2 * depth, ' ');
  return fmt::format("[\n{0}  {1}\n{0}]", margin, fmt::join(elements, ",\n  " + margin));
}

/// The version of the format for unfinished work. Files of format 1 have no version member.
constexpr unsigned run_format = 2;

/// Saves a job's unfinished work. Its rows are in the file's results, and a finished job needs nothing else.
Json work_json(std::size_t job, const JobState& entry, std::size_t rows) {
  Json json{{"job", job}, {"rows", rows}, {"whole", entry.progress.is_whole()}};
  if (!entry.failure.empty()) json["error"] = entry.failure;
  if (!entry.progress.is_whole()) json.update(progress_json(entry.progress));
  return json;
}

JobState read_job(const JsonCursor& json, std::size_t job, std::vector<report::Row> rows) {
  if (json["whole"].flag()) return {.progress = {.job = job, .done = {{}}, .rows = std::move(rows)}};
  JobState entry{read_progress(json, job), json.text_of("error"), std::move(rows)};
  if (entry.progress.is_whole()) json["done"].refuse("unfinished");
  return entry;
}

void check_job(const JsonCursor& json, const JobState& entry) {
  const check::JobProgress& progress = entry.progress;
  const bool has_work = !progress.done.empty() || progress.search;
  if (has_work == progress.rows.empty() || progress.is_error() || (!has_work && entry.headings.empty()))
    json.refuse("consistent with its rows");
}

RunState read_state(const JsonCursor& run, const std::vector<report::Row>& rows) {
  RunState state{.jobs = run["jobs"].count_up_to(UINT32_MAX)};
  const std::optional format = run.find("format");
  if (format && format->count_up_to() != run_format)
    format->refuse("a format that this version of ulpscope knows");
  std::span<const report::Row> left = rows;
  for (const JsonCursor& json : run["work"].elements()) {
    const std::size_t job = json["job"].count_up_to();
    if (job >= state.jobs || (!state.entries.empty() && job <= state.entries.rbegin()->first))
      json["job"].refuse("a later one of the run's jobs");
    const std::span own = left.first(json["rows"].count_up_to(left.size()));
    left = left.subspan(own.size());
    state.entries[job] = (format ? read_job : read_format1_job)(json, job, {own.begin(), own.end()});
    check_job(json, state.entries[job]);
  }
  if (!left.empty()) run["work"].refuse("an account of every row");
  return state;
}

std::string subject_of(const check::JobProgress& progress) {
  return fmt::format("{} {}", progress.rows.front().subject, progress.rows.front().format.name);
}

}  // namespace

Shard Shard::parse(std::string_view text) {
  const auto read = [](std::string_view digits, std::uint64_t& number) {
    const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), number);
    return failure == std::errc() && end == digits.end();
  };
  const std::size_t slash = text.find('/');
  Shard shard;
  if (slash == std::string_view::npos || !read(text.substr(0, slash), shard.index) ||
      !read(text.substr(slash + 1), shard.count) || shard.index >= shard.count ||
      shard.count > measure::InputRange::whole) {
    throw InputError(
        fmt::format("'{}' is no shard: give I/N, with I from 0 to N - 1 and N up to 2^48", text));
  }
  return shard;
}

std::string Shard::text() const { return fmt::format("{}/{}", index, count); }

std::optional<measure::InputRange> Shard::part_of(std::size_t job, bool is_divisible) const {
  if (!is_divisible) return job % count == index ? std::optional(measure::InputRange()) : std::nullopt;
  const auto place = [&](std::uint64_t shard) {
    return static_cast<std::uint64_t>(Count{measure::InputRange::whole} * shard / count);
  };
  return measure::InputRange{place(index), place(index + 1)};
}

std::string RunHeading::difference_from(const RunHeading& other) const {
  const auto device_text = [](const report::DeviceRecord& device) {
    return fmt::format("{} ({}; {}; {})", device.backend, device.name, device.driver, device.compiler);
  };
  if (results.version != other.results.version)
    return fmt::format("it was made by ulpscope {}, not {}", other.results.version, results.version);
  if (identity == other.identity) {
    const std::optional changed = check::changed_code(code, other.code);
    return changed ? *changed + " has changed" : "";
  }
  if (device_text(results.device) != device_text(other.results.device))
    return fmt::format("it was run on {}, not {}", device_text(other.results.device),
                       device_text(results.device));
  if (results.seed != other.results.seed)
    return fmt::format("it has the seed {}, not {}", other.results.seed, results.seed);
  if (arguments == other.arguments) return "a file that the command names has changed";
  return fmt::format("it is of a different command: {}", other.results.command);
}

SavedRun load_run(const std::string& path) {
  auto [results, document] = report::load_with_rest(path, report::Detail::whole);
  const JsonCursor top(document, path);
  SavedRun saved{.heading = {std::move(results)}};
  const std::optional run = top.find("run");
  if (!run)
    throw InputError(
        fmt::format("'{}' is not from 'ulpscope check', so it has no run to go on with or merge", path));
  saved.heading.identity = (*run)["identity"].text();
  saved.heading.arguments = run->texts_of("arguments");
  if (const auto code = run->find("code")) {
    for (const std::string& name : code->keys()) saved.heading.code[name] = (*code)[name].text();
  }
  if (const auto shard = run->find("shard")) {
    try {
      saved.heading.shard = Shard::parse(shard->text());
    } catch (const InputError&) {
      shard->refuse("I/N");
    }
  }
  std::vector<report::Row>& rows = saved.heading.results.rows;
  const std::optional literal_rows = run->find("literal_rows");
  const auto end =
      rows.end() - static_cast<std::ptrdiff_t>(literal_rows ? literal_rows->count_up_to(rows.size()) : 0);
  saved.state = read_state(*run, {rows.begin(), end});
  rows.erase(rows.begin(), end);
  return saved;
}

SavedRun merge_runs(const Names& paths) {
  SavedRun merged;
  std::map<std::size_t, std::vector<std::pair<const std::string*, check::JobProgress>>> claims;
  for (const std::string& path : paths) {
    const SavedRun run = load_run(path);
    if (&path == paths.data()) merged = {run.heading, {run.state.jobs}};
    std::string difference = merged.heading.difference_from(run.heading);
    if (difference.empty() && run.state.jobs != merged.state.jobs) difference = "it has other rows";
    if (!difference.empty())
      throw InputError(
          fmt::format("'{}' is not of the same run as '{}': {}", path, paths.front(), difference));

    merged.heading.code.insert(run.heading.code.begin(), run.heading.code.end());
    for (const auto& [job, entry] : run.state.entries) {
      const check::JobProgress& progress = entry.progress;
      if (merged.state.entries[job].progress.overlaps(progress)) {
        const auto first = std::ranges::find_if(
            claims[job], [&](const auto& claim) { return claim.second.overlaps(progress); });
        throw InputError(fmt::format("'{}' and '{}' overlap: both hold some of the same inputs of {}",
                                     *first->first, path, subject_of(progress)));
      }
      claims[job].push_back({&path, {.done = progress.done, .search = progress.search}});
      try {
        merged.state.add(progress);
      } catch (const DeviceError& misfit) {
        throw InputError(fmt::format("'{}' does not fit with the others in {}: {}", path,
                                     subject_of(progress), misfit.what()));
      }
      if (!entry.failure.empty()) merged.state.fail(job, entry.failure, entry.headings);
    }
  }
  merged.heading.shard = {};
  Names words{"ulpscope", "check"};
  words.insert(words.end(), merged.heading.arguments.begin(), merged.heading.arguments.end());
  merged.heading.results.command = check::shell_command(words);
  return merged;
}

std::string RunWriter::text(const RunHeading& heading, const RunState& state) {
  std::vector<std::string_view> rows;
  std::vector<std::string_view> work;
  for (const auto& [job, entry] : state.entries) {
    Written& written = written_[job];
    if (written.work.empty() || written.revision != entry.revision) {
      written = {entry.revision};
      for (const report::Row& row : entry.rows())
        written.rows.push_back(nested_text(report::row_json(row), 2));
      written.work = nested_text(work_json(job, entry, written.rows.size()), 3);
    }
    rows.insert(rows.end(), written.rows.begin(), written.rows.end());
    work.emplace_back(written.work);
  }
  Names literal_rows;
  for (const report::Row& row : heading.results.rows)
    literal_rows.push_back(nested_text(report::row_json(row), 2));
  rows.insert(rows.end(), literal_rows.begin(), literal_rows.end());

  Json run{{"format", run_format},
           {"complete", state.unfinished() == 0},
           {"identity", heading.identity},
           {"arguments", heading.arguments},
           {"jobs", state.jobs}};
  if (!heading.code.empty()) run["code"] = heading.code;
  if (heading.shard != Shard()) run["shard"] = heading.shard.text();
  if (!literal_rows.empty()) run["literal_rows"] = literal_rows.size();
  std::string run_text = nested_text(run, 1);
  add_member(run_text, 1, "work", array_text(work, 2));

  Json top = report::results_json(heading.results);
  top.erase("results");
  std::string text = nested_text(top, 0);
  add_member(text, 0, "results", array_text(rows, 1));
  add_member(text, 0, "run", run_text);
  return text + "\n";
}

}  // namespace ulpscope::runs
