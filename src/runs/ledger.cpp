#include "runs/ledger.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace ulpscope::runs {
namespace {

std::string gap_note(const check::Piece& piece) {
  if (!piece.bookmark.empty()) return "incomplete: the samples and the search are still under way";
  return fmt::format("incomplete: {:.4g}% of this row's inputs have been run",
                     std::min(100 * piece.fraction(), 99.99));
}

}  // namespace

std::vector<report::Row> Entry::rows() const {
  std::vector<report::Row> reported = piece.rows.empty() ? blank_rows : piece.rows;
  if (piece.is_whole()) return reported;
  if (failure.empty() && !piece.standings.empty() && piece.standings.front().judged == 0) return {};
  for (report::Row& row : reported) {
    row.exhaustive = false;
    if (!piece.standings.empty()) row.notes.push_back(gap_note(piece));
    if (failure.empty()) continue;
    if (row.verdict == Verdict::fail) {
      row.notes.push_back("the rest could not be run: " + failure);
    } else {
      row.verdict = Verdict::error;
      row.reason = failure;
    }
  }
  return reported;
}

void Entry::restore_rows(std::vector<report::Row> reported) {
  piece.rows = std::move(reported);
  for (report::Row& row : piece.rows) std::erase(row.notes, gap_note(piece));
}

void Ledger::add(const check::Piece& piece) {
  Entry& entry = entries[piece.job];
  entry.piece.add(piece);
  if (entry.piece.is_whole()) {
    entry.failure.clear();
    entry.piece.standings.clear();  // Nothing more can join it.
  }
  ++entry.revision;
}

void Ledger::fail(std::size_t job, const std::string& failure, std::vector<report::Row> blank_rows) {
  Entry& entry = entries[job];
  if (!entry.failure.empty() || entry.piece.is_whole()) return;
  entry.failure = failure.empty() ? "an error with no message" : failure;
  entry.blank_rows = std::move(blank_rows);
  ++entry.revision;
}

void Ledger::forget_failures() {
  std::erase_if(entries, [](const auto& entry) { return entry.second.piece.rows.empty(); });
  for (auto& [job, entry] : entries) {
    entry.failure.clear();
    ++entry.revision;
  }
}

std::size_t Ledger::forget_unknown_samples() {
  return std::erase_if(entries, [](const auto& entry) {
    const check::Piece& piece = entry.second.piece;
    return !piece.is_whole() && !piece.standings.empty() && !piece.standings.front().covers_range &&
           piece.rows.front().inputs_digest.empty();
  });
}

std::vector<report::Row> Ledger::rows() const {
  std::vector<report::Row> all;
  for (const auto& [job, entry] : entries) std::ranges::move(entry.rows(), std::back_inserter(all));
  return all;
}

std::size_t Ledger::unfinished() const {
  const auto is_over = [](const auto& entry) {
    return entry.second.piece.is_whole() || !entry.second.failure.empty();
  };
  return jobs - static_cast<std::size_t>(std::ranges::count_if(entries, is_over));
}

}  // namespace ulpscope::runs
