#include "core/error.hpp"
#include "harness.hpp"
#include "os/files.hpp"
#include "os/stopwatch.hpp"
#include "os/subprocess.hpp"

namespace ulpscope::bench {
namespace {

/// The process, after another like it has filled the cache.
void add_second_run(const std::string& name, const std::string& arguments) {
  add(name, 1, [=](benchmark::State& state) {
    const TemporaryFolder cache;
    Names words = split_words(arguments);
    words.insert(words.begin(), our_program());
    const auto seconds_of_a_run = [&] {
      const Stopwatch stopwatch;
      const ProgramRun run = run_program(words, 3600, {"ULPSCOPE_CACHE_DIR=" + cache.path().string()});
      if (run.ending.status != 0 && run.ending.status != 1) throw DeviceError("the run " + run.ending.text());
      return stopwatch.seconds();
    };
    state.counters["first_run_s"] = seconds_of_a_run();
    for ([[maybe_unused]] auto turn : state) state.SetIterationTime(seconds_of_a_run());
  });
}

void add_compiler_benchmarks() {
  add_process("cpu/reject/nvrtc", 3, our_program(), "reject --device cuda");
  add_process("cpu/reject/hiprtc", 3, our_program(), "reject --device hip --arch gfx90a");
  add_process("gpu/reject/nvrtc", 3, our_program(), "reject --device cuda");
  add_process("gpu/reject/opencl", 1, our_program(), "reject --device opencl");
  add_second_run("cpu/second_run/sycl_exp", "check exp --device sycl --quick");
  add_second_run("cpu/second_run/sycl_f32", "check --device sycl --samples 2^16");
}

const Suite compilers(add_compiler_benchmarks);

}  // namespace
}  // namespace ulpscope::bench
