#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "core/judged_case.hpp"
#include "core/names.hpp"

namespace ulpscope::measure {

/// What is wrong with a result. The worst of each kind is reported.
enum class FailureKind : std::uint8_t {
  finite,
  nan,
  infinite,
  not_special,
  zero_sign,
  integer,
  neighbours,
  varies
};

/// As result files call them.
inline constexpr std::array<std::string_view, 8> failure_kind_names{
    "finite", "nan", "infinite", "not_special", "zero_sign", "integer", "neighbours", "varies"};

/// One result of the subject.
struct Sample {
  std::size_t output = 0;
  std::uint64_t serial = 0;
  Inputs inputs;
  Bits result = 0;
  /// Only for a result that depends on more than its input: why, and the vector that it came in, if any.
  std::optional<FailureKind> cause;
  std::vector<Inputs> lanes;
  unsigned lane = 0;

  bool operator==(const Sample&) const = default;
};

/// Samples that are not inputs of the sweep are numbered from here. A tie then goes to the sweep's own input.
inline constexpr std::uint64_t after_the_sweep = UINT64_MAX - (std::uint64_t{1} << 32U);

/// The sample with the highest score so far. A tie goes to the earlier input, so the order of work does not
/// matter.
struct WorstCase {
  double score = -1;
  Sample sample;

  // These are set by confirm().
  std::shared_ptr<JudgedCase> judged;
  double error = 0;  ///< Its size on the measure of its clause.
  Names notes;
  Names diagnosis;

  [[nodiscard]] bool exists() const { return score >= 0; }
  [[nodiscard]] bool is_beaten_by(double other_score, std::uint64_t serial, std::size_t output) const;
  [[nodiscard]] bool is_beaten_by(const WorstCase& other) const {
    return is_beaten_by(other.score, other.sample.serial, other.sample.output);
  }
  /// A negative score is ignored.
  void add(double other_score, const Sample& other);
  void add(const WorstCase& other);
};

/// The few highest scores, each of a different call.
struct TopK {
  static constexpr std::size_t most = 5;
  std::vector<WorstCase> cases;  ///< The highest first.

  [[nodiscard]] bool admits(double score, std::uint64_t serial, std::size_t output) const {
    return cases.size() < most || cases.back().is_beaten_by(score, serial, output);
  }
  void add(const WorstCase& other);
};

}  // namespace ulpscope::measure
