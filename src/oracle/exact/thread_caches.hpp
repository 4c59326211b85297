#pragma once

namespace ulpscope::oracle {

/// MPFR and Arb keep constants for each thread. After this call, they are freed when the thread ends.
void free_caches_with_thread();

}  // namespace ulpscope::oracle
