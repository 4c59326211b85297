#include "os/subprocess.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <sstream>
#include <system_error>

#include "os/files.hpp"
#include "os/stopwatch.hpp"

namespace ulpscope {
namespace {

std::vector<char*> pointers_to(Names& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

Names environment_with(Names settings) {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view own = *entry;
    const std::string_view name = own.substr(0, own.find('=') + 1);
    if (std::ranges::none_of(settings, [&](const std::string& other) { return other.starts_with(name); }))
      settings.emplace_back(own);
  }
  return settings;
}

/// One of a child's output streams.
class Capture {
 public:
  Capture() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
      throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
    reading = Descriptor(ends[0]);
    writing = Descriptor(ends[1]);
    fcntl(reading.number(), F_SETFL, O_NONBLOCK);
  }

  /// Takes what is waiting. A program that prints without end must not fill the memory.
  void drain() {
    constexpr std::size_t most_kept = 1U << 26U;
    std::array<char, 1U << 16U> chunk{};
    for (int turn = 0; turn < 64 && reading.is_open(); ++turn) {
      const ssize_t size = read(reading.number(), chunk.data(), chunk.size());
      if (size < 0) return;
      if (size == 0) reading = {};
      if (text.size() < most_kept) text.append(chunk.data(), static_cast<std::size_t>(size));
    }
  }

  Descriptor reading;
  Descriptor writing;
  std::string text;
};

pid_t spawn(Names words, Names environment, const Capture& output, const Capture& errors) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output.writing.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&actions, errors.writing.number(), STDERR_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int failure = posix_spawnp(&child, words.at(0).c_str(), &actions, &attributes,
                                   pointers_to(words).data(), pointers_to(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0)
    throw Unsupported(fmt::format("cannot run '{}': {}", words[0], std::generic_category().message(failure)));
  return child;
}

}  // namespace

std::vector<pid_t> children_of(pid_t parent) {
  std::vector<pid_t> children;
  for (const std::filesystem::path& folder : files_in("/proc")) {
    const std::string name = folder.filename();
    if (name.find_first_not_of("0123456789") != std::string::npos) continue;
    // "PID (NAME) STATE PARENT ...", where the name may hold anything.
    const std::string line = read_whole_file(folder / "stat").value_or("");
    std::istringstream rest(line.substr(line.rfind(')') + 1));
    char state = 0;
    if (pid_t own = 0; rest >> state >> own && own == parent) children.push_back(std::stoi(name));
  }
  return children;
}

Ending Ending::from_wait_status(int wait_status) {
  return WIFSIGNALED(wait_status) ? Ending{.signal = WTERMSIG(wait_status)}
                                  : Ending{.status = WEXITSTATUS(wait_status)};
}

std::string Ending::text() const {
  if (timed_out) return "ran out of time";
  if (signal == 0) return fmt::format("exited with status {}", status);
  // glibc has these names only from 2.32.
  static const std::map<int, std::string_view> names{
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGHUP, "SIGHUP"},
      {SIGILL, "SIGILL"},   {SIGINT, "SIGINT"},   {SIGKILL, "SIGKILL"}, {SIGPIPE, "SIGPIPE"},
      {SIGSEGV, "SIGSEGV"}, {SIGTERM, "SIGTERM"}, {SIGTRAP, "SIGTRAP"}};
  const std::string name =
      names.contains(signal) ? std::string(names.at(signal)) : fmt::format("signal {}", signal);
  return fmt::format("was killed by {} ({})", name, strsignal(signal));
}

ProgramRun run_program(const Names& words, double seconds, const Names& environment) {
  Capture output;
  Capture errors;
  const Stopwatch stopwatch;
  const pid_t child = spawn(words, environment_with(environment), output, errors);
  output.writing = {};
  errors.writing = {};

  // A grandchild may keep the pipes open, so only the child's own end counts.
  int wait_status = 0;
  pid_t ended = 0;
  bool timed_out = false;
  while (ended == 0) {
    std::array streams{pollfd{output.reading.number(), POLLIN, 0},
                       pollfd{errors.reading.number(), POLLIN, 0}};
    poll(streams.data(), streams.size(), output.reading.is_open() || errors.reading.is_open() ? 20 : 1);
    ended = waitpid(child, &wait_status, WNOHANG);
    output.drain();
    errors.drain();
    if (ended == 0 && !timed_out && stopwatch.seconds() > seconds) {
      timed_out = true;
      kill_with_descendants(child);
    }
  }
  Ending ending = ended == child ? Ending::from_wait_status(wait_status) : Ending();
  ending.timed_out = timed_out && !ending.succeeded();
  return {ending, std::move(output.text), std::move(errors.text)};
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  const char* path = std::getenv("PATH");
  const bool has_folder = name.find('/') != std::string::npos;
  for (const std::string& folder : has_folder ? Names{""} : split(path ? path : "/bin:/usr/bin", ':')) {
    std::filesystem::path candidate = std::filesystem::path(folder) / name;
    std::error_code ignored;
    if (std::filesystem::is_regular_file(candidate, ignored) && access(candidate.c_str(), X_OK) == 0)
      return candidate;
  }
  return std::nullopt;
}

void kill_with_descendants(pid_t process) {
  // Stopped first, so that it starts nothing more, and reaps no child whose number could then be reused.
  if (process <= 0 || kill(process, SIGSTOP) != 0) return;
  for (const pid_t child : children_of(process)) kill_with_descendants(child);
  kill(process, SIGKILL);
}

}  // namespace ulpscope
