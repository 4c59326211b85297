#pragma once

#include <vector>

#include "backends/registry.hpp"
#include "backends/vulkan/float_controls.hpp"
#include "backends/vulkan/vulkan_api.hpp"
#include "runtime/device.hpp"

namespace ulpscope::backends {

/// A physical device, and what it offers.
struct VulkanAdapter {
  VkPhysicalDevice handle = nullptr;
  runtime::DeviceInfo info;
  VkPhysicalDeviceLimits limits{};
  VkPhysicalDeviceMemoryProperties memory{};
  std::uint64_t local_bytes = 0;  ///< Of its largest device-local heap.
  std::uint32_t queue_family = 0;
  FloatControls float_controls;
  bool has_int16 = false;  ///< In arithmetic and in buffers.
  bool has_f16 = false;

  /// A logical device with one queue, and every arithmetic type that the adapter has.
  [[nodiscard]] VulkanObject<VkDevice> open() const;
};

struct VulkanAdapters {
  std::vector<VulkanAdapter> usable;  ///< GPUs first.
  std::vector<RefusedDevice> refused;
};

/// Throws Unsupported if there is none of either kind.
VulkanAdapters vulkan_adapters();

}  // namespace ulpscope::backends
