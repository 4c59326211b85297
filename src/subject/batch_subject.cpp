#include "subject/batch_subject.hpp"

#include <algorithm>

#include "core/own_code.hpp"
#include "os/parallel.hpp"
#include "subject/array_kernels.hpp"
#include "subject/host_arrays.hpp"

namespace ulpscope::subject {

/// Takes a batch as one row of places, in which each tile has judge::room_for() its inputs.
class BatchSubject::BatchCaller : public Caller {
 public:
  BatchCaller(BatchSubject& subject, const judge::InputMode& mode) : subject_(&subject), mode_(mode) {}

  void fill_results(const Batch& batch) final {
    const std::vector lengths = subject_->array_lengths();
    std::size_t first = 0;
    for (const ArrayCall& call : calls_of(batch, lengths)) {
      const std::size_t room = *std::ranges::lower_bound(lengths, call.length + call.skew);
      Arrays arrays = subject_->borrow_arrays(room);
      Arrays starts;
      for (const Format& format : subject_->argument_formats())
        starts.push_back(arrays[starts.size()] + (call.skew * format.bytes()));
      batch.plan->record_run("inputs", [&] { write_inputs(batch, first, call, starts); });
      batch.plan->record_run("subject", [&] {
        subject_->builtin().own->batch_function->call(
            {starts.data(), starts.size()}, call.length,
            [&](BatchFunction::Arrays results) { store_results(batch, first, call.inputs, results); });
      });
      subject_->give_back(room, std::move(arrays));
      first += call.inputs;
    }
  }

 protected:
  /// Each has finished when it returns.
  virtual void write_inputs(const Batch& batch, std::size_t first, const ArrayCall& call,
                            const Arrays& arrays) = 0;
  virtual void store_results(const Batch& batch, std::size_t first, std::size_t count,
                             BatchFunction::Arrays results) = 0;

  [[nodiscard]] std::size_t place_of(const Batch& batch, const judge::Tile& tile) const {
    return (tile.offset - (batch.output * judge::room_for(tile.inputs.count))) / subject_->outputs().size();
  }
  [[nodiscard]] std::size_t places_in(const Batch& batch) const {
    const judge::Tile& last = batch.tiles().back();
    return batch.is_list() ? last.inputs.count : place_of(batch, last) + judge::room_for(last.inputs.count);
  }
  [[nodiscard]] const BatchSubject& subject() const { return *subject_; }
  [[nodiscard]] const judge::InputMode& mode() const { return mode_; }

 private:
  [[nodiscard]] std::vector<ArrayCall> calls_of(const Batch& batch,
                                                const std::vector<std::size_t>& lengths) const {
    if (!batch.calls.empty()) return {batch.calls.begin(), batch.calls.end()};
    std::size_t left = places_in(batch);
    if (batch.is_list() && left <= longest_short_array) return {{left, left}};
    std::vector<ArrayCall> calls;
    for (; left > 0; left -= calls.back().inputs) {
      // The longest array that is over an eighth full.
      const std::size_t length = *std::prev(std::lower_bound(lengths.begin() + 1, lengths.end(), 8 * left));
      calls.push_back({std::min(left, length), length});
    }
    return calls;
  }

  BatchSubject* subject_;
  judge::InputMode mode_;
};

class BatchSubject::HostCaller final : public BatchCaller {
 public:
  using BatchCaller::BatchCaller;

 private:
  /// Calls visit(part, element, room) for each tile that has inputs among these places. A call starts at a
  /// multiple of 64, so it never takes a tile's padding alone.
  void for_each_part(const Batch& batch, std::size_t first, std::size_t count, const auto& visit) const {
    const std::span all = batch.tiles();
    const auto start_of = [&](const judge::Tile& tile) { return place_of(batch, tile); };
    const std::span tiles(std::ranges::upper_bound(all, first, {}, start_of) - 1,
                          std::ranges::lower_bound(all, first + count, {}, start_of));
    parallel_for(tiles.size(), [&](std::size_t index) {
      const judge::Tile& tile = tiles[index];
      const std::size_t start = start_of(tile);
      const std::size_t begin = std::max(start, first);
      const auto up_to = [&](std::size_t inputs) { return std::min(start + inputs, first + count) - begin; };
      visit(TilePart{batch, tile, begin - start, up_to(tile.inputs.count)}, begin - first,
            up_to(judge::room_for(tile.inputs.count)));
    });
  }

  void write_inputs(const Batch& batch, std::size_t first, const ArrayCall& call,
                    const Arrays& arrays) override {
    const std::vector<Format>& formats = subject().argument_formats();
    for_each_part(batch, first, call.inputs,
                  [&](const TilePart& part, std::size_t element, std::size_t room) {
                    for (std::size_t which = 0; which < arrays.size(); ++which) {
                      const std::size_t bytes = formats[which].bytes();
                      part.write_argument(mode(), which, formats[which], arrays[which] + (element * bytes));
                      repeat_start(arrays[which] + (element * bytes), part.count * bytes, room * bytes);
                    }
                  });
    for (std::size_t which = 0; which < arrays.size(); ++which)
      repeat_start(arrays[which], call.inputs * formats[which].bytes(), call.length * formats[which].bytes());
  }

  void store_results(const Batch& batch, std::size_t first, std::size_t count,
                     BatchFunction::Arrays results) override {
    for_each_part(batch, first, count, [&](const TilePart& part, std::size_t element, std::size_t /*room*/) {
      for (std::size_t output = 0; output < results.size(); ++output)
        part.store_results(subject(), output,
                           results[output] + (element * subject().signature(output).result.bytes()));
    });
  }
};

/// CUDA's launch takes an address in place of one of our buffers.
class BatchSubject::DeviceCaller final : public BatchCaller {
 public:
  DeviceCaller(BatchSubject& subject, const judge::InputMode& mode,
               std::vector<std::shared_ptr<runtime::Program>> programs)
      : BatchCaller(subject, mode), programs_(std::move(programs)) {}

 private:
  static std::uint32_t groups_for(std::size_t elements, std::size_t each) {
    return static_cast<std::uint32_t>((elements + each - 1) / each);
  }

  void write_inputs(const Batch& batch, std::size_t first, const ArrayCall& call,
                    const Arrays& arrays) override {
    const bool is_list = batch.is_list();
    const auto tiles = static_cast<std::uint32_t>(is_list ? 0 : batch.tile_count);
    std::vector<runtime::Argument> arguments{&batch.plan->memory_of(*batch.inputs),
                                             batch.seed,
                                             std::uint64_t{tiles},
                                             first,
                                             call.inputs,
                                             call.length};
    for (const std::byte* array : arrays) arguments.emplace_back(reinterpret_cast<std::uintptr_t>(array));
    const std::uint32_t groups =
        tiles + groups_for(call.length - (is_list ? 0 : call.inputs), padded_by_a_group);
    batch.plan->queue().launch(*programs_[is_list ? 1 : 0], groups, arguments);
    batch.plan->queue().finish();
  }

  void store_results(const Batch& batch, std::size_t first, std::size_t count,
                     BatchFunction::Arrays results) override {
    const auto address = reinterpret_cast<std::uintptr_t>(results.front());
    const Format& format = subject().signature(0).result;
    const bool is_as_stored = format.padding == 0 && format.bytes() > 1;
    if (batch.lend && is_as_stored && count == places_in(batch)) {
      batch.lend(address);
      return;
    }
    const std::array<runtime::Argument, 5> arguments{address, &batch.plan->memory_of(*batch.results),
                                                     batch.salt, first, count};
    batch.plan->queue().launch(*programs_[2], groups_for(count, copied_by_a_group), arguments);
    batch.plan->queue().finish();
  }

  std::vector<std::shared_ptr<runtime::Program>> programs_;  ///< In the order of kernels().
};

BatchSubject::BatchSubject(std::shared_ptr<runtime::Device> device, Builtin builtin)
    : Subject(std::move(device), std::move(builtin), 1) {
  if (this->builtin().function->is_geometric())
    throw Unsupported("a function over arrays cannot have the signature of " +
                      this->builtin().function->name);
  if (!is_on_host() && (this->device()->info().language != Language::ptx || outputs().size() > 1))
    throw Unsupported("arrays outside the host must be on a CUDA device, and there must be one result");
}

std::vector<std::size_t> BatchSubject::array_lengths() const {
  // On the host, longer arrays would leave the cache.
  std::vector<std::size_t> lengths{1U << 13U, 1U << 20U};
  if (is_on_host()) return lengths;
  // There are three sets of arguments. The function's allocator may keep two arrays of results, and we keep
  // only short or narrow ones. With the judge's other buffers, that is under 2 GiB.
  std::size_t bytes = 4 * std::max<std::size_t>(result_bytes(), 1);
  for (const Format& format : argument_formats()) bytes += std::size_t{3} * format.bytes();
  lengths.push_back(std::min<std::size_t>((7U << 28U) / bytes, 1U << 26U) >> 22U << 22U);
  return lengths;
}

std::vector<runtime::KernelPointer> BatchSubject::kernels(const judge::InputMode& mode) {
  if (is_on_host()) return {};
  return {input_kernel(argument_formats(), mode), input_kernel(argument_formats(), list_mode()),
          result_kernel(signature(0).result)};
}

void BatchSubject::compile(const judge::InputMode& mode) {
  const std::scoped_lock lock(mutex_);
  if (programs_.contains(mode)) return;
  std::vector<std::shared_ptr<runtime::Program>> programs;
  for (const runtime::KernelPointer& kernel : kernels(mode)) programs.push_back(device()->program(*kernel));
  programs_[mode] = std::move(programs);
}

std::unique_ptr<Caller> BatchSubject::caller(const judge::InputMode& mode) {
  if (is_on_host()) return std::make_unique<HostCaller>(*this, mode);
  compile(mode);
  const std::scoped_lock lock(mutex_);
  return std::make_unique<DeviceCaller>(*this, mode, programs_.at(mode));
}

BatchSubject::Arrays BatchSubject::borrow_arrays(std::size_t length) {
  std::unique_lock lock(mutex_);
  if (auto idle = idle_arrays_.extract(length)) return std::move(idle.mapped());
  lock.unlock();
  Arrays arrays;
  while (arrays.size() < arity())
    arrays.push_back(builtin().own->batch_function->allocate(arrays.size(), length));
  return arrays;
}

void BatchSubject::give_back(std::size_t length, Arrays arrays) {
  const std::scoped_lock lock(mutex_);
  idle_arrays_.emplace(length, std::move(arrays));
}

}  // namespace ulpscope::subject
