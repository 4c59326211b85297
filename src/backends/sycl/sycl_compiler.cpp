#include "backends/sycl/sycl_compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>

#include "os/files.hpp"
#include "os/subprocess.hpp"

namespace ulpscope::backends {
namespace {

namespace fs = std::filesystem;

/// Only a backstop: --timeout ends a row long before.
constexpr double longest_build_seconds = 3600;

constexpr std::string_view sycl_remedy =
    "install Intel's DPC++ (scripts/setup --intel) or AdaptiveCpp, or name a compiler with --sycl-compiler";

/// Most copies of clang++ know nothing of SYCL.
bool has_sycl_headers(const fs::path& clang) {
  std::error_code ignored;
  return fs::exists(fs::canonical(clang, ignored).parent_path() / "../include/sycl/sycl.hpp", ignored);
}

std::string version_text_of(const fs::path& program) {
  CacheKey key("sycl version");
  return Cache::of_user().bytes(key.add_file(program).add_environment({"PATH="}), [&] {
    const ProgramRun run = run_program({program, "--version"}, longest_build_seconds);
    if (!run.ending.succeeded())
      throw Unsupported(
          fmt::format("'{} --version' {}\n{}", program.string(), run.ending.text(), run.errors));
    return run.output;
  });
}

/// Where Clang says that it is. The program that we run may be a wrapper or a link.
fs::path installed_folder(const std::string& version_text) {
  constexpr std::string_view label = "InstalledDir: ";
  for (const std::string& line : split(version_text, '\n')) {
    if (line.starts_with(label)) return line.substr(label.size());
  }
  return {};
}

}  // namespace

SyclCompiler SyclCompiler::find() {
  if (const char* named = std::getenv(sycl_compiler_variable); named != nullptr && *named != '\0') {
    if (const std::optional program = find_program(named)) return SyclCompiler(*program);
    throw Unsupported(fmt::format("there is no SYCL compiler '{}'; {}", named, sycl_remedy));
  }
  for (const std::string name : {"icpx", "acpp", "clang++"}) {
    const std::optional program = find_program(name);
    if (program && (name != "clang++" || has_sycl_headers(*program))) return SyclCompiler(*program);
  }
  throw Unsupported(fmt::format("no icpx, acpp or clang++ with SYCL is on the PATH; {}", sycl_remedy));
}

SyclCompiler::SyclCompiler(fs::path program)
    : program_(std::move(program)), code_options_{"-O2"}, build_options_{"-std=c++17", "-fPIC", "-shared"} {
  const std::string text = version_text_of(program_);
  version_ = text.substr(0, text.find('\n'));
  const fs::path installed = installed_folder(text);
  identity_.add(text).add_file(program_).add_file(installed / "clang");
  identity_.add_environment({"CPATH=", "CPLUS_INCLUDE_PATH=", "ICPXCFG=", "ACPP_", "SYCL_PROGRAM_"});
  if (text.find("AdaptiveCpp") != std::string::npos || program_.filename() == "acpp") return;

  // icpx would otherwise use fast math, for which nothing is promised.
  if (text.find("Intel(R) oneAPI") != std::string::npos) code_options_.emplace_back("-fp-model=precise");
  // The driver then compiles only the kernels that are run, and one with f64 cannot hold back one without.
  build_options_.insert(build_options_.end(),
                        {"-fsycl", "-fsycl-device-code-split=per_kernel", "-Xarch_host", "-O0"});
  for (const char* folder : {"../lib", "../../lib"}) {
    std::error_code absent;
    const fs::path library = fs::canonical(installed / folder / "libsycl.so", absent);
    if (absent || installed.empty()) continue;
    identity_.add_file(library);
    build_options_.insert(build_options_.end(), {"-Xlinker", "-rpath", "-Xlinker", library.parent_path()});
  }
}

std::string SyclCompiler::description() const {
  return fmt::format("{}, with {}", version_, fmt::join(code_options_, " "));
}

CacheKey SyclCompiler::key_of(const std::string& source, const Names& flags) const {
  CacheKey key = identity_;
  return key.add_all(code_options_).add_all(build_options_).add_all(flags).add(source);
}

std::string SyclCompiler::build(const std::string& source, const Names& flags) const {
  const TemporaryFolder folder;
  const fs::path input = folder.path() / "kernels.cpp";
  const fs::path output = folder.path() / "kernels.so";
  write_whole_file(input, source);
  Names words{program_};
  for (const Names& part : {code_options_, build_options_, flags, Names{input, "-o", output}})
    words.insert(words.end(), part.begin(), part.end());
  const ProgramRun run = run_program(words, longest_build_seconds);
  const std::string name = program_.filename();
  if (!run.ending.succeeded())
    throw DeviceError(
        fmt::format("{} could not compile a kernel: it {}\n{}", name, run.ending.text(), run.errors));
  std::optional bytes = read_whole_file(output);
  if (!bytes) throw DeviceError(fmt::format("{} wrote no library\n{}", name, run.errors));
  return std::move(*bytes);
}

runtime::SharedLibrary load_built_library(const std::string& bytes) {
  const TemporaryFolder folder;
  const fs::path path = folder.path() / "kernels.so";
  write_whole_file(path, bytes);
  try {
    return {{path}, "SYCL's own libraries must be on LD_LIBRARY_PATH, and TMPDIR must allow execution"};
  } catch (const Unsupported& failure) {
    throw DeviceError(failure.what());
  }
}

}  // namespace ulpscope::backends
