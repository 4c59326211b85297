#include "runs/saved_run.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "runs/piece_json.hpp"

namespace ulpscope::runs {
namespace {

using report::Json;
using report::JsonCursor;

/// For a place this many levels deep.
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

/// An entry's rows are the next of the file's results. Where those hide its piece, it keeps that too.
Json work_json(std::size_t job, const Entry& entry, std::size_t rows) {
  Json json{{"job", job}, {"rows", rows}};
  if (!entry.failure.empty()) json["error"] = entry.failure;
  if (!entry.failure.empty() || rows == 0) json["measured"] = rows_json(entry.piece.rows);
  json.update(progress_json(entry.piece));
  return json;
}

Entry read_entry(const JsonCursor& json, std::size_t job, std::vector<report::Row> rows) {
  Entry entry{.piece = {.job = job}, .failure = json.text_of("error")};
  const std::optional measured = json.find("measured");
  entry.piece.rows = measured ? read_rows(*measured) : rows;
  read_progress(json, entry.piece);
  const bool has_work = !entry.piece.done.empty() || !entry.piece.bookmark.empty();
  const bool has_error_row = std::ranges::count(entry.piece.rows, Verdict::error, &report::Row::verdict) > 0;
  if (has_work == entry.piece.rows.empty() || has_error_row || (!has_work && rows.empty()))
    json.refuse("at one with its rows");
  if (measured) {
    entry.blank_rows = std::move(rows);
  } else {
    entry.restore_rows(std::move(rows));
  }
  return entry;
}

Ledger read_ledger(const JsonCursor& run, const std::vector<report::Row>& rows) {
  Ledger ledger{.jobs = run["jobs"].count_up_to(UINT32_MAX)};
  std::span<const report::Row> left = rows;
  for (const JsonCursor& json : run["work"].elements()) {
    const std::size_t job = json["job"].count_up_to();
    if (job >= ledger.jobs || (!ledger.entries.empty() && job <= ledger.entries.rbegin()->first))
      json["job"].refuse("a later one of the run's jobs");
    const std::span own = left.first(json["rows"].count_up_to(left.size()));
    left = left.subspan(own.size());
    ledger.entries[job] = read_entry(json, job, {own.begin(), own.end()});
  }
  if (!left.empty()) run["work"].refuse("an account of every row");
  return ledger;
}

std::string subject_of(const check::Piece& piece) {
  return fmt::format("{} {}", piece.rows.front().subject, piece.rows.front().format.name);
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
      shard.count > measure::Part::whole) {
    throw InputError(
        fmt::format("'{}' is no shard: give I/N, with I from 0 to N - 1 and N up to 2^48", text));
  }
  return shard;
}

std::string Shard::text() const { return fmt::format("{}/{}", index, count); }

std::optional<measure::Part> Shard::part_of(std::size_t job, bool is_divisible) const {
  if (!is_divisible) return job % count == index ? std::optional(measure::Part()) : std::nullopt;
  const auto place = [&](std::uint64_t shard) {
    return static_cast<std::uint64_t>(Count{measure::Part::whole} * shard / count);
  };
  return measure::Part{place(index), place(index + 1)};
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
  saved.ledger = read_ledger(*run, {rows.begin(), end});
  rows.erase(rows.begin(), end);
  return saved;
}

SavedRun merge_runs(const Names& paths) {
  SavedRun merged;
  std::map<std::size_t, std::vector<std::pair<const std::string*, check::Piece>>> claims;
  for (const std::string& path : paths) {
    const SavedRun run = load_run(path);
    if (&path == paths.data()) merged = {run.heading, {run.ledger.jobs}};
    std::string difference = merged.heading.difference_from(run.heading);
    if (difference.empty() && run.ledger.jobs != merged.ledger.jobs) difference = "it has other rows";
    if (!difference.empty())
      throw InputError(
          fmt::format("'{}' is not of the same run as '{}': {}", path, paths.front(), difference));

    merged.heading.code.insert(run.heading.code.begin(), run.heading.code.end());
    for (const auto& [job, entry] : run.ledger.entries) {
      const check::Piece& piece = entry.piece;
      if (merged.ledger.entries[job].piece.overlaps(piece)) {
        const auto first = std::ranges::find_if(
            claims[job], [&](const auto& claim) { return claim.second.overlaps(piece); });
        throw InputError(fmt::format("'{}' and '{}' overlap: both hold some of the same inputs of {}",
                                     *first->first, path, subject_of(piece)));
      }
      claims[job].push_back({&path, {.done = piece.done, .bookmark = piece.bookmark}});
      try {
        merged.ledger.add(piece);
      } catch (const DeviceError& misfit) {
        throw InputError(fmt::format("'{}' does not fit with the others in {}: {}", path, subject_of(piece),
                                     misfit.what()));
      }
      if (!entry.failure.empty()) merged.ledger.fail(job, entry.failure, entry.blank_rows);
    }
  }
  merged.heading.shard = {};
  Names words{"ulpscope", "check"};
  words.insert(words.end(), merged.heading.arguments.begin(), merged.heading.arguments.end());
  merged.heading.results.command = check::shell_command(words);
  return merged;
}

std::string RunWriter::text(const RunHeading& heading, const Ledger& ledger) {
  std::vector<std::string_view> rows;
  std::vector<std::string_view> work;
  for (const auto& [job, entry] : ledger.entries) {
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

  Json run{{"complete", ledger.unfinished() == 0},
           {"identity", heading.identity},
           {"arguments", heading.arguments},
           {"jobs", ledger.jobs}};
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
