#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "backends/vulkan/adapter.hpp"
#include "backends/vulkan/spirv.hpp"

namespace ulpscope::backends {

/// A buffer with memory of its own.
struct VulkanBlock {
  VulkanObject<VkDeviceMemory> memory;
  VulkanObject<VkBuffer> buffer;
  std::size_t capacity = 0;
};

/// The start of a block. The block is free for other uses once the last copy of `buffer` has gone.
struct VulkanMemory : runtime::Memory {
  VulkanObject<VkBuffer> buffer;
  std::size_t bytes = 0;
};

/// A compute shader. Its buffers are bindings 0, 1, ... of set 0. Its push constants are 64-bit words: the
/// number of the dispatch's first group, and then the scalars.
struct VulkanPipeline : runtime::Program {
  VulkanObject<VkDescriptorSetLayout> bindings;
  VulkanObject<VkPipelineLayout> layout;
  VulkanObject<VkPipeline> pipeline;
};

/// A logical device, with its memory, its pipelines and its one VkQueue. It must be in a shared_ptr. Any
/// thread may call.
class VulkanContext : public std::enable_shared_from_this<VulkanContext> {
 public:
  /// The most buffers that one submission binds.
  static constexpr std::uint32_t most_descriptors = 512;

  explicit VulkanContext(VulkanAdapter adapter);

  [[nodiscard]] const VulkanAdapter& adapter() const { return adapter_; }
  [[nodiscard]] const VulkanObject<VkDevice>& device() const { return device_; }

  /// Throws Unsupported if the numbers are beyond the device's limits.
  [[nodiscard]] VulkanPipeline build(const Spirv& shader, std::uint32_t buffers, std::uint32_t scalars) const;

  /// The memory has the first set of properties that any type has.
  [[nodiscard]] VulkanBlock allocate(std::size_t bytes,
                                     std::initializer_list<VkMemoryPropertyFlags> choices) const;
  /// Device-local, and with whatever it held before. Allocating is slow, so blocks are used again.
  std::unique_ptr<VulkanMemory> acquire(std::size_t bytes);

  void submit(VkCommandBuffer commands, VkFence fence);

 private:
  VulkanBlock spare_or_new(std::size_t capacity);
  void release(const VulkanBlock& block);

  VulkanAdapter adapter_;
  VulkanObject<VkDevice> device_;
  std::mutex queue_mutex_;
  VkQueue queue_ = nullptr;
  std::mutex spare_mutex_;
  std::multimap<std::size_t, VulkanBlock> spare_;
};

}  // namespace ulpscope::backends
