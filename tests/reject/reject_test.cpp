#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

#include "reject/rows.hpp"
#include "support/compilers.hpp"
#include "support/support.hpp"

namespace ulpscope::reject {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// It answers each line that holds a call with what `judge` gives: a line of log, or nothing.
Compiler pretended_compiler(
    const std::function<std::string(const std::string& call, std::size_t line)>& judge,
    std::size_t error_limit = 1000) {
  const auto compile = [=](const std::string& source) -> std::optional<std::string> {
    const Names lines = split(source.substr(source.find("#line")), '\n');
    Names log;
    for (std::size_t line = 2; line + 1 < lines.size() && log.size() < error_limit; line += 3) {
      if (std::string said = judge(lines[line - 1] + lines[line], line); !said.empty())
        log.push_back(std::move(said));
    }
    return log.empty() ? std::nullopt : std::optional(fmt::format("{}", fmt::join(log, "\n")));
  };
  return {{}, Language::cuda, {f32, f64}, compile};
}

bool is_misuse(const std::string& call) {
  return call.find('*') != std::string::npos || call.find("Unrelated") != std::string::npos;
}

std::string error_on(std::size_t line) {
  return fmt::format("{}:{}:3: error: no matching function", calls_file, line);
}

Row log_row_by(const Compiler& compiler) {
  return try_families(select_families(Language::cuda, {"log"}, {}), compiler).at(0);
}

TEST(RejectCalls, HaveTheCountsOfHipTests) {
  const std::map<std::size_t, std::string> expected{
      {3,
       "__double2hiint __double2loint __int2double __uint2double __float_as_int __float_as_uint "
       "__int_as_float "
       "__uint_as_float __double_as_longlong __longlong_as_double"},
      {4,
       "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinpi cospi log log2 log10 log1p logb "
       "ilogb exp "
       "exp2 exp10 expm1 sqrt rsqrt cbrt rcbrt erf erfc erfinv erfcinv erfcx normcdf normcdfinv tgamma "
       "lgamma j0 j1 "
       "y0 y1 cyl_bessel_i0 cyl_bessel_i1 trunc round rint nearbyint ceil floor lrint lround llrint llround "
       "fabs "
       "isfinite isinf isnan signbit fdividef"},
      {5, "__hiloint2double"},
      {8,
       "atan2 pow powi ldexp scalbn scalbln hypot rhypot jn yn fmod remainder fdim copysign fmax fmin "
       "nextafter"},
      {12,
       "fma norm3d rnorm3d __double2int __double2ull __double2float __float2uint __ll2float __ull2double"},
      {16, "norm4d rnorm4d"},
      {18, "norm rnorm"},
      {20, "frexp modf"},
      {24, "remquo"},
      {36, "sincos sincospi"}};
  for (const auto& [count, names] : expected) {
    const Families families = select_families(Language::hip, split_words(names), {});
    EXPECT_EQ(families.size(), split_words(names).size());
    for (const Family& family : families)
      EXPECT_EQ(unsettled_row(family, Language::hip, Verdict::error, "").calls, count) << family.name;
  }
}

TEST(RejectCalls, ASpellingOrATypeNarrowsTheRow) {
  const auto spellings = [](const Names& names, const std::vector<Format>& formats) {
    return unsettled_row(select_families(Language::hip, names, formats).at(0), Language::hip, Verdict::error,
                         "")
        .spellings;
  };
  EXPECT_THAT(spellings({"log"}, {}), ElementsAre("logf", "log"));
  EXPECT_THAT(spellings({"logf"}, {}), ElementsAre("logf"));
  EXPECT_THAT(spellings({"log"}, {f16}), ElementsAre("hlog", "h2log"));
  EXPECT_THAT(spellings({"pown"}, {f64}), ElementsAre("powi"));
  EXPECT_THAT(spellings({"acospi"}, {}), testing::IsEmpty());
  EXPECT_THAT([&] { spellings({"lrnit"}, {}); }, testing::ThrowsMessage<InputError>(HasSubstr("'lrint'")));
}

TEST(RejectTrial, GoesOnWhereTheCompilerGivesUp) {
  const Row row = log_row_by(pretended_compiler(
      [](const std::string& call, std::size_t line) { return is_misuse(call) ? error_on(line) : ""; }, 1));
  EXPECT_EQ(row.verdict, Verdict::pass);
  EXPECT_EQ(row.rejected, 4U);
}

TEST(RejectTrial, TwoErrorsOnOneLineDoNotCoverForAnother) {
  const Row row = log_row_by(pretended_compiler([](const std::string& call, std::size_t line) {
    return call.find('*') != std::string::npos ? error_on(line) + "\n" + error_on(line) : "";
  }));
  EXPECT_EQ(row.verdict, Verdict::fail);
  EXPECT_THAT(row.accepted, ElementsAre("logf(Unrelated)", "log(Unrelated)"));
}

TEST(RejectTrial, ACompilerThatRefusesEverythingDoesNotPass) {
  const Row row = log_row_by(
      pretended_compiler([](const std::string& /*call*/, std::size_t line) { return error_on(line); }));
  EXPECT_EQ(row.verdict, Verdict::error);
  EXPECT_EQ(row.rejected, 0U);
  EXPECT_THAT(row.reason, HasSubstr("the well-typed logf(float) does not compile"));
}

TEST(RejectTrial, AnErrorElsewhereOrAWarningIsNoRejection) {
  for (const std::string pattern :
       {"{0}:{2}:3: error: in the declaration", "header.h:{1}:3: error: elsewhere",
        "{0}:{1}:3: warning: odd\nerror: no reason"}) {
    const Row row = log_row_by(pretended_compiler([&](const std::string& call, std::size_t line) {
      return is_misuse(call) ? fmt::format(fmt::runtime(pattern), calls_file, line, line - 1) : "";
    }));
    EXPECT_EQ(row.verdict, Verdict::error) << pattern;
    EXPECT_EQ(row.rejected, 0U) << pattern;
  }
}

class RejectWith : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (!test::compiler_is_present(GetParam() == "hip" ? "hiprtc" : "nvrtc"))
      GTEST_SKIP() << "the compiler is absent";
  }
};

nlohmann::json reject_rows(const std::string& arguments, int status) {
  const test::Outcome outcome = test::run_ulpscope("reject --json - " + arguments);
  EXPECT_EQ(outcome.status, status) << outcome.err;
  return nlohmann::json::parse(outcome.out)["results"];
}

TEST_P(RejectWith, EveryIllTypedCallIsRejected) {
  std::map<std::string, int> rejected;
  for (const auto& row : reject_rows("--device " + GetParam(), 0)) {
    EXPECT_EQ(row["calls"], row["rejected"]) << row;
    rejected[row["function"]] = row["rejected"];
  }
  for (const char* name : {"log", "log2", "log10", "log1p", "logb", "ilogb"})
    EXPECT_EQ(rejected[name], 4) << name;
}

TEST_P(RejectWith, ALaxDeclarationFailsAndABrokenOneIsAnError) {
  // The macros break hiprtc's own header, so there no control compiles, and nothing may pass.
  const bool breaks_all = GetParam() == "hip";
  const auto rows =
      reject_rows("--flags '-Dlog1pf(x)=0 -Dlog10f(x)=nothing' log1p log10 log2 --device " + GetParam(),
                  breaks_all ? 3 : 1);
  ASSERT_EQ(rows.size(), 3U);
  if (breaks_all) {
    for (const auto& row : rows) EXPECT_EQ(row["verdict"], "error");
    return;
  }
  EXPECT_EQ(rows[0]["verdict"], "fail");
  EXPECT_EQ(rows[0]["accepted"], nlohmann::json({"log1pf(float*)", "log1pf(Unrelated)"}));
  EXPECT_EQ(rows[1]["verdict"], "error");
  EXPECT_EQ(rows[2]["verdict"], "pass");
}

INSTANTIATE_TEST_SUITE_P(Compilers, RejectWith, testing::Values("cuda", "hip"), test::backend_name);

TEST(RejectCommand, ACompilerThatAbortsGivesErrorRows) {
  if (!test::compiler_is_present("hiprtc")) GTEST_SKIP() << "hiprtc is absent";
  // No hiprtc knows it. Debian 12's reads a stray pointer, as at gfx942, and mostly aborts.
  const auto rows = reject_rows("log exp --arch gfx1", 3);
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[1]["verdict"], "error");
  EXPECT_THAT(rows[1]["reason"],
              testing::AnyOf(HasSubstr("SIGABRT"), HasSubstr("SIGSEGV"), HasSubstr("gfx1")));
}

TEST(RejectCommand, AsksTheOpenClCompiler) {
  if (!test::device_if_present("opencl")) GTEST_SKIP() << "opencl is absent";
  for (const auto& row : reject_rows("log pown cross remquo fract --type f32 --device opencl", 0))
    EXPECT_GE(row["rejected"], 2) << row;
}

TEST(RejectCommand, NamesWhatIsWrongWithItsArguments) {
  for (const auto& [arguments, message] : {std::pair{"--device host", "not host"},
                                           {"--device hip --arch sm_90", "'sm_90' is no architecture of hip"},
                                           {"--arch 'sm_90; true'", "no architecture of cuda"},
                                           {"--device opencl --arch gfx90a", "--arch is for cuda and hip"},
                                           {"lgo --device hip", "did you mean 'log'"},
                                           {"--type f8", "f8"}}) {
    const test::Outcome outcome = test::run_ulpscope(std::string("reject ") + arguments);
    EXPECT_EQ(outcome.status, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace ulpscope::reject
