#include "measure/inputs/tuples.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "measure/inputs/regions.hpp"
#include "measure/inputs/special_values.hpp"

namespace ulpscope::measure {
namespace {

using Box = std::array<Run, most_axes>;

void for_each_box(const std::vector<Runs>& arguments, const std::function<void(const Box&)>& visit,
                  Box box = {}, std::size_t next = 0) {
  if (next == arguments.size()) {
    visit(box);
    return;
  }
  for (const Run& run : arguments[next]) {
    box.at(next) = run;
    for_each_box(arguments, visit, box, next + 1);
  }
}

/// Adds a stripe that stands for every tuple of the box. Tiling cuts it into lines later.
void add_whole_box(Box box, Selection& selection) {
  // The box is added in halves, since its 2^64 tuples might not fit a count.
  const Run side = box[0];
  for (const Run half : {side.lower_half(), side.upper_half()}) {
    box[0] = half;
    std::array<Axis, most_axes> axes{};
    std::ranges::transform(box, axes.begin(), anywhere_in);
    selection.add(axes, box[0].size() * box[1].size() * box[2].size());
  }
}

/// Each stripe runs along the argument that has the most values, unless there would be too many to hold.
void add_every_tuple(std::vector<Runs> arguments, Selection& selection) {
  const auto running =
      static_cast<std::size_t>(std::ranges::max_element(arguments, {}, total_size) - arguments.begin());
  constexpr double most_stripes = 1U << 19U;
  double tuples = 1;
  for (const Runs& argument : arguments) tuples *= total_size(argument);
  if (!selection.input_mode().random && tuples > most_stripes * total_size(arguments[running])) {
    for_each_box(arguments, [&](const Box& box) { add_whole_box(box, selection); });
    return;
  }
  for (std::size_t argument = 0; argument < arguments.size(); ++argument) {
    if (argument == running) continue;
    for (const Run& run : std::exchange(arguments[argument], {})) {
      for (std::uint64_t offset = 0; offset < run.size(); ++offset)
        arguments[argument].push_back({run.first + offset, run.first + offset});
    }
  }
  for_each_box(arguments, [&](const Box& box) {
    std::array<Axis, most_axes> axes{};
    std::ranges::transform(box, axes.begin(), anywhere_in);
    axes.at(running) = consecutive(box.at(running).first);
    selection.add(axes, box.at(running).size());
  });
}

/// One argument at a special value, and the others anywhere. Exact results are common there and go to MPFR,
/// so the share does not grow with the number of samples.
void add_special_regions(const Function& function, const Format& format, const InputSpec& input_spec,
                         std::vector<Region>& regions) {
  const double weight = std::min(0.08, 0x1p21 / static_cast<double>(input_spec.samples));
  for (std::size_t fixed = 0; fixed < function.arity(); ++fixed) {
    const Values specials = special_values(function.argument_format(fixed, format), true);
    for (const Bits special : specials) {
      for (const bool ordinary : {false, true}) {
        Region region{input_spec.runs, weight / static_cast<double>(2 * function.arity() * specials.size())};
        for (std::size_t argument = 0; ordinary && argument < function.arity(); ++argument) {
          region.arguments[argument] =
              sizes_between(function.argument_format(argument, format), 0x1p-10, 0x1p10);
        }
        region.arguments[fixed] = {{special, special}};
        regions.push_back(std::move(region));
      }
    }
  }
}

struct WeightedBox {
  Box box;
  double weight = 0;
  bool is_slow = false;
};

/// MPFR is 10^5 times slower than a GPU's judge. So boxes that only MPFR can judge get a limited number of
/// samples, unless there are no other boxes. Gives the total weight.
double thin_slow_boxes(std::vector<WeightedBox>& boxes, std::uint64_t samples) {
  double slow = 0;
  double quick = 0;
  for (const WeightedBox& each : boxes) (each.is_slow ? slow : quick) += each.weight;
  const double most = std::clamp(static_cast<double>(samples) / 256, 0x1p15, 0x1p19);
  const double factor = slow > 0 && quick > 0 ? most / static_cast<double>(samples) * quick / slow : 1;
  double total = 0;
  for (WeightedBox& each : boxes) total += each.weight *= each.is_slow ? std::min(factor, 1.0) : 1;
  return total;
}

}  // namespace

Selection select_tuples(const Function& function, const Format& format, const InputSpec& input_spec,
                        const std::vector<Runs>& grid, const BoxTest& is_slow) {
  Selection selection(format, input_spec);
  std::vector<Runs> asked;
  std::vector<Runs> specials;
  for (std::size_t argument = 0; argument < function.arity(); ++argument) {
    asked.push_back(intersection(input_spec.runs[argument], grid[argument]));
    specials.push_back(intersection(
        as_runs(special_values(function.argument_format(argument, format), function.arity() > 2)),
        asked.back()));
  }
  add_every_tuple(input_spec.is_exhaustive() ? asked : specials, selection);
  if (input_spec.is_exhaustive()) return selection;

  std::mt19937_64 random(selection.seed());
  std::vector<Region> regions = regions_for(function, format, input_spec.samples, random);
  add_special_regions(function, format, input_spec, regions);
  std::vector<WeightedBox> boxes;
  for (Region& region : regions) {
    std::vector<double> sizes;
    for (std::size_t argument = 0; argument < asked.size(); ++argument) {
      sizes.push_back(
          total_size(region.arguments[argument] = intersection(region.arguments[argument], asked[argument])));
    }
    for_each_box(region.arguments, [&](const Box& box) {
      double weight = region.weight;
      for (std::size_t argument = 0; argument < sizes.size(); ++argument)
        weight *= static_cast<double>(box.at(argument).size()) / sizes[argument];
      boxes.push_back({box, weight, is_slow && is_slow({box.begin(), box.begin() + std::ssize(sizes)})});
    });
  }
  const double total_weight = thin_slow_boxes(boxes, input_spec.samples);

  const std::uint64_t crossed = selection.count();
  const std::uint64_t samples = input_spec.samples_after(crossed);
  double weight_so_far = 0;
  for (const auto& [box, weight, slow] : boxes) {
    const double fraction = (weight_so_far += weight) / total_weight;
    const std::uint64_t due =
        fraction == 1
            ? samples
            : std::min(samples, static_cast<std::uint64_t>(static_cast<double>(samples) * fraction));
    std::array<Axis, most_axes> axes{};
    std::ranges::transform(box, axes.begin(), anywhere_in);
    selection.add(axes, crossed + due - selection.count());
  }
  return selection;
}

std::vector<Inputs> list_tuples(const Function& function, const Format& format, const InputSpec& input_spec) {
  std::mt19937_64 random(input_spec.mixed_seed());
  const auto draw = [&](const Runs& runs) {
    const Run& run = runs[random() % runs.size()];
    return run.first + (random() % run.size());
  };
  const Runs real_specials = as_runs(special_values(format, true));

  std::vector<Inputs> tuples(input_spec.samples);
  for (Inputs& tuple : tuples) {
    // A vector's elements have about the same size, which is ordinary in half of the tuples. Some tuples have
    // a few elements of other sizes.
    const std::uint64_t style = random() % 8;
    const int reach = style < 4 ? 8 : format.max_exponent() + (style == 7 ? format.precision : 0);
    const int exponent = std::min(static_cast<int>(random() % (2UL * reach)) - reach, format.max_exponent());
    const Runs alike = sizes_between(format, std::ldexp(1.0, exponent - 2), std::ldexp(1.0, exponent + 1));
    for (std::size_t argument = 0; argument < function.arity(); ++argument) {
      const Runs& asked = input_spec.runs[argument];
      Runs runs = alike;
      if (style % 4 == 3 && random() % 2 == 0) runs = random() % 4 == 0 ? asked : real_specials;
      // The specifications name the orders 5, 25, 120 and 128.
      if (function.arguments[argument] == 'i') runs = {{0, 24}, {25, 25}, {26, 127}, {128, 128}};
      runs = intersection(runs, asked);
      tuple.push_back(draw(runs.empty() ? asked : runs));
    }
  }
  std::ranges::copy(
      beside_steps(function, format, input_spec, std::min<std::size_t>(tuples.size() / 16, 1024)),
      tuples.begin());
  return tuples;
}

}  // namespace ulpscope::measure
