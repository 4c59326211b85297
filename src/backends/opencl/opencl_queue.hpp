#pragma once

#include <atomic>
#include <memory>
#include <mutex>

#include "backends/opencl/opencl_api.hpp"
#include "runtime/device.hpp"

namespace ulpscope::backends {

struct OpenClMemory : runtime::Memory {
  Owned<cl_mem> buffer{nullptr, OpenClApi::get().clReleaseMemObject};
};

struct OpenClProgram : runtime::Program {
  SharedProgram program;
  Owned<cl_kernel> kernel{nullptr, OpenClApi::get().clReleaseKernel};
  std::size_t group_size = 1;
  std::mutex launching;  ///< The arguments belong to the kernel until it is in a queue.
};

class OpenClQueue : public runtime::Queue {
 public:
  /// `spins` says that the driver's own wait keeps a core busy. Throws DeviceError.
  OpenClQueue(cl_context context, cl_device_id device, bool spins);

  void upload(runtime::Memory& memory, std::span<const std::byte> bytes) override;
  void download(runtime::Memory& memory, std::span<std::byte> bytes) override;
  void begin_upload(runtime::Memory& memory, std::span<const std::byte> bytes) override;
  void begin_download(runtime::Memory& memory, std::span<std::byte> bytes) override;
  void launch(runtime::Program& program, std::uint32_t groups,
              std::span<const runtime::Argument> arguments) override;
  void finish() override;

 private:
  void sleep_through_kernels();

  bool spins_;
  /// Whether a kernel was launched since the last finish(). A trial of the device may share the queue with a
  /// sweep.
  std::atomic<bool> has_kernels_ = false;
  std::atomic<bool> waits_long_ = false;  ///< Whether the last wait for kernels was a long one.
  const OpenClApi* api_ = &OpenClApi::get();
  Owned<cl_command_queue> queue_{nullptr, api_->clReleaseCommandQueue};
};

}  // namespace ulpscope::backends
