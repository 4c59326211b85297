#pragma once

#include "subject/subject.hpp"

namespace ulpscope::subject {

/// Subject::lane_run() of a kernel. It lets neighbouring threads store side by side.
inline constexpr std::uint32_t kernel_lane_run = 32;

/// Makes each tile's inputs, stores all outputs of each call, and counts the work-items that ran to their
/// end. No work-item takes more than `turns` inputs of a tile.
runtime::KernelPointer subject_kernel(const Subject& subject, const judge::InputMode& mode,
                                      unsigned group_size, std::uint32_t turns);

}  // namespace ulpscope::subject
