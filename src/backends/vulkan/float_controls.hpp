#pragma once

#include <cstdint>
#include <set>
#include <utility>

#include "core/names.hpp"

namespace ulpscope::backends {

struct SpirvModule;

/// SPIR-V's floating-point execution modes, in the order of their numbers.
enum class FloatMode : std::uint8_t {
  keep_subnormals,
  flush_subnormals,
  keep_special_values,
  round_to_nearest,
  round_toward_zero,
};

/// Modes, each with the width in bits of a type that it holds for.
using FloatControls = std::set<std::pair<FloatMode, unsigned>>;

/// The flag for as much of IEEE 754 as the device offers.
inline constexpr std::string_view vulkan_ieee_flag = "ieee";

/// What flags such as `DenormPreserve` and `ieee` choose among the offered controls. A mode that is named
/// must be offered for every width in `needed`, or this throws Unsupported. Throws InputError for an unknown
/// flag, or two that contradict each other.
FloatControls chosen_controls(const Names& flags, const FloatControls& offered,
                              const std::set<unsigned>& needed);

/// The widths of the module's floating-point types.
std::set<unsigned> float_widths(const SpirvModule& module);

/// Declares the controls for the module's entry point.
void declare_controls(SpirvModule& module, const FloatControls& controls);

}  // namespace ulpscope::backends
