#include "backends/hip/hip_runtime.hpp"

#include <fmt/format.h>

#include "backends/hip/hiprtc.hpp"

namespace ulpscope::backends {

HipRuntime::HipRuntime() : ModuleApi(Vendor::hip, open_rocm_library({"libamdhip64"})) {}

std::string HipRuntime::describe(Status status) const {
  const char* text = error_text(status);
  return fmt::format("error {}, {}", status, text != nullptr ? text : "unknown");
}

std::function<HipRuntime::Status()> HipRuntime::open(int gpu) const {
  return [select = set_device, gpu] { return select(gpu); };
}

std::string HipRuntime::release_text() const {
  int number = 0;
  check(version(&number), "give its version");
  return fmt::format("HIP {}.{}.{}", number / 10'000'000, number / 100'000 % 100, number % 100'000);
}

/// hipDeviceProp_t changes between releases, so the name is searched for after the GPU's own, which always
/// comes first.
std::string HipRuntime::architecture_of(int gpu) const {
  std::string record(properties_size, '\0');
  check(properties(record.data(), gpu), "describe a GPU");
  const std::size_t start = record.find("gfx", name_length);
  if (start == std::string::npos) throw DeviceError("HIP names no architecture for a GPU");
  return record.substr(start, record.find('\0', start) - start);
}

}  // namespace ulpscope::backends
