#include "measure/layout.hpp"

#include <algorithm>

#include "measure/cell_cache.hpp"
#include "measure/inputs/line.hpp"
#include "measure/inputs/tuples.hpp"
#include "measure/inputs/unmodelled.hpp"
#include "measure/judge/match.hpp"

namespace ulpscope::measure {
namespace {

/// How many of the stripe's inputs are at most `last`. Inputs rise with their index.
std::uint64_t count_through(const Selection& selection, const Stripe& stripe, Bits last) {
  if (last >= extent_of(stripe, 0).last) return stripe.count;
  const std::uint64_t index = (last - stripe.axes[0].first) / stripe.axes[0].step;
  return selection.inputs(stripe, index)[0] <= last ? index + 1 : index;
}

void add_tiles(Layout& layout, Tile tile, std::uint64_t tile_length) {
  const Stripe whole = tile.inputs;
  for (std::uint64_t begin = 0; begin < whole.count; begin += tile_length) {
    tile.inputs = slice_of(whole, begin, tile_length);
    layout.tiles.push_back(tile);
  }
}

/// Leaves out inputs that lie in no patch or no zone.
void cut_line(Layout& layout, const Standard& standard, std::uint64_t tile_length) {
  const Operation operation = operation_of(*standard.function);
  const auto next_in = [](const auto& items, Bits input) {
    return std::ranges::lower_bound(items, input, {}, [](const auto& item) { return item.run.last; });
  };
  for (const Stripe& stripe : layout.selection.stripes()) {
    for (std::uint64_t begin = 0; begin < stripe.count;) {
      const Bits input = layout.selection.inputs(stripe, begin)[0];
      const auto patch = next_in(layout.patches, input);
      const auto zone = next_in(layout.zones, input);
      if (patch == layout.patches.end() || zone == layout.zones.end()) break;
      if (const Bits covered = std::max(patch->run.first, zone->run.first); covered > input) {
        begin = count_through(layout.selection, stripe, covered - 1);
        continue;
      }
      const std::uint64_t end =
          count_through(layout.selection, stripe, std::min(patch->run.last, zone->run.last));
      Tile tile{.inputs = slice_of(stripe, begin, end - begin),
                .cell = static_cast<std::uint64_t>(patch - layout.patches.cbegin()),
                .criterion = static_cast<std::uint64_t>(zone - layout.zones.cbegin())};
      if (operation == Operation::none) {
        prepare_screen(tile, standard.format, *patch, zone->criterion);
      } else if (admits_a_match(zone->criterion)) {
        // No zone reaches beyond a binade.
        tile.pattern = static_cast<std::uint64_t>(
            pattern_of(operation, standard.format, zone->criterion, zone->run.first));
      } else {
        tile.screen_limit = -1;
      }
      add_tiles(layout, tile, tile_length);
      begin = end;
    }
  }
}

}  // namespace

Layout lay_out(const Standard& standard, const Demand& demand, std::uint64_t tile_length,
               runtime::Profile& profile) {
  const Function& function = *standard.function;
  const Format& format = standard.format;
  Layout layout{Selection(format, demand)};
  if (operation_of(function) == Operation::none) {
    profile.record("build cells",
                   [&] { layout.patches = cached_cells(function, format, demand.runs.front()); });
  }
  profile.record("lay out tiles", [&] {
    if (function.arity() == 1) layout.selection = select_on_line(function, format, demand, layout.patches);
    if (layout.patches.empty()) layout.patches.push_back({{0, format.all_bits()}, {}});
    if (function.arity() == 1) {
      layout.zones = zones_on_line(standard, demand.runs.front());
      cut_line(layout, standard, tile_length);
      return;
    }
    ZoneGrid grid(standard);
    layout.selection = select_tuples(function, format, demand, grid.grid(),
                                     [&](const std::vector<Run>& box) { return grid.is_left_to_mpfr(box); });
    for (const Stripe& stripe : layout.selection.stripes()) {
      add_tiles(layout, {.inputs = stripe, .criterion = grid.zone_of(stripe)}, tile_length);
    }
    layout.zones = std::move(grid).zones();
  });
  return layout;
}

Layout lay_out_further(const Standard& standard, const Selection& selection, const Runs& runs,
                       std::uint64_t tile_length) {
  Layout layout{selection,
                oracle::build_cells(*standard.function, standard.format, runs, oracle::Reach::errors),
                zones_on_line(standard, runs)};
  std::erase_if(layout.patches, is_given_up);
  cut_line(layout, standard, tile_length);
  return layout;
}

}  // namespace ulpscope::measure
