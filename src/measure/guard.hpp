#pragma once

#include <cstdint>
#include <mutex>
#include <random>
#include <vector>

#include "core/error.hpp"
#include "measure/findings.hpp"
#include "measure/rig.hpp"

namespace ulpscope::measure {

/// The judge and MPFR disagree, so nothing that the judge said can be trusted.
class JudgeMismatch : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// Makes one output's judge earn trust in each sweep. Every check throws JudgeMismatch.
class Guard {
 public:
  Guard(const Output& output, std::size_t number);

  /// Runs the subject on random slices and on one long one, spoils some results, and demands that the judge
  /// finds in each exactly what MPFR finds. Throws DeviceError if the subject writes nothing.
  void plant_errors(Rig& rig, std::size_t widths);

  /// Picks some tiles of the real sweep, at random. Any thread may call it.
  [[nodiscard]] bool draws(const Tile& tile) const;
  /// Keeps the peaks of those tiles for audit().
  void observe(const Tile& tile, const Summary& summary);
  /// Checks what was kept since the last audit. Any thread may call it, beside observe().
  void audit();

 private:
  struct Claim {
    Tile tile;
    Sample sample;
    double ulp_error = 0;
    bool is_lower_bound = false;
    bool none_fail = false;
    bool fails = false;
  };

  [[nodiscard]] std::vector<Tile> random_slices();
  [[nodiscard]] Bits spoiled(Bits result, std::size_t kind, const Tile& tile);
  void plant_in_slices(Rig& rig);
  void plant_in_long_slice(Rig& rig);
  [[nodiscard]] std::vector<Findings> judge(Rig& rig) const;
  void plant_in_widths(Rig& rig, std::size_t widths);
  [[nodiscard]] bool is_open_ended(const Tile& tile) const;
  [[noreturn]] void mismatch(std::string_view what, const Tile& tile) const;

  Standard standard_;
  const Layout* layout_;
  std::size_t output_;
  std::mt19937_64 random_;
  std::mutex claims_mutex_;
  std::vector<Claim> claims_;
};

}  // namespace ulpscope::measure
