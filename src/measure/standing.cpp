#include "measure/standing.hpp"

#include <fmt/format.h>

#include <tuple>

#include "measure/diagnosis.hpp"

namespace ulpscope::measure {

bool Rank::beats(const Rank& other) const {
  if (score != other.score) return score > other.score;
  return std::tie(serial, output) < std::tie(other.serial, other.output);
}

Verdict Standing::verdict(Count failures, Count excused) const {
  if (failures > 0) return Verdict::fail;
  // If every input was excused, nothing was held to a bound.
  return is_bounded && excused < judged ? Verdict::pass : Verdict::unbounded;
}

Names Standing::notes(Count failures) const {
  Names all = rerun_notes;
  if (!type_hint.empty() && 4 * failures > judged) all.push_back(type_hint);
  if (differing == 0) return all;
  const std::string others =
      first_width == 1 ? "the scalar's" : fmt::format("those at width {}", first_width);
  all.insert(all.begin(), fmt::format("{} results differ from {}", differing, others));
  return all;
}

Names Standing::diagnosis(const Format& format) const {
  Names all = diagnose(format, symptoms);
  if (failure_kinds.contains("varies"))
    all.emplace_back("results vary: the same input gave another result in one of the first calls");
  if (failure_kinds.contains("neighbours"))
    all.emplace_back("a result depends on its lane, or on the other lanes");
  all.insert(all.end(), rerun_diagnosis.begin(), rerun_diagnosis.end());
  return all;
}

}  // namespace ulpscope::measure
