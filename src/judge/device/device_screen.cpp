#include "judge/device/device_judge.hpp"
#include "judge/device/tile_kernel.hpp"
#include "judge/filters/level.hpp"
#include "judge/filters/match.hpp"

namespace ulpscope::judge {
namespace {

using ir::convert;
using oracle::Shape;

class ScreenTracer : TileKernel {
 public:
  ScreenTracer(const JudgeConfig& given, unsigned group_size) : TileKernel("screen", given, group_size) {}

  ir::Kernel trace() && {
    Screening screening{launch_id - one_bit};
    kernel.when(thread < count && tile.screen_limit >= 0.0, screening, [&] {
      kernel.when(is_set(tile.is_constant), screening, [&] { screening = compare_results(); });
      if (config.shapes.empty())
        kernel.when(!is_set(tile.is_constant), screening, [&] { screening = match(); });
      for (const Shape shape : config.shapes) {
        if (shape == Shape::constant || !has_screen(config, shape)) continue;
        kernel.when(has_shape(shape), screening, [&] { screening = screen_in(shape); });
      }
    });
    // Even what was not screened gets a record, so that the judge reads no stale memory.
    for_stored_fields(screening, [&](auto& field, U32 place) {
      screenings.store(place, ir::bitcast<std::uint64_t>(field));
    });
    return std::move(kernel).finish();
  }

 private:
  Screening compare_results() {
    const U64 first = bits(thread);
    U64 difference = no_bits;
    const U64 judged = for_own_results(
        difference, 16, [&](U32 /*index*/, U64 result) { difference = difference | (result ^ first); });
    if (!config.integer_result) {
      kernel.when(difference != no_bits, difference, [&] {
        difference = no_bits;
        for_own_results(difference, 2, [&](U32 /*index*/, U64 result) {
          difference =
              difference | (without_payload(scale.format, result) ^ without_payload(scale.format, first));
        });
      });
    }
    return {select(difference == no_bits, launch_id + one_bit, launch_id - one_bit), judged};
  }

  /// A result where nothing is demanded is left to the examination, which counts it.
  Screening match() {
    Mask all_match = true;
    const U64 judged = for_own_results(all_match, 4, [&](U32 index, U64 result) {
      const Arguments<U64> inputs = arguments(index);
      const Operations<Traced> operations(config, scale, inputs, value_in(scale.argument, inputs[0]));
      const Mask matches = is_a_match(config, operations, result, [&](U64 own) { return value_of(own); });
      all_match = all_match && matches && !operations.is_undefined();
    });
    return {select(all_match, launch_id, launch_id - one_bit), judged, {0.0, convert<std::uint64_t>(thread)}};
  }

  template <Shape shape>
  void add_to(Screen<Traced>& screen, U32 index, U64 result) const {
    const F64 value = reference_at<shape, Traced>(*config.waves, cell, arguments(index)[0]).value;
    screen.add<shape>(scale, tile, convert<std::uint64_t>(index), value, value_of(result));
  }

  template <Shape shape>
  Screening screen() {
    Screen<Traced> screen;
    const U64 judged = for_own_results(screen, shape == Shape::polynomial ? 4 : 2,
                                       [&](U32 index, U64 result) { add_to<shape>(screen, index, result); });
    return {select(screen.is_clear(tile), launch_id, launch_id - one_bit), judged, screen.peak};
  }

  /// The offsets are integers, so their sums are exact.
  Screening screen_level(F64 first_offset, F64 least) {
    F64 offset = first_offset + to_real(convert<std::uint64_t>(thread));
    F64 largest = -1.0;
    F64 total = 0.0;
    U32 worst = thread;
    auto state = std::tie(offset, largest, total, worst);
    const U64 judged = for_own_results(state, 8, [&](U32 index, U64 result) {
      const F64 difference = abs(value_of(result) - horner(cell.coefficients, offset));
      const Mask is_larger = difference > largest;
      largest = select(is_larger, difference, largest);
      worst = select(is_larger, index, worst);
      total = total + difference;
      offset = offset + static_cast<double>(kernel.group_size());
    });
    Screen<Traced> screen;
    add_to<Shape::polynomial>(screen, worst, bits(worst));
    const Mask is_clear = screen.is_clear(tile) && stays_level(largest, total, least);
    return {select(is_clear, launch_id, launch_id - one_bit), judged, screen.peak};
  }

  Screening screen_polynomial() {
    if (config.input_mode.random || config.argument_format != f32 ||
        (config.has_own_scale() && !config.in_ulp))
      return screen_each<Shape::polynomial>();
    const F64 first = to_real(tile.inputs.axes[0].first - cell.centre);
    const F64 least =
        least_level_size<Traced>(scale, tile, cell, first, first + to_real(tile.inputs.count - one_bit));
    Mask is_level = least > 0.0;
    // A level run is ranked in ULP alone.
    if (config.has_own_scale()) is_level = is_level && !Clearance<Traced>(criterion()).has_own_scale;
    Screening screening;
    kernel.when(is_level, screening, [&] { screening = screen_level(first, least); });
    kernel.when(!is_level, screening, [&] { screening = screen_each<Shape::polynomial>(); });
    return screening;
  }

  template <Shape shape>
  Screening screen_each() {
    return config.has_own_scale() ? screen_scaled<shape>() : screen<shape>();
  }

  template <Shape shape>
  Screening screen_scaled() {
    const CriterionIn<Traced> own = criterion();
    const Clearance<Traced> clearance(own);
    ScaledScreen<Traced> screen;
    const U64 judged = for_own_results(screen, 2, [&](U32 index, U64 result) {
      screen.add<shape>(config, scale, tile, cell, clearance, convert<std::uint64_t>(index),
                        reference_at<shape, Traced>(*config.waves, cell, arguments(index)[0]),
                        value_of(result));
    });
    return {select(screen.is_clear(tile, clearance), launch_id, launch_id - one_bit), judged,
            screen.in_ulp.peak, screen.peak};
  }

  Screening screen_in(Shape shape) {
    Screening screening;
    with_shape(shape, [&]<Shape known>() {
      if constexpr (oracle::is_plain(known))
        screening = known == Shape::polynomial ? screen_polynomial() : screen_each<known>();
    });
    return screening;
  }
};

}  // namespace

ir::Kernel trace_screen(const JudgeConfig& config, unsigned group_size) {
  return ScreenTracer(config, group_size).trace();
}

}  // namespace ulpscope::judge
