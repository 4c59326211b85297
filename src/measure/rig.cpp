#include "measure/rig.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "measure/judge/comparison.hpp"
#include "measure/judge/device_judge.hpp"
#include "measure/judge/host_judge.hpp"
#include "measure/judge/traced_records.hpp"
#include "runtime/host_device.hpp"

namespace ulpscope::measure {
namespace {

using runtime::Buffer;
using runtime::Task;
using runtime::Transfer;

constexpr std::size_t most_tiles = 1U << 11U;

/// Each tile's results start a line of any cache.
std::uint64_t padded(std::uint64_t count) { return (count + 63) / 64 * 64; }

template <class Item, class Record>
std::shared_ptr<Buffer> table_of(std::string name, const std::vector<Item>& items, Record Item::* member) {
  std::shared_ptr<Buffer> buffer = std::make_shared<Buffer>(std::move(name), items.size() * sizeof(Record));
  std::ranges::transform(items, buffer->view<Record>().begin(), member);
  return buffer;
}

InstructionSet instruction_set_for(std::string_view judge) {
  const std::vector sets = instruction_sets();
  if (judge == "auto" || judge == "host" || judge == "device") return sets.front();
  const auto named = std::ranges::find(sets, judge, &InstructionSet::name);
  if (named == sets.end()) throw Unsupported(fmt::format("this processor cannot run the {} judge", judge));
  return *named;
}

}  // namespace

std::vector<KernelPointer> Kernels::for_judging() const {
  std::vector kernels{judge, screen, comparison};
  std::erase(kernels, nullptr);
  return kernels;
}

void add_judge(Kernels& kernels, Setup setup, std::string_view judge) {
  const runtime::DeviceInfo& info = kernels.subject_device->info();
  const bool is_host = info.language == Language::c;
  // A CPU gets a small group, not one thread, so that it runs the same code as a GPU.
  const unsigned threads =
      std::max(group_size_on(*kernels.subject_device), std::min(4U, std::bit_floor(info.max_group_size)));
  kernels.judge_device = kernels.subject_device;
  kernels.screen = nullptr;
  if (kernels.subjects.size() > 1)
    kernels.comparison = std::make_shared<runtime::Kernel>(comparison_kernel(setup, threads));

  // A SYCL compiler takes longer over a judge than the results take to reach the host.
  const bool suits_judge = info.is_gpu && info.language != Language::sycl;
  if (!is_host && (judge == "device" ||
                   (judge == "auto" && suits_judge && kernels.subject_device->f64_shortfall().empty()))) {
    if (!info.has_f64) throw Unsupported(info.id() + " has no f64 to run the judge with");
    setup.converts_f32 = !info.flushes(f32);
    kernels.judge = std::make_shared<runtime::Kernel>(runtime::Kernel{trace_judge(setup, threads), {}, {}});
    if (has_screen_kernel(setup))
      kernels.screen =
          std::make_shared<runtime::Kernel>(runtime::Kernel{trace_screen(setup, threads), {}, {}});
    kernels.judge_name = "device";
    return;
  }
  const InstructionSet instructions = instruction_set_for(judge);
  if (!is_host) kernels.judge_device = std::make_shared<runtime::HostDevice>();
  kernels.judge = std::make_shared<runtime::Kernel>(host_judge(setup, instructions));
  kernels.judge_name = instructions.name;
}

Rig::Rig(const Kernels& kernels, const Setup& setup, const Layout& layout, std::size_t output,
         std::uint64_t batch_length, unsigned queue, const std::shared_ptr<runtime::Profile>& profile)
    : stored_bytes_(setup.stored_bytes),
      alternating_bit_((setup.integer_result ? i32 : setup.format).sign_bit() >> 1U),
      batch_length_(batch_length),
      results_{{{std::make_shared<Buffer>("results", batch_length * stored_bytes_)},
                {std::make_shared<Buffer>("further results", batch_length * stored_bytes_)}}},
      tiles_(std::make_shared<Buffer>("tiles", most_tiles * sizeof(Tile))),
      summaries_(std::make_shared<Buffer>("summaries", most_tiles * sizeof(Summary))),
      differences_(std::make_shared<Buffer>("differences", most_tiles * sizeof(std::uint64_t))),
      undecided_count_(std::make_shared<Buffer>("undecided count", sizeof(std::uint32_t))),
      undecided_(std::make_shared<Buffer>("undecided", undecided_capacity * sizeof(Undecided))) {
  const auto cells = table_of("cells", layout.patches, &oracle::Patch::cell);
  const auto criteria = table_of("criteria", layout.zones, &Zone::criterion);
  const auto& [first, further] = std::pair(results_[0].buffer, results_[1].buffer);
  const std::size_t threads = kernels.screen ? most_tiles * kernels.screen->code.group_size : 0;
  const auto screenings =
      std::make_shared<Buffer>("screenings", threads * sizeof(ScreeningOf<double, std::uint64_t>));
  const std::uint64_t seed = layout.selection.seed();
  const std::uint64_t later = 0;  // Salts and receipts.
  for (const KernelPointer& subject : kernels.subjects) {
    subjects_.push_back(std::make_shared<Task>(
        Task{subject, {tiles_, subjects_.empty() ? first : further, seed, later, std::uint64_t{output}}}));
  }
  judge_ = std::make_shared<Task>(Task{kernels.judge,
                                       {tiles_, first, seed, later, cells, criteria, summaries_,
                                        undecided_count_, undecided_, later, screenings}});
  screen_ = std::make_shared<Task>(Task{kernels.screen, judge_->arguments});
  comparison_ = std::make_shared<Task>(
      Task{kernels.comparison, {tiles_, first, later, further, later, differences_, later}});

  // Consecutive inputs have like results.
  const bool compresses = !setup.drawing.random;
  runtime::TaskGraph running{{{tiles_, Transfer::every_execution},
                              {.buffer = first, .is_compressible = compresses},
                              {.buffer = further, .is_compressible = compresses}},
                             subjects_};
  runtime::TaskGraph judging = running;
  judging.buffers.insert(judging.buffers.end(),
                         {{cells, Transfer::first_execution},
                          {criteria, Transfer::first_execution},
                          {summaries_, Transfer::on_demand, Transfer::every_execution},
                          {differences_, Transfer::on_demand, Transfer::every_execution},
                          {undecided_count_, Transfer::on_demand, Transfer::every_execution},
                          {undecided_},
                          {screenings}});
  const bool is_apart = kernels.judge_device != kernels.subject_device;
  if (is_apart) judging.tasks.clear();
  if (kernels.screen) judging.tasks.push_back(screen_);
  judging.tasks.push_back(judge_);
  if (kernels.comparison) judging.tasks.push_back(comparison_);
  subject_plan_ =
      std::make_unique<runtime::Plan>(is_apart ? running : judging, kernels.subject_device, profile, queue);
  if (is_apart) judge_plan_ = std::make_unique<runtime::Plan>(judging, kernels.judge_device, profile);
}

std::size_t Rig::load(std::span<const Tile> tiles) {
  loaded_.clear();
  std::uint64_t length = 0;
  for (const Tile& tile : tiles.first(std::min(tiles.size(), most_tiles))) {
    if (length + padded(tile.inputs.count) > batch_length_) break;
    loaded_.push_back(tile);
    loaded_.back().offset = length;
    length += padded(tile.inputs.count);
  }
  if (loaded_.empty()) throw std::logic_error("a tile is longer than a batch");
  for (const Results& results : results_) results.buffer->use(length * stored_bytes_);
  return loaded_.size();
}

void Rig::turn_to(std::size_t width) {
  latest_ = &results_.at(width == 0 ? 0 : 1);
  // The top bit of the exponent alternates, so that the last launch's results are always far off.
  latest_->salt = (random_() & ~alternating_bit_) | (~latest_->salt & alternating_bit_);
  subjects_[width]->arguments[argument::salt] = latest_->salt;
}

void Rig::execute(std::span<const Tile> tiles, Task* subject, Task* follower) {
  const auto groups = static_cast<std::uint32_t>(tiles.size());
  for (const auto& task : subjects_) task->groups = task.get() == subject ? groups : 0;
  for (const auto& task : {judge_, comparison_}) task->groups = task.get() == follower ? groups : 0;
  std::ranges::copy(tiles, tiles_->use<Tile>(groups).begin());
  summaries_->use<Summary>(judge_->groups);
  differences_->use<std::uint64_t>(comparison_->groups);
  std::ranges::fill(undecided_count_->use<std::uint32_t>(judge_->groups > 0 ? 1 : 0), 0);
  // Most batches leave the count at zero, and each copy is a wait for the driver.
  if (judge_->groups > 0 && !std::exchange(count_is_zero_, false)) judge_plan().send(*undecided_count_);
  receipt_ = random_();
  judge_->arguments[argument::results] = latest_->buffer;
  judge_->arguments[argument::salt] = latest_->salt;
  judge_->arguments[argument::receipt] = receipt_;
  *screen_ = {screen_->kernel, judge_->arguments, judge_->groups};
  comparison_->arguments = {tiles_,           results_[0].buffer, results_[0].salt, results_[1].buffer,
                            results_[1].salt, differences_,       receipt_};

  if (subject != nullptr || !judge_plan_) subject_plan_->execute();
  if (follower == nullptr || !judge_plan_) return;
  // The host's judge reads the results where they land.
  if (subject != nullptr) subject_plan_->fetch(*latest_->buffer);
  judge_plan_->execute();
}

void Rig::collect(std::span<const Tile> tiles, const Receiver& receive) {
  const std::span summaries = summaries_->view<Summary>();
  for (std::size_t index = 0; index < tiles.size(); ++index) {
    const std::uint64_t count = tiles[index].inputs.count;
    if (summaries[index].receipt != receipt_) throw DeviceError("the judge's kernel wrote nothing");
    if (summaries[index].tally.judged != count) {
      throw DeviceError(
          fmt::format("the judge counted {} inputs of {}", summaries[index].tally.judged, count));
    }
  }
  const std::uint32_t undecided = undecided_count_->view<std::uint32_t>()[0];
  count_is_zero_ = undecided == 0;
  if (undecided <= undecided_capacity) {
    const std::span listed = undecided_->use<Undecided>(undecided);
    judge_plan().fetch(*undecided_);
    receive(tiles, {summaries, listed});
    return;
  }
  if (tiles.size() == 1) throw DeviceError("the judge left more inputs undecided than it was given");
  for (const std::span half : {tiles.first(tiles.size() / 2), tiles.subspan(tiles.size() / 2)}) {
    execute(half, nullptr, judge_.get());
    collect(half, receive);
  }
}

void Rig::run(const Receiver& receive) {
  turn_to(0);
  execute(loaded_, subjects_[0].get(), judge_.get());
  collect(loaded_, receive);
}

void Rig::judge(const Receiver& receive) {
  execute(loaded_, nullptr, judge_.get());
  collect(loaded_, receive);
}

std::uint64_t Rig::differences() const {
  std::uint64_t total = 0;
  for (std::size_t index = 0; index < loaded_.size(); ++index) {
    const std::uint64_t count = differences_->view<std::uint64_t>()[index] - receipt_;
    if (count > loaded_[index].inputs.count) throw DeviceError("the comparing kernel wrote nothing");
    total += count;
  }
  return total;
}

std::uint64_t Rig::run_beside(std::size_t width) {
  turn_to(width);
  execute(loaded_, subjects_[width].get(), comparison_.get());
  return differences();
}

std::uint64_t Rig::compare() {
  execute(loaded_, nullptr, comparison_.get());
  return differences();
}

std::vector<Bits> Rig::read_results() {
  subject_plan_->fetch(*latest_->buffer);
  std::vector<Bits> results;
  for (const Tile& tile : loaded_) {
    for (std::uint64_t index = tile.offset; index < tile.offset + tile.inputs.count; ++index) {
      results.push_back(load_salted(latest_->buffer->storage().data(), stored_bytes_, index, latest_->salt));
    }
  }
  return results;
}

void Rig::replace_results(std::span<const Bits> results) {
  auto result = results.begin();
  for (const Tile& tile : loaded_) {
    for (std::uint64_t index = tile.offset; index < tile.offset + tile.inputs.count; ++index) {
      store_salted(latest_->buffer->storage().data(), stored_bytes_, index, *result++, latest_->salt);
    }
  }
  subject_plan_->send(*latest_->buffer);
}

std::vector<Bits> Rig::probe_subject(std::size_t width) {
  std::uint64_t count = 0;
  for (const Tile& tile : loaded_) count += tile.inputs.count;
  // A result may equal one filling by chance. Only an unwritten one equals both.
  std::vector<char> unwritten(count, 1);
  for (const Bits filling : {0x7fd5U, 0xffaaU}) {
    turn_to(width);
    replace_results(std::vector(count, filling));
    execute(loaded_, subjects_[width].get(), nullptr);
    std::vector<Bits> results = read_results();
    for (std::size_t index = 0; index < count; ++index) {
      if (results[index] != filling) unwritten[index] = 0;
    }
    if (std::ranges::count(unwritten, 1) == 0) return results;
  }
  throw DeviceError(fmt::format("the subject's kernel wrote nothing for {} of {} inputs",
                                std::ranges::count(unwritten, 1), count));
}

}  // namespace ulpscope::measure
