#pragma once

#include <vector>

#include "check/device_choice.hpp"
#include "check/targets.hpp"

namespace ulpscope::check {

/// find_targets() for a device. The compiler is asked which type and width each function of a --source has,
/// and whether the file defines it. Throws InputError if that contradicts the request.
std::vector<Target> targets_on(const DeviceChoice& choice, const Request& request, const spec::Book& book);

}  // namespace ulpscope::check
