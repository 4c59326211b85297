#pragma once

#include "measure/judge/operations.hpp"
#include "measure/judge/screen.hpp"

/// For operations whose value is mostly an integer or one of the format's, a result that is that very value
/// needs no examination.
namespace ulpscope::measure {

/// Whether such a result conforms, whatever the input.
inline bool admits_a_match(const Criterion& criterion) {
  const auto admits = [](const auto& side) { return side.pass > 0 || (side.pass == 0 && side.strict == 0); };
  return criterion.trust_nothing == 0 && criterion.trust_passes_only == 0 && criterion.derivation == 0 &&
         (criterion.bounded == 0 || (admits(criterion.outward) && admits(criterion.inward)));
}

/// Whether the nearest number conforms as well, with ties to even, and its error counts in ULP or steps.
inline bool admits_the_nearest(const Criterion& criterion) {
  const auto admits = [&](const auto& side) {
    return side.pass > 0.5 || (side.pass == 0.5 && (criterion.ties_to_even != 0 || side.strict == 0));
  };
  return criterion.absolute == 0 && criterion.relative == 0 && admits(criterion.outward) &&
         admits(criterion.inward);
}

/// For an operation of one argument, from this input to the end of its binade, where admits_a_match().
inline Pattern pattern_of(Operation operation, const Format& format, const Criterion& criterion, Bits input) {
  if (format.is_nan(input)) return Pattern::constant;
  const double x = format.decode(input);
  const auto all_integers = static_cast<double>(format.min_normal());
  const auto constant_if = [](bool holds) { return holds ? Pattern::constant : Pattern::none; };
  if (is_gamma_sign(operation)) return constant_if(x > -1 || x <= -all_integers);
  const Bits field = input & format.infinity();
  if (field == 0 || field == format.infinity()) return Pattern::none;
  if (operation == Operation::assignment || operation == Operation::negation || operation == Operation::frexp)
    return Pattern::argument;
  if (operation != Operation::modf && operation != Operation::fract)
    return constant_if(is_constant_on_binades(operation));

  if (std::abs(x) >= 1) return constant_if(std::abs(x) >= all_integers);
  if (x > 0 || operation == Operation::modf) return Pattern::argument;
  // A fraction stops at the number before 1.
  if (x > ScaleConstants(format).below_one - 1) return Pattern::constant;
  return format == f32 && x > -0.5 && admits_the_nearest(criterion) ? Pattern::complement : Pattern::none;
}

/// For Pattern::argument: where the value's bits differ from the argument's, on the binade of this input.
inline Bits flipped_by(Operation operation, const Format& format, Bits input) {
  if (operation == Operation::frexp) return (input & format.infinity()) ^ format.encode(0.5);
  return operation == Operation::negation ? format.sign_bit() : 0;
}

/// For Pattern::complement, whose values are exact in a double.
template <class L>
struct ComplementScreen {
  using F64 = typename L::F64;
  using U64 = typename L::U64;

  PeakOf<F64, U64> peak{};
  U64 difference{};  ///< Zero while every result is the nearest number.

  auto fields() { return std::tie(peak, difference); }

  void add(U64 index, F64 x, F64 result) {
    constexpr double shift = integer_shift * 0x1p-24;
    const F64 value = 1.0 + x;
    difference = difference | (to_bits(result) ^ to_bits((value + shift) - shift));
    const F64 error = abs(result - value) * 0x1p24;
    raise_peak(peak, error >= 0.0, error, index);
  }
};

/// Where has_plain_value().
template <class L>
typename L::Mask is_a_match(const Setup& setup, const Scale& scale, const Operations<L>& operations,
                            typename L::U64 bits) {
  if (setup.integer_result) return operations.accepts(bits);
  const typename L::F64 result = scale.decode(bits);
  const auto [high, low] = operations.plain_value();
  const typename L::F64 rest = select(to_bits(result) == to_bits(high), low, typename L::F64(1.0));
  return rest == 0.0 || (is_nan(result) && is_nan(high));
}

}  // namespace ulpscope::measure
