#include "subject/array_subject.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "judge/device/traced_records.hpp"
#include "judge/host/host_judge.hpp"
#include "os/parallel.hpp"

namespace ulpscope::subject {
namespace {

constexpr std::uint32_t chunk_length = 512;

}  // namespace

/// One chunk of each argument, and then of each output.
class ArraySubject::Arrays {
 public:
  explicit Arrays(ArraySubject& subject) : subject_(&subject), formats_(subject.argument_formats()) {
    for (std::size_t output = 0; output < subject.outputs().size(); ++output)
      formats_.push_back(subject.signature(output).result);
    chunks_.resize(formats_.size());
    for (Chunk& chunk : std::span(chunks_).first(subject.arity())) arguments_.push_back(chunk.bytes.data());
    for (Chunk& chunk : std::span(chunks_).subspan(subject.arity())) results_.push_back(chunk.bytes.data());
  }

  template <class Value>
  void fill(std::size_t argument, std::uint32_t count, const Value& value) {
    judge::with_storage(formats_[argument].bytes(), [&]<class Stored>() {
      auto* elements = reinterpret_cast<Stored*>(chunks_[argument].bytes.data());
      for (std::uint32_t at = 0; at < count; ++at) elements[at] = static_cast<Stored>(value(at));
    });
  }

  /// Counting in the element's own type keeps the vectorised loop narrow.
  void fill_consecutive(std::size_t argument, std::uint32_t count, Bits first) {
    judge::with_storage(formats_[argument].bytes(), [&]<class Stored>() {
      auto* elements = reinterpret_cast<Stored*>(chunks_[argument].bytes.data());
      std::iota(elements, elements + count, static_cast<Stored>(first));
    });
  }

  void call(std::uint32_t count) { subject_->function_(arguments_, results_, count); }

  void call_and_log(std::uint32_t count) {
    const bool is_early = subject_->logged_inputs_.load(std::memory_order_relaxed) < first_call_inputs;
    if (is_early) subject_->logged_inputs_ += count;
    call(count);
    if (!is_early) return;
    LoggedCall logged = values(count);
    const std::scoped_lock lock(subject_->log_mutex_);
    subject_->log_.push_back(std::move(logged));
  }

  [[nodiscard]] LoggedCall values(std::uint32_t count) const {
    LoggedCall all(chunks_.size(), std::vector<Bits>(count));
    for (std::size_t array = 0; array < all.size(); ++array) copy(array, count, all[array].data(), Bits{0});
    return all;
  }

  template <class Stored>
  void copy(std::size_t array, std::uint32_t count, Stored* destination, Stored salt) const {
    judge::with_storage(formats_[array].bytes(), [&]<class Given>() {
      const auto* given = reinterpret_cast<const Given*>(chunks_[array].bytes.data());
      for (std::uint32_t at = 0; at < count; ++at) destination[at] = static_cast<Stored>(given[at] ^ salt);
    });
  }

 private:
  struct alignas(64) Chunk {
    std::array<std::byte, chunk_length * sizeof(Bits)> bytes{};
  };

  ArraySubject* subject_;
  std::vector<Format> formats_;
  std::vector<Chunk> chunks_;
  std::vector<const std::byte*> arguments_;
  std::vector<std::byte*> results_;
};

class ArraySubject::ChunkCaller final : public Caller {
 public:
  ChunkCaller(ArraySubject& subject, const judge::InputMode& mode) : subject_(&subject), mode_(mode) {}

  void fill_results(const Batch& batch) override {
    const std::span tiles = batch.tiles();
    // Threads divide a list by chunks, and any other batch by tiles.
    const std::size_t tasks =
        batch.is_list() ? (tiles.front().inputs.count + chunk_length - 1) / chunk_length : tiles.size();
    batch.plan->record_run("subject", [&] {
      parallel_for(tasks, [&](std::size_t task) {
        const judge::Tile& tile = tiles[batch.is_list() ? 0 : task];
        const std::uint64_t begin = batch.is_list() ? task * chunk_length : 0;
        const std::uint64_t end =
            std::min(tile.inputs.count, batch.is_list() ? begin + chunk_length : UINT64_MAX);
        judge::with_storage(subject_->result_bytes(),
                            [&]<class Stored>() { run<Stored>(batch, tile, begin, end); });
      });
    });
  }

 private:
  void fill_argument(const Batch& batch, const judge::Tile& tile, std::size_t which, std::uint64_t begin,
                     std::uint32_t count, Arrays& arrays) const {
    static const judge::BlockLoops loops = judge::instruction_sets().front().loops;
    if (batch.is_list()) {
      const std::span listed = batch.listed_arguments().subspan((begin * mode_.arity) + which);
      arrays.fill(which, count, [&](std::size_t at) { return listed[at * mode_.arity]; });
    } else if (const judge::Axis axis = tile.inputs.axes.at(which); axis.span == 1 && axis.step == 1) {
      arrays.fill_consecutive(which, count, axis.first + begin);
    } else {
      std::array<Bits, chunk_length> drawn;
      loops.draw(
          {mode_, tile.inputs, which, begin, batch.seed},
          std::span(drawn).first((count + judge::most_lanes - 1) / judge::most_lanes * judge::most_lanes));
      arrays.fill(which, count, [&](std::uint32_t at) { return drawn[at]; });
    }
  }

  template <class Stored>
  void run(const Batch& batch, const judge::Tile& tile, std::uint64_t begin, std::uint64_t end) const {
    const std::uint64_t room = judge::room_for(tile.inputs.count);
    Stored* const results =
        reinterpret_cast<Stored*>(batch.results->storage().data()) + (tile.offset - (batch.output * room));
    Arrays arrays(*subject_);
    for (; begin < end; begin += chunk_length) {
      const auto count = static_cast<std::uint32_t>(std::min<std::uint64_t>(chunk_length, end - begin));
      for (std::size_t which = 0; which < mode_.arity; ++which)
        fill_argument(batch, tile, which, begin, count, arrays);
      arrays.call_and_log(count);
      for (std::size_t output = 0; output < subject_->outputs().size(); ++output)
        arrays.copy(mode_.arity + output, count, results + (output * room) + begin,
                    static_cast<Stored>(batch.salt));
    }
  }

  ArraySubject* subject_;
  judge::InputMode mode_;
};

std::unique_ptr<Caller> ArraySubject::caller(const judge::InputMode& mode) {
  return std::make_unique<ChunkCaller>(*this, mode);
}

std::vector<UnstableResult> ArraySubject::unstable_results(
    const std::function<std::vector<Inputs>()>& /*inputs*/) {
  const std::vector<LoggedCall> log = std::exchange(log_, {});
  std::vector<std::vector<UnstableResult>> found(log.size());
  parallel_for(log.size(), [&](std::size_t index) {
    const LoggedCall& first = log[index];
    const auto count = static_cast<std::uint32_t>(first.front().size());
    Arrays arrays(*this);
    for (std::size_t which = 0; which < arity(); ++which)
      arrays.fill(which, count, [&](std::uint32_t at) { return first[which][at]; });
    arrays.call(count);
    const LoggedCall later = arrays.values(count);
    for (std::size_t array = arity(); array < first.size(); ++array) {
      for (std::size_t at = 0; at < count; ++at) {
        if (first[array][at] == later[array][at]) continue;
        Inputs& inputs =
            found[index].emplace_back(array - arity(), Inputs(), first[array][at], later[array][at]).inputs;
        for (std::size_t which = 0; which < arity(); ++which) inputs.push_back(first[which][at]);
      }
    }
  });
  std::vector<UnstableResult> all;
  for (std::vector<UnstableResult>& some : found) std::ranges::move(some, std::back_inserter(all));
  return all;
}

}  // namespace ulpscope::subject
