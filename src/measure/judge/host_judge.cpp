#include "measure/judge/host_judge.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>

#include "measure/judge/lane_math.hpp"
#include "measure/judge/traced_records.hpp"

namespace ulpscope::measure {
namespace {

/// One doubt sends a whole block to the slow half of the judge, and each block has a fixed cost.
constexpr std::uint64_t block_length = 8192;

/// How many inputs at the start of a tile stand for all, since both their values and their results repeat.
/// Below -1, the sign of the gamma function repeats whenever the argument falls by 2.
std::uint64_t shortest_repeat(const Block& block) {
  const Setup& setup = *block.setup;
  const Stripe& inputs = block.tile->inputs;
  if (!is_gamma_sign(setup.operation) || setup.drawing.random || block.tile->screen_limit < 0 ||
      !block.tile->has(Pattern::none))
    return inputs.count;
  const Bits first = inputs.axes[0].first;
  const double steps = 2 / (setup.format.decode(first) - setup.format.decode(first + 1));
  const bool has_period = steps >= 1 && steps < static_cast<double>(inputs.count);
  if (!has_period) return inputs.count;
  const std::uint64_t period = std::max<std::uint64_t>(static_cast<std::uint64_t>(steps), most_lanes);
  const std::size_t size = setup.stored_bytes;
  const bool repeats =
      inputs.count % period == 0 &&
      std::memcmp(block.results, block.results + (period * size), (inputs.count - period) * size) == 0;
  return repeats ? period : inputs.count;
}

BlockFindings judge_first(std::uint64_t count, Block block, const BlockLoops& loops) {
  BlockFindings findings;
  // A pattern's loop is so quick that the fixed costs would show.
  const std::uint64_t longest = block.tile->has(Pattern::none) ? block_length : count;
  for (; block.begin < count; block.begin = block.end) {
    const std::uint64_t rest = count - block.begin;
    const bool is_tail = rest < most_lanes;
    block.end = block.begin + (is_tail ? rest : std::min(longest, rest - (rest % most_lanes)));
    (is_tail ? portable_loops : loops).judge(block, findings);
  }
  return findings;
}

BlockFindings judge_all(const Block& block, const BlockLoops& loops) {
  const std::uint64_t count = block.tile->inputs.count;
  const std::uint64_t period = shortest_repeat(block);
  BlockFindings findings = judge_first(period, block, loops);
  if (period < count && !findings.undecided.empty()) return judge_first(count, block, loops);
  Tally& tally = findings.tally;
  for (std::uint64_t* number : {&tally.judged, &tally.failures, &tally.excused}) *number *= count / period;
  return findings;
}

void judge_tile(const Setup& setup, const ScaleConstants& scale, const BlockLoops& loops,
                std::span<const runtime::HostArgument> arguments, std::uint32_t group) {
  const Tile& tile = arguments[argument::tiles].as<Tile>()[group];
  const Block block{.setup = &setup,
                    .scale = &scale,
                    .tile = &tile,
                    .cell = &arguments[argument::cells].as<oracle::Cell>()[tile.cell],
                    .criterion = &arguments[argument::criteria].as<Criterion>()[tile.criterion],
                    .results = arguments[argument::results].bytes + (tile.offset * setup.stored_bytes),
                    .seed = arguments[argument::seed].scalar,
                    .salt = arguments[argument::salt].scalar};

  const BlockFindings findings = judge_all(block, loops);
  Summary summary{arguments[argument::receipt].scalar, findings.tally};
  for (std::size_t peak = 0; peak < summary.results.size(); ++peak) {
    summary.results.at(peak) =
        load_salted(block.results, setup.stored_bytes, summary.tally.peaks.at(peak).index, block.salt);
  }
  summary.tally.undecided = findings.undecided.size();
  arguments[argument::summaries].as<Summary>()[group] = summary;

  const auto listed = static_cast<std::uint32_t>(findings.undecided.size());
  if (listed == 0) return;
  const std::uint32_t place =
      std::atomic_ref(*arguments[argument::undecided_count].as<std::uint32_t>()).fetch_add(listed);
  if (place + listed <= undecided_capacity) {
    std::ranges::copy(findings.undecided, arguments[argument::undecided].as<Undecided>() + place);
  }
}

}  // namespace

std::vector<InstructionSet> instruction_sets() {
  std::vector<InstructionSet> sets;
#ifdef __x86_64__
  // Everything that Highway lets the compiler use for these targets.
  const bool avx2 =
      __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
    sets.push_back({"avx512", avx512_loops});
  }
  if (avx2) sets.push_back({"avx2", avx2_loops});
#elif defined(__aarch64__)
  sets.push_back({"neon", neon_loops});
#endif
  sets.push_back({"portable", portable_loops});
  return sets;
}

runtime::Kernel host_judge(const Setup& setup, const InstructionSet& instructions) {
  return {.code = {.name = "judge"},
          .native = [setup, scale = ScaleConstants(setup.format), loops = instructions.loops](
                        std::span<const runtime::HostArgument> arguments, std::uint32_t group) {
            judge_tile(setup, scale, loops, arguments, group);
          }};
}

}  // namespace ulpscope::measure
