#include "measure/listed_subject.hpp"

#include <algorithm>

#include "measure/judge/lane_math.hpp"
#include "measure/native_call.hpp"
#include "measure/subject_text.hpp"
#include "runtime/group_limit.hpp"

namespace ulpscope::measure {
namespace {

std::uint32_t arity_at(const Subject& subject, unsigned width) {
  return static_cast<std::uint32_t>(subject.builtin.function->outputs_at(width).front()->arity());
}

std::uint32_t lanes_at(const Subject& subject, unsigned width) {
  return subject.builtin.function->is_geometric() ? 1 : width;
}

/// A host function's group is as many whole calls as a chunk holds.
std::uint32_t slots_in_group(const Subject& subject, unsigned width, unsigned group_size) {
  const std::uint32_t lanes = lanes_at(subject, width);
  return lanes * (subject.native ? NativeCall::chunk / lanes : group_size);
}

}  // namespace

runtime::Kernel listed_kernel(const Subject& subject, unsigned width, unsigned group_size) {
  using U32 = ir::Traced::U32;
  using U64 = ir::Traced::U64;
  const Builtin& builtin = subject.builtin;
  const std::uint32_t arity = arity_at(subject, width);
  const std::uint32_t lanes = lanes_at(subject, width);
  ir::Builder builder("subject", group_size);
  const Words list = builder.input<std::uint64_t>("list");
  const Words results = builder.output<std::uint64_t>("results");
  const U64 output = builder.scalar<std::uint64_t>("output");
  const U32 call = (builder.group_index() * group_size) + builder.local_index();
  // Each lane loads its own copy, so that no compiler can see that they are equal.
  std::vector<std::vector<U64>> arguments(lanes);
  for (std::uint32_t word = 0; word < lanes * arity; ++word)
    arguments[word / arity].push_back(list.load((call * (lanes * arity)) + word));
  const std::vector<U64> given = chosen_output(trace_call(builder, builtin, width, arguments), output);
  for (std::uint32_t lane = 0; lane < lanes; ++lane) results.store((call * lanes) + lane, given[lane]);

  runtime::Kernel kernel = kernel_calling(builtin, std::move(builder).finish());
  if (!subject.native) return kernel;
  kernel.native = [subject, arity, slots = slots_in_group(subject, width, group_size)](
                      std::span<const runtime::HostArgument> host, std::uint32_t group) {
    NativeCall native(subject);
    const std::size_t first = std::size_t{group} * slots;
    for (std::uint32_t which = 0; which < arity; ++which)
      native.fill(which, slots,
                  [&](std::uint32_t slot) { return host[0].as<Bits>()[((first + slot) * arity) + which]; });
    native.run(slots);
    native.store(host[2].scalar, slots, host[1].as<Bits>() + first, no_bits);
  };
  return kernel;
}

KernelPointer compile_listed_kernel(runtime::Device& device, const Subject& subject, unsigned width) {
  return runtime::with_fitting_groups(device, [&](unsigned most_threads) {
    auto kernel = std::make_shared<const runtime::Kernel>(
        listed_kernel(subject, width, group_size_on(device, most_threads)));
    device.program(*kernel);
    return kernel;
  });
}

ListedSubject::ListedSubject(const std::shared_ptr<runtime::Device>& device, const Subject& subject,
                             unsigned width, std::size_t output, std::size_t most_slots)
    : arity_(arity_at(subject, width)),
      kernel_(compile_listed_kernel(*device, subject, width)),
      group_slots_(slots_in_group(subject, width, kernel_->code.group_size)),
      list_(std::make_shared<runtime::Buffer>("list", (most_slots + group_slots_) * arity_ * sizeof(Bits))),
      results_(std::make_shared<runtime::Buffer>("results", (most_slots + group_slots_) * sizeof(Bits))),
      task_(
          std::make_shared<runtime::Task>(runtime::Task{kernel_, {list_, results_, std::uint64_t{output}}})),
      plan_({{{list_, runtime::Transfer::every_execution},
              {results_, runtime::Transfer::every_execution, runtime::Transfer::every_execution}},
             {task_}},
            device, std::make_shared<runtime::Profile>()) {}

std::span<const Bits> ListedSubject::run(std::span<const Bits> arguments, Bits filling) {
  const std::size_t slots = arguments.size() / arity_;
  task_->groups = static_cast<std::uint32_t>((slots + group_slots_ - 1) / group_slots_);
  const std::span results = results_->use<Bits>(task_->groups * group_slots_);
  const std::span list = list_->use<Bits>(results.size() * arity_);
  std::ranges::copy(arguments, list.begin());
  // The last group repeats an input, so that the subject gets none that was not asked for.
  for (std::size_t word = arguments.size(); word < list.size(); ++word) list[word] = list[word - arity_];
  std::ranges::fill(results, filling);
  plan_.execute();
  return results.first(slots);
}

std::vector<Bits> run_subject_on(const std::shared_ptr<runtime::Device>& device, const Subject& subject,
                                 unsigned width, std::size_t output, std::span<const Inputs> calls) {
  const std::size_t lanes = lanes_at(subject, width);
  std::vector<Bits> arguments;
  for (std::size_t slot = 0; slot < calls.size() * lanes; ++slot)
    std::ranges::copy(calls[slot / lanes], std::back_inserter(arguments));
  ListedSubject listed(device, subject, width, output, calls.size() * lanes);

  const auto run_over = [&](Bits filling) {
    const std::span results = listed.run(arguments, filling);
    std::vector<Bits> found;
    for (std::size_t call = 0; call < calls.size(); ++call)
      found.push_back(results[(call * lanes) + (call % lanes)]);
    return found;
  };
  // Only a result that is never written equals each of two different fillings.
  constexpr Bits filling = 0x5bd1'e995'7feb'352d;
  std::vector<Bits> found = run_over(filling);
  if (std::ranges::count(found, filling) == 0) return found;
  const std::vector<Bits> again = run_over(~filling);
  for (std::size_t call = 0; call < calls.size(); ++call) {
    if (found[call] == filling && again[call] == ~filling)
      throw DeviceError("the subject's kernel wrote nothing");
  }
  return found;
}

}  // namespace ulpscope::measure
