#include "report/diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <compare>
#include <deque>
#include <map>

#include "report/text.hpp"

namespace ulpscope::report {
namespace {

std::string state_text(const Row* row) {
  if (row == nullptr) return "-";
  return row->was_measured() ? fmt::format("{} {}", name_of(row->verdict), figure_text(*row))
                             : std::string(name_of(row->verdict));
}

std::string source_text(const Source& source) {
  const Results& results = source.results;
  return printable(fmt::format("{}: {}{}{}", source.path, device_text(results.device),
                               results.flags.empty() ? "" : ", flags ", fmt::join(results.flags, " ")));
}

std::string changes_text(const std::vector<Change>& changes) {
  constexpr std::array words{"worse", "gone", "changed", "better", "new", "the same"};
  std::string text;
  if (std::ranges::any_of(changes, &Change::has_other_inputs))
    text +=
        "The inputs differ in some rows. There only a verdict, less coverage, or a gap that chance cannot "
        "explain counts.\n";
  std::vector<Names> lines{{"change", "subject", "type", "old", "new", ""}};
  std::array<std::size_t, words.size()> counts{};
  for (const Change& change : changes) {
    const auto kind = static_cast<std::size_t>(change.kind);
    ++counts.at(kind);
    if (change.kind == Change::Kind::same) continue;
    const Row& row = change.after != nullptr ? *change.after : *change.before;
    const std::string range = range_text(row);
    lines.push_back({words.at(kind), printable(row.subject + (range.empty() ? "" : " on " + range)),
                     type_text(row), state_text(change.before), state_text(change.after),
                     printable(fmt::format("{}", fmt::join(change.remarks, "; ")))});
  }
  if (lines.size() > 1) text += "\n" + fitted_columns(std::move(lines));
  Names totals;
  for (std::size_t kind = 0; kind < words.size(); ++kind) {
    if (counts.at(kind) > 0) totals.push_back(fmt::format("{} {}", counts.at(kind), words.at(kind)));
  }
  return text +
         fmt::format("\n{}\n", totals.empty() ? "no rows" : fmt::format("{}", fmt::join(totals, ", ")));
}

}  // namespace

std::vector<Change> compare(const Results& before, const Results& after) {
  std::vector<const Row*> partners(before.rows.size());
  std::vector<bool> is_paired(after.rows.size());
  const auto pair_by = [&](Names (*key_of)(const Row&)) {
    std::map<Names, std::deque<std::size_t>> waiting;
    for (std::size_t index = 0; index < after.rows.size(); ++index) {
      if (!is_paired[index]) waiting[key_of(after.rows[index])].push_back(index);
    }
    for (std::size_t index = 0; index < before.rows.size(); ++index) {
      std::deque<std::size_t>& alike = waiting[key_of(before.rows[index])];
      if (partners[index] != nullptr || alike.empty()) continue;
      partners[index] = &after.rows[alike.front()];
      is_paired[alike.front()] = true;
      alike.pop_front();
    }
  };
  pair_by(identity_of);
  if (before.device.backend != after.device.backend) pair_by(portable_identity_of);

  std::vector<Change> changes;
  for (std::size_t index = 0; index < before.rows.size(); ++index) {
    const Row& row = before.rows[index];
    changes.push_back(partners[index] != nullptr
                          ? change_between(row, *partners[index], before.seed == after.seed)
                          : Change{Change::Kind::gone, &row, nullptr, {"rule book " + row.spec}});
  }
  for (std::size_t index = 0; index < after.rows.size(); ++index) {
    const Row& row = after.rows[index];
    if (!is_paired[index]) changes.push_back({Change::Kind::added, nullptr, &row, {"rule book " + row.spec}});
  }
  std::ranges::stable_sort(changes, {}, &Change::kind);
  return changes;
}

std::string diff_text(const Source& before, const Source& after, const std::vector<Change>& changes) {
  return fitted_columns({{"old", source_text(before)}, {"new", source_text(after)}}) + changes_text(changes);
}

Gate compare_with_baseline(const Source& baseline, const Results& results) {
  std::vector changes = compare(baseline.results, results);
  const std::size_t not_run =
      std::erase_if(changes, [](const Change& change) { return change.after == nullptr; });
  Gate gate{.text = "\n" + fitted_columns({{"baseline", source_text(baseline)}}) + changes_text(changes),
            .is_worse = std::ranges::any_of(changes, &Change::is_regression)};
  if (not_run > 0) gate.text += fmt::format("Rows of the baseline that were not run: {}\n", not_run);
  for (const Change& change : changes) {
    if (change.before == nullptr) gate.new_rows.push_back(*change.after);
  }
  return gate;
}

}  // namespace ulpscope::report
