#pragma once

#include "ir/builder.hpp"
#include "judge/inputs.hpp"

namespace ulpscope::subject {

/// arguments_at() in OpenCL C, through functions that are not inlined. Drawing the arguments of every lane in
/// place takes a compiler longer than most built-ins do.
judge::Arguments<ir::Traced::U64> arguments_by_call(ir::Builder& kernel, const judge::InputMode& input_mode,
                                                    const judge::StripeOf<ir::Traced::U64>& stripe,
                                                    ir::Traced::U64 index, ir::Traced::U64 seed);

}  // namespace ulpscope::subject
