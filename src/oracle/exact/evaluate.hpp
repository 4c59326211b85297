#pragma once

#include <limits>

#include <cstdint>
#include <optional>

#include "core/catalogue.hpp"
#include "core/signature.hpp"
#include "oracle/exact/real.hpp"

namespace ulpscope::oracle {

inline constexpr double infinite = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

struct Evaluation {
  Real value;  ///< Rounded to odd.
  bool inexact = false;
  bool undefined = false;    ///< Nothing is demanded. The value is NaN.
  bool either_zero = false;  ///< A zero result may have either sign.
  bool cancelled = false;    ///< The value is a zero that is negative when rounding downward.

  std::optional<std::int32_t> other_integer;  ///< A second right answer.
  int modulus = 0;  ///< If not zero, an integer's size need only be right modulo this.
};

/// The value of one of Function::outputs_at(), to at least 64 bits. It shares nothing with the formulas of
/// the fast judge, so each checks the other.
Evaluation evaluate(const Function& function, const Signature& signature, const Inputs& inputs,
                    mpfr_prec_t precision);

}  // namespace ulpscope::oracle
