#include "measure/literals.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "measure/inputs/special_values.hpp"
#include "measure/results/diagnosis.hpp"
#include "support/support.hpp"

namespace ulpscope::measure {
namespace {

using testing::Contains;
using testing::HasSubstr;

TEST(LiteralInputs, HoldTheWorstAndTheSpecialValuesWithinTheRange) {
  const Function& power = function_named("pow");
  const std::vector pairs =
      literal_inputs(power, f32, InputSpec::everything(power, f32), {{0x3f812345, 0x42000001}});
  EXPECT_EQ(pairs.front(), Inputs({0x3f812345, 0x42000001}));
  EXPECT_THAT(pairs, Contains(Inputs{f32.sign_bit(), f32.encode(-1)}));
  EXPECT_THAT(pairs, Contains(Inputs{f32.encode(1), f32.quiet_nan()}));
  EXPECT_LE(pairs.size(), 257U);

  const Function& exponential = function_named("exp");
  EXPECT_EQ(literal_inputs(exponential, f64, InputSpec::everything(exponential, f64), {}).size(),
            special_values(f64).size());
  const std::vector narrow = literal_inputs(exponential, f32, test::all_between(6.5, 6.75), {});
  EXPECT_THAT(narrow, testing::UnorderedElementsAre(Inputs{f32.encode(6.5)}, Inputs{f32.encode(6.75)}));
}

class Literals : public test::OnDevice {};

TEST_P(Literals, AddARowForEachThatWasMeasured) {
  const test::Outcome outcome =
      test::run_ulpscope("check fabs fmin --literals --samples 2^12 --json - --device " + GetParam());
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto rows = nlohmann::json::parse(outcome.out)["results"];
  ASSERT_GE(rows.size(), 4U);
  EXPECT_THAT(rows.back()["subject"], testing::EndsWith("[literals]"));
  EXPECT_EQ(rows.back()["verdict"], "pass");
  EXPECT_GT(std::stoi(rows.back()["inputs"].get<std::string>()), 200);
}

INSTANTIATE_TEST_SUITE_P(Backends, Literals, testing::Values("opencl", "cuda", "ptx"), test::backend_name);

// The flag makes a square root that is some floats off at 2, and only where the compiler can see its
// argument.
TEST(LiteralRows, ReportFoldingThatDiffersOrBreaksTheBound) {
  if (!test::device_if_present("opencl:portable")) GTEST_SKIP() << "PoCL is absent";
  const auto device = test::device_if_present("opencl:portable");
  const auto measured = [&](int floats) {
    const std::string use = "as_float(as_uint(sqrt({x})) + (__builtin_constant_p({x}) && {x} == 2 ? " +
                            std::to_string(floats) + " : 0))";
    const test::Code code{{Language::opencl, "sqrt", &function_named("sqrt"), f32, false, use}};
    static const spec::Rule rule = test::book_rule("opencl", "sqrt");
    return measure_literals(*code.on(device).front(), rule,
                            std::vector<Inputs>{{f32.encode(3)}, {f32.encode(2)}});
  };
  const PartialResult differing = measured(1);
  EXPECT_EQ(differing.verdict(), Verdict::pass);
  EXPECT_THAT(differing.notes,
              testing::ElementsAre(HasSubstr("1 of 2 results differ"),
                                   "at 0x1p+1: 0x1.6a09e8p+0 from constants, 0x1.6a09e6p+0 at run time"));
  const PartialResult broken = measured(9);
  EXPECT_EQ(broken.verdict(), Verdict::fail);
  EXPECT_THAT(diagnose(broken, f32), Contains(HasSubstr("constant folding breaks the bound")));
}

TEST(LiteralRows, FailWhereTheCompilerStoresNothing) {
  const auto device = test::device_if_present("opencl:portable");
  if (!device || device->info().driver.find(" 3.1") == std::string::npos)
    GTEST_SKIP() << "the fault is PoCL 3.1's";
  const std::string options = " --literals --device opencl:portable";
  const test::Outcome checked = test::run_ulpscope("check exp --samples 2^10" + options);
  EXPECT_EQ(checked.status, 1) << checked.out;
  EXPECT_THAT(checked.out,
              HasSubstr("stores no result, so the buffer keeps what it held; the first is at nan"));
  EXPECT_EQ(test::run_ulpscope("explain exp --at nan" + options).status, 1);
  EXPECT_EQ(test::run_ulpscope("explain exp --at 2" + options).status, 0);
}

TEST(LiteralRows, NeedACompiler) {
  for (const char* command : {"check exp", "explain exp --at 1"}) {
    const test::Outcome outcome = test::run_ulpscope(std::string(command) + " --literals --device host");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("--literals needs a compiler"));
  }
}

}  // namespace
}  // namespace ulpscope::measure
