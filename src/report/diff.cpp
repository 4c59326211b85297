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

/// A worst error is promised to this many ULP, so two judges may differ by it on the same results.
constexpr double promised_ulp = 0x1p-20;

/// Greater is worse. To lose a measurement is worse even than to fail, since it hides whatever is wrong.
std::strong_ordering verdict_trend(const Row& before, const Row& after) {
  constexpr std::array ranks{0, 2, 1, 3, 4};
  if (after.verdict == Verdict::fail && before.verdict != Verdict::fail) return std::strong_ordering::greater;
  return ranks.at(static_cast<std::size_t>(after.verdict)) <=>
         ranks.at(static_cast<std::size_t>(before.verdict));
}

std::strong_ordering error_trend(const std::optional<double>& before, const std::optional<double>& after,
                                 bool in_ulp) {
  if (!before || !after) return std::strong_ordering::equal;
  const auto exceeds = [&](double one, double other) {
    return one > (in_ulp ? other + promised_ulp : other * (1 + promised_ulp));
  };
  if (exceeds(*after, *before)) return std::strong_ordering::greater;
  return exceeds(*before, *after) ? std::strong_ordering::less : std::strong_ordering::equal;
}

Change change_between(const Row& before, const Row& after) {
  Change change{.before = &before, .after = &after};
  const std::array trends{verdict_trend(before, after), error_trend(before.max_ulp, after.max_ulp, true),
                          error_trend(before.max_abs, after.max_abs, false),
                          error_trend(before.max_rel, after.max_rel, false)};
  if (std::is_neq(trends[2]))
    change.remarks.push_back(
        fmt::format("max abs {:.6g} -> {:.6g}", before.max_abs.value_or(0), after.max_abs.value_or(0)));
  if (std::is_neq(trends[3]))
    change.remarks.push_back(
        fmt::format("max rel {:.6g} -> {:.6g}", before.max_rel.value_or(0), after.max_rel.value_or(0)));
  if (before.was_measured() && after.was_measured()) {
    if (before.failures != after.failures)
      change.remarks.push_back(fmt::format("failures {} -> {}", before.failures, after.failures));
    if (before.inputs != after.inputs)
      change.remarks.push_back(
          fmt::format("inputs {} -> {}", count_text(before.inputs), count_text(after.inputs)));
    if (before.bound != after.bound)
      change.remarks.push_back(fmt::format("bound {} -> {}", before.bound, after.bound));
  }
  if (!change.remarks.empty()) change.kind = Change::Kind::changed;
  if (std::ranges::any_of(trends, std::is_lt)) change.kind = Change::Kind::better;
  if (std::ranges::none_of(trends, std::is_gt)) return change;

  change.kind = Change::Kind::worse;
  if (const auto& worst = after.worst_failure ? after.worst_failure : after.worst)
    change.remarks.push_back("worst at " + place_text(*worst, after.argument_formats));
  if (!after.was_measured()) change.remarks.push_back(after.reason.substr(0, after.reason.find('\n')));
  return change;
}

std::string state_text(const Row* row) {
  if (row == nullptr) return "-";
  return row->was_measured() ? fmt::format("{} {}", name_of(row->verdict), max_ulp_text(*row))
                             : std::string(name_of(row->verdict));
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
                          ? change_between(row, *partners[index])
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
  constexpr std::array words{"worse", "gone", "changed", "better", "new", "the same"};
  const auto source_text = [](const Source& source) {
    const Results& results = source.results;
    return printable(fmt::format("{}: {}{}{}", source.path, device_text(results.device),
                                 results.flags.empty() ? "" : ", flags ", fmt::join(results.flags, " ")));
  };
  std::string text = fmt::format("old  {}\nnew  {}\n", source_text(before), source_text(after));
  if (before.results.seed != after.results.seed)
    text += "The seeds differ, so sampled rows saw different inputs.\n";

  std::vector<Names> lines{{"change", "subject", "type", "old, max ULP", "new, max ULP", ""}};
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
  if (lines.size() > 1) text += "\n" + columns(lines);
  Names totals;
  for (std::size_t kind = 0; kind < words.size(); ++kind) {
    if (counts.at(kind) > 0) totals.push_back(fmt::format("{} {}", counts.at(kind), words.at(kind)));
  }
  return text +
         fmt::format("\n{}\n", totals.empty() ? "no rows" : fmt::format("{}", fmt::join(totals, ", ")));
}

}  // namespace ulpscope::report
