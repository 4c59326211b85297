#pragma once

#include <utility>

#include "measure/judge/block_lanes.hpp"
#include "measure/judge/inspect.hpp"
#include "measure/judge/match.hpp"

namespace ulpscope::measure {

/// The quick half of the judge on the host, for operations whose value is mostly an integer or one of the
/// format's. It can only show that every result is that very value, or that nothing is demanded of it.
template <class L>
class MatchScreen {
 public:
  using F64 = typename L::F64;
  using U64 = typename L::U64;
  using Mask = typename L::Mask;

  explicit MatchScreen(const Block& block) : block_(block), setup_(*block.setup), scale_{*block.scale} {}

  /// If it does, the tally is what Inspection would give, but for the vectors that it missed.
  bool clears(TallyIn<L>& tally) {
    using enum Operation;
    if (!has_plain_value(setup_.operation) || !admits_a_match(*block_.criterion) || setup_.must_flush)
      return false;
    const bool is_lean = setup_.format.width == f32.width && is_in_one_binade();
    if (is_lean && block_.tile->has(Pattern::complement)) {
      if (!rounds_complements(tally)) return false;
    } else if (is_lean && (block_.tile->has(Pattern::argument) ? meets_arguments()
                                                               : meets_among<saturate, modf, fract>())) {
      const PeakOf<F64, U64> first{F64(0.0), L::indices(block_.begin)};
      tally.peaks = {first, first, {}};
    } else if (!(is_lean ? scan_among<gamma_sign, gamma_sign_c>(tally) : scan_any(tally))) {
      return false;
    }
    tally.judged = (block_.end - block_.begin) / L::width;
    return true;
  }

  /// Where the vectors start that hold a wrong integer. They are counted as judged.
  [[nodiscard]] std::span<const std::uint64_t> misses() const { return misses_; }

 private:
  /// Whether the inputs are consecutive normal numbers with one exponent.
  [[nodiscard]] bool is_in_one_binade() const {
    const Format& format = setup_.format;
    const Bits first = block_.tile->inputs.axes[0].first + block_.begin;
    const Bits last = first + (block_.end - block_.begin - 1);
    const Bits field = first & format.infinity();
    return setup_.drawing.arity == 1 && !setup_.drawing.random && (first ^ last) < format.min_normal() &&
           field != 0 && field != format.infinity();
  }

  [[nodiscard]] F64 argument(std::uint64_t index) const {
    return scale_.decode(L::indices(block_.tile->inputs.axes[0].first + index));
  }

  /// In a binade of f32 the inputs are evenly spaced, so sums of this are exact.
  static F64 stride_from(F64 x) {
    return from_bits(to_bits(x) & (sign_mask | exponent_mask)) * (0x1p-23 * L::width);
  }

  [[nodiscard]] F64 f32_result(std::uint64_t index) const {
    return L::load_f32(block_.results + (index * sizeof(float)), block_.salt);
  }

  [[gnu::flatten, gnu::noinline]] bool rounds_complements(TallyIn<L>& tally) const {
    ComplementScreen<L> screen;
    F64 x = argument(block_.begin);
    const F64 stride = stride_from(x);
    for (std::uint64_t index = block_.begin; index < block_.end; index += L::width, x = x + stride)
      screen.add(L::indices(index), x, f32_result(index));
    if (!L::all(screen.difference == no_bits)) return false;
    tally.peaks = {screen.peak, screen.peak, {}};
    return true;
  }

  [[nodiscard, gnu::flatten, gnu::noinline]] bool meets_arguments() const {
    const auto first = static_cast<std::uint32_t>(block_.tile->inputs.axes[0].first);
    return counts_up<L>(block_, first, 1, static_cast<std::uint32_t>(block_.tile->flipped));
  }

  template <Operation... choices>
  [[nodiscard]] bool meets_among() const {
    return ((setup_.operation == choices && meets<choices>()) || ...);
  }

  /// The case that has to be fastest: one binade of f32, with a loop for this operation alone.
  template <Operation operation>
  [[nodiscard, gnu::flatten, gnu::noinline]] bool meets() const {
    F64 x = argument(block_.begin);
    const F64 stride = stride_from(x);
    U64 difference = no_bits;
    for (std::uint64_t index = block_.begin; index < block_.end; index += L::width, x = x + stride) {
      const auto [high, low] = Operations<L>(setup_, operation, scale_, x).plain_value();
      difference = difference | (to_bits(f32_result(index)) ^ to_bits(high)) | to_bits(abs(low));
      // Many fractions of negative numbers are inexact.
      if (operation == Operation::fract && !L::all(difference == no_bits)) break;
    }
    return L::all(difference == no_bits);
  }

  /// For one binade of f32. Each of these operations has a loop of its own.
  template <Operation... choices>
  bool scan_among(TallyIn<L>& tally) {
    if (((setup_.operation != choices) && ...)) return scan_any(tally);
    return ((setup_.operation == choices && scan_as<choices>(tally)) || ...);
  }

  template <Operation operation>
  [[gnu::flatten, gnu::noinline]] bool scan_as(TallyIn<L>& tally) {
    F64 x = argument(block_.begin);
    const F64 stride = stride_from(x);
    return scan(tally, [&](const U64& /*indices*/) {
      return Operations<L>(setup_, operation, scale_, std::exchange(x, x + stride));
    });
  }

  [[gnu::flatten, gnu::noinline]] bool scan_any(TallyIn<L>& tally) {
    StripeOf<U64> stripe;
    spread(stripe, block_.tile->inputs);
    return scan(tally, [&](const U64& indices) {
      return Operations<L>(setup_, scale_, arguments_at(setup_.drawing, stripe, indices, U64(block_.seed)));
    });
  }

  /// Calls operations_at() for the vectors in their order.
  bool scan(TallyIn<L>& tally, const auto& operations_at) {
    U64 excused = no_bits;
    PeakOf<F64, U64> first{};
    for (std::uint64_t index = block_.begin; index < block_.end; index += L::width) {
      const U64 indices = L::indices(index);
      const Operations<L> operations = operations_at(indices);
      const Mask undefined = operations.is_undefined();
      if (!L::all(undefined || is_a_match(setup_, scale_, operations, results_at<L>(block_, index)))) {
        if (!setup_.integer_result) return false;
        misses_.push_back(index);
        continue;
      }
      excused = excused + select(undefined, U64(one_bit), U64(no_bits));
      raise_peak(first, !undefined, F64(0.0), indices);
    }
    tally.excused = excused;
    tally.peaks = {first, first, {}};
    return true;
  }

  const Block& block_;
  const Setup& setup_;
  Scale scale_;
  std::vector<std::uint64_t> misses_;
};

}  // namespace ulpscope::measure
