#include "backends/vulkan/shader.hpp"

#include <fmt/format.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "backends/vulkan/glsl_compiler.hpp"
#include "backends/vulkan/spirv_module.hpp"
#include "backends/vulkan/spirv_subject.hpp"

namespace ulpscope::backends {
namespace {

bool has_own_arithmetic(const ir::Kernel& kernel) {
  return std::ranges::any_of(kernel.body,
                             [](const ir::Instruction& each) { return ir::is_float(each.type); });
}

/// Older versions of glslang leave `precise` off fma, and a driver may then split it.
void keep_fma_whole(SpirvModule& module) {
  std::set<std::uint32_t> marked;
  std::vector<SpirvInstruction> decorations;
  for (const auto& [op, operands] : module.instructions) {
    if (op == SpvOpDecorate && operands[1] == SpvDecorationNoContraction) marked.insert(operands[0]);
    if (op == SpvOpExtInst && operands[3] == GLSLstd450Fma && !marked.contains(operands[1]))
      decorations.push_back({SpvOpDecorate, {operands[1], SpvDecorationNoContraction}});
  }
  module.decorate(decorations);
}

/// A driver need not survive a shader that uses what it lacks.
void check_capabilities(const SpirvModule& module, const VulkanAdapter& adapter) {
  for (const auto& [op, operands] : module.instructions) {
    if (op != SpvOpCapability) continue;
    const auto require = [&, capability = operands[0]](SpvCapability wanted, bool has, const char* what) {
      if (capability == wanted && !has)
        throw Unsupported(fmt::format("{} has no {}", adapter.info.id(), what));
    };
    require(SpvCapabilityFloat16, adapter.has_f16, "f16");
    require(SpvCapabilityFloat64, adapter.info.has_f64, "f64");
    require(SpvCapabilityInt64, adapter.info.has_u64, "64-bit integers");
    require(SpvCapabilityInt16, adapter.has_int16, "16-bit integers");
  }
}

}  // namespace

Spirv build_shader(const runtime::Kernel& kernel, const std::string& source, const VulkanAdapter& adapter) {
  Names modes = kernel.flags;
  std::erase_if(modes, is_macro_flag);
  SpirvModule module(link_subject(compile_glsl(source, kernel.flags), source));
  check_capabilities(module, adapter);
  if (has_own_arithmetic(kernel.code)) {
    modes.emplace_back(vulkan_ieee_flag);
    keep_fma_whole(module);
  }
  declare_controls(module, chosen_controls(modes, adapter.float_controls, float_widths(module)));
  Spirv binary = module.binary();
  // A driver may also crash on invalid SPIR-V, which a user's function can lead to.
  if (!kernel.code.definitions.empty()) validate_spirv(binary, "vulkan1.2");
  return binary;
}

}  // namespace ulpscope::backends
