#pragma once

#include <algorithm>
#include <bit>
#include <string>

#include "core/error.hpp"
#include "runtime/device.hpp"

namespace ulpscope::runtime {

/// A kernel that needs many registers may allow fewer threads in a group than its device does.
class GroupTooLarge : public DeviceError {
 public:
  GroupTooLarge(const std::string& message, unsigned most) : DeviceError(message), limit(most) {}

  unsigned limit;
};

/// The most threads that our kernels put in a group on this device. It is a power of two.
inline unsigned largest_group_on(const Device& device) {
  return std::bit_floor(std::min(256U, device.info().max_group_size));
}

/// Gives work(most_threads), which compiles kernels. It starts again with fewer threads until they all fit.
template <class Work>
auto with_fitting_groups(const Device& device, const Work& work) {
  for (unsigned threads = largest_group_on(device);;) {
    try {
      return work(threads);
    } catch (const GroupTooLarge& refusal) {
      if (refusal.limit == 0 || refusal.limit >= threads) throw;
      threads = std::bit_floor(refusal.limit);
    }
  }
}

}  // namespace ulpscope::runtime
