// Narrow types, --to, --rounding and --saturate, as a user meets them.

#include <fmt/ranges.h>

#include "support/workplace.hpp"

namespace ulpscope {
namespace {

using testing::HasSubstr;

class Narrow : public test::InFolder {
 protected:
  Narrow() {
    write("casts.c", R"(#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
static uint32_t bits(float x) { uint32_t b; memcpy(&b, &x, 4); return b; }
static float real(uint32_t b) { float x; memcpy(&x, &b, 4); return x; }
uint16_t nearest(float x) { return x != x ? 0x7fc0 : (bits(x) + 0x7fff + (bits(x) >> 16 & 1)) >> 16; }
uint16_t chop(float x) { return x != x ? 0x7fc0 : bits(x) >> 16; }
uint16_t away(float x) { return x != x ? 0x7fc0 : (bits(x) + 0x8000) >> 16; }
uint16_t twice(double x) { return nearest((float)x); }
uint16_t one_wrong(float x) { return nearest(x) + (x == 0x1.234566p3f); }
void chop_all(const float* x, uint16_t* out, size_t n) { while (n--) *out++ = chop(*x++); }
uint16_t root_bits(uint16_t x) { return nearest(sqrtf(real((uint32_t)x << 16))); }
_Float16 root_half(_Float16 x) { return (_Float16)sqrtf(x); }
float root(float x) { return sqrtf(x); }
uint16_t exp_narrow(float x) { return nearest(expf(x)); }
int8_t clamp(float x) { return x != x ? 0 : x > 127 ? 127 : x < -128 ? -128 : (int8_t)x; }
)");
  }

  static std::string own(const std::string& symbol) { return " --source casts.c --symbol " + symbol; }
};

TEST_F(Narrow, EveryInputOfAConversionIsTried) {
  const auto row = rows("convert --to bf16" + own("one_wrong"), 1).at(0);
  EXPECT_EQ(row["inputs"], "4294967296");
  EXPECT_EQ(row["failures"], "1");
  EXPECT_EQ(row["to"], "bf16");
  EXPECT_THAT(row.dump(), HasSubstr("0x4111a2b3"));
}

TEST_F(Narrow, TheUsualFaultsAreDiagnosed) {
  expect("check convert --to bf16 --quick" + own("nearest"), 0);
  expect("check convert --to bf16 --quick" + own("chop"), 1, {"truncates"});
  expect("check convert --to bf16 --quick" + own("chop_all"), 1, {"truncates"});
  expect("check convert --to bf16 --quick" + own("away"), 1, {"ties go away from zero"});
  expect("check convert --type f64 --to bf16 --quick" + own("twice"), 1, {"rounded twice, through f32"});
}

TEST_F(Narrow, AFunctionWithAnotherResultTypeIsDiagnosedInBothTypes) {
  expect(
      "check --reference tanh --expr '(expf(2 * x) - 1) / (expf(2 * x) + 1)' --to bf16 --range 1:64 "
      "--max-ulp 1",
      1, {"NaN for finite results above x = 44.36"});
  expect("check --reference sqrt --expr 'sqrtf(x)' --to bf16 --range 1:2 --max-rel 1e-5", 1,
         {"no bf16 could meet"});
}

TEST_F(Narrow, AClaimedModeOrBookMakesThoseRight) {
  expect("check convert --to bf16 --quick --rounding zero" + own("chop"), 0);
  expect("check convert --to bf16 --quick --rounding away" + own("away"), 0);
  expect("check convert --type f64 --to bf16 --quick --spec torch" + own("twice"), 0);
  expect("check convert --to i8 --quick --rounding zero --saturate" + own("clamp"), 0);
  expect("check convert --to i8 --quick --saturate" + own("clamp"), 1, {"truncates"});
}

TEST_F(Narrow, HostCodeTakesBitsHalvesOrFloats) {
  ASSERT_EQ(shell("cc -O2 -shared -fPIC casts.c -o libcasts.so -lm").status, 0);
  for (const std::string& arguments :
       {"bf16" + own("root_bits"), "f16" + own("root_half"), "bf16" + own("root"), "e4m3" + own("root"),
        "e2m1" + own("root"), std::string("bf16 --library ./libcasts.so --symbol root_bits"),
        std::string("f16 --expr 'sqrtf(x)'")}) {
    const auto row = rows("sqrt --spec cr --type " + arguments, 0).at(0);
    EXPECT_EQ(row["inputs"], std::to_string(format_named(row["type"].get<std::string>()).all_bits() + 1))
        << arguments;
  }
  expect("check sqrt --spec cr --type f16" + own("root_bits"), 1);
}

TEST_F(Narrow, AResultIsJudgedInItsOwnTypesUlp) {
  const auto row = rows("exp --to bf16 --max-ulp 0.51 --range 1:2" + own("exp_narrow"), 0).at(0);
  EXPECT_NEAR(row["max_ulp"].get<double>(), 0.5, 0.001);
  // Its f32 value is rounded a second time.
  expect("check exp --to bf16 --spec cr --range 1:2" + own("exp_narrow"), 1);
  expect("check exp --to e4m3 --saturate --max-ulp 0.51 --quick", 0, {"f32->e4m3"});
}

TEST_F(Narrow, TheSubjectRunsInTheModeAndTheJudgeDoesNot) {
  for (const std::string mode : {"zero", "up", "down"}) {
    for (const auto& row : rows("sqrt add rint --spec cr --quick --rounding " + mode, 0))
      EXPECT_EQ(row["rounding"], mode);
    expect("check convert --type f64,i64,u32 --to f32 --quick --rounding " + mode, 0);
    expect("check sqrt --spec cr --quick --expr 'sqrtf(x)' --rounding " + mode, 0);
  }
  expect("check rint --spec cr --quick --rounding up --expr 'roundevenf(x)'", 1);
}

TEST_F(Narrow, ExplainAndJudgeTakeWhatTheResultsClaim) {
  expect("explain convert --at 465 --to e4m3 --result 0x7f", 0);
  expect("explain convert --at 465 --to e4m3 --result 448", 1);
  expect("explain convert --at 465 --to e4m3 --result 448 --saturate", 0);
  expect("explain sqrt --at 2 --type e4m3 --result 1.5 --spec cr --rounding up", 0);
  expect("explain sqrt --at 2 --type e4m3 --result 1.5 --spec cr", 1);
  write("casts.csv", "x,result\n1.0625,1\n1.1875,1.25\n1000,448\n-inf,-448\n");
  expect("judge casts.csv --function convert --to e4m3 --saturate", 0);
  expect("judge casts.csv --function convert --to e4m3", 1);
  expect("judge casts.csv --function convert --to e4m3 --saturate --rounding zero", 1);
}

TEST_F(Narrow, BooksDifferByEdition) {
  const std::string infinity = "explain convert --at inf --to e4m3fnuz --saturate --result 240 --spec ";
  expect(infinity + "onnx", 0);
  expect(infinity + "onnx@23", 1);
  const std::string large = "explain convert --at 1000 --to e4m3 --result 448 --spec ";
  expect(large + "torch", 0);
  expect(large + "torch@2.11", 1);
  expect(large + "ml_dtypes", 1);
  expect(large + "ocp --saturate", 0);
}

TEST_F(Narrow, ResultFilesKeepRowsOfOtherTypesAndModesApart) {
  expect("check convert --type f64,i64 --to f32,i8,u64 --quick --json casts.json", 0);
  expect("check convert --type f64,i64 --to f32,i8,u64 --quick --json again.json", 0);
  expect("report casts.json --html casts.html --csv casts.csv", 0);
  EXPECT_THAT(read("casts.html"), HasSubstr("f64->i8"));
  expect("diff casts.json again.json", 0);
  expect("check convert --to bf16 --quick --json chop.json" + own("chop"), 1);
  expect("report chop.json", 0, {"f32->bf16", "truncates"});
}

TEST_F(Narrow, ShardsAddUpToTheWhole) {
  const std::string run = "convert --to bf16 --range 1:1024" + own("away");
  for (const char* shard : {"0", "1"})
    expect(fmt::format("check {} --shard {}/2 --json {}.json", run, shard, shard), 1);
  expect("merge 0.json 1.json --output whole.json", 1, {"ties go away from zero"});
  EXPECT_EQ(test::timeless_rows(read("whole.json")).at(0)["failures"], rows(run, 1).at(0)["failures"]);
}

TEST_F(Narrow, WhatHasNoMeaningIsRefusedByName) {
  expect("explain convert --at 1 --to e4m3 --result 500", 2, {"500", "e4m3"});
  expect("explain convert --at inf --type e2m1 --to f32 --result 1", 2, {"inf", "e2m1"});
  expect("explain convert --at 300 --type u8 --to f32 --result 1", 2, {"300", "u8"});
  expect("explain convert --at 1.07 --to e4m3 --result 1.07", 2, {"e4m3 cannot hold the result 1.07"});
  expect("explain convert --at 1.07 --to e4m3 --result 1.12", 0);
  write("same.csv", "x,result\n1,1\n1.07,1.07\n");
  expect("judge same.csv --function convert --to e4m3", 2, {"line 3: e4m3 cannot hold"});
  expect("check exp --saturate", 2, {"--saturate has no meaning"});
  expect("check convert --type i8 --to i32 --saturate", 2, {"--saturate"});
  expect("check exp --to i32", 2, {"i32 is only for convert"});
  expect("check ilogb --to bf16", 2, {"ilogb gives an integer"});
  expect("check exp --rounding away", 2, {"--rounding away"});
  expect("check exp --portable --rounding up", 2, {"--rounding"});
  expect("check convert" + own("chop"), 2, {"--to"});
  expect("check convert --to fp8", 2, {"fp8"});
  expect("check convert --to bf16 --quick --expr x", 3, {"bf16 cannot hold"});
}

TEST_F(Narrow, CudasSoftwareConvertersAgreeWithItsBook) {
  const char* home = std::getenv("CUDA_HOME");
  const std::string headers = std::string(home != nullptr ? home : "/usr/local/cuda") + "/include";
  if (!std::filesystem::exists(headers + "/cuda_fp4.h")) GTEST_SKIP() << "CUDA's headers are absent";
  for (const auto& [options, call] : std::vector<std::pair<std::string, std::string>>{
           {"e4m3", "fp8(x, __NV_NOSAT, __NV_E4M3)"},
           {"e5m2 --saturate", "fp8(x, __NV_SATFINITE, __NV_E5M2)"},
           {"e2m3 --rounding zero", "fp6(x, __NV_E2M3, cudaRoundZero)"},
           {"e8m0 --rounding up --saturate", "e8m0(x, __NV_SATFINITE, cudaRoundPosInf)"}}) {
    write("nv.cpp",
          fmt::format("#include \"{}/cuda_fp4.h\"\n"
                      "extern \"C\" unsigned char cast(float x) {{ return __nv_cvt_float_to_{}; }}\n",
                      headers, call));
    expect(fmt::format("check convert --source nv.cpp --symbol cast --flags=-I{} --spec cuda --quick --to {}",
                       headers, options),
           0);
  }
}

class DevicesConversions : public test::InFolderOnDevice {};

TEST_P(DevicesConversions, PassTheirBook) {
  const auto found = rows("convert --type f32,f64 --to f16,i32,u64 --quick" + on_device, 0);
  EXPECT_GE(std::ranges::count_if(found, [](const auto& row) { return row["verdict"] == "pass"; }), 3);
}

TEST_P(DevicesConversions, AModeThatTheDeviceLacksIsRefused) {
  expect("check exp2 --rounding up" + on_device, 2, {"--rounding up"});
  expect("check convert --to f16 --rounding away" + on_device, 2, {"--rounding away"});
}

INSTANTIATE_TEST_SUITE_P(On, DevicesConversions, testing::Values("opencl", "vulkan", "cuda", "ptx"),
                         test::backend_name);

}  // namespace
}  // namespace ulpscope
