// No output replaces a user's file, a limit is met with a refusal, and a run leaves nothing behind.

#include "runs/ranks.hpp"
#include "support/workplace.hpp"

namespace ulpscope::test {
namespace {

using testing::HasSubstr;

using Safety = InFolder;

TEST_F(Safety, NoOutputReplacesAnInputOrAStrangersFile) {
  const std::map<std::string, std::string> files{{"k.c", "float f(float x) { return x; }\n"},
                                                 {"book.toml", "extends = 'opencl'\n"},
                                                 {"list.csv", "1,2.71828175\n"},
                                                 {"other.json", "{\"name\": \"mine\"}\n"}};
  for (const auto& [name, text] : files) write(name, text);
  ASSERT_EQ(shell("ln -s k.c link").status, 0);
  for (const std::string command :
       {"check exp --source k.c --symbol f --json k.c", "check exp --source k.c --symbol f --json link",
        "check exp --spec book.toml --json book.toml", "check exp --inputs list.csv --json list.csv",
        "check exp --quick --json other.json", "check exp --quick --resume other.json",
        "explain exp --at 1 --json k.c", "explain exp --at 1 --reproducer k.c",
        "judge list.csv --function exp --json book.toml", "check --json exp log"}) {
    expect(command, 2);
    for (const auto& [name, text] : files) EXPECT_EQ(read(name), text) << command;
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path("exp")));
}

TEST_F(Safety, AnEmptyFileOrAResultFileIsReplacedAndKeepsItsMode) {
  ASSERT_EQ(shell("touch run.json && chmod 640 run.json").status, 0);
  for (const std::string function : {"exp", "log"}) {
    expect("check --device host --samples 2^10 --json run.json " + function, 0);
    EXPECT_EQ(timeless_rows(read("run.json"))[0]["function"], function);
    EXPECT_EQ(shell("stat -c %a run.json").out, "640\n");
  }
}

/// A subject that tells when it has begun, and then waits.
constexpr std::string_view waiting_source = R"(#include <stdio.h>
#include <unistd.h>
float f(float x) {
  FILE* file = fopen("pid.new", "w");
  fprintf(file, "%d", getpid());
  fclose(file);
  rename("pid.new", "pid");
  sleep(600);
  return x;
})";

constexpr std::string_view start_waiting =
    "mkdir tmp; TMPDIR=$PWD/tmp ulpscope check exp --source wait.c --symbol f --threads 1 --json run.json "
    ">/dev/null 2>&1 & run=$!; for i in $(seq 3000); do [ -s pid ] && break; sleep 0.02; done; ";

/// Prints "gone" once the process in the file `pid` has ended and `tmp` is empty.
constexpr std::string_view wait_until_gone =
    "for i in $(seq 1000); do if ! grep -qs '^State:.[^Z]' /proc/$(cat pid)/status && [ -z \"$(ls tmp)\" ]; "
    "then echo gone; break; fi; sleep 0.02; done";

TEST_F(Safety, ASecondRunCannotTakeTheSameResultFile) {
  write("wait.c", std::string(waiting_source));
  const Outcome outcome = shell(fmt::format(
      "{}ulpscope check log --device host --quick --json run.json; echo $?; kill -9 $run", start_waiting));
  EXPECT_EQ(outcome.out, "2\n");
  EXPECT_THAT(outcome.err, HasSubstr("another run"));
}

TEST_F(Safety, AKilledRunLeavesNoProcessAndNoFolder) {
  write("wait.c", std::string(waiting_source));
  EXPECT_EQ(shell(fmt::format("{}[ -s pid ] && kill -9 $run && {}", start_waiting, wait_until_gone)).out,
            "gone\n");
}

TEST_F(Safety, ASubjectsChildrenEndWithTheRun) {
  write("fork.c", R"(#include <math.h>
#include <stdio.h>
#include <unistd.h>
__attribute__((constructor)) static void start(void) {
  const int child = fork();
  if (child == 0) { setsid(); sleep(600); _exit(0); }
  FILE* file = fopen("pid", "w");
  fprintf(file, "%d", child);
  fclose(file);
}
float f(float x) { return expf(x); })");
  for (const std::string command : {"check exp --samples 2^10", "explain exp --at 1"}) {
    const Outcome outcome = shell(fmt::format(
        "rm -f pid; mkdir -p tmp; ulpscope {} --source fork.c --symbol f >/dev/null && [ -s pid ] && {}",
        command, wait_until_gone));
    EXPECT_EQ(outcome.out, "gone\n") << outcome.err;
  }
}

TEST_F(Safety, LimitsAreStated) {
  expect("check exp --device host --spec /dev/zero", 2, {"4 MiB"});
  std::string formula = "x";
  for (int depth = 0; depth < 100; ++depth) formula = fmt::format("tanh({})", formula);
  expect("check --expr x --reference '" + formula + "'", 2, {"at most 12 deep"});
  expect("check exp --device host --range 2:2.01 --max-ulp 1-x", 2, {"negative"});
}

TEST_F(Safety, ABookOfAThousandPiecesIsJudgedByEach) {
  std::string book;
  for (int piece = 0; piece < 1000; ++piece) {
    book += fmt::format("[[rule]]\nfunctions = ['log']\nwhere = 'x >= {} and x < {}'\nulp = {}\n", piece + 1,
                        piece + 2, piece == 776 ? 0.25 : 1);
  }
  write("pieces.toml", book);
  expect("check log --device host --spec pieces.toml --range 512:1000", 1, {"input      777."});
}

TEST_F(Safety, JunitTellsRowsApartAndKeepsToJenkinsSchema) {
  for (const std::string name : {"a", "b"}) {
    write(name + ".c", "float f(float x) { return x; }");
    expect(fmt::format("check --reference x --source {0}.c --symbol f --samples 2^10 --json {0}.json", name),
           0);
  }
  const std::string text = expect("report a.json b.json --junit -", 0, {"a.c", "b.c"});
  EXPECT_THAT(text, testing::Not(testing::ContainsRegex("<testsuites[^>]*skipped")));
}

TEST(Ranks, TakeTheirPlaceFromSlurm) {
  const auto place_under = [](const std::map<std::string, std::string>& variables) {
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    const runs::Ranks::Place place = runs::Ranks::Place::of_this_process();
    for (const auto& [name, value] : variables) unsetenv(name.c_str());
    return std::tuple(place.rank, place.size, static_cast<int>(place.local_rank));
  };
  EXPECT_EQ(place_under({{"PMIX_RANK", "5"}, {"SLURM_STEP_NUM_TASKS", "8"}, {"SLURM_LOCALID", "1"}}),
            std::tuple(5, 8, 1));
  EXPECT_EQ(place_under({{"PMI_RANK", "3"}, {"PMI_SIZE", "4"}, {"SLURM_LOCALID", "2"}}), std::tuple(3, 4, 2));
  // A batch script is no rank of its job.
  EXPECT_LT(std::get<1>(place_under({{"SLURM_NTASKS", "8"}, {"SLURM_PROCID", "0"}})), 2);
}

}  // namespace
}  // namespace ulpscope::test
