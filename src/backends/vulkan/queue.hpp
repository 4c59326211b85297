#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "backends/vulkan/context.hpp"

namespace ulpscope::backends {

/// Commands gather in one buffer, which is submitted only when the host needs a result. So an upload has read
/// its bytes when it returns, but only this queue is sure to see them before finish().
class VulkanQueue : public runtime::Queue {
 public:
  explicit VulkanQueue(std::shared_ptr<VulkanContext> context);

  void upload(runtime::Memory& memory, std::span<const std::byte> bytes) override;
  void download(runtime::Memory& memory, std::span<std::byte> bytes) override;
  void launch(runtime::Program& program, std::uint32_t groups,
              std::span<const runtime::Argument> arguments) override;
  void finish() override;

 private:
  /// The offset of that much room in the staging buffer.
  std::size_t stage(std::size_t bytes);
  VkDescriptorSet bind(const VulkanPipeline& pipeline, std::span<const VulkanMemory* const> buffers);
  /// The command buffer, ready for a command that sees all earlier ones' writes.
  VkCommandBuffer next_command();
  /// The memory's buffer, for the next command.
  VkBuffer use(const runtime::Memory& memory);
  void submit();

  std::shared_ptr<VulkanContext> context_;
  VkDevice device_;
  VulkanObject<VkCommandPool> command_pool_;
  VkCommandBuffer commands_ = nullptr;
  VulkanObject<VkFence> fence_;
  VulkanObject<VkDescriptorPool> descriptor_pool_;
  VulkanBlock staging_;
  std::byte* staged_ = nullptr;

  std::mutex mutex_;  ///< A trial of f64 may come from another thread during a sweep.
  bool is_recording_ = false;
  std::size_t staged_bytes_ = 0;
  std::uint32_t descriptors_ = 0;
  /// Commands that are not yet submitted name these.
  std::vector<std::shared_ptr<void>> in_use_;
};

}  // namespace ulpscope::backends
