#include <atomic>
#include <cmath>
#include <random>

#include "core/formula.hpp"
#include "os/parallel.hpp"
#include "support/support.hpp"

namespace ulpscope {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Format, EncodesWhatItDecodes) {
  for (const Format& format : {f16, bf16}) {
    for (Bits bits = 0; bits <= format.all_bits(); ++bits) {
      ASSERT_TRUE(format.is_nan(bits) || format.encode(format.decode(bits)) == bits) << bits;
    }
  }
  EXPECT_EQ(f16.decode(0x7bff), 65504);
  EXPECT_EQ(f16.decode(1), 0x1p-24);
  EXPECT_EQ(bf16.decode(0xc049), -3.140625);
}

TEST(Format, RoundsAsTheProcessorDoes) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 100000; ++trial) {
    const double value =
        std::ldexp(static_cast<double>(random() >> 38U) - 0x1p25, static_cast<int>(random() % 300) - 180);
    ASSERT_EQ(f32.encode(value), test::bits_of(static_cast<float>(value))) << value;
  }
}

TEST(Format, RoundsInEachDirection) {
  EXPECT_EQ(f16.encode(65519.9), 0x7bffU);
  EXPECT_EQ(f16.encode(65520), 0x7c00U);
  EXPECT_EQ(f16.encode(1e9, Rounding::toward_zero), 0x7bffU);
  EXPECT_EQ(f16.encode(-1e9, Rounding::upward), 0xfbffU);
  EXPECT_EQ(f16.encode(1e-30, Rounding::upward), 1U);
  EXPECT_EQ(f16.encode(-1e-30, Rounding::upward), 0x8000U);
}

TEST(Formula, FollowsTheUsualPrecedence) {
  EXPECT_EQ(parse_formula("-2^-x*3+1"), parse_formula("((-(2^(-x)))*3)+1"));
  EXPECT_EQ(parse_formula("1-2-3"), parse_formula("(1-2)-3"));
  EXPECT_EQ(parse_formula("x > 1 or x < 0 and x != 2"), parse_formula("(1 < x) or ((x < 0) and (x != 2))"));
}

TEST(Formula, PointsAtTheFault) {
  EXPECT_THAT([] { parse_formula("1 + * 2"); }, ThrowsMessage<InputError>(HasSubstr("  1 + * 2\n      ^")));
  for (const char* text : {"", "(1", "1 2", "f(1,)", "1e", ".", "1e99999"})
    EXPECT_THROW(parse_formula(text), InputError) << text;
  EXPECT_THAT([] { parse_formula(std::string(1000, '(')); }, ThrowsMessage<InputError>(HasSubstr("deep")));
  EXPECT_THAT([] { parse_formula(std::string(5000, '1')); }, ThrowsMessage<InputError>(HasSubstr("at most")));
}

TEST(Names, SuggestsOnlyWhatIsNear) {
  EXPECT_EQ(nearest_name("epx", {"erf", "exp", "expm1"}), "exp");
  EXPECT_EQ(nearest_name("OpenCL", {"cuda", "opencl"}), "opencl");
  EXPECT_EQ(nearest_name("banana", {"erf", "exp"}), std::nullopt);
}

TEST(Parallel, NestsAndRethrows) {
  std::atomic<std::size_t> sum = 0;
  parallel_for(100, [&](std::size_t outer) {
    parallel_for(10, [&](std::size_t inner) { sum += (10 * outer) + inner; });
  });
  EXPECT_EQ(sum, 499500U);
  const auto fail_once = [](std::size_t index) {
    if (index == 57) throw InputError("57");
  };
  EXPECT_THROW(parallel_for(100, fail_once), InputError);
}

}  // namespace
}  // namespace ulpscope
