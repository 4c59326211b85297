#pragma once

#include <optional>
#include <utility>

#include "judge/arithmetic/interleaved.hpp"
#include "judge/filters/chord_ceiling.hpp"
#include "judge/filters/level.hpp"
#include "judge/host/block_lanes.hpp"

namespace ulpscope::judge {

/// A shortcut to Screen on the host, for a level block of f32. It finds the few inputs that hold the largest
/// error.
template <class L>
class LevelScreen {
 public:
  using F64 = typename L::F64;
  using U64 = typename L::U64;

  static constexpr std::uint64_t group_length = 8 * L::width;

  explicit LevelScreen(const Block& block) : block_(block), scale_{*block.scale} {}

  /// The first index of the earliest group with the largest error. None if the shortcut does not hold.
  [[nodiscard, gnu::flatten, gnu::noinline]] std::optional<std::uint64_t> worst_group(
      const TileIn<L>& tile, const CellIn<L>& cell) const {
    if ((block_.end - block_.begin) % group_length != 0) return std::nullopt;
    const double least = L::lane(
        least_level_size<L>(scale_, tile, cell, offset_at(block_.begin), offset_at(block_.end - 1)), 0);
    if (least == 0) return std::nullopt;
    // Terms that are zero change no step of Horner's rule.
    const auto& terms = block_.cell->coefficients;
    bool is_line = true;
    for (std::size_t order = 2; order < terms.size(); ++order) is_line = is_line && terms[order] == 0;
    Differences found;
    if (is_line) {
      scan<2>(block_.begin, block_.end, found);
    } else {
      scan_likely_spans(least, found);
    }
    if (!L::all(stays_level(found.peak.error, found.total, F64(least)))) return std::nullopt;

    PeakOf<double, std::uint64_t> worst;
    for (std::size_t lane = 0; lane < L::width; ++lane) {
      const PeakOf<double, std::uint64_t> own{L::lane(found.peak.error, lane),
                                              L::lane(found.peak.index, lane)};
      if (own.error > worst.error || (own.error == worst.error && own.index < worst.index)) worst = own;
    }
    return worst.index;
  }

 private:
  struct Differences {
    PeakOf<F64, U64> peak{};  ///< Its index is that of a group.
    F64 total{};
  };

  [[nodiscard]] double offset_at(std::uint64_t index) const {
    return static_cast<double>(
        static_cast<std::int64_t>(block_.tile->inputs.axes[0].first + index - block_.cell->centre));
  }

  /// Passes over the spans whose ceiling is below a difference that the block is known to reach.
  void scan_likely_spans(double least, Differences& found) const {
    ChordCeiling<L> chords(block_, offset_at(block_.begin), least);
    if (!chords.serves()) {
      scan<oracle::cell_terms>(block_.begin, block_.end, found);
      return;
    }
    const auto scan_span = [&](std::size_t span, Differences& differences) {
      const std::uint64_t begin = block_.begin + (span * ChordCeiling<L>::span_length);
      scan<oracle::cell_terms>(begin, begin + ChordCeiling<L>::span_length, differences);
    };
    const std::span ceilings = chords.ceilings();
    Differences likeliest;
    scan_span(static_cast<std::size_t>(std::ranges::max_element(ceilings) - ceilings.begin()), likeliest);
    const double reached = highest_lane<L>(likeliest.peak.error);
    for (std::size_t span = 0; span < ceilings.size(); ++span) {
      if (ceilings[span] >= reached) scan_span(span, found);
    }
  }

  template <std::size_t terms>
  void scan(std::uint64_t begin, std::uint64_t end, Differences& found) const {
    std::array<F64, terms> coefficients;
    for (std::size_t order = 0; order < terms; ++order)
      coefficients[order] = block_.cell->coefficients[order];
    const F64 first = to_real(L::indices(0)) + offset_at(begin);
    constexpr auto step = static_cast<double>(L::width);
    Interleaving<F64> offsets{first, first + step, first + (2 * step), first + (3 * step)};
    for (std::uint64_t group = begin; group < end; group += group_length) {
      F64 largest = 0.0;
      F64 sum = 0.0;
      Interleaving<F64> values;
#pragma GCC unroll 16
      for (std::uint64_t at = 0; at < group_length / L::width; ++at) {
        if (at % interleaved_vectors == 0)
          values = horner(coefficients, std::exchange(offsets, offsets + (interleaved_vectors * step)));
        const std::uint64_t index = group + (at * L::width);
        const F64 error = abs(L::load_f32(block_.results + (index * sizeof(float)), block_.salt) -
                              values.parts[at % interleaved_vectors]);
        largest = at == 0 ? error : max(largest, error);
        sum = at == 0 ? error : sum + error;
      }
      found.total = found.total + sum;
      raise_peak(found.peak, largest >= 0.0, largest, U64(group));
    }
  }

  const Block& block_;
  Scale scale_;
};

}  // namespace ulpscope::judge
