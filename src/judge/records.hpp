#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <tuple>
#include <vector>

#include "core/range_policy.hpp"
#include "judge/arithmetic/scale_constants.hpp"
#include "judge/reference/operation.hpp"
#include "oracle/balls/program.hpp"
#include "oracle/cells/cell.hpp"
#include "oracle/cells/elementary_series.hpp"
#include "oracle/cells/wave.hpp"

namespace ulpscope::spec {
struct Derivation;
}

/// The records that the host and the kernels exchange. Every field is one 64-bit word. With plain scalars a
/// record is the layout in memory; with other lanes it is the same record inside a kernel.
namespace ulpscope::judge {

/// The most arguments that a tile has.
inline constexpr std::size_t most_axes = 8;

/// One argument of a run of inputs. At index j its bits are first + j * step, plus a pseudo-random amount
/// below the span.
template <class Word>
struct AxisOf {
  Word first{};
  Word step{};
  Word span{};

  auto fields() { return std::tie(first, step, span); }
};

template <class Word>
struct StripeOf {
  /// The number of its first input in the whole sweep. Random choices depend on that number and the seed
  /// alone, so they survive any tiling.
  Word serial{};
  Word count{};
  std::array<AxisOf<Word>, most_axes> axes{};

  auto fields() { return std::tie(serial, count, axes); }
};

/// The work of one group: inputs that share a cell and a criterion.
template <class Real, class Word>
struct TileOf {
  StripeOf<Word> inputs{};
  Word offset{};  ///< Of its results in the buffer, in elements.
  Word cell{};
  Word criterion{};
  /// An estimated error of up to this many ULP certainly conforms. It is negative if no filter may pass a
  /// result. For an operation it is zero if a result that matches the value conforms.
  Real screen_limit{};
  /// How far below and above a value, in steps of a double, there must be no power of two for that to hold.
  Word guard_below{};
  Word guard_above{};
  Word is_constant{};  ///< All inputs have the same exact value, so equal results have the same verdict.

  auto fields() {
    return std::tie(inputs, offset, cell, criterion, screen_limit, guard_below, guard_above, is_constant);
  }
};

/// The room for one output's results of a tile, so that each starts a line of any cache. Those of the next
/// output follow.
template <class Word>
Word room_for(Word count) {
  return (count + 63U) >> 6U << 6U;
}

/// The limit on errors in one direction. Up to `pass` conforms; above `fail` does not; MPFR settles the rest.
template <class Real, class Word>
struct SideOf {
  Real pass{};
  Real fail{};
  Word strict{};  ///< An error equal to the limit is over it.

  auto fields() { return std::tie(pass, fail, strict); }
};

/// One clause of a rule, reduced to numbers for a set of inputs. Words are flags.
template <class Real, class Word>
struct CriterionOf {
  // The measure. With none of these it is ULP.
  Word steps{};
  Word absolute{};  ///< 2 if the limit counts from the rounded value.
  Word relative{};
  Real relative_floor{};  ///< In ULP.
  /// A result also conforms within a tolerance: an absolute term, plus a relative one, plus one in ULP. The
  /// measure is then the error as a share of that sum, or of half a ULP if that is more.
  Word mixed{};
  std::array<Real, 3> tolerance{};
  std::array<Real, 3> tolerance_doubt{};  ///< How much larger each term may be.

  Word bounded{};
  SideOf<Real, Word> outward{};  ///< Away from zero.
  SideOf<Real, Word> inward{};
  Word swap_if_negative{};  ///< The sides are really upward and downward.
  Word ties_to_even{};      ///< The limits are whole steps from the value rounded to nearest, plus a half.
  Word on_quarters{};  ///< Every threshold is a multiple of a quarter ULP, so a stand-in value decides it.
  Word derivation{};   ///< Counts from 1 in JudgeConfig::derivations. What that permits conforms too.
  Word may_be_unfused{};

  Word match_non_finite{};   ///< NaNs and poles must be met.
  Word match_zero{};         ///< An exact zero must be met.
  Word sign_zero{};          ///< A zero result must have the sign of an exact zero,
  Word sign_underflow{};     ///< and of any other exact value.
  Word excuse_non_finite{};  ///< Nothing is demanded where an argument or the correct result is not finite.
  Word excuse_saturation{};  ///< The largest finite number will do for an overflow.

  /// The clause may not apply to every input, so MPFR settles whatever does not conform.
  Word trust_passes_only{};
  Word trust_nothing{};

  /// In ULP. A zero result is excused for an exact value below the first, and is not from the second up.
  std::array<Real, 2> flush_below{};
  /// For subnormal inputs of a cell: the least and the greatest result that suit +0, then those that suit -0.
  std::array<Real, 4> flushed_input{};
  Word flushed_input_nan{};

  auto fields() {
    return std::tie(steps, absolute, relative, relative_floor, mixed, tolerance, tolerance_doubt, bounded,
                    outward, inward, swap_if_negative, ties_to_even, on_quarters, derivation, may_be_unfused,
                    match_non_finite, match_zero, sign_zero, sign_underflow, excuse_non_finite,
                    excuse_saturation, trust_passes_only, trust_nothing, flush_below, flushed_input,
                    flushed_input_nan);
  }
};

/// A conversion on inputs of one sign and one binade. The input's size is an integer, which is shifted and
/// rounded to a number of steps. The right result lies that many steps from `base`.
template <class Real, class Word>
struct StairsOf {
  /// The size is ((input ^ flip) & keep) + offset.
  Word flip{};
  Word keep{};
  Word offset{};
  /// The size is rounded to a multiple of a power of two, by adding the bias and cutting. A tie adds one more
  /// if the size has the bit `odd`.
  struct Cut {
    Word bias{};
    Word odd{};
    Word below_unit{};

    auto fields() { return std::tie(bias, odd, below_unit); }
  };
  Cut first{};  ///< For RangePolicy::through.
  Cut last{};
  Word right{};  ///< The shifts from the size to steps.
  Word left{};
  Word negate{};     ///< All ones if the steps are subtracted.
  Word base{};       ///< For an integer, all its bits.
  Word overflows{};  ///< The right result is `base` alone, and has no error.
  Word ignored{};    ///< Bits of the result that are free.
  Word is_nan{};     ///< Any NaN is right.
  Word undefined{};
  Word flushes{};  ///< A zero is excused.

  // To measure errors, in the spacing of the results.
  Real unit{};                    ///< What 1 in the size is worth, where it is shifted right.
  Real step{};                    ///< What a step is worth. It is infinite for an infinity or a NaN.
  std::array<Real, 2> inverse{};  ///< Their product takes a result there, with the value's sign.
  Real infinite_result{};
  Word power_of_two{};  ///< At this size the ULP is half the spacing.

  auto fields() {
    return std::tie(flip, keep, offset, first, last, right, left, negate, base, overflows, ignored, is_nan,
                    undefined, flushes, unit, step, inverse, infinite_result, power_of_two);
  }
};

/// The largest error in a tile, at the lowest index that has it.
template <class Real, class Word>
struct PeakOf {
  Real error = -1.0;  ///< Negative until there is one.
  Word index{};

  auto fields() { return std::tie(error, index); }
};

template <class Real, class Word>
struct TallyOf {
  Word judged{};
  Word failures{};
  Word excused{};
  Word undecided{};
  /// In ULP; on the criterion's measure; and the same among failures, where an infinite error counts as
  /// `infinite_failure`. Undecided and excused inputs are in none.
  std::array<PeakOf<Real, Word>, 3> peaks{};

  auto fields() { return std::tie(judged, failures, excused, undecided, peaks); }
};

inline constexpr std::size_t ulp_peak = 0;
inline constexpr std::size_t measured_peak = 1;
inline constexpr std::size_t failure_peak = 2;

/// Stands for an infinite error among failures. It ranks below all real errors, so that a NaN cannot hide the
/// worst finite failure.
inline constexpr double infinite_failure = 0x1p-1010;

/// Stands for -0 in Criterion::flushed_input where a flush must keep its sign.
inline constexpr double below_zero = -0x1p-1074;

template <class Real, class Word>
struct SummaryOf {
  Word launch_id{};  ///< The launch's number, so that a stale summary is recognised.
  TallyOf<Real, Word> tally{};
  std::array<Word, 3> results{};  ///< The results that have the peak errors.

  auto fields() { return std::tie(launch_id, tally, results); }
};

using Axis = AxisOf<std::uint64_t>;
using Stripe = StripeOf<std::uint64_t>;
using Tile = TileOf<double, std::uint64_t>;
using Criterion = CriterionOf<double, std::uint64_t>;
using Stairs = StairsOf<double, std::uint64_t>;
using Tally = TallyOf<double, std::uint64_t>;
using Summary = SummaryOf<double, std::uint64_t>;

/// Whether the measured peak is on a scale of its own.
inline bool has_own_scale(const Criterion& criterion) {
  return criterion.absolute != 0 || criterion.relative != 0 || criterion.mixed != 0;
}

/// An error above this fails, on the criterion's measure.
inline double bound_of(const Criterion& criterion) {
  return criterion.mixed != 0 ? 1 : std::max(criterion.outward.fail, criterion.inward.fail);
}

/// What one thread of the screen kernel passes to the same thread of the judge kernel.
template <class Real, class Word>
struct ScreeningOf {
  /// The launch's number if the screen passed the results, or that plus one if they are all equal.
  Word launch_id{};
  Word judged{};
  PeakOf<Real, Word> peak{};
  PeakOf<Real, Word> measured{};  ///< It is stored only if JudgeConfig::has_own_scale().

  auto fields() { return std::tie(launch_id, judged, peak, measured); }
};

struct Undecided {
  std::uint64_t serial = 0;
  Bits result = 0;
};

/// The judge counts undecided inputs beyond this many without listing them. No tile is larger.
inline constexpr std::uint32_t undecided_capacity = 1U << 17U;

/// How a kernel turns an index into arguments.
struct InputMode {
  unsigned arity = 1;
  bool random = false;  ///< Some span is not 1.
  bool wide = false;    ///< Steps and spans may pass 2^32.
  bool listed = false;  ///< The arguments only come from lists. Only subjects take these.

  auto operator<=>(const InputMode&) const = default;
};

/// What is fixed when the judge is built.
struct JudgeConfig {
  Format format;  ///< Signature::type()
  Format argument_format = format;
  InputMode input_mode;
  unsigned stored_bytes = 4;  ///< Of each result.
  /// The exact values come either from an operation or from cells of these shapes.
  Operation operation = Operation::none;
  OperationTraits traits;
  std::vector<oracle::Shape> shapes;
  std::shared_ptr<const oracle::BallPrograms>
      balls;  ///< Null if the function has none, or no tile needs them.
  /// A conversion with one right result for each input. Its cells are Stairs, and it has a judge of its own.
  bool has_stairs = false;
  bool is_formula = false;
  bool integer_result = false;
  bool integer_second_argument = false;
  bool absorbs_nan = false;

  // What some criterion may need.
  bool in_ulp = false;  ///< Some inputs are judged in ULP, whatever scale the others have.
  bool absolute = false;
  bool relative = false;
  bool mixed = false;
  bool flushing = false;
  bool must_flush = false;  ///< No filter then clears a result that may be subnormal.
  bool unfused = false;
  bool rounds_down = false;
  RangePolicy range;
  std::vector<std::shared_ptr<const spec::Derivation>> derivations;  ///< For each clause, or null.

  /// Filters only save time. Without them every result is examined in full, with the same outcome.
  bool uses_filters = true;
  /// The device's own conversion from f32 can be trusted with subnormals.
  bool converts_f32 = true;
  const oracle::WaveSeries* waves = nullptr;
  const oracle::ElementarySeries* elementary = nullptr;

  [[nodiscard]] ScaleConstants scale() const { return {format, argument_format}; }
  /// Whether a value beyond the range does anything but round to the nearest of IEEE 754.
  [[nodiscard]] bool limits_range() const { return !format.is_ieee() || range != RangePolicy(); }
  /// Whether filters may take the exact value as it is. Of the screen, each tile says so for itself.
  [[nodiscard]] bool may_filter() const { return uses_filters && !must_flush && !limits_range(); }
  /// Whether the arguments and the results both need two words.
  [[nodiscard]] bool is_wide() const { return format == f64 && argument_format == f64; }
  [[nodiscard]] bool has_own_scale() const { return absolute || relative || mixed; }
  [[nodiscard]] bool has_shape(oracle::Shape shape) const { return std::ranges::count(shapes, shape) > 0; }
};

/// Whether cells of this shape can be screened.
inline bool has_screen(const JudgeConfig& config, oracle::Shape shape) {
  return oracle::is_plain(shape) && config.argument_format.width < f64.width;
}

/// Whether a ball in one word can filter results, in tiles of this shape or of an operation.
inline bool has_ball_filter(const JudgeConfig& config, oracle::Shape shape) {
  const bool suits = config.operation != Operation::none ||
                     (!oracle::is_plain(shape) && shape != oracle::Shape::wide_polynomial);
  return suits && config.balls && config.balls->one_word && config.may_filter();
}

/// Whether a device screens the results in a kernel of its own. That pays for cells, and for runs of matches.
inline bool has_screen_kernel(const JudgeConfig& config) {
  const bool matches =
      config.traits.has_plain_value && !config.input_mode.random && config.input_mode.arity == 1;
  return config.uses_filters && !config.has_stairs && (!config.shapes.empty() || matches);
}

/// The order of the arguments of the judge and the screen.
namespace argument {
enum : std::uint8_t {
  tiles,
  results,
  seed,
  salt,
  cells,
  criteria,
  summaries,
  undecided_count,
  undecided,
  launch_id,
  screenings,
  ball_table
};
}  // namespace argument

}  // namespace ulpscope::judge
