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

SharedProgram cached_program(cl_context context, cl_device_id device, const runtime::DeviceInfo& info,
                             const std::string& source, const Names& flags,
                             const std::function<SharedProgram()>& build) {
  // PoCL has a cache of its own, and compiles each kernel once more when it is asked for a binary.
  const Cache cache =
      info.driver.starts_with("Portable Computing Language") ? Cache() : cache_for(source, flags);
  if (!cache.is_on()) return build();
  const std::string options = fmt::format("{}", fmt::join(flags, " "));
  CacheKey key("opencl");
  key.add(source).add(options).add(info.name).add(info.driver).add_file(driver_file_of(device));
  key.watch_libraries().add_environment(
      split_words("CL_ OCL_ OPENCL_ AMD_ GPU_ HSA_ ROC IGC_ NEO INTEL_ VOLCANO_ NV __NV MESA_ RUSTICL_ "
                  "CLOVER_ CLVK_ OCLGRIND_"));

  if (const std::optional binary = cache.load(key)) {
    const OpenClApi& cl = OpenClApi::get();
    Owned<cl_program> kept(opencl_program_from_binary(context, device, *binary), cl.clReleaseProgram);
    if (kept && cl.clBuildProgram(kept.get(), 1, &device, options.c_str(), nullptr, nullptr) == CL_SUCCESS)
      return kept;
  }
  SharedProgram program = build();
  try {
    if (const std::string binary = opencl_binary_of(program.get()); !binary.empty()) cache.store(key, binary);
  } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): the next run builds it again.
  }
  return program;
}

}  // namespace ulpscope::backends
