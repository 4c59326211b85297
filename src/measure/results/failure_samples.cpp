#include "measure/results/failure_samples.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace ulpscope::measure {
namespace {

std::uint64_t shuffled(std::uint64_t serial) {
  const std::uint64_t mixed = serial * 0x9e3779b97f4a7c15U;
  return (mixed ^ (mixed >> 32U)) * 0x9e3779b97f4a7c15U;
}

}  // namespace

void thin_out(std::vector<FailureSample>& samples) {
  using Kind = FailureSample::Kind;
  constexpr std::size_t of_each_kind = 48;
  // Sorts pointers, since the samples themselves are slow to move.
  std::vector<std::pair<std::uint64_t, FailureSample*>> order;
  for (FailureSample& each : samples) order.emplace_back(shuffled(each.sample.serial), &each);
  std::ranges::stable_sort(order, [](const auto& left, const auto& right) {
    return left.first != right.first ? left.first < right.first : left.second->label < right.second->label;
  });
  std::map<std::pair<Kind, std::string_view>, std::vector<std::pair<Bits, std::size_t>>> kinds;
  for (std::size_t index = 0; index < order.size(); ++index) {
    const FailureSample& each = *order[index].second;
    kinds[{each.kind, each.label}].emplace_back(each.kind > Kind::ordinary ? each.sample.inputs[0] : 0,
                                                index);
  }
  std::vector<bool> is_first_of_kind(samples.size());
  for (auto& [kind, members] : kinds) {
    std::ranges::sort(members);
    members.resize(std::min(members.size(), of_each_kind));
    for (const auto& member : members) is_first_of_kind[member.second] = true;
  }
  std::vector<FailureSample> kept;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    if (index < random_failure_samples || is_first_of_kind[index])
      kept.push_back(std::move(*order[index].second));
  }
  samples = std::move(kept);
}

}  // namespace ulpscope::measure
