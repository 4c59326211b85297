#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <csignal>

#include "backends/cuda/nvrtc.hpp"
#include "os/files.hpp"
#include "os/isolate.hpp"
#include "os/subprocess.hpp"
#include "support/runs.hpp"

namespace ulpscope::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::size_t times_in(const std::string& text, const std::string& part) {
  return (text.size() - replace_all(text, part, "").size()) / part.size();
}

TEST(Isolate, ACrashAThrowOrAHangCostsOneTask) {
  const auto task = [](std::size_t index) {
    if (index == 1) std::raise(SIGTERM);
    if (index == 2) throw DeviceError("no good");
    if (index == 3) pause();
    return std::string(index * 100000, 'x');
  };
  std::vector<std::size_t> assignment;
  const std::vector outcomes =
      run_isolated(5, task, {.seconds = 2, .workers = 2},
                   [&](std::size_t index, const Isolated&) { assignment.push_back(index); });
  EXPECT_THAT(assignment, ElementsAre(0, 1, 2, 3, 4));
  EXPECT_EQ(outcomes[0].failure + outcomes[4].failure, "");
  EXPECT_THAT(outcomes[1].failure, HasSubstr("SIGTERM"));
  EXPECT_THAT(outcomes[2].failure, HasSubstr("no good"));
  EXPECT_THAT(outcomes[3].failure, HasSubstr("--timeout"));
  EXPECT_EQ(outcomes[4].answer.size(), 400000);
}

class LongRun : public testing::Test {
 protected:
  /// Gives the file's path.
  std::string check(const std::string& name, const std::string& arguments) {
    const Outcome outcome =
        run_ulpscope(fmt::format("check --device host {} --json {}", arguments, folder.path(name)));
    EXPECT_LE(outcome.status, 1) << outcome.err;
    return folder.path(name);
  }

  Outcome merge(const Names& files) {
    return run_ulpscope(fmt::format("merge {} -o {}", fmt::join(files, " "), folder.path("merged")));
  }

  [[nodiscard]] nlohmann::json rows(const std::string& name) const {
    return timeless_rows(read_text(folder.path(name)));
  }

  void expect_refusal(const Outcome& outcome, const std::string& cause) const {
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(folder.path("merged")));
  }

  ScratchFolder folder;
  const std::string small = "exp log --range 1:1.1 --max-ulp 0.5";
};

TEST_F(LongRun, ShardsMergeIntoTheWholeInAnyOrderAndGrouping) {
  const std::string work = "exp pow sinpi --samples 2^18 --max-ulp 0.5";
  check("whole", work);
  Names shards;
  for (const int index : {0, 1, 2})
    shards.push_back(check(std::to_string(index), fmt::format("{} --shard {}/3", work, index)));
  EXPECT_THAT(merge({shards[2], shards[0]}).err, HasSubstr("incomplete"));
  EXPECT_EQ(merge({shards[1], folder.path("merged")}).status, 1);
  EXPECT_EQ(rows("merged"), rows("whole"));
}

TEST_F(LongRun, ARunWithGapsIsNotExhaustiveUntilItIsResumed) {
  check("whole", small);
  ASSERT_EQ(rows("whole")[0]["exhaustive"], true);
  merge({check("0", small + " --shard 0/3"), check("2", small + " --shard 2/3")});
  for (const auto& row : rows("merged")) {
    EXPECT_EQ(row["exhaustive"], false);
    EXPECT_THAT(row["notes"].dump(), HasSubstr("66.67%"));
  }
  EXPECT_EQ(run_ulpscope("check --resume " + folder.path("merged")).status, 1);
  EXPECT_EQ(rows("merged"), rows("whole"));
}

TEST_F(LongRun, ASearchGoesWholeToOneShard) {
  const std::string work = "exp --samples 2^12 --search-steps 2";
  check("whole", work);
  EXPECT_EQ(merge({check("0", work + " --shard 0/2"), check("1", work + " --shard 1/2")}).status, 0);
  EXPECT_TRUE(rows("1").empty());
  check("items", work + " --save-every 1e-9");
  EXPECT_EQ(rows("items"), rows("whole"));
  EXPECT_EQ(rows("merged"), rows("whole"));
}

TEST_F(LongRun, MergeRefusesOverlapsMixedRunsAndDamage) {
  const std::string first = check("0", small + " --shard 0/2");
  expect_refusal(merge({first, first}), "overlap");
  expect_refusal(merge({first, check("third", small + " --shard 1/3")}), "overlap");
  expect_refusal(merge({first, check("seeded", small + " --seed 1 --shard 1/2")}), "seed 1");
  expect_refusal(merge({first, check("flushed", small + " --ftz --shard 1/2")}), "different command");

  const std::string second = read_text(check("1", small + " --shard 1/2"));
  expect_refusal(merge({first, folder.write("cut", second.substr(0, second.size() / 2))}), "truncated");
  nlohmann::json miscounted = nlohmann::json::parse(second);
  miscounted["run"]["work"][0]["partial_results"][0]["inputs"] = "1";
  expect_refusal(merge({first, folder.write("miscounted", miscounted.dump())}), "were judged");
  nlohmann::json stripped = nlohmann::json::parse(second);
  stripped["run"]["work"][0]["partial_results"].clear();
  expect_refusal(merge({first, folder.write("stripped", stripped.dump())}), "consistent with its rows");
  for (const char* shard : {"2/2", "1", "-1/2", "0/0", "a/b"})
    expect_refusal(run_ulpscope(fmt::format("check exp --shard={}", shard)), "is no shard");
}

TEST_F(LongRun, ResumeRefusesAnotherCommandAndLeavesTheFile) {
  const std::string book = folder.write("book.toml", "[[rule]]\nfunctions = '*'\nulp = 1\n");
  const std::string work = "exp --samples 2^12 --spec " + book;
  const std::string path = check("0", work + " --shard 0/2");
  const std::string before = read_text(path);
  const auto resume = [&](const std::string& arguments) {
    return run_ulpscope(fmt::format("check --device host {} --resume {}", arguments, path));
  };
  expect_refusal(resume(work + " --shard 1/2"), "shard 0/2");
  expect_refusal(resume(work + " log --shard 0/2"), "different command");
  write_whole_file(book, "[[rule]]\nfunctions = '*'\nulp = 2\n");
  expect_refusal(resume(work + " --shard 0/2"), "has changed");
  EXPECT_EQ(read_text(path), before);
}

TEST_F(LongRun, CountsEveryPairOfF32) {
  const std::string work = "fmax --samples 2^64 --shard ";
  const std::string all = "18446744073709551616";
  std::array<nlohmann::json, 2> halves{
      nlohmann::json::parse(read_text(check("first", work + "0/70368744177664"))),
      nlohmann::json::parse(read_text(check("last", work + "70368744177663/70368744177664")))};
  // Real shards from both ends, made to stand for a half each.
  for (std::uint64_t index = 0; index < 2; ++index) {
    nlohmann::json& file = halves.at(index);
    EXPECT_EQ(file["results"][0]["verdict"], "pass");
    nlohmann::json& result = file["run"]["work"][0]["partial_results"][0];
    EXPECT_EQ(result["sweep"]["planned"], all);
    result["inputs"] = result["results"] = "9223372036854775808";
    file["run"]["work"][0]["done"][0] = {index << 47U, (index + 1) << 47U};
  }
  EXPECT_THAT(merge({folder.write("0", halves[0].dump()), folder.write("1", halves[1].dump())}).out,
              HasSubstr("all 2^64"));
  EXPECT_EQ(rows("merged")[0]["inputs"], all);
  EXPECT_EQ(rows("merged")[0]["exhaustive"], true);
}

TEST_F(LongRun, StoredShardsOfSchema1StillMerge) {
  EXPECT_EQ(merge({data_file("shard-0-schema-1.json"), data_file("shard-1-schema-1.json")}).status, 1);
  EXPECT_EQ(rows("merged")[0]["inputs"], "9");
  EXPECT_EQ(rows("merged")[0]["exhaustive"], true);
}

TEST_F(LongRun, WorkersGiveTheSameRowsInTheSameOrder) {
  const std::string work = "sin exp log cos --range 1:2 --max-ulp 0.55";
  check("one", work);
  check("three", work + " --workers 3 --save-every 0.01");
  EXPECT_EQ(rows("three"), rows("one"));
}

TEST_F(LongRun, MpiRanksGiveWhatOneProcessGives) {
  if (!std::filesystem::exists(built_file("ulpscope-mpi")) || !find_program("mpirun")) {
    ASSERT_FALSE(is_demanded("mpi"));
    GTEST_SKIP() << "mpi is absent";
  }
  const std::string work = "exp sin --range 0x1p-3:4 --max-ulp 0.55";
  check("one", work);
  // Rank 0 is held to a slow judge and many short work items, so that the other has time to take part.
  const std::string command =
      fmt::format("'{}' check --device host {} --threads 1 --save-every 0.1 --json {}",
                  built_file("ulpscope").string(), work, folder.path("ranks"));
  const Outcome outcome = run_shell(
      "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl self,tcp --mca "
      "btl_tcp_if_include lo --mca oob_tcp_if_include lo -np 1 " +
      command + " --judge portable : -np 1 " + command + " --profile");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  EXPECT_EQ(times_in(outcome.out, "rule book"), 1);
  nlohmann::json found = rows("ranks");
  nlohmann::json expected = rows("one");
  EXPECT_THAT(found.dump(), HasSubstr("\"profile\"")) << "rank 1 did no work";
  for (const char* key : {"verdict", "inputs", "failures", "max_ulp", "worst", "worst_failure"}) {
    for (const int row : {0, 1}) EXPECT_EQ(found[row][key], expected[row][key]) << key;
  }
}

TEST_F(LongRun, CachedCellsAreUsedAndRebuiltWhenDamaged) {
  const auto run = [&] {
    return timeless_rows(run_ulpscope("check exp --device host --samples 2^12 --json -",
                                      "ULPSCOPE_CACHE_DIR=" + folder.path("cache"))
                             .out);
  };
  const auto entry = [&] { return files_in(files_in(folder.path("cache")).at(0)).at(0); };
  const nlohmann::json first = run();
  std::filesystem::create_hard_link(entry(), folder.path("kept"));
  EXPECT_EQ(run(), first);
  EXPECT_TRUE(std::filesystem::equivalent(entry(), folder.path("kept")));

  std::string bytes = read_text(entry());
  bytes[bytes.size() / 2] ^= 1;
  write_whole_file(entry(), bytes);
  EXPECT_EQ(run(), first);
  EXPECT_FALSE(std::filesystem::equivalent(entry(), folder.path("kept")));
}

TEST_F(LongRun, NvrtcKeepsAnEntryForEachSourceFlagsAndArchitecture) {
  try {
    backends::nvrtc_version();
  } catch (const Unsupported&) {
    GTEST_SKIP() << "NVRTC is absent";
  }
  setenv("ULPSCOPE_CACHE_DIR", folder.path("cache").c_str(), 1);
  const std::string source = "extern \"C\" __global__ void k(float* x) { *x = 1 / *x; }";
  const std::string image = backends::nvrtc_compile(source, {}, 90);
  EXPECT_FALSE(files_in(folder.path("cache")).empty());
  EXPECT_EQ(backends::nvrtc_compile(source, {}, 90), image);
  EXPECT_NE(backends::nvrtc_compile(source, {"--use_fast_math"}, 90), image);
  EXPECT_NE(backends::nvrtc_compile(source, {}, 80), image);
  setenv("ULPSCOPE_CACHE_DIR", "off", 1);
}

class FaultyDriver : public LongRun {
 protected:
  void SetUp() override {
    static const bool has_layers = run("check exp --samples 1", "").err.find("mock:") != std::string::npos;
    if (has_layers) return;
    ASSERT_FALSE(is_demanded("layers"));
    GTEST_SKIP() << "there is no OpenCL driver behind a loader that has layers";
  }

  static Outcome run(const std::string& command, const std::string& faults,
                     const std::string& environment = "") {
    return run_ulpscope(
        command + (command.starts_with("check") ? " --device opencl --judge host" : ""),
        fmt::format("OPENCL_LAYERS='{}' MOCK_FAULTS='{}' {}",
                    built_file("libulpscope_faulty_driver.so").string(), faults, environment));
  }

  /// Of three rows, only the middle one may be an error.
  static Outcome expect_one_error(const std::string& faults, const std::string& cause,
                                  const std::string& options = "") {
    const Outcome outcome =
        run("check floor ceil trunc --samples 2^12 --json - " + options, faults, "MOCK_GPU=1");
    EXPECT_EQ(outcome.status, 3) << outcome.err;
    const nlohmann::json found = timeless_rows(outcome.out);
    Names verdicts;
    for (const auto& row : found) verdicts.push_back(row["verdict"]);
    EXPECT_THAT(verdicts, ElementsAre("pass", "error", "pass")) << outcome.err;
    EXPECT_THAT(found[1].value("reason", ""), HasSubstr(cause));
    return outcome;
  }
};

TEST_F(FaultyDriver, StartsOnceWhenNothingGoesWrong) {
  const Outcome outcome = run("check floor ceil --samples 2^12", "");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(times_in(outcome.err, "mock: context"), 1);
}

TEST_F(FaultyDriver, ACrashWhileCompilingAheadIsBlamedOnItsOwnRow) {
  const Outcome outcome = expect_one_error("build:ceil(:abort", "SIGABRT (Aborted): mock: giving up");
  EXPECT_THAT(outcome.err, HasSubstr("tried again alone"));
}

TEST_F(FaultyDriver, ACrashInAKernelCostsOneRowAmongWorkers) {
  expect_one_error("launch:ceil(:abort", "SIGABRT", "--workers 2");
}

TEST_F(FaultyDriver, AnErrorThatSticksSpoilsNoOtherRow) {
  expect_one_error("launch:ceil(:spoil", "out of resources");
  expect_one_error("build:ceil(:spoil", "the build failed");
}

TEST_F(FaultyDriver, ARefusalToCompileCostsNoRestart) {
  EXPECT_EQ(times_in(expect_one_error("build:ceil(:refuse", "the build failed").err, "mock: context"), 1);
}

TEST_F(FaultyDriver, RowsShareProgramsForNvidiaAndAFaultStillCostsOneRow) {
  const std::string command = "check floor ceil trunc rint round --samples 2^12 --json -";
  const Outcome apart = run(command, "", "MOCK_GPU=1");
  const Outcome together = run(command, "", "MOCK_GPU=1 MOCK_VENDOR=10de");
  EXPECT_EQ(times_in(apart.err, "mock: source"), 5);
  EXPECT_EQ(times_in(together.err, "mock: source"), 2);
  EXPECT_EQ(timeless_rows(together.out), timeless_rows(apart.out));

  // Wide vectors draw their arguments by a call there.
  const std::string wide = "check fdim --type f32,f64 --width 1,3 --samples 2^14 --json -";
  EXPECT_EQ(timeless_rows(run(wide, "", "MOCK_GPU=1 MOCK_VENDOR=10de").out),
            timeless_rows(run(wide, "", "MOCK_GPU=1").out));

  for (const char* fault : {"build:ceil(:refuse", "build:ceil(:abort"}) {
    Names verdicts;
    for (const auto& row : timeless_rows(run(command, fault, "MOCK_GPU=1 MOCK_VENDOR=10de").out))
      verdicts.push_back(row["verdict"]);
    EXPECT_THAT(verdicts, ElementsAre("pass", "error", "pass", "pass", "pass")) << fault;
  }
}

TEST_F(FaultyDriver, LittleMemoryGivesTheSameResultAndTooLittleSaysSo) {
  const std::string command = "check exp --range 1:4 --width 1,2 --json -";
  const Outcome cramped = run(command, "", "MOCK_GPU=1 MOCK_MEMORY=12000000");
  EXPECT_THAT(cramped.err, HasSubstr("mock: no memory"));
  EXPECT_EQ(cramped.status, 0) << cramped.err;
  EXPECT_EQ(timeless_rows(cramped.out), timeless_rows(run(command, "", "MOCK_GPU=1").out));

  const Outcome starved = run(command, "", "MOCK_GPU=1 MOCK_MEMORY=100000");
  EXPECT_EQ(starved.status, 3);
  EXPECT_THAT(timeless_rows(starved.out)[0].value("reason", ""), HasSubstr("out of device memory"));
}

TEST_F(FaultyDriver, AHangCostsOneRow) {
  // The other row is settled with no compiler, so a slow machine cannot make it late.
  const Outcome outcome = run("check ceil erfinv --samples 2^12 --timeout 3 --json -", "build:ceil(:hang");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(timeless_rows(outcome.out)[0].value("reason", ""), HasSubstr("timed out after 3 s"));
  EXPECT_EQ(timeless_rows(outcome.out)[1]["verdict"], "unsupported");
}

TEST_F(FaultyDriver, ACrashCostsCtsOneSubTest) {
  const Outcome outcome = run("cts -w -[65536] -1 -d -g -r ceil floor", "build:ceil(:abort");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("ERROR: ceil: crashed"), HasSubstr("floor passed"),
                                          HasSubstr("FAILED 1 of 2 tests")));
  EXPECT_THAT(run("cts ceil", "context::abort").out, HasSubstr("ERROR: opening the device crashed"));
}

TEST_F(FaultyDriver, ASecondRunBuildsNothingFromSource) {
  if (!device_if_present("opencl:intel")) GTEST_SKIP() << "opencl:intel is absent";
  const auto sources_built = [&](const std::string& flags) {
    const Outcome outcome =
        run_ulpscope("check ceil --samples 2^12 --device opencl:intel " + flags,
                     fmt::format("OPENCL_LAYERS='{}' ULPSCOPE_CACHE_DIR={}",
                                 built_file("libulpscope_faulty_driver.so").string(), folder.path("cache")));
    EXPECT_EQ(outcome.status, 0);
    return times_in(outcome.err, "mock: source");
  };
  EXPECT_EQ(sources_built(""), 1);
  EXPECT_EQ(sources_built(""), 0);
  EXPECT_EQ(sources_built("--flags=-cl-mad-enable"), 1);
}

TEST_F(FaultyDriver, ResumeTriesAnErrorAgain) {
  const std::string command = "check floor ceil --samples 2^12 --resume " + folder.path("run");
  EXPECT_EQ(run(command, "build:ceil(:abort").status, 3);
  EXPECT_EQ(run(command, "build:floor(:abort").status, 0);
}

TEST_F(FaultyDriver, ARunThatIsKilledInMidRowGoesOnFromThere) {
  const std::string command = "check floor --range 1:0x1p6 --threads 1 --save-every 1e-9 ";
  ASSERT_EQ(run(command + "--json " + folder.path("whole"), "").status, 0);
  for (const int signal : {SIGKILL, SIGINT}) {
    const std::string name = std::to_string(signal);
    run(command + "--json " + folder.path(name), "launch:floor(:signal" + name, "env --default-signal=INT");
    const auto saved = std::stoull(rows(name).at(0)["inputs"].get<std::string>());
    EXPECT_TRUE(saved > 0 && saved < (6U << 23U)) << saved;
    EXPECT_EQ(run(command + "--resume " + folder.path(name), "").status, 0);
    EXPECT_EQ(rows(name), rows("whole"));
  }
}

}  // namespace
}  // namespace ulpscope::test
