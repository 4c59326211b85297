#include "backends/opencl/opencl_api.hpp"

#include <fmt/format.h>

#include <map>

#include "runtime/device.hpp"

namespace ulpscope::backends {

const OpenClApi& OpenClApi::get() {
  static const OpenClApi api;
  return api;
}

void check_opencl(cl_int status, std::string_view action, const std::string& log) {
  if (status == CL_SUCCESS) return;
  static const std::map<cl_int, std::string_view> meanings{
      {CL_DEVICE_NOT_AVAILABLE, "the device is not available"},
      {CL_COMPILER_NOT_AVAILABLE, "there is no compiler"},
      {CL_MEM_OBJECT_ALLOCATION_FAILURE, "out of device memory"},
      {CL_OUT_OF_RESOURCES, "out of resources"},
      {CL_OUT_OF_HOST_MEMORY, "out of host memory"},
      {CL_BUILD_PROGRAM_FAILURE, "the build failed"},
      {CL_INVALID_BUILD_OPTIONS, "invalid build options"},
      {CL_INVALID_BUFFER_SIZE, "the buffer is too large"},
      {CL_INVALID_WORK_GROUP_SIZE, "invalid work-group size"},
  };
  const auto meaning = meanings.find(status);
  runtime::throw_device_error(
      fmt::format("OpenCL could not {}: error {}{}{}", action, status,
                  meaning == meanings.end() ? "" : fmt::format(", {}", meaning->second),
                  log.empty() ? "" : "\n" + log),
      status == CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

cl_program opencl_program_from(cl_context context, const std::string& source) {
  const char* text = source.c_str();
  cl_int status = CL_SUCCESS;
  cl_program program = OpenClApi::get().clCreateProgramWithSource(context, 1, &text, nullptr, &status);
  check_opencl(status, "load a program");
  return program;
}

cl_program opencl_program_from_binary(cl_context context, cl_device_id device, std::string_view binary,
                                      cl_int* status) {
  const std::size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  return OpenClApi::get().clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, status);
}

std::string opencl_binary_of(cl_program built) {
  auto* ask = OpenClApi::get().clGetProgramInfo;
  std::size_t size = 0;
  check_opencl(ask(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr), "measure a binary");
  if (size == 0) return {};
  std::string binary(size, '\0');
  char* bytes = binary.data();
  check_opencl(ask(built, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr),
               "give a binary");
  return binary;
}

}  // namespace ulpscope::backends
