#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include <array>
#include <map>
#include <optional>
#include <string_view>
#include "core/landscape.hpp"
#include "measure/layout.hpp"
#include "measure/symptoms.hpp"
#include "spec/assess.hpp"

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

struct Sample {
  const Function* output = nullptr;
  std::uint64_t serial = 0;
  Inputs inputs;
  Bits result = 0;
  /// Only for a result that depends on more than its input: why, and the vector that it came in, if any.
  std::optional<FailureKind> cause;
  std::vector<Inputs> lanes;
  unsigned lane = 0;

  bool operator==(const Sample&) const = default;
};

/// Samples that are no inputs of the sweep are numbered from here, so that they lose every tie.
inline constexpr std::uint64_t after_the_sweep = UINT64_MAX - (std::uint64_t{1} << 32U);

spec::Assessment assess(const Standard& standard, const Sample& sample);

/// The sample with the highest score. Of equals it keeps the earliest, so the order of offers is free.
struct Champion {
  double score = -1;
  Sample sample;

  [[nodiscard]] bool exists() const { return score >= 0; }
  [[nodiscard]] bool yields_to(double rival_score, std::uint64_t serial) const {
    return rival_score > score || (rival_score == score && serial < sample.serial);
  }
  void offer(double rival_score, const Sample& rival);
};

/// The few highest scores, each of a different call. The order of offers is free here too.
struct Podium {
  static constexpr std::size_t most_places = 5;
  std::vector<Champion> places;  ///< The highest first.

  [[nodiscard]] bool yields_to(double score, std::uint64_t serial) const {
    return places.size() < most_places || places.back().yields_to(score, serial);
  }
  void offer(double score, const Sample& rival);
};

struct Witness : Clue {
  Sample sample;
};

/// What is known of a set of inputs, from the judge and from MPFR alike.
struct Findings {
  std::uint64_t inputs = 0;
  std::uint64_t failures = 0;
  std::uint64_t excused = 0;
  std::uint64_t settled = 0;    ///< By MPFR.
  std::uint64_t differing = 0;  ///< From the first width's results.
  std::uint64_t misrounded = 0;
  bool knows_misrounded = true;  ///< The fast judge counts them only in passing.
  Champion ulp;
  Champion absolute;  ///< Among inputs with an absolute bound.
  Champion relative;
  Champion failure;  ///< Scored by the error as a multiple of its bound.
  Champion closest;  ///< The same among all finite errors. Those with no bound of their own come last.
  std::map<FailureKind, Champion> failure_kinds;

  // For reports. They depend on where the tiles are cut, and on nothing else about the order of work.
  Podium worst_cases;   ///< In ULP, among the tiles' worst inputs and those that MPFR settled.
  Landscape landscape;  ///< Along the first real argument.

  // For the diagnosis.
  std::vector<Witness> witnesses;  ///< Some failures, of each tile's worst and those that MPFR settled.
  std::vector<Witness> outliers;   ///< The same of huge errors where there is no bound.
  /// No first argument that is smaller in size fails.
  double least_failing = std::numeric_limits<double>::infinity();

  /// The tile's undecided inputs are counted here, and judged by the other add().
  void add(const Standard& standard, const Layout& layout, const Tile& tile, const Summary& summary);
  void add(const Standard& standard, const Sample& sample);
  void add(const Standard& standard, const Sample& sample, const spec::Assessment& assessment);
  void add(const Findings& other);
  /// Takes the errors but not the counts, for inputs that were judged twice.
  void raise_champions(const Findings& other);
};

Sample sample_of(const Standard& standard, const Layout& layout, const Tile& tile, std::uint64_t index,
                 Bits result);
Sample sample_at_peak(const Standard& standard, const Layout& layout, const Tile& tile,
                      const Summary& summary, std::size_t peak);

/// Judges the samples with MPFR, on all cores. They are not counted as inputs.
Findings settle(const Standard& standard, std::span<const Sample> samples);

/// The same for the undecided inputs of these tiles, whose serial numbers rise.
Findings settle(const Standard& standard, const Layout& layout, std::span<const Tile> tiles,
                std::span<const Undecided> undecided);

/// An error from the judge that is this near to a half could lie on either side of it.
inline constexpr double tie_doubt = 0x1p-19;

/// Whether an error from the judge is as close to MPFR's as the cells promise.
bool estimates_agree(double estimate, double exact);

}  // namespace ulpscope::measure
