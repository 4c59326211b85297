#pragma once

#include <memory>
#include <span>
#include <vector>

#include <functional>
#include "measure/findings.hpp"
#include "measure/subject.hpp"

namespace ulpscope::measure {

/// A subject's first calls serve the guards, which do not judge it. One that keeps state, such as a table
/// that it fills lazily, may go wrong only then. So those calls are made again, and compared.
class EarlyCalls {
 public:
  /// Has a host function keep its first calls from now on.
  EarlyCalls(Subject& subject, unsigned width);

  /// Both results of each call that now gives another, and has not been told before. A user's kernel is
  /// tried once, in a program of its own, on some of the `inputs`.
  std::vector<Sample> varying(const std::shared_ptr<runtime::Device>& device,
                              const std::function<std::vector<Inputs>()>& inputs);

 private:
  struct Call;
  struct Log;

  void compare(const Function& output, const Inputs& inputs, Bits early, Bits late);
  void repeat(const Call& call);
  void try_kernel(const std::shared_ptr<runtime::Device>& device, const std::vector<Inputs>& inputs);

  Subject subject_;
  unsigned width_;
  std::shared_ptr<Log> log_;
  bool has_tried_kernel_ = false;
  std::vector<Sample> found_;
};

}  // namespace ulpscope::measure
