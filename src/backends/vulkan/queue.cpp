#include "backends/vulkan/queue.hpp"

#include <algorithm>
#include <cstring>
#include <limits>
#include <utility>

namespace ulpscope::backends {
namespace {

constexpr std::size_t staging_bytes = 1U << 23U;
constexpr std::uint32_t most_descriptors = VulkanContext::most_descriptors;
constexpr VkMemoryPropertyFlags mappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

constexpr VkPipelineStageFlags device_stages =
    VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT;
constexpr VkAccessFlags device_writes = VK_ACCESS_SHADER_WRITE_BIT | VK_ACCESS_TRANSFER_WRITE_BIT;

/// These accesses wait for all earlier commands, and see what they wrote.
void order_after_writes(VkCommandBuffer commands, VkPipelineStageFlags stages, VkAccessFlags accesses) {
  const VkMemoryBarrier barrier{
      .sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER, .srcAccessMask = device_writes, .dstAccessMask = accesses};
  vulkan().vkCmdPipelineBarrier(commands, device_stages, stages, 0, 1, &barrier, 0, nullptr, 0, nullptr);
}

}  // namespace

VulkanQueue::VulkanQueue(std::shared_ptr<VulkanContext> context)
    : context_(std::move(context)), device_(context_->device().get()) {
  const VulkanApi& vk = vulkan();
  const VulkanObject<VkDevice>& owner = context_->device();
  command_pool_ = create_on(owner, vk.vkCreateCommandPool, vk.vkDestroyCommandPool,
                            {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                             .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
                             .queueFamilyIndex = context_->adapter().queue_family},
                            "create a command pool");
  const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = command_pool_.get(),
                                        .level = VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                        .commandBufferCount = 1};
  check_vulkan(vk.vkAllocateCommandBuffers(device_, &one, &commands_), "create a command buffer");
  fence_ = create_on(owner, vk.vkCreateFence, vk.vkDestroyFence,
                     {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, "create a fence");
  const VkDescriptorPoolSize descriptors{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, most_descriptors};
  descriptor_pool_ = create_on(owner, vk.vkCreateDescriptorPool, vk.vkDestroyDescriptorPool,
                               {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                .maxSets = most_descriptors,
                                .poolSizeCount = 1,
                                .pPoolSizes = &descriptors},
                               "create a descriptor pool");
  // Reading memory that the host does not cache is very slow.
  staging_ = context_->allocate(staging_bytes, {mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, mappable});
  void* mapped = nullptr;
  check_vulkan(vk.vkMapMemory(device_, staging_.memory.get(), 0, VK_WHOLE_SIZE, 0, &mapped),
               "map the staging buffer");
  staged_ = static_cast<std::byte*>(mapped);
}

VkCommandBuffer VulkanQueue::next_command() {
  if (!is_recording_) {
    const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                         .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    check_vulkan(vulkan().vkBeginCommandBuffer(commands_, &begin), "record commands");
    is_recording_ = true;
  }
  order_after_writes(commands_, device_stages,
                     device_writes | VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT);
  return commands_;
}

VkBuffer VulkanQueue::use(const runtime::Memory& memory) {
  const VulkanObject<VkBuffer>& buffer = static_cast<const VulkanMemory&>(memory).buffer;
  in_use_.push_back(buffer);
  return buffer.get();
}

void VulkanQueue::submit() {
  if (!is_recording_) return;
  const VulkanApi& vk = vulkan();
  order_after_writes(commands_, VK_PIPELINE_STAGE_HOST_BIT, VK_ACCESS_HOST_READ_BIT);
  is_recording_ = false;
  staged_bytes_ = 0;
  check_vulkan(vk.vkEndCommandBuffer(commands_), "record commands");
  VkFence fence = fence_.get();
  context_->submit(commands_, fence);
  check_vulkan(vk.vkWaitForFences(device_, 1, &fence, VK_TRUE, std::numeric_limits<std::uint64_t>::max()),
               "finish a kernel");
  check_vulkan(vk.vkResetFences(device_, 1, &fence), "reset a fence");
  if (std::exchange(descriptors_, 0) > 0)
    check_vulkan(vk.vkResetDescriptorPool(device_, descriptor_pool_.get(), 0), "reset descriptors");
  in_use_.clear();
}

std::size_t VulkanQueue::stage(std::size_t bytes) {
  constexpr std::size_t alignment = 256;
  if (staged_bytes_ + bytes > staging_bytes) submit();
  return std::exchange(staged_bytes_, (staged_bytes_ + bytes + alignment - 1) / alignment * alignment);
}

void VulkanQueue::upload(runtime::Memory& memory, std::span<const std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t done = 0; done < bytes.size(); done += staging_bytes) {
    const std::size_t size = std::min(staging_bytes, bytes.size() - done);
    const VkBufferCopy copy{stage(size), done, size};
    std::memcpy(staged_ + copy.srcOffset, &bytes[done], size);
    vulkan().vkCmdCopyBuffer(next_command(), staging_.buffer.get(), use(memory), 1, &copy);
  }
}

void VulkanQueue::download(runtime::Memory& memory, std::span<std::byte> bytes) {
  const std::scoped_lock lock(mutex_);
  for (std::size_t done = 0; done < bytes.size(); done += staging_bytes) {
    const std::size_t size = std::min(staging_bytes, bytes.size() - done);
    const VkBufferCopy copy{done, stage(size), size};
    vulkan().vkCmdCopyBuffer(next_command(), use(memory), staging_.buffer.get(), 1, &copy);
    submit();
    std::memcpy(&bytes[done], staged_ + copy.dstOffset, size);
  }
}

VkDescriptorSet VulkanQueue::bind(const VulkanPipeline& pipeline,
                                  std::span<const VulkanMemory* const> buffers) {
  const auto count = std::max(static_cast<std::uint32_t>(buffers.size()), 1U);
  if (descriptors_ + count > most_descriptors) submit();
  descriptors_ += count;
  VkDescriptorSetLayout layout = pipeline.bindings.get();
  const VkDescriptorSetAllocateInfo wanted{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                           .descriptorPool = descriptor_pool_.get(),
                                           .descriptorSetCount = 1,
                                           .pSetLayouts = &layout};
  VkDescriptorSet set = nullptr;
  check_vulkan(vulkan().vkAllocateDescriptorSets(device_, &wanted, &set), "bind a kernel's buffers");
  std::vector<VkDescriptorBufferInfo> ranges;
  for (const VulkanMemory* memory : buffers) ranges.push_back({use(*memory), 0, memory->bytes});
  std::vector<VkWriteDescriptorSet> writes;
  for (const VkDescriptorBufferInfo& buffer : ranges) {
    writes.push_back({.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                      .dstSet = set,
                      .dstBinding = static_cast<std::uint32_t>(writes.size()),
                      .descriptorCount = 1,
                      .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                      .pBufferInfo = &buffer});
  }
  vulkan().vkUpdateDescriptorSets(device_, static_cast<std::uint32_t>(writes.size()), writes.data(), 0,
                                  nullptr);
  return set;
}

void VulkanQueue::launch(runtime::Program& program, std::uint32_t groups,
                         std::span<const runtime::Argument> arguments) {
  const VulkanApi& vk = vulkan();
  const auto& pipeline = static_cast<const VulkanPipeline&>(program);
  std::vector<const VulkanMemory*> buffers;
  std::vector<std::uint64_t> constants(1);
  for (const runtime::Argument& argument : arguments) {
    if (runtime::Memory* const* memory = std::get_if<runtime::Memory*>(&argument)) {
      buffers.push_back(static_cast<const VulkanMemory*>(*memory));
    } else {
      constants.push_back(std::get<std::uint64_t>(argument));
    }
  }
  const std::scoped_lock lock(mutex_);
  VkDescriptorSet set = bind(pipeline, buffers);
  VkCommandBuffer commands = next_command();
  in_use_.push_back(std::make_shared<VulkanPipeline>(pipeline));
  vk.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.pipeline.get());
  vk.vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline.layout.get(), 0, 1, &set, 0,
                             nullptr);
  const std::uint64_t most = context_->adapter().limits.maxComputeWorkGroupCount[0];
  for (std::uint64_t& first_group = constants[0]; first_group < groups; first_group += most) {
    vk.vkCmdPushConstants(commands, pipeline.layout.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                          static_cast<std::uint32_t>(std::span(constants).size_bytes()), constants.data());
    vk.vkCmdDispatch(commands, static_cast<std::uint32_t>(std::min(most, groups - first_group)), 1, 1);
  }
}

void VulkanQueue::finish() {
  const std::scoped_lock lock(mutex_);
  submit();
}

}  // namespace ulpscope::backends
