#include "backends/vulkan/float_controls.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "backends/vulkan/spirv_module.hpp"

namespace ulpscope::backends {
namespace {

const Names& mode_names() {
  static const Names names{"DenormPreserve", "DenormFlushToZero", "SignedZeroInfNanPreserve",
                           "RoundingModeRTE", "RoundingModeRTZ"};
  return names;
}

const std::string& name_of(FloatMode mode) { return mode_names().at(static_cast<std::size_t>(mode)); }

FloatMode mode_named(const std::string& flag) {
  const auto found = std::ranges::find(mode_names(), flag);
  if (found != mode_names().end()) return static_cast<FloatMode>(found - mode_names().begin());
  throw InputError(fmt::format("unknown Vulkan flag '{}'; choose from {}, {} and -DNAME[=VALUE]", flag,
                               fmt::join(mode_names(), ", "), vulkan_ieee_flag));
}

}  // namespace

FloatControls chosen_controls(const Names& flags, const FloatControls& offered,
                              const std::set<unsigned>& needed) {
  using enum FloatMode;
  std::set<FloatMode> modes;
  for (const std::string& flag : flags) {
    if (flag == vulkan_ieee_flag) continue;
    const FloatMode mode = mode_named(flag);
    for (const unsigned width : needed) {
      if (!offered.contains({mode, width}))
        throw Unsupported(fmt::format("the device does not offer {} in f{}", flag, width));
    }
    modes.insert(mode);
  }
  const bool wants_ieee = std::ranges::count(flags, vulkan_ieee_flag) > 0;
  if (wants_ieee) modes.insert(keep_special_values);
  for (const auto& [usual, other] :
       {std::pair{keep_subnormals, flush_subnormals}, {round_to_nearest, round_toward_zero}}) {
    if (modes.contains(usual) && modes.contains(other))
      throw InputError(fmt::format("give only one of {} and {}", name_of(usual), name_of(other)));
    if (wants_ieee && !modes.contains(other)) modes.insert(usual);
  }
  FloatControls chosen = offered;
  std::erase_if(chosen, [&](const auto& control) { return !modes.contains(control.first); });
  return chosen;
}

std::set<unsigned> float_widths(const SpirvModule& module) {
  std::set<unsigned> widths;
  for (const SpirvInstruction& instruction : module.instructions) {
    if (instruction.op == SpvOpTypeFloat) widths.insert(instruction.operands.at(1));
  }
  return widths;
}

void declare_controls(SpirvModule& module, const FloatControls& controls) {
  const std::uint32_t entry = module.first(SpvOpEntryPoint).operands.at(1);
  for (const auto& [mode, width] : controls) {
    const auto number = static_cast<std::uint32_t>(mode);
    module.declare({SpvOpCapability, {SpvCapabilityDenormPreserve + number}});
    module.declare({SpvOpExecutionMode, {entry, SpvExecutionModeDenormPreserve + number, width}});
  }
}

}  // namespace ulpscope::backends
