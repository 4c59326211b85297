#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace ulpscope::measure {

/// Finds the commonest of many numbers. Counts are kept by hash, since a true map would take most of a walk's
/// time. A collision only makes a guess worse.
class HashedCounts {
 public:
  static constexpr std::size_t most_listed = 1U << 15U;

  /// A number is listed once its count reaches the threshold.
  explicit HashedCounts(unsigned threshold) : threshold_(threshold) {}

  void add(std::uint32_t number, unsigned weight) {
    std::uint8_t& count = counts_[slot_of(number)];
    const bool was_listed = count >= threshold_;
    count = static_cast<std::uint8_t>(std::min(count + weight, highest_count));
    const bool is_listed = count >= threshold_;
    // A branch here could not be predicted.
    listed_[size_] = number;
    size_ = std::min(size_ + (is_listed != was_listed ? 1 : 0), most_listed);
  }

  /// The commonest numbers, in the order in which they were listed. A tie goes to the earlier.
  [[nodiscard]] std::vector<std::uint32_t> commonest(std::size_t wanted) const {
    const std::span listed = std::span(listed_).first(size_);
    std::array<std::size_t, highest_count + 1> histogram{};
    for (const std::uint32_t number : listed) ++histogram[counts_[slot_of(number)]];
    unsigned least = highest_count;
    std::size_t ties_wanted = wanted;
    for (; least > 0 && histogram[least] < ties_wanted; --least) ties_wanted -= histogram[least];

    std::vector<std::uint32_t> chosen(wanted + 1);
    std::size_t size = 0;
    for (const std::uint32_t number : listed) {
      const unsigned count = counts_[slot_of(number)];
      const std::size_t wins_tie = count == least && ties_wanted > 0 ? 1 : 0;
      chosen[size] = number;
      size += wins_tie + (count > least ? 1 : 0);
      ties_wanted -= wins_tie;
    }
    chosen.resize(size);
    return chosen;
  }

 private:
  static constexpr unsigned highest_count = 255;
  static constexpr unsigned slot_bits = 17;

  static std::uint32_t slot_of(std::uint32_t number) { return (number * 0x9e3779b1U) >> (32 - slot_bits); }

  unsigned threshold_;
  std::size_t size_ = 0;
  std::array<std::uint8_t, 1U << slot_bits> counts_{};
  std::array<std::uint32_t, most_listed + 1> listed_{};
};

}  // namespace ulpscope::measure
