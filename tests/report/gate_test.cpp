// `diff` and --baseline: red on a new fault, green on a known one and on chance.

#include "support/workplace.hpp"

namespace ulpscope::test {
namespace {

class Gate : public InFolder {
 protected:
  /// Runs an expression with NEW as 0 and as 1.
  void measure_both(const std::string& check) const {
    for (const auto& [file, value] : {std::pair("old", 0), {"new", 1}}) {
      std::filesystem::remove(folder.path(file));
      const Outcome outcome =
          shell(fmt::format("ulpscope check {} --flags=-DNEW={} --json {}", check, value, file));
      ASSERT_LE(outcome.status, 1) << outcome.err;
    }
  }

  void expect_worse(const std::string& check, const std::string& why) const {
    measure_both(check);
    expect("diff old new", 1, {"worse", why});
    expect("diff new old", 0, {"better"});
    expect("diff new new", 0, {"the same"});
    expect("check " + check + " --flags=-DNEW=1 --baseline old", 1, {"worse"});
    expect("check " + check + " --flags=-DNEW=1 --baseline new", 0);
  }
};

TEST_F(Gate, MoreFailuresAreWorseThoughOneNanPinsTheError) {
  expect_worse("exp --quick --expr 'x == 0 ? NAN : NEW && x > 1 && x < 2 ? 0 : expf(x)'", "failures 2 ->");
}

TEST_F(Gate, ALargerErrorAnywhereIsWorse) {
  expect_worse(
      "exp --quick --max-ulp 900 --expr "
      "'expf(x) * (x > 8 && x < 9 ? 1.00002f : NEW && x > 1 && x < 2 ? 1.000001f : 1)'",
      "on [1.");
}

TEST_F(Gate, AnAbsoluteErrorCountsOnItsOwnScale) {
  expect_worse(
      "silu --samples 2^14 --range=-50:3e38 --max-abs 1e-3 "
      "--expr 'x / (1 + expf(-x)) + (NEW && x > 1 && x < 2 ? 5e-4f : 0)'",
      "max abs");
}

TEST_F(Gate, ExcusedResultsPinNoFigure) {
  expect_worse(
      "exp --quick --ftz --expr 'x < -87.3365448f ? 0 : NEW && x > 1 && x < 2 ? nextafterf(expf(x), 0) : "
      "expf(x)'",
      "max ULP");
}

TEST_F(Gate, ALargerErrorOfSeveralArgumentsIsWorse) {
  expect_worse(
      "hypot --quick --max-ulp 900 --expr "
      "'hypotf(x, y) * (x > 1e20f && x < 1e30f ? 1.00002f : NEW && x > 1 && x < 2 ? 1.000001f : 1)'",
      "ULP");
}

TEST_F(Gate, LessCoverageIsWorse) {
  const std::string check = "check exp --device host --range 1:1.01 ";
  expect(check + "--json all", 0);
  expect(check + "--samples 10 --json few", 0);
  expect("diff all few", 1, {"less coverage"});
  expect("diff few all", 0);
}

TEST_F(Gate, ChanceIsNotWorse) {
  const std::string check = "check exp10 log10 tgamma pow cbrt --device host --type f32,f64 --max-ulp 1 ";
  expect(check + "--samples 2^16 --json first", 1);
  expect(check + "--samples 2^16 --seed 1 --json seeded", 1);
  expect(check + "--samples 2^18 --json longer", 1);
  expect("diff first seeded", 0, {"The inputs differ"});
  expect("diff seeded first", 0);
  expect("diff first longer", 0);
}

TEST_F(Gate, AWideGapIsWorseOnOtherInputsToo) {
  const std::string check =
      "check exp --type f64 --samples 2^16 --max-ulp 900 --expr 'exp(x) * (1 + NEW * 1e-14)' ";
  expect(check + "--flags=-DNEW=0 --json old", 0);
  expect(check + "--flags=-DNEW=1 --seed 7 --baseline old", 1, {"worse", "The inputs differ"});
}

TEST_F(Gate, ABaselineKnowsFaultsByFunctionAndType) {
  const std::string check = " --device host --max-ulp 0.1 --samples 2^12";
  expect("check exp log --json known" + check, 1);
  expect("check exp log --baseline known" + check, 0);
  expect("check exp --baseline known" + check, 0, {"not run: 1"});
  expect("check exp sin --baseline known" + check, 1, {"new"});
  expect("check exp --type f32,f64 --baseline known" + check, 1);
  expect("check exp fabs --baseline known" + check, 0);
}

TEST_F(Gate, ABadBaselineIsRefusedBeforeAnyWork) {
  write("notes.txt", "exp fails\n");
  expect("check exp --device host --quick --baseline notes.txt", 2, {"notes.txt"});
  expect("check exp --device host --quick --baseline absent", 2, {"absent"});
  expect("check exp --device host --quick --shard 0/2 --json part", 0);
  expect("check exp --device host --quick --baseline part", 2, {"part"});
  expect("check exp --device host --quick --json known", 0);
  expect("check exp --device host --quick --baseline known --json known", 2, {"overwrite"});
}

using SuiteGate = InFolderOnDevice;

TEST_P(SuiteGate, IsGreenOnKnownFaultsAndRedOnNewOnes) {
  // PoCL's sinpi gives zeros of the wrong sign, and its tgamma is far off.
  if (device->info().driver.find("Portable Computing Language 3.") == std::string::npos)
    GTEST_SKIP() << "this needs the faults of PoCL 3";
  const std::string options = " -w -[512] -d -r ";
  expect("cts --json known -1" + options + "tgamma", 1);
  EXPECT_EQ(timeless_rows(read("known"))[0]["function"], "tgamma");
  expect("cts --baseline known -1" + options + "tgamma fabs", 0);
  expect("cts --baseline known -2" + options + "tgamma", 1);
  expect("cts --json clean -1" + options + "fabs", 0);
  expect("cts --baseline clean -1" + options + "tgamma fabs", 1);
  expect("cts --exclude 'tg*' -1" + options + "tgamma fabs", 0);
}

TEST_P(SuiteGate, AnswersToTheSuitesNameAndSaysWhenNothingRan) {
  const Outcome outcome =
      shell("ln -s $(command -v ulpscope) test_bruteforce && ./test_bruteforce -w -1 exp 90 2");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::HasSubstr("PASSED test."));
  EXPECT_THAT(outcome.err, testing::HasSubstr("nothing ran"));
}

INSTANTIATE_TEST_SUITE_P(, SuiteGate, testing::Values("opencl"), backend_name);

}  // namespace
}  // namespace ulpscope::test
