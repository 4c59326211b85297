#include "backends/opencl/program_cache.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backends/source_cache.hpp"

namespace ulpscope::backends {
namespace {

/// Each object of an installable driver starts with a pointer to that driver's table of functions.
std::string driver_file_of(cl_device_id device) {
  Dl_info place{};
  return dladdr(*reinterpret_cast<void**>(device), &place) != 0 ? place.dli_fname : "";
}

}  // namespace

CachedProgram::CachedProgram(cl_device_id device, const runtime::DeviceInfo& info, const std::string& source,
                             const Names& flags)
    : device_(device), options_(fmt::format("{}", fmt::join(flags, " "))) {
  // PoCL has a cache of its own, and compiles each kernel once more when it is asked for a binary.
  if (!info.driver.starts_with("Portable Computing Language")) cache_ = cache_for(source, flags);
  key_.add(source).add(options_).add(info.name).add(info.driver).add_file(driver_file_of(device));
  key_.watch_libraries().add_environment(
      split_words("CL_ OCL_ OPENCL_ AMD_ GPU_ HSA_ ROC IGC_ NEO INTEL_ VOLCANO_ NV __NV MESA_ RUSTICL_ "
                  "CLOVER_ CLVK_ OCLGRIND_"));
}

cl_program CachedProgram::load(cl_context context) const {
  const OpenClApi& cl = OpenClApi::get();
  auto* create = cl.library.find<decltype(clCreateProgramWithBinary)>("clCreateProgramWithBinary");
  const std::optional binary = cache_.load(key_);
  if (!binary || create == nullptr) return nullptr;
  const std::size_t size = binary->size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary->data());
  cl_program program = create(context, 1, &device_, &size, &bytes, nullptr, nullptr);
  if (program == nullptr ||
      cl.clBuildProgram(program, 1, &device_, options_.c_str(), nullptr, nullptr) == CL_SUCCESS)
    return program;
  cl.clReleaseProgram(program);
  return nullptr;
}

void CachedProgram::store(cl_program built) const {
  auto* ask = OpenClApi::get().library.find<decltype(clGetProgramInfo)>("clGetProgramInfo");
  std::size_t size = 0;
  if (!cache_.is_on() || ask == nullptr ||
      ask(built, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS || size == 0)
    return;
  std::string binary(size, '\0');
  char* bytes = binary.data();
  if (ask(built, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr) == CL_SUCCESS)
    cache_.store(key_, binary);
}

}  // namespace ulpscope::backends
