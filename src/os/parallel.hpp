#pragma once

#include <cstddef>
#include <functional>

namespace ulpscope {

/// The cores that this process may use, unless set_thread_count() chose otherwise.
unsigned thread_count();

/// Zero restores the default.
void set_thread_count(unsigned count);

/// Calls body(0) to body(count - 1) on all threads, each under the default floating-point environment.
/// Calls may nest or overlap. The first exception is rethrown once the running calls have ended.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

}  // namespace ulpscope
