#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cts/suite.hpp"
#include "support/runs.hpp"
#include "support/support.hpp"

namespace ulpscope::cts {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::ThrowsMessage;

Options parsed(std::string_view words) { return parse_arguments(split_words(words)); }

TEST(CtsArguments, LettersToggleAndCanBeGrouped) {
  const Options options = parsed("-dl1 -ee -zz -z -16 -[512] -w");
  EXPECT_FALSE(options.wide);
  EXPECT_TRUE(options.link_only);
  EXPECT_TRUE(options.derived);
  EXPECT_TRUE(options.flush);
  EXPECT_THAT(options.widths, ElementsAre(16));
  EXPECT_EQ(options.wimpy_factor, 512U);
  EXPECT_THAT(options.recorded, ElementsAre("--wimpy", "-16", "-[512]", "-dl1", "-ee", "-z", "-zz"));
}

TEST(CtsArguments, ABadWimpyFactorIsOnlyAWarning) {
  const Options options = parsed("-[100]");
  EXPECT_EQ(options.wimpy_factor, 32U);
  EXPECT_EQ(options.warnings.size(), 1U);
}

TEST(CtsArguments, TrailingWordsChooseTheDevice) {
  const Options options = parsed("exp 0x10 010 pid1 id2 CL_DEVICE_TYPE_GPU randomize");
  EXPECT_THAT(options.tests, ElementsAre("exp"));
  EXPECT_EQ(options.first_index, 16U);
  EXPECT_EQ(options.last_index, 24U);
  EXPECT_EQ(options.address.platform, 1U);
  EXPECT_EQ(options.address.index, 2U);
  EXPECT_EQ(options.address.type, "gpu");
  EXPECT_TRUE(options.randomize);
  EXPECT_THAT(parsed("gpu exp").tests, ElementsAre("gpu", "exp"));
}

TEST(CtsArguments, AFlagThatCannotBeHonouredIsNamed) {
  for (const char* flag : {"-q", "--fast", "-5", "--compilation-cache-mode overwrite", "-t"}) {
    EXPECT_THAT([&] { parsed(flag); }, ThrowsMessage<InputError>(HasSubstr(flag)));
  }
  EXPECT_NO_THROW(parsed("--compilation-mode online -b --num-worker-threads 2"));
}

TEST(CtsSuite, RunsTestsInItsOwnOrder) {
  EXPECT_EQ(select_tests({}).size(), 106U);
  EXPECT_THAT(select_tests({"erfc", "half_log*", "erf", "acos", "math_edge_cases"}),
              ElementsAre("math_edge_cases", "acos", "half_log", "half_log2", "half_log10", "erf", "erfc"));
  EXPECT_THROW(select_tests({"exp", "ex*"}), InputError);
  EXPECT_THROW(select_tests({"native_exp"}), InputError);
}

TEST(CtsSuite, EveryTestIsAnOpenClBuiltin) {
  for (const std::string& name : test_names()) {
    if (name == edge_case_test) continue;
    EXPECT_GT(std::ranges::count(builtins_named(name), Language::opencl, &Builtin::language), 0) << name;
  }
}

TEST(CtsSuite, UsesTheSuitesInputCounts) {
  EXPECT_EQ(input_count(f64, parsed(""), false), 1ULL << 32U);
  EXPECT_EQ(input_count(f32, parsed(""), true), 1ULL << 26U);
  EXPECT_EQ(input_count(f32, parsed("-w"), true), 1ULL << 24U);
  EXPECT_EQ(input_count(f64, parsed("-w -[512]"), false), 1ULL << 19U);
}

TEST(CtsCommand, ListsAndHelpsWithNoDevice) {
  const test::Outcome list = test::run_ulpscope("cts --list", "OCL_ICD_VENDORS=/nonexistent");
  EXPECT_EQ(list.status, 0);
  EXPECT_THAT(list.out, testing::StartsWith("\tacos\n\tacosh\n"));
  EXPECT_EQ(std::ranges::count(list.out, '\n'), 106);
  EXPECT_EQ(test::run_ulpscope("cts -h").status, 0);
}

TEST(CtsCommand, BadArgumentsRunNothingAndWriteNoFile) {
  const test::ScratchFolder folder;
  for (const std::string arguments : {"-q", "epx", "exp exp", "exp pid99"}) {
    const auto outcome = test::run_ulpscope("cts " + arguments,
                                            "CL_CONFORMANCE_RESULTS_FILENAME=" + folder.path("results.json"));
    EXPECT_EQ(outcome.status, 1) << arguments;
    EXPECT_FALSE(outcome.err.empty()) << arguments;
    EXPECT_FALSE(std::filesystem::exists(folder.path("results.json"))) << arguments;
  }
}

/// PoCL 3.1 gives cospi's zeros the wrong sign, and its tgamma is too far off.
class CtsOnPocl : public testing::Test {
 protected:
  void SetUp() override {
    const auto pocl = test::run_ulpscope("devices", only_pocl);
    if (pocl.out.find("Portable Computing Language 3.1") == std::string::npos)
      GTEST_SKIP() << "needs PoCL 3.1";
  }

  [[nodiscard]] test::Outcome run(const std::string& arguments) const {
    return test::run_ulpscope("cts " + arguments,
                              only_pocl + " CL_CONFORMANCE_RESULTS_FILENAME=" + folder.path("results.json"));
  }
  [[nodiscard]] nlohmann::ordered_json results_file() const {
    return nlohmann::ordered_json::parse(test::read_text(folder.path("results.json")));
  }

  std::string only_pocl = "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd";
  test::ScratchFolder folder;
};

TEST_F(CtsOnPocl, StandsInForTheConversionSuite) {
  const auto outcome = run("--suite conversions -w -1 char_sat_rte_float float_rtz_long half_float");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("Testing convert_charn_sat_rte( floatn )"));
  EXPECT_THAT(outcome.out, HasSubstr("PASSED"));
  EXPECT_EQ(results_file()["results"]["conversions"], "pass");
  const auto illegal = run("--suite conversions float_sat_int");
  EXPECT_NE(illegal.status, 0);
  EXPECT_THAT(illegal.out + illegal.err, HasSubstr("float_sat_int"));
}

TEST_F(CtsOnPocl, AConversionThatFlushesUnaskedFails) {
  only_pocl += " POCL_EXTRA_BUILD_FLAGS=-cl-denorms-are-zero";
  const auto outcome = run("--suite conversions -w -1 int_sat_rte_float int_sat_rtp_float");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("*** 627) convert_intn_sat_rtp( floatn ) FAILED **"));
  EXPECT_THAT(outcome.out, HasSubstr("conversions FAILED\nFAILED 1 of 2 sub-tests.\nFAILED test."));
  EXPECT_EQ(run("--suite conversions -w -1 -z int_sat_rtp_float").status, 0);
}

TEST_F(CtsOnPocl, ANanThatDoesNotSaturateToZeroIsOnlyAWarning) {
  only_pocl += fmt::format(
      " OPENCL_LAYERS='{}' MOCK_REDEFINE='convert_int_sat:isnan(x) ? INT_MIN : convert_int_sat(x)'",
      test::built_file("libulpscope_faulty_driver.so").string());
  const auto outcome = run("--suite conversions -w -1 int_sat_float");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("WARNING: Error for vector size 1:  *0x00000000 vs 0x80000000"));
  EXPECT_THAT(outcome.out, HasSubstr("conversions passed"));
}

TEST_F(CtsOnPocl, PrintsTheSuitesLinesAndFile) {
  const auto outcome = run("-w -[4096] -2 -d log ldexp exp 0 47");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out,
              ContainsRegex("\nexp...\n  1: +exp fp32  rlx.Wimp pass\t +[0-9]+.[0-9]{2} @ -?0x"));
  EXPECT_THAT(outcome.out,
              ContainsRegex("  3: +ldexp fp32 +.Wimp pass\t +0.00 @ .-?0x[^ ]+, -?[0-9]+.\nldexp passed\n"));
  EXPECT_THAT(
      outcome.out,
      HasSubstr("Skipping function #50\nlog passed\nPASSED 3 of 3 sub-tests.\nPASSED 3 of 3 tests.\n"));
  EXPECT_EQ(results_file()["args"], "--wimpy -2 -[4096] -d 0 47");
  EXPECT_EQ(results_file()["results"].dump(), R"({"exp":"pass","ldexp":"pass","log":"pass"})");
}

TEST_F(CtsOnPocl, AWrongZeroIsAWarningInASweepAndAFailureAmongTheEdgeCases) {
  const auto sweep = run("-w -[4096] -1 -d -r cospi");
  EXPECT_EQ(sweep.status, 0) << sweep.out;
  EXPECT_THAT(sweep.out, HasSubstr("WARNING: cospi: "));

  const auto edges = run("-d math_edge_cases");
  EXPECT_EQ(edges.status, 1);
  EXPECT_THAT(edges.out, ContainsRegex("FAIL: cospi.0x[0-9a-f]{8}. - expected 0x00000000, got 0x80000000\n"));
  EXPECT_THAT(edges.out, Not(HasSubstr("FAIL: pow")));
  EXPECT_THAT(edges.out, HasSubstr("math_edge_cases FAILED\nPASSED sub-test.\nFAILED test.\n"));
}

TEST_F(CtsOnPocl, StopsAtTheFirstFailureIfAsked) {
  const auto outcome = run("-w -[1024] -1 -s -f tgamma trunc fabs");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, HasSubstr("\nERROR: tgamma: "));
  EXPECT_THAT(outcome.out, HasSubstr("FAILED 1 of 2 sub-tests.\nFAILED 2 of 3 tests.\n"));
  EXPECT_EQ(results_file()["results"].dump(), R"({"fabs":"pass","tgamma":"fail","trunc":"fail"})");
}

TEST_F(CtsOnPocl, ALinkCheckJudgesNothing) {
  const auto outcome = run("-l -1 -d math_edge_cases tgamma");
  EXPECT_EQ(outcome.status, 0) << outcome.out;
  EXPECT_EQ(results_file()["results"].dump(), R"({"math_edge_cases":"skip","tgamma":"pass"})");
}

/// Built as OpenCL C 1.2, Intel's relaxed exp is thousands of ULP off. Its f16 fract gives a number for NaN.
TEST(CtsOnIntel, PassesAsTheSuiteDoes) {
  const auto device = test::device_if_present("opencl:intel");
  if (!device) GTEST_SKIP() << "Intel's OpenCL is absent";
  unsigned platform = 0;
  while (backends::open_opencl_device({.platform = platform}).device->info().id() != device->info().id())
    ++platform;
  const auto outcome =
      test::run_ulpscope("cts -w -[65536] -4 -f -d exp fract pid" + std::to_string(platform));
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("PASSED 3 of 3 sub-tests."));
}

}  // namespace
}  // namespace ulpscope::cts
