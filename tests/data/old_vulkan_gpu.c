/* A Vulkan loader that lists a GPU of Vulkan 1.1 before the real loader's devices. It links the real one under another
   name, which serves all other calls. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

static int old_gpu;

VkResult vkEnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* devices) {
  const PFN_vkEnumeratePhysicalDevices real = dlsym(RTLD_NEXT, "vkEnumeratePhysicalDevices");
  if (devices != NULL) *devices++ = (VkPhysicalDevice)&old_gpu, --*count;
  const VkResult status = real(instance, count, devices);
  return ++*count, status;
}

void vkGetPhysicalDeviceProperties(VkPhysicalDevice device, VkPhysicalDeviceProperties* properties) {
  const PFN_vkGetPhysicalDeviceProperties real = dlsym(RTLD_NEXT, "vkGetPhysicalDeviceProperties");
  if (device != (VkPhysicalDevice)&old_gpu) return real(device, properties);
  properties->apiVersion = VK_API_VERSION_1_1;
  properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  strcpy(properties->deviceName, "Elderly GPU");
}
