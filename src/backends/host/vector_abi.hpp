#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/device.hpp"

namespace ulpscope::backends {

/// What a symbol's name says of how to call it: `expf`, `_ZGVdN8v_expf`, `Sleef_expf8_u10avx2`.
struct NamedSignature {
  std::optional<Format> format;
  std::optional<unsigned> width;
  std::string parameters;  ///< The vector ABI's letters, with an M first for a masked call. Empty if unsaid.
  Names instructions;      ///< What the processor needs, as /proc/cpuinfo calls it.
  const Function* function = nullptr;
  std::string claimed_ulp;  ///< The bound in a name of SLEEF's.
};

NamedSignature signature_in_name(std::string_view symbol);

/// Throws Unsupported if the processor lacks any.
void require_instructions(const Names& instructions, std::string_view symbol);

/// Calls `symbol` with each argument in one vector register, and finds the result in another. Throws
/// Unsupported if the function or the processor does not allow that.
runtime::HostFunction vector_function(const Builtin& builtin, unsigned width, void* symbol);

}  // namespace ulpscope::backends
