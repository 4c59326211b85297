#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace ulpscope {

/// How a function behaves on part of its domain. It tells the oracle which kind of cell to build.
enum class Form : std::uint8_t {
  smooth,    ///< The formula; analytic but for isolated points.
  monotone,  ///< The formula, which is also strictly monotone, so that its two ends enclose a run.
  linear,    ///< Linear on each binade, with representable values.
  // An integer beside x:
  round_in,
  round_out,
  round_half_out,
  round_half_even,
  // Periodic. The formula is the angle, in half turns per unit of abs(x):
  sine,
  cosine,
  tangent,
  // Reflected. The formula is a monotone envelope E:
  over_sine,       ///< E / sin(pi abs(x))
  minus_log_sine,  ///< E - log(abs(sin(pi x)))
  // Hankel's expansion of a Bessel function of order 0 or 1, from `hankel_start` on. The formula is its
  // envelope:
  hankel0,
  hankel1,
};

inline constexpr double hankel_start = 64;

struct Segment {
  double low = 0;   ///< Included.
  double high = 0;  ///< Included. Where segments overlap, the first one counts.
  Form form = Form::smooth;
  std::string_view formula;
  double offset = 0;  ///< For Hankel's forms: the leading term is the envelope times sin(x + pi offset).
  bool only_f64 = false;
};

enum class Symmetry : std::uint8_t { none, odd, even };

/// What the oracle needs to model a function of one argument. The function is NaN wherever no segment covers
/// a finite nonzero argument. A symmetric function lists its positive segments only.
struct Outline {
  Symmetry symmetry = Symmetry::none;
  std::vector<Segment> segments;
};

/// By Function::key. Null for a function that has no cells.
const Outline* find_outline(std::string_view key);

}  // namespace ulpscope
