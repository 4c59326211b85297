#include "measure/search/walk.hpp"

#include <algorithm>
#include <functional>
#include <numeric>

#include "measure/search/hashed_counts.hpp"

namespace ulpscope::measure {
namespace {

constexpr std::size_t most_finds = 256;
constexpr std::size_t most_sources = 128;
constexpr std::size_t most_distances = 384;
constexpr std::size_t inputs_per_stride = 6144;
constexpr unsigned least_repeats = 2;
/// Towards the square root of 2^52, a function bends too much for its roundings to repeat.
constexpr std::uint32_t longest_reach = 1U << 23U;

/// Keeps the greatest items. The least of those ends up last, and the others are in no order.
template <class Item>
void keep_greatest(std::vector<Item>& items, std::size_t count) {
  if (items.size() <= count) return;
  std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(count - 1), std::greater());
  items.resize(count);
}

}  // namespace

Walk::Walk(Run path) : last_(path.last), inputs_(std::min(path.size(), longest_list)) {
  std::iota(inputs_.begin(), inputs_.end(), path.first);
  front_ = inputs_.back();
}

void Walk::keep_largest(std::span<const double> errors) {
  // What is well below the last stride's finds is not worth sorting.
  double floor =
      finds_.empty()
          ? 0
          : std::max(finds_.back().error - ((finds_.front().error - finds_.back().error) / 4), 0.0);
  std::erase_if(finds_, [&](const Find& find) { return find.input + reach_ + (reach_ / 2) < front_; });
  for (std::size_t index = 0; index < inputs_.size(); ++index) {
    if (errors[index] <= floor) continue;
    finds_.push_back({errors[index], inputs_[index]});
    if (finds_.size() < 4 * most_finds) continue;
    keep_greatest(finds_, 2 * most_finds);
    floor = finds_.back().error;
  }
  // Strides overlap, so a find can be on the list twice.
  keep_greatest(finds_, most_finds + (most_finds / 2));
  std::ranges::sort(finds_, std::greater());
  finds_.erase(std::ranges::unique(finds_).begin(), finds_.end());
  finds_.resize(std::min(finds_.size(), most_finds));
}

void Walk::learn_distances() {
  std::vector<Bits> places;
  for (const Find& find : finds_) places.push_back(find.input);
  std::ranges::sort(places);
  reach_ =
      static_cast<std::uint32_t>(std::min<Bits>((places.back() - places.front()) / 4 * 3, longest_reach));

  // Short distances are the commonest, but lead nowhere new.
  HashedCounts counts(least_repeats);
  for (const Bits from : places) {
    const auto last = std::ranges::upper_bound(places, from + reach_);
    for (auto to = std::ranges::upper_bound(places, from + (reach_ / 8)); to < last; ++to)
      counts.add(static_cast<std::uint32_t>(*to - from), 1);
  }
  distances_ = counts.commonest(most_distances);
  std::ranges::sort(distances_);
}

void Walk::choose_inputs() {
  HashedCounts counts(1);
  std::size_t sources = 0;
  for (const Find& find : finds_) {
    if (find.input + reach_ <= front_) continue;
    const unsigned weight = sources < most_sources / 4 ? 2 : 1;
    const auto first = std::ranges::upper_bound(distances_, front_ - std::min(find.input, front_));
    const auto last = std::ranges::upper_bound(distances_, last_ - find.input);
    for (auto distance = first; distance < last; ++distance)
      counts.add(static_cast<std::uint32_t>(find.input + *distance - front_), weight);
    if (++sources == most_sources) break;
  }
  for (const std::uint32_t ahead : counts.commonest(inputs_per_stride)) inputs_.push_back(front_ + ahead);
}

void Walk::stride(std::span<const double> errors) {
  keep_largest(errors);
  inputs_.clear();
  if (finds_.empty()) return;
  if (finds_.front() > worst_) worst_ = finds_.front();
  level_ = std::max(level_, finds_[std::min<std::size_t>(finds_.size(), 8) - 1].error);

  // The reach grows in the first strides. After them the distances change slowly.
  if (strides_ < 16 || strides_ % 2 == 0) learn_distances();
  ++strides_;
  choose_inputs();
  front_ += reach_ / 3;
}

}  // namespace ulpscope::measure
