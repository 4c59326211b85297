#include "oracle/exact/exact.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "core/names.hpp"
#include "oracle/exact/numbers.hpp"

namespace ulpscope::oracle {
namespace {

constexpr double inf = std::numeric_limits<double>::infinity();

Exact exact(std::string_view function, double x, const Format& format = f32) {
  return {function_named(function), format, format.encode(x)};
}

/// A call such as "remquo 7 2".
Exact call(const std::string& text, std::size_t output = 0, unsigned width = 1, const Format& format = f64) {
  const Names words = split_words(text);
  const Function& function = *function_named(words[0]).outputs_at(width).at(output);
  Inputs inputs;
  for (std::size_t index = 1; index < words.size(); ++index) {
    inputs.push_back(parse_value(words[index], function.argument_format(index - 1, format)));
  }
  return {function, format, inputs};
}

Box at(const std::vector<double>& arguments, unsigned length = 0) {
  Box box{{}, length};
  for (const double argument : arguments) box.arguments.push_back({argument, argument});
  return box;
}

bool accepts(const Exact& value, int result) { return value.error(Measure::ulp, i32.encode(result)) == 0; }

TEST(Exact, CoversTheCatalogueAtExtremeArguments) {
  for (const Function& whole : catalogue()) {
    for (const Function* function : as_in_c(whole).outputs_at(4)) {
      for (const double x : {0.0, -0.0, 5e-324, -0.75, 3.0, 1.7e308, -1.7e308, inf, -inf, std::nan("")}) {
        Inputs inputs;
        for (const char kind : function->arguments) inputs.push_back(kind == 'i' ? 3 : f64.encode(x));
        const Exact value(*function, f64, inputs);
        EXPECT_LE(std::abs(value.error(Measure::ulp, value.rounded())), 0.5) << function->key << " " << x;
      }
    }
  }
}

TEST(Exact, AgreesWithMpmath) {
  const std::vector<std::pair<std::string, double>> values{
      {"erfinv 0.25", 0.225312055012178105},        {"erfcinv 0.25", 0.813419847597618542},
      {"erfcinv 5e-324", 27.2132932108129488},      {"erfcx 0.25", 0.770346547730996744},
      {"erfcx 1e300", 5.64189583547756257e-301},    {"normcdf 0.25", 0.598706325682923724},
      {"normcdf -30", 4.90671392714818706e-198},    {"normcdfinv 0.25", -0.674489750196081743},
      {"cyl_bessel_i0 -0.25", 1.01568614122360792}, {"cyl_bessel_i1 -0.25", -0.125979108945467926},
      {"j0 1e300", -7.86067306272409328e-151},      {"j1 0.25", 0.124025977322726923},
      {"y0 0.25", -0.931573024930058687},           {"y1 0.25", -2.70410522931528244},
      {"jn 3 -2.5", -0.216600391039113525},         {"jn 128 2.5", 6.50220977392523779e-204},
      {"yn 128 2.5", -3.82526949409982018e+200},    {"degrees 0.25", 14.3239448782705802},
      {"radians 0.25", 0.00436332312998582394},     {"rcbrt 0.25", 1.587401051968199474751706}};
  for (const auto& [text, value] : values) EXPECT_EQ(f64.decode(call(text).rounded()), value) << text;
}

TEST(Exact, KnowsExactAndSpecialValues) {
  const std::vector<std::pair<std::string, std::string>> values{{"rcbrt -8", "-0.5"},
                                                                {"rhypot 0 -0", "inf"},
                                                                {"rhypot nan inf", "0"},
                                                                {"norm3d 2 3 6", "7"},
                                                                {"rnorm4d 1 1 1 1", "0.5"},
                                                                {"mix 1 5 0.25", "2"},
                                                                {"smoothstep 0 4 1", "0.15625"},
                                                                {"smoothstep 0 4 9", "1"},
                                                                {"normcdf -0", "0.5"},
                                                                {"normcdfinv 0", "-inf"},
                                                                {"erfcinv 2", "-inf"},
                                                                {"erfinv -0", "-0"},
                                                                {"erfcx -inf", "inf"},
                                                                {"j1 -0", "-0"},
                                                                {"yn 3 0", "-inf"},
                                                                {"y0 -1", "nan"},
                                                                {"powr 1 nan", "nan"},
                                                                {"powr -0 -1", "inf"},
                                                                {"powr 0 0", "nan"},
                                                                {"pown nan 0", "1"},
                                                                {"pow -1 inf", "1"},
                                                                {"rootn -0 -3", "-inf"},
                                                                {"rootn -0 2", "0"},
                                                                {"rootn 8 0", "nan"},
                                                                {"atan2pi inf -inf", "0.75"},
                                                                {"fdim 1 2", "0"},
                                                                {"fract -1e-300", "0x1.fffffffffffffp-1"},
                                                                {"fract -inf", "-0"},
                                                                {"modf -3", "-0"},
                                                                {"frexp 5e-324", "0.5"},
                                                                {"nextafter -5e-324 1", "-0"},
                                                                {"nextafter 0 -0", "-0"},
                                                                {"nextafter inf 0", "0x1.fffffffffffffp1023"},
                                                                {"maxmag -3 2", "-3"},
                                                                {"minmag -2 2", "-2"},
                                                                {"fmin nan 2", "2"},
                                                                {"clamp nan 1 2", "1"},
                                                                {"saturate 7", "1"},
                                                                {"step 2 1", "0"},
                                                                {"step nan 1", "1"},
                                                                {"sign -0", "-0"},
                                                                {"copysign 2 -nan", "-2"},
                                                                {"remainder 7 2", "-1"}};
  for (const auto& [text, value] : values) {
    EXPECT_EQ(call(text).rounded(), parse_value(value, f64)) << text;
    EXPECT_EQ(call(text).error(Measure::ulp, parse_value(value, f64)), 0) << text;
  }
}

TEST(Exact, KnowsTheSideOfASaturatedValue) {
  const std::vector<std::tuple<std::string, double, int>> sides{{"normcdf 1e300", 1, -1},
                                                                {"normcdf 14", 1, -1},
                                                                {"normcdf -1e300", 0, 1},
                                                                {"normcdf -1e-300", 0.5, -1},
                                                                {"erfc 1e300", 0, 1},
                                                                {"erfc -1e300", 2, -1},
                                                                {"erfcx 1e-300", 1, -1},
                                                                {"cyl_bessel_i0 1e-300", 1, 1},
                                                                {"cyl_bessel_i1 -0x1p-900", -0x1p-901, -1},
                                                                {"j0 1e-300", 1, -1},
                                                                {"j1 0x1p-900", 0x1p-901, -1},
                                                                {"jn 2 0x1p-400", 0x1p-803, -1},
                                                                {"jn 2147483647 -5", 0, -1},
                                                                {"ldexp -1 -2147483648", 0, -1},
                                                                {"norm3d 1e300 1e-300 0", 1e300, 1}};
  for (const auto& [text, value, side] : sides) {
    const double neighbour = std::nextafter(value, side * inf);
    EXPECT_EQ(f64.decode(call(text).rounded(Rounding::downward)), std::min(value, neighbour)) << text;
    EXPECT_EQ(f64.decode(call(text).rounded(Rounding::upward)), std::max(value, neighbour)) << text;
  }
  EXPECT_EQ(call("yn 2147483647 5").rounded(), f64.encode(-inf));
  EXPECT_FALSE(call("erfcx -1e300").is_infinite());
}

TEST(Exact, ACancelledZeroIsNegativeDownward) {
  for (const char* text : {"add 1 -1", "add 0 -0", "subtract 2 2", "fma 2 3 -6"}) {
    EXPECT_EQ(call(text).rounded(Rounding::upward), 0U) << text;
    EXPECT_EQ(call(text).rounded(Rounding::downward), f64.sign_bit()) << text;
  }
  EXPECT_EQ(call("add 0 0").rounded(Rounding::downward), 0U);
  EXPECT_EQ(call("add -0 -0").rounded(), f64.sign_bit());
}

TEST(Exact, MarksUndefinedCasesAndFreeZeros) {
  for (const char* text : {"max 1 inf", "clamp 0 2 1", "mix 0 1 1.5", "smoothstep 1 1 1", "jn -1 2",
                           "dot inf 1", "fast_length 1e200"}) {
    EXPECT_TRUE(call(text).is_undefined()) << text;
  }
  for (const char* text : {"fmax 0 -0", "sign nan", "fract 3", "dot 0 1"})
    EXPECT_TRUE(call(text).has_either_zero()) << text;
  for (const char* text : {"fmax -0 -0", "sign 0", "fract -0"})
    EXPECT_FALSE(call(text).has_either_zero()) << text;
}

TEST(Exact, KnowsGeometry) {
  EXPECT_EQ(call("dot 1e300 1 -1e300 1e300 3 1e300", 0, 3).approximation(), 3);
  EXPECT_EQ(call("distance 4 6 1 2", 0, 2).approximation(), 5);
  EXPECT_EQ(call("cross 1 2 3 9 4 5 6 9", 2, 4).approximation(), -3);
  EXPECT_TRUE(call("cross 1 2 3 9 4 5 6 9", 3, 4).is_zero());
  EXPECT_EQ(call("normalize 3 -4", 1, 2).rounded(), f64.encode(-0.8));
  EXPECT_EQ(call("normalize -inf 7", 0, 2).approximation(), -1);
  EXPECT_TRUE(call("normalize 1 nan", 0, 2).is_nan());
}

TEST(Exact, AcceptsEveryRightIntegerAndNoOther) {
  constexpr int most = std::numeric_limits<int>::max();
  const Exact quotient = call("remquo -131 1", 1);
  for (const int result : {-3, -131, -259}) EXPECT_TRUE(accepts(quotient, result)) << result;
  for (const int result : {3, 125, -11, 0}) EXPECT_FALSE(accepts(quotient, result)) << result;
  EXPECT_TRUE(accepts(call("remquo -128 1", 1), 0) && accepts(call("remquo -128 1", 1), -128));
  EXPECT_FALSE(accepts(call("remquo -128 1", 1), 128) || accepts(call("remquo 1 0", 1), 128));
  EXPECT_TRUE(accepts(
      Exact(as_in_c(function_named("remquo")).outputs[1], f64, Inputs{f64.encode(131), f64.encode(1)}), 11));

  EXPECT_TRUE(accepts(call("ilogb 0"), -most) && accepts(call("ilogb 0"), -most - 1) &&
              accepts(call("ilogb nan"), -most - 1));
  EXPECT_FALSE(accepts(call("ilogb inf"), -most - 1));
  EXPECT_EQ(call("ilogb 5e-324").rounded(), i32.encode(-1074));
  EXPECT_EQ(call("frexp 8", 1).rounded(), 4U);
  EXPECT_EQ(call("lgamma_r -0.5", 1).rounded(), i32.encode(-1));
  EXPECT_EQ(call("lgamma_r -1.5", 1).rounded(), 1U);
  EXPECT_EQ(call("lgamma_r -2", 1).rounded(), 0U);
  EXPECT_EQ(call("signbit -nan").rounded(), 1U);
  EXPECT_EQ(call("isnormal 1e-40", 0, 1, f32).error(Measure::ulp, 1), inf);
}

TEST(Exact, MeasuresErrorsAtBothEndsOfF64) {
  const Exact tiny = call("multiply 0x1p-1074 0.25");
  EXPECT_EQ(tiny.error(Measure::ulp, 2), 1.75);
  EXPECT_NE(tiny.error(Measure::absolute, 0), 0);
  EXPECT_TRUE(std::is_eq(tiny.compare_error(Measure::absolute, 0, Limit("2^-1076"))));
  EXPECT_TRUE(std::is_gt(tiny.compare_error(Measure::absolute, 0, Limit("2^-1077"))));
  EXPECT_EQ(tiny.scaled().exponent, -1076);

  const Exact huge = call("multiply 0x1p1000 -0x1.8p1000");
  EXPECT_EQ(huge.scaled().significand, -1.5);
  EXPECT_TRUE(std::is_lt(huge.compare_error(Measure::absolute, 0, Limit("M^2"))));
  EXPECT_TRUE(std::is_gt(huge.compare_error(Measure::absolute, 0, Limit("x^2"))));
}

TEST(Exact, UlpIsTheGapBelowAtAPowerOfTwo) {
  EXPECT_EQ(exact("exp2", 3).error(Measure::ulp, f32.encode(8) + 1), 2);
  EXPECT_EQ(exact("exp2", 3).error(Measure::ulp, f32.encode(8) - 1), -1);
  EXPECT_EQ(exact("exp2", -126).error(Measure::ulp, f32.min_normal() + 1), 1);
  EXPECT_EQ(exact("log", 1).error(Measure::ulp, 3), 3);
}

TEST(Exact, UlpFollowsTheExactValueNotTheRoundedOne) {
  EXPECT_NEAR(exact("exp", 1e-30).error(Measure::ulp, f32.encode(1) + 1), 1, 1e-15);
  EXPECT_NEAR(exact("exp", -1e-30).error(Measure::ulp, f32.encode(1) + 1), 2, 1e-15);
}

TEST(Exact, InfinityIsOneStepPastTheTopUnlessCorrect) {
  EXPECT_EQ(exact("exp2", 128).error(Measure::ulp, f32.infinity()), 0);
  EXPECT_EQ(exact("exp2", 128).error(Measure::ulp, f32.infinity() - 1), -1);
  EXPECT_EQ(exact("exp2", 130).error(Measure::ulp, f32.infinity() - 1), -(3 * 0x1p24) - 1);
  EXPECT_EQ(exact("fabs", 65504, f16).error(Measure::ulp, f16.infinity()), 1);
  EXPECT_EQ(exact("exp", 1e30).error(Measure::ulp, f32.infinity() - 1), -inf);
  EXPECT_EQ(exact("log", 0).error(Measure::ulp, f32.encode(-3e38)), inf);
}

TEST(Exact, SeesCorrectionsFarBelowAnyPrecision) {
  const Limit three("3");
  EXPECT_TRUE(std::is_lt(exact("tanh", 1e30).compare_error(Measure::ulp, f32.encode(1) - 3, three)));
  EXPECT_TRUE(std::is_gt(exact("cos", 1e-40).compare_error(Measure::ulp, f32.encode(1) + 1, Limit("2"))));
  EXPECT_TRUE(std::is_eq(exact("cos", 0).compare_error(Measure::ulp, f32.encode(1) - 3, three)));
  EXPECT_TRUE(std::is_lt(exact("exp", -1e30).compare_error(Measure::ulp, 3, three)));
  EXPECT_EQ(exact("exp", -1e30).rounded(Rounding::upward), 1U);
  EXPECT_EQ(exact("tanh", 1e30).rounded(Rounding::toward_zero), f32.encode(1) - 1);
}

TEST(Exact, ARationalErrorCanEqualADecimalLimit) {
  EXPECT_TRUE(std::is_eq(exact("reciprocal", 5).compare_error(Measure::ulp, f32.encode(0.2), Limit("0.2"))));
}

TEST(Limit, KeepsDecimalsExact) {
  EXPECT_EQ(Limit("2 + floor(abs(1.173 * x))").over(at({-1000})), (Bounds{1175, 1175}));
  EXPECT_EQ(Limit("3 + floor(abs(2 * x))").over({{{-1.25, 0.75}}}), (Bounds{3, 5}));
  const Bounds power = Limit("2^-21.41").over({});
  EXPECT_NEAR(power.low, std::exp2(-21.41), 1e-21);
  EXPECT_EQ(std::nextafter(power.low, 1), power.high);
}

TEST(Condition, DecidesBesidePi) {
  const Condition condition("abs(x) <= pi");
  EXPECT_FALSE(condition.holds(at({0x1.921fb6p+1})));
  EXPECT_TRUE(condition.holds(at({-0x1.921fb54442d18p+1})));
  EXPECT_FALSE(condition.holds(at({std::nan("")})));
  EXPECT_EQ(condition.over({{{3, 4}}}), Truth::unknown);
  EXPECT_TRUE(Condition("abs(x) == inf").holds(at({-inf})));
}

TEST(Limit, NamesEveryArgumentTheLengthAndTheLargestSize) {
  EXPECT_EQ(Limit("x + 10 * y + 100 * z + 1000 * w").over(at({1, 2, 3, 4})), (Bounds{4321, 4321}));
  EXPECT_EQ(Limit("M^2 * (2 * n - 1)").over(at({1, 2, 3, 4, -5, 0}, 3)), (Bounds{125, 125}));
}

TEST(Condition, TestsForNanAndIntegers) {
  const Box point = at({3, std::nan("")});
  EXPECT_TRUE(Condition("isnan(y) and not isnan(x) and isinteger(x) and not isinteger(x / 2)").holds(point));
  EXPECT_FALSE(Condition("x < y or y != 0 or M > 0 or isinteger(y)").holds(point));
  EXPECT_FALSE(Condition("isinteger(x)").holds(at({inf})));
  EXPECT_EQ(Condition("isinteger(x)").over({{{1.25, 1.75}}}), Truth::never);
  EXPECT_EQ(Condition("isinteger(x)").over({{{1.25, 2}}}), Truth::unknown);
}

TEST(Condition, ListsItsPartsOnOneArgument) {
  const Condition condition("x < y and not (y > 2 or x == 0) and min(abs(x), abs(y)) >= 1 and M < 9");
  std::vector<Formula> parts;
  for (const Condition& part : condition.parts_on(1)) parts.push_back(part.formula());
  EXPECT_EQ(parts,
            (std::vector{parse_formula("y > 2"), parse_formula("abs(y) >= 1"), parse_formula("abs(y) < 9")}));
}

TEST(Numbers, ReadsAndPrintsIntegers) {
  EXPECT_EQ(parse_value("-2147483648", i32), 0x80000000U);
  EXPECT_EQ(parse_value("+7", i32), 7U);
  EXPECT_EQ(decimal_text(i32, parse_value("0xfffffffe", i32)), "-2");
  for (const char* text : {"", "1.5", "2147483648", "nan", "+-1", "0x100000000"})
    EXPECT_THROW(parse_value(text, i32), InputError) << text;
}

TEST(Numbers, ReadsEveryNotationAndRoundsOnce) {
  EXPECT_EQ(parse_value("0x1.6005p+2", f32), 0x40b00280U);
  EXPECT_EQ(parse_value("0x40b00280", f32), 0x40b00280U);
  EXPECT_EQ(parse_value("0x1e3", f32), 0x1e3U);
  EXPECT_EQ(parse_value("-0", f32), 0x80000000U);
  EXPECT_EQ(parse_value("-INF", f16), 0xfc00U);
  EXPECT_EQ(parse_value("nan", bf16), 0x7fc0U);
  EXPECT_EQ(parse_value("1e-99999999999", f32), 0U);
  // Through a double this would become a tie, and round down.
  EXPECT_EQ(parse_value("1.00000005960464477539062500000000000000000000000000000000001", f32), 0x3f800001U);
  for (const char* text : {"", "1,5", "1.0f", "0x", "0x100000000", "-0x3f800000", "one"}) {
    EXPECT_THROW(parse_value(text, f32), InputError) << text;
  }
}

TEST(Numbers, ReadsCounts) {
  EXPECT_EQ(parse_count("2^26"), 1U << 26U);
  EXPECT_EQ(parse_count("1.5e9"), 1500000000U);
  for (const char* text : {"-1", "1.5", "2^64", "x", "many", ""})
    EXPECT_THROW(parse_count(text), InputError) << text;
}

TEST(Numbers, PrintsTheShortestDecimal) {
  EXPECT_EQ(decimal_text(f32, f32.encode(0.1)), "0.1");
  EXPECT_EQ(decimal_text(f32, f32.encode(100)), "100");
  EXPECT_EQ(decimal_text(f16, f16.sign_bit()), "-0");
}

}  // namespace
}  // namespace ulpscope::oracle
