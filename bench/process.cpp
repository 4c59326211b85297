#include "process.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>
#include <sstream>

#include "os/files.hpp"
#include "os/stopwatch.hpp"
#include "os/subprocess.hpp"

namespace ulpscope::bench {
namespace {

/// What is timed within this process finds no cache, and leaves none.
[[maybe_unused]] const int user_cache_is_off = setenv("ULPSCOPE_CACHE_DIR", "off", 1);

}  // namespace

Process run_uncached(const Names& words) {
  const TemporaryFolder cache;
  // A child's peak of memory starts at its parent's, so a fresh copy of this program is the parent.
  Names command{std::filesystem::read_symlink("/proc/self/exe"), std::string(launch_flag), "env",
                "ULPSCOPE_CACHE_DIR=" + cache.path().string()};
  command.insert(command.end(), words.begin(), words.end());
  constexpr double most_seconds = 86400;
  const ProgramRun run = run_program(command, most_seconds, {"CUDA_CACHE_DISABLE=1", "POCL_KERNEL_CACHE=0"});

  Process process{.output = run.output};
  if (run.ending.succeeded()) {
    std::istringstream(run.output.substr(run.output.rfind('\n'))) >> process.status >> process.seconds >>
        process.peak_mib;
  }
  std::cerr << run.errors;
  return process;
}

int launch(char** words) {
  const Stopwatch stopwatch;
  pid_t child = 0;
  int status = 0;
  rusage usage{};
  if (posix_spawnp(&child, words[0], nullptr, nullptr, words, environ) != 0 ||
      wait4(child, &status, 0, &usage) != child || !WIFEXITED(status))
    return 1;
  std::cout << '\n'
            << WEXITSTATUS(status) << ' ' << stopwatch.seconds() << ' '
            << static_cast<double>(usage.ru_maxrss) / 1024;
  return 0;
}

}  // namespace ulpscope::bench
