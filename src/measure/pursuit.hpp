#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "measure/search.hpp"
#include "measure/station.hpp"

namespace ulpscope::measure {

/// The searches that a demand asks for: one for each real output. They share its time, and step in turn.
class Pursuit {
 public:
  /// Runs and judges one output's tiles, and has their errors scored.
  using Runner = std::function<void(std::size_t output, std::span<const Tile> tiles)>;

  /// The outputs and the demand must outlive it. The bookmark may be empty.
  Pursuit(const Kernels& kernels, const Subject& subject, std::span<const Output> outputs,
          const Demand& demand, const std::string& bookmark);

  [[nodiscard]] bool is_wanted() const { return !trails_.empty(); }
  [[nodiscard]] bool goes_on() const;
  /// Of the demanded steps or time. Only if it is wanted.
  [[nodiscard]] double fraction() const;
  [[nodiscard]] std::uint64_t steps() const { return steps_; }
  [[nodiscard]] std::string bookmark();

  void score(std::size_t output, const Tile& tile, const Tally& tally);
  void step(const Runner& run);

 private:
  struct Trail {
    std::size_t output = 0;
    std::unique_ptr<Scout> scout;
    Search search;
    bool has_ended = false;  ///< It had no error to follow.
  };

  std::span<const Output> outputs_;
  const Demand* demand_;
  std::vector<Trail> trails_;
  std::uint64_t steps_ = 0;
  double seconds_ = 0;
};

}  // namespace ulpscope::measure
