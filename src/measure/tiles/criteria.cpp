#include "measure/tiles/criteria.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "judge/filters/match.hpp"
#include "oracle/balls/programs.hpp"
#include "oracle/cells/model.hpp"
#include "spec/assess.hpp"

namespace ulpscope::measure {
namespace {

using oracle::Bounds;
using spec::Accuracy;
using spec::Clause;
using spec::EdgeCases;

std::uint64_t flag(bool set) { return set ? 1 : 0; }

void set_limits(Criterion& criterion, const Clause& clause, Bounds allowance, const Format& format) {
  const bool in_ulps = criterion.absolute == 0 && criterion.relative == 0;
  // Small errors in ULP are compared exactly. The others meet up to three roundings.
  const bool exact = in_ulps && allowance.high <= std::max(static_cast<double>(format.min_normal()) / 8, 1.0);
  const bool on_quarters = exact && allowance.low == allowance.high && std::fmod(allowance.low, 0.25) == 0;
  const double margin = on_quarters || (exact && criterion.steps != 0) ? 0 : 0x1p-50;
  const double blur = in_ulps && margin > 0 ? margin : 0;
  const bool is_neighbour = criterion.steps != 0 && !clause.has_limit() && allowance.low == 1;
  const judge::SideOf<double, std::uint64_t> side{
      (allowance.low * (1 - margin)) - blur, (allowance.high * (1 + margin)) + blur,
      flag(is_neighbour || (clause.strict && criterion.steps == 0))};
  criterion.on_quarters = flag(on_quarters || !clause.is_bounded());
  criterion.ties_to_even = flag(criterion.steps != 0 && !is_neighbour);
  if (clause.rounding != Rounding::toward_zero && clause.rounding != Rounding::downward)
    criterion.outward = side;
  if (clause.rounding != Rounding::upward) criterion.inward = side;
  criterion.swap_if_negative =
      flag(clause.rounding == Rounding::upward || clause.rounding == Rounding::downward);
}

void set_tolerance(Criterion& criterion, const oracle::MixedLimit& limit) {
  criterion.mixed = 1;
  std::size_t term = 0;
  for (const Bounds& ends : {limit.absolute.over({}), limit.relative.over({}), limit.ulp.over({})}) {
    criterion.tolerance.at(term) = ends.low;
    criterion.tolerance_doubt.at(term++) = ends.high - ends.low;
  }
}

void set_flush_thresholds(Criterion& criterion, const Clause& clause, Bounds limit, const Format& format) {
  const auto threshold = [&](double at, double direction) {
    const bool in_ulps = clause.accuracy == Accuracy::ulp || clause.accuracy == Accuracy::ulp_from_rounded;
    const double base =
        std::ldexp(clause.flush_threshold(format, in_ulps ? 0 : at), -format.spacing_exponent(1));
    const double sum = base + (in_ulps ? at : 0);
    return !in_ulps || sum - base == at ? sum : std::nextafter(sum, direction);
  };
  criterion.flush_below = {threshold(limit.low, 0),
                           threshold(limit.high, std::numeric_limits<double>::infinity())};
  if (std::fmod(criterion.flush_below[0], 0.25) != 0 || limit.low != limit.high) criterion.on_quarters = 0;
}

/// Whether a polynomial cell's values span so few floats that they may all lie beside a power of two.
bool is_flat(const oracle::Patch& patch, const Format& format) {
  const auto& coefficients = patch.cell.coefficients;
  const double span = std::abs(coefficients[1]) * static_cast<double>(patch.run.size());
  return shape_of(patch.cell) == oracle::Shape::polynomial &&
         span < std::ldexp(std::abs(coefficients[0]), 12 - format.precision);
}

/// Whether a value of the cell may be subnormal. In 32 bits, no wave comes that near to zero.
bool may_be_tiny(const oracle::Patch& patch, const Format& format) {
  const oracle::Shape shape = shape_of(patch.cell);
  if (shape != oracle::Shape::polynomial && shape != oracle::Shape::over_sine)
    return format.width < f32.width;
  return !(polynomial_sizes(patch).low > 2 * format.smallest_normal_value());
}

bool may_overflow(const oracle::Patch& patch, const Format& format) {
  const oracle::Shape shape = shape_of(patch.cell);
  if (shape != oracle::Shape::polynomial) return shape != oracle::Shape::sine;
  return !(polynomial_sizes(patch).high < format.largest_value());
}

/// Their format holds both the arguments and the result.
std::shared_ptr<const oracle::BallPrograms> balls_for(const Contract& contract) {
  const Format both = contract.format == f64 || contract.argument_format == f64 ? f64 : f32;
  return oracle::ball_programs(*contract.function, contract.signature.is_uniform() ? contract.format : both);
}

void set_screen_limit(Tile& tile, const Contract& contract, const oracle::Patch& patch,
                      const Criterion& criterion) {
  const Format& format = contract.format;
  const oracle::Cell& cell = patch.cell;
  // Where the verdict may vary from one input to the next, only the examination can give it.
  const bool varies = criterion.trust_nothing != 0 ||
                      (criterion.derivation != 0 && shape_of(cell) == oracle::Shape::constant);
  if (varies || shape_of(cell) == oracle::Shape::constant) {
    tile.screen_limit = varies ? -1 : 0;
    if (!varies) tile.is_constant = 1;
    return;
  }
  const bool stands_in = cell.stand_in != 0;
  // The slack is relative to the value, which has at most 2^53 steps of a double.
  tile.guard_above = stands_in || cell.slack == 0 ? 0 : static_cast<std::uint64_t>(cell.slack * 0x1p53) + 2;
  tile.guard_below = tile.guard_above;
  if (criterion.bounded == 0 || has_own_scale(criterion)) {
    tile.screen_limit = std::numeric_limits<double>::max();
    return;
  }

  // Under this cap a cleared result is within a factor of two from the value, and both are in range.
  const double cap = static_cast<double>(format.min_normal()) / 4;
  const double slack =
      stands_in && criterion.on_quarters != 0 ? 0 : std::ldexp(cell.slack, format.precision + 2);
  const double limit = std::min({criterion.outward.pass, criterion.inward.pass, cap}) * (1 - 0x1p-52);
  tile.screen_limit = limit - slack;
  if (criterion.steps == 0) return;

  // Steps are half as long below a power of two. Allow for that, or keep clear of where it can matter.
  if (is_flat(patch, contract.argument_format)) {
    tile.screen_limit = (limit / 2) - slack;
  } else if (limit > 0.5 || cell.slack != 0 || format != contract.argument_format) {
    tile.guard_below += static_cast<std::uint64_t>(std::ldexp(limit, f64.precision - format.precision));
  } else {
    tile.screen_limit = limit / 2;
  }
}

std::int64_t last_suitable(std::int64_t good, std::int64_t bad, const auto& suits) {
  for (std::int64_t middle = std::midpoint(good, bad); middle != good; middle = std::midpoint(good, bad))
    (suits(middle) ? good : bad) = middle;
  return good;
}

}  // namespace

Bounds polynomial_sizes(const oracle::Patch& patch) {
  const auto reach =
      static_cast<double>(std::max(patch.run.last - patch.cell.centre, patch.cell.centre - patch.run.first));
  double rest = 0;
  for (std::size_t order = oracle::cell_terms - 1; order > 0; --order)
    rest = (rest + std::abs(patch.cell.coefficients.at(order))) * reach;
  // The margin covers the cell's slack, and the roundings here.
  const double middle = std::abs(patch.cell.coefficients[0]);
  const double margin = (middle + rest) * 0x1p-20;
  return {middle - rest - margin, middle + rest + margin};
}

Criterion criterion_for(const Contract& contract, const Clause& clause, const oracle::Box& box) {
  const spec::Rule& rule = *contract.rule;
  const Format& format = contract.format;
  const Measure measure = clause.measure();
  const bool prescribed = clause.accuracy == Accuracy::prescribed;
  const bool ignored = rule.edge_cases == EdgeCases::ignored && !prescribed;
  const bool signs_zero = !rule.any_zero_sign && format.has_negative_zero();
  const bool signs_underflow = (prescribed || (clause.is_rounded() && !ignored)) && signs_zero;
  // The correctly rounded value always conforms to an inherited clause.
  const bool is_inherited = clause.accuracy == Accuracy::inherited;
  Criterion criterion{
      .steps = flag(measure == Measure::steps || is_inherited),
      .absolute = flag(measure == Measure::absolute) + flag(clause.from_rounded),
      .relative = flag(measure == Measure::relative || measure == Measure::relative_to_normal),
      .relative_floor = measure == Measure::relative_to_normal ? static_cast<double>(format.min_normal()) : 0,
      .bounded = flag(clause.is_bounded()),
      .derivation = !clause.derivation_for(*contract.function)
                        ? 0
                        : static_cast<std::uint64_t>(&clause - rule.clauses.data()) + 1,
      .may_be_unfused = flag(clause.accuracy == Accuracy::fused_or_unfused),
      .match_non_finite = flag(clause.is_bounded() || rule.edge_cases == EdgeCases::prescribed),
      .match_zero = flag(rule.edge_cases == EdgeCases::prescribed),
      .sign_zero = flag(signs_underflow || (rule.edge_cases == EdgeCases::prescribed && signs_zero)),
      .sign_underflow = flag(signs_underflow),
      .excuse_non_finite = flag(ignored),
      .excuse_saturation = flag(rule.truncates),
      .flushed_input = {1, 0, 1, 0}};
  set_limits(criterion, clause, is_inherited ? Bounds{0.5, 0.5} : clause.allowance(box), format);
  if (clause.accuracy == Accuracy::mixed) set_tolerance(criterion, clause.mixed_limit);
  if (rule.may_flush) set_flush_thresholds(criterion, clause, clause.limit.over(box), format);
  // The judge's unfused product is rounded to nearest.
  criterion.trust_passes_only =
      flag(criterion.may_be_unfused != 0 && clause.rounding != Rounding::nearest_even);

  return criterion;
}

void allow_flushed_input(const Contract& contract, Criterion& criterion) {
  // The results that suit a zero are consecutive floats around its correct result, so bisection finds them.
  const Format& format = contract.format;
  const std::int64_t top = format.ordinal(format.has_infinity ? format.infinity() : format.largest());
  std::size_t end = 0;
  for (const Bits zero : {Bits{0}, contract.argument_format.sign_bit()}) {
    const auto suits = [&](Bits result) {
      // Subnormal results are refused apart, and must not leave a gap here.
      if (contract.rule->must_flush && format.is_subnormal(result))
        result = (result & format.sign_bit()) | format.min_normal();
      return spec::suits_flushed_input(*contract.rule, *contract.function, contract.signature, zero, result);
    };
    if (format.has_nan() && suits(format.quiet_nan())) criterion.flushed_input_nan = 1;
    const spec::Assessment at_zero =
        spec::assess(*contract.rule, *contract.function, contract.signature, {zero}, 0);
    const Bits rounded = at_zero.exact.rounded(at_zero.clause->rounding);
    const Bits correct = at_zero.exact.is_nan() || format.is_nan(rounded) ? 0 : rounded;
    for (const std::int64_t beyond : {-top - 1, top + 1}) {
      const std::int64_t good = last_suitable(format.ordinal(correct), beyond, [&](std::int64_t ordinal) {
        return suits(format.from_ordinal(ordinal));
      });
      // With no suitable result at all, the two ends pass each other.
      criterion.flushed_input.at(end++) =
          suits(correct) ? format.decode(format.from_ordinal(good)) : -static_cast<double>(beyond);
    }
    if (!contract.rule->must_flush) continue;
    double& low = criterion.flushed_input.at(end - 2);
    double& high = criterion.flushed_input.at(end - 1);
    if (low == 0 && suits(format.sign_bit())) low = judge::below_zero;
    if (high == 0 && !suits(0)) high = judge::below_zero;
  }
}

JudgeConfig config_for(const Contract& contract, const InputMode& input_mode, unsigned stored_bytes) {
  const Function& function = *contract.function;
  JudgeConfig config{.format = contract.format,
                     .argument_format = contract.argument_format,
                     .input_mode = input_mode,
                     .stored_bytes = stored_bytes,
                     .operation = operation_of(function),
                     .traits = judge::traits_of(function),
                     .has_stairs = contract.has_stairs(),
                     .is_formula = !function.formula.empty(),
                     .integer_result = function.result != Result::real,
                     .integer_second_argument = function.arguments == "ri",
                     .absorbs_nan = function.absorbs_nan,
                     .flushing = contract.rule->may_flush,
                     .must_flush = contract.rule->must_flush && function.result == Result::real,
                     .range = contract.range(),
                     .waves = &oracle::wave_series(),
                     .elementary = &oracle::elementary_series()};
  if (config.operation == Operation::none)
    config.shapes = oracle::shapes_of(function, contract.argument_format);
  // Most formulas of one argument have cells throughout, and their judge compiles sooner without balls.
  if (!config.is_formula || config.operation != Operation::none) config.balls = balls_for(contract);
  for (const Clause& clause : contract.rule->clauses) {
    config.in_ulp = config.in_ulp || (!clause.has_own_scale() && clause.accuracy != Accuracy::prescribed);
    config.mixed = config.mixed || clause.accuracy == Accuracy::mixed;
    config.derivations.push_back(clause.derivation_for(function));
    config.absolute = config.absolute || clause.accuracy == Accuracy::absolute;
    config.relative = config.relative || clause.accuracy == Accuracy::relative;
    config.unfused = config.unfused || clause.accuracy == Accuracy::fused_or_unfused;
    config.rounds_down = config.rounds_down || clause.rounding == Rounding::downward;
  }
  return config;
}

void add_ball_shape(JudgeConfig& config, const Contract& contract) {
  config.balls = balls_for(contract);
  config.shapes.push_back(oracle::Shape::balls);
}

void prepare_filters(Tile& tile, const Contract& contract, const oracle::Patch& patch,
                     const Criterion& criterion) {
  const Format& format = contract.format;
  const RangePolicy range = contract.range();
  if (const judge::OperationTraits traits = judge::traits_of(*contract.function);
      traits.operation != Operation::none) {
    // No tile reaches beyond a binade.
    const Format& argument = contract.argument_format;
    const Bits x = tile.inputs.axes[0].first;
    const bool may_match = traits.has_plain_value && judge::admits_a_match(criterion) &&
                           !contract.rule->must_flush && format.is_ieee() && range == RangePolicy();
    tile.screen_limit = may_match ? 0 : -1;
    tile.is_constant = flag(may_match && (argument.is_nan(x) || (traits.is_constant_from != nullptr &&
                                                                 traits.is_constant_from(argument, x))));
    return;
  }
  set_screen_limit(tile, contract, patch, criterion);
  // The screen would measure from the value as it was.
  if (tile.is_constant == 0 && (range.clamps(format, false) || range.clamps(format, true)) &&
      may_overflow(patch, format))
    tile.screen_limit = -1;
  if (!contract.rule->may_flush || shape_of(patch.cell) == oracle::Shape::constant) return;
  // The screen knows nothing of flushing, so it must not clear what a flush would excuse or should change.
  const bool is_tiny = may_be_tiny(patch, format);
  if (is_tiny) tile.screen_limit = std::min(tile.screen_limit, 0.5);
  if (!contract.rule->must_flush) return;
  // On another scale, a subnormal result may be within the bound beside any value.
  if (has_own_scale(criterion)) tile.screen_limit = -1;
  // Even with no bound a subnormal result is wrong. None is within a factor of two from the other values.
  const bool is_near_zero =
      is_tiny || contract.argument_format.magnitude(patch.run.first) < contract.argument_format.min_normal();
  tile.screen_limit =
      is_near_zero ? -1 : std::min(tile.screen_limit, static_cast<double>(format.min_normal()) / 4);
}

}  // namespace ulpscope::measure
