#include "oracle/formula/expression.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <tuple>

#include "oracle/bounds/interval.hpp"
#include "oracle/formula/vocabulary.hpp"

namespace ulpscope::oracle {
namespace {

class ExpressionBuilder {
 public:
  using Kind = Node::Kind;
  using Ids = std::vector<NodeId>;

  Expression build(const Formula& formula) && {
    Ids arguments;
    for (const NodeId position : {0U, 1U, 2U}) arguments.push_back(node({Kind::argument, {position}}));
    const NodeId root = lower(formula, arguments);
    return {std::move(nodes_), root};
  }

 private:
  NodeId lower(const Formula& formula, const Ids& variables) {
    const std::string& text = formula.text;
    if (formula.kind == Formula::Kind::number) return number(enclose(formula, {}, first_precision).low);
    if (formula.kind == Formula::Kind::name) {
      if (text == "pi") return node({Kind::pi});
      return text == "e" ? exp(number(1)) : variables.at(static_cast<std::size_t>(text.front() - 'x'));
    }
    Ids given;
    for (const Formula& argument : formula.arguments) given.push_back(lower(argument, variables));
    if (const Formula* definition = definition_of(text)) return lower(*definition, given);
    return operation(text, given);
  }

  NodeId operation(const std::string& name, const Ids& given) {
    static const std::map<std::string, Kind> choices{{"_choose", Kind::choose},
                                                     {"_by_sign", Kind::by_sign},
                                                     {"_prefer", Kind::prefer},
                                                     {"_or_else", Kind::or_else}};
    if (choices.contains(name)) return node({choices.at(name), {given[0], given[1], given.back()}});
    if (name == "neg") return negate(given[0]);
    if (name == "+") return add(given[0], given[1]);
    if (name == "-") return add(given[0], negate(given[1]));
    if (name == "*") return multiply(given[0], given[1]);
    if (name == "/") return tamed_quotient(given[0], given[1]);
    if (name == "^") return power(given[0], given[1]);
    if (name == "_log") return tamed_logarithm(given[0]);
    if (name == "_sqrt") return tamed_root(given[0]);
    // Only sinpi and cospi can show that a value is exactly zero.
    const std::optional turns = name == "_sin" || name == "_cos" ? without_pi(given[0]) : std::nullopt;
    return turns ? apply(name.substr(1) + "pi", *turns) : apply(name.substr(1), given[0]);
  }

  NodeId node(Node made) {
    const auto [entry, is_new] =
        known_.try_emplace({made.kind, made.operands, made.primitive, made.number.get_str()},
                           static_cast<NodeId>(nodes_.size()));
    if (is_new) {
      exponents_.push_back(exponents_in(made));
      nodes_.push_back(std::move(made));
    }
    return entry->second;
  }

  NodeId number(mpq_class value) { return node({.kind = Kind::number, .number = std::move(value)}); }
  NodeId apply(std::string_view name, NodeId a) { return node({Kind::apply, {a}, find_primitive(name)}); }
  NodeId exp(NodeId a) { return apply("exp", a); }
  NodeId negate(NodeId a) { return multiply(number(-1), a); }

  NodeId size(NodeId a) { return node({Kind::choose, {a, a, negate(a)}}); }

  /// Small enough to fold, so that a tower of powers cannot fill the memory.
  [[nodiscard]] bool is_number(NodeId id) const {
    constexpr std::size_t most_limbs = 64;
    const Node& own = nodes_[id];
    return own.kind == Kind::number &&
           mpz_size(own.number.get_num_mpz_t()) + mpz_size(own.number.get_den_mpz_t()) <= most_limbs;
  }

  NodeId add(NodeId a, NodeId b) {
    if (is_number(a) && is_number(b)) return number(nodes_[a].number + nodes_[b].number);
    return node({Kind::add, {a, b}});
  }

  NodeId multiply(NodeId a, NodeId b) {
    if (is_number(a) && is_number(b)) return number(nodes_[a].number * nodes_[b].number);
    if (a == number(1)) return b;
    return b == number(1) ? a : node({Kind::multiply, {a, b}});
  }

  NodeId divide(NodeId a, NodeId b) {
    if (is_number(b) && nodes_[b].number != 0) return multiply(a, number(1 / nodes_[b].number));
    return node({Kind::divide, {a, b}});
  }

  NodeId power(NodeId base, NodeId exponent) {
    if (base == exp(number(1))) return exp(exponent);
    const mpq_class count = nodes_[exponent].number;
    if (is_number(exponent) && count == mpq_class(1, 2)) return tamed_root(base);
    if (!is_number(exponent) || count.get_den() != 1 || abs(count) > most_factors) {
      return node({Kind::power, {base, exponent, exp(multiply(exponent, apply("log", size(base))))}});
    }
    NodeId result = number(1);
    for (long left = std::abs(count.get_num().get_si()); left > 0; left /= 2) {
      if (left % 2 == 1) result = multiply(result, base);
      base = multiply(base, base);
    }
    return count < 0 ? tamed_quotient(number(1), result) : result;
  }

  std::optional<NodeId> without_pi(NodeId id, int depth = 4) {
    const Kind kind = nodes_[id].kind;
    const auto [a, b, unused] = nodes_[id].operands;
    if (kind == Kind::pi) return number(1);
    if (depth == 0 || (kind != Kind::multiply && kind != Kind::divide)) return std::nullopt;
    if (const std::optional rest = without_pi(a, depth - 1))
      return kind == Kind::multiply ? multiply(*rest, b) : divide(*rest, b);
    const std::optional rest = kind == Kind::multiply ? without_pi(b, depth - 1) : std::nullopt;
    return rest ? std::optional(multiply(a, *rest)) : std::nullopt;
  }

  /// The first few u for which exp(u) is a term of the node, or a factor of a term.
  [[nodiscard]] Ids exponents_in(const Node& made) const {
    constexpr std::size_t most = 4;
    const auto [a, b, unused] = made.operands;
    if (made.kind == Kind::apply) return made.primitive->name == "exp" && !is_number(a) ? Ids{a} : Ids{};
    if (made.kind == Kind::divide) return exponents_[a];
    if (made.kind != Kind::add && made.kind != Kind::multiply) return {};
    Ids found = exponents_[a];
    for (const NodeId exponent : exponents_[b]) {
      if (found.size() < most && std::ranges::count(found, exponent) == 0) found.push_back(exponent);
    }
    return found;
  }

  /// The node times exp(-u), with that factor taken into its own exponentials.
  NodeId damped(NodeId id, NodeId u) {
    if (exponents_[id].empty()) return multiply(id, exp(negate(u)));
    if (const auto found = damped_.find({id, u}); found != damped_.end()) return found->second;
    const Kind kind = nodes_[id].kind;
    auto [a, b, unused] = nodes_[id].operands;
    NodeId result = 0;
    if (kind == Kind::apply) {
      result = a == u ? number(1) : exp(add(a, negate(u)));
    } else if (kind == Kind::add) {
      const NodeId first = damped(a, u);
      result = add(first, damped(b, u));
    } else if (kind == Kind::divide) {
      result = divide(damped(a, u), b);
    } else {
      if (exponents_[a].empty() || std::ranges::count(exponents_[b], u) > 0) std::swap(a, b);
      result = multiply(damped(a, u), b);
    }
    return damped_[{id, u}] = result;
  }

  /// Where an exp(u) in `huge` is large, a form without it is preferred. No enclosure of exp(x) / (1 +
  /// exp(x)) is narrow at x = 1e30, while one of 1 / (exp(-x) + 1) even shows that the value is below 1.
  template <class Form>
  NodeId tamed(NodeId plain, NodeId huge, const Form& without) {
    for (const NodeId u : Ids(exponents_[huge])) {
      const NodeId is_large = add(u, number(-4));
      plain = node({Kind::prefer, {is_large, without(u), plain}});
    }
    return plain;
  }

  NodeId tamed_quotient(NodeId a, NodeId b) {
    return tamed(divide(a, b), b, [&](NodeId u) {
      const NodeId numerator = damped(a, u);
      return divide(numerator, damped(b, u));
    });
  }

  NodeId tamed_logarithm(NodeId a) {
    return tamed(apply("log", a), a, [&](NodeId u) { return add(u, apply("log", damped(a, u))); });
  }

  /// Where u^2 is much the larger term, sqrt(u^2 + b) is better as abs(u) + b / (abs(u) + sqrt(u^2 + b)).
  NodeId tamed_root(NodeId a) {
    const NodeId plain = apply("sqrt", a);
    if (nodes_[a].kind != Kind::add) return plain;
    const auto [first, second, unused] = nodes_[a].operands;
    for (const auto& [square, rest] : {std::pair(first, second), std::pair(second, first)}) {
      const Node term = nodes_[square];
      if (term.kind != Kind::multiply || term.operands[0] != term.operands[1]) continue;
      const NodeId lead = size(term.operands[0]);
      const NodeId leads = add(square, multiply(number(-256), size(rest)));
      return node({Kind::prefer, {leads, add(lead, divide(rest, add(lead, plain))), plain}});
    }
    return plain;
  }

  std::vector<Node> nodes_;
  std::vector<Ids> exponents_;  ///< For each node.
  std::map<std::tuple<Kind, std::array<NodeId, 3>, const Primitive*, std::string>, NodeId> known_;
  std::map<std::pair<NodeId, NodeId>, NodeId> damped_;
};

}  // namespace

const Expression& expression_of(const Function& function) {
  static std::mutex mutex;
  static std::map<std::string, Expression> built;
  const std::scoped_lock lock(mutex);
  if (const auto found = built.find(function.formula); found != built.end()) return found->second;
  return built[function.formula] = ExpressionBuilder().build(parse_reference(function.formula));
}

}  // namespace ulpscope::oracle
