#include "measure/early_calls.hpp"

#include <atomic>
#include <mutex>
#include <utility>

#include "core/own_code.hpp"
#include "measure/listed_subject.hpp"
#include "measure/native_call.hpp"

namespace ulpscope::measure {
namespace {

/// More than the guards of two outputs take.
constexpr std::size_t early_inputs = 1U << 16U;

std::vector<Bits> values_in(const std::byte* array, const Format& format, std::size_t count) {
  std::vector<Bits> values(count);
  for (std::size_t index = 0; index < count; ++index)
    values[index] = load_salted(array, format.bytes(), index, 0);
  return values;
}

}  // namespace

/// One call over arrays.
struct EarlyCalls::Call {
  std::vector<std::vector<Bits>> arguments;
  std::vector<std::vector<Bits>> results;
};

struct EarlyCalls::Log {
  std::atomic<std::size_t> inputs = 0;
  std::mutex mutex;
  std::vector<Call> calls;
};

EarlyCalls::EarlyCalls(Subject& subject, unsigned width)
    : subject_(subject), width_(width), log_(std::make_shared<Log>()) {
  if (!subject.native) return;
  subject.native = [native = subject.native, log = log_, function = subject.builtin.function,
                    format = subject.builtin.format](std::span<const std::byte* const> arguments,
                                                     std::span<std::byte* const> results, std::size_t count) {
    const bool is_early = log->inputs.load(std::memory_order_relaxed) < early_inputs;
    if (is_early) log->inputs += count;
    native(arguments, results, count);
    if (!is_early) return;
    Call call;
    for (const std::byte* array : arguments)
      call.arguments.push_back(
          values_in(array, function->argument_format(call.arguments.size(), format), count));
    for (const Function* output : function->outputs_at())
      call.results.push_back(values_in(results[call.results.size()], output->result_format(format), count));
    const std::scoped_lock lock(log->mutex);
    log->calls.push_back(std::move(call));
  };
}

void EarlyCalls::compare(const Function& output, const Inputs& inputs, Bits early, Bits late) {
  const Bits mask = output.result_format(subject_.builtin.format).all_bits();
  if ((early & mask) == (late & mask)) return;
  for (const Bits result : {early, late})
    found_.push_back({&output, after_the_sweep + found_.size(), inputs, result & mask, FailureKind::varies});
}

void EarlyCalls::repeat(const Call& call) {
  const auto count = static_cast<std::uint32_t>(call.arguments.front().size());
  NativeCall again(subject_);
  for (std::size_t which = 0; which < call.arguments.size(); ++which)
    again.fill(which, count, [&](std::uint32_t at) { return call.arguments[which][at]; });
  again.run(count);
  const std::vector outputs = subject_.builtin.function->outputs_at();
  std::vector<Bits> late(count);
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    again.store(output, count, late.data(), no_bits);
    for (std::size_t at = 0; at < count; ++at) {
      if (late[at] == call.results[output][at]) continue;
      Inputs inputs;
      for (const std::vector<Bits>& argument : call.arguments) inputs.push_back(argument[at]);
      compare(*outputs[output], inputs, call.results[output][at], late[at]);
    }
  }
}

void EarlyCalls::try_kernel(const std::shared_ptr<runtime::Device>& device,
                            const std::vector<Inputs>& inputs) {
  const std::size_t lanes = subject_.builtin.function->is_geometric() ? 1 : width_;
  const std::size_t slots = early_inputs / lanes * lanes;
  const auto call_at = [&](std::size_t slot) -> const Inputs& {
    return inputs[slot / lanes % inputs.size()];
  };
  std::vector<Bits> arguments;
  for (std::size_t slot = 0; slot < slots; ++slot)
    std::ranges::copy(call_at(slot), std::back_inserter(arguments));
  const std::vector outputs = subject_.builtin.function->outputs_at(width_);
  for (std::size_t output = 0; output < outputs.size(); ++output) {
    ListedSubject listed(device, subject_, width_, output, slots);
    const std::span first = listed.run(arguments);
    const std::vector early(first.begin(), first.end());
    const std::span late = listed.run(arguments);
    for (std::size_t slot = 0; slot < slots; ++slot)
      compare(*outputs[output], call_at(slot), early[slot], late[slot]);
  }
}

std::vector<Sample> EarlyCalls::varying(const std::shared_ptr<runtime::Device>& device,
                                        const std::function<std::vector<Inputs>()>& inputs) {
  for (const Call& call : std::exchange(log_->calls, {})) repeat(call);
  const auto& own = subject_.builtin.own;
  if (!subject_.native && own && !own->source_path.empty() && !std::exchange(has_tried_kernel_, true))
    try_kernel(device, inputs());
  return std::exchange(found_, {});
}

}  // namespace ulpscope::measure
