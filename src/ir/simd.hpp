#pragma once

// The vocabulary of native.hpp on Highway's vectors, for the one target that this file is compiled for.
// Include it between HWY_BEFORE_NAMESPACE and HWY_AFTER_NAMESPACE.

#include <hwy/highway.h>

#include <concepts>
#include <cstdint>

namespace ulpscope::ir::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Reals = hn::ScalableTag<double>;
using Words = hn::ScalableTag<std::uint64_t>;

struct Mask {
  hn::Mask<Reals> lanes;

  // GCC would build implicit constructors without this target's instructions.
  Mask() : lanes(hn::FirstN(Reals(), 0)) {}
  HWY_INLINE Mask(hn::Mask<Reals> mask) : lanes(mask) {}
};

struct F64 {
  hn::Vec<Reals> lanes;

  F64() : lanes(hn::Zero(Reals())) {}
  HWY_INLINE F64(hn::Vec<Reals> vector) : lanes(vector) {}
  F64(std::same_as<double> auto scalar) : lanes(hn::Set(Reals(), scalar)) {}
};

struct U64 {
  hn::Vec<Words> lanes;

  U64() : lanes(hn::Zero(Words())) {}
  HWY_INLINE U64(hn::Vec<Words> vector) : lanes(vector) {}
  U64(std::same_as<std::uint64_t> auto scalar) : lanes(hn::Set(Words(), scalar)) {}
};

HWY_INLINE Mask operator&&(Mask a, Mask b) { return {hn::And(a.lanes, b.lanes)}; }
HWY_INLINE Mask operator||(Mask a, Mask b) { return {hn::Or(a.lanes, b.lanes)}; }
HWY_INLINE Mask operator!(Mask a) { return {hn::Not(a.lanes)}; }

HWY_INLINE F64 operator+(F64 a, F64 b) { return a.lanes + b.lanes; }
HWY_INLINE F64 operator-(F64 a, F64 b) { return a.lanes - b.lanes; }
HWY_INLINE F64 operator*(F64 a, F64 b) { return a.lanes * b.lanes; }
HWY_INLINE F64 operator/(F64 a, F64 b) { return a.lanes / b.lanes; }
HWY_INLINE Mask operator<(F64 a, F64 b) { return {a.lanes < b.lanes}; }
HWY_INLINE Mask operator<=(F64 a, F64 b) { return {a.lanes <= b.lanes}; }
HWY_INLINE Mask operator>(F64 a, F64 b) { return b < a; }
HWY_INLINE Mask operator>=(F64 a, F64 b) { return b <= a; }
HWY_INLINE Mask operator==(F64 a, F64 b) { return {a.lanes == b.lanes}; }
HWY_INLINE Mask operator!=(F64 a, F64 b) { return !(a == b); }

static_assert(HWY_NATIVE_FMA, "the judge's error bounds need a fused multiply-add");
HWY_INLINE F64 fma(F64 a, F64 b, F64 c) { return hn::MulAdd(a.lanes, b.lanes, c.lanes); }
HWY_INLINE F64 abs(F64 a) { return hn::Abs(a.lanes); }
HWY_INLINE F64 sqrt(F64 a) { return hn::Sqrt(a.lanes); }
// These must treat NaN and zeros of either sign as native.hpp does, which only x86's instructions do.
#if HWY_ARCH_X86
HWY_INLINE F64 min(F64 a, F64 b) { return hn::Min(a.lanes, b.lanes); }
HWY_INLINE F64 max(F64 a, F64 b) { return hn::Max(a.lanes, b.lanes); }
#else
HWY_INLINE F64 min(F64 a, F64 b) { return hn::IfThenElse(a.lanes < b.lanes, a.lanes, b.lanes); }
HWY_INLINE F64 max(F64 a, F64 b) { return hn::IfThenElse(b.lanes < a.lanes, a.lanes, b.lanes); }
#endif

HWY_INLINE U64 operator+(U64 a, U64 b) { return a.lanes + b.lanes; }
HWY_INLINE U64 operator-(U64 a, U64 b) { return a.lanes - b.lanes; }
HWY_INLINE U64 operator&(U64 a, U64 b) { return hn::And(a.lanes, b.lanes); }
HWY_INLINE U64 operator|(U64 a, U64 b) { return hn::Or(a.lanes, b.lanes); }
HWY_INLINE U64 operator^(U64 a, U64 b) { return hn::Xor(a.lanes, b.lanes); }
HWY_INLINE U64 operator<<(U64 a, unsigned by) { return hn::ShiftLeftSame(a.lanes, static_cast<int>(by)); }
HWY_INLINE U64 operator>>(U64 a, unsigned by) { return hn::ShiftRightSame(a.lanes, static_cast<int>(by)); }
HWY_INLINE Mask operator==(U64 a, U64 b) { return {hn::RebindMask(Reals(), a.lanes == b.lanes)}; }
HWY_INLINE Mask operator!=(U64 a, U64 b) { return !(a == b); }

HWY_INLINE F64 select(Mask condition, F64 yes, F64 no) {
  return hn::IfThenElse(condition.lanes, yes.lanes, no.lanes);
}
HWY_INLINE U64 select(Mask condition, U64 yes, U64 no) {
  return hn::IfThenElse(hn::RebindMask(Words(), condition.lanes), yes.lanes, no.lanes);
}

HWY_INLINE U64 to_bits(F64 value) { return hn::BitCast(Words(), value.lanes); }
HWY_INLINE F64 from_bits(U64 bits) { return hn::BitCast(Reals(), bits.lanes); }

HWY_INLINE U64 multiply_wide(U64 a, U64 b) {
  const hn::Repartition<std::uint32_t, Words> halves;
  return hn::MulEven(hn::BitCast(halves, a.lanes), hn::BitCast(halves, b.lanes));
}

}  // namespace ulpscope::ir::HWY_NAMESPACE
