#include "backends/registry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "backends/vulkan/f64_probe.hpp"
#include "backends/vulkan/glsl_compiler.hpp"
#include "backends/vulkan/queue.hpp"
#include "backends/vulkan/shader.hpp"
#include "ir/dialect.hpp"
#include "os/float_environment.hpp"

namespace ulpscope::backends {
namespace {

class VulkanDevice : public runtime::Device {
 public:
  explicit VulkanDevice(VulkanAdapter adapter) : Device(adapter.info), adapter_(std::move(adapter)) {}

  [[nodiscard]] std::string compiler() const override { return glslang_version(); }

  void start() override { queue_at(0); }

  /// Vulkan promises f64 no more than the precision of f32, so only a trial can tell.
  std::string f64_shortfall() override {
    if (!info().has_f64 || !info().has_u64) return Device::f64_shortfall();
    const std::scoped_lock lock(probing_);
    if (!shortfall_) shortfall_ = probe_f64(*this);
    return *shortfall_;
  }

  [[nodiscard]] std::string source(const runtime::Kernel& kernel) const override {
    return ir::emit_source(kernel.code, info().has_u64 ? ir::glsl_dialect() : ir::glsl_dialect_without_u64());
  }

  std::unique_ptr<runtime::Memory> allocate(std::span<std::byte> host) override {
    return context()->acquire(host.size());
  }

  runtime::Queue& queue_at(unsigned index) override {
    std::call_once(is_made_.at(index), [&] { queues_.at(index) = std::make_unique<VulkanQueue>(context()); });
    return *queues_.at(index);
  }

 protected:
  std::shared_ptr<runtime::Program> compile(const runtime::Kernel& kernel,
                                            const std::string& source) override {
    const DefaultFloatEnvironment environment;
    std::uint32_t buffers = 0;
    std::uint32_t scalars = 0;
    std::size_t shared_bytes = 0;
    for (const ir::Slot& slot : kernel.code.slots) {
      if (slot.storage == ir::Storage::shared) {
        shared_bytes += std::size_t{slot.length} * static_cast<std::size_t>(ir::bit_width(slot.type) / 8);
      } else {
        ++(slot.storage == ir::Storage::scalar ? scalars : buffers);
      }
    }
    const std::uint32_t most_shared = adapter_.limits.maxComputeSharedMemorySize;
    if (kernel.code.group_size > info().max_group_size || shared_bytes > most_shared) {
      throw Unsupported(fmt::format("a group on {} has at most {} threads and {} shared bytes, not {} and {}",
                                    info().id(), info().max_group_size, most_shared, kernel.code.group_size,
                                    shared_bytes));
    }
    const Spirv shader = build_shader(kernel, source, adapter_);
    return std::make_shared<VulkanPipeline>(context()->build(shader, buffers, scalars));
  }

 private:
  const std::shared_ptr<VulkanContext>& context() {
    const std::scoped_lock lock(starting_);
    if (!context_) {
      const DefaultFloatEnvironment environment;
      context_ = std::make_shared<VulkanContext>(adapter_);
    }
    return context_;
  }

  VulkanAdapter adapter_;
  std::mutex starting_;
  std::shared_ptr<VulkanContext> context_;
  std::array<std::once_flag, runtime::most_queues> is_made_;
  std::array<std::unique_ptr<VulkanQueue>, runtime::most_queues> queues_;
  std::mutex probing_;
  std::optional<std::string> shortfall_;
};

}  // namespace

Devices find_vulkan_devices() {
  const DefaultFloatEnvironment environment;
  auto [usable, refused] = vulkan_adapters();
  if (usable.empty()) throw Unsupported(reasons_of(refused));
  Devices devices;
  for (VulkanAdapter& adapter : usable) devices.push_back(std::make_shared<VulkanDevice>(std::move(adapter)));
  return devices;
}

std::vector<RefusedDevice> refused_vulkan_devices() {
  const DefaultFloatEnvironment environment;
  return vulkan_adapters().refused;
}

}  // namespace ulpscope::backends
