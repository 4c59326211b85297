// The reference's arithmetic keeps the error bounds that its comments state.

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "judge/arithmetic/balls.hpp"
#include "oracle/exact/real.hpp"

namespace ulpscope::judge {
namespace {

using Exactly = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);

/// (high + low + shift) * 2^exponent
oracle::Real number_of(TwoWord<double> words, double shift = 0, double exponent = 0) {
  oracle::Real number(1000);
  mpfr_set_d(number.get(), words.high, MPFR_RNDN);
  mpfr_add_d(number.get(), number.get(), words.low, MPFR_RNDN);
  mpfr_add_d(number.get(), number.get(), shift, MPFR_RNDN);
  mpfr_mul_2si(number.get(), number.get(), static_cast<long>(exponent), MPFR_RNDN);
  return number;
}

double distance_from(Exactly operation, oracle::Real left, const oracle::Real& right,
                     const oracle::Real& given) {
  operation(left.get(), left.get(), right.get(), MPFR_RNDN);
  mpfr_sub(left.get(), left.get(), given.get(), MPFR_RNDN);
  return std::abs(mpfr_get_d(left.get(), MPFR_RNDN));
}

class Arithmetic : public testing::Test {
 protected:
  /// From 1 to 2 in size.
  TwoWord<double> draw() {
    std::uniform_real_distribution<double> unit(-0.999, 0.999);
    const double part = unit(random);
    return {part + std::copysign(1.0, part), unit(random) * 0x1p-53};
  }

  std::mt19937_64 random{1};
};

TEST_F(Arithmetic, TwoWordsKeepTheirBounds) {
  constexpr double u_squared = 0x1p-106;
  for (int turn = 0; turn < 20000; ++turn) {
    const TwoWord<double> a = draw();
    const TwoWord<double> b = times_power(draw(), std::ldexp(1.0, (turn % 80) - 40));
    const auto error = [&](Exactly operation, TwoWord<double> given) {
      return distance_from(operation, number_of(a), number_of(b), number_of(given));
    };
    ASSERT_LE(error(mpfr_add, a + b), 3 * u_squared * (std::abs(a.high) + std::abs(b.high)));
    ASSERT_LE(error(mpfr_mul, a * b), 6 * u_squared * std::abs(a.high * b.high));
    ASSERT_LE(error(mpfr_div, a / b), 16 * u_squared * std::abs(a.high / b.high));
  }
}

TEST_F(Arithmetic, ABallHoldsTheResultAtEveryCornerOfItsOperands) {
  for (int turn = 0; turn < 5000; ++turn) {
    const auto ball = [&] {
      const double radius = random() % 2 == 0 ? 0 : std::ldexp(1.0, -30 - static_cast<int>(random() % 70));
      return Enclosure<double>{draw(), static_cast<double>(random() % 9) - 4, radius};
    };
    const Enclosure<double> a = ball();
    const Enclosure<double> b = ball();
    for (const auto& [operation, given] : {std::pair<Exactly, Enclosure<double>>{mpfr_add, sum(a, b)},
                                           {mpfr_sub, difference(a, b)},
                                           {mpfr_mul, product(a, b)},
                                           {mpfr_div, quotient(a, b)}}) {
      for (const auto& [left, right] : {std::pair{1, 1}, {1, -1}, {-1, 1}, {-1, -1}}) {
        ASSERT_LE(distance_from(operation, number_of(a.value, left * a.radius, a.exponent),
                                number_of(b.value, right * b.radius, b.exponent),
                                number_of(given.value, 0, given.exponent)),
                  std::ldexp(given.radius, static_cast<int>(given.exponent)))
            << turn;
      }
    }
  }
}

}  // namespace
}  // namespace ulpscope::judge
