#include "backends/modules/rtc.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <functional>
#include <memory>

namespace ulpscope::backends {

std::string RunTimeCompiler::compile(const std::string& source, const Names& options,
                                     const std::string& output) const {
  Handle handle = nullptr;
  int status = create_program(&handle, source.c_str(), "kernel.cu", 0, nullptr, nullptr);
  if (status != 0) throw DeviceError(fmt::format("{} could not load a program: error {}", name, status));
  const std::unique_ptr<void, std::function<void(Handle)>> program(
      handle, [this](Handle owned) { destroy_program(&owned); });
  const auto read = [&](const std::string& what) {
    const Product wanted = product(what);
    std::size_t size = 0;
    wanted.size(handle, &size);
    std::string bytes(size, '\0');
    wanted.read(handle, bytes.data());
    return bytes;
  };

  std::vector<const char*> pointers;
  for (const std::string& option : options) pointers.push_back(option.c_str());
  status = compile_program(handle, static_cast<int>(pointers.size()), pointers.data());
  if (status == 0) return read(output);
  const std::string log = read("ProgramLog");
  throw DeviceError(fmt::format("{} could not compile a kernel: error {}\n{}", name, status,
                                log.substr(0, log.find('\0'))));
}

void check_knows_builtin(const std::string& compiler, const runtime::Kernel& kernel, const std::string& log) {
  for (const std::string& name : kernel.builtins) {
    if (log.find(fmt::format("identifier \"{}\" is undefined", name)) != std::string::npos ||
        log.find(fmt::format("undeclared identifier '{}'", name)) != std::string::npos)
      throw Unsupported(fmt::format("{} has no {}", compiler, name));
  }
}

std::vector<NamedToolkit> named_toolkits(const Names& variables) {
  std::vector<NamedToolkit> toolkits;
  for (const std::string& variable : variables) {
    const char* root = std::getenv(variable.c_str());
    if (root != nullptr && *root != '\0') toolkits.push_back({variable, root});
  }
  return toolkits;
}

}  // namespace ulpscope::backends
