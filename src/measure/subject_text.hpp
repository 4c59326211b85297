#pragma once

#include <vector>

#include "core/builtins.hpp"
#include "ir/builder.hpp"

namespace ulpscope::measure {

/// The bytes that hold any one of the function's results.
unsigned stored_bytes(const Function& function, const Format& format);

/// One call in a language of the C family or GLSL. `$N$` stands for the bits of the arguments lane by lane,
/// and then of each output's lanes.
struct CallText {
  std::string preamble;
  std::string statements;
};

CallText call_text(const Builtin& builtin, unsigned width, std::size_t lanes);

/// For each output, its bits in each lane.
using TracedOutputs = std::vector<std::vector<ir::Traced::U64>>;

/// Calls the built-in once at this width. `lanes` holds each lane's arguments. A geometric function has one
/// lane, whose arguments are the elements of its vectors.
TracedOutputs trace_call(ir::Builder& kernel, const Builtin& builtin, unsigned width,
                         const std::vector<std::vector<ir::Traced::U64>>& lanes);

/// The lanes of the output whose number the kernel is given.
std::vector<ir::Traced::U64> chosen_output(const TracedOutputs& outputs, ir::Traced::U64 number);

}  // namespace ulpscope::measure
