#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "backends/modules/entry.hpp"
#include "runtime/device.hpp"

namespace ulpscope::backends {

/// NVRTC or hiprtc. Their entry points differ only in how their names start.
struct RunTimeCompiler {
  using Handle = void*;

  /// The two functions that read one product of a program, such as its log.
  struct Product {
    Entry<Handle, std::size_t*> size;
    Entry<Handle, char*> read;
  };

  /// `product("PTX")` is nvrtcGetPTXSize and nvrtcGetPTX.
  [[nodiscard]] Product product(const std::string& what) const {
    return {{library, symbol("Get" + what + "Size")}, {library, symbol("Get" + what)}};
  }
  [[nodiscard]] std::string symbol(const std::string& entry) const { return lower_case(name) + entry; }

  /// Gives the product that has this name. Throws DeviceError with the compiler's log.
  [[nodiscard]] std::string compile(const std::string& source, const Names& options,
                                    const std::string& output) const;

  std::string name;
  runtime::SharedLibrary library;
  Entry<int*, int*> version{library, symbol("Version")};
  Entry<Handle*, const char*, const char*, int, const char**, const char**> create_program{
      library, symbol("CreateProgram")};
  Entry<Handle*> destroy_program{library, symbol("DestroyProgram")};
  Entry<Handle, int, const char**> compile_program{library, symbol("CompileProgram")};
};

/// Throws Unsupported if the log says that this compiler does not know the built-in that the kernel measures.
void check_knows_builtin(const std::string& compiler, const runtime::Kernel& kernel, const std::string& log);

/// A toolkit's folder, as an environment variable names it.
struct NamedToolkit {
  std::string variable;
  std::filesystem::path root;
};

/// The toolkits named by those of the variables that are set.
std::vector<NamedToolkit> named_toolkits(const Names& variables);

}  // namespace ulpscope::backends
