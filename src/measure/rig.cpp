#include "measure/rig.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/stopwatch.hpp"
#include "measure/judge/traced_records.hpp"

namespace ulpscope::measure {

TileLists tiles_of_one(std::size_t output, std::span<const Tile> tiles) {
  TileLists lists(output + 1);
  lists.back() = tiles;
  return lists;
}

Rig::Rig(const Kernels& kernels, std::span<const Output* const> outputs, std::uint64_t batch_length,
         unsigned queue, const std::shared_ptr<runtime::Profile>& profile)
    : stored_bytes_(outputs.front()->setup.stored_bytes),
      batch_length_(batch_length),
      loaded_(outputs.size()),
      group_inputs_(kernels.subject_device->info().language == Language::c
                        ? undecided_capacity
                        : std::uint64_t{kernels.subject_turns} * kernels.subjects.front()->code.group_size) {
  const std::size_t bytes = batch_length * outputs.size() * stored_bytes_;
  results_ = {{{std::make_shared<runtime::Buffer>("results", bytes)},
               {std::make_shared<runtime::Buffer>("further results", bytes)}}};
  runtime::TaskGraph running{{{finished_, runtime::Transfer::first_execution}}};
  for (const Output* output : outputs) {
    alternating_bits_ |= (output->setup.integer_result ? i32 : output->setup.format).sign_bit() >> 1U;
    stations_.emplace_back(kernels.judges[stations_.size()], output->layout, results_);
    running.buffers.push_back({stations_.back().tiles(), runtime::Transfer::every_execution});
  }
  // Consecutive inputs have like results.
  for (const Results& results : results_)
    running.buffers.push_back(
        {.buffer = results.buffer, .is_compressible = !outputs.front()->setup.drawing.random});

  const std::uint64_t later = 0;
  for (const KernelPointer& subject : kernels.subjects) {
    subjects_.push_back(std::make_shared<runtime::Task>(
        runtime::Task{subject,
                      {stations_.front().tiles(), results_.at(subjects_.empty() ? 0 : 1).buffer,
                       outputs.front()->layout.selection.seed(), later, later, later, finished_}}));
  }
  running.tasks = subjects_;

  const bool is_apart = kernels.judge_device != kernels.subject_device;
  runtime::TaskGraph judging = running;
  if (is_apart) judging.tasks.clear();
  for (const Station& station : stations_) station.add_to(judging);
  subject_plan_ =
      std::make_unique<runtime::Plan>(is_apart ? running : judging, kernels.subject_device, profile, queue);
  if (is_apart) judge_plan_ = std::make_unique<runtime::Plan>(judging, kernels.judge_device, profile);
}

std::size_t Rig::load(const TileLists& lists, std::uint64_t most_inputs) {
  const auto leading = std::ranges::max_element(lists, {}, &std::span<const Tile>::size);
  const auto leader = static_cast<std::size_t>(leading - lists.begin());
  for (std::vector<Tile>& tiles : loaded_) tiles.clear();
  std::uint64_t length = 0;
  std::uint64_t groups_per_tile = 1;
  for (std::size_t index = 0; index < std::min(leading->size(), Station::most_tiles); ++index) {
    const std::uint64_t room = room_for((*leading)[index].inputs.count);
    if (length + room > batch_length_ || (length > 0 && length + room > most_inputs)) break;
    groups_per_tile =
        std::max(groups_per_tile, ((*leading)[index].inputs.count + group_inputs_ - 1) / group_inputs_);
    for (std::size_t output = 0; output < lists.size(); ++output) {
      if (lists[output].empty()) continue;
      loaded_[output].emplace_back(lists[output][index]).offset = (length * loaded_.size()) + (output * room);
    }
    length += room;
  }
  if (length == 0) throw std::logic_error("a tile is longer than a batch");
  for (const Results& results : results_) results.buffer->use(length * loaded_.size() * stored_bytes_);
  for (const auto& subject : subjects_) {
    subject->arguments[argument::tiles] = stations_[leader].tiles();
    subject->arguments[argument::output] = std::uint64_t{leader};
    subject->arguments[argument::groups_per_tile] = groups_per_tile;
  }
  subject_groups_ = static_cast<std::uint32_t>(loaded_[leader].size() * groups_per_tile);
  loaded_inputs_ = length;
  longest_launch_ = 0;
  return loaded_[leader].size();
}

void Rig::turn_to(std::size_t width) {
  latest_ = &results_.at(width == 0 ? 0 : 1);
  // The top bit of the exponent alternates, so that the last launch's results are always far off.
  latest_->salt = (random_() & ~alternating_bits_) | (~latest_->salt & alternating_bits_);
  subjects_[width]->arguments[argument::salt] = latest_->salt;
}

void Rig::execute(const runtime::Task* subject, bool has_orders) {
  for (const auto& task : subjects_) task->groups = task.get() == subject ? subject_groups_ : 0;
  const Stopwatch stopwatch;
  if (subject != nullptr || !judge_plan_) subject_plan_->execute();
  longest_launch_ = std::max(longest_launch_, stopwatch.seconds());
  if (subject != nullptr) {
    launched_ += subject_groups_ * subject->kernel->code.group_size;
    is_checked_ = false;
  }
  // Each copy is a wait for the driver, so a device that judges itself is asked only when there is cause.
  if (!has_orders || judge_plan_) check_finished();
  if (!has_orders || !judge_plan_) return;
  // The host's judge reads the results where they land.
  if (subject != nullptr) subject_plan_->fetch(*latest_->buffer);
  judge_plan_->execute();
}

void Rig::check_finished() {
  if (std::exchange(is_checked_, true)) return;
  subject_plan_->fetch(*finished_);
  const std::uint32_t finished = finished_->view<std::uint32_t>()[0];
  const std::uint32_t missing = std::exchange(launched_, finished) - finished;
  if (missing == 0) return;
  throw UnfinishedKernel(fmt::format(
      "the subject's kernel wrote nothing for some inputs: {} of its work-items did not run to their end. "
      "A driver may cut long loops short, as llvmpipe does after 65,535 turns",
      missing));
}

void Rig::collect(std::size_t output, std::span<const Tile> tiles, const Receiver& receive) {
  const std::optional judgement = stations_[output].judgement(tiles, judge_plan());
  // What a launch leaves unwritten could keep MPFR busy for hours.
  if (!judgement || judgement->undecided.size() > tiles.size()) check_finished();
  if (judgement) {
    receive(output, tiles, *judgement);
    return;
  }
  if (tiles.size() == 1) throw DeviceError("the judge left more inputs undecided than it was given");
  for (const std::span half : {tiles.first(tiles.size() / 2), tiles.subspan(tiles.size() / 2)})
    judge(output, half, receive);
}

void Rig::run(const Receiver& receive) {
  turn_to(0);
  for (std::size_t output = 0; output < stations_.size(); ++output)
    stations_[output].order_judgement(loaded_[output], *latest_, random_(), judge_plan());
  execute(subjects_[0].get());
  for (std::size_t output = 0; output < stations_.size(); ++output) {
    if (!loaded_[output].empty()) collect(output, loaded_[output], receive);
  }
}

void Rig::judge(std::size_t output, std::span<const Tile> tiles, const Receiver& receive) {
  for (Station& station : stations_) station.rest();
  stations_[output].order_judgement(tiles, *latest_, random_(), judge_plan());
  execute(nullptr);
  collect(output, tiles, receive);
}

void Rig::judge(std::size_t output, const Receiver& receive) { judge(output, loaded_[output], receive); }

std::vector<std::uint64_t> Rig::compare_after(const runtime::Task* subject) {
  for (std::size_t output = 0; output < stations_.size(); ++output)
    stations_[output].order_comparison(loaded_[output], results_, random_());
  execute(subject);
  std::vector<std::uint64_t> counts;
  for (const Station& station : stations_) counts.push_back(station.differences(loaded_[counts.size()]));
  return counts;
}

std::vector<std::uint64_t> Rig::run_beside(std::size_t width) {
  turn_to(width);
  return compare_after(subjects_[width].get());
}

std::vector<std::uint64_t> Rig::compare() { return compare_after(nullptr); }

std::vector<std::uint64_t> Rig::places() const {
  std::vector<std::uint64_t> found;
  for (const std::vector<Tile>& tiles : loaded_) {
    for (const Tile& tile : tiles) {
      for (std::uint64_t index = 0; index < tile.inputs.count; ++index) found.push_back(tile.offset + index);
    }
  }
  return found;
}

void Rig::replace_results(std::span<const Bits> results) {
  auto result = results.begin();
  for (const std::uint64_t place : places())
    store_salted(latest_->buffer->storage().data(), stored_bytes_, place, *result++, latest_->salt);
  subject_plan_->send(*latest_->buffer);
}

std::vector<Bits> Rig::probe_subject(std::size_t width) {
  const std::vector own = places();
  for (std::size_t output = 0; output < stations_.size(); ++output) stations_[output].rest(loaded_[output]);
  // A result may equal one filling by chance. Only an unwritten one equals both.
  std::vector<char> unwritten(own.size(), 1);
  for (const Bits filling : {0x7fd5U, 0xffaaU}) {
    turn_to(width);
    std::vector results(own.size(), filling);
    replace_results(results);
    execute(subjects_[width].get(), false);
    subject_plan_->fetch(*latest_->buffer);
    for (std::size_t index = 0; index < own.size(); ++index) {
      results[index] =
          load_salted(latest_->buffer->storage().data(), stored_bytes_, own[index], latest_->salt);
      if (results[index] != filling) unwritten[index] = 0;
    }
    if (std::ranges::count(unwritten, 1) == 0) return results;
  }
  throw DeviceError(fmt::format("the subject's kernel wrote nothing for {} of {} inputs",
                                std::ranges::count(unwritten, 1), own.size()));
}

}  // namespace ulpscope::measure
