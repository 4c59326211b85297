#pragma once

#include "backends/registry.hpp"

namespace ulpscope::backends {

/// Every device of every driver that has Vulkan 1.2, GPUs first.
Devices find_vulkan_devices();
std::vector<RefusedDevice> refused_vulkan_devices();

}  // namespace ulpscope::backends
