#pragma once

#include "judge/filters/peak_filter.hpp"
#include "judge/filters/screen.hpp"
#include "judge/reference/operations.hpp"

/// For operations whose value is mostly an integer or one of the format's, a result that is that very value
/// needs no examination.
namespace ulpscope::judge {

/// Whether a result that equals the exact value conforms at every input.
inline bool admits_a_match(const Criterion& criterion) {
  const auto admits = [](const auto& side) { return side.pass > 0 || (side.pass == 0 && side.strict == 0); };
  return criterion.trust_nothing == 0 && criterion.trust_passes_only == 0 && criterion.derivation == 0 &&
         (criterion.bounded == 0 || (admits(criterion.outward) && admits(criterion.inward)));
}

/// For an operation with a plain, real value.
template <class L>
typename L::Mask is_the_value(const Operations<L>& operations, typename L::F64 result) {
  const auto [high, low] = operations.plain_value();
  const typename L::F64 rest = select(to_bits(result) == to_bits(high), low, typename L::F64(1.0));
  return rest == 0.0 || (is_nan(result) && is_nan(high));
}

/// For any operation with a plain value. `decode` gives a real result's value.
template <class L>
typename L::Mask is_a_match(const JudgeConfig& config, const Operations<L>& operations, typename L::U64 bits,
                            const auto& decode) {
  return config.integer_result ? operations.accepts(bits) : is_the_value(operations, decode(bits));
}

template <class L>
typename L::Mask is_a_match(const JudgeConfig& config, const Scale& scale, const Operations<L>& operations,
                            typename L::U64 bits) {
  return is_a_match(config, operations, bits, [&](typename L::U64 own) { return scale.decode(own); });
}

/// The same as a filter's estimate. A result where nothing is demanded is left to the examination, which
/// counts it.
template <class L>
ErrorRange<L> match_range(const JudgeConfig& config, const Scale& scale, const Clearance<L>& clearance,
                          const Arguments<typename L::U64>& arguments, typename L::U64 bits) {
  const Operations<L> operations(config, scale, arguments);
  const typename L::Mask admits =
      clearance.limit > 0.0 || (clearance.limit == 0.0 && clearance.includes_limit(bits));
  return {admits && is_a_match(config, scale, operations, bits) && !operations.is_undefined(),
          {0.0, 0.0},
          {0.0, 0.0}};
}

}  // namespace ulpscope::judge
