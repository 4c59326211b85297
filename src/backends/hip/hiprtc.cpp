#include "backends/hip/hiprtc.hpp"

#include <mutex>

namespace ulpscope::backends {

runtime::SharedLibrary open_rocm_library(const Names& stems) {
  // A ROCm that the user names comes before the system's, since a newer GPU needs it.
  std::vector<std::filesystem::path> folders;
  for (const NamedToolkit& toolkit : named_toolkits({"ROCM_PATH", "HIP_PATH"}))
    folders.push_back(toolkit.root / "lib");
  folders.insert(folders.end(), {"", "/opt/rocm/lib"});
  Names candidates;
  for (const std::filesystem::path& folder : folders) {
    for (const std::string& stem : stems) {
      for (const char* ending : {".so", ".so.7", ".so.6", ".so.5"})
        candidates.push_back(folder / (stem + ending));
    }
  }
  return {candidates, "install ROCm's HIP runtime (libamdhip64-dev on Debian), or set ROCM_PATH"};
}

const RunTimeCompiler& hiprtc() {
  // Early versions have it inside the runtime.
  static const RunTimeCompiler compiler{"hiprtc", open_rocm_library({"libhiprtc", "libamdhip64"})};
  return compiler;
}

/// hiprtcVersion() says 9.0 in ROCm 5.2, so the version is taken from the file's name.
std::string hiprtc_version() {
  std::error_code ignored;
  const std::string file = std::filesystem::canonical(hiprtc().library.path(), ignored).filename();
  const std::size_t ending = file.find(".so.");
  return ending == std::string::npos ? "hiprtc" : "hiprtc " + file.substr(ending + 4);
}

std::string hiprtc_compile(const std::string& source, const Names& flags, const std::string& architecture) {
  Names options{"--offload-arch=" + architecture};
  options.insert(options.end(), flags.begin(), flags.end());
  // Early versions set up LLVM's global options for each program, and abort if two threads do so at once.
  static std::mutex one_at_a_time;
  const std::scoped_lock lock(one_at_a_time);
  return hiprtc().compile(source, options, "Code");
}

}  // namespace ulpscope::backends
