#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <string>

#include "core/names.hpp"

namespace ulpscope {

/// A user's own subject: an expression, a source file, a shared library, or a function in this process.
struct OwnCode {
  std::string expression;  ///< Of x, y, z and w. It may call what the source defines.
  std::string source_path;
  std::string source;  ///< The file's bytes.
  std::string library;
  std::string symbol;  ///< In the source or the library. Empty beside an expression.
  Names flags;         ///< The user's, for the host's compiler.
  /// A runtime::HostFunction.
  std::function<void(std::span<const std::byte* const>, std::span<std::byte* const>, std::size_t)> callable;
};

}  // namespace ulpscope
