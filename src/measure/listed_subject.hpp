#pragma once

#include <memory>
#include <span>
#include <vector>

#include "measure/kernels.hpp"
#include "measure/subject.hpp"
#include "runtime/task_graph.hpp"

namespace ulpscope::measure {

/// Runs one output of a subject on lists of inputs. A slot of the list is one lane of one call.
class ListedSubject {
 public:
  ListedSubject(const std::shared_ptr<runtime::Device>& device, const Subject& subject, unsigned width,
                std::size_t output, std::size_t most_slots);

  /// Takes the arguments of each slot in turn, for at least one slot. A result that the kernel leaves
  /// unwritten is the filling. The results are valid until the next run.
  std::span<const Bits> run(std::span<const Bits> arguments, Bits filling = 0);

 private:
  std::size_t arity_;
  KernelPointer kernel_;
  std::size_t group_slots_;
  std::shared_ptr<runtime::Buffer> list_;
  std::shared_ptr<runtime::Buffer> results_;
  std::shared_ptr<runtime::Task> task_;
  runtime::Plan plan_;
};

/// Takes its inputs from a list.
runtime::Kernel listed_kernel(const Subject& subject, unsigned width, unsigned group_size);

/// That kernel, in groups as large as it allows on this device. Throws Unsupported or DeviceError.
KernelPointer compile_listed_kernel(runtime::Device& device, const Subject& subject, unsigned width);

/// One output of the subject for each call, each of which has all the lanes of a vector to itself. The lane
/// that is reported turns with the call's place in the list. Throws DeviceError if the kernel leaves any
/// unwritten.
std::vector<Bits> run_subject_on(const std::shared_ptr<runtime::Device>& device, const Subject& subject,
                                 unsigned width, std::size_t output, std::span<const Inputs> calls);

}  // namespace ulpscope::measure
