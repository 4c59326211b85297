#pragma once

#include <utility>

#include "judge/check/inspect.hpp"
#include "judge/filters/match.hpp"
#include "judge/host/block_lanes.hpp"

namespace ulpscope::judge {

/// A filter on the host, for operations with a plain value. It passes results that equal the value, and those
/// of which nothing is demanded.
template <class L>
class MatchScreen {
 public:
  using F64 = typename L::F64;
  using U64 = typename L::U64;
  using Mask = typename L::Mask;

  explicit MatchScreen(const Block& block) : block_(block), config_(*block.config), scale_{*block.scale} {}

  /// If it passes the block, the tally is what Inspection would give, leaving out misses().
  [[gnu::flatten, gnu::noinline]] bool clears(TallyIn<L>& tally) {
    if (!config_.traits.has_plain_value || !admits_a_match(*block_.criterion) || config_.must_flush)
      return false;
    StripeOf<U64> stripe;
    spread(stripe, block_.tile->inputs);
    U64 excused = no_bits;
    PeakOf<F64, U64> first{};
    for (std::uint64_t index = block_.begin; index < block_.end; index += L::width) {
      const U64 indices = L::indices(index);
      const Operations<L> operations(config_, scale_,
                                     arguments_at(config_.input_mode, stripe, indices, U64(block_.seed)));
      const Mask undefined = operations.is_undefined();
      if (!L::all(undefined || is_a_match(config_, scale_, operations, results_at<L>(block_, index)))) {
        if (!config_.integer_result) return false;
        misses_.push_back(index);
        continue;
      }
      excused = excused + select(undefined, U64(one_bit), U64(no_bits));
      raise_peak(first, !undefined, F64(0.0), indices);
    }
    tally.judged = (block_.end - block_.begin) / L::width;
    tally.excused = excused;
    tally.peaks = {first, first, {}};
    return true;
  }

  /// Where the vectors start that hold a wrong integer. They are counted as judged.
  [[nodiscard]] std::span<const std::uint64_t> misses() const { return misses_; }

 private:
  const Block& block_;
  const JudgeConfig& config_;
  Scale scale_;
  std::vector<std::uint64_t> misses_;
};

}  // namespace ulpscope::judge
