#include "backends/opencl/opencl_queue.hpp"

#include "os/stopwatch.hpp"

namespace ulpscope::backends {
namespace {

cl_mem buffer_of(runtime::Memory& memory) { return static_cast<OpenClMemory&>(memory).buffer.get(); }

}  // namespace

OpenClQueue::OpenClQueue(cl_context context, cl_device_id device, bool spins) : spins_(spins) {
  cl_int status = CL_SUCCESS;
  queue_.reset(api_->clCreateCommandQueue(context, device, 0, &status));
  check_opencl(status, "create a queue");
}

void OpenClQueue::upload(runtime::Memory& memory, std::span<const std::byte> bytes) {
  begin_upload(memory, bytes);
  finish();
}

void OpenClQueue::download(runtime::Memory& memory, std::span<std::byte> bytes) {
  begin_download(memory, bytes);
  finish();
}

void OpenClQueue::begin_upload(runtime::Memory& memory, std::span<const std::byte> bytes) {
  check_opencl(api_->clEnqueueWriteBuffer(queue_.get(), buffer_of(memory), CL_FALSE, 0, bytes.size(),
                                          bytes.data(), 0, nullptr, nullptr),
               "write a buffer");
}

void OpenClQueue::begin_download(runtime::Memory& memory, std::span<std::byte> bytes) {
  // A copy that waited for the kernels itself could hold up the copies of other threads.
  if (has_kernels_) finish();
  check_opencl(api_->clEnqueueReadBuffer(queue_.get(), buffer_of(memory), CL_FALSE, 0, bytes.size(),
                                         bytes.data(), 0, nullptr, nullptr),
               "read a buffer");
}

void OpenClQueue::launch(runtime::Program& program, std::uint32_t groups,
                         std::span<const runtime::Argument> arguments) {
  auto& compiled = static_cast<OpenClProgram&>(program);
  const std::scoped_lock lock(compiled.launching);
  for (cl_uint position = 0; position < arguments.size(); ++position) {
    runtime::Memory* const* memory = std::get_if<runtime::Memory*>(&arguments[position]);
    cl_mem buffer = memory != nullptr ? buffer_of(**memory) : nullptr;
    const cl_int status = memory != nullptr
                              ? api_->clSetKernelArg(compiled.kernel.get(), position, sizeof(cl_mem),
                                                     static_cast<const void*>(&buffer))
                              : api_->clSetKernelArg(compiled.kernel.get(), position, sizeof(cl_ulong),
                                                     &std::get<1>(arguments[position]));
    check_opencl(status, "set a kernel's argument");
  }
  const std::size_t items = groups * compiled.group_size;
  check_opencl(api_->clEnqueueNDRangeKernel(queue_.get(), compiled.kernel.get(), 1, nullptr, &items,
                                            &compiled.group_size, 0, nullptr, nullptr),
               "launch a kernel");
  has_kernels_ = true;
}

void OpenClQueue::sleep_through_kernels() {
  cl_event event = nullptr;
  check_opencl(api_->clEnqueueMarkerWithWaitList(queue_.get(), 0, nullptr, &event), "mark its work");
  const Owned<cl_event> marker(event, api_->clReleaseEvent);
  check_opencl(api_->clFlush(queue_.get()), "start its work");
  // An error ends the wait too, and clFinish() then reports it.
  runtime::sleep_until([&] {
    cl_int status = CL_COMPLETE;
    api_->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status <= CL_COMPLETE;
  });
}

void OpenClQueue::finish() {
  const Stopwatch stopwatch;
  const bool had_kernels = has_kernels_.exchange(false);
  // Sleeping takes further calls of the driver, which would slow the quickest sweeps by a fifth.
  if (had_kernels && spins_ && waits_long_) sleep_through_kernels();
  check_opencl(api_->clFinish(queue_.get()), "finish its work");
  if (had_kernels) waits_long_ = stopwatch.seconds() > 3e-3;
}

}  // namespace ulpscope::backends
