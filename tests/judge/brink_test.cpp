// Results at the brink of a verdict, where one wrong comparison in the judge would show. MPFR is the witness.

#include <fmt/format.h>

#include <numbers>

#include "check/request.hpp"
#include "judge/host/host_judge.hpp"
#include "measure/results/recording.hpp"
#include "support/support.hpp"

namespace ulpscope::measure {
namespace {

/// From the inputs and the correctly rounded result.
using Spoil = std::function<Bits(const Inputs& inputs, Bits correct)>;

Runs run_from(double start, std::uint64_t count, const Format& format = f32, Bits skipped = 0) {
  const Bits first = format.encode(start) + skipped;
  return {{first, first + count - 1}};
}

Spoil moved_by(std::int64_t steps) {
  return [steps](const Inputs&, Bits correct) { return correct + static_cast<Bits>(steps); };
}

Spoil replaced_at(Bits victim, Bits result) {
  return [=](const Inputs& inputs, Bits correct) { return inputs[0] == victim ? result : correct; };
}

std::vector<Inputs> all_calls(const std::vector<Runs>& runs) {
  std::vector<Inputs> calls(1);
  for (const Runs& choices : runs) {
    for (const Inputs& call : std::exchange(calls, {})) {
      for (Bits input = choices[0].first; input <= choices[0].last; ++input)
        calls.emplace_back(call).push_back(input);
    }
  }
  return calls;
}

/// Every judge of the host must find what MPFR finds.
PartialResult swept(const char* name, const std::string& rule_text, const std::vector<Runs>& runs,
                    const Spoil& spoil, const Format& format = f32) {
  SCOPED_TRACE(fmt::format("{} {}, {}", name, format.name, rule_text));
  const Function& function = function_named(name);
  const spec::Rule rule = test::book_from(rule_text, "", name).rule_for(function, "", format);
  const auto compute = [&](const Inputs& inputs) {
    return spoil(inputs, oracle::Exact(function, format, inputs).rounded());
  };
  PartialResult expected;
  const Contract contract = test::contract_of(function, format, rule);
  for (const Inputs& call : all_calls(runs)) {
    const Sample sample{0, static_cast<std::uint64_t>(expected.settled), call, compute(call)};
    record_sample(expected, contract, sample, assess(contract, sample));
  }

  PartialResult found;
  for (const judge::InstructionSet& set : judge::instruction_sets()) {
    found = test::sweep(test::tuple_subject(name, format, compute), rule, InputSpec{runs},
                        {std::string(set.name)});
    EXPECT_EQ(found.failures, expected.failures) << set.name;
    EXPECT_EQ(found.excused, expected.excused) << set.name;
    EXPECT_EQ(found.verdict() == Verdict::fail, expected.failures > 0) << set.name;
    if (runs.size() == 1) {
      EXPECT_EQ(found.ulp.sample.inputs, expected.ulp.sample.inputs) << set.name;
    } else {
      EXPECT_THAT(found.ulp.score, testing::DoubleNear(expected.ulp.score, 1e-9)) << set.name;
    }
  }
  return found;
}

std::uint64_t failures(const char* name, const std::string& rule_text, const Runs& runs, const Spoil& spoil,
                       const Format& format = f32) {
  return swept(name, rule_text, {runs}, spoil, format).failures;
}

TEST(Brink, AnErrorEqualToAStrictLimitFails) {
  EXPECT_EQ(failures("fabs", "ulp = 2", run_from(1.5, 256), moved_by(2)), 0U);
  EXPECT_EQ(failures("fabs", "ulp = 2\nstrict = true", run_from(1.5, 256), moved_by(2)), 256U);
  EXPECT_EQ(failures("negation", "ulp = 0\nstrict = true", run_from(1.5, 256), moved_by(0)), 256U);
}

TEST(Brink, TheScreenKeepsToTheLimit) {
  EXPECT_GT(failures("exp", "ulp = 0.495", run_from(1.5, 4096), moved_by(0)), 0U);
}

TEST(Brink, ALimitWithinAHairOfTheErrorIsDecidedExactly) {
  for (Bits step = 0; step < 24; ++step) {
    const Runs one = run_from(1.3, 1, f32, step * 4099);
    const oracle::Exact exact(function_named("exp"), f32, one[0].first);
    const double error = std::abs(exact.error(Measure::ulp, exact.rounded() + 1));
    EXPECT_EQ(failures("exp", fmt::format("ulp = '{:a}'", error - 0x1p-40), one, moved_by(1)), 1U);
    EXPECT_EQ(failures("exp", fmt::format("ulp = '{:a}'", error + 0x1p-40), one, moved_by(1)), 0U);
  }
}

TEST(Brink, AToleranceWithinAHairOfTheErrorIsDecidedExactly) {
  for (Bits step = 0; step < 8; ++step) {
    const Runs one = run_from(1.3, 1, f32, step * 4099);
    const oracle::Exact exact(function_named("exp"), f32, one[0].first);
    const double gap = std::abs(exact.error(Measure::absolute, exact.rounded() + 5));
    const auto failures_at = [&](double share) {
      const double half = gap * share / 2;
      return failures("exp", fmt::format("atol = '{:a}'\nrtol = '{:a}'", half, half / exact.approximation()),
                      one, moved_by(5));
    };
    EXPECT_EQ(failures_at(1 - 0x1p-30), 1U);
    EXPECT_EQ(failures_at(1 + 0x1p-30), 0U);
  }
}

TEST(Brink, StepsAreShorterBelowAPowerOfTwo) {
  const std::string rule = "ulp_from_rounded = 2";
  EXPECT_EQ(failures("exp", rule, run_from(0x1p-25, 256), moved_by(-3)), 256U);
  for (const Format& format : {f32, f64}) {
    const Runs above_one = run_from(1, 4096, format, 1);
    EXPECT_EQ(
        failures("fabs", rule, above_one, replaced_at(format.encode(1) + 1, format.encode(1) - 2), format),
        1U);
    EXPECT_EQ(failures("fabs", rule, above_one, moved_by(1), format), 0U);
  }
}

TEST(Brink, LargerUlpsAboveAPowerOfTwoHideNoErrorBelowIt) {
  const Bits first = f32.encode(std::numbers::ln2) & ~Bits{1023};
  const Spoil spoil = [&](const Inputs& inputs, Bits correct) {
    if (correct > f32.encode(2)) return correct + 3;
    return inputs[0] == first + 1 ? correct + 5 : correct;
  };
  EXPECT_EQ(failures("exp", "ulp = 3.6", {{first, first + 1023}}, spoil), 1U);
}

TEST(Brink, TheLargestNumberDoesNotRoundToInfinity) {
  const Bits largest = f32.infinity() - 1;
  EXPECT_EQ(failures("fabs", "ulp = 0.6", {{largest - 63, largest}}, replaced_at(largest, f32.infinity())),
            1U);
}

TEST(Brink, AValueFarBeyondTheRangeIsFurtherThanItsCellSays) {
  const Spoil saturating = [](const Inputs&, Bits) { return f32.infinity() - 1; };
  EXPECT_EQ(failures("exp", "ulp = 1e30", run_from(200, 64), saturating), 64U);
  EXPECT_EQ(failures("exp", "ulp = 3", run_from(88.8, 64), saturating), 64U);
}

TEST(Brink, ANanIsSeenInEveryLane) {
  const Runs runs = run_from(1.5, 1024);
  for (Bits lane = 0; lane < 64; lane += 7)
    EXPECT_EQ(failures("exp", "ulp = 3", runs, replaced_at(runs[0].first + 128 + lane, f32.quiet_nan())), 1U);
}

TEST(Brink, ALevelRunHidesNoPeak) {
  for (const auto& [name, start] : {std::pair{"exp", 1.0},
                                    {"exp", 1.8},
                                    {"exp", 2.2},
                                    {"log", 1e10},
                                    {"reciprocal", 1.1},
                                    {"reciprocal", 1e-37},
                                    {"reciprocal", 1e36}}) {
    for (const Bits skipped : {0, 8192, 16384}) {
      const Runs runs = run_from(start, 8192, f32, skipped);
      EXPECT_EQ(failures(name, "ulp = 1", runs, moved_by(0)), 0U);
    }
  }
}

TEST(Brink, OneWrongResultIsSeenAnywhereInAPattern) {
  // Results of other sizes than 32 bits are compared by another loop.
  for (const auto& [name, start, format] : {std::tuple{"negation", 1.5, f32},
                                            {"assignment", -3.0, f32},
                                            {"exp", 200.0, f32},
                                            {"exp", 1024.0, f16},
                                            {"exp", 1024.0, f64}}) {
    const Runs runs = run_from(start, 75, format);
    for (Bits victim = runs[0].first; victim <= runs[0].last; ++victim)
      EXPECT_EQ(failures(name, "ulp = 0", runs, replaced_at(victim, 1), format), 1U);
  }
  EXPECT_EQ(failures("negation", "ulp = 0", run_from(1.5, 256), [](const Inputs& x, Bits) { return x[0]; }),
            256U);
  const Runs nans{{f32.quiet_nan(), f32.quiet_nan() + 255}};
  EXPECT_EQ(failures("negation", "ulp = 0", nans, replaced_at(f32.quiet_nan() + 99, f32.infinity())), 1U);
}

TEST(Brink, OneWrongResultIsSeenInEveryStrandOfAPhase) {
  const Runs runs = run_from(1000, 200);
  for (Bits victim = runs[0].first; victim <= runs[0].last; victim += 7)
    EXPECT_EQ(failures("sin", "ulp = 1", runs, replaced_at(victim, 1)), 1U);
}

TEST(Brink, ANanDoesNotStandForAnInfinity) {
  const Runs at_infinity{{f32.infinity(), f32.infinity()}};
  EXPECT_EQ(failures("exp", "ulp = 3", at_infinity, replaced_at(f32.infinity(), f32.quiet_nan())), 1U);
  const std::vector by_zero{run_from(1, 256), run_from(0, 1)};
  EXPECT_EQ(swept("divide", "ulp = 3", by_zero, replaced_at(f32.encode(1) + 99, f32.quiet_nan())).failures,
            1U);
}

TEST(Brink, ARoundedFractionIsNotTheExactOne) {
  const test::Outcome outcome = test::run_ulpscope(
      "check fract --portable --device host --type f64 --range=-0.4:-0.3 --samples 2^12 --max-ulp 0");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, testing::HasSubstr("-0.5 ULP"));
}

TEST(Brink, AFractionThatIsStuckAtZeroFailsUnlessAllInputsAreIntegers) {
  const test::Code stuck = test::host_subject("modf", f32, [](Bits) { return Bits{0}; });
  for (const auto& [start, wrong_fractions] : {std::pair{1.0, 1023U}, {0x1p22, 512U}, {0x1p23, 0U}}) {
    for (const judge::InstructionSet& set : judge::instruction_sets()) {
      const PartialResult result = test::sweep(stuck, test::book_rule("opencl", "modf"),
                                               InputSpec{{run_from(start, 1024)}}, {std::string(set.name)});
      // The integer part is wrong throughout.
      EXPECT_EQ(result.failures, 1024 + wrong_fractions) << start << ' ' << set.name;
    }
  }
}

TEST(Brink, TheNearestFractionOfANegativeNumberPassesOnlyWhereTheRuleAdmitsIt) {
  // Every second fraction is a tie here. The subject has one output, so the floors are all wrong.
  const Runs runs = run_from(-0.3, 1024);
  const auto wrong_fractions = [&](const std::string& rule, const auto& fraction) {
    const test::Code subject = test::float_subject("fract", fraction);
    const PartialResult result =
        test::sweep(subject, test::book_from(rule, "", "fract").rule_for(function_named("fract"), "", f32),
                    InputSpec{{runs}});
    return result.failures - 1024;
  };
  const auto nearest = [](float x) { return 1 + x; };
  const auto ties_upward = [](float x) { return static_cast<float>(1 + static_cast<double>(x) + 0x1p-40); };
  EXPECT_EQ(wrong_fractions("accuracy = 'correctly rounded'", nearest), 0U);
  EXPECT_EQ(wrong_fractions("accuracy = 'correctly rounded'", ties_upward), 256U);
  EXPECT_EQ(wrong_fractions("ulp = 0.5", ties_upward), 0U);
  EXPECT_EQ(wrong_fractions("ulp = 0.5\nstrict = true", nearest), 512U);
  EXPECT_EQ(wrong_fractions("ulp = 0.4", nearest), 512U);
}

TEST(Brink, AtAPoleOnlyTheVeryValuePasses) {
  for (const auto& [name, start, pole] : {std::tuple{"tgamma", -0x1.8p20, -0x1.80004p20},
                                          {"lgamma", -0x1.8p20, -0x1.80004p20},
                                          {"tanpi", 0x1.8p18, 0x1.80006p18}}) {
    const Runs runs = run_from(start, 1024);
    EXPECT_EQ(failures(name, "ulp = 3", runs, moved_by(0)), 0U);
    const Bits correct = oracle::Exact(function_named(name), f32, f32.encode(pole)).rounded();
    for (const Bits wrong :
         {f32.quiet_nan(), f32.infinity(), f32.infinity() | f32.sign_bit(), f32.encode(1.5)}) {
      const bool is_right = wrong == correct || (f32.is_nan(wrong) && f32.is_nan(correct));
      EXPECT_EQ(failures(name, "ulp = 3", runs, replaced_at(f32.encode(pole), wrong)), is_right ? 0U : 1U);
      EXPECT_EQ(failures(name, "ulp = 3", runs, replaced_at(f32.encode(pole) + 1, wrong)), 1U);
    }
  }
}

TEST(Brink, AWrongSignOrANanIsSeenWhereTheErrorIsSmall) {
  const Runs underflowing = run_from(-104.5, 1024);
  for (const Bits result : {f32.sign_bit(), f32.quiet_nan()}) {
    EXPECT_EQ(failures("exp", "accuracy = 'correctly rounded'", underflowing,
                       replaced_at(underflowing[0].first + 700, result)),
              1U);
  }
}

TEST(Brink, AnUnderflowOfGammaNeedsItsSignOnlyWhereTheRuleSaysSo) {
  const Spoil unsigned_zero = [](const Inputs&, Bits correct) { return f32.is_zero(correct) ? 0 : correct; };
  const Runs negative = run_from(-200.25, 1024);
  EXPECT_EQ(failures("tgamma", "ulp = 3", negative, unsigned_zero), 0U);
  EXPECT_EQ(failures("tgamma", "accuracy = 'correctly rounded'", negative, unsigned_zero), 1024U);
  EXPECT_EQ(failures("tgamma", "ulp = 3", run_from(-20.25, 1024), replaced_at(f32.encode(-20.25) + 99, 0)),
            1U);
}

TEST(Brink, OfEqualErrorsTheEarliestIsReported) {
  const Runs runs = run_from(1.5, 1024);
  const Spoil spoil = [&](const Inputs& inputs, Bits correct) {
    const Bits index = inputs[0] - runs[0].first;
    return index == 7 || index == 256 ? correct + 1 : correct;
  };
  EXPECT_EQ(swept("fabs", "ulp = 3", {runs}, spoil).ulp.sample.inputs[0], runs[0].first + 7);
}

TEST(Brink, ABesselFunctionFailsAtInputsThatAreNotItsWorst) {
  for (const double start : {1e6, 0x1.1p37, 1e30}) {
    const Runs runs = run_from(start, 1024);
    const Spoil spoil = [&](const Inputs& inputs, Bits correct) {
      if (inputs[0] == runs[0].first) return correct + 50;
      return inputs[0] == runs[0].first + 500 ? correct + 5 : correct;
    };
    EXPECT_EQ(failures("j0", "ulp = 3", runs, spoil), 2U);
    EXPECT_EQ(failures("y1", "ulp = 3", runs, moved_by(1)), 0U);
  }
}

TEST(Brink, AnF64PolynomialFailsAtInputsThatAreNotItsWorst) {
  const Runs runs = run_from(1.3, 2048, f64);
  const Spoil spoil = [&](const Inputs& inputs, Bits correct) {
    if (inputs[0] == runs[0].first) return correct + 50;
    if (inputs[0] == runs[0].first + 900) return correct ^ f64.sign_bit();
    return inputs[0] == runs[0].first + 500 ? correct + 4 : correct;
  };
  EXPECT_EQ(failures("exp", "ulp = 3", runs, spoil, f64), 3U);
}

// Many errors lie within the ceiling's radius of the limit and of the worst.
TEST(Brink, TheCeilingInF64HidesNoFailureAndNoPeak) {
  for (const char* name : {"exp", "log", "erfc", "cbrt"}) {
    std::uint64_t found = 0;
    for (const double start : {1.3, 1.87, 2.71, 5.01})
      found += failures(name, "ulp = 0.495", run_from(start, 2048, f64), moved_by(0), f64);
    EXPECT_GT(found, 0U) << name;
  }
  // Below 2 a step is half of the ULP of the results just above it.
  const Runs across = run_from(2 - 0x1p-43, 1024, f64);
  const Spoil spoil = [&](const Inputs& inputs, Bits correct) {
    if (inputs[0] == across[0].first) return correct + 4;
    return inputs[0] == f64.encode(2) - 2 ? correct + 4 : correct;
  };
  EXPECT_EQ(failures("fabs", "ulp = 5", across, spoil, f64), 1U);
}

TEST(Brink, AnOperationFailsAtInputsThatAreNotItsWorst) {
  const std::vector runs{run_from(1.3, 16), run_from(3, 64)};
  const auto spoiled_late = [&](const std::vector<Runs>& box, Bits first, const Spoil& late) -> Spoil {
    return [=](const Inputs& inputs, Bits correct) {
      // Both lie in one tile, which is a line along the second argument.
      if (inputs == Inputs{box[0][0].last - 3, box[1][0].first}) return correct + first;
      return inputs == Inputs{box[0][0].last - 3, box[1][0].last - 5} ? late(inputs, correct) : correct;
    };
  };
  for (const char* name : {"add", "subtract", "multiply", "divide", "hypot", "pow", "atan2", "atan2pi"}) {
    EXPECT_EQ(swept(name, "ulp = 3", runs, spoiled_late(runs, 50, moved_by(4))).failures, 2U);
    const PartialResult passing = swept(name, "ulp = 9", runs, spoiled_late(runs, 3, moved_by(5)));
    EXPECT_EQ(passing.ulp.sample.inputs[1], runs[1][0].last - 5) << name;
  }

  // Each is a small error, or none, beside the first.
  const auto giving = [](Bits result) -> Spoil { return [=](const Inputs&, Bits) { return result; }; };
  const std::vector tiny{run_from(1e-30, 16), run_from(1e-20, 64)};
  const Spoil negative_zero = spoiled_late(tiny, 2, giving(f32.sign_bit()));
  EXPECT_EQ(swept("multiply", "accuracy = 'correctly rounded'", tiny, negative_zero).failures, 2U);
  const std::vector equal{run_from(1, 16), run_from(2, 64)};
  EXPECT_EQ(swept("fdim", "ulp = 3", equal, spoiled_late(equal, 2, giving(1))).failures, 2U);
  const std::vector huge{run_from(1e30, 16), run_from(1e20, 64)};
  for (const Bits result : {f32.infinity() - 1, f32.quiet_nan()})
    EXPECT_EQ(swept("multiply", "ulp = 3", huge, spoiled_late(huge, 0, giving(result))).failures, 1U);
  const std::vector invalid{run_from(-1.3, 16), run_from(2.5, 64)};
  EXPECT_EQ(swept("pow", "ulp = 3", invalid, spoiled_late(invalid, 0, giving(0))).failures, 1U);
}

TEST(Brink, TheWorstErrorOfACorrectOperationIsFound) {
  const std::vector runs{run_from(1.3, 16), run_from(3.7, 256)};
  for (const char* name : {"multiply", "divide", "hypot"})
    EXPECT_GT(swept(name, "ulp = 3", runs, moved_by(0)).ulp.score, 0.49) << name;
}

TEST(Brink, AClauseThatChangesFromTupleToTupleIsLeftToMpfr) {
  const std::vector runs{run_from(1, 8, f16), run_from(128, 512, f16)};
  for (const char* rule : {"where = 'isinteger(y)'\nulp = 100\n---\nulp = 1",
                           "where = 'isinteger(y)'\naccuracy = 'unbounded'\n---\nulp = 1"}) {
    EXPECT_EQ(swept("add", rule, runs, moved_by(3), f16).failures, 8U * 448);
  }
}

TEST(Brink, ASignallingNanExcusesOnlyANan) {
  const std::vector runs{Runs{{f16.infinity() + 1, f16.infinity() + 16}}, run_from(1, 16, f16)};
  EXPECT_EQ(swept("fmax", "ulp = 0", runs, moved_by(1), f16).failures, 256U);
}

TEST(Brink, InputsThatAreAllExcusedAreNoPass) {
  const Spoil flushing = [](const Inputs&, Bits) { return Bits{0}; };
  EXPECT_EQ(swept("fabs", "ulp = 1\nflush = true", {run_from(0x1p-130, 64)}, flushing).verdict(),
            Verdict::unbounded);
}

TEST(Brink, AFailureThatMpfrDoesNotConfirmIsNeverReported) {
  const spec::Rule rule = test::rule_from("ulp = 1");
  const Sample sound{0, 0, {f32.encode(1.5)}, f32.encode(1.5)};
  PartialResult claimed{.inputs = 1, .failures = 1, .failure = {2, sound}};
  EXPECT_THROW(confirm(claimed, std::array{test::contract_of(function_named("fabs"), f32, rule)}, {}),
               JudgeMismatch);
}

TEST(Brink, ADeviceThatFlushesIsExcusedOnlyByABookThatSaysSo) {
  const runtime::DeviceInfo flushing{.flushed_formats = {f32}};
  const Builtin builtin{Language::opencl, "exp", &function_named("exp"), f32};
  EXPECT_TRUE(check::rule_for({}, spec::load_book("opencl"), builtin, &flushing).may_flush);
  EXPECT_FALSE(check::rule_for({}, spec::load_book("cr"), builtin, &flushing).may_flush);
}

}  // namespace
}  // namespace ulpscope::measure
