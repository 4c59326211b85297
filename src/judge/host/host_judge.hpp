#pragma once

#include <string_view>
#include <vector>

#include "judge/host/host_block.hpp"
#include "runtime/device.hpp"

namespace ulpscope::judge {

struct InstructionSet {
  std::string_view name;
  BlockLoops loops;
};

/// The instruction sets that this processor runs, fastest first. The last is "portable".
std::vector<InstructionSet> instruction_sets();

/// The judge as a kernel for the host, with the same arguments as trace_judge() gives it.
runtime::Kernel host_judge(const JudgeConfig& config, const InstructionSet& instructions);

}  // namespace ulpscope::judge
