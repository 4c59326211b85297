#include "check/piece.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "measure/findings.hpp"

namespace ulpscope::check {
namespace {

using measure::Part;
using measure::Rank;
using measure::Standing;
using report::Row;

std::vector<Part> joined(std::vector<Part> parts, const std::vector<Part>& more) {
  parts.insert(parts.end(), more.begin(), more.end());
  std::ranges::sort(parts, {}, &Part::begin);
  std::vector<Part> all;
  for (const Part& part : parts) {
    if (!all.empty() && all.back().end > part.begin) throw DeviceError("some inputs were judged twice");
    if (!all.empty() && all.back().end == part.begin) {
      all.back().end = part.end;
    } else {
      all.push_back(part);
    }
  }
  return all;
}

/// Whether the rival took the place.
bool unseats(Rank& holder, const Rank& rival) {
  if (!rival.beats(holder)) return false;
  holder = rival;
  return true;
}

void join_worst_cases(Row& row, Standing& standing, const Row& other, const Standing& others) {
  std::vector<std::pair<Rank, report::Case>> places;
  for (std::size_t index = 0; index < row.worst_cases.size(); ++index)
    places.emplace_back(standing.worst_cases.at(index), row.worst_cases[index]);
  for (std::size_t index = 0; index < other.worst_cases.size(); ++index)
    places.emplace_back(others.worst_cases.at(index), other.worst_cases[index]);
  std::ranges::sort(places,
                    [](const auto& left, const auto& right) { return left.first.beats(right.first); });

  row.worst_cases.clear();
  standing.worst_cases.clear();
  for (const auto& [rank, judged] : places) {
    bool is_repeat = false;
    for (std::size_t index = 0; index < row.worst_cases.size(); ++index) {
      is_repeat = is_repeat || (row.worst_cases[index].inputs == judged.inputs &&
                                standing.worst_cases[index].output == rank.output);
    }
    if (is_repeat || row.worst_cases.size() == measure::Podium::most_places) continue;
    row.worst_cases.push_back(judged);
    standing.worst_cases.push_back(rank);
  }
}

void join_champions(Row& row, Standing& standing, const Row& other, const Standing& others) {
  if (unseats(standing.ulp, others.ulp)) {
    row.max_ulp = other.max_ulp;
    row.worst = other.worst;
  }
  if (unseats(standing.absolute, others.absolute)) row.max_abs = other.max_abs;
  if (unseats(standing.relative, others.relative)) row.max_rel = other.max_rel;
  if (unseats(standing.failure, others.failure)) {
    row.worst_failure = other.worst_failure;
    row.reproduce = other.reproduce;
    standing.rerun_notes = others.rerun_notes;
    standing.rerun_diagnosis = others.rerun_diagnosis;
  }
  if (unseats(standing.closest, others.closest)) row.closest = other.closest;
  for (const auto& [kind, judged] : other.failure_kinds) {
    if (unseats(standing.failure_kinds[kind], others.failure_kinds.at(kind)))
      row.failure_kinds[kind] = judged;
  }
  join_worst_cases(row, standing, other, others);
}

void join_profile(Row& row, const Row& other) {
  row.seconds += other.seconds;
  for (const runtime::Stage& stage : other.profile) {
    auto own = std::ranges::find(row.profile, stage.name, &runtime::Stage::name);
    if (own == row.profile.end()) own = row.profile.insert(own, {stage.name});
    own->calls += stage.calls;
    own->bytes += stage.bytes;
    own->seconds += stage.seconds;
  }
}

/// Adds those of the row's notes that do not come from its standing.
void gather_notes(Names& notes, const Row& row, const Standing& standing) {
  const Names derived = standing.notes(row.failures);
  for (const std::string& note : row.notes) {
    if (std::ranges::count(derived, note) + std::ranges::count(notes, note) == 0) notes.push_back(note);
  }
}

void join_rows(Row& row, Standing& standing, const Row& other, const Standing& others) {
  if (standing.planned != others.planned || row.bound != other.bound || row.format != other.format ||
      row.argument_formats != other.argument_formats || row.inputs_digest != other.inputs_digest) {
    throw DeviceError("its parts were run with different inputs or bounds");
  }
  Names notes;
  gather_notes(notes, row, standing);
  gather_notes(notes, other, others);
  for (Count Row::* count : {&Row::inputs, &Row::failures, &Row::excused, &Row::unbounded_inputs,
                             &Row::settled, &Row::neighbour_inputs})
    row.*count += other.*count;
  for (std::optional<Count> Row::* count : {&Row::misrounded, &Row::differences}) {
    const std::optional<Count>& more = other.*count;
    std::optional<Count>& own = row.*count;
    own = own && more ? std::optional(*own + *more) : std::nullopt;
  }
  if (row.excuses.empty()) row.excuses = other.excuses;
  row.samples = std::max(row.samples, other.samples);
  row.search_steps = std::max(row.search_steps, other.search_steps);
  row.landscape.add(other.landscape);
  if (row.judge == "device") row.judge = other.judge;
  standing.judged += others.judged;
  standing.differing += others.differing;
  standing.symptoms.add(others.symptoms);
  join_champions(row, standing, other, others);
  join_profile(row, other);

  row.verdict = standing.verdict(row.failures, row.excused);
  row.diagnosis = standing.diagnosis(row.format);
  std::ranges::move(standing.notes(row.failures), std::back_inserter(notes));
  row.notes = std::move(notes);
}

}  // namespace

double Piece::fraction() const {
  double sum = 0;
  for (const Part& part : done) sum += part.fraction();
  return sum;
}

std::vector<Part> Piece::missing(Part wanted) const {
  std::vector<Part> gaps;
  for (const Part& part : done) {
    if (const std::uint64_t end = std::min(part.begin, wanted.end); wanted.begin < end)
      gaps.push_back({wanted.begin, end});
    wanted.begin = std::max(wanted.begin, part.end);
  }
  if (wanted.begin < wanted.end) gaps.push_back(wanted);
  return gaps;
}

bool Piece::overlaps(const Piece& other) const {
  const auto claims = [](const Piece& piece) {
    return piece.bookmark.empty() ? piece.done : std::vector{Part()};
  };
  return std::ranges::any_of(claims(*this), [&](const Part& own) {
    return std::ranges::any_of(
        claims(other), [&](const Part& part) { return own.begin < part.end && part.begin < own.end; });
  });
}

void Piece::add(const Piece& other) {
  if (other.rows.empty()) return;
  Piece sum = rows.empty() ? other : *this;
  if (!rows.empty()) {
    if (rows.size() != other.rows.size() || standings.size() != other.standings.size())
      throw DeviceError("only some of its parts could be measured");
    sum.done = joined(done, other.done);
    sum.bookmark = other.bookmark;
    for (std::size_t index = 0; index < standings.size(); ++index) {
      join_rows(sum.rows[index], sum.standings[index], other.rows[index], other.standings[index]);
      sum.rows[index].exhaustive = sum.is_whole() && standings[index].covers_range;
    }
  }
  sum.check_count();
  *this = std::move(sum);
}

void Piece::check_count() const {
  for (std::size_t index = 0; is_whole() && index < standings.size(); ++index) {
    const Row& row = rows[index];
    const Count planned = standings[index].planned;
    if (row.search_steps > 0 ? row.inputs < planned : row.inputs != planned)
      throw DeviceError(fmt::format("{} inputs of {} were judged", row.inputs, planned));
  }
}

}  // namespace ulpscope::check
