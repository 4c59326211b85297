#pragma once

#include <memory>

#include "api/graph.hpp"
#include "runtime/task_graph.hpp"

namespace ulpscope::detail {

/// The task as this device runs it. Throws Unsupported if the device lacks one of its types or built-ins.
std::shared_ptr<runtime::Task> lower(const Recording& recording,
                                     const std::shared_ptr<runtime::Device>& device, unsigned most_threads);

}  // namespace ulpscope::detail
