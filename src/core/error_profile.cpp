#include "core/error_profile.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <tuple>
#include <utility>

namespace ulpscope {
namespace {

constexpr auto upper_edges = [] {
  std::array<double, 87> edges{};
  std::size_t bin = 1;
  for (; bin <= 8; ++bin) edges.at(bin) = static_cast<double>(bin) / 8;
  for (unsigned octave = 1; octave < 16; octave *= 2) {
    for (unsigned quarters = 5; quarters <= 8; ++quarters) edges.at(bin++) = octave * quarters / 4.0;
  }
  for (; bin + 2 < edges.size(); ++bin) edges.at(bin) = 2 * edges.at(bin - 1);
  edges.at(bin) = std::numeric_limits<double>::max();
  edges.back() = std::numeric_limits<double>::infinity();
  return edges;
}();
static_assert(upper_edges[84] == 0x1p64);

/// Orders regions, and is equal for those that are to be joined. It runs for every tile, so it works out the
/// format's constants once.
class RegionKey {
 public:
  explicit RegionKey(const ErrorProfile& error_profile)
      : format_(error_profile.format),
        coarseness_(error_profile.coarseness),
        sign_(format_.sign_bit()),
        sizes_(format_.magnitude(format_.all_bits())),
        largest_(format_.largest()),
        squeeze_(format_.width - format_.precision - 4),
        one_(static_cast<Bits>(format_.max_exponent()) << format_.fraction_bits()),
        eight_binades_(Bits{8} << format_.fraction_bits()) {}

  std::tuple<Bits, int, ErrorProfile::Scale> operator()(const ErrorProfile::Region& region) const {
    return {place_of(region.run.first) >> coarseness_, class_of(region.run.first), region.scale};
  }

 private:
  /// A position on the profile's axis, which rises with the bits. Sizes from 2^-8 to 2^8, where functions
  /// vary most, get as many positions as all others together.
  [[nodiscard]] Bits place_of(Bits bits) const {
    if (format_.bytes() == 1) return bits;
    const Bits size = bits & sizes_;
    const Bits least = one_ - eight_binades_;
    const Bits moderate = std::clamp(size, least, one_ + eight_binades_) - least;
    return (bits & sign_) | (moderate + ((size - moderate) >> squeeze_));
  }

  /// Zeros, infinities and NaNs are never joined with their neighbours.
  [[nodiscard]] int class_of(Bits bits) const {
    if (const Bits size = bits & sizes_; size != 0 && size <= largest_) return 1;
    if (format_.is_finite(bits)) return format_.is_zero(bits) ? 0 : 1;
    return format_.is_infinite(bits) ? 2 : 3;
  }

  Format format_;
  unsigned coarseness_;
  Bits sign_;
  Bits sizes_;
  Bits largest_;
  int squeeze_;
  Bits one_;
  Bits eight_binades_;
};

void join(ErrorProfile::Region& region, const ErrorProfile::Region& other) {
  region.run = {std::min(region.run.first, other.run.first), std::max(region.run.last, other.run.last)};
  region.ulp = std::max(region.ulp, other.ulp);
  region.error = std::max(region.error, other.error);
  region.bound = std::max(region.bound, other.bound);
  region.failures += other.failures;
}

void insert(ErrorProfile& error_profile, const ErrorProfile::Region& region) {
  const RegionKey key_of(error_profile);
  std::vector<ErrorProfile::Region>& regions = error_profile.regions;
  const auto key = key_of(region);
  // A sweep's tiles come in order.
  const bool is_last = !regions.empty() && key_of(regions.back()) == key;
  const auto next =
      is_last ? regions.end() - 1 : std::ranges::lower_bound(regions, key, {}, std::cref(key_of));
  if (is_last || (next != regions.end() && key_of(*next) == key)) {
    join(*next, region);
  } else {
    regions.insert(next, region);
  }
}

}  // namespace

double Histogram::upper_edge(std::size_t bin) { return upper_edges.at(bin); }

void Histogram::add(double error, Count count) {
  if (count == 0) return;
  // Most errors are small. A NaN counts as infinite.
  std::size_t bin = 0;
  while (bin + 1 < upper_edges.size() && !(error <= upper_edges[bin])) ++bin;
  if (counts.size() <= bin) counts.resize(bin + 1);
  counts[bin] += count;
}

void Histogram::add(const Histogram& other) {
  counts.resize(std::max(counts.size(), other.counts.size()));
  for (std::size_t bin = 0; bin < other.counts.size(); ++bin) counts[bin] += other.counts[bin];
}

void ErrorProfile::coarsen(unsigned least) {
  while (coarseness < least || regions.size() > most_regions) {
    coarseness = std::max(coarseness + 1, least);
    for (const Region& region : std::exchange(regions, {})) insert(*this, region);
  }
}

void ErrorProfile::add(const Format& argument_format, const Region& region) {
  if (regions.empty()) format = argument_format;
  insert(*this, region);
  if (regions.size() > most_regions) coarsen(0);
}

void ErrorProfile::add(const ErrorProfile& other) {
  coarsen(other.coarseness);
  for (const Region& region : other.regions) add(other.format, region);
  by_tile.add(other.by_tile);
  by_input.add(other.by_input);
}

void ErrorProfile::raise(const ErrorProfile& other) {
  coarsen(other.coarseness);
  for (Region region : other.regions) {
    region.failures = 0;
    add(other.format, region);
  }
}

}  // namespace ulpscope
