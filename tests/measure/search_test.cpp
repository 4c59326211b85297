#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include "judge/host/host_judge.hpp"
#include "measure/search/hashed_counts.hpp"
#include "measure/search/walk.hpp"
#include "os/parallel.hpp"
#include "support/support.hpp"

namespace ulpscope::measure {
namespace {

using test::all_between;
using test::book_rule;

TEST(BeamSearch, ClimbsToAPeakThatSamplesMissAndCanBeReplayed) {
  // The error grows by one ULP with each leading bit that the input shares with the summit.
  constexpr Bits summit = 0x3ff3456789abcdef;
  const test::Code hill = test::host_subject(
      "fabs", f64, [](Bits x) { return x + static_cast<Bits>(std::countl_zero(x ^ summit)); });
  InputSpec input_spec = all_between(1, 1.5, f64);
  input_spec.samples = 100000;
  const auto worst = [&] { return test::sweep(hill, book_rule("cr", "fabs", f64), input_spec).ulp; };
  EXPECT_LT(worst().score, 36);
  input_spec.search_steps = 66;
  const WorstCase found = worst();
  EXPECT_EQ(found.sample.inputs[0], summit);
  EXPECT_EQ(worst().sample, found.sample);
}

TEST(BeamSearch, FollowsTheMeasureOfTheBound) {
  // The largest errors in ULP are at tiny inputs, where they are nothing to an absolute bound.
  constexpr Bits summit = 0x3ff3456789abcdef;
  const test::Code hill = test::host_subject("fabs", f64, [](Bits x) {
    return x + (f64.decode(x) < 0x1p-20 ? 1000 + (x % 64) : static_cast<Bits>(std::countl_zero(x ^ summit)));
  });
  InputSpec input_spec = all_between(0x1p-30, 1.5, f64);
  input_spec.samples = 100000;
  input_spec.search_steps = 36;
  const spec::Rule rule =
      test::book_from("absolute = '45 * 2^-52'", "", "fabs").rule_for(function_named("fabs"), "", f64);
  EXPECT_EQ(test::sweep(hill, rule, input_spec).verdict(), Verdict::fail);
}

/// A sum of six saw teeth between 0 and 1, as six roundings give over a short way.
double six_roundings(Bits x) {
  double sum = 0;
  for (const Bits slope : {0x9b05688c2b3e6c1fU, 0x6a09e667f3bcc909U, 0xbb67ae8584caa73bU, 0x3c6ef372fe94f82bU,
                           0xa54ff53a5f1d36f1U, 0x510e527fade682d1U})
    sum += static_cast<double>(x * slope) * 0x1p-64;
  return sum;
}

/// Returns how many inputs it tried.
std::uint64_t walk_to_the_end(Walk& walk, Run path, double (*error_at)(Bits)) {
  std::uint64_t tried = 0;
  for (int stride = 0; stride < 128 && !walk.inputs().empty(); ++stride) {
    EXPECT_LE(walk.inputs().size(), Walk::longest_list);
    EXPECT_GE(std::ranges::min(walk.inputs()), path.first);
    EXPECT_LE(std::ranges::max(walk.inputs()), path.last);
    std::vector<double> errors;
    for (const Bits input : walk.inputs()) errors.push_back(error_at(input));
    tried += errors.size();
    walk.stride(errors);
  }
  return tried;
}

TEST(Walk, FindsMoreThanThirtyTimesAsManySamplesDo) {
  std::mt19937_64 random(1);
  for (const Bits first : {Bits{1} << 40U, Bits{3} << 50U, Bits{0xbff} << 52U}) {
    const ulpscope::Run path{first, first + (Bits{1} << 40U)};
    Walk walk(path);
    const std::uint64_t tried = walk_to_the_end(walk, path, six_roundings);
    double sampled = 0;
    for (std::uint64_t sample = 0; sample < 30 * tried; ++sample)
      sampled = std::max(sampled, six_roundings(random()));
    EXPECT_GT(walk.worst().error, sampled);
    EXPECT_EQ(walk.worst().error, six_roundings(walk.worst().input));
  }
}

TEST(HashedCounts, ChoosesByWeightAndGivesTiesToTheEarlier) {
  HashedCounts counts(2);
  for (const std::uint32_t number : {70U, 50U, 60U, 50U, 60U, 80U, 80U, 80U}) counts.add(number, 1);
  for (int turn = 0; turn < 128; ++turn) counts.add(90, 2);
  EXPECT_THAT(counts.commonest(0), testing::IsEmpty());
  EXPECT_THAT(counts.commonest(1), testing::ElementsAre(90));
  EXPECT_THAT(counts.commonest(3), testing::ElementsAre(50, 80, 90));
  EXPECT_THAT(counts.commonest(9), testing::ElementsAre(50, 60, 80, 90));
}

TEST(HashedCounts, TurnsAwayNumbersBeyondItsRoom) {
  HashedCounts counts(1);
  for (std::uint32_t number = 0; number < 4 * HashedCounts::most_listed; ++number) counts.add(number, 1);
  EXPECT_EQ(counts.commonest(4 * HashedCounts::most_listed).size(), HashedCounts::most_listed);
}

TEST(Walk, KeepsToItsPathWhateverTheErrors) {
  using ErrorAt = double (*)(Bits);
  const std::array<ErrorAt, 4> kinds{six_roundings, [](Bits) { return 1.0; },
                                     [](Bits x) { return static_cast<double>(x % 7); },
                                     [](Bits x) { return x % 100000 == 0 ? HUGE_VAL : -1.0; }};
  for (const ErrorAt error_at : kinds) {
    for (const Bits length : {1, 1000, 1 << 17, 1 << 20}) {
      const ulpscope::Run path{700000, 700000 + (length - 1)};
      Walk walk(path);
      EXPECT_GE(walk_to_the_end(walk, path, error_at), std::min(length, Walk::longest_list));
    }
  }
}

TEST(Walk, EndsWhereThereIsNoError) {
  const ulpscope::Run path{0, Bits{1} << 40U};
  Walk walk(path);
  EXPECT_EQ(walk_to_the_end(walk, path, [](Bits) { return 0.0; }), Walk::longest_list);
  EXPECT_EQ(walk.worst().error, 0);
}

/// Rounds five times, the same way on every machine.
test::Code rough_rsqrt() {
  return test::host_subject("rsqrt", f64, [](Bits bits) {
    const double x = f64.decode(bits);
    return f64.encode(std::sqrt(x * 3) / (x * std::numbers::sqrt3) * 5 / 5);
  });
}

TEST(BeamSearch, WalksTheSameWayWithAnyJudgeAndThreads) {
  InputSpec input_spec = all_between(1, 4, f64);
  input_spec.samples = 100000;
  const auto worst = [&](std::uint64_t steps, std::string_view judge) {
    input_spec.search_steps = steps;
    return test::sweep(rough_rsqrt(), book_rule("cr", "rsqrt", f64), input_spec, {std::string(judge)}).ulp;
  };
  // The seventh step is the first walk.
  const WorstCase walked = worst(7, "auto");
  EXPECT_GT(walked.score, worst(6, "auto").score);
  set_thread_count(5);
  for (const judge::InstructionSet& set : judge::instruction_sets())
    EXPECT_EQ(worst(7, set.name).sample, walked.sample) << set.name;
  set_thread_count(0);
}

class SearchOn : public test::OnDevice {};

TEST_P(SearchOn, WalksToALargerErrorAtAnyWidth) {
  const auto erfc = std::ranges::find_if(builtins(), [&](const Builtin& each) {
    return each.language == device->info().language && each.name == "erfc" && each.format == f64;
  });
  const test::Code subject = test::code_on(*device, *erfc);
  for (const unsigned width : {1U, 3U}) {
    InputSpec input_spec = all_between(1, 1.25, f64);
    input_spec.samples = 100000;
    const auto worst = [&](std::uint64_t steps) {
      input_spec.search_steps = steps;
      return test::sweep(subject, book_rule("opencl", "erfc", f64), input_spec, {"host"}, device, {width})
          .ulp.score;
    };
    EXPECT_GT(worst(7), worst(6)) << width;
  }
}

INSTANTIATE_TEST_SUITE_P(Devices, SearchOn, testing::Values("opencl"), test::backend_name);

}  // namespace
}  // namespace ulpscope::measure
