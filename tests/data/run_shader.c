/* Dispatches one group of a compute shader on a zeroed buffer, and prints the buffer's 32-bit words.
   Usage: run_shader FILE.spv PART-OF-DEVICE-NAME */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define CHECK(call) \
  if ((call) != VK_SUCCESS) return fprintf(stderr, "%s failed\n", #call), 2
#define INFO(kind) .sType = VK_STRUCTURE_TYPE_##kind##_INFO

enum { words = 64 };

int main(int count, char** arguments) {
  static uint32_t code[1 << 18];
  FILE* file = count == 3 ? fopen(arguments[1], "rb") : NULL;
  if (file == NULL) return 2;
  const size_t bytes = fread(code, 1, sizeof code, file);

  const VkApplicationInfo application = {INFO(APPLICATION), .apiVersion = VK_API_VERSION_1_2};
  VkInstance instance;
  CHECK(vkCreateInstance(&(VkInstanceCreateInfo){INFO(INSTANCE_CREATE), .pApplicationInfo = &application},
                         NULL, &instance));
  VkPhysicalDevice all[16], chosen = NULL;
  uint32_t found = 16;
  CHECK(vkEnumeratePhysicalDevices(instance, &found, all));
  while (found-- > 0) {
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(all[found], &properties);
    if (strstr(properties.deviceName, arguments[2]) != NULL) chosen = all[found];
  }
  if (chosen == NULL) return 2;
  VkPhysicalDeviceFeatures features;
  vkGetPhysicalDeviceFeatures(chosen, &features);
  const VkDeviceQueueCreateInfo queues = {INFO(DEVICE_QUEUE_CREATE), .queueCount = 1,
                                          .pQueuePriorities = &(float){1}};
  VkDevice device;
  CHECK(vkCreateDevice(chosen,
                       &(VkDeviceCreateInfo){INFO(DEVICE_CREATE), .queueCreateInfoCount = 1,
                                             .pQueueCreateInfos = &queues, .pEnabledFeatures = &features},
                       NULL, &device));

  VkBuffer buffer;
  CHECK(vkCreateBuffer(device,
                       &(VkBufferCreateInfo){INFO(BUFFER_CREATE), .size = 4 * words,
                                             .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT},
                       NULL, &buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, buffer, &needs);
  VkPhysicalDeviceMemoryProperties kinds;
  vkGetPhysicalDeviceMemoryProperties(chosen, &kinds);
  const unsigned shared = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  uint32_t kind = 0;
  while (!(needs.memoryTypeBits >> kind & 1) || (kinds.memoryTypes[kind].propertyFlags & shared) != shared)
    ++kind;
  VkDeviceMemory memory;
  CHECK(vkAllocateMemory(
      device,
      &(VkMemoryAllocateInfo){INFO(MEMORY_ALLOCATE), .allocationSize = needs.size, .memoryTypeIndex = kind},
      NULL, &memory));
  CHECK(vkBindBufferMemory(device, buffer, memory, 0));
  uint32_t* mapped;
  CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void**)&mapped));
  memset(mapped, 0, 4 * words);

  const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  const VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
  VkDescriptorSetLayout set_layout;
  CHECK(vkCreateDescriptorSetLayout(device,
                                    &(VkDescriptorSetLayoutCreateInfo){INFO(DESCRIPTOR_SET_LAYOUT_CREATE),
                                                                       .bindingCount = 1, .pBindings = &binding},
                                    NULL, &set_layout));
  VkDescriptorPool pool;
  CHECK(vkCreateDescriptorPool(
      device,
      &(VkDescriptorPoolCreateInfo){INFO(DESCRIPTOR_POOL_CREATE), .maxSets = 1, .poolSizeCount = 1,
                                    .pPoolSizes = &(VkDescriptorPoolSize){type, 1}},
      NULL, &pool));
  VkDescriptorSet set;
  CHECK(vkAllocateDescriptorSets(
      device,
      &(VkDescriptorSetAllocateInfo){INFO(DESCRIPTOR_SET_ALLOCATE), .descriptorPool = pool,
                                     .descriptorSetCount = 1, .pSetLayouts = &set_layout},
      &set));
  const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = set,
                                      .descriptorCount = 1,
                                      .descriptorType = type,
                                      .pBufferInfo = &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE}};
  vkUpdateDescriptorSets(device, 1, &write, 0, NULL);

  VkComputePipelineCreateInfo compute = {
      INFO(COMPUTE_PIPELINE_CREATE),
      .stage = {INFO(PIPELINE_SHADER_STAGE_CREATE), .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"}};
  CHECK(vkCreateShaderModule(
      device, &(VkShaderModuleCreateInfo){INFO(SHADER_MODULE_CREATE), .codeSize = bytes, .pCode = code}, NULL,
      &compute.stage.module));
  CHECK(vkCreatePipelineLayout(
      device,
      &(VkPipelineLayoutCreateInfo){INFO(PIPELINE_LAYOUT_CREATE), .setLayoutCount = 1, .pSetLayouts = &set_layout},
      NULL, &compute.layout));
  VkPipeline pipeline;
  CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &compute, NULL, &pipeline));

  VkCommandBufferAllocateInfo allocation = {INFO(COMMAND_BUFFER_ALLOCATE), .commandBufferCount = 1};
  CHECK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){INFO(COMMAND_POOL_CREATE)}, NULL,
                            &allocation.commandPool));
  VkCommandBuffer commands;
  CHECK(vkAllocateCommandBuffers(device, &allocation, &commands));
  CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){INFO(COMMAND_BUFFER_BEGIN)}));
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, compute.layout, 0, 1, &set, 0, NULL);
  vkCmdDispatch(commands, 1, 1, 1);
  CHECK(vkEndCommandBuffer(commands));
  VkQueue queue;
  vkGetDeviceQueue(device, 0, 0, &queue);
  CHECK(vkQueueSubmit(queue, 1, &(VkSubmitInfo){INFO(SUBMIT), .commandBufferCount = 1, .pCommandBuffers = &commands},
                      VK_NULL_HANDLE));
  CHECK(vkQueueWaitIdle(queue));
  for (int word = 0; word < words; ++word) printf("words[%d] 0x%08x\n", word, mapped[word]);
  return 0;
}
