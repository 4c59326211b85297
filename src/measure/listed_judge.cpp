#include "measure/listed_judge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "measure/guard.hpp"
#include "measure/judge/host_judge.hpp"
#include "measure/judge/traced_records.hpp"

namespace ulpscope::measure {

/// Cells and zones for the whole line, and the judge's kernel.
class ListedJudge::Model {
 public:
  Model(const Standard& standard, Layout layout)
      : standard_(standard),
        layout_(std::move(layout)),
        stored_bytes_(static_cast<unsigned>(standard.format.bytes())),
        kernel_(host_judge(setup_for(standard, layout_.selection.drawing(), stored_bytes_),
                           instruction_sets().back())) {
    for (const oracle::Patch& patch : layout_.patches) cells_.push_back(patch.cell);
    for (const Zone& zone : layout_.zones) criteria_.push_back(zone.criterion);
  }

  /// The clause that applied, or null if the sample is left to MPFR.
  const spec::Clause* judge(const Sample& sample, Findings& findings) const {
    const Bits input = sample.inputs.front();
    const auto holder = [&](const auto& items) {
      const auto found =
          std::ranges::lower_bound(items, input, {}, [](const auto& item) { return item.run.last; });
      return found != items.end() && found->run.contains(input) ? &*found : nullptr;
    };
    const oracle::Patch* patch = holder(layout_.patches);
    const Zone* zone = holder(layout_.zones);
    if (patch == nullptr || zone == nullptr) return nullptr;
    Tile tile{.inputs = {sample.serial, 1, {consecutive(input)}},
              .cell = static_cast<std::uint64_t>(patch - layout_.patches.data()),
              .criterion = static_cast<std::uint64_t>(zone - layout_.zones.data())};
    prepare_screen(tile, standard_, *patch, zone->criterion);

    const std::optional summary = summarise(tile, sample.result);
    // Past the reach of its cell, an error is only a lower bound.
    if (!summary || (patch->cell.open_ended != 0 && summary->tally.peaks[ulp_peak].error > 0)) return nullptr;
    if (std::abs(summary->tally.peaks[ulp_peak].error - 0.5) <= tie_doubt) return nullptr;
    audit(sample, summary->tally);
    findings.add(standard_, layout_, tile, *summary);
    return zone->clause;
  }

 private:
  template <class Item>
  static runtime::HostArgument address_of(const Item* item) {
    // The judge only reads its tables.
    return {reinterpret_cast<std::byte*>(const_cast<Item*>(item))};
  }

  [[nodiscard]] std::optional<Summary> summarise(const Tile& tile, Bits result) const {
    alignas(Bits) std::array<std::byte, sizeof(Bits)> stored{};
    store_salted(stored.data(), stored_bytes_, 0, result, 0);
    Summary summary;
    std::uint32_t undecided_count = 0;
    Undecided undecided;
    std::array<runtime::HostArgument, argument::screenings + 1> arguments{};
    arguments[argument::tiles] = address_of(&tile);
    arguments[argument::results] = {stored.data()};
    arguments[argument::cells] = address_of(cells_.data());
    arguments[argument::criteria] = address_of(criteria_.data());
    arguments[argument::summaries] = address_of(&summary);
    arguments[argument::undecided_count] = address_of(&undecided_count);
    arguments[argument::undecided] = address_of(&undecided);
    kernel_.native(arguments, 0);
    return undecided_count == 0 && summary.tally.judged == 1 ? std::optional(summary) : std::nullopt;
  }

  void audit(const Sample& sample, const Tally& tally) const {
    // A prime, so that no pattern in the rows escapes it.
    constexpr std::uint64_t audit_period = 251;
    if (sample.serial % audit_period != 0) return;
    const spec::Assessment exact = assess(standard_, sample);
    const bool is_excused = exact.outcome == spec::Outcome::excused;
    if ((tally.failures > 0) != (exact.outcome == spec::Outcome::violates) ||
        (tally.excused > 0) != is_excused ||
        (!is_excused && !estimates_agree(tally.peaks[ulp_peak].error, exact.ulp_error))) {
      throw JudgeMismatch(
          fmt::format("the judge disagrees with MPFR at the input {:#x}", sample.inputs.front()));
    }
  }

  Standard standard_;
  Layout layout_;
  unsigned stored_bytes_;
  runtime::Kernel kernel_;
  std::vector<oracle::Cell> cells_;
  std::vector<Criterion> criteria_;
};

void ListedJudge::build_cells() {
  const Function& function = *standard_.function;
  if (std::exchange(has_tried_cells_, true) || function.arguments != "r" || function.result != Result::real ||
      function.is_slow)
    return;
  Demand demand = Demand::everything(function, standard_.format);
  demand.samples = 1;
  runtime::Profile profile;
  try {
    model_ = std::make_shared<Model>(standard_, lay_out(standard_, demand, undecided_capacity, profile));
    name_ = instruction_sets().back().name;
  } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): MPFR can apply any rule.
  }
}

ListedJudge::Outcome ListedJudge::judge(std::span<const Sample> samples, bool with_cells) const {
  const std::vector<spec::Clause>& clauses = standard_.rule->clauses;
  Outcome outcome{.clause_inputs = std::vector<std::uint64_t>(clauses.size())};
  for (const Sample& sample : samples) {
    const spec::Clause* clause = with_cells && model_ ? model_->judge(sample, outcome.findings) : nullptr;
    if (clause == nullptr) {
      const spec::Assessment assessment = assess(standard_, sample);
      outcome.findings.add(standard_, sample, assessment);
      clause = assessment.clause;
    }
    ++outcome.clause_inputs[static_cast<std::size_t>(clause - clauses.data())];
  }
  outcome.findings.inputs = samples.size();
  Landscape& landscape = outcome.findings.landscape;
  landscape.by_input.add(std::exchange(landscape.by_tile, {}));
  return outcome;
}

}  // namespace ulpscope::measure
