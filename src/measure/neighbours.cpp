#include "measure/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <map>
#include <numeric>
#include <random>

#include "core/parallel.hpp"
#include "measure/inputs/special_values.hpp"
#include "measure/judge/traced_records.hpp"
#include "measure/listed_subject.hpp"
#include "measure/subject_text.hpp"

namespace ulpscope::measure {
namespace {

bool is_ordinary(const Function& function, const Format& format, const Inputs& call) {
  for (std::size_t index = 0; index < call.size(); ++index) {
    const double size = std::abs(function.argument_format(index, format).decode(call[index]));
    if (std::isnan(size) || size < 0x1p-6 || size >= 0x1p4) return false;
  }
  return true;
}

std::function<LaneResults()> through_a_list(const std::shared_ptr<runtime::Device>& device,
                                            const Subject& subject, unsigned width,
                                            std::vector<Bits> arguments) {
  const Function& function = *subject.builtin.function;
  std::vector<std::shared_ptr<ListedSubject>> outputs;
  while (outputs.size() < function.outputs_at().size()) {
    outputs.push_back(std::make_shared<ListedSubject>(device, subject, width, outputs.size(),
                                                      arguments.size() / function.arity()));
  }
  return [outputs, arguments = std::move(arguments)] {
    LaneResults results;
    for (const auto& output : outputs) {
      const std::span found = output->run(arguments);
      results.emplace_back(found.begin(), found.end());
    }
    return results;
  };
}

/// The vectors are a multiple of lane_run.
std::function<LaneResults()> through_a_tile(const std::shared_ptr<runtime::Device>& device,
                                            const Builtin& builtin, unsigned width,
                                            const KernelPointer& kernel, std::span<const Bits> arguments) {
  using runtime::Buffer;
  using runtime::Transfer;
  const std::size_t arity = builtin.function->arity();
  const std::size_t slots = arguments.size() / arity;
  std::vector<std::uint32_t> places(slots);
  const auto tiles = std::make_shared<Buffer>("neighbours", sizeof(Tile) + arguments.size_bytes());
  tiles->view<Tile>().front() = {.inputs = {.count = slots, .axes = {{{.step = listed_step}}}}};
  const std::span list = tiles->view<Bits>().last(arguments.size());
  for (std::uint32_t slot = 0; slot < slots; ++slot) {
    const std::uint32_t vector = slot / width;
    places[slot] = (((vector / lane_run * width) + (slot % width)) * lane_run) + (vector % lane_run);
    std::ranges::copy(arguments.subspan(slot * arity, arity), list.subspan(places[slot] * arity).begin());
  }
  const unsigned bytes = stored_bytes(*builtin.function, builtin.format);
  const std::size_t outputs = builtin.function->outputs_at().size();
  const auto stored = std::make_shared<Buffer>("their results", outputs * room_for(slots) * bytes);
  const auto finished = std::make_shared<Buffer>("finished", sizeof(std::uint32_t));
  const std::uint64_t none = 0;
  const std::uint64_t groups = ((slots / width) + kernel->code.group_size - 1) / kernel->code.group_size;
  const auto task = std::make_shared<runtime::Task>(runtime::Task{
      kernel, {tiles, stored, none, none, none, groups, finished}, static_cast<std::uint32_t>(groups)});
  const auto plan = std::make_shared<runtime::Plan>(
      runtime::TaskGraph{{{tiles, Transfer::first_execution},
                          {stored, Transfer::on_demand, Transfer::every_execution},
                          {finished, Transfer::first_execution}},
                         {task}},
      device, std::make_shared<runtime::Profile>());
  return [=] {
    plan->execute();
    LaneResults results(outputs, std::vector<Bits>(slots));
    for (std::size_t output = 0; output < outputs; ++output) {
      const std::byte* own = stored->storage().data() + (output * room_for(slots) * bytes);
      for (std::size_t slot = 0; slot < slots; ++slot)
        results[output][slot] = load_salted(own, bytes, places[slot], 0);
    }
    return results;
  };
}

}  // namespace

std::vector<Inputs> special_calls(const Function& function, const Format& format, const Demand& demand) {
  std::vector<Inputs> values;
  for (const Runs& runs : demand.runs) {
    Inputs& own = values.emplace_back();
    for (const Bits value : special_values(function.argument_format(values.size() - 1, format), true)) {
      if (overlaps_any(runs, {value, value})) own.push_back(value);
    }
    if (own.empty()) return {};
  }
  std::mt19937_64 random(demand.mixed_seed());
  std::vector<Inputs> calls;
  for (std::size_t argument = 0; argument < values.size(); ++argument) {
    for (const Bits value : values[argument]) {
      Inputs& call = calls.emplace_back();
      for (const Inputs& own : values) call.push_back(own[random() % own.size()]);
      call[argument] = value;
    }
  }
  return calls;
}

NeighbourPass::NeighbourPass(const std::shared_ptr<runtime::Device>& device, const Subject& subject,
                             unsigned width, const KernelPointer& kernel, std::span<const Inputs> inputs,
                             std::span<const Inputs> specials, std::size_t size)
    : builtin_(subject.builtin), width_(width), calls_(specials.begin(), specials.end()) {
  std::ranges::copy(inputs.first(std::min(size, inputs.size())), std::back_inserter(calls_));
  fill_vectors(inputs, specials.size());
  std::vector<Bits> arguments;
  for (const std::uint32_t call : slots_) std::ranges::copy(calls_[call], std::back_inserter(arguments));
  execute_ = kernel && !subject.native ? through_a_tile(device, builtin_, width, kernel, arguments)
                                       : through_a_list(device, subject, width, std::move(arguments));
}

void NeighbourPass::fill_vectors(std::span<const Inputs> inputs, std::size_t specials) {
  constexpr std::size_t most_ordinary = 64;
  const auto unrelated = static_cast<std::uint32_t>(calls_.size());
  for (const Inputs& call : inputs) {
    if (calls_.size() < unrelated + most_ordinary && is_ordinary(*builtin_.function, builtin_.format, call))
      calls_.push_back(call);
  }
  const auto all = static_cast<std::uint32_t>(calls_.size());
  const std::uint32_t first_ordinary = all > unrelated ? unrelated : static_cast<std::uint32_t>(specials);
  std::minstd_rand random(width_);  // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must repeat.
  const auto add_vector = [&](std::uint32_t first, std::uint32_t end) {
    for (unsigned lane = 0; lane < width_; ++lane)
      slots_.push_back(first + static_cast<std::uint32_t>(random() % (end - first)));
  };
  for (std::uint32_t call = 0; call < all; ++call) {
    add_vector(call, call + 1);
    add_vector(0, all);
    for (unsigned lane = 0; lane < width_; ++lane) {
      if (call >= specials && lane != call % width_) continue;
      add_vector(first_ordinary, all);
      slots_[slots_.size() - width_ + lane] = call;
    }
  }
  while (slots_.size() % (std::size_t{lane_run} * width_) != 0) add_vector(0, all);
}

Sample NeighbourPass::sample_at(const Function& output, std::size_t slot, Bits result) const {
  Sample sample{&output, after_the_sweep + slot, calls_[slots_[slot]], result, FailureKind::neighbours};
  sample.lane = static_cast<unsigned>(slot % width_);
  for (const std::uint32_t call : std::span(slots_).subspan(slot - sample.lane, width_))
    sample.lanes.push_back(calls_[call]);
  return sample;
}

void NeighbourPass::judge(const Standard& standard, std::span<const Bits> results, Findings& findings) const {
  const Format format = standard.function->result_format(standard.format);
  const auto result_at = [&](std::size_t slot) {
    const Bits result = results[slot] & format.all_bits();
    return !format.is_integer() && format.is_nan(result) ? format.quiet_nan() : result;
  };
  std::vector<std::optional<Bits>> first(calls_.size());
  std::vector<char> varies(calls_.size());
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    std::optional<Bits>& seen = first[slots_[slot]];
    if (!seen) seen = result_at(slot);
    if (*seen != result_at(slot)) varies[slots_[slot]] = 1;
  }
  if (std::ranges::count(varies, 1) == 0) return;

  // For each such call and each of its results, the slots that gave it.
  std::vector<std::map<Bits, std::vector<std::size_t>>> outcomes(calls_.size());
  for (std::size_t slot = 0; slot < slots_.size(); ++slot) {
    if (varies[slots_[slot]] != 0) outcomes[slots_[slot]][result_at(slot)].push_back(slot);
  }
  std::erase_if(outcomes, [](const auto& own) { return own.empty(); });
  std::vector<Findings> found(outcomes.size());
  parallel_for(outcomes.size(), [&](std::size_t index) {
    std::uint64_t failures = 0;
    for (const auto& [result, slots] : outcomes[index]) {
      const std::uint64_t before = found[index].failures;
      found[index].add(
          standard, sample_at(*standard.function, slots.front(), results[slots.front()] & format.all_bits()));
      if (found[index].failures > before) failures += slots.size();
    }
    const bool always_fails = found[index].failures == outcomes[index].size();
    found[index].failures = failures;
    if (always_fails) found[index] = {};
  });
  for (const Findings& own : found) findings.add(own);
}

Findings NeighbourPass::run(const spec::Rule& rule) {
  const LaneResults results = execute_();
  const std::vector outputs = builtin_.function->outputs_at();
  Findings findings;
  for (std::size_t output = 0; output < outputs.size(); ++output)
    judge({outputs[output], builtin_.format, &rule}, results[output], findings);
  return findings;
}

}  // namespace ulpscope::measure
