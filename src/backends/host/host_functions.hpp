#pragma once

#include "runtime/device.hpp"

namespace ulpscope::backends {

/// An operator, a comparison or a classification, which C has no function for. Empty for anything else.
runtime::HostFunction compiled_operation(const Builtin& builtin);

/// SLEEF returns two outputs in a struct.
bool returns_a_pair(const Builtin& builtin);

/// Calls `symbol` with the signature that C gives the built-in.
runtime::HostFunction library_function(const Builtin& builtin, void* symbol);

}  // namespace ulpscope::backends
