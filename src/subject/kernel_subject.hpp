#pragma once

#include <map>
#include <mutex>

#include "runtime/group_limit.hpp"
#include "subject/subject.hpp"

namespace ulpscope::subject {

/// A built-in, or a user's source, inside a kernel that makes its inputs and stores its results.
class KernelSubject : public Subject {
 public:
  using Subject::Subject;

  std::unique_ptr<Caller> caller(const judge::InputMode& mode) override;
  std::vector<runtime::KernelPointer> kernels(const judge::InputMode& mode) override;
  void compile(const judge::InputMode& mode) override { compiled(mode); }
  [[nodiscard]] std::uint32_t lane_run() const override;
  bool shorten_loops() override;
  /// Tries a user's source once, in a freshly built program.
  std::vector<UnstableResult> unstable_results(const std::function<std::vector<Inputs>()>& inputs) override;

 private:
  struct Compiled {
    runtime::KernelPointer kernel;
    std::shared_ptr<runtime::Program> program;  ///< Null until it is needed.
  };
  class Launcher;

  Compiled traced(const judge::InputMode& mode);
  Compiled compiled(const judge::InputMode& mode);

  std::mutex mutex_;
  std::map<judge::InputMode, Compiled> by_mode_;
  std::uint32_t turns_ = runtime::most_turns;
  bool has_tried_first_calls_ = false;
};

}  // namespace ulpscope::subject
