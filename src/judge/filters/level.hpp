#pragma once

#include "judge/filters/screen.hpp"

/// A run of consecutive inputs in a polynomial cell is level if all its values have one sign and one ULP. The
/// largest error in ULP is then the largest plain difference, so Screen needs to look only at the input
/// that has it.
namespace ulpscope::judge {

/// A lower bound on the size of the computed values, or zero unless Screen would see one binade throughout.
/// The ends are offsets from the cell's centre.
template <class L>
typename L::F64 least_level_size(const Scale& scale, const TileIn<L>& tile, const CellIn<L>& cell,
                                 typename L::F64 first, typename L::F64 last) {
  using F64 = typename L::F64;
  const F64 reach = max(abs(first), abs(last));
  F64 middle = 0.0;
  F64 size = 0.0;   // Of all the terms at the reach,
  F64 slope = 0.0;  // and its derivative, which bounds the polynomial's own.
  for (std::size_t order = oracle::cell_terms; order-- > 0;) {
    middle = (middle * ((first + last) * 0.5)) + cell.coefficients[order];
    slope = (slope * reach) + size;
    size = (size * reach) + abs(cell.coefficients[order]);
  }
  // The judge's 7 roundings and the 14 here come to less than 2^-48 of the size.
  const F64 spread = (slope * (last - first) * (0.5 + 0x1p-40)) + (size * 0x1p-46);
  const F64 least = abs(middle) - spread;
  const typename L::U64 below = to_bits(scale.clamp(least)) - (tile.guard_below + one_bit);
  const typename L::U64 above = to_bits(scale.clamp(abs(middle) + spread)) + (tile.guard_above - one_bit);
  return select(least > 0.0 && ((below ^ above) & exponent_mask) == no_bits, least, F64(0.0));
}

/// Whether a level run passes, given its largest difference and the sum of all its differences. The sum keeps
/// a NaN that the maximum would drop. A result that is nearer to its value than zero is has the right sign.
template <class Real>
auto stays_level(Real largest, Real total, Real least) {
  return largest < least && total < infinity;
}

}  // namespace ulpscope::judge
