#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/format.hpp"

namespace ulpscope::measure {

/// Follows large errors along the inputs of a smooth function, and tries few of those between them.
///
/// An error is a sum of roundings, and over a short way each repeats with a period of its own. So at some
/// distances nearly all of them repeat, and from one large error such a distance is likely to reach another.
/// The walk counts which distances separate the largest errors so far, and tries the inputs ahead that the
/// commonest of them reach from the most of those errors.
class Walk {
 public:
  /// The first stride tries this many consecutive inputs, and no later one tries more.
  static constexpr std::uint64_t longest_list = 1U << 17U;

  struct Find {
    double error = 0;
    Bits input = 0;

    bool operator==(const Find&) const = default;
    bool operator>(const Find& other) const {
      return error > other.error || (error == other.error && input > other.input);
    }
  };

  /// It goes from the first input of the path towards the last.
  explicit Walk(Run path);

  /// The inputs to try next. Empty once the walk has ended.
  [[nodiscard]] std::span<const Bits> inputs() const { return inputs_; }
  /// Takes the errors of those inputs.
  void stride(std::span<const double> errors);

  void end() { inputs_.clear(); }

  /// The highest that its eighth largest error has been. This depends less on luck than the worst error does.
  [[nodiscard]] double level() const { return level_; }
  /// The worst input so far. Its error is zero if no input had one.
  [[nodiscard]] const Find& worst() const { return worst_; }

 private:
  void keep_largest(std::span<const double> errors);
  void learn_distances();
  void choose_inputs();

  Bits last_;
  Bits front_;               ///< Inputs before it are behind the walk.
  std::uint32_t reach_ = 0;  ///< The longest distance of the last stride.
  std::vector<Bits> inputs_;
  std::vector<Find> finds_;               ///< Largest first.
  std::vector<std::uint32_t> distances_;  ///< Ascending.
  unsigned strides_ = 0;
  Find worst_;
  double level_ = 0;
};

}  // namespace ulpscope::measure
