#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "core/builtins.hpp"
#include "oracle/exact/numbers.hpp"
#include "spec/assess.hpp"
#include "spec/book_reader.hpp"
#include "support/support.hpp"

namespace ulpscope::spec {
namespace {

using test::book_from;
using test::book_rule;
using testing::HasSubstr;
using testing::ThrowsMessage;
using enum Outcome;

Rule rule_from(const std::string& body, const std::string& top = "", const Format& format = f32) {
  return book_from(body, top).rule_for(function_named("exp"), "", format);
}

Outcome judge(const Rule& rule, std::string_view function, double x, Bits result) {
  return assess(rule, function_named(function), f32, {f32.encode(x)}, result).outcome;
}

/// A call and its result, such as "pow 2 3 8". It judges the last output.
Assessment assess_call(const Rule& rule, const std::string& text, const Format& format = f32,
                       unsigned width = 1) {
  const Names words = split_words(text);
  const Function& function = *function_named(words[0]).outputs_at(width).back();
  Inputs inputs;
  for (std::size_t index = 0; index < function.arity(); ++index) {
    inputs.push_back(oracle::parse_value(words.at(index + 1), function.argument_format(index, format)));
  }
  return assess(rule, function, format, inputs,
                oracle::parse_value(words.at(inputs.size() + 1), function.result_format(format)));
}

void expect_outcomes(const Rule& rule, const std::vector<std::pair<std::string, Outcome>>& calls,
                     const Format& format = f32, unsigned width = 1) {
  for (const auto& [text, outcome] : calls)
    EXPECT_EQ(assess_call(rule, text, format, width).outcome, outcome) << text;
}

/// The offsets from the correctly rounded result that conform.
std::pair<int, int> conforming_offsets(const std::string& body, std::string_view function, double x) {
  const Rule rule = rule_from(body);
  const std::int64_t correct =
      f32.ordinal(oracle::Exact(function_named(function), f32, f32.encode(x)).rounded());
  std::vector<int> offsets;
  for (int offset = -40; offset <= 40; ++offset) {
    if (judge(rule, function, x, f32.from_ordinal(correct + offset)) == conforms) offsets.push_back(offset);
  }
  return offsets.empty() ? std::pair{1, -1} : std::pair{offsets.front(), offsets.back()};
}

TEST(Rule, EachKindEndsWhereItShould) {
  // The exact value is 0.058 ULP above the rounded one, and an ULP is 2^-16.
  const auto offsets = [](const std::string& body) { return conforming_offsets(body, "exp", 0x1.6005p+2); };
  EXPECT_EQ(offsets("ulp = 3"), std::pair(-2, 3));
  EXPECT_EQ(offsets("ulp = 3.06"), std::pair(-3, 3));
  EXPECT_EQ(offsets("ulp_from_rounded = 3"), std::pair(-3, 3));
  EXPECT_EQ(offsets("ulp_from_rounded = 3\nstrict = true"), std::pair(-2, 2));
  EXPECT_EQ(offsets("ulp = '3 + floor(abs(2 * x))'"), std::pair(-13, 14));
  EXPECT_EQ(offsets("absolute = '2^-14'"), std::pair(-3, 4));
  EXPECT_EQ(offsets("relative = '2^-22'"), std::pair(-3, 3));
  EXPECT_EQ(offsets("accuracy = 'correctly rounded'"), std::pair(0, 0));
  EXPECT_EQ(offsets("accuracy = 'correctly rounded'\nrounding = 'upward'"), std::pair(1, 1));
  EXPECT_EQ(offsets("accuracy = 'either neighbour'"), std::pair(0, 1));
  EXPECT_EQ(offsets("where = 'x < 5'\nulp = 1\n---\nulp = 10"), std::pair(-9, 10));
  EXPECT_EQ(offsets("accuracy = 'prescribed'"), std::pair(0, 0));
}

TEST(Rule, TheLooserOfABoundAndAFormulaApplies) {
  // cosh(2) is 3.76, and the formula gives about 8.
  const auto rule = [](const std::string& bound) {
    return book_from(bound + "\nor_inherited = 'exp2(x) * 2'\n[[rule]]\nfunctions = '*'\nulp = 1", "", "cosh")
        .rule_for(function_named("cosh"), "", f32);
  };
  expect_outcomes(rule("ulp = 1"), {{"cosh 2 8", conforms},
                                    {"cosh 2 8.00001", violates},
                                    {"cosh 2 3.7", violates},
                                    {"cosh 128 0", unbounded}});
  expect_outcomes(rule("absolute = 0.1"), {{"cosh 2 3.7", conforms}, {"cosh 2 3.6", violates}});
}

TEST(Rule, StepsAreShorterBelowAPowerOfTwo) {
  EXPECT_EQ(conforming_offsets("ulp = 2", "exp", 1e-30), std::pair(-3, 2));
  EXPECT_EQ(conforming_offsets("ulp_from_rounded = 2", "exp", 1e-30), std::pair(-2, 2));
  EXPECT_EQ(conforming_offsets("ulp = 2", "exp2", 3), std::pair(-2, 1));
  EXPECT_EQ(conforming_offsets("ulp = 2\nstrict = true", "exp2", 3), std::pair(-1, 0));
}

TEST(Rule, OpenClPrescribesEdgeCasesEvenWithoutABound) {
  EXPECT_EQ(judge(book_rule("opencl", "exp"), "exp", 0, f32.encode(1) - 1), violates);
  EXPECT_EQ(judge(book_rule("opencl", "exp"), "exp", 1e-40, f32.encode(1) - 1), conforms);
  EXPECT_EQ(judge(book_rule("opencl-embedded", "exp"), "exp", 0, f32.encode(1) - 1), violates);
  EXPECT_EQ(judge(book_rule("opencl", "log"), "log", 1, 1), violates);
  EXPECT_EQ(judge(book_rule("opencl", "ceil"), "ceil", -0.5, 0), violates);
  EXPECT_EQ(judge(book_rule("opencl", "exp"), "exp", -1000, f32.sign_bit()), conforms);
  EXPECT_EQ(judge(book_rule("opencl", "lgamma"), "lgamma", -3, f32.quiet_nan()), violates);
  EXPECT_EQ(judge(book_rule("opencl", "lgamma"), "lgamma", 3.5, 0), unbounded);
  EXPECT_EQ(judge(book_rule("opencl", "native_log"), "log", -1, 0), unbounded);
}

TEST(Rule, FlushingIsExcusedOnlyWhereAllowed) {
  Rule rule = book_rule("opencl", "exp2");
  EXPECT_EQ(judge(rule, "exp2", -130, 0), violates);
  rule.may_flush = true;
  EXPECT_EQ(judge(rule, "exp2", -130, 0), excused);
  EXPECT_EQ(judge(rule, "exp2", -126, 0), excused);
  EXPECT_EQ(judge(rule, "exp2", -125.99, 0), violates);
  EXPECT_EQ(judge(rule, "log", 1e-40, f32.encode(-INFINITY)), excused);
  EXPECT_EQ(judge(rule, "log", 2e-38, f32.encode(-INFINITY)), violates);
}

TEST(Rule, IgnoredEdgeCasesExcuseOnlyThose) {
  const Rule rule = rule_from("ulp = 3", "edge_cases = 'ignored'");
  EXPECT_EQ(judge(rule, "log", -1, 0), excused);
  EXPECT_EQ(judge(rule, "exp", 100, 0), excused);
  EXPECT_EQ(judge(rule, "exp", 80, f32.infinity()), violates);
}

TEST(Rule, AnyArgumentsMayFlushAndThenTheResult) {
  Rule rule = rule_from("accuracy = 'correctly rounded'");
  const std::vector<std::string> flushed{
      "divide 1e-40 1e-41 0",    "divide 1e-40 1e-41 -inf",    "divide 1e-40 1e-41 nan",
      "fma 1e-40 1e38 1e-41 -0", "add 0x1p-127 0x1.8p-127 -0", "isless 0 1e-40 0",
      "frexp 1e-40 0",           "nextafter -0 1 0x1p-126",    "nextafter 0x1p-126 0 0"};
  for (const std::string& text : flushed) expect_outcomes(rule, {{text, violates}});
  rule.allow_flushing();
  for (const std::string& text : flushed) expect_outcomes(rule, {{text, excused}});
  expect_outcomes(rule, {{"divide 1e-40 1e-41 1", violates},
                         {"ldexp 1 3 1", violates},
                         {"nextafter -0 1 -0x1p-126", violates},
                         {"multiply 0x1p-126 1 0", violates}});
}

TEST(Rule, TheFlushThresholdKeepsAFractionOfAnUlpInF64) {
  expect_outcomes(rule_from("ulp = 2.5", "flush = ['f64']", f64),
                  {{"fabs 0x0010000000000002 0", excused}, {"fabs 0x0010000000000003 0", violates}}, f64);
}

TEST(Rule, TheFlushThresholdEndsWhereTheBoundReachesASubnormal) {
  const auto flushing = [](const std::string& bound) { return rule_from(bound, "flush = ['f32']"); };
  expect_outcomes(flushing("absolute = '2^-128'"),
                  {{"fabs 0x1.3ffffep-126 0", excused}, {"fabs 0x1.4p-126 0", violates}});
  expect_outcomes(flushing("relative = 0.2"),
                  {{"fabs 0x1.3fp-126 0", excused}, {"fabs 0x1.41p-126 0", violates}});
  expect_outcomes(flushing("ulp = 1"), {{"exp2 -130 0", excused}, {"exp2 -130 0x1p-140", violates}});
  expect_outcomes(flushing("ulp = 0"), {{"nextafter 0x1p-126 1 0", violates}});
}

TEST(Rule, AFractionOfAStepAllowsNoFurtherStep) {
  EXPECT_EQ(conforming_offsets("ulp_from_rounded = 2.5", "exp", 1.5), std::pair(-2, 2));
}

TEST(Rule, ARelativeBoundHoldsForSubnormalsToo) {
  expect_outcomes(rule_from("relative = '2^-10'"),
                  {{"fabs 0x1p-135 0x1.004p-135", conforms}, {"fabs 0x1p-135 0x1.008p-135", violates}});
}

TEST(Rule, OnlyPrescribedEdgeCasesDemandAnExactZero) {
  expect_outcomes(rule_from("ulp = 1", "edge_cases = 'prescribed'"), {{"log 1 0x1p-149", violates}});
  expect_outcomes(rule_from("ulp = 1", "edge_cases = 'ignored'"), {{"log 1 0x1p-149", conforms}});
  expect_outcomes(rule_from("accuracy = 'prescribed'", "edge_cases = 'ignored'"), {{"exp inf 1", violates}});
}

TEST(Rule, AnUnfusedSumIsExcused) {
  const Rule rule =
      book_from("accuracy = 'fused or unfused'", "", "mad").rule_for(function_named("mad"), "", f32);
  expect_outcomes(rule, {{"mad 0x1.001p0 0x1.0008p0 -1 0x1.8008p-12", conforms},
                         {"mad 0x1.001p0 0x1.0008p0 -1 0x1.8p-12", excused},
                         {"mad 0x1.001p0 0x1.0008p0 -1 0x1.8004p-12", violates},
                         {"mad 0x1p127 2 -0x1p127 inf", excused},
                         {"mad 0x1p-70 0x1p-70 0x1p-125 0x1p-125", violates}});
}

TEST(Rule, ADeviceThatTruncatesStopsAtTheLargestNumber) {
  Rule rule = rule_from("where = 'x < 50'\naccuracy = 'correctly rounded'\n---\nulp = 1");
  expect_outcomes(rule, {{"divide 1 3 0x3eaaaaaa", violates}, {"exp 100 0x7f7fffff", violates}});
  rule.truncate();
  expect_outcomes(rule, {{"divide 1 3 0x3eaaaaaa", conforms},
                         {"divide 1 3 0x3eaaaaab", violates},
                         {"exp 100 0x7f7fffff", excused},
                         {"exp 100 0x7f7ffffe", violates},
                         {"exp inf 0x7f7fffff", violates}});
}

TEST(Rule, SignsOfZero) {
  const std::string rounded = "accuracy = 'correctly rounded'";
  expect_outcomes(rule_from(rounded),
                  {{"add 1 -1 -0", violates}, {"fmax 0 -0 -0", conforms}, {"exp -200 -0", violates}});
  expect_outcomes(rule_from(rounded + "\nrounding = 'downward'"),
                  {{"add 1 -1 -0", conforms}, {"add 1 -1 0", violates}});
  expect_outcomes(rule_from(rounded + "\nany_zero_sign = true"),
                  {{"add 1 -1 -0", conforms}, {"exp -200 -0", conforms}, {"add 1 -1 1e-45", violates}});
}

TEST(Rule, IntegersAreExactAndUndefinedCasesExcused) {
  expect_outcomes(rule_from("ulp = 4"), {{"ilogb 8 3", conforms},
                                         {"ilogb 8 4", violates},
                                         {"remquo 7 2 4", conforms},
                                         {"remquo 7 2 -4", violates},
                                         {"clamp 0 2 1 7", excused},
                                         {"fmax 0x7f800001 2 nan", excused},
                                         {"fmax nan 2 nan", violates},
                                         {"fmax 0x7f800001 2 3", violates}});
  expect_outcomes(rule_from("accuracy = 'unbounded'"), {{"lgamma_r -0.5 1", violates}});
  expect_outcomes(rule_from("ulp = 4", "edge_cases = 'ignored'"),
                  {{"atan2 1 inf 5", excused}, {"pown 1 2139095040 5", violates}});
}

TEST(Rule, GeometricBoundsFollowTheLengthAndTheLargestElement) {
  const Rule rule =
      book_from("absolute = 'M^2 * (2 * n - 1) * 2^-23'", "", "dot").rule_for(function_named("dot"), "", f32);
  expect_outcomes(rule, {{"dot 2 1 1 -1 0x1.000018p0", conforms}, {"dot 2 1 1 -1 0x1.00001ap0", violates}},
                  f32, 2);
}

TEST(Rule, JudgesKnownMistakes) {
  struct Case {
    std::string call;
    Format format;
    std::string book;
    Outcome outcome;
    Bits correct;
    std::optional<double> error;
  };
  const std::vector<Case> cases{
      {"exp 0x40b00280 0x4374c43d", f32, "opencl", violates, 0x4374c441, -4.058329716},
      {"exp 0x40b00280 0x4374c43d", f32, "opencl-relaxed", conforms, 0x4374c441, -4.058329716},
      {"exp 0x40b00280 0x4374c43d", f32, "opencl-embedded-relaxed@3.0.17", violates, 0x4374c441,
       -4.058329716},
      {"exp 0x40b00280 0x4374c43d", f32, "opencl-embedded-relaxed", conforms, 0x4374c441, -4.058329716},
      {"radians 0x3ff0000000000000 0x3f91df4720000000", f64, "opencl", violates, 0x3f91df46a2529d39,
       2108515015.0},
      {"exp 0x3ff0000000000000 0x4005bf0a80000000", f64, "opencl", violates, 0x4005bf0a8b145769,
       -185882473.3},
      {"cos 0x57bd100000000740 0x3f7ffff1d06dd240", f64, "cr", conforms, 0x3f7ffff1d06dd240, 0.4591629166},
      {"tgamma 0x44317300 0x7f800000", f32, "opencl", conforms, 0x7f800000},
      {"ldexp 0x49b34a77 2147483207 0x7f800000", f32, "opencl", conforms, 0x7f800000},
      {"fma 0x5bab 0x4cfd 0x7701 0x781a", f16, "opencl", violates, 0x7819, 0.5000610352},
      {"hypot 0xf9f7 0x7954 0x7c00", f16, "opencl", conforms, 0x7bff},
      {"erfc 0x411c0000 0x00000000", f32, "opencl", violates, 0x000000d5, -213.0667312},
      {"tanh 0x42380000 0x7fc00000", f32, "opencl", violates, 0x3f800000},
      {"pow 0xbf800000 0x3f800000 0x3f800000", f32, "opencl", violates, 0xbf800000, 33554432.0},
      {"sinpi 0x3f800000 0x80000000", f32, "opencl", violates, 0x00000000, 0.0},
  };
  for (const Case& known : cases) {
    SCOPED_TRACE(known.call + " by " + known.book);
    const Rule rule = book_rule(known.book, split_words(known.call)[0], known.format);
    const Assessment assessment = assess_call(rule, known.call, known.format);
    EXPECT_EQ(assessment.outcome, known.outcome);
    EXPECT_EQ(assessment.exact.rounded(), known.correct);
    if (known.error) {
      EXPECT_NEAR(assessment.ulp_error, *known.error, 1e-9 * std::abs(*known.error));
    }
  }
}

TEST(Book, KeepsEditions) {
  EXPECT_EQ(book_rule("opencl", "tan", f16).clause_at({{{1, 1}}}).describe(), "2.5 ULP");
  EXPECT_EQ(book_rule("opencl@3.0.17", "tan", f16).clause_at({{{1, 1}}}).describe(), "2 ULP");
  EXPECT_EQ(load_book("opencl@3.0.17").name, "opencl@3.0.17");
  EXPECT_THAT([] { load_book("opencl@3.0.71"); },
              ThrowsMessage<InputError>(HasSubstr("did you mean '3.0.17'")));
}

TEST(Book, FaultsGetFileLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"functions = ['epx']\nulp = 1", "mine.toml:2: unknown function 'epx'; did you mean 'exp'?"},
      {"functions = ['exp']\nupl = 1", "mine.toml:3: unknown key 'upl'; did you mean 'ulp'?"},
      {"functions = ['exp']\nulp = '1 +'", "mine.toml:3: expected a number"},
      {"functions = ['exp']\nulp = -1", "mine.toml:3: the limit -1 is negative"},
      {"functions = ['exp']\nulp = inf", "mine.toml:3: the limit inf is not finite"},
      {"functions = ['exp']\nulp = { f31 = 1 }", "mine.toml:3: unknown type 'f31'"},
      {"functions = ['exp']\nulp = 1\nabsolute = 1", "mine.toml:1: a rule needs exactly one of"},
      {"functions = ['exp']\nwhere = 'x + 1'\nulp = 1", "mine.toml:3: expected a comparison"},
      {"functions = ['exp']\naccuracy = 'rounded'", "mine.toml:3: unknown accuracy 'rounded'"},
      {"functions = ['pow', 'exp']\nulp = 'abs(y)'", "mine.toml:3: exp has no variable 'y'"},
      {"functions = ['pow']\nwhere = 'n > 1'\nulp = 1", "mine.toml:3: pow has no variable 'n'"},
      {"functions = ['exp']\naccuracy = 'fused or unfused'",
       "mine.toml:3: \"fused or unfused\" goes with fma"},
      {"functions = ['exp']\nulp = 1\nsymmetric = true", "'symmetric' goes with"},
      {"functions = ['exp']\ninherited = 'x'\nor_inherited = 'x'", "mine.toml:4: 'or_inherited' goes with"},
      {"ulp = 1", "mine.toml:1: a rule needs 'functions' or 'subjects'"},
      {"functions = [exp]", "mine.toml:2: "},
  };
  for (const auto& fault : faults) {
    EXPECT_THAT([&] { read_book("[[rule]]\n" + fault.first, "mine.toml"); },
                ThrowsMessage<InputError>(HasSubstr(fault.second)));
  }
  EXPECT_THAT([] { read_book("schema = 2", "mine.toml"); },
              ThrowsMessage<InputError>(HasSubstr("schema 1 only")));
}

TEST(Book, ASchema1FileOpensWhole) {
  const std::string path = ULPSCOPE_TEST_DATA "/rule-book-schema-1.toml";
  const auto bound = [&](const std::string& edition, std::string_view subject, double x) {
    return book_rule(path + edition, subject).clause_at({{{x, x}}}).describe();
  };
  EXPECT_EQ(bound("", "exp", 1), "1 + abs(x) / 8 ULP");
  EXPECT_EQ(bound("@1", "exp", 1), "2 ULP from the rounded value");
  EXPECT_EQ(bound("", "log", 1.5), "absolute below 2^-21 where x >= 0.5 and x <= 2");
  EXPECT_EQ(bound("", "log", 3), "relative 1e-06");
  EXPECT_EQ(bound("", "sqrt", 3), "correctly rounded toward zero");
  EXPECT_EQ(bound("", "native_sin", 3), "either neighbour");
  EXPECT_EQ(bound("", "tan", 3), "inherited from sin(x) / cos(x)");
  EXPECT_EQ(bound("", "cos", 3), "4 ULP");
  EXPECT_TRUE(book_rule(path, "native_sin").may_flush);
  EXPECT_EQ(book_rule(path, "sqrt").clause_at({{{3, 3}}}).source, "Accelerator manual, table 4");
  EXPECT_EQ(bound("", "expm1", 3), "8 ULP or inherited from exp(x) - 1");
  EXPECT_TRUE(book_rule(path, "tan").clause_at({{{3, 3}}}).symmetric);
  EXPECT_EQ(book_rule(path, "mad").clauses[0].describe(), "fused or unfused");

  const Book book = load_book(path);
  EXPECT_EQ(book.parent, "opencl");
  EXPECT_EQ(book.flags, Names{"-quick"});
  EXPECT_EQ(book.selected_by, Names{"-quicker"});
  const auto defaults = [&](std::string_view function, const Format& format) {
    const Rule rule = book.rule_for(function_named(function), "", format);
    return std::tuple(rule.edge_cases, rule.any_zero_sign, rule.may_flush);
  };
  EXPECT_EQ(defaults("cos", f16), std::tuple(EdgeCases::matched, true, true));
  EXPECT_EQ(defaults("cos", f32), std::tuple(EdgeCases::matched, false, false));
  EXPECT_EQ(defaults("cos", f64), std::tuple(EdgeCases::prescribed, false, false));
  EXPECT_EQ(defaults("mad", f32), std::tuple(EdgeCases::matched, true, false));
}

}  // namespace
}  // namespace ulpscope::spec
