#pragma once

#include <climits>
#include <memory>
#include <span>
#include <string>

#include "core/builtins.hpp"
#include "measure/judge/records.hpp"
#include "runtime/device.hpp"

namespace ulpscope::measure {

/// The code under test.
struct Subject {
  Builtin builtin;               ///< Its flags are all that the compiler gets.
  runtime::HostFunction native;  ///< For the host.
  bool spares_compiler = false;  ///< The code around it is to be short, even if that makes it slower.
};

/// Throws Unsupported if the device lacks the built-in.
Subject subject_on(const runtime::Device& device, Builtin builtin, const Names& flags = {});

/// Whether the language has the built-in at this vector width. A geometric function's width is its length.
bool has_width(const Builtin& builtin, unsigned width);

/// The threads in a group of a subject's kernel on this device.
unsigned group_size_on(const runtime::Device& device, unsigned most_threads = UINT_MAX);

/// With the built-in's flags and names.
runtime::Kernel kernel_calling(const Builtin& builtin, ir::Kernel code);

/// Makes each tile's inputs, stores all outputs of each call, and counts the work-items that ran to their
/// end.
runtime::Kernel subject_kernel(const Subject& subject, unsigned width, const Drawing& drawing,
                               unsigned group_size);

}  // namespace ulpscope::measure
