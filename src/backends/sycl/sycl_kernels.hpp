#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <vector>

#include "backends/sycl/sycl_compiler.hpp"
#include "runtime/device.hpp"

namespace ulpscope::backends {

/// Submits one kernel to a sycl::queue.
using SyclLauncher = void(void* queue, std::size_t groups, const std::uint64_t* arguments);

/// Builds kernels many to a library, since reading SYCL's headers costs as much as fifty kernels do. The
/// cache records each kernel's library, so a later run finds any kernel whatever it was built beside.
class SyclKernels {
 public:
  explicit SyclKernels(SyclCompiler compiler) : compiler_(std::move(compiler)) {}

  [[nodiscard]] const SyclCompiler& compiler() const { return compiler_; }

  void expect(std::span<const runtime::KernelPointer> kernels);

  /// If it has to build the kernel, it also builds those expected next. Throws DeviceError.
  SyclLauncher* launcher_of(const runtime::Kernel& kernel);

 private:
  struct Unit {
    runtime::Kernel kernel;  ///< Under a name of its own: SYCL finds kernels by name, among all libraries.
    CacheKey key;
    Cache cache;
  };
  using Batch = std::vector<Unit>;

  [[nodiscard]] Unit unit_of(runtime::Kernel kernel) const;
  /// Null unless it is loaded or in the cache.
  SyclLauncher* find(const Unit& unit);
  std::vector<Batch> batches_from(const Unit& wanted);
  /// Gives the log of the first batch if it failed, and otherwise nothing.
  std::string build(const std::vector<Batch>& batches);

  static constexpr std::size_t largest_batch = 96;

  SyclCompiler compiler_;
  std::mutex mutex_;
  std::deque<Unit> expected_;
  std::set<std::string> announced_;  ///< The names of all that were ever expected.
  std::size_t batch_size_ = largest_batch;
  std::map<std::string, runtime::SharedLibrary> libraries_;  ///< By the digest of their bytes.
  std::map<std::string, SyclLauncher*> launchers_;
};

}  // namespace ulpscope::backends
