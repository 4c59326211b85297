#pragma once

#include <climits>
#include <memory>
#include <span>
#include <string>

#include "core/builtins.hpp"
#include "measure/judge/records.hpp"
#include "runtime/device.hpp"

namespace ulpscope::measure {

/// No work-item takes more inputs than this. llvmpipe ends its loops after 65,535 turns in all, and those of
/// the subject count too.
inline constexpr std::uint32_t most_turns = 8192;

/// The code under test.
struct Subject {
  Builtin builtin;               ///< Its flags are all that the compiler gets.
  runtime::HostFunction native;  ///< For the host.
  bool spares_compiler = false;  ///< The code around it is to be short, even if that makes it slower.
  /// Another of the same function and type, with one width. A sweep counts where their results differ.
  std::shared_ptr<const Subject> compared;
};

/// Throws Unsupported if the device lacks the built-in.
Subject subject_on(const runtime::Device& device, Builtin builtin, const Names& flags = {});

/// Whether the language has the built-in at this vector width. A geometric function's width is its length.
bool has_width(const Builtin& builtin, unsigned width);

/// The threads in a group of a subject's kernel on this device.
unsigned group_size_on(const runtime::Device& device, unsigned most_threads = UINT_MAX);

/// With the built-in's flags and names.
runtime::Kernel kernel_calling(const Builtin& builtin, ir::Kernel code);

/// As the step of a tile's first argument, it has a vector kernel read its inputs from the words that follow
/// the tile. That saves compiling a second kernel for a list.
inline constexpr std::uint64_t listed_step = UINT64_MAX;

/// This many consecutive inputs of a tile share a lane, so that neighbouring threads store side by side.
inline constexpr std::uint32_t lane_run = 32;

/// Makes each tile's inputs, stores all outputs of each call, and counts the work-items that ran to their
/// end.
runtime::Kernel subject_kernel(const Subject& subject, unsigned width, const Drawing& drawing,
                               unsigned group_size, std::uint32_t turns = most_turns);

}  // namespace ulpscope::measure
