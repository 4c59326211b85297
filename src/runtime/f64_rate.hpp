#pragma once

#include "runtime/device.hpp"

namespace ulpscope::runtime {

/// Fused f64 operations a second, from launches of a few milliseconds. Throws DeviceError.
double time_f64(Device& device);

}  // namespace ulpscope::runtime
