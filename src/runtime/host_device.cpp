#include "runtime/host_device.hpp"

#include "os/parallel.hpp"

namespace ulpscope::runtime {
namespace {

struct HostMemory : Memory {
  std::byte* bytes = nullptr;
};

struct HostProgram : Program {
  decltype(Kernel::native) run;
};

}  // namespace

HostFunction HostDevice::resolve(const Builtin& builtin) const {
  throw Unsupported("the host has no " + builtin.name);
}

std::unique_ptr<Memory> HostDevice::allocate(std::span<std::byte> host) {
  auto memory = std::make_unique<HostMemory>();
  memory->bytes = host.data();
  return memory;
}

std::shared_ptr<Program> HostDevice::compile(const Kernel& kernel, const std::string& /*source*/) {
  if (!kernel.native) throw Unsupported("the kernel '" + kernel.code.name + "' has no form for the host");
  auto program = std::make_shared<HostProgram>();
  program->run = kernel.native;
  return program;
}

void HostDevice::launch(Program& program, std::uint32_t groups, std::span<const Argument> arguments) {
  std::vector<HostArgument> values;
  for (const Argument& argument : arguments) {
    Memory* const* memory = std::get_if<Memory*>(&argument);
    values.push_back(memory != nullptr ? HostArgument{.bytes = static_cast<HostMemory*>(*memory)->bytes}
                                       : HostArgument{.scalar = std::get<std::uint64_t>(argument)});
  }
  const auto& run = static_cast<HostProgram&>(program).run;
  parallel_for(groups, [&](std::size_t group) { run(values, static_cast<std::uint32_t>(group)); });
}

}  // namespace ulpscope::runtime
