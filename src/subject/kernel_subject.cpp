#include "subject/kernel_subject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/own_code.hpp"
#include "subject/kernel.hpp"
#include "subject/list_runner.hpp"

namespace ulpscope::subject {

class KernelSubject::Launcher final : public Caller {
 public:
  Launcher(const Subject& subject, Compiled compiled, std::uint32_t turns)
      : compiled_(std::move(compiled)),
        group_size_(compiled_.kernel->code.group_size),
        tile_share_(std::uint64_t{turns} * group_size_),
        // A list is short, so it is spread over many groups.
        list_share_(std::uint64_t{subject.lanes()} * (group_size_ > 1 ? group_size_ : std::min(turns, 64U))),
        counter_(subject.device()->allocate(finished_.storage())) {}

  void fill_results(const Batch& batch) override {
    runtime::Plan& plan = *batch.plan;
    if (std::exchange(queue_, &plan.queue()) == nullptr) queue_->upload(*counter_, finished_.view());
    const std::uint64_t share = batch.is_list() ? list_share_ : tile_share_;
    std::uint64_t groups_per_tile = 1;
    for (const judge::Tile& tile : batch.tiles())
      groups_per_tile = std::max(groups_per_tile, (tile.inputs.count + share - 1) / share);
    const auto groups = static_cast<std::uint32_t>(batch.tile_count * groups_per_tile);
    const std::array<runtime::Argument, 7> arguments{&plan.memory_of(*batch.inputs),
                                                     &plan.memory_of(*batch.results),
                                                     batch.seed,
                                                     batch.salt,
                                                     batch.output,
                                                     groups_per_tile,
                                                     counter_.get()};
    plan.record_run("subject", [&] { queue_->launch(*compiled_.program, groups, arguments); });
    launched_ += groups * group_size_;
    is_checked_ = false;
  }

  void check_finished() override {
    if (std::exchange(is_checked_, true)) return;
    queue_->download(*counter_, finished_.view());
    const std::uint32_t finished = finished_.view<std::uint32_t>()[0];
    const std::uint32_t missing = std::exchange(launched_, finished) - finished;
    if (missing == 0) return;
    throw UnfinishedKernel(fmt::format(
        "the subject's kernel wrote nothing for some inputs: {} of its work-items did not run to their end. "
        "A driver may cut long loops short, as llvmpipe does after 65,535 turns",
        missing));
  }

 private:
  Compiled compiled_;
  unsigned group_size_;
  std::uint64_t tile_share_;  ///< The most inputs that one group takes.
  std::uint64_t list_share_;
  /// The kernel counts its finished work-items here. This count and `launched_` both wrap.
  runtime::Buffer finished_{"finished", sizeof(std::uint32_t)};
  std::unique_ptr<runtime::Memory> counter_;
  runtime::Queue* queue_ = nullptr;
  std::uint32_t launched_ = 0;
  bool is_checked_ = true;
};

KernelSubject::Compiled KernelSubject::traced(const judge::InputMode& mode) {
  const std::scoped_lock lock(mutex_);
  Compiled& known = by_mode_[mode];
  if (!known.kernel) known.kernel = subject_kernel(*this, mode, runtime::group_size_on(*device()), turns_);
  return known;
}

KernelSubject::Compiled KernelSubject::compiled(const judge::InputMode& mode) {
  Compiled own = traced(mode);
  if (own.program) return own;
  runtime::with_fitting_groups(*device(), [&](unsigned most_threads) {
    if (most_threads < own.kernel->code.group_size)
      own.kernel = subject_kernel(*this, mode, most_threads, turns_);
    own.program = device()->program(*own.kernel);
  });
  const std::scoped_lock lock(mutex_);
  return by_mode_[mode] = own;
}

std::unique_ptr<Caller> KernelSubject::caller(const judge::InputMode& mode) {
  return std::make_unique<Launcher>(*this, compiled(mode), turns_);
}

std::vector<runtime::KernelPointer> KernelSubject::kernels(const judge::InputMode& mode) {
  std::vector all{traced(mode).kernel};
  // A failure is run again from a list, and a SYCL compiler would take seconds to start for that.
  if (builtin().language == Language::sycl && !mode.listed) all.push_back(traced(list_mode()).kernel);
  return all;
}

std::uint32_t KernelSubject::lane_run() const { return kernel_lane_run; }

bool KernelSubject::shorten_loops() {
  if (turns_ == 1) return false;
  turns_ = std::max(turns_ / 32, 1U);
  by_mode_.clear();
  return true;
}

std::vector<UnstableResult> KernelSubject::unstable_results(
    const std::function<std::vector<Inputs>()>& inputs) {
  const auto& own = builtin().own;
  if (!own || own->source_path.empty() || std::exchange(has_tried_first_calls_, true)) return {};
  const std::vector calls = inputs();
  const auto call_at = [&](std::size_t slot) -> const Inputs& {
    return calls[slot / lanes() % calls.size()];
  };
  const std::size_t slots = first_call_inputs / lanes() * lanes();
  std::vector<Bits> arguments;
  for (std::size_t slot = 0; slot < slots; ++slot)
    std::ranges::copy(call_at(slot), std::back_inserter(arguments));

  ListRunner list(*this, slots);
  const ListResults first = list.run(arguments);
  const ListResults later = list.run(arguments);
  std::vector<UnstableResult> found;
  for (std::size_t output = 0; output < first.size(); ++output) {
    for (std::size_t slot = 0; slot < slots; ++slot) {
      if (first[output][slot] != later[output][slot])
        found.push_back({output, call_at(slot), first[output][slot], later[output][slot]});
    }
  }
  return found;
}

}  // namespace ulpscope::subject
