#include "measure/inputs/regions.hpp"

#include <algorithm>
#include <cmath>

namespace ulpscope::measure {
namespace {

class Surveyor {
 public:
  Surveyor(const Function& function, const Format& format, std::mt19937_64& random)
      : function_(&function), format_(format), random_(&random) {}

  std::vector<Region> survey(std::uint64_t samples) && {
    add_classes();
    const std::string& key = function_->key;
    const auto is_one_of = [&](std::initializer_list<std::string_view> keys) {
      return std::ranges::count(keys, key) > 0;
    };
    // A remainder takes a step for each binade between its arguments, so in f64 most samples are kept close.
    if (format_ == f64 && is_one_of({"fmod", "remainder", "quotient", "quotient_c"})) {
      add_many(10, [&] { return few_binades_apart(); });
    } else if (is_one_of({"pow", "powr", "pown"})) {
      add_many(0.8, [&] { return power_by_result(); });
    } else if (is_one_of({"multiply", "divide", "ldexp", "fma", "mad"})) {
      add_many(0.25, [&] { return scaling_to_an_end(); });
    }
    if (is_one_of({"pow"})) add_integer_powers();
    if (is_one_of({"fma", "mad"})) add_many(0.4, [&] { return cancelling_product(); });
    // MPFR must decide many of these, so their number does not grow with the samples.
    if (is_one_of({"fma", "mad"}))
      add_many(std::min(0.02, 0x1p17 / static_cast<double>(samples)), [&] { return product_near_a_tie(); });
    if (is_one_of({"mix"}))
      regions_.push_back({{ordinary(), ordinary(), {sizes_between(format_, 0x1p-12, 1).front()}}, 2});
    if (function_->arguments.back() == 'r') {
      add_many(0.2, [&] { return alike_in_size(); });
      add_many(0.05, [&] { return nearly_equal(); });
    }
    return std::move(regions_);
  }

 private:
  using Tuple = std::vector<Runs>;

  [[nodiscard]] int least_exponent() const { return format_.min_exponent() - format_.fraction_bits(); }
  int between(int low, int high) {
    return low + static_cast<int>((*random_)() % static_cast<unsigned>(high - low + 1));
  }
  double fraction() { return static_cast<double>((*random_)() >> 11U) * 0x1p-53; }

  [[nodiscard]] Runs binades(int low, int high) const {
    return sizes_between(format_, std::ldexp(1.0, low), std::ldexp(1.0, high + 1));
  }
  [[nodiscard]] Runs ordinary() const { return binades(-10, 9); }

  /// Both signs of the 2^bits floats from this size on.
  [[nodiscard]] Runs from(double size, int bits) const {
    const Bits first = std::min(format_.encode(size), format_.infinity() - 1);
    const Bits last = std::min(first + (Bits{1} << static_cast<unsigned>(bits)), format_.infinity() - 1);
    return {{first, last}, {first | format_.sign_bit(), last | format_.sign_bit()}};
  }

  /// Picks an exponent, most often near an end of the range or near that of 1.
  int some_exponent() {
    const int kind = between(0, 3);
    if (kind == 0) return between(least_exponent(), format_.min_exponent() + 2);
    if (kind == 1) return between(format_.max_exponent() - 2, format_.max_exponent());
    return kind == 2 ? between(-4, 4) : between(format_.min_exponent(), format_.max_exponent());
  }

  template <class Make>
  void add_many(double weight, const Make& make) {
    constexpr int count = 256;
    for (int made = 0; made < count; ++made) regions_.push_back({make(), weight / count});
  }

  /// Every mixture of whole, ordinary and tiny arguments.
  void add_classes() {
    const std::array weights{0.5, 0.45, 0.05};
    const std::array reals{ValueRange::everything(format_).runs(format_), ordinary(),
                           binades(least_exponent(), format_.min_exponent() + 1)};
    const std::array integers{sizes_between(i32, 0, 2.2 * format_.max_exponent()), sizes_between(i32, 0, 24),
                              ValueRange::everything(i32).runs(i32)};
    const auto mixtures = static_cast<std::size_t>(std::pow(weights.size(), function_->arity()));
    for (std::size_t mixture = 0; mixture < mixtures; ++mixture) {
      Region region;
      std::size_t digits = mixture;
      for (const char kind : function_->arguments) {
        region.arguments.push_back((kind == 'i' ? integers : reals).at(digits % weights.size()));
        region.weight *= weights.at(digits % weights.size());
        digits /= weights.size();
      }
      regions_.push_back(std::move(region));
    }
  }

  Tuple alike_in_size() {
    const int exponent = some_exponent();
    const int reach = between(0, 1) == 0 ? 1 : format_.precision + 2;
    Tuple tuple(function_->arity(), binades(exponent - reach, exponent + reach));
    tuple.at(static_cast<std::size_t>(between(0, static_cast<int>(tuple.size()) - 1))) =
        binades(exponent, exponent);
    return tuple;
  }

  Tuple few_binades_apart() {
    const int x = some_exponent();
    return {binades(x, x), binades(x - between(1, 2 * format_.precision), x)};
  }

  Tuple nearly_equal() {
    const double size = std::ldexp(1 + fraction(), some_exponent());
    return {function_->arity(), from(size, between(format_.precision / 2, format_.fraction_bits()))};
  }

  /// x at any distance from one, and y such that the result is in range or just beyond it.
  Tuple power_by_result() {
    const bool is_near_one = between(0, 2) > 0;
    const int closeness = between(1, between(0, 1) == 0 ? 6 : format_.fraction_bits() - 1);
    const double distance = std::ldexp(1.0, -closeness);
    double low = between(0, 1) == 0 ? 1 + distance : 1 - (1.99 * distance);
    double high = low + distance;
    if (!is_near_one) {
      low = std::ldexp(
          1.0, between(0, 1) == 0 ? between(1, format_.max_exponent()) : between(least_exponent(), -2));
      high = 1.99 * low;
    }
    const auto [least_log, most_log] = std::minmax({std::abs(std::log2(low)), std::abs(std::log2(high))});
    const double most = -least_exponent() + 2.0;
    const double least = between(0, 1) == 0 ? 0.75 * format_.max_exponent() : 0.125;
    const Runs x = sizes_between(format_, low, high);
    const Format y_format = function_->argument_format(1, format_);
    return {y_format.is_integer() ? x : Runs{x.front()},
            sizes_between(y_format, least / most_log, most / least_log)};
  }

  /// A negative base has a real power only for an integer exponent.
  void add_integer_powers() {
    for (int y = -24; y <= 24; ++y)
      regions_.push_back({{ordinary(), {{format_.encode(y), format_.encode(y)}}}, 0.001});
    const double integers_start = std::ldexp(1.0, format_.fraction_bits());
    regions_.push_back({{sizes_between(format_, 1 - (512 / integers_start), 1 + (512 / integers_start)),
                         sizes_between(format_, integers_start / 4, integers_start * 4)},
                        0.02});
  }

  Tuple scaling_to_an_end() {
    const int target =
        between(0, 2) == 0 ? format_.max_exponent() : between(least_exponent() - 1, format_.min_exponent());
    const int x = between(std::max(target - format_.max_exponent(), least_exponent()),
                          std::min(target - format_.min_exponent(), format_.max_exponent()));
    const int y = function_->key == "divide" ? x - target : target - x;
    Tuple tuple{binades(x, x), function_->key == "ldexp"
                                   ? ValueRange{i32.encode(y - 2), i32.encode(y + 2)}.runs(i32)
                                   : binades(y - 1, y + 1)};
    if (function_->arity() == 3) tuple.push_back(binades(target - format_.precision, target + 1));
    return tuple;
  }

  /// The shorter the runs, the more leading bits of x * y and z agree.
  Tuple cancelling_product() {
    const int bits = between(format_.precision / 3, format_.fraction_bits());
    const double x = format_.decode(format_.encode(std::ldexp(1 + fraction(), between(-4, 4))));
    const double y = format_.decode(format_.encode(std::ldexp(1 + fraction(), some_exponent())));
    return {from(x, bits), from(y, bits), from(x * y, bits + 1)};
  }

  /// x * y is very close to half a ULP of z, so a sum that is rounded twice takes it for a tie. Half of the
  /// sums are subnormal, where ties lie at other bits.
  Tuple product_near_a_tie() {
    const int z =
        between(0, 1) == 0 ? between(least_exponent() + 1, format_.min_exponent()) : some_exponent();
    const int half_ulp = std::max(z, format_.min_exponent()) - format_.precision;
    // (1 + e)(1 - e) is 1 - e^2, and (1 + e)(1 - e + e^2) is 1 + e^3.
    const bool is_above = between(0, 1) == 0;
    const double e = std::ldexp(1.0, is_above ? -format_.precision / 2 : -format_.fraction_bits());
    const int x = (half_ulp / 2) + between(-2, 2);
    return {exactly(std::ldexp(1 + e, x)), exactly(std::ldexp(1 - e + (is_above ? e * e : 0), half_ulp - x)),
            binades(z, z)};
  }

  [[nodiscard]] Runs exactly(double size) const { return sizes_between(format_, size, size); }

  const Function* function_;
  Format format_;
  std::mt19937_64* random_;
  std::vector<Region> regions_;
};

}  // namespace

Runs sizes_between(const Format& format, double low, double high) {
  if (format.is_integer()) {
    const auto size = [](double value) { return std::clamp(std::round(value), 0.0, 0x1p31 - 1); };
    return {{i32.encode(size(low)), i32.encode(size(high))},
            {i32.encode(-std::max(size(high), 1.0)), i32.encode(-std::max(size(low), 1.0))}};
  }
  const auto size = [&](double value) {
    return std::clamp<Bits>(format.encode(std::max(value, 0.0)), 1, format.infinity() - 1);
  };
  return {{size(low), size(high)}, {size(low) | format.sign_bit(), size(high) | format.sign_bit()}};
}

std::vector<Region> regions_for(const Function& function, const Format& format, std::uint64_t samples,
                                std::mt19937_64& random) {
  return Surveyor(function, format, random).survey(samples);
}

}  // namespace ulpscope::measure
