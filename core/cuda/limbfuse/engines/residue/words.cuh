// Arithmetic modulo one prime p, which is just below 2^31.
#pragma once
#include "limbfuse/engines/residue/tables.cuh"

namespace limbfuse::detail::residue_engine {

// Montgomery's reduction: congruent to v / R, and below v / R + p, which must fit a word.
LIMBFUSE_INLINE u32 divided_by_r(u64 v, Prime p) { return (v + u64(u32(v) * p.inverse) * p.value) >> 32; }
// For x below 2p.
LIMBFUSE_INLINE u32 reduced(u32 x, u32 p) { return ::min(x, x - p); }
// a b / R mod p, for a b below p R.
LIMBFUSE_INLINE u32 product_over_r(u32 a, u32 b, Prime p) { return reduced(divided_by_r(u64(a) * b, p), p.value); }

// Congruent to v, and below 2^31 + (v >> 31) (2^31 - p). The runtime checks that this is below 2^31.5.
LIMBFUSE_INLINE u32 folded(u64 v, u32 minus_p) { return u32(v) + u32(v >> 31) * minus_p; }

// The most that the bytes of a base add up to, if each word is below 2^BITS. Slot 0 may hold any word.
template <int BITS> constexpr u64 BYTE_SUM = (SLOTS - 1) * (3 * 255 + (1 << (BITS - 24)) - 1) + 4 * 255;

// a + b 2^shift. The assembler would give half of these to the multiplier, which has enough to do.
// It cannot know that a block has one dimension, so this stays a shift.
LIMBFUSE_INLINE u32 add_shifted(u32 a, u32 b, u32 shift) { return a + __funnelshift_l(threadIdx.y, b, shift); }

// The sum of an input's bytes times their entries, from its four columns. Fewer bytes and narrower entries need fewer instructions.
template <int INPUT_BITS, int ENTRY_BITS> struct Sum {
  // With room for what the columns below carry in, and for rounding.
  static constexpr bool HIGH_FITS = BYTE_SUM<INPUT_BITS> * ((1 << (ENTRY_BITS - 16)) + 1) < 1ull << 32;
  static constexpr bool LOW_FITS = BYTE_SUM<INPUT_BITS> << 16 < 1ull << 32;
  static constexpr int SHIFT = HIGH_FITS ? 16 : 24;
  // Its low 32 bits, and all those from SHIFT up.
  u32 low, upper;

  LIMBFUSE_INLINE Sum(u32 a, u32 b, u32 c, u32 d) {
    const u32 low_half = add_shifted(a, b, 8), high_half = add_shifted(c, d, 8);
    if constexpr (HIGH_FITS && LOW_FITS) upper = high_half + (low_half >> 16), low = __byte_perm(low_half, upper, 0x5410);
    else {
      const u32 carry = (b + (a >> 8)) >> 8;
      upper = HIGH_FITS ? high_half + carry : d + ((c + carry) >> 8), low = add_shifted(low_half, high_half, 16);
    }
  }

  LIMBFUSE_INLINE u64 whole() const { return u64(upper >> (32 - SHIFT)) << 32 | low; }
  LIMBFUSE_INLINE u32 folded(u32 minus_p) const { return low + (upper >> (31 - SHIFT)) * minus_p; }
  // The nearest integer, where entries are fractions of 31 bits.
  LIMBFUSE_INLINE u32 rounded() const { return (upper + (1 << (30 - SHIFT))) >> (31 - SHIFT); }
};

}  // namespace limbfuse::detail::residue_engine
