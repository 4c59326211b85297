#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/format.hpp"

namespace ulpscope::measure {

/// What the diagnosis needs to know of one failure.
struct Clue {
  /// An ordinary one is of f64, with an argument and a result of ordinary size. The later kinds are results
  /// that are not finite, by the sign of a finite argument.
  enum class Kind : std::uint8_t { other, ordinary, nan_above, nan_below, infinity_above, infinity_below };

  std::uint64_t serial = 0;
  std::string output;  ///< Its label, where the function has unlike outputs.
  Kind kind = Kind::other;
  Bits input = 0;  ///< The first.

  // MPFR is asked for these only of the clues that are kept.
  double ulp_error = 0;
  bool is_zero_of_wrong_sign = false;
  bool is_flushed = false;
  bool should_be_finite = false;
  bool is_nearest = false;  ///< It fails though it is correctly rounded.
  bool is_rounded_twice = false;

  /// A shuffle of the serial numbers.
  [[nodiscard]] std::uint64_t lot() const {
    const std::uint64_t mixed = serial * 0x9e3779b97f4a7c15U;
    return (mixed ^ (mixed >> 32U)) * 0x9e3779b97f4a7c15U;
  }
};

inline constexpr std::size_t clues_by_lot = 256;

/// Keeps a fair sample, which comes first, and a few more of each kind and output: those of the least
/// arguments where the result is not finite. Each is the head of a fixed order, so thinning some clues early
/// does not change which are kept in the end.
template <class Item>
void thin_out(std::vector<Item>& clues) {
  constexpr std::size_t of_each_kind = 48;
  // The clues themselves are slow to move.
  std::vector<std::pair<std::uint64_t, Item*>> order;
  for (Item& clue : clues) order.emplace_back(clue.lot(), &clue);
  std::ranges::stable_sort(order, [](const auto& left, const auto& right) {
    return left.first != right.first ? left.first < right.first : left.second->output < right.second->output;
  });
  std::map<std::pair<Clue::Kind, std::string_view>, std::vector<std::pair<Bits, std::size_t>>> kinds;
  for (std::size_t index = 0; index < order.size(); ++index) {
    const Clue& clue = *order[index].second;
    kinds[{clue.kind, clue.output}].emplace_back(clue.kind > Clue::Kind::ordinary ? clue.input : 0, index);
  }
  std::vector<bool> is_first_of_kind(clues.size());
  for (auto& [kind, members] : kinds) {
    std::ranges::sort(members);
    members.resize(std::min(members.size(), of_each_kind));
    for (const auto& member : members) is_first_of_kind[member.second] = true;
  }
  std::vector<Item> kept;
  for (std::size_t index = 0; index < clues.size(); ++index) {
    if (index < clues_by_lot || is_first_of_kind[index]) kept.push_back(std::move(*order[index].second));
  }
  clues = std::move(kept);
}

/// All that a diagnosis rests on. Those of a sweep's parts add up to those of the whole.
struct Symptoms {
  std::vector<Clue> clues;
  bool is_unary = false;
  double worst_score = -1;  ///< Of Findings::failure.
  double least_input = 0;
  double least_failing = std::numeric_limits<double>::infinity();

  void add(const Symptoms& other) {
    if (other.clues.empty()) return;
    clues.insert(clues.end(), other.clues.begin(), other.clues.end());
    thin_out(clues);
    is_unary = other.is_unary;
    worst_score = std::max(worst_score, other.worst_score);
    least_input = other.least_input;
    least_failing = std::min(least_failing, other.least_failing);
  }
};

}  // namespace ulpscope::measure
