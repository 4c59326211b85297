#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>

#include "runtime/shared_library.hpp"

namespace ulpscope::backends {

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses): the members keep OpenCL's names.
#define ULPSCOPE_OPENCL_FUNCTION(name) decltype(&::name) name = library.require<decltype(::name)>(#name)

/// The OpenCL loader's entry points.
struct OpenClApi {
  /// Throws Unsupported if there is no loader.
  static const OpenClApi& get();

  runtime::SharedLibrary library{
      {"libOpenCL.so.1", "libOpenCL.so"},
      "install an OpenCL loader and a driver, such as ocl-icd-libopencl1 and pocl-opencl-icd"};
  ULPSCOPE_OPENCL_FUNCTION(clGetPlatformIDs);
  ULPSCOPE_OPENCL_FUNCTION(clGetPlatformInfo);
  ULPSCOPE_OPENCL_FUNCTION(clGetDeviceIDs);
  ULPSCOPE_OPENCL_FUNCTION(clGetDeviceInfo);
  ULPSCOPE_OPENCL_FUNCTION(clCreateContext);
  ULPSCOPE_OPENCL_FUNCTION(clReleaseContext);
  ULPSCOPE_OPENCL_FUNCTION(clCreateCommandQueue);
  ULPSCOPE_OPENCL_FUNCTION(clReleaseCommandQueue);
  ULPSCOPE_OPENCL_FUNCTION(clCreateBuffer);
  ULPSCOPE_OPENCL_FUNCTION(clReleaseMemObject);
  ULPSCOPE_OPENCL_FUNCTION(clCreateProgramWithSource);
  ULPSCOPE_OPENCL_FUNCTION(clCreateProgramWithBinary);
  ULPSCOPE_OPENCL_FUNCTION(clBuildProgram);
  ULPSCOPE_OPENCL_FUNCTION(clGetProgramInfo);
  ULPSCOPE_OPENCL_FUNCTION(clGetProgramBuildInfo);
  ULPSCOPE_OPENCL_FUNCTION(clReleaseProgram);
  ULPSCOPE_OPENCL_FUNCTION(clCreateKernel);
  ULPSCOPE_OPENCL_FUNCTION(clGetKernelWorkGroupInfo);
  ULPSCOPE_OPENCL_FUNCTION(clReleaseKernel);
  ULPSCOPE_OPENCL_FUNCTION(clSetKernelArg);
  ULPSCOPE_OPENCL_FUNCTION(clEnqueueWriteBuffer);
  ULPSCOPE_OPENCL_FUNCTION(clEnqueueReadBuffer);
  ULPSCOPE_OPENCL_FUNCTION(clEnqueueNDRangeKernel);
  ULPSCOPE_OPENCL_FUNCTION(clFlush);
  ULPSCOPE_OPENCL_FUNCTION(clFinish);
  ULPSCOPE_OPENCL_FUNCTION(clEnqueueMarkerWithWaitList);
  ULPSCOPE_OPENCL_FUNCTION(clGetEventInfo);
  ULPSCOPE_OPENCL_FUNCTION(clReleaseEvent);
};

#undef ULPSCOPE_OPENCL_FUNCTION
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

/// OpenCL counts references itself, so each of these keeps its context alive.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

using SharedProgram = std::shared_ptr<std::remove_pointer_t<cl_program>>;

/// Throws DeviceError unless the status is CL_SUCCESS.
void check_opencl(cl_int status, std::string_view action, const std::string& log = {});

/// A program that is not built yet. The caller releases it. Throws DeviceError.
cl_program opencl_program_from(cl_context context, const std::string& source);
/// The same, but null if the driver refuses the binary.
cl_program opencl_program_from_binary(cl_context context, cl_device_id device, std::string_view binary,
                                      cl_int* status = nullptr);

/// The binary of a built program. Throws DeviceError.
std::string opencl_binary_of(cl_program built);

/// Calls one of the clGet...Info functions twice, for the size and for the text.
template <class Query, class... Keys>
std::string opencl_text(Query query, Keys... keys) {
  std::size_t size = 0;
  if (query(keys..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size, '\0');
  if (query(keys..., size, text.data(), nullptr) != CL_SUCCESS) return {};
  return text.substr(0, text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
}

/// Zero if the device does not say.
template <class Value>
Value property(cl_device_id device, cl_device_info key) {
  Value value{};
  const std::size_t size = sizeof(Value);  // NOLINT(bugprone-sizeof-expression): a handle is a pointer.
  const cl_int status =
      OpenClApi::get().clGetDeviceInfo(device, key, size, static_cast<void*>(&value), nullptr);
  return status == CL_SUCCESS ? value : Value{};
}

inline std::string device_text(cl_device_id device, cl_device_info key) {
  return opencl_text(OpenClApi::get().clGetDeviceInfo, device, key);
}

}  // namespace ulpscope::backends
