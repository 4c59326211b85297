#pragma once

#include "runtime/device.hpp"

namespace ulpscope::backends {

/// The address of the symbol in OwnCode::library. Throws InputError with the loader's message.
void* library_symbol(const OwnCode& own);

/// The path of the file that the loader finds for OwnCode::library.
std::string library_path(const OwnCode& own);

/// A user's own subject on the host: from a shared library, or built by the system's compiler. Throws
/// Unsupported, or DeviceError with the compiler's message.
runtime::HostFunction own_function(const Builtin& builtin);

}  // namespace ulpscope::backends
