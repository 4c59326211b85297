#include "backends/vulkan/context.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

namespace ulpscope::backends {
namespace {

/// Sizes in steps of a quarter at most, so that a block fits other requests too.
std::size_t capacity_for(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 4, 4096);
  return (bytes + step - 1) / step * step;
}

}  // namespace

VulkanContext::VulkanContext(VulkanAdapter adapter) : adapter_(std::move(adapter)), device_(adapter_.open()) {
  vulkan().vkGetDeviceQueue(device_.get(), adapter_.queue_family, 0, &queue_);
}

void VulkanContext::submit(VkCommandBuffer commands, VkFence fence) {
  const VkSubmitInfo work{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  const std::scoped_lock lock(queue_mutex_);
  check_vulkan(vulkan().vkQueueSubmit(queue_, 1, &work, fence), "launch a kernel");
}

VulkanPipeline VulkanContext::build(const Spirv& shader, std::uint32_t buffers, std::uint32_t scalars) const {
  const VulkanApi& vk = vulkan();
  const VkPushConstantRange constants{VK_SHADER_STAGE_COMPUTE_BIT, 0, (scalars + 1) * 8};
  const std::uint32_t most_buffers =
      std::min(adapter_.limits.maxPerStageDescriptorStorageBuffers, most_descriptors);
  if (buffers > most_buffers || constants.size > adapter_.limits.maxPushConstantsSize) {
    throw Unsupported(fmt::format("a kernel on {} takes at most {} buffers and {} scalars, not {} and {}",
                                  adapter_.info.id(), most_buffers,
                                  (adapter_.limits.maxPushConstantsSize / 8) - 1, buffers, scalars));
  }
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (std::uint32_t binding = 0; binding < buffers; ++binding)
    bindings.push_back({binding, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, nullptr});

  VulkanPipeline built;
  built.bindings = create_on(device_, vk.vkCreateDescriptorSetLayout, vk.vkDestroyDescriptorSetLayout,
                             {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                              .bindingCount = buffers,
                              .pBindings = bindings.data()},
                             "lay out a kernel's buffers");
  VkDescriptorSetLayout set = built.bindings.get();
  built.layout = create_on(device_, vk.vkCreatePipelineLayout, vk.vkDestroyPipelineLayout,
                           {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                            .setLayoutCount = 1,
                            .pSetLayouts = &set,
                            .pushConstantRangeCount = 1,
                            .pPushConstantRanges = &constants},
                           "lay out a kernel's arguments");
  const auto module = create_on(device_, vk.vkCreateShaderModule, vk.vkDestroyShaderModule,
                                {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                 .codeSize = std::span(shader).size_bytes(),
                                 .pCode = shader.data()},
                                "load a shader");
  const VkComputePipelineCreateInfo wanted{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module.get(),
                .pName = "main"},
      .layout = built.layout.get()};
  VkPipeline pipeline = nullptr;
  check_vulkan(vk.vkCreateComputePipelines(device_.get(), nullptr, 1, &wanted, nullptr, &pipeline),
               "compile a shader");
  built.pipeline = adopt(device_, pipeline, vk.vkDestroyPipeline);
  return built;
}

VulkanBlock VulkanContext::allocate(std::size_t bytes,
                                    std::initializer_list<VkMemoryPropertyFlags> choices) const {
  const VulkanApi& vk = vulkan();
  const std::string action = fmt::format("allocate {} bytes", bytes);
  VulkanBlock block{.capacity = bytes};
  block.buffer = create_on(device_, vk.vkCreateBuffer, vk.vkDestroyBuffer,
                           {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                            .size = bytes,
                            .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                     VK_BUFFER_USAGE_TRANSFER_DST_BIT},
                           action);
  VkMemoryRequirements needs{};
  vk.vkGetBufferMemoryRequirements(device_.get(), block.buffer.get(), &needs);
  for (const VkMemoryPropertyFlags wanted : choices) {
    for (std::uint32_t type = 0; type < adapter_.memory.memoryTypeCount; ++type) {
      const bool suits = (adapter_.memory.memoryTypes[type].propertyFlags & wanted) == wanted;
      if (!suits || ((needs.memoryTypeBits >> type) & 1U) == 0) continue;
      block.memory = create_on(device_, vk.vkAllocateMemory, vk.vkFreeMemory,
                               {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                .allocationSize = needs.size,
                                .memoryTypeIndex = type},
                               action);
      check_vulkan(vk.vkBindBufferMemory(device_.get(), block.buffer.get(), block.memory.get(), 0), action);
      return block;
    }
  }
  throw DeviceError(fmt::format("Vulkan could not {}: no type of memory suits", action));
}

VulkanBlock VulkanContext::spare_or_new(std::size_t capacity) {
  const std::scoped_lock lock(spare_mutex_);
  const auto found = spare_.lower_bound(capacity);
  if (found != spare_.end() && found->first <= 2 * capacity) return spare_.extract(found).mapped();
  try {
    return allocate(capacity, {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT});
  } catch (const DeviceError&) {
    spare_.clear();
    return allocate(capacity, {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT});
  }
}

std::unique_ptr<VulkanMemory> VulkanContext::acquire(std::size_t bytes) {
  const std::size_t most = adapter_.info.max_buffer_bytes;
  if (bytes > most) {
    throw Unsupported(
        fmt::format("a buffer on {} holds at most {} bytes, not {}", adapter_.info.id(), most, bytes));
  }
  auto memory = std::make_unique<VulkanMemory>();
  memory->bytes = bytes;
  const VulkanBlock block = spare_or_new(std::min(capacity_for(bytes), most));
  memory->buffer = {block.buffer.get(),
                    [self = shared_from_this(), block](VkBuffer) { self->release(block); }};
  return memory;
}

void VulkanContext::release(const VulkanBlock& block) {
  constexpr std::size_t most_blocks = 128;
  constexpr std::uint64_t most_bytes = std::uint64_t{3} << 30U;
  const std::scoped_lock lock(spare_mutex_);
  std::uint64_t bytes = block.capacity;
  for (const auto& spare : spare_) bytes += spare.first;
  // The newest is the likeliest to be asked for again, so others make room for it.
  while (!spare_.empty() &&
         (spare_.size() >= most_blocks || bytes > std::min(most_bytes, adapter_.local_bytes / 4)))
    bytes -= spare_.extract(spare_.size() >= most_blocks ? spare_.begin() : std::prev(spare_.end())).key();
  spare_.emplace(block.capacity, block);
}

}  // namespace ulpscope::backends
