// Each reproducer is built by the command in its own heading, and must give the result that `explain` gave.

#include <regex>

#include "support/workplace.hpp"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

std::string first_match(const std::string& text, const std::string& pattern) {
  std::smatch match;
  return std::regex_search(text, match, std::regex(pattern)) ? match.str(1) : "no match of " + pattern;
}

class Reproducer : public InFolderOnDevice {
 protected:
  void SetUp() override {
    InFolderOnDevice::SetUp();
    if (IsSkipped() || HasFailure()) return;
    const std::map<std::string, std::string> trials{
        {"host", "true"},
        {"cuda", "command -v nvcc"},
        {"opencl", "cc -E -include CL/cl.h -x c /dev/null"},
        {"vulkan", "command -v glslangValidator && cc -E -include vulkan/vulkan.h -x c /dev/null"}};
    // scripts/setup installs them, but a GPU host may have only the drivers.
    if (shell(trials.at(GetParam())).status == 0) return;
    ASSERT_TRUE(device->info().is_gpu) << "this fails: " << trials.at(GetParam());
    GTEST_SKIP() << "the tools to build it are absent";
  }

  void expect_to_repeat(const std::string& arguments, int status) const {
    const std::string text = expect("explain " + arguments + on_device + " --reproducer bug.txt", status);
    const std::string program = read("bug.txt");
    EXPECT_THAT(program, testing::Not(HasSubstr("ulpscope")));
    EXPECT_LT(split(program, '\n').size(), 100);
    const std::string result = first_match(program, R"(Result: .*\((0x[0-9a-f]+)\))");
    EXPECT_THAT(text, HasSubstr(result));
    const Outcome built = shell(replace_all(first_match(program, "Build: +(.*)"), "THIS_FILE", "bug.txt"));
    ASSERT_EQ(built.status, 0) << built.out << built.err << program;
    if (GetParam() == "vulkan") {
      const Outcome ran = shell(fmt::format("cc '{}' -l:libvulkan.so.1 -o run && ./run comp.spv '{}'",
                                            data_file("run_shader.c").string(), device->info().name));
      EXPECT_THAT(ran.out, HasSubstr(first_match(program, R"(result is (words\[\d+\]))") + " " + result))
          << ran.err;
      return;
    }
    const Outcome ran = shell("./a.out");
    EXPECT_EQ(ran.status, status) << ran.err;
    EXPECT_THAT(ran.out, HasSubstr("result  " + result)) << program;
  }
};

TEST_P(Reproducer, ShowsABuiltInsResult) {
  expect_to_repeat("exp --at 1.5 --max-ulp 0.01", 1);
  expect_to_repeat(
      std::string(GetParam() == "host" || GetParam() == "cuda" ? "ldexpf" : "ldexp") + " --at 1.25,3", 0);
  expect_to_repeat("frexp --at 12", 0);
  if (GetParam() != "vulkan") expect_to_repeat("pow --type f64 --at 1.1,2.5 --max-ulp 0.001", 1);
}

TEST_P(Reproducer, HoldsTheUsersOwnCodeAndTheWholeVector) {
  expect_to_repeat("exp --expr 'x * 3.0f' --at 1", 1);
  const std::map<std::string, std::pair<std::string, std::string>> sources{
      {"host",
       {"v.c", "typedef float four __attribute__((vector_size(16)));\nfour f(four x) { return x + x[3]; }"}},
      {"opencl", {"v.cl", "float4 f(float4 x) { return x + x.w; } // \"quoted\" \\\n\n"}},
      {"vulkan", {"v.glsl", "vec4 f(vec4 x) { return x + x.w; }"}},
      {"cuda", {"v.cu", "__device__ __half2 f(__half2 x) { return x + __high2half2(x); }"}}};
  const auto& [file, text] = sources.at(GetParam());
  write(file, text);
  expect_to_repeat(fmt::format("--reference 2*x --max-ulp 1 --source {} --symbol f --at {}", file,
                               GetParam() == "cuda" ? "1,5" : "5,1,5,5"),
                   1);
}

INSTANTIATE_TEST_SUITE_P(, Reproducer, testing::Values("host", "opencl", "vulkan", "cuda"), backend_name);

using HostReproducer = InFolder;

TEST_F(HostReproducer, CallsALibraryAndNeedsADevice) {
  write("one.c", "float one(float x) { return 1; }");
  ASSERT_EQ(shell("cc -shared -fPIC one.c -o libone.so").status, 0);
  expect("explain exp --library ./libone.so --symbol one --at 2 --reproducer bug.c", 1);
  const std::string build = replace_all(first_match(read("bug.c"), "Build: +(.*)"), "THIS_FILE", "bug.c");
  EXPECT_THAT(shell(build + " && ./a.out").out, HasSubstr("result  0x3f800000"));
  expect("explain exp --at 1 --result 3 --reproducer other.c", 2, {"--result"});
}

}  // namespace
}  // namespace ulpscope::test
