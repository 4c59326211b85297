#include "backends/vulkan/adapter.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ulpscope::backends {
namespace {

constexpr std::string_view vulkan_remedy = "install a driver, such as mesa-vulkan-drivers";

/// Never destroyed: drivers keep threads running.
VkInstance vulkan_instance() {
  static VkInstance instance = [] {
    const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                        .pApplicationName = "ulpscope",
                                        .apiVersion = VK_API_VERSION_1_2};
    const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                    .pApplicationInfo = &application};
    VkInstance created = nullptr;
    const VkResult status = vulkan().vkCreateInstance(&info, nullptr, &created);
    if (status == VK_ERROR_INCOMPATIBLE_DRIVER)
      throw Unsupported(fmt::format("the Vulkan loader finds no driver; {}", vulkan_remedy));
    check_vulkan(status, "create an instance");
    return created;
  }();
  return instance;
}

/// These structures point to one another, so they must not be moved or copied.
struct FeatureChain {
  FeatureChain() = default;
  FeatureChain(const FeatureChain&) = delete;
  FeatureChain& operator=(const FeatureChain&) = delete;
  ~FeatureChain() = default;

  VkPhysicalDeviceVulkan12Features v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceVulkan11Features v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                                       .pNext = &v12};
  VkPhysicalDeviceFeatures2 head{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, .pNext = &v11};
};

FloatControls float_controls_of(const VkPhysicalDeviceVulkan12Properties& device) {
  FloatControls controls;
  const auto offer = [&](FloatMode mode, VkShaderFloatControlsIndependence independence, VkBool32 half,
                         VkBool32 single, VkBool32 wide) {
    // Widths that cannot be set apart have a mode together or not at all.
    if (independence != VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL) half = wide = half & wide;
    if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE) half = wide = single = half & single;
    for (const auto& [width, has] : {std::pair{16U, half}, {32U, single}, {64U, wide}}) {
      if (has != VK_FALSE) controls.insert({mode, width});
    }
  };
  offer(FloatMode::keep_subnormals, device.denormBehaviorIndependence, device.shaderDenormPreserveFloat16,
        device.shaderDenormPreserveFloat32, device.shaderDenormPreserveFloat64);
  offer(FloatMode::flush_subnormals, device.denormBehaviorIndependence, device.shaderDenormFlushToZeroFloat16,
        device.shaderDenormFlushToZeroFloat32, device.shaderDenormFlushToZeroFloat64);
  offer(FloatMode::keep_special_values, VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
        device.shaderSignedZeroInfNanPreserveFloat16, device.shaderSignedZeroInfNanPreserveFloat32,
        device.shaderSignedZeroInfNanPreserveFloat64);
  offer(FloatMode::round_to_nearest, device.roundingModeIndependence, device.shaderRoundingModeRTEFloat16,
        device.shaderRoundingModeRTEFloat32, device.shaderRoundingModeRTEFloat64);
  offer(FloatMode::round_toward_zero, device.roundingModeIndependence, device.shaderRoundingModeRTZFloat16,
        device.shaderRoundingModeRTZFloat32, device.shaderRoundingModeRTZFloat64);
  return controls;
}

/// As DeviceInfo::least_f64_rate. A trial would add a fifth to a short run.
double known_f64_rate(VkPhysicalDevice handle, VkDriverId driver) {
  if (driver != VK_DRIVER_ID_NVIDIA_PROPRIETARY) return 0;
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV units{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceProperties2 head{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &units};
  vulkan().vkGetPhysicalDeviceProperties2(handle, &head);
  return units.shaderSMCount * runtime::f64_rate_of_nvidia_unit;
}

/// Throws Unsupported for one that cannot run kernels.
VulkanAdapter survey(VkPhysicalDevice handle) {
  VkPhysicalDeviceVulkan12Properties v12{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES};
  VkPhysicalDeviceVulkan11Properties v11{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES,
                                         .pNext = &v12};
  VkPhysicalDeviceProperties2 head{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &v11};
  vulkan().vkGetPhysicalDeviceProperties(handle, &head.properties);
  const std::string name = head.properties.deviceName;
  if (head.properties.apiVersion < VK_API_VERSION_1_2) throw Unsupported(name + " is older than Vulkan 1.2");
  vulkan().vkGetPhysicalDeviceProperties2(handle, &head);
  FeatureChain features;
  vulkan().vkGetPhysicalDeviceFeatures2(handle, &features.head);
  const std::vector families =
      vulkan_list<VkQueueFamilyProperties>(vulkan().vkGetPhysicalDeviceQueueFamilyProperties, handle);
  const auto family = std::ranges::find_if(
      families, [](const auto& each) { return (each.queueFlags & VK_QUEUE_COMPUTE_BIT) != 0; });
  if (family == families.end()) throw Unsupported(name + " has no compute queue");

  VulkanAdapter adapter{
      .handle = handle,
      .limits = head.properties.limits,
      .queue_family = static_cast<std::uint32_t>(family - families.begin()),
      .float_controls = float_controls_of(v12),
      .has_int16 = (features.head.features.shaderInt16 & features.v11.storageBuffer16BitAccess) != VK_FALSE};
  adapter.has_f16 = adapter.has_int16 && features.v12.shaderFloat16 != VK_FALSE;
  vulkan().vkGetPhysicalDeviceMemoryProperties(handle, &adapter.memory);
  for (const VkMemoryHeap& heap : std::span(adapter.memory.memoryHeaps, adapter.memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
      adapter.local_bytes = std::max<std::uint64_t>(adapter.local_bytes, heap.size);
  }

  const VkPhysicalDeviceLimits& limits = adapter.limits;
  constexpr std::uint32_t shared_bytes_per_thread = 128;  // Room for a group to reduce its records.
  runtime::DeviceInfo& info = adapter.info;
  info = {
      .backend = "vulkan",
      .name = name,
      .driver = fmt::format("{} {}", std::string_view(v12.driverName), std::string_view(v12.driverInfo)),
      .language = Language::glsl,
      .rule_book = "vulkan",
      .is_gpu = head.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU,
      .has_f64 = features.head.features.shaderFloat64 != VK_FALSE,
      .has_u64 = features.head.features.shaderInt64 != VK_FALSE,
      .least_f64_rate = known_f64_rate(handle, v12.driverID),
      .max_group_size = std::min({limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0],
                                  limits.maxComputeSharedMemorySize / shared_bytes_per_thread}),
      .max_buffer_bytes = std::ranges::min({std::uint64_t{limits.maxStorageBufferRange},
                                            v11.maxMemoryAllocationSize, adapter.local_bytes / 4})};
  // All feed one VkQueue, since NVIDIA's driver takes longer over several.
  if (info.is_gpu) info.queues = 4;
  if (adapter.has_f16) info.formats.push_back(f16);
  info.formats.push_back(f32);
  if (info.has_f64) info.formats.push_back(f64);
  // A shader that declares no mode is promised no subnormals, whatever the device could do.
  info.flushed_formats = info.formats;
  return adapter;
}

}  // namespace

VulkanObject<VkDevice> VulkanAdapter::open() const {
  FeatureChain features;
  features.head.features.shaderInt64 = info.has_u64 ? VK_TRUE : VK_FALSE;
  features.head.features.shaderFloat64 = info.has_f64 ? VK_TRUE : VK_FALSE;
  features.head.features.shaderInt16 = features.v11.storageBuffer16BitAccess = has_int16 ? VK_TRUE : VK_FALSE;
  features.v12.shaderFloat16 = has_f16 ? VK_TRUE : VK_FALSE;
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                      .queueFamilyIndex = queue_family,
                                      .queueCount = 1,
                                      .pQueuePriorities = &priority};
  const VkDeviceCreateInfo wanted{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features.head,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue};
  VkDevice device = nullptr;
  check_vulkan(vulkan().vkCreateDevice(handle, &wanted, nullptr, &device), "open " + info.name);
  return {device, [](VkDevice own) { vulkan().vkDestroyDevice(own, nullptr); }};
}

VulkanAdapters vulkan_adapters() {
  VulkanAdapters found;
  for (VkPhysicalDevice handle :
       vulkan_list<VkPhysicalDevice>(vulkan().vkEnumeratePhysicalDevices, vulkan_instance())) {
    try {
      found.usable.push_back(survey(handle));
    } catch (const Unsupported& lack) {
      VkPhysicalDeviceProperties properties{};
      vulkan().vkGetPhysicalDeviceProperties(handle, &properties);
      found.refused.push_back(
          {properties.deviceName, lack.what(), properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU});
    }
  }
  if (found.usable.empty() && found.refused.empty())
    throw Unsupported(fmt::format("the Vulkan loader finds no device; {}", vulkan_remedy));
  std::ranges::stable_partition(found.usable, [](const VulkanAdapter& each) { return each.info.is_gpu; });
  for (unsigned index = 0; index < found.usable.size(); ++index) found.usable[index].info.index = index;
  return found;
}

}  // namespace ulpscope::backends
