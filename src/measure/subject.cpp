#include "measure/subject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "measure/judge/drawing.hpp"
#include "measure/judge/host_judge.hpp"
#include "measure/judge/traced_records.hpp"
#include "measure/native_call.hpp"
#include "measure/subject_drawing.hpp"
#include "measure/subject_text.hpp"
#include "runtime/group_limit.hpp"

namespace ulpscope::measure {
namespace {

using ir::convert;
using U32 = ir::Traced::U32;
using U64 = ir::Traced::U64;

/// Counts this work-item as finished, unless the device has begun to end its loops early. llvmpipe does so
/// once they have taken 65,535 turns in all, and then gives each further loop one turn.
void count_if_finished(ir::Builder& kernel, const ir::Array<std::uint32_t>& finished,
                       ir::Traced::Mask is_done, U32 above_zero) {
  // The compiler cannot tell that this is 2, so the loop stays a loop.
  const U32 wanted = min(above_zero + 1U, U32(2U));
  U32 turns = 0U;
  kernel.repeat(turns, [&] { return turns < wanted; }, [&] { turns = turns + 1U; });
  kernel.when(is_done && turns == 2U, [&] { static_cast<void>(finished.atomic_add(0U, 1U)); });
}

ir::Kernel trace_subject(const Subject& subject, unsigned width, const Drawing& drawing, unsigned group_size,
                         std::uint32_t turns) {
  const Builtin& builtin = subject.builtin;
  ir::Builder kernel("subject", group_size);
  const Words tiles = kernel.input<std::uint64_t>("tiles");
  const SaltedArray results(kernel, "results", ir::Storage::output,
                            stored_bytes(*builtin.function, builtin.format));
  const U64 seed = kernel.scalar<std::uint64_t>("seed");
  const U64 salt = kernel.scalar<std::uint64_t>("salt");
  const U64 output = kernel.scalar<std::uint64_t>("output");
  const U32 groups = convert<std::uint32_t>(kernel.scalar<std::uint64_t>("groups_per_tile"));
  const auto finished = kernel.output<std::uint32_t>("finished");
  // Where one group can take any tile, the plainest loop leaves a compiler the most freedom.
  const bool splits_tiles = width > 1 || std::uint64_t{turns} * group_size < undecided_capacity;
  const U32 tile_index = splits_tiles ? kernel.group_index() / groups : kernel.group_index();
  const TileHead tile = load_tile_head(tiles, tile_index);
  const U32 count = convert<std::uint32_t>(tile.inputs.count);
  const U32 room = room_for(count);
  const U32 start = convert<std::uint32_t>(tile.offset) - (convert<std::uint32_t>(output) * room);
  const auto store = [&](U32 index, const TracedOutputs& outputs, std::size_t lane) {
    U32 place = start + index;
    for (const std::vector<U64>& lanes : outputs) {
      results.store(place, lanes[lane], salt);
      place = place + room;
    }
  };

  const bool draws_by_call = subject.spares_compiler && drawing.random && width > 2;
  const auto call_at = [&](const std::vector<U32>& indices) {
    std::vector<std::vector<U64>> lanes;
    for (const U32& index : indices) {
      const U64 place = convert<std::uint64_t>(index);
      const Arguments<U64> arguments = draws_by_call
                                           ? arguments_by_call(kernel, drawing, tile.inputs, place, seed)
                                           : arguments_at(drawing, tile.inputs, place, seed);
      lanes.emplace_back(arguments.begin(), arguments.begin() + drawing.arity);
    }
    if (width > 1) {
      kernel.when(tile.inputs.axes[0].step == listed_step, lanes, [&] {
        for (std::uint32_t word = 0; word < width * drawing.arity; ++word) {
          const std::uint32_t which = word % drawing.arity;
          lanes[word / drawing.arity][which] =
              tiles.load((indices[word / drawing.arity] * drawing.arity) + (word_count<Tile>() + which));
        }
      });
    }
    return trace_call(kernel, builtin, width, lanes);
  };

  // A tile's groups share its calls evenly.
  const auto make_calls = [&](U32 calls, const auto& make_call) {
    U32 call = kernel.local_index();
    U32 end = calls;
    if (splits_tiles) {
      const U32 share = ((calls + (groups * group_size) - 1U) / (groups * group_size)) * group_size;
      const U32 first = (kernel.group_index() - (tile_index * groups)) * share;
      call = first + call;
      end = min(calls, first + share);
    }
    kernel.repeat(
        call, [&] { return call < end; },
        [&] {
          make_call(call);
          call = call + group_size;
        });
    count_if_finished(kernel, finished, call >= end, groups);
    return std::move(kernel).finish();
  };
  if (width == 1) return make_calls(count, [&](U32 call) { store(call, call_at({call}), 0); });

  // An input's lane follows from its serial number, whatever the tiling. Lanes beyond the tile repeat an
  // input.
  const std::uint32_t period = lane_run * width;
  const U64 serial = tile.inputs.serial;
  const U32 lead =
      convert<std::uint32_t>(serial - ((serial / std::uint64_t{period}) * std::uint64_t{period}));
  return make_calls(((lead + count + (period - 1)) / period) * lane_run, [&](U32 call) {
    const U32 first = ((call / lane_run) * period) + (call & (lane_run - 1)) - lead;
    std::vector<U32> indices;
    ir::Traced::Mask is_needed = false;
    for (std::uint32_t lane = 0; lane < width; ++lane) {
      const U32 index = first + (lane * lane_run);
      is_needed = is_needed || index < count;
      indices.push_back(select(index < count, index, U32(0U)));
    }
    kernel.when(is_needed, [&] {
      const TracedOutputs outputs = call_at(indices);
      for (std::uint32_t lane = 0; lane < width; ++lane) {
        kernel.when(first + (lane * lane_run) < count, [&] { store(indices[lane], outputs, lane); });
      }
    });
  });
}

template <class Stored>
void run_native(const Subject& subject, const Drawing& drawing,
                std::span<const runtime::HostArgument> arguments, std::uint32_t group) {
  const Tile tile = arguments[argument::tiles].as<Tile>()[group];
  const std::uint64_t seed = arguments[argument::seed].scalar;
  static const BlockLoops loops = instruction_sets().front().loops;
  const std::uint64_t room = room_for(tile.inputs.count);
  Stored* const results =
      arguments[argument::results].as<Stored>() + (tile.offset - (arguments[argument::output].scalar * room));
  const std::size_t outputs = subject.builtin.function->outputs_at().size();
  NativeCall call(subject);
  for (std::uint64_t begin = 0; begin < tile.inputs.count; begin += NativeCall::chunk) {
    const auto count =
        static_cast<std::uint32_t>(std::min<std::uint64_t>(NativeCall::chunk, tile.inputs.count - begin));
    for (std::size_t which = 0; which < drawing.arity; ++which) {
      const Axis axis = tile.inputs.axes.at(which);
      if (axis.span == 1 && axis.step == 1) {
        call.fill(which, count, [first = axis.first + begin](std::uint32_t at) { return first + at; });
      } else {
        std::array<Bits, NativeCall::chunk> drawn;
        loops.draw({drawing, tile.inputs, which, begin, seed},
                   std::span(drawn).first((count + most_lanes - 1) / most_lanes * most_lanes));
        call.fill(which, count, [&](std::uint32_t at) { return drawn[at]; });
      }
    }
    call.run(count);
    for (std::size_t output = 0; output < outputs; ++output) {
      call.store(output, count, results + (output * room) + begin,
                 static_cast<Stored>(arguments[argument::salt].scalar));
    }
  }
}

}  // namespace

Subject subject_on(const runtime::Device& device, Builtin builtin, const Names& flags) {
  const runtime::DeviceInfo& info = device.info();
  if (std::ranges::count(info.formats, builtin.format) == 0) {
    throw Unsupported(fmt::format("{} has no {}", info.id(), builtin.format.name));
  }
  runtime::HostFunction native = device.resolve(builtin);
  builtin.flags.insert(builtin.flags.end(), flags.begin(), flags.end());
  return {std::move(builtin), std::move(native), info.compiles_in_turn && info.language == Language::opencl};
}

bool has_width(const Builtin& builtin, unsigned width) {
  if (!builtin.widths.empty()) return std::ranges::count(builtin.widths, width) > 0;
  if (builtin.function->is_geometric()) return !builtin.function->outputs_at(width).empty();
  const bool has_vectors = builtin.language == Language::opencl || builtin.language == Language::sycl;
  return width == 1 || has_vectors || (width == 2 && !builtin.pair_use.empty());
}

unsigned group_size_on(const runtime::Device& device, unsigned most_threads) {
  // On a CPU, one plain loop is what a compiler vectorises best. A shader is vectorised across threads only.
  const runtime::DeviceInfo& info = device.info();
  return info.is_gpu || info.language == Language::glsl
             ? std::min(most_threads, runtime::largest_group_on(device))
             : 1;
}

runtime::Kernel kernel_calling(const Builtin& builtin, ir::Kernel code) {
  runtime::Kernel kernel{std::move(code), builtin.flags};
  if (builtin.own) return kernel;
  for (const std::string& use : {builtin.use, builtin.pair_use}) {
    if (const std::size_t end = use.find('('); end != std::string::npos)
      kernel.builtins.push_back(use.substr(0, end));
  }
  return kernel;
}

runtime::Kernel subject_kernel(const Subject& subject, unsigned width, const Drawing& drawing,
                               unsigned group_size, std::uint32_t turns) {
  const Builtin& builtin = subject.builtin;
  runtime::Kernel kernel = kernel_calling(builtin, trace_subject(subject, width, drawing, group_size, turns));
  if (!subject.native) return kernel;
  // The host has one group for each tile.
  kernel.native = [subject, drawing, group_size, bytes = stored_bytes(*builtin.function, builtin.format)](
                      std::span<const runtime::HostArgument> arguments, std::uint32_t group) {
    with_storage(bytes, [&]<class Stored>() { run_native<Stored>(subject, drawing, arguments, group); });
    std::atomic_ref(*arguments[argument::finished].as<std::uint32_t>()).fetch_add(group_size);
  };
  return kernel;
}

}  // namespace ulpscope::measure
