#include "harness.hpp"
#include "os/files.hpp"
#include "os/stopwatch.hpp"
#include "os/subprocess.hpp"

namespace ulpscope::bench {
namespace {

double seconds_of(Names words, const std::string& arguments, const std::string& cache) {
  words.push_back(our_program());
  for (const std::string& word : split_words(arguments)) words.push_back(word);
  const Stopwatch stopwatch;
  const ProgramRun run = run_program(words, 3600, {"ULPSCOPE_CACHE_DIR=" + cache});
  if (!run.ending.succeeded()) throw DeviceError(words.front() + " " + run.ending.text() + ": " + run.errors);
  return stopwatch.seconds();
}

/// Each rank has one thread, and they talk over this machine's loopback.
void add_two_ranks() {
  add("cpu/mpi/two_ranks", 1, [](benchmark::State& state) {
    const auto on_ranks = [](const std::string& ranks) {
      return seconds_of(
          split_words("mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1 --mca btl "
                      "self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo -np " +
                      ranks),
          "check exp --device host --threads 1", "off");
    };
    for ([[maybe_unused]] auto turn : state) {
      const double one = on_ranks("1");
      const double two = on_ranks("2");
      state.SetIterationTime(two);
      state.counters["one_rank_s"] = one;
      state.counters["ratio"] = two / one;
    }
  });
}

/// The second of two runs that share a cache.
void add_cached(const std::string& name, const std::string& arguments) {
  add(name, 3, [arguments](benchmark::State& state) {
    const TemporaryFolder cache;
    state.counters["first_s"] = seconds_of({}, arguments, cache.path());
    for ([[maybe_unused]] auto turn : state) state.SetIterationTime(seconds_of({}, arguments, cache.path()));
  });
}

const Suite long_runs([] {
  add_two_ranks();
  add_cached("cpu/cached/host_tgamma", "check tgamma --device host --quick --max-ulp 1e6");
  add_cached("gpu/cached/cuda_exp", "check exp --device cuda");
});

}  // namespace
}  // namespace ulpscope::bench
