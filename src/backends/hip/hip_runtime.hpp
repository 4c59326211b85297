#pragma once

#include "backends/modules/module_api.hpp"

namespace ulpscope::backends {

/// The part of HIP's runtime that we use.
struct HipRuntime : ModuleApi {
  /// Room for the hipDeviceProp_t of any release.
  static constexpr std::size_t properties_size = 4096;
  static constexpr std::size_t name_length = 256;

  /// Throws Unsupported if there is no runtime.
  HipRuntime();

  [[nodiscard]] std::string describe(Status status) const override;
  [[nodiscard]] std::function<Status()> open(int gpu) const override;
  [[nodiscard]] std::string release_text() const;
  /// Such as "gfx90a:sramecc+:xnack-".
  [[nodiscard]] std::string architecture_of(int gpu) const;

  const char* (*error_text)(Status) = library.require<const char*(Status)>("hipGetErrorString");
  Entry<int> set_device{library, "hipSetDevice"};
  Entry<void*, int> properties{library, "hipGetDeviceProperties"};
};

}  // namespace ulpscope::backends
