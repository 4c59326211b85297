// What can go wrong around a run. Each ends in a clear message or the right result, and damages no file.

#include <fmt/format.h>

#include "os/files.hpp"
#include "support/runs.hpp"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

class Surroundings : public testing::Test {
 protected:
  static constexpr std::string_view quick_check = "check exp log --device host --samples 2^14";

  static nlohmann::json rows_with(const std::string& environment) {
    const Outcome outcome = run_ulpscope(fmt::format("{} --json -", quick_check), environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return timeless_rows(outcome.out);
  }

  /// The reader is gone before the first byte is written.
  [[nodiscard]] std::string closed_pipe() const {
    return fmt::format("rm -f {0}; mkfifo {0}; exec 8<>{0} 9>{0} 8<&-;", folder.path("pipe"));
  }

  /// No file may grow beyond 1 KiB, which fails a write just as a full disk does.
  static constexpr const char* full_disk = "ulimit -f 2;";

  ScratchFolder folder;
};

TEST_F(Surroundings, AFullDiskLeavesTheOldFileAndNoDraft) {
  const std::string results = folder.path("results.json");
  ASSERT_EQ(run_ulpscope(fmt::format("{} --json {}", quick_check, results)).status, 0);
  const std::string page = folder.write("page.html", "old");
  const std::string library = folder.write("library.c", "old");
  const std::string old_results = read_text(results);
  for (const std::string& command :
       {fmt::format("{} --seed 1 --json {}", quick_check, results), fmt::format("merge {0} -o {0}", results),
        fmt::format("report {} --html {}", results, page), "emit sin --target c -o " + library}) {
    const Outcome outcome = run_ulpscope(command, full_disk);
    EXPECT_EQ(outcome.status, 3) << command;
    EXPECT_THAT(outcome.err, HasSubstr("cannot write '" + folder.path(""))) << command;
  }
  EXPECT_EQ(read_text(results), old_results);
  EXPECT_EQ(read_text(page) + read_text(library), "oldold");
  EXPECT_EQ(files_in(folder.path("")).size(), 3U);
}

TEST_F(Surroundings, OutputThatIsLostIsNoSuccess) {
  for (const std::string& command :
       {std::string(quick_check), std::string("list"), std::string("--help"),
        std::string("explain exp --at 1 --device host"), std::string("emit sin --target c")}) {
    const Outcome outcome = run_ulpscope(command + " >/dev/full");
    EXPECT_EQ(outcome.status, 3) << command;
    EXPECT_THAT(outcome.err, HasSubstr("cannot write")) << command;
  }
  EXPECT_EQ(run_ulpscope(fmt::format("{} --max-ulp 0.1 >/dev/full", quick_check)).status, 1);
}

TEST_F(Surroundings, AClosedPipeCostsNeitherTheVerdictNorTheResultFile) {
  const std::string results = folder.path("results.json");
  const Outcome outcome = run_ulpscope(fmt::format("{} --json {} >&9", quick_check, results), closed_pipe());
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(timeless_rows(read_text(results)), rows_with(""));
  EXPECT_EQ(run_ulpscope(fmt::format("{} --max-ulp 0.1 >&9 2>&9", quick_check), closed_pipe()).status, 1);
  EXPECT_EQ(run_ulpscope("list >&9", closed_pipe()).status, 0);

  const Outcome lost = run_ulpscope(fmt::format("{} --json - >&9", quick_check), closed_pipe());
  EXPECT_EQ(lost.status, 3);
  EXPECT_THAT(lost.err, HasSubstr("Broken pipe"));
}

TEST_F(Surroundings, ACacheThatCannotBeWrittenChangesNothing) {
  const nlohmann::json expected = rows_with("");
  // Not even root can write to these.
  EXPECT_EQ(rows_with("ULPSCOPE_CACHE_DIR=/proc/self"), expected);
  EXPECT_EQ(rows_with("ULPSCOPE_CACHE_DIR=" + folder.write("file", "") + "/cache"), expected);

  const std::string cache = "ULPSCOPE_CACHE_DIR=" + folder.path("cache");
  EXPECT_EQ(run_ulpscope(std::string(quick_check), full_disk + cache).status, 0);
  for (const auto& shelf : files_in(folder.path("cache"))) EXPECT_THAT(files_in(shelf), testing::IsEmpty());
  EXPECT_EQ(rows_with(cache), expected);
}

TEST_F(Surroundings, RunsMayShareACache) {
  const nlohmann::json expected = rows_with("");
  const std::string cache = "ULPSCOPE_CACHE_DIR=" + folder.path("cache");
  constexpr int runs = 4;
  run_ulpscope(fmt::format("{} --json {}$run & done; wait", quick_check, folder.path("run")),
               fmt::format("for run in $(seq {}); do {}", runs, cache));
  for (int run = 1; run <= runs; ++run)
    EXPECT_EQ(timeless_rows(read_text(folder.path(fmt::format("run{}", run)))), expected);
  std::size_t entries = 0;
  for (const auto& shelf : files_in(folder.path("cache"))) entries += files_in(shelf).size();
  EXPECT_EQ(entries, 2U);
  EXPECT_EQ(rows_with(cache), expected);
}

TEST_F(Surroundings, ALibraryThatSetsFlushingAndRoundingChangesNothing) {
  const std::string source = folder.write("fast.c", R"(
    #include <fenv.h>
    #include <math.h>
    __attribute__((constructor)) static void spoil(void) {
      fesetround(FE_UPWARD);
    #ifdef __x86_64__
      __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
    #endif
    }
    float own_exp(float x) { return expf(x); })");
  const std::string library = folder.path("fast.so");
  ASSERT_EQ(run_shell(fmt::format("cc -shared -fPIC {} -lm -o {}", source, library)).status, 0);
  const std::string preloaded = "LD_PRELOAD=" + library;

  const nlohmann::json expected = rows_with("");
  EXPECT_EQ(rows_with(preloaded), expected);
  const Outcome own = run_ulpscope("check exp --samples 2^14 --json - --symbol own_exp --library " + library);
  for (const char* member : {"verdict", "max_ulp", "worst"})
    EXPECT_EQ(timeless_rows(own.out)[0][member], expected[0][member]) << member;

  const std::string table = folder.write("table.csv", "-740,4.2e-322\n-745,0\n1e-310,1\n");
  for (const std::string& command :
       {"judge --function exp --type f64 " + table,
        std::string("check exp --type f64 --device host --range=-745:1e-310 --samples 2^14")}) {
    EXPECT_EQ(timeless_rows(run_ulpscope(command + " --json -", preloaded).out),
              timeless_rows(run_ulpscope(command + " --json -").out));
  }
  for (const char* command :
       {"explain exp --type f64 --device host --at=-740", "emit exp --type all --target c"})
    EXPECT_EQ(run_ulpscope(command, preloaded).out, run_ulpscope(command).out) << command;
}

}  // namespace
}  // namespace ulpscope::test
