#include "measure/pipeline/batch_runner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/device/traced_records.hpp"
#include "os/stopwatch.hpp"

namespace ulpscope::measure {

TileLists tiles_of_one(std::size_t output, std::span<const Tile> tiles) {
  TileLists lists(output + 1);
  lists.back() = tiles;
  return lists;
}

BatchRunner::BatchRunner(const subject::Subjects& subjects, const JudgeKernels& judges,
                         std::span<const Output* const> outputs, std::uint64_t batch_length, unsigned queue,
                         const std::shared_ptr<runtime::Profile>& profile)
    : stored_bytes_(outputs.front()->config.stored_bytes),
      batch_length_(batch_length),
      loaded_(outputs.size()) {
  const std::size_t bytes = batch_length * outputs.size() * stored_bytes_;
  results_ = {{{std::make_shared<runtime::Buffer>("results", bytes)},
               {std::make_shared<runtime::Buffer>("further results", bytes)}}};
  runtime::TaskGraph running;
  for (const Output* output : outputs) {
    alternating_bits_ |= output->contract.signature.result.top_bit() >> 1U;
    stages_.emplace_back(judges.of(stages_.size()), output->layout, results_);
    running.buffers.push_back({stages_.back().tiles(), runtime::Transfer::every_execution});
  }
  // Consecutive inputs have similar results, which some GPUs can compress. A subject that takes whole batches
  // mostly lends the results of the long ones.
  const bool grows = subjects.front()->takes_whole_batches() && subjects.front()->device()->info().is_gpu;
  for (const Results& results : results_) {
    running.buffers.push_back({.buffer = results.buffer,
                               .is_compressible = !grows && !outputs.front()->config.input_mode.random,
                               .grows = grows});
  }

  for (const auto& subject : subjects)
    callers_.push_back(subject->caller(outputs.front()->config.input_mode));

  const std::shared_ptr<runtime::Device>& device = subjects.front()->device();
  const bool is_apart = judges.device() != device;
  runtime::TaskGraph judging = running;
  for (const JudgeStage& stage : stages_) stage.add_to(judging);
  subject_plan_ = std::make_unique<runtime::Plan>(is_apart ? running : judging, device, profile, queue);
  if (is_apart) judge_plan_ = std::make_unique<runtime::Plan>(judging, judges.device(), profile);
  may_borrow_ = subjects.size() == 1 && outputs.size() == 1 && !is_apart;
  batch_ = {.plan = subject_plan_.get(), .seed = outputs.front()->layout.selection.seed()};
}

std::size_t BatchRunner::load(const TileLists& lists, std::uint64_t most_inputs) {
  const auto leading = std::ranges::max_element(lists, {}, &std::span<const Tile>::size);
  const auto leader = static_cast<std::size_t>(leading - lists.begin());
  for (std::vector<Tile>& tiles : loaded_) tiles.clear();
  std::uint64_t length = 0;
  for (std::size_t index = 0; index < std::min(leading->size(), JudgeStage::most_tiles); ++index) {
    const std::uint64_t room = judge::room_for((*leading)[index].inputs.count);
    if (length + room > batch_length_ || (length > 0 && length + room > most_inputs)) break;
    for (std::size_t output = 0; output < lists.size(); ++output) {
      if (lists[output].empty()) continue;
      loaded_[output].emplace_back(lists[output][index]).offset = (length * loaded_.size()) + (output * room);
    }
    length += room;
  }
  if (length == 0) throw std::logic_error("a tile is longer than a batch");
  for (const Results& results : results_) results.buffer->use(length * loaded_.size() * stored_bytes_);
  batch_.inputs = stages_[leader].tiles().get();
  batch_.tile_count = loaded_[leader].size();
  batch_.output = leader;
  loaded_inputs_ = length;
  longest_launch_ = 0;
  return loaded_[leader].size();
}

void BatchRunner::select_buffer(std::size_t width) {
  latest_ = &results_.at(width == 0 ? 0 : 1);
  // The top bit of the exponent alternates, so that the last launch's results are always far off.
  latest_->salt = (random_() & ~alternating_bits_) | (~latest_->salt & alternating_bits_);
  latest_->elsewhere.reset();
  batch_.lend = nullptr;
  batch_.results = latest_->buffer.get();
  batch_.salt = latest_->salt;
}

void BatchRunner::execute(std::optional<std::size_t> width, bool runs_stages) {
  const Stopwatch stopwatch;
  if (width) {
    subject_plan_->execute([&] { callers_[*width]->fill_results(batch_); });
  } else if (!judge_plan_) {
    subject_plan_->execute();
  }
  longest_launch_ = std::max(longest_launch_, stopwatch.seconds());
  // Each copy waits for the driver. So where the device judges, this check is made only when results look
  // wrong.
  if (!runs_stages || judge_plan_) check_finished();
  if (!runs_stages || !judge_plan_) return;
  // The host's judge reads the results where they land.
  if (width) subject_plan_->fetch(*latest_->buffer);
  judge_plan_->execute();
}

void BatchRunner::check_finished() {
  for (const auto& caller : callers_) caller->check_finished();
}

void BatchRunner::collect(std::size_t output, std::span<const Tile> tiles, const Receiver& receive) {
  const std::optional judgement = stages_[output].judgement(tiles, judge_plan());
  // Results that a launch left unwritten could keep MPFR busy for hours, so look for those first.
  if (!judgement || judgement->undecided.size() > tiles.size()) check_finished();
  if (judgement) {
    receive(output, tiles, *judgement);
    return;
  }
  if (tiles.size() == 1) throw DeviceError("the judge left more inputs undecided than it was given");
  for (const std::span half : {tiles.first(tiles.size() / 2), tiles.subspan(tiles.size() / 2)})
    judge(output, half, receive);
}

void BatchRunner::run(const Receiver& receive) {
  select_buffer(0);
  for (std::size_t output = 0; output < stages_.size(); ++output)
    stages_[output].set_judging(loaded_[output], *latest_, random_(), judge_plan());
  // Copying a function's array of results would take as long as most functions do.
  const auto judge_in_place = [&](std::uint64_t address) {
    latest_->elsewhere = address;
    stages_.front().read_from(*latest_);
    subject_plan_->run_tasks();
    collect(0, loaded_.front(), receive);
    stages_.front().set_idle();
  };
  if (may_borrow_) batch_.lend = judge_in_place;
  execute(0);
  for (std::size_t output = 0; output < stages_.size() && !latest_->elsewhere; ++output) {
    if (!loaded_[output].empty()) collect(output, loaded_[output], receive);
  }
}

void BatchRunner::judge(std::size_t output, std::span<const Tile> tiles, const Receiver& receive) {
  for (JudgeStage& stage : stages_) stage.set_idle();
  stages_[output].set_judging(tiles, *latest_, random_(), judge_plan());
  execute(std::nullopt);
  collect(output, tiles, receive);
}

void BatchRunner::judge(std::size_t output, const Receiver& receive) {
  judge(output, loaded_[output], receive);
}

std::vector<std::uint64_t> BatchRunner::compare_after(std::optional<std::size_t> width) {
  for (std::size_t output = 0; output < stages_.size(); ++output)
    stages_[output].set_comparing(loaded_[output], results_, random_());
  execute(width);
  std::vector<std::uint64_t> counts;
  for (const JudgeStage& stage : stages_) counts.push_back(stage.differences(loaded_[counts.size()]));
  return counts;
}

std::vector<std::uint64_t> BatchRunner::run_beside(std::size_t width) {
  select_buffer(width);
  return compare_after(width);
}

std::vector<std::uint64_t> BatchRunner::compare() { return compare_after(std::nullopt); }

std::vector<std::uint64_t> BatchRunner::places() const {
  std::vector<std::uint64_t> found;
  for (const std::vector<Tile>& tiles : loaded_) {
    for (const Tile& tile : tiles) {
      for (std::uint64_t index = 0; index < tile.inputs.count; ++index) found.push_back(tile.offset + index);
    }
  }
  return found;
}

void BatchRunner::replace_results(std::span<const Bits> results) {
  auto result = results.begin();
  for (const std::uint64_t place : places())
    judge::store_salted(latest_->buffer->storage().data(), stored_bytes_, place, *result++, latest_->salt);
  subject_plan_->send(*latest_->buffer);
}

std::vector<Bits> BatchRunner::probe_subject(std::size_t width) {
  const std::vector own = places();
  for (std::size_t output = 0; output < stages_.size(); ++output) stages_[output].set_idle(loaded_[output]);
  // A result may equal the buffer's earlier contents by chance. Only an unwritten one equals them in both
  // runs.
  std::vector<char> unwritten(own.size(), 1);
  for (const Bits filling : {0x7fd5U, 0xffaaU}) {
    select_buffer(width);
    std::vector results(own.size(), filling);
    replace_results(results);
    execute(width, false);
    subject_plan_->fetch(*latest_->buffer);
    for (std::size_t index = 0; index < own.size(); ++index) {
      results[index] =
          judge::load_salted(latest_->buffer->storage().data(), stored_bytes_, own[index], latest_->salt);
      if (results[index] != filling) unwritten[index] = 0;
    }
    if (std::ranges::count(unwritten, 1) == 0) return results;
  }
  throw DeviceError(fmt::format("the subject wrote nothing for {} of {} inputs",
                                std::ranges::count(unwritten, 1), own.size()));
}

}  // namespace ulpscope::measure
