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

/// No work-item takes more inputs than this. llvmpipe ends its loops after 65,535 turns in all, and those of
/// the subject count too.
inline constexpr std::uint32_t most_turns = 8192;

/// The most threads that our kernels put in a group on this device. It is a power of two.
inline unsigned largest_group_on(const Device& device) {
  return std::bit_floor(std::min(256U, device.info().max_group_size));
}

/// The threads that suit a kernel which takes one input after another. On a CPU, one plain loop is what a
/// compiler vectorises best. A shader is vectorised across threads only.
inline unsigned group_size_on(const Device& device) {
  return device.info().is_gpu || device.info().language == Language::glsl ? largest_group_on(device) : 1;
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
