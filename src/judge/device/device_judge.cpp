#include "judge/device/device_judge.hpp"

#include <bit>
#include <functional>

#include "judge/check/inspect.hpp"
#include "judge/device/traced_records.hpp"
#include "judge/filters/level.hpp"
#include "judge/filters/match.hpp"

namespace ulpscope::judge {
namespace {

using ir::convert;
using ir::Traced;
using oracle::Shape;
using F64 = Traced::F64;
using U32 = Traced::U32;
using U64 = Traced::U64;
using Mask = Traced::Mask;

struct TracedDriver {
  ir::Builder* kernel;
  const Inspection<Traced>* inspection;
  const JudgeConfig* config;

  void repeat(auto&& state, const auto& condition, const auto& body) const {
    kernel->repeat(state, condition, body);
  }

  [[nodiscard]] Finding<Traced> operate(const Arguments<U64>& arguments, U64 result, Mask unfused,
                                        Mask any_zero) const {
    return inspection->find_by_operation(arguments, result, unfused, any_zero);
  }

  [[nodiscard]] Permitted<Traced> permit(const spec::Derivation& derivation,
                                         const std::array<F64, most_axes>& arguments, F64 exact) const {
    return permitted_results<Traced>(derivation, *config->elementary, config->format, arguments, exact);
  }
};

/// Each thread takes every group_size-th input of the tile, so that a group reads its results together.
class JudgeTracer {
 public:
  JudgeTracer(std::string name, const JudgeConfig& config, unsigned group_size)
      : config_(&config), scale_{ScaleConstants(config.format)}, kernel_(std::move(name), group_size) {}

  ir::Kernel trace_screen() && {
    Screening screening{launch_id_ - one_bit};
    kernel_.when(thread_ < count_ && tile_.screen_limit >= 0.0, screening, [&] {
      kernel_.when(is_set(tile_.is_constant), screening, [&] { screening = compare_results(); });
      if (config_->shapes.empty())
        kernel_.when(!is_set(tile_.is_constant), screening, [&] { screening = match(); });
      for (const Shape shape : config_->shapes) {
        if (shape == Shape::constant || !has_screen(*config_, shape)) continue;
        kernel_.when(has_shape(shape), screening, [&] { screening = screen_in(shape); });
      }
    });
    // Even what was not screened gets a record, so that the judge reads no stale memory.
    store_words(screenings_, own_screening(), screening, kernel_.group_size());
    return std::move(kernel_).finish();
  }

  ir::Kernel trace_judge() && {
    if (has_screen_kernel(*config_)) {
      examine_what_is_left();
    } else {
      kernel_.when(thread_ < count_, tally_,
                   [&] { examine(std::identity(), kernel_.own(Mask(false)), one_bit); });
    }
    summarise();
    return std::move(kernel_).finish();
  }

 private:
  using Screening = ScreeningOf<F64, U64>;

  U32 own_screening() {
    return (kernel_.group_index() * (kernel_.group_size() * word_count<Screening>())) + thread_;
  }
  [[nodiscard]] Mask has_shape(Shape shape) const { return cell_.shape == static_cast<std::uint64_t>(shape); }
  [[nodiscard]] Arguments<U64> arguments(U32 index) const {
    return arguments_at(config_->input_mode, tile_.inputs, convert<std::uint64_t>(index), seed_);
  }
  [[nodiscard]] U64 bits(U32 index) const {
    return results_.load(convert<std::uint32_t>(tile_.offset) + index, salt_);
  }

  [[nodiscard]] F64 value_of(U64 result) const {
    if (config_->format != f32 || !config_->converts_f32) return scale_.decode(result);
    return convert<double>(ir::bitcast<float>(convert<std::uint32_t>(result)));
  }

  /// Calls visit(index, result) for all of this thread's inputs, and counts them. Several loads are in
  /// flight at once, since the quick paths are bound by memory.
  template <class State, class Visit>
  U64 for_own_results(State& state, unsigned loads, const Visit& visit) {
    const unsigned stride = kernel_.group_size();
    U32 index = thread_;
    for (const unsigned batch : {loads, 1U}) {
      kernel_.repeat(
          std::tie(index, state), [&] { return index + ((batch - 1) * stride) < count_; },
          [&] {
            std::vector<U64> loaded;
            for (unsigned step = 0; step < batch; ++step) loaded.push_back(bits(index + (step * stride)));
            for (unsigned step = 0; step < batch; ++step) visit(index + (step * stride), loaded[step]);
            index = index + (batch * stride);
          });
    }
    return turns_until(index);
  }

  [[nodiscard]] U64 turns_until(U32 index) const {
    return convert<std::uint64_t>(index >> static_cast<unsigned>(std::countr_zero(kernel_.group_size())));
  }

  Screening compare_results() {
    const U64 first = bits(thread_);
    U64 difference = no_bits;
    const U64 judged = for_own_results(
        difference, 16, [&](U32 /*index*/, U64 result) { difference = difference | (result ^ first); });
    if (!config_->integer_result) {
      kernel_.when(difference != no_bits, difference, [&] {
        difference = no_bits;
        for_own_results(difference, 2, [&](U32 /*index*/, U64 result) {
          difference = difference | (scale_.without_payload(result) ^ scale_.without_payload(first));
        });
      });
    }
    return {select(difference == no_bits, launch_id_ + one_bit, launch_id_ - one_bit), judged};
  }

  /// A result where nothing is demanded is left to the examination, which counts it.
  Screening match() {
    Mask all_match = true;
    const U64 judged = for_own_results(all_match, 4, [&](U32 index, U64 result) {
      const Operations<Traced> operations(*config_, scale_, arguments(index));
      all_match = all_match && is_a_match(*config_, scale_, operations, result) && !operations.is_undefined();
    });
    return {
        select(all_match, launch_id_, launch_id_ - one_bit), judged, {0.0, convert<std::uint64_t>(thread_)}};
  }

  template <Shape shape>
  void add_to(Screen<Traced>& screen, U32 index, U64 result) const {
    const F64 value = reference_at<shape, Traced>(*config_->waves, cell_, arguments(index)[0]).value;
    screen.add<shape>(scale_, tile_, convert<std::uint64_t>(index), value, value_of(result));
  }

  template <Shape shape>
  Screening screen() {
    Screen<Traced> screen;
    const U64 judged = for_own_results(screen, shape == Shape::polynomial ? 4 : 2,
                                       [&](U32 index, U64 result) { add_to<shape>(screen, index, result); });
    return {select(screen.is_clear(tile_), launch_id_, launch_id_ - one_bit), judged, screen.peak};
  }

  /// The offsets are integers, so their sums are exact.
  Screening screen_level(F64 first_offset, F64 least) {
    F64 offset = first_offset + to_real(convert<std::uint64_t>(thread_));
    F64 largest = -1.0;
    F64 total = 0.0;
    U32 worst = thread_;
    auto state = std::tie(offset, largest, total, worst);
    const U64 judged = for_own_results(state, 8, [&](U32 index, U64 result) {
      const F64 difference = abs(value_of(result) - horner(cell_.coefficients, offset));
      const Mask is_larger = difference > largest;
      largest = select(is_larger, difference, largest);
      worst = select(is_larger, index, worst);
      total = total + difference;
      offset = offset + static_cast<double>(kernel_.group_size());
    });
    Screen<Traced> screen;
    add_to<Shape::polynomial>(screen, worst, bits(worst));
    const Mask is_clear = screen.is_clear(tile_) && stays_level(largest, total, least);
    return {select(is_clear, launch_id_, launch_id_ - one_bit), judged, screen.peak};
  }

  Screening screen_polynomial() {
    if (config_->input_mode.random || config_->format != f32) return screen<Shape::polynomial>();
    const F64 first = to_real(tile_.inputs.axes[0].first - cell_.centre);
    const F64 least =
        least_level_size<Traced>(scale_, tile_, cell_, first, first + to_real(tile_.inputs.count - one_bit));
    Screening screening;
    kernel_.when(least > 0.0, screening, [&] { screening = screen_level(first, least); });
    kernel_.when(least == 0.0, screening, [&] { screening = screen<Shape::polynomial>(); });
    return screening;
  }

  Screening screen_in(Shape shape) {
    Screening screening;
    with_shape(shape, [&]<Shape known>() {
      if constexpr (known == Shape::polynomial) {
        screening = screen_polynomial();
      } else if constexpr (oracle::is_plain(known)) {
        screening = screen<known>();
      }
    });
    return screening;
  }

  Finding<Traced> find(const Inspection<Traced>& inspection, const Arguments<U64>& inputs, U64 result) {
    const Mask never = kernel_.own(Mask(false));
    if (config_->operation != Operation::none)
      return inspection.find_by_operation(inputs, result, never, never);
    Enclosure<F64> exact;
    for (const Shape shape : config_->shapes) {
      kernel_.when(has_shape(shape), exact, [&] {
        with_shape(shape, [&]<Shape known>() {
          exact = enclosure_at<known, Traced>(*config_->waves, *config_->elementary, config_->format, cell_,
                                              inputs[0]);
        });
      });
    }
    return inspection.find_in_cell(cell_, exact, result);
  }

  /// The whole group shares the inputs that the screen did not pass. Otherwise the group would wait for the
  /// one thread that has them. In a constant tile, each thread examines its own inputs.
  void examine_what_is_left() {
    const auto screening = load_words<Screening>(screenings_, own_screening(), kernel_.group_size());
    const Mask cleared = screening.launch_id == launch_id_;
    const Mask alike = screening.launch_id == launch_id_ + one_bit;
    const ThreadList open = list_in_group(kernel_, thread_ < count_ && !cleared);
    const auto index_at = [&](U32 place) {
      const U32 turn = place / open.length;
      return open.threads.load(place - (turn * open.length)) + (turn * kernel_.group_size());
    };
    // The screen passes no thread of a constant tile, so the list gives each thread its own inputs.
    kernel_.when(open.length != 0U, tally_,
                 [&] { examine(index_at, alike, select(alike, screening.judged, U64(one_bit))); });

    TallyIn<Traced> screened{.judged = select(cleared, screening.judged, U64(no_bits))};
    raise_peak(screened.peaks[ulp_peak], cleared, screening.peak.error, screening.peak.index);
    if (config_->shapes.empty()) screened.peaks[measured_peak] = screened.peaks[ulp_peak];
    merge_tally(tally_, screened);
  }

  /// Takes every group_size-th place of a list of rising indices. If the results are all alike where the
  /// value is constant, the first stands for `weight` of them, unless it is undecided.
  template <class List>
  void examine(const List& index_at, Mask alike, U64 weight) {
    const auto criterion =
        load_record<CriterionIn<Traced>>(criteria_, convert<std::uint32_t>(tile_.criterion));
    const Inspection<Traced> inspection(*config_, scale_, criterion);
    const TracedDriver driver{&kernel_, &inspection, config_};
    U32 place = thread_;
    U32 index = index_at(place);
    Mask done = false;
    kernel_.repeat(
        std::tie(place, index, done, tally_), [&] { return index < count_ && !done; },
        [&] {
          const U64 wide_index = convert<std::uint64_t>(index);
          const Arguments<U64> inputs = arguments(index);
          const U64 result = bits(index);
          const Mask undecided = inspection.conclude(driver, find(inspection, inputs, result), inputs, result,
                                                     wide_index, weight, tally_);
          kernel_.when(undecided, [&] { list_undecided(tile_.inputs.serial + wide_index, result); });
          tally_.undecided = tally_.undecided + select(undecided, U64(one_bit), U64(no_bits));
          done = alike && !undecided;
          place = place + kernel_.group_size();
          index = index_at(place);
        });
    tally_.judged = select(done, weight, turns_until(place));
  }

  void list_undecided(U64 serial, U64 result) {
    const U32 place = undecided_count_.atomic_add(0U, 1U);
    kernel_.when(place < undecided_capacity,
                 [&] { store_words(undecided_, place * 2U, std::array{serial, result}); });
  }

  void summarise() {
    reduce_in_group(kernel_, tally_, merge_tally<TallyIn<Traced>>);
    kernel_.when(thread_ == 0U, [&] {
      SummaryOf<F64, U64> summary{launch_id_, tally_, {}};
      for (std::size_t peak = 0; peak < summary.results.size(); ++peak) {
        summary.results.at(peak) = bits(convert<std::uint32_t>(tally_.peaks.at(peak).index));
      }
      store_words(summaries_, kernel_.group_index() * word_count<decltype(summary)>(), summary);
    });
  }

  const JudgeConfig* config_;
  Scale scale_;
  ir::Builder kernel_;
  // The parameters, in the order of judge::argument.
  Words tiles_ = kernel_.input<std::uint64_t>("tiles");
  SaltedArray results_{kernel_, "results", ir::Storage::input, config_->stored_bytes};
  U64 seed_ = kernel_.scalar<std::uint64_t>("seed");
  U64 salt_ = kernel_.scalar<std::uint64_t>("salt");
  Words cells_ = kernel_.input<std::uint64_t>("cells");
  Words criteria_ = kernel_.input<std::uint64_t>("criteria");
  Words summaries_ = kernel_.output<std::uint64_t>("summaries");
  ir::Array<std::uint32_t> undecided_count_ = kernel_.output<std::uint32_t>("undecided_count");
  Words undecided_ = kernel_.output<std::uint64_t>("undecided");
  U64 launch_id_ = kernel_.scalar<std::uint64_t>("receipt");
  Words screenings_ = kernel_.output<std::uint64_t>("screenings");

  U32 thread_ = kernel_.local_index();
  TileIn<Traced> tile_ = load_record<TileIn<Traced>>(tiles_, kernel_.group_index());
  CellIn<Traced> cell_ = load_record<CellIn<Traced>>(cells_, convert<std::uint32_t>(tile_.cell));
  U32 count_ = convert<std::uint32_t>(tile_.inputs.count);
  TallyIn<Traced> tally_;
};

}  // namespace

ir::Kernel trace_screen(const JudgeConfig& config, unsigned group_size) {
  return JudgeTracer("screen", config, group_size).trace_screen();
}

ir::Kernel trace_judge(const JudgeConfig& config, unsigned group_size) {
  return JudgeTracer("judge", config, group_size).trace_judge();
}

}  // namespace ulpscope::judge
