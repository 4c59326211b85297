#pragma once

#include <string>

#include "backends/opencl/opencl_api.hpp"
#include "os/cache.hpp"
#include "runtime/device.hpp"

namespace ulpscope::backends {

/// One program's binary in the user's cache. Whatever goes wrong, the program is built from source instead.
class CachedProgram {
 public:
  CachedProgram(cl_device_id device, const runtime::DeviceInfo& info, const std::string& source,
                const Names& flags);

  /// A built program, which the caller releases. Null if the cache has none that the driver accepts.
  [[nodiscard]] cl_program load(cl_context context) const;
  void store(cl_program built) const;

 private:
  cl_device_id device_;
  std::string options_;
  Cache cache_;
  CacheKey key_{"opencl"};
};

}  // namespace ulpscope::backends
