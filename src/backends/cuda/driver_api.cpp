#include "backends/cuda/driver_api.hpp"

#include <fmt/format.h>

namespace ulpscope::backends {

const CudaDriver& CudaDriver::get() {
  static const CudaDriver driver({{"libcuda.so.1"}, "install NVIDIA's driver"});
  static const Status started = driver.init(0);
  if (started != 0) throw Unsupported("the CUDA driver cannot start: " + driver.describe(started));
  return driver;
}

std::string CudaDriver::describe(Status status) const {
  const char* text = nullptr;
  const bool known = error_text(status, &text) == 0 && text != nullptr;
  return fmt::format("error {}, {}", status, known ? text : "unknown");
}

/// The primary context is shared with any other user in the process, and kept until it ends.
std::function<CudaDriver::Status()> CudaDriver::open(int gpu) const {
  Handle context = nullptr;
  check(retain_context(&context, gpu), "create a context");
  return [select = set_context, context] { return select(context); };
}

}  // namespace ulpscope::backends
