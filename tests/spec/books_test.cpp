#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/builtins.hpp"
#include "spec/assess.hpp"
#include "spec/book.hpp"

namespace ulpscope {
namespace {

using spec::Accuracy;
using Values = std::vector<double>;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// One call, and the rule that a book has for it. The subject is a function or a vendor's spelling.
struct Call {
  std::string book;
  std::string subject;
  Format format;
  Values arguments;

  [[nodiscard]] const Function& function() const {
    const Function* whole = find_function(subject);
    if (whole == nullptr) whole = builtins_named(subject).at(0)->function;
    return *whole->outputs_at(static_cast<unsigned>(arguments.size() / whole->arity())).at(0);
  }
  [[nodiscard]] Inputs inputs() const {
    Inputs bits;
    for (const double value : arguments)
      bits.push_back(function().argument_format(bits.size(), format).encode(value));
    return bits;
  }
  [[nodiscard]] spec::Rule rule() const {
    return spec::load_book(book).rule_for(function(), subject, format);
  }
  [[nodiscard]] bool allows(double result) const {
    return spec::assess(rule(), function(), format, inputs(), format.encode(result)).outcome !=
           spec::Outcome::violates;
  }
};

TEST(Books, EveryEditionLoadsAndCitesASourceOnEachRow) {
  for (const std::string& name : spec::builtin_book_names()) {
    Names spellings{name};
    for (const std::string& edition : spec::load_book(name).editions)
      spellings.push_back(std::string(name).append("@").append(edition));
    for (const std::string& spelling : spellings) {
      const spec::Book book = spec::load_book(spelling);
      EXPECT_FALSE(book.title.empty()) << spelling;
      // A key that [sources] lacks would be left as one word.
      for (const spec::Row& row : book.rows) EXPECT_GT(split_words(row.clause.source).size(), 2U) << spelling;
    }
  }
}

TEST(Books, EveryBuiltinHasARowInItsVendorsBook) {
  for (const auto& [language, name] : {std::pair{Language::opencl, "opencl"},
                                       {Language::cuda, "cuda"},
                                       {Language::ptx, "ptx"},
                                       {Language::sycl, "sycl"}}) {
    const spec::Book book = spec::load_book(name);
    for (const Builtin& builtin : builtins()) {
      if (builtin.language != language) continue;
      const spec::Rule rule = book.rule_for(*builtin.function, builtin.name, builtin.format);
      const auto is_cited = [](const spec::Clause& clause) {
        return !clause.source.empty() && clause.accuracy != Accuracy::prescribed;
      };
      EXPECT_TRUE(std::ranges::any_of(rule.clauses, is_cited)) << builtin.name << " " << builtin.format.name;
      if (!builtin.variant) continue;
      const auto names_it = [&](const spec::Row& row) {
        return std::ranges::count(row.subjects, builtin.name) > 0;
      };
      EXPECT_TRUE(std::ranges::any_of(book.rows, names_it)) << builtin.name << " has its function's bound";
    }
  }
}

TEST(Books, HoldTheFiguresOfTheirSources) {
  struct Spot {
    Call call;
    Accuracy accuracy;
    double limit = 0;
  };
  using enum Accuracy;
  const std::vector<Spot> spots{
      {{"opencl", "divide", f32, {1, 3}}, ulp, 2.5},
      {{"opencl", "divide", f64, {1, 3}}, correctly_rounded},
      {{"opencl", "divide", f16, {1, 3}}, ulp, 1},
      {{"opencl@3.0.17", "divide", f16, {1, 3}}, correctly_rounded},
      {{"opencl", "tan", f16, {1}}, ulp, 2.5},
      {{"opencl@3.0.17", "tan", f16, {1}}, ulp, 2},
      {{"opencl", "sqrt_cr", f32, {2}}, correctly_rounded},
      {{"opencl", "pow", f64, {2, 0.5}}, ulp, 16},
      {{"opencl", "mad", f32, {1, 2, 3}}, fused_or_unfused},
      {{"opencl", "mad", f64, {1, 2, 3}}, unbounded},
      {{"opencl", "mix", f32, {-1024, 1024, 0.5}}, absolute, 1e-3},
      {{"opencl", "mix", f32, {0, 1025, 0.5}}, unbounded},
      {{"opencl", "mix", f64, {0, 1, 0.5}}, unbounded},
      {{"opencl", "length", f32, {1, 2, 3}}, ulp, 4.25},
      {{"opencl", "dot", f64, {1, 2, 3, -4}}, absolute, 16 * 3 * 0x1p-23},
      {{"opencl", "half_sin", f32, {65536}}, ulp, 8192},
      {{"opencl", "half_sin", f32, {65537}}, unbounded},
      {{"opencl", "native_powr", f32, {2, 3}}, unbounded},
      {{"opencl-embedded", "sqrt", f64, {2}}, ulp, 4},
      {{"opencl-embedded", "pown", f16, {2, 3}}, ulp, 5},
      {{"opencl-embedded", "mad", f32, {1, 2, 3}}, unbounded},
      {{"opencl-relaxed", "sin", f32, {3}}, absolute, 0x1p-11},
      {{"opencl-relaxed", "sin", f32, {4}}, unbounded},
      {{"opencl-relaxed", "sin", f64, {4}}, ulp, 4},
      {{"opencl-relaxed", "log", f32, {3}}, ulp, 3},
      {{"opencl-relaxed", "divide", f32, {1, 0x1p63}}, unbounded},
      {{"opencl-relaxed", "pow", f32, {-2, 3}}, ulp, 8192},
      {{"opencl-embedded-relaxed", "log", f32, {3}}, ulp, 4},
      {{"opencl-embedded-relaxed@3.0.17", "divide", f32, {1, 0x1p63}}, ulp, 3},
      {{"sycl", "smoothstep", f64, {0, 1, 0.5}}, absolute, 1e-5},
      {{"sycl", "smoothstep", f16, {0, 1, 0.5}}, unbounded},
      {{"cuda", "normcdfinv", f64, {0.25}}, ulp_from_rounded, 8},
      {{"cuda", "j0f", f32, {7}}, ulp_from_rounded, 9},
      {{"cuda", "j0f", f32, {8}}, absolute, 2.2e-6},
      {{"cuda", "ynf", f32, {5, 1}}, ulp_from_rounded, 15},
      {{"cuda", "jn", f64, {5, 1}}, unbounded},
      {{"cuda", "__expf", f32, {10}}, ulp_from_rounded, 13},
      {{"cuda", "__fdividef", f32, {1, 0x1p127}}, unbounded},
      {{"cuda-fast", "expf", f32, {10}}, ulp_from_rounded, 13},
      {{"cuda-fast", "exp", f64, {10}}, ulp_from_rounded, 1},
      {{"cuda-fast", "powf", f32, {2, 3}}, inherited},
      {{"hip", "__expf", f32, {50.5}}, ulp_from_rounded, 60},
      {{"hip", "asinh", f64, {1}}, ulp_from_rounded, 2},
      {{"hip", "hlog", f16, {3}}, ulp_from_rounded, 1},
      {{"ptx", "sin.approx.ftz.f32", f32, {100}}, absolute, std::exp2(-14.7)},
      {{"ptx", "div.full.f32", f32, {1, 0x1p127}}, ulp_from_rounded, 2},
      {{"ptx", "rcp.approx.ftz.f64", f64, {3}}, unbounded},
      {{"vulkan", "exp", f32, {1.25}}, ulp, 5.5},
      {{"vulkan", "add", f32, {1, 2}}, either_neighbour},
      {{"vulkan", "divide", f64, {1, 3}}, relative, 2.5 * 0x1p-23},
      {{"vulkan", "round", f32, {2.5}}, unbounded},
      {{"vulkan", "sqrt", f32, {2}}, inherited},
      {{"wgsl", "asin", f32, {0.5}}, absolute, 6.81e-5},
      {{"wgsl", "atan2", f16, {1, 2}}, ulp, 5},
      {{"cr", "tgamma", bf16, {3}}, correctly_rounded},
  };
  for (const auto& [call, accuracy, limit] : spots) {
    SCOPED_TRACE(call.book + " " + call.subject + " " + std::string(call.format.name));
    const oracle::Box point =
        oracle::point_of(call.function(), Signature::of(call.function(), call.format), call.inputs());
    const spec::Clause clause = call.rule().clause_at(point);
    EXPECT_EQ(clause.accuracy, accuracy);
    EXPECT_NEAR(clause.limit.over(point).low, limit, limit * 1e-12);
  }
}

TEST(Books, RelaxedExpDependsOnTheInputAndTheEdition) {
  const auto allowed_by = [](const char* book) {
    return Call{book, "exp", f32, {0x1.6005p+2}}.allows(0x1.e9887ap+7);
  };
  EXPECT_FALSE(allowed_by("opencl"));
  EXPECT_TRUE(allowed_by("opencl-relaxed"));
  EXPECT_FALSE(allowed_by("opencl-embedded-relaxed@3.0.17"));
  EXPECT_TRUE(allowed_by("opencl-embedded-relaxed"));
}

TEST(Books, TheRelaxedProfilesShareTheirDerivedForms) {
  const auto derived_forms = [](const char* book) {
    Names forms;
    for (const spec::Row& row : spec::load_book(book).rows) {
      if (!row.clause.inherited_from.empty())
        forms.push_back(row.functions.at(0) + ": " + row.clause.describe());
    }
    return forms;
  };
  EXPECT_FALSE(derived_forms("opencl-relaxed").empty());
  EXPECT_EQ(derived_forms("opencl-relaxed"), derived_forms("opencl-embedded-relaxed"));
}

TEST(Books, PrescribedValuesHaveNoToleranceButTheSuitesSweepsDo) {
  const std::vector<std::tuple<const char*, Values, double>> prescribed{
      {"exp", {0}, 1},     {"tanh", {infinity}, 1},          {"pow", {3, 0}, 1},  {"pow", {-1, infinity}, 1},
      {"pown", {3, 0}, 1}, {"atan2pi", {infinity, -1}, 0.5}, {"powr", {1, 7}, 1}, {"hypot", {-3, 0}, 3},
      {"half_cos", {0}, 1}};
  for (const auto& [subject, arguments, value] : prescribed) {
    const double neighbour = f32.decode(f32.encode(value) - 1);
    for (const char* book : {"opencl", "opencl-embedded", "sycl"}) {
      const Call call{book, subject, f32, arguments};
      EXPECT_TRUE(call.allows(value) && !call.allows(neighbour)) << book << " " << subject;
    }
    EXPECT_TRUE((Call{"opencl-cts", subject, f32, arguments}.allows(neighbour))) << subject;
  }
}

TEST(Books, TheSuitesSweepsIgnoreTheSignOfZeroButNotNan) {
  EXPECT_FALSE((Call{"opencl", "sinpi", f32, {1}}.allows(-0.0)));
  EXPECT_FALSE((Call{"opencl-cts-edges", "sinpi", f32, {1}}.allows(-0.0)));
  for (const char* book : {"opencl-cts", "opencl-cts-embedded"}) {
    EXPECT_TRUE((Call{book, "sinpi", f32, {1}}.allows(-0.0)));
    EXPECT_TRUE((Call{book, "fract", f16, {not_a_number}}.allows(0.5)));
    EXPECT_FALSE((Call{book, "fract", f32, {not_a_number}}.allows(0.5)));
    EXPECT_FALSE((Call{book, "log", f32, {-1}}.allows(0)));
    EXPECT_FALSE((Call{book, "half_exp", f32, {infinity}}.allows(0)));
    EXPECT_FALSE((Call{book, "half_tan", f32, {1e6}}.allows(not_a_number)));
  }
}

TEST(Books, TheSuiteCountsRelaxedLogFromTheRoundedValue) {
  const double x = 0x1.8dbf5ep-2;
  EXPECT_FALSE((Call{"opencl-relaxed", "log", f32, {x}}.allows(-0x1.e42cc8p-1)));
  EXPECT_TRUE((Call{"opencl-cts-relaxed", "log", f32, {x}}.allows(-0x1.e42cc8p-1)));
  EXPECT_FALSE((Call{"opencl-cts-relaxed", "log", f32, {x}}.allows(-0x1.e42cc6p-1)));
}

TEST(Books, DirectedRoundingFollowsTheSuffix) {
  for (const auto& [book, down, up] :
       {std::tuple{"cuda", "__fadd_rd", "__fadd_ru"}, {"ptx", "add.rm.f32", "add.rp.f32"}}) {
    const Values terms{1, 0x1p-30};
    EXPECT_TRUE((Call{book, down, f32, terms}.allows(1)));
    EXPECT_FALSE((Call{book, up, f32, terms}.allows(1)));
    EXPECT_TRUE((Call{book, up, f32, terms}.allows(1 + 0x1p-23)));
  }
}

TEST(Books, OnlyFtzInstructionsMayFlush) {
  const spec::Book book = spec::load_book("ptx");
  for (const Builtin& builtin : builtins()) {
    if (builtin.language != Language::ptx) continue;
    EXPECT_EQ(book.rule_for(*builtin.function, builtin.name, builtin.format).may_flush,
              builtin.name.find(".ftz") != std::string::npos)
        << builtin.name;
  }
}

/// The nth of a fixed list of calls with awkward arguments.
Inputs awkward_inputs(const Function& function, const Format& format, std::size_t nth) {
  const double largest = format.decode(format.infinity() - 1);
  const Values reals{0, -0.0, 1, -0.3, 0.7, 9.1, 1e-4, format.decode(3), -largest, infinity, not_a_number};
  const Values integers{0, 1, -2, 5};
  Inputs inputs;
  for (std::size_t index = 0; index < function.arity(); ++index) {
    const Values& values = function.arguments[index] == 'i' ? integers : reals;
    const double value = values[(nth + (index * (nth / reals.size()))) % values.size()];
    inputs.push_back(function.argument_format(index, format).encode(value));
  }
  return inputs;
}

void expect_to_allow_the_rounded_value(const spec::Rule& rule, const Function& output, const Format& format) {
  for (std::size_t nth = 0; nth < (output.arity() == 1 ? 11U : 33U); ++nth) {
    const Inputs inputs = awkward_inputs(output, format, nth);
    const Bits rounded = oracle::Exact(output, format, inputs).rounded();
    EXPECT_NE(spec::assess(rule, output, format, inputs, rounded).outcome, spec::Outcome::violates)
        << rule.book << " " << output.name << " " << format.name << " " << testing::PrintToString(inputs);
  }
}

TEST(Books, NoBoundIsBeyondACorrectlyRoundedFunction) {
  for (const std::string& name : spec::builtin_book_names()) {
    const spec::Book book = spec::load_book(name);
    for (const Function& function : catalogue()) {
      for (const Format& format : {f16, f32, f64}) {
        const spec::Rule rule = book.rule_for(function, function.name, format);
        if (rule.clauses.front().source.empty()) continue;
        for (const Function* output : function.outputs_at(3))
          expect_to_allow_the_rounded_value(rule, *output, format);
      }
    }
  }
}

}  // namespace
}  // namespace ulpscope
