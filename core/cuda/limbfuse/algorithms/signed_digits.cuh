// Signed numbers in digits of under 32 bits, whose sums of products need no carry flag.
//
// A lane keeps the same bits as in a `Num`, and a signed top digit that takes their overflow.
// Overflows stay in their lanes until the number is read as a whole.
#pragma once
#include "limbfuse/numbers/number.cuh"

namespace limbfuse::detail {

// The longest digit that leaves the top one room for an overflow of 8C. Each batch of divsteps adds under 2.
__device__ constexpr int digit_bits(int limbs, int limbs_a_lane) {
  int bits = 30;
  while (8ull * limbs << 32 * limbs_a_lane % bits > 1ull << 31) bits--;
  return bits;
}

// top * 2^(32C) + low.
template <int C, int T> struct Signed {
  Num<C, T> low;
  i32 top;
};

template <int C, int T> struct Digits {
  static constexpr int L = C / T, BITS = digit_bits(C, L), TOP = 32 * L / BITS, TOP_BITS = 32 * L % BITS;
  static constexpr u32 MASK = (1u << BITS) - 1;
  i32 at[TOP + 1];

  static LIMBFUSE_INLINE Digits of(const Num<C, T>& x) {
    Digits r;
#pragma unroll
    for (int k = 0; k <= TOP; k++) {
      const int word = k * BITS / 32;
      r.at[k] = __funnelshift_r(word < L ? x.w[word] : 0, word + 1 < L ? x.w[word + 1] : 0, k * BITS) & MASK;
    }
    return r;
  }

  static LIMBFUSE_INLINE u32 in_lowest_lane(u32 word) { return Group<T>::from(word, 0); }

  LIMBFUSE_INLINE Signed<C, T> whole() const {
    Signed<C, T> x = {{}, at[TOP] >> TOP_BITS};
#pragma unroll
    for (int k = 0; k <= TOP; k++) {
      const int word = k * BITS / 32, shift = k * BITS % 32;
      if (word < L) x.low.w[word] |= u32(at[k]) << shift;
      if (word + 1 < L) x.low.w[word + 1] |= __funnelshift_l(at[k], 0, shift);
    }
    if constexpr (T > 1) {
      const i32 arriving = Group<T>::from_below(x.top);
      x.top = Group<T>::from(x.top, T - 1) + add_to(x.low, {{arriving > 0 ? u32(arriving) : 0}});
      x.top -= subtract_from(x.low, {{arriving < 0 ? -u32(arriving) : 0}});
    }
    return x;
  }

  // Replaces each of a pair by a multiple of 2^BITS, divided by that. Digit k of the multiple for `row` is what
  // `add_column(row, k, sum)` adds. The rows advance together, so that each digit dies as its successor is made.
  template <class F> static LIMBFUSE_INLINE void transform(Digits (&pair)[2], F add_column) {
    i64 sums[2] = {add_column(0, 0, 0), add_column(1, 0, 0)};
    const u32 from_above[2] = {Group<T>::from_above(u32(sums[0]) & MASK), Group<T>::from_above(u32(sums[1]) & MASK)};
#pragma unroll
    for (int k = 1; k <= TOP; k++) {
#pragma unroll
      for (int row = 0; row < 2; row++) {
        sums[row] = add_column(row, k, sums[row] >> BITS) + (k == TOP ? u64(from_above[row]) << TOP_BITS : 0);
        pair[row].at[k - 1] = u32(sums[row]) & MASK;
      }
    }
    pair[0].at[TOP] = sums[0] >> BITS, pair[1].at[TOP] = sums[1] >> BITS;
  }
};

}  // namespace limbfuse::detail
