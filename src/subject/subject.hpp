#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "core/builtins.hpp"
#include "core/signature.hpp"
#include "judge/records.hpp"
#include "runtime/task_graph.hpp"

namespace ulpscope::subject {

/// As the step of a tile's first argument, this marks a list: the arguments of each input follow the tile.
inline constexpr std::uint64_t listed_step = UINT64_MAX;

/// One call of a function over arrays.
struct ArrayCall {
  std::size_t inputs = 0;  ///< How many of the batch's it takes.
  std::size_t length = 0;  ///< Of the arrays. Beyond those inputs, they repeat some.
  std::size_t skew = 0;    ///< The arrays start this many elements after an aligned address.
};

/// A list up to this length goes to a function over arrays in one call of just that length.
inline constexpr std::size_t longest_short_array = 67;

/// Inputs for a subject, and the place for its results. Both buffers belong to the plan.
///
/// A tile's results start at its offset for the output numbered `output`. Each later output follows after
/// judge::room_for() the tile's count. Every result is stored xor the salt.
struct Batch {
  runtime::Plan* plan = nullptr;
  const runtime::Buffer* inputs = nullptr;
  std::size_t tile_count = 0;
  const runtime::Buffer* results = nullptr;
  std::uint64_t output = 0;
  std::uint64_t seed = 0;
  std::uint64_t salt = 0;
  std::span<const ArrayCall> calls;  ///< How to divide a list. If there are none, the subject chooses.
  /// If this is set, a subject that has the whole batch's results in an array of its own may pass that
  /// array's address on the device, and store nothing. The array has no salt, and lasts until this returns.
  std::function<void(std::uint64_t address)> lend;

  [[nodiscard]] std::span<const judge::Tile> tiles() const {
    return inputs->view<judge::Tile>().first(tile_count);
  }
  [[nodiscard]] bool is_list() const { return tiles().front().inputs.axes[0].step == listed_step; }
  [[nodiscard]] std::span<const Bits> listed_arguments() const {
    return inputs->view<Bits>().subspan(sizeof(judge::Tile) / sizeof(Bits));
  }
};

/// Some work-items of a kernel did not run to their end. Subject::shorten_loops() may help.
class UnfinishedKernel : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

/// Calls a subject, for one thread at a time.
class Caller {
 public:
  virtual ~Caller() = default;

  /// Work that is put on the plan's queue afterwards sees the results.
  virtual void fill_results(const Batch& batch) = 0;
  /// Throws UnfinishedKernel unless all batches so far were completed. No result counts before this.
  virtual void check_finished() {}
};

/// How many of a subject's first inputs are repeated. This is more than the guards of two outputs use.
inline constexpr std::size_t first_call_inputs = 1U << 18U;

/// A call that gave two different results.
struct UnstableResult {
  std::size_t output = 0;
  Inputs inputs;
  Bits first = 0;
  Bits later = 0;
};

/// The code under test, at one vector width. Sweeps, lists, guards and searches all reach it through a
/// Caller.
class Subject {
 public:
  /// With no signatures, it has the built-in's types.
  Subject(std::shared_ptr<runtime::Device> device, Builtin builtin, unsigned width,
          std::vector<Signature> signatures = {});
  virtual ~Subject() = default;

  /// The device whose memory holds its inputs and results.
  [[nodiscard]] const std::shared_ptr<runtime::Device>& device() const { return device_; }
  [[nodiscard]] const Builtin& builtin() const { return builtin_; }
  [[nodiscard]] unsigned width() const { return width_; }
  /// The inputs in one call. A geometric function's vectors are a single input.
  [[nodiscard]] unsigned lanes() const { return builtin_.function->is_geometric() ? 1 : width_; }
  [[nodiscard]] const std::vector<const Function*>& outputs() const { return outputs_; }
  [[nodiscard]] const Signature& signature(std::size_t output) const { return signatures_[output]; }
  [[nodiscard]] const std::vector<Format>& argument_formats() const { return signatures_.front().arguments; }
  [[nodiscard]] unsigned arity() const { return static_cast<unsigned>(argument_formats().size()); }
  /// Each result of a batch takes this many bytes.
  [[nodiscard]] unsigned result_bytes() const;
  [[nodiscard]] judge::InputMode list_mode() const { return {.arity = arity(), .listed = true}; }

  /// Makes a caller for inputs of that mode. Any thread may ask for one. A vector subject's caller also takes
  /// lists. Throws Unsupported or DeviceError.
  virtual std::unique_ptr<Caller> caller(const judge::InputMode& mode) = 0;

  /// What the device will have to compile for that mode.
  virtual std::vector<runtime::KernelPointer> kernels(const judge::InputMode& /*mode*/) { return {}; }
  /// Does the slow part of caller() beforehand.
  virtual void compile(const judge::InputMode& /*mode*/) {}
  /// This many consecutive inputs go to the same lane of consecutive vectors.
  [[nodiscard]] virtual std::uint32_t lane_run() const { return 1; }
  /// For a function over arrays: the long arrays that it must be tried on, in rising order. They include
  /// those that a sweep gives it.
  [[nodiscard]] virtual std::vector<std::size_t> array_lengths() const { return {}; }
  /// Whether it is called on whole batches, one at a time.
  [[nodiscard]] virtual bool takes_whole_batches() const { return false; }
  /// Makes later callers give each work-item fewer inputs. False if that is not possible.
  virtual bool shorten_loops() { return false; }
  /// A subject's first calls serve the guards, which do not judge them. Code that fills a table lazily may go
  /// wrong only then. So this repeats the first calls, and reports each difference once. It may ask for
  /// inputs of the sweep.
  virtual std::vector<UnstableResult> unstable_results(
      const std::function<std::vector<Inputs>()>& /*inputs*/) {
    return {};
  }

 private:
  std::shared_ptr<runtime::Device> device_;
  Builtin builtin_;
  unsigned width_;
  std::vector<const Function*> outputs_;
  std::vector<Signature> signatures_;
};

using Subjects = std::vector<std::shared_ptr<Subject>>;

/// One for each width. Throws Unsupported if the device lacks the built-in.
Subjects subjects_on(const std::shared_ptr<runtime::Device>& device, Builtin builtin,
                     const std::vector<unsigned>& widths, const Names& flags = {});

/// Whether the built-in can take or give that type on the device.
bool has_type(const runtime::DeviceInfo& device, const Builtin& builtin, const Format& format);

/// Whether the language has the built-in at this vector width. A geometric function's width is its length.
bool has_width(const Builtin& builtin, unsigned width);

}  // namespace ulpscope::subject
