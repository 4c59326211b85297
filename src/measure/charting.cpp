#include "measure/charting.hpp"

#include <algorithm>
#include <cmath>

#include "measure/judge/drawing.hpp"

namespace ulpscope::measure {
namespace {

Landscape::Scale scale_of(const spec::Clause& clause) {
  if (!clause.is_bounded() || !clause.inherited_from.empty() || clause.accuracy == spec::Accuracy::prescribed)
    return Landscape::Scale::none;
  if (clause.accuracy == spec::Accuracy::absolute) return Landscape::Scale::absolute;
  return clause.accuracy == spec::Accuracy::relative ? Landscape::Scale::relative : Landscape::Scale::ulp;
}

bool has_own_measure(Landscape::Scale scale) {
  return scale == Landscape::Scale::absolute || scale == Landscape::Scale::relative;
}

}  // namespace

void chart(Landscape& landscape, const Standard& standard, const Layout& layout, const Tile& tile,
           const Tally& tally) {
  const double ulp = tally.peaks[ulp_peak].error;
  if (ulp < 0) return;
  // The judge's error is an estimate. Without this, a correctly rounded function could show above a half.
  constexpr double slack = 0x1p-20;
  landscape.by_tile.add(ulp > 2 * slack ? ulp - slack : ulp, tally.judged - tally.excused);

  const Zone& zone = layout.zones[tile.criterion];
  Landscape::Region region{.scale = scale_of(*zone.clause), .ulp = ulp, .failures = tally.failures};
  const std::size_t peak = has_own_measure(region.scale) ? measured_peak : ulp_peak;
  region.error = std::max(tally.peaks.at(peak).error, 0.0);
  if (region.scale != Landscape::Scale::none)
    region.bound = std::max({zone.criterion.outward.fail, zone.criterion.inward.fail, 0.0});

  const std::size_t argument = standard.function->arguments.find('r');
  if (argument == std::string::npos) return;
  const Drawing& drawing = layout.selection.drawing();
  if (drawing.arity == 1) {
    region.run = extent_of(tile.inputs, 0);
  } else {
    const std::uint64_t index = tally.peaks.at(tally.failures > 0 ? failure_peak : peak).index;
    const Bits input = argument_at(drawing, tile.inputs, argument, index, layout.selection.seed());
    region.run = {input, input};
  }
  landscape.add(standard.format, region);
}

void chart(Landscape& landscape, const Function& output, const Format& format,
           const spec::Assessment& assessment) {
  const double ulp = std::abs(assessment.ulp_error);
  landscape.by_input.add(ulp, 1);
  const std::size_t argument = output.arguments.find('r');
  if (argument == std::string::npos) return;

  const Bits input = assessment.inputs[argument];
  Landscape::Region region{.run = {input, input},
                           .scale = scale_of(*assessment.clause),
                           .ulp = ulp,
                           .failures = assessment.outcome == spec::Outcome::violates ? 1U : 0U};
  region.error = has_own_measure(region.scale) ? std::abs(assessment.error) : ulp;
  if (region.scale != Landscape::Scale::none)
    region.bound =
        std::fmax(assessment.clause->allowance(oracle::point_of(output, format, assessment.inputs)).high, 0);
  landscape.add(format, region);
}

}  // namespace ulpscope::measure
