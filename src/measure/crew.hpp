#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "measure/findings.hpp"
#include "measure/launch_limit.hpp"
#include "measure/rig.hpp"

namespace ulpscope::measure {

/// For each output, those of each width.
using AllFindings = std::vector<std::vector<Findings>>;

/// Rigs that take batches side by side, each on a queue of its own, and a few more threads than rigs. A
/// thread hands its rig on before it adds up its batch, so that a GPU is never short of work. Neither number
/// changes any result.
class Crew {
 public:
  using RigMaker = std::function<std::unique_ptr<Rig>(unsigned queue)>;
  struct Observer {
    /// Picks the tiles that are worth observing. Many threads call it at once.
    std::function<bool(std::size_t output, const Tile& tile, const Summary& summary)> heeds;
    /// Is given each output's picked tiles in their order.
    std::function<void(std::size_t output, const Tile& tile, const Summary& summary)> observe;
  };
  /// Is given one output's tiles of each batch in their order, before the next is taken, and says whether to
  /// go on.
  using Pace = std::function<bool(std::span<const Tile> batch)>;

  /// Each is optional. Unless it says otherwise, one thread calls it at a time.
  struct Hooks {
    /// Has the first rig to itself before that takes a batch. If it throws, that is the run's failure.
    std::function<void(Rig& rig)> trial;
    Observer observer;
    Pace pace;
    /// Follows each batch, on every thread. Some call comes after the last tile was observed.
    std::function<void()> review;
  };

  /// A rig is made when there is first work for it. The outputs must outlive the crew, and so must the
  /// limit, which only a GPU has.
  Crew(std::vector<const Output*> outputs, unsigned size, RigMaker make_rig, LaunchLimit* limit,
       std::shared_ptr<runtime::Profile> profile);

  /// Adds to the findings. Throws DeviceError.
  void run(const TileLists& lists, const Hooks& hooks, AllFindings& findings);

 private:
  struct Report;
  struct Harvest;
  using Batch = std::vector<std::vector<Harvest>>;  ///< By output and width.
  class Shift;
  class Rack;

  Rig& rig_at(std::size_t queue);
  [[nodiscard]] Batch run_batch(Rig& rig, const Observer& observer, std::size_t widths) const;
  void digest(std::size_t output, const Observer& observer, Harvest& harvest) const;

  std::vector<const Output*> outputs_;
  RigMaker make_rig_;
  LaunchLimit* limit_;
  std::shared_ptr<runtime::Profile> profile_;
  std::vector<std::unique_ptr<Rig>> rigs_;
};

}  // namespace ulpscope::measure
