#include <cmath>
#include <set>

#include "support/support.hpp"

namespace ulpscope::measure {
namespace {

using test::all_between;
using test::book_rule;
using test::sweep;

std::vector<Inputs> inputs_of(std::string_view function, const Format& format, std::uint64_t count) {
  const spec::Rule rule = book_rule("cr", function, format);
  runtime::Profile profile;
  const Layout layout = lay_out(test::contract_of(function_named(function), format, rule),
                                test::samples_of(function, format, count), 1000, profile);
  std::vector<Inputs> inputs;
  for (const Tile& tile : layout.tiles) {
    for (std::uint64_t index = 0; index < tile.inputs.count; ++index)
      inputs.push_back(layout.selection.inputs(tile.inputs, index));
  }
  return inputs;
}

TEST(Selection, SamplesAreDistinctExactInNumberAndIncludeSpecialValues) {
  std::set<Bits> inputs;
  std::set<Bits> binades;
  for (const Inputs& call : inputs_of("exp", f32, 100000)) {
    inputs.insert(call[0]);
    binades.insert(binade_of(f32, call[0]).first);
  }
  EXPECT_EQ(inputs.size(), 100000U);
  EXPECT_EQ(binades.size(), 2U * (1 + 23 + 254 + 2));
  for (const double special : {0.0, -0.0, 1.0, -0.5, 0x1p-149, 0x1.fffffep127, -HUGE_VAL}) {
    EXPECT_TRUE(inputs.contains(f32.encode(special))) << special;
  }
  const auto odd = std::ranges::count_if(inputs, [](Bits input) { return input % 2 == 1; });
  EXPECT_NEAR(static_cast<double>(odd), 50000, 2000);
}

TEST(Selection, F64SamplesUseEveryBitAndBinadeButFavourWhereTheFunctionVaries) {
  const std::vector inputs = inputs_of("exp", f64, 200000);
  std::set<Bits> binades;
  std::array<int, 64> ones{};
  int varying = 0;
  for (const Inputs& call : inputs) {
    binades.insert(binade_of(f64, call[0]).first);
    for (std::size_t bit = 0; bit < ones.size(); ++bit)
      ones.at(bit) += static_cast<int>((call[0] >> bit) & 1U);
    const double size = std::abs(f64.decode(call[0]));
    varying += size > 0x1p-12 && size < 746 ? 1 : 0;
  }
  EXPECT_EQ(inputs.size(), 200000U);
  EXPECT_EQ(binades.size(), 2U * (1 + 52 + 2046 + 2));
  EXPECT_GT(varying, 100000);
  for (std::size_t bit = 0; bit < 44; ++bit) EXPECT_NEAR(ones.at(bit), 100000, 2000) << bit;
  // The last input that does not overflow.
  EXPECT_THAT(inputs, testing::Contains(Inputs{f64.encode(0x1.62e42fefa39efp+9)}));
}

TEST(Selection, TuplesAreDrawnAfreshAndCrossSpecialValues) {
  const std::vector inputs = inputs_of("pow", f32, 400000);
  std::set<Bits> bases;
  int large_but_finite = 0;
  for (const Inputs& call : inputs) {
    bases.insert(call[0]);
    const double result = std::pow(f32.decode(call[0]), f32.decode(call[1]));
    large_but_finite += result > 0x1p100 && result < 0x1p128 ? 1 : 0;
  }
  EXPECT_EQ(inputs.size(), 400000U);
  EXPECT_GT(bases.size(), 200000U);
  EXPECT_GT(large_but_finite, 4000);
  EXPECT_THAT(inputs, testing::Contains(Inputs{f32.sign_bit(), f32.encode(-HUGE_VAL)}));
}

TEST(Selection, TwoArgumentsOf16BitsAreExhaustive) {
  const test::Code copy = test::tuple_subject("copysign", bf16, [](const Inputs& in) {
    return (bf16.magnitude(in[0]) | (in[1] & bf16.sign_bit())) ^ (in == Inputs{0x1234, 0xabcd} ? 1U : 0U);
  });
  InputSpec input_spec = InputSpec::everything(function_named("copysign"), bf16);
  EXPECT_TRUE(input_spec.is_exhaustive());
  input_spec.runs[0] = {{0x1200, 0x12ff}};
  const PartialResult found = sweep(copy, book_rule("cr", "copysign", bf16), input_spec);
  EXPECT_TRUE(found.sweep.value_or(SweepFacts()).covers_range);
  EXPECT_EQ(found.inputs, 1U << 24U);
  EXPECT_EQ(found.failures, 1U);
  EXPECT_EQ(found.failure.sample.inputs, (Inputs{0x1234, 0xabcd}));
}

TEST(Selection, RangesAreClosed) {
  const auto inputs_between = [](double low, double high) {
    return static_cast<std::uint64_t>(total_size(all_between(low, high).runs[0]));
  };
  EXPECT_EQ(inputs_between(1, 2), (1U << 23U) + 1);
  EXPECT_EQ(inputs_between(-1, 1), 2U * 0x3f800001U);
  EXPECT_EQ(inputs_between(-2, -1), (1U << 23U) + 1);
  EXPECT_EQ(inputs_between(2, 1), 0U);
  EXPECT_EQ(inputs_between(1, -1), 0U);
  EXPECT_EQ(inputs_between(-HUGE_VAL, HUGE_VAL), std::uint64_t{1} << 32U);
}

}  // namespace
}  // namespace ulpscope::measure
