// An OpenCL layer that makes a real driver misbehave. MOCK_FAULTS holds faults such as `build:log(:abort`,
// with spaces between: when (context, build or launch), what the kernel's source must hold, and what happens.
// MOCK_GPU makes the device call itself a GPU, and MOCK_VENDOR is its maker's number. MOCK_PTX makes it claim
// sm_90. MOCK_MEMORY is the most bytes that its buffers may hold together. MOCK_GROUP is the most work-items
// that any kernel allows in a group. MOCK_EMBEDDED makes it an embedded device with no 64-bit types.
// MOCK_REDEFINE, such as `sin:cos(x)`, gives a built-in of one argument another meaning. Each context and
// each build from source is told on stderr, and with MOCK_TELL each launch.

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <regex>
#include <sstream>
#include <string>

namespace {

const cl_icd_dispatch* driver = nullptr;
cl_icd_dispatch layer;
std::atomic<bool> is_spoiled = false;
std::atomic<int> launches_left = 20;
std::atomic<std::size_t> bytes_held = 0;

std::string source_of(cl_program program) {
  std::size_t size = 0;
  driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  return source;
}

/// Whether the call may go ahead.
bool survives(const std::string& moment, const std::string& source) {
  const char* setting = std::getenv("MOCK_FAULTS");
  std::istringstream faults(setting != nullptr ? setting : "");
  for (std::string when, text, what;
       std::getline(faults >> std::ws, when, ':') && std::getline(faults, text, ':') && faults >> what;) {
    if (when != moment || source.find(text) == std::string::npos) continue;
    if (what == "refuse") return false;
    if (what == "spoil") is_spoiled = true;
    if (what == "abort") {
      std::puts("mock: giving up");
      std::abort();
    }
    while (what == "hang") pause();
    if (what.starts_with("signal") && --launches_left == 0) kill(getppid(), std::stoi(what.substr(6)));
  }
  return !is_spoiled;
}

cl_context create_context(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                          void (*notify)(const char*, const void*, std::size_t, void*), void* data,
                          cl_int* status) {
  std::fputs("mock: context\n", stderr);
  survives("context", "");
  return driver->clCreateContext(properties, count, devices, notify, data, status);
}

cl_program create_program(cl_context context, cl_uint count, const char** texts, const std::size_t* lengths,
                          cl_int* status) {
  std::fputs("mock: source\n", stderr);
  const char* setting = std::getenv("MOCK_REDEFINE");
  if (setting == nullptr) return driver->clCreateProgramWithSource(context, count, texts, lengths, status);
  std::string name;
  std::string meaning;
  std::istringstream words(setting);
  std::getline(std::getline(words, name, ':'), meaning);
  const std::string source = "#define MOCKED(x) (" + meaning + ")\n" +
                             std::regex_replace(*texts, std::regex("\\b" + name + "\\("), "MOCKED(");
  const char* text = source.c_str();
  return driver->clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

cl_int build(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
             void (*notify)(cl_program, void*), void* data) {
  const std::string source = source_of(program);
  if (!survives("build", source)) return CL_BUILD_PROGRAM_FAILURE;
  for (const char* wide : {"long", "ul;", "ul)", "double"}) {
    if (std::getenv("MOCK_EMBEDDED") != nullptr && source.find(wide) != std::string::npos)
      return CL_BUILD_PROGRAM_FAILURE;
  }
  // The real driver would refuse an option of NVIDIA's.
  const std::string known =
      std::regex_replace(options != nullptr ? options : "", std::regex("-cl-nv-\\S+"), "");
  return driver->clBuildProgram(program, count, devices, known.c_str(), notify, data);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
              const std::size_t* items, const std::size_t* group, cl_uint waits, const cl_event* events,
              cl_event* event) {
  cl_program program = nullptr;
  driver->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), static_cast<void*>(&program),
                          nullptr);
  if (!survives("launch", source_of(program))) return CL_OUT_OF_RESOURCES;
  if (const char* most = std::getenv("MOCK_GROUP"); most != nullptr && *group > std::stoull(most))
    return CL_INVALID_WORK_GROUP_SIZE;
  if (std::getenv("MOCK_TELL") != nullptr) {
    std::array<char, 64> name{};
    driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
    std::fprintf(stderr, "mock: launch %s %zu\n", name.data(), *items / *group);
  }
  return driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group, waits, events,
                                        event);
}

cl_mem create_buffer(cl_context context, cl_mem_flags flags, std::size_t size, void* host, cl_int* status) {
  const char* most = std::getenv("MOCK_MEMORY");
  if (most != nullptr && bytes_held + size > std::stoull(most)) {
    std::fputs("mock: no memory\n", stderr);
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  bytes_held += size;
  return driver->clCreateBuffer(context, flags, size, host, status);
}

cl_int release_buffer(cl_mem buffer) {
  std::size_t size = 0;
  driver->clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, nullptr);
  bytes_held -= size;
  return driver->clReleaseMemObject(buffer);
}

cl_int finish(cl_command_queue queue) { return is_spoiled ? CL_OUT_OF_RESOURCES : driver->clFinish(queue); }

cl_int describe_kernel(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info key, std::size_t size,
                       void* value, std::size_t* used) {
  const cl_int status = driver->clGetKernelWorkGroupInfo(kernel, device, key, size, value, used);
  if (const char* most = std::getenv("MOCK_GROUP"); key == CL_KERNEL_WORK_GROUP_SIZE && most != nullptr)
    *static_cast<std::size_t*>(value) = std::stoull(most);
  return status;
}

cl_int describe(cl_device_id device, cl_device_info key, std::size_t size, void* value, std::size_t* used) {
  if (std::getenv("MOCK_EMBEDDED") != nullptr && (key == CL_DEVICE_PROFILE || key == CL_DEVICE_EXTENSIONS)) {
    const std::string text = key == CL_DEVICE_PROFILE ? "EMBEDDED_PROFILE" : "cl_khr_byte_addressable_store";
    if (value != nullptr) std::memcpy(value, text.c_str(), text.size() + 1);
    if (used != nullptr) *used = text.size() + 1;
    return CL_SUCCESS;
  }
  constexpr cl_device_info nvidia_major_version = 0x4000;
  if (key == nvidia_major_version && value != nullptr && std::getenv("MOCK_PTX") != nullptr) {
    *static_cast<cl_uint*>(value) = 9;
    return CL_SUCCESS;
  }
  const cl_int status = driver->clGetDeviceInfo(device, key, size, value, used);
  if (key == CL_DEVICE_TYPE && value != nullptr && std::getenv("MOCK_GPU") != nullptr)
    *static_cast<cl_device_type*>(value) = CL_DEVICE_TYPE_GPU;
  if (const char* vendor = std::getenv("MOCK_VENDOR"); key == CL_DEVICE_VENDOR_ID && vendor != nullptr)
    *static_cast<cl_uint*>(value) = std::stoul(vendor, nullptr, 16);
  return status;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name): OpenCL's
// names.
cl_int clGetLayerInfo(cl_layer_info key, std::size_t size, void* value, std::size_t* used) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (key != CL_LAYER_API_VERSION || (value != nullptr && size < sizeof version)) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof version);
  if (used != nullptr) *used = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint /*entries*/, const cl_icd_dispatch* target, cl_uint* own_entries,
                   const cl_icd_dispatch** own) {
  driver = target;
  layer.clCreateContext = create_context;
  layer.clCreateProgramWithSource = create_program;
  layer.clBuildProgram = build;
  layer.clEnqueueNDRangeKernel = launch;
  layer.clCreateBuffer = create_buffer;
  layer.clReleaseMemObject = release_buffer;
  layer.clFinish = finish;
  layer.clGetDeviceInfo = describe;
  layer.clGetKernelWorkGroupInfo = describe_kernel;
  *own = &layer;
  *own_entries = sizeof layer / sizeof(void*);
  return CL_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
