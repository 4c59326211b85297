#pragma once

#include <vector>

#include "check/targets.hpp"
#include "check/venue.hpp"

namespace ulpscope::check {

/// find_targets() for a device. The compiler is asked which type and width each function of a --source has,
/// and whether the file defines it. Throws InputError if that contradicts the request.
std::vector<Target> targets_on(const Venue& venue, const Request& request, const spec::Book& book);

}  // namespace ulpscope::check
