#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "backends/sycl/sycl_kernels.hpp"
#include "os/parallel.hpp"
#include "support/compilers.hpp"
#include "support/support.hpp"

namespace ulpscope::backends {
namespace {

using testing::HasSubstr;

std::string executable_in(const test::ScratchFolder& folder, const std::string& name,
                          const std::string& script) {
  std::string path = folder.write(name, "#!/bin/sh\n" + script);
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return path;
}

/// A compiler that gives each kernel an empty launcher, logs how many it got, and refuses `poison` by name
/// and `silent` with no word.
class SyclBatches : public testing::Test {
 protected:
  SyclBatches() {
    const std::string compiler = executable_in(folder_, "a compiler; true", R"(
[ "$1" = --version ] && exit
while [ "$2" != -o ]; do shift; done
grep -c '^extern "C"' "$1" >>"$(dirname "$0")/log"
grep poison "$1" >&2 && exit 1
grep -q silent "$1" && exit 1
sed -n 's/^extern "C" \(.*\)($/\1(void) {}/p' "$1" | cc -shared -x c - -o "$3"
)");
    for (const auto& [name, value] : {std::pair<std::string, std::string>{sycl_compiler_variable, compiler},
                                      {"ULPSCOPE_CACHE_DIR", folder_.path("cache")}}) {
      const char* before = std::getenv(name.c_str());
      before_.emplace_back(name, before != nullptr ? before : "");
      setenv(name.c_str(), value.c_str(), 1);
    }
    set_thread_count(1);
  }

  ~SyclBatches() override {
    for (const auto& [name, value] : before_) setenv(name.c_str(), value.c_str(), 1);
    set_thread_count(0);
  }

  /// Expects all the kernels, asks for each, and gives those that failed.
  static Names run(std::string_view names, const Names& flags = {}) {
    std::vector<runtime::KernelPointer> kernels;
    for (const std::string& name : split_words(names))
      kernels.push_back(
          std::make_shared<runtime::Kernel>(runtime::Kernel{.code = {.name = name}, .flags = flags}));
    SyclKernels store(SyclCompiler::find());
    store.expect(kernels);
    Names failed;
    for (const runtime::KernelPointer& kernel : kernels) {
      try {
        EXPECT_NE(store.launcher_of(*kernel), nullptr);
      } catch (const DeviceError& error) {
        EXPECT_THAT(error.what(), HasSubstr("exited with status 1"));
        failed.push_back(kernel->code.name);
      }
    }
    return failed;
  }

  [[nodiscard]] Names sizes_of_files() const { return split_words(test::read_text(folder_.path("log"))); }

 private:
  test::ScratchFolder folder_;
  std::vector<std::pair<std::string, std::string>> before_;
};

TEST_F(SyclBatches, OnlyWhatNoEarlierRunBuiltIsCompiled) {
  run("a b c d");
  run("d b");
  run("e a f");
  run("a b", {"-O1"});
  EXPECT_THAT(sizes_of_files(), testing::ElementsAre("4", "2", "2"));
}

TEST_F(SyclBatches, AKernelThatDoesNotCompileCostsOnlyItself) {
  EXPECT_THAT(run("a b c poison d e f g"), testing::ElementsAre("poison"));
  EXPECT_THAT(sizes_of_files(), testing::ElementsAre("8", "7", "1"));
  EXPECT_THAT(run("h i j silent k l m n"), testing::ElementsAre("silent"));
}

TEST(Sycl, AMissingCompilerIsUnsupportedWithWhatToInstall) {
  const test::Outcome outcome =
      test::run_ulpscope("check sycl::exp --json -", "ULPSCOPE_SYCL_COMPILER= PATH=/nowhere");
  const auto row = nlohmann::json::parse(outcome.out)["results"][0];
  EXPECT_EQ(outcome.status, 3);
  EXPECT_EQ(row["verdict"], "unsupported");
  EXPECT_THAT(row["reason"], HasSubstr("install Intel's DPC++"));
  EXPECT_EQ(test::run_ulpscope("check exp --device host --marray").status, 2);
}

TEST(Sycl, ChecksScalarsAndVectorsAndThenCompilesNothing) {
  if (!test::compiler_is_present("sycl")) GTEST_SKIP() << "no SYCL compiler is installed";
  const test::ScratchFolder folder;
  const char* named = std::getenv(sycl_compiler_variable);
  const std::string log = folder.path("log");
  const std::string wrapper = executable_in(
      folder, "logging",
      fmt::format("echo \"$1\" >>{}\nexec '{}' \"$@\"\n", log, named != nullptr ? named : "icpx"));
  const auto rows_of = [&](const std::string& arguments) {
    const test::Outcome outcome = test::run_ulpscope(
        fmt::format("check --device sycl --sycl-compiler {} --samples 2^12 --json - {}", wrapper, arguments),
        "ULPSCOPE_CACHE_DIR=" + folder.path("cache"));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out)["results"];
  };

  const std::string subjects = "mix exp frexp isless dot half_precision::log --width 1,3";
  const auto rows = rows_of(subjects);
  ASSERT_EQ(rows.size(), 12U);
  for (const auto& row : rows) EXPECT_EQ(row["verdict"], "pass") << row;
  EXPECT_EQ(rows[0]["measure"], "abs");
  EXPECT_GT(rows[2]["max_ulp"], 0.4);

  // Its version, the runtime, and one file of kernels.
  const std::string calls = test::read_text(log);
  EXPECT_EQ(split_words(calls).size(), 3U);
  EXPECT_EQ(rows_of(subjects).size(), 12U);
  EXPECT_EQ(rows_of("exp --width 1,3")[0]["max_ulp"], rows[2]["max_ulp"]);
  EXPECT_EQ(test::read_text(log), calls);

  const auto marrays = rows_of("isless frexp --marray --width 3");
  EXPECT_EQ(marrays[0]["subject"], "isless[marray]");
  for (const auto& row : marrays) EXPECT_EQ(row["verdict"], "pass") << row;
}

}  // namespace
}  // namespace ulpscope::backends
