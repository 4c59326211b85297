#include "measure/pipeline/judge_stage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

namespace ulpscope::measure {
namespace {

template <class Record>
std::shared_ptr<runtime::Buffer> buffer_of(std::string name, std::size_t count) {
  return std::make_shared<runtime::Buffer>(std::move(name), count * sizeof(Record));
}

template <class Item>
std::shared_ptr<runtime::Buffer> table_of(std::string name, const std::vector<Item>& items,
                                          const auto& member) {
  using Record = std::remove_cvref_t<decltype(std::invoke(member, items.front()))>;
  std::shared_ptr<runtime::Buffer> buffer = buffer_of<Record>(std::move(name), items.size());
  std::ranges::transform(items, buffer->view<Record>().begin(), member);
  return buffer;
}

}  // namespace

JudgeStage::JudgeStage(const JudgeKernels::OfOutput& kernels, const Layout& layout,
                       const std::array<Results, 2>& results)
    : tiles_(buffer_of<Tile>("tiles", most_tiles)),
      cells_(layout.stairs.empty() ? table_of("cells", layout.patches, &oracle::Patch::cell)
                                   : table_of("cells", layout.stairs, std::identity())),
      criteria_(table_of("criteria", layout.zones, &Zone::criterion)),
      summaries_(buffer_of<Summary>("summaries", most_tiles)),
      differences_(buffer_of<std::uint64_t>("differences", most_tiles)),
      undecided_count_(buffer_of<std::uint32_t>("undecided count", 1)),
      undecided_(buffer_of<Undecided>("undecided", undecided_capacity)),
      screenings_(buffer_of<judge::ScreeningOf<double, std::uint64_t>>(
          "screenings", kernels.screen.kernel ? most_tiles * kernels.screen.kernel->code.group_size : 0)),
      ball_table_(buffer_of<double>("ball table", kernels.balls ? kernels.balls->table.size() : 0)),
      screen_(std::make_shared<runtime::Task>(kernels.screen)),
      judge_(std::make_shared<runtime::Task>(kernels.judge)),
      comparison_(std::make_shared<runtime::Task>(kernels.comparison)) {
  if (kernels.balls) std::ranges::copy(kernels.balls->table, ball_table_->view<double>().begin());
  const std::uint64_t later = 0;  // Salts and launch numbers are set for each launch.
  judge_->arguments = {tiles_,      results[0].buffer, layout.selection.seed(), later,      cells_,
                       criteria_,   summaries_,        undecided_count_,        undecided_, later,
                       screenings_, ball_table_};
  screen_->arguments = judge_->arguments;
  set_comparing({}, results, later);
}

void JudgeStage::add_to(runtime::TaskGraph& graph) const {
  using enum runtime::Transfer;
  graph.buffers.insert(graph.buffers.end(), {{cells_, first_execution},
                                             {criteria_, first_execution},
                                             {summaries_, on_demand, every_execution},
                                             {differences_, on_demand, every_execution},
                                             {undecided_count_},
                                             {undecided_},
                                             {screenings_},
                                             {ball_table_, first_execution}});
  for (const auto& task : {screen_, judge_, comparison_}) {
    if (task->kernel) graph.tasks.push_back(task);
  }
}

void JudgeStage::set_idle(std::span<const Tile> tiles) {
  std::ranges::copy(tiles, tiles_->use<Tile>(tiles.size()).begin());
  for (const auto& task : {screen_, judge_, comparison_}) task->groups = 0;
  for (const auto& buffer : {summaries_, differences_}) buffer->use(0);
}

void JudgeStage::set_judging(std::span<const Tile> tiles, const Results& results, std::uint64_t launch_id,
                             runtime::Plan& plan) {
  set_idle(tiles);
  if (tiles.empty()) return;
  launch_id_ = launch_id;
  summaries_->use<Summary>(tiles.size());
  undecided_count_->view<std::uint32_t>()[0] = 0;
  // Most batches leave the count at zero, and each copy is a wait for the driver.
  if (!std::exchange(count_is_zero_, false)) plan.send(*undecided_count_);
  judge_->arguments[judge::argument::launch_id] = launch_id;
  read_from(results);
  screen_->groups = judge_->groups = static_cast<std::uint32_t>(tiles.size());
}

void JudgeStage::read_from(const Results& results) {
  judge_->arguments[judge::argument::results] = results.buffer;
  if (results.elsewhere) judge_->arguments[judge::argument::results] = *results.elsewhere;
  judge_->arguments[judge::argument::salt] = results.elsewhere ? 0 : results.salt;
  screen_->arguments = judge_->arguments;
}

void JudgeStage::set_comparing(std::span<const Tile> tiles, const std::array<Results, 2>& results,
                               std::uint64_t launch_id) {
  set_idle(tiles);
  launch_id_ = launch_id;
  differences_->use<std::uint64_t>(tiles.size());
  comparison_->arguments = {tiles_,          results[0].buffer, results[0].salt, results[1].buffer,
                            results[1].salt, differences_,      launch_id};
  comparison_->groups = static_cast<std::uint32_t>(tiles.size());
}

std::optional<Judgement> JudgeStage::judgement(std::span<const Tile> tiles, runtime::Plan& plan) {
  const std::span summaries = summaries_->use<Summary>(tiles.size());
  std::uint64_t undecided = 0;
  for (std::size_t index = 0; index < tiles.size(); ++index) {
    const std::uint64_t count = tiles[index].inputs.count;
    if (summaries[index].launch_id != launch_id_) throw DeviceError("the judge's kernel wrote nothing");
    if (summaries[index].tally.judged != count) {
      throw DeviceError(
          fmt::format("the judge counted {} inputs of {}", summaries[index].tally.judged, count));
    }
    undecided += summaries[index].tally.undecided;
  }
  count_is_zero_ = undecided == 0;
  if (count_is_zero_) return Judgement{summaries};
  plan.fetch(*undecided_count_);
  if (const std::uint32_t listed = undecided_count_->view<std::uint32_t>()[0]; listed != undecided)
    throw DeviceError(fmt::format("the judge listed {} undecided inputs of {}", listed, undecided));
  if (undecided > undecided_capacity) return std::nullopt;
  const std::span listed = undecided_->use<Undecided>(undecided);
  plan.fetch(*undecided_);
  return Judgement{summaries, listed};
}

std::uint64_t JudgeStage::differences(std::span<const Tile> tiles) const {
  std::uint64_t total = 0;
  for (std::size_t index = 0; index < tiles.size(); ++index) {
    const std::uint64_t count = differences_->view<std::uint64_t>()[index] - launch_id_;
    if (count > tiles[index].inputs.count) throw DeviceError("the comparing kernel wrote nothing");
    total += count;
  }
  return total;
}

}  // namespace ulpscope::measure
