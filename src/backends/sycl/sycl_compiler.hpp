#pragma once

#include <filesystem>
#include <string>

#include "os/cache.hpp"
#include "runtime/shared_library.hpp"

namespace ulpscope::backends {

/// Names the SYCL compiler, in place of the first on the PATH.
inline constexpr const char* sycl_compiler_variable = "ULPSCOPE_SYCL_COMPILER";

/// The user's SYCL compiler: icpx, DPC++'s clang++ or AdaptiveCpp's acpp.
class SyclCompiler {
 public:
  /// Throws Unsupported, with what to install, if there is none.
  static SyclCompiler find();

  /// Its name and version, and the options that it always gets.
  [[nodiscard]] std::string description() const;

  /// All that the library built from this source depends on.
  [[nodiscard]] CacheKey key_of(const std::string& source, const Names& flags) const;

  /// The bytes of a shared library. Throws DeviceError with the compiler's log.
  [[nodiscard]] std::string build(const std::string& source, const Names& flags) const;

 private:
  explicit SyclCompiler(std::filesystem::path program);

  std::filesystem::path program_;
  std::string version_;
  Names code_options_;  ///< Those that can change a result. The user's flags follow them.
  Names build_options_;
  CacheKey identity_{"sycl"};
};

/// Throws DeviceError.
runtime::SharedLibrary load_built_library(const std::string& bytes);

}  // namespace ulpscope::backends
