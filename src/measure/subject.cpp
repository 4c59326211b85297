#include "measure/subject.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "measure/judge/drawing.hpp"
#include "measure/judge/host_judge.hpp"
#include "measure/judge/traced_records.hpp"
#include "measure/native_call.hpp"
#include "measure/subject_drawing.hpp"
#include "measure/subject_text.hpp"

namespace ulpscope::measure {
namespace {

using ir::convert;
using U32 = ir::Traced::U32;
using U64 = ir::Traced::U64;

/// This many consecutive inputs share a lane number, so that neighbouring threads store side by side.
constexpr std::uint32_t lane_run = 32;

ir::Kernel trace_subject(const Subject& subject, unsigned width, const Drawing& drawing,
                         unsigned group_size) {
  const Builtin& builtin = subject.builtin;
  ir::Builder kernel("subject", group_size);
  const Words tiles = kernel.input<std::uint64_t>("tiles");
  const SaltedArray results(kernel, "results", ir::Storage::output,
                            stored_bytes(*builtin.function, builtin.format));
  const U64 seed = kernel.scalar<std::uint64_t>("seed");
  const U64 salt = kernel.scalar<std::uint64_t>("salt");
  const U64 output = kernel.scalar<std::uint64_t>("output");
  const TileHead tile = load_tile_head(kernel, tiles);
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
    return trace_call(kernel, builtin, width, lanes);
  };

  U32 call = kernel.local_index();
  if (width == 1) {
    kernel.repeat(
        call, [&] { return call < count; },
        [&] {
          store(call, call_at({call}), 0);
          call = call + group_size;
        });
    return std::move(kernel).finish();
  }

  // An input's lane follows from its serial number, whatever the tiling. Lanes beyond the tile repeat an
  // input.
  const std::uint32_t period = lane_run * width;
  const U64 serial = tile.inputs.serial;
  const U32 lead =
      convert<std::uint32_t>(serial - ((serial / std::uint64_t{period}) * std::uint64_t{period}));
  const U32 calls = ((lead + count + (period - 1)) / period) * lane_run;
  kernel.repeat(
      call, [&] { return call < calls; },
      [&] {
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
        call = call + group_size;
      });
  return std::move(kernel).finish();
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

unsigned group_size_on(const runtime::Device& device) {
  // On a CPU, one plain loop is what a compiler vectorises best. A shader is vectorised across threads only.
  const runtime::DeviceInfo& info = device.info();
  return info.is_gpu || info.language == Language::glsl ? std::bit_floor(std::min(256U, info.max_group_size))
                                                        : 1;
}

runtime::Kernel subject_kernel(const Subject& subject, unsigned width, const Drawing& drawing,
                               unsigned group_size) {
  const Builtin& builtin = subject.builtin;
  runtime::Kernel kernel{trace_subject(subject, width, drawing, group_size), builtin.flags, {}};
  if (!subject.native) return kernel;
  kernel.native = [subject, drawing, bytes = stored_bytes(*builtin.function, builtin.format)](
                      std::span<const runtime::HostArgument> arguments, std::uint32_t group) {
    with_storage(bytes, [&]<class Stored>() { run_native<Stored>(subject, drawing, arguments, group); });
  };
  return kernel;
}

}  // namespace ulpscope::measure
