#include "measure/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <random>

#include "measure/inputs/special_values.hpp"
#include "measure/results/recording.hpp"
#include "os/parallel.hpp"
#include "subject/kernel.hpp"

namespace ulpscope::measure {
namespace {

bool is_ordinary(const std::vector<Format>& formats, const Inputs& call) {
  for (std::size_t index = 0; index < call.size(); ++index) {
    const double size = std::abs(formats[index].decode(call[index]));
    if (std::isnan(size) || size < 0x1p-6 || size >= 0x1p4) return false;
  }
  return true;
}

}  // namespace

std::vector<Inputs> special_calls(const Signature& signature, const InputSpec& input_spec) {
  std::vector<Inputs> values;
  for (const Runs& runs : input_spec.runs) {
    Inputs& own = values.emplace_back();
    for (const Bits value : special_values(signature.arguments[values.size() - 1], true)) {
      if (overlaps_any(runs, {value, value})) own.push_back(value);
    }
    if (own.empty()) return {};
  }
  std::mt19937_64 random(input_spec.mixed_seed());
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

NeighbourPass::NeighbourPass(subject::Subject& subject, const InputMode& mode, std::span<const Inputs> inputs,
                             std::span<const Inputs> specials, std::size_t size)
    : formats_(subject.argument_formats()),
      width_(subject.lanes()),
      calls_(specials.begin(), specials.end()) {
  std::ranges::copy(inputs.first(std::min(size, inputs.size())), std::back_inserter(calls_));
  fill_vectors(inputs, specials.size());
  for (const std::uint32_t call : slots_) std::ranges::copy(calls_[call], std::back_inserter(arguments_));
  list_ = std::make_unique<subject::ListRunner>(subject, slots_.size(), mode);
}

void NeighbourPass::fill_vectors(std::span<const Inputs> inputs, std::size_t specials) {
  constexpr std::size_t most_ordinary = 64;
  const auto unrelated = static_cast<std::uint32_t>(calls_.size());
  for (const Inputs& call : inputs) {
    if (calls_.size() < unrelated + most_ordinary && is_ordinary(formats_, call)) calls_.push_back(call);
  }
  const auto all = static_cast<std::uint32_t>(calls_.size());
  const std::uint32_t first_ordinary = all > unrelated ? unrelated : static_cast<std::uint32_t>(specials);
  std::minstd_rand random(width_);  // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must repeat.
  const auto add_vector = [&](std::uint32_t first, std::uint32_t end) {
    for (unsigned lane = 0; lane < width_; ++lane)
      // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a sweep has at least one input.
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
  while (slots_.size() % (std::size_t{subject::kernel_lane_run} * width_) != 0) add_vector(0, all);
}

Sample NeighbourPass::sample_at(std::size_t output, std::size_t slot, Bits result) const {
  Sample sample{output, after_the_sweep + slot, calls_[slots_[slot]], result, FailureKind::neighbours};
  sample.lane = static_cast<unsigned>(slot % width_);
  for (const std::uint32_t call : std::span(slots_).subspan(slot - sample.lane, width_))
    sample.lanes.push_back(calls_[call]);
  return sample;
}

void NeighbourPass::judge(const Contract& contract, std::span<const Bits> results, PartialResult& sum) const {
  const Format& format = contract.signature.result;
  const auto result_at = [&](std::size_t slot) {
    const Bits result = results[slot];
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
  std::vector<PartialResult> found(outcomes.size());
  parallel_for(outcomes.size(), [&](std::size_t index) {
    std::uint64_t failures = 0;
    for (const auto& [result, slots] : outcomes[index]) {
      const Count before = found[index].failures;
      const Sample sample = sample_at(contract.output, slots.front(), results[slots.front()]);
      record_sample(found[index], contract, sample, assess(contract, sample));
      if (found[index].failures > before) failures += slots.size();
    }
    const bool always_fails = found[index].failures == outcomes[index].size();
    found[index].failures = failures;
    if (always_fails) found[index] = {};
  });
  for (const PartialResult& own : found) sum.add(own);
}

PartialResult NeighbourPass::run(std::span<const Contract> contracts) {
  const subject::ListResults results = list_->run(arguments_);
  PartialResult sum;
  for (const Contract& contract : contracts) judge(contract, results[contract.output], sum);
  return sum;
}

}  // namespace ulpscope::measure
