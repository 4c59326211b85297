#include "measure/results/partial_result.hpp"

#include "support/support.hpp"

namespace ulpscope::measure {
namespace {

WorstCase scoring(double score, std::uint64_t serial) { return {score, {0, serial, {serial}}}; }

PartialResult sum_of(const PartialResult& first, const PartialResult& second) {
  PartialResult sum;
  sum.add(first);
  sum.add(second);
  return sum;
}

TEST(Adding, SumsEveryCountAndKeepsEveryWorstCaseInEitherOrder) {
  const PartialResult left{.inputs = 10,
                           .results = 20,
                           .failures = 1,
                           .excused = 2,
                           .settled = 3,
                           .unbounded_inputs = 4,
                           .neighbour_inputs = 5,
                           .differing = 6,
                           .differences = 7,
                           .misrounded = 8,
                           .search_steps = 9,
                           .ulp = scoring(2, 50),
                           .absolute = scoring(1, 51),
                           .failure = scoring(3, 52),
                           .closest = scoring(4, 53),
                           .failure_kinds = {{FailureKind::nan, scoring(1, 54)}},
                           .least_input = 0.5,
                           .least_failing = 8};
  const PartialResult right{.inputs = 100,
                            .results = 200,
                            .failures = 10,
                            .excused = 20,
                            .settled = 30,
                            .unbounded_inputs = 40,
                            .neighbour_inputs = 50,
                            .differing = 60,
                            .differences = 70,
                            .misrounded = 80,
                            .search_steps = 4,
                            .ulp = scoring(2, 7),
                            .relative = scoring(1, 8),
                            .failure = scoring(2, 9),
                            .closest = scoring(5, 99),
                            .failure_kinds = {{FailureKind::finite, scoring(2, 9)}},
                            .least_input = 2,
                            .least_failing = 4};
  for (const PartialResult& sum : {sum_of(left, right), sum_of(right, left)}) {
    EXPECT_EQ(
        (std::array{sum.inputs, sum.results, sum.failures, sum.excused, sum.settled, sum.unbounded_inputs,
                    sum.neighbour_inputs, sum.differing, *sum.differences, *sum.misrounded}),
        (std::array<Count, 10>{110, 220, 11, 22, 33, 44, 55, 66, 77, 88}));
    EXPECT_EQ(sum.search_steps, 9U);
    // Of equal scores, the earlier input is kept.
    EXPECT_EQ(std::tuple(sum.ulp.sample.serial, sum.absolute.sample.serial, sum.relative.sample.serial,
                         sum.failure.sample.serial, sum.closest.sample.serial),
              std::tuple(7U, 51U, 8U, 52U, 99U));
    EXPECT_EQ(sum.failure_kinds.size(), 2U);
    EXPECT_EQ(std::pair(sum.least_input, sum.least_failing), std::pair(0.5, 4.0));
  }
}

TEST(Adding, ACountThatOnePartLacksIsUnknown) {
  EXPECT_FALSE(sum_of({.misrounded = 3}, {.misrounded = std::nullopt}).misrounded);
  EXPECT_FALSE(sum_of({.misrounded = std::nullopt}, {.misrounded = 3}).misrounded);
}

TEST(Adding, RefusesPartsOfDifferentSweeps) {
  const SweepFacts facts{.planned = 5, .bound = "1 ULP", .inputs_digest = "a"};
  for (const SweepFacts& other : {SweepFacts{.planned = 6, .bound = "1 ULP", .inputs_digest = "a"},
                                  SweepFacts{.planned = 5, .bound = "2 ULP", .inputs_digest = "a"},
                                  SweepFacts{.planned = 5, .bound = "1 ULP", .inputs_digest = "b"}}) {
    PartialResult sum{.inputs = 1, .sweep = facts};
    EXPECT_THROW(sum.add({.inputs = 1, .sweep = other}), DeviceError);
    EXPECT_EQ(sum.inputs, 1U);
  }
}

TEST(Adding, OneFailureInAnyPartFailsTheSum) {
  const PartialResult passing{.inputs = 9, .results = 9, .sweep = SweepFacts{.is_bounded = true}};
  EXPECT_EQ(sum_of(passing, passing).verdict(), Verdict::pass);
  EXPECT_EQ(sum_of(passing, {.failures = 1}).verdict(), Verdict::fail);
  EXPECT_EQ(sum_of({.failures = 1}, passing).verdict(), Verdict::fail);
}

}  // namespace
}  // namespace ulpscope::measure
