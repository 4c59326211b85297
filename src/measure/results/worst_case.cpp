#include "measure/results/worst_case.hpp"

#include <algorithm>
#include <tuple>

namespace ulpscope::measure {

bool WorstCase::is_beaten_by(double other_score, std::uint64_t serial, std::size_t output) const {
  const bool is_earlier = std::tie(serial, output) < std::tie(sample.serial, sample.output);
  return other_score >= 0 && (other_score > score || (other_score == score && is_earlier));
}

void WorstCase::add(double other_score, const Sample& other) {
  if (is_beaten_by(other_score, other.serial, other.output)) *this = {other_score, other};
}

void WorstCase::add(const WorstCase& other) {
  if (is_beaten_by(other)) *this = other;
}

void TopK::add(const WorstCase& other) {
  if (!admits(other.score, other.sample.serial, other.sample.output)) return;
  const auto same = std::ranges::find_if(cases, [&](const WorstCase& own) {
    return own.sample.inputs == other.sample.inputs && own.sample.output == other.sample.output;
  });
  if (same != cases.end()) {
    if (!same->is_beaten_by(other)) return;
    cases.erase(same);
  }
  cases.insert(std::ranges::find_if(cases, [&](const WorstCase& own) { return own.is_beaten_by(other); }),
               other);
  if (cases.size() > most) cases.pop_back();
}

}  // namespace ulpscope::measure
