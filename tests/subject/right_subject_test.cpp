// What is judged must be the code that the user meant, as it is now, in every call.

#include "support/workplace.hpp"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using RightSubject = InFolder;

TEST_F(RightSubject, TheFirstCallsAreJudgedToo) {
  write("start.c", R"(#include <math.h>
#include <stdatomic.h>
static atomic_int calls, is_ready;
float once(float x) { return atomic_exchange(&is_ready, 1) ? expf(x) : 0; }
float warming(float x) { return calls++ < 3000 ? NAN : expf(x); }
float third(float x) { return ++calls == 3 ? -1 : expf(x); })");
  for (const std::string symbol : {"once", "warming", "third"})
    expect("check exp --source start.c --range 1:1.01 --symbol " + symbol, 1, {"results vary"});
}

TEST_F(RightSubject, ABuiltInDoesNotStandInForAMissingFunction) {
  write("bare.c", "#ifdef FAST\nfloat expf(float x) { return 42; }\n#endif\n");
  write("header.c", "#include <math.h>\n");
  write("header.cpp", "#include <cmath>\n");
  for (const std::string file : {"bare.c", "header.c", "header.cpp"}) {
    const Outcome outcome = shell("ulpscope check exp --quick --symbol expf --source " + file);
    EXPECT_GE(outcome.status, 2) << file;
  }
  expect("check exp --quick --symbol expf --source header.c", 2, {"does not define expf"});
  expect("explain exp --at 1 --symbol expf --source header.c", 2, {"does not define expf"});
  expect("check exp --quick --symbol expf --source bare.c --flags=-DFAST", 1);
}

TEST_F(RightSubject, TheTypeComesFromTheFunction) {
  write("types.c", R"(#include <math.h>
double wide(double x) { return expf((float)x); }
float narrow(float x) { return expf(x); })");
  const std::string check = "exp --source types.c --samples 2^12 --range 1:2 --max-ulp 1 --symbol ";
  EXPECT_EQ(rows(check + "wide", 1)[0]["type"], "f64");
  expect("check " + check + "wide --type f32", 2, {"a function of f64, not of f32"});
  expect("check " + check + "narrow --type f64", 2, {"a function of f32, not of f64"});
}

TEST_F(RightSubject, EachSymbolGetsARowAndItsDifferences) {
  write("several.c", R"(#include <math.h>
float first(float x) { return expf(x); }
float broken(float x) { return x == 1.5f || x == 1.75f ? 42 : expf(x); }
float copy(float x) { return expf(x); })");
  const nlohmann::json found = rows("exp --source several.c --symbol first,broken,copy --range 1:2", 1);
  ASSERT_EQ(found.size(), 3);
  EXPECT_FALSE(found[0].contains("differences"));
  EXPECT_EQ(found[1]["verdict"], "fail");
  EXPECT_EQ(found[1]["differences"], "2");
  EXPECT_EQ(found[2]["differences"], "0");
  EXPECT_GE(shell("ulpscope check exp --quick --source several.c --symbol '(broken,first)'").status, 2);
}

TEST_F(RightSubject, SeveralOutputsFollowTheUsualSignatures) {
  write("pairs.c", R"(#include <math.h>
void turn(float x, float* s, float* c) { *s = sin(M_PI * x); *c = cos(M_PI * x); }
double parts(double x, double* whole) { *whole = floor(x); return x - *whole; })");
  expect("check sincospi --source pairs.c --symbol turn --range 0.1:0.2 --quick --max-ulp 1", 0);
  expect("check fract --source pairs.c --symbol parts --range 1:100 --quick", 0, {"f64"});
}

#ifdef __x86_64__
TEST_F(RightSubject, ASleefNameGivesTheFunctionAndItsClaim) {
  for (const auto& [symbol, function, bound] : {std::tuple("Sleef_sincosf_u10", "sincos", "1 ULP"),
                                                {"Sleef_sinf4_u35", "sin", "3.5 ULP"},
                                                {"Sleef_sinpid2_u05", "sinpi", "0.506 ULP"}}) {
    const nlohmann::json row =
        rows(fmt::format("--library libsleef.so.3 --range 0.1:0.9 --samples 2^14 --symbol {}", symbol), 0)[0];
    EXPECT_EQ(row["function"], function);
    EXPECT_THAT(row["bound"].get<std::string>(), HasSubstr(bound));
  }
  EXPECT_EQ(rows("--library libmvec.so.1 --symbol _ZGVbN4v_logf --quick --max-ulp 4", 0)[0]["function"],
            "log");
}

TEST_F(RightSubject, AVectorsWidthComesFromItsTypeAndAMissingFlagIsNamed) {
  write("twice.c", "#include <immintrin.h>\n__m128 f(__m128 x) { return _mm_add_ps(x, x); }");
  write("fused.c",
        "#include <immintrin.h>\n__m128 f(__m128 x) { return _mm_fmadd_ps(x, _mm_set1_ps(1), x); }");
  const std::string check = "--reference 2*x --max-ulp 1 --range 1:1.001 --symbol f --source ";
  EXPECT_EQ(rows(check + "twice.c", 0)[0]["width"], 4);
  expect("check " + check + "fused.c", 3, {"need -mfma: add that to --flags"});
}
#endif

TEST_F(RightSubject, ALibraryFunctionOfAnotherTypeGetsAHint) {
  write("wide.c", "#include <math.h>\ndouble wide(double x) { return exp(x); }");
  ASSERT_EQ(shell("cc -shared -fPIC wide.c -o libwide.so -lm").status, 0);
  expect("check exp --library ./libwide.so --symbol wide --samples 2^14", 1,
         {"suggest a wrong type", "--type"});
}

class ChangedCode : public InFolder {
 protected:
  /// The run passes, and can be resumed until `change` makes its code wrong.
  void expect_no_stale_pass(const std::string& environment, const std::string& check,
                            const std::string& change) const {
    const std::string resume = environment + " ulpscope check --resume run.json";
    const Outcome first = shell(fmt::format("{} ulpscope check {} --json run.json", environment, check));
    ASSERT_EQ(first.status, 0) << first.err;
    ASSERT_EQ(shell(resume).status, 0);
    ASSERT_EQ(shell(change).status, 0);
    const std::string saved = read("run.json");
    const Outcome outcome = shell(resume);
    EXPECT_EQ(outcome.status, 2) << outcome.err;
    EXPECT_THAT(outcome.out, Not(HasSubstr("pass")));
    EXPECT_EQ(read("run.json"), saved);
  }

  static std::string build(const std::string& library, const std::string& name, int factor) {
    return fmt::format(
        "echo 'double exp(double); float {}(float x) {{ return {} * exp(x); }}' | "
        "cc -x c - -shared -fPIC -o {} -lm",
        name, factor, library);
  }

  std::string few = "exp --device host --range 1:1.001";
};

TEST_F(ChangedCode, InAHeaderBehindAFlag) {
  write("inc/factor.h", "#define FACTOR 1\n");
  write("own.c", "#include <math.h>\n#include <factor.h>\nfloat f(float x) { return FACTOR * expf(x); }");
  expect_no_stale_pass("", few + " --source own.c --symbol f --flags=-Iinc",
                       "echo '#define FACTOR 2' > inc/factor.h");
}

TEST_F(ChangedCode, InALibraryThatTheLoaderFinds) {
  ASSERT_EQ(shell(build("libmine.so", "f", 1)).status, 0);
  expect_no_stale_pass("LD_LIBRARY_PATH=.", few + " --library libmine.so --symbol f",
                       build("libmine.so", "f", 2));
}

TEST_F(ChangedCode, InALibraryThatAnotherNeeds) {
  write("outer.c", "float inner(float); float f(float x) { return inner(x); }");
  ASSERT_EQ(
      shell(build("libinner.so", "inner", 1) + " && cc -shared -fPIC outer.c -o o.so -L. -linner").status, 0);
  expect_no_stale_pass("LD_LIBRARY_PATH=.", few + " --library ./o.so --symbol f",
                       build("libinner.so", "inner", 2));
}

TEST_F(ChangedCode, InAPreloadedLibrary) {
  ASSERT_EQ(shell(build("first.so", "expf", 1)).status, 0);
  expect_no_stale_pass("ASAN_OPTIONS=verify_asan_link_order=0 LD_PRELOAD=$PWD/first.so", few,
                       build("first.so", "expf", 2));
}

/// The file's name and text, in the device's language.
struct VectorSource {
  std::string file;
  std::string text;
  std::string options;
};

/// It doubles each lane, but gives zeros if `trouble` holds for the last lane and not for the first.
VectorSource careless_source(const std::string& backend, const std::string& trouble) {
  const auto text = [&](std::string_view head, std::string_view first, std::string_view last) {
    return fmt::format("{}(x) {{ return ({}) && !({}) ? x - x : x + x; }}\n", head,
                       replace_all(trouble, "@", last), replace_all(trouble, "@", first));
  };
  const auto typed = [](const std::string& source, const std::string& type) {
    return replace_all(source, "twice(x)", "twice(" + type + " x)");
  };
  if (backend == "opencl") return {"v.cl", typed(text("float4 twice", "x.x", "x.w"), "float4"), ""};
  if (backend == "vulkan") return {"v.glsl", typed(text("vec4 twice", "x.x", "x.w"), "vec4"), " --ftz"};
  if (backend == "cuda")
    return {"v.cu", typed(text("__device__ __half2 twice", "__low2float(x)", "__high2float(x)"), "__half2"),
            ""};
  return {"v.c",
          "typedef float four __attribute__((vector_size(16)));\n" +
              typed(text("four twice", "x[0]", "x[3]"), "four"),
          ""};
}

using Neighbours = InFolderOnDevice;

TEST_P(Neighbours, ASpecialValueInOneLaneMustNotSpoilAnother) {
  for (const std::string trouble : {"@ == 0.0f", "@ < -1000.0f"}) {
    const VectorSource source = careless_source(GetParam(), trouble);
    write(source.file, source.text);
    const std::string subject =
        "--reference 2*x --max-ulp 1 --symbol twice --source " + source.file + source.options + on_device;
    const nlohmann::json row = rows(subject + " --samples 2^18 --range=-30000:30000", 1)[0];
    ASSERT_TRUE(row["failure_kinds"].contains("neighbours")) << row;
    const nlohmann::json& failure = row["failure_kinds"]["neighbours"];
    EXPECT_EQ(failure["lanes"].size(), row["width"].get<std::size_t>());
    EXPECT_NE(row["neighbour_inputs"], "0");
    const Outcome again = shell(failure["reproduce"].get<std::string>());
    EXPECT_EQ(again.status, 1) << again.out << again.err;
    EXPECT_THAT(again.out, HasSubstr("lane 1"));
  }
}

TEST_P(Neighbours, ACarefulFunctionPassesAndTheyAreCountedApart) {
  const VectorSource source = careless_source(GetParam(), "@ != @ && @ == @");
  write(source.file, source.text);
  const nlohmann::json row = rows("--reference 2*x --max-ulp 1 --range 1:2 --symbol twice --source " +
                                      source.file + source.options + on_device,
                                  0)[0];
  EXPECT_EQ(row["inputs"], row["type"] == "f16" ? "1025" : "8388609");
  EXPECT_NE(row["neighbour_inputs"], "0");
}

INSTANTIATE_TEST_SUITE_P(, Neighbours, testing::Values("host", "opencl", "vulkan", "cuda"), backend_name);

using DeviceSource = InFolderOnDevice;

TEST_P(DeviceSource, MustDefineItsSymbolInItsOwnType) {
  const bool is_cuda = GetParam() == "cuda";
  const std::string file = is_cuda ? "own.cu" : "own.cl";
  write(file,
        fmt::format("{}double wide(double x) {{ return exp((float)x); }}\n", is_cuda ? "__device__ " : ""));
  const std::string check = "exp --samples 2^12 --range 1:2 --source " + file + on_device;
  expect("check " + check + " --symbol exp", 2, {"does not define exp"});
  EXPECT_EQ(rows(check + " --symbol wide", 1)[0]["type"], "f64");
}

INSTANTIATE_TEST_SUITE_P(, DeviceSource, testing::Values("opencl", "cuda"), backend_name);

}  // namespace
}  // namespace ulpscope::test
