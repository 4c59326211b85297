#pragma once

#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "measure/judge_types.hpp"

/// The state of a search, from which another process can continue it.
namespace ulpscope::measure {

/// A box of inputs that is worth a closer look.
struct Candidate {
  std::array<Run, most_axes> box{};
  double error = 0;  ///< The largest that was seen there.
  /// The cell and the criterion of the sweep's tile that contains the box.
  std::uint64_t cell = 0;
  std::uint64_t criterion = 0;
};

/// The state of one output's beam search.
struct BeamState {
  std::uint64_t next_serial = 0;
  unsigned round = 0;
  unsigned depth = 0;
  bool has_walked = false;  ///< The last step was a near-period search.
  bool has_ended = false;   ///< There was no error to follow.
  std::vector<Candidate> starts;
  std::vector<Candidate> beam;
  /// The neighbourhoods of the worst inputs that samples found, and that walks found. Walks find larger
  /// errors wherever they go, so in one list they would crowd out the places that they have not tried.
  std::vector<Candidate> sampled;
  std::vector<Candidate> walked;

  auto fields() {
    return std::tie(next_serial, round, depth, has_walked, has_ended, starts, beam, sampled, walked);
  }
};

struct SearchState {
  std::uint64_t samples_end = 0;  ///< How far the samples before the search have come, as in InputRange.
  std::uint64_t steps = 0;
  double seconds = 0;
  std::vector<BeamState> outputs;

  auto fields() { return std::tie(samples_end, steps, seconds, outputs); }
};

}  // namespace ulpscope::measure
