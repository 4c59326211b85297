#include <algorithm>

#include "measure/tiles/criteria.hpp"

// Which judge serves a contract.
namespace ulpscope::measure {
namespace {

using spec::Accuracy;
using spec::Clause;

/// MPFR takes every input of such a row in a few seconds.
bool has_few_inputs(const Signature& signature) {
  int bits = 0;
  for (const Format& format : signature.arguments) bits += format.width;
  constexpr int most_bits = 19;
  return bits <= most_bits;
}

/// A cell is as precise as its arguments' format, and reaches as far.
bool suits_cells(const Format& argument, const Format& result) {
  return result.precision <= argument.precision && result.max_exponent() <= argument.max_exponent() &&
         result.min_exponent() >= argument.min_exponent();
}

/// For a row whose types differ, or whose results have a range policy.
bool examination_serves(const Contract& contract) {
  const Function& function = *contract.function;
  const spec::Rule& rule = *contract.rule;
  const Format& result = contract.format;
  const Format& argument = contract.argument_format;
  const RangePolicy range = contract.range();
  const auto is_known = [](Mapping mapping) {
    return mapping == Mapping::usual || mapping == Mapping::largest;
  };
  const auto is_plain = [&](const Clause& clause) {
    return clause.inherited_from.empty() && clause.accuracy != Accuracy::fused_or_unfused &&
           !clause.from_rounded && (result.is_ieee() || clause.accuracy != Accuracy::ulp_from_rounded) &&
           rule.range_for(clause, contract.signature).value_or(range) == range;
  };
  const bool has_values =
      contract.signature.is_uniform() ||
      (!has_few_inputs(contract.signature) && function.length == 0 && function.key != "fract" &&
       (operation_of(function) != Operation::none || suits_cells(argument, result)));
  return has_values && (argument.is_ieee() || (argument.is_integer() && argument.width <= i32.width)) &&
         result.has_zero() && !contract.signature.result.is_integer() && !rule.must_flush && !range.through &&
         !rule.keeps_subnormal_arguments && !rule.keeps_subnormal_results && is_known(range.overflow) &&
         is_known(range.infinity) && range.nan == Mapping::usual &&
         (result.is_ieee() || rule.edge_cases != spec::EdgeCases::ignored) &&
         std::ranges::all_of(rule.clauses, is_plain);
}

}  // namespace

RangePolicy Contract::range() const {
  const auto rounded = std::ranges::find_if(rule->clauses, &Clause::is_rounded);
  return rule->range_for(rounded == rule->clauses.end() ? rule->clauses.front() : *rounded, signature)
      .value_or(RangePolicy());
}

bool Contract::has_stairs() const {
  const Format& result = signature.result;
  const bool ignores_edges = rule->edge_cases == spec::EdgeCases::ignored;
  // Without a policy, nothing is demanded of an integer at the edges anyway.
  const bool suits_edges = result.is_integer()
                               ? !ignores_edges || rule->range.infinity == Mapping::usual
                               : !ignores_edges && !(rule->any_zero_sign && result.has_negative_zero());
  const auto is_exact = [](const Clause& clause) { return clause.accuracy == Accuracy::correctly_rounded; };
  return function->is_conversion() && suits_edges && !rule->must_flush &&
         (result.has_zero() || !rule->may_flush) && std::ranges::all_of(rule->clauses, is_exact);
}

bool Contract::needs_mpfr() const {
  if (has_stairs()) return false;
  const auto is_inherited = [](const Clause& clause) { return !clause.inherited_from.empty(); };
  // The fast judge follows an inherited formula only for scalars.
  const bool has_vectors = function->length > 0 || function->arity() > 3;
  if (function->is_slow || (has_vectors && std::ranges::any_of(rule->clauses, is_inherited)) ||
      argument_format.bytes() == 1 ||
      std::ranges::count(rule->clauses, Rounding::nearest_away, &Clause::rounding) > 0)
    return true;
  const bool is_plain = signature.is_uniform() && !function->is_conversion() &&
                        (signature.result.is_integer() || rule->range == RangePolicy());
  return !is_plain && !examination_serves(*this);
}

}  // namespace ulpscope::measure
