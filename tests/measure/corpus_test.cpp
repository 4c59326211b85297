// One faulty subject for each kind of fault that is seen in the field. `check --quick` must catch them all.

#include "support/support.hpp"

namespace ulpscope {
namespace {

struct FieldFault {
  std::string name;
  std::string arguments;
  std::string faulty;
  std::string sound;  ///< The same subject without the fault.
  std::string symptom;
};

std::vector<FieldFault> field_faults() {
  const std::string pocl = " --device opencl:portable";
  return {
      {"overflow_inside", "tanh --max-ulp 8", "expm1f(2 * x) / (expm1f(2 * x) + 2)",
       "x > 20 ? 1 : expm1f(2 * x) / (expm1f(2 * x) + 2)", "NaN for finite results above x = 44"},
      {"poor_reduction", "sin", "fabsf(x) < 1e4f ? sinf(x) : sin(fmod(x, 2 * M_PI))", "sin((double)x)",
       "passes for abs(x) <"},
      {"cancellation", "expm1", "x == 0 ? x : exp((double)x) - 1", "expm1((double)x)", "3 ULP"},
      {"narrowed", "log --type f64", "logf(x)", "log(x)", "only f32 accuracy"},
      {"narrow_constant", "radians --type f64 --max-ulp 2", "x * (float)(M_PI / 180)", "x * (M_PI / 180)",
       "only f32 accuracy"},
      {"flushed", "exp", "expf(x) < 0x1p-126f ? 0 : expf(x)", "expf(x)", "subnormals are flushed"},
      {"zero_sign", "sin", "x == 0 ? 0 : sinf(x)", "sinf(x)", "only the sign of zero is wrong"},
      {"negative_base", "pow",
       "x < 0 && isfinite(x) && isfinite(y) && y != 0 ? exp2(y * log2(x)) : powf(x, y)", "powf(x, y)",
       "16 ULP"},
      {"early_overflow", "cosh", "(expf(x) + expf(-x)) / 2", "(exp((double)x) + exp(-(double)x)) / 2",
       "infinity for finite results above x = 88"},
      {"one_lane", "exp --width 4" + pocl, "exp(x) * (float4)(1, 1, 1.000001f, 1)", "exp(x)",
       "only in lane 2"},
  };
}

class FieldFaults : public testing::TestWithParam<FieldFault> {
 protected:
  static test::Outcome check_quickly(const std::string& expression) {
    const std::string& arguments = GetParam().arguments;
    const std::string device = arguments.find("--device") == std::string::npos ? " --device host" : "";
    return test::run_ulpscope("check --quick " + arguments + device + " --expr '" + expression + "'");
  }
};

TEST_P(FieldFaults, AreCaughtByAQuickCheck) {
  const test::Outcome faulty = check_quickly(GetParam().faulty);
  EXPECT_EQ(faulty.status, 1) << faulty.out << faulty.err;
  EXPECT_THAT(faulty.out, testing::HasSubstr(GetParam().symptom));
  const test::Outcome sound = check_quickly(GetParam().sound);
  EXPECT_EQ(sound.status, 0) << sound.out << sound.err;
}

INSTANTIATE_TEST_SUITE_P(Corpus, FieldFaults, testing::ValuesIn(field_faults()),
                         [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace ulpscope
