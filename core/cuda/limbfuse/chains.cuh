// Carry chains over the words that one thread holds.
#pragma once
#include "limbfuse/ptx.cuh"

namespace limbfuse::detail {

// r += a. Returns the carry.
template <int L> LIMBFUSE_INLINE u32 chain_add(u32 (&r)[L], const u32 (&a)[L]) {
  u32 carry = 0;
#pragma unroll
  for (int k = 0; k < L; k++) k ? ptx::add_next(r[k], a[k]) : ptx::add_first(r[k], a[k]);
  ptx::add_last(carry, 0);
  return carry;
}

template <int L> LIMBFUSE_INLINE u32 chain_add_word(u32 (&r)[L], u32 word) {
  const u32 addend[L] = {word};
  return chain_add(r, addend);
}

// r -= a. Returns the borrow, 0 or 1.
template <int L> LIMBFUSE_INLINE u32 chain_sub(u32 (&r)[L], const u32 (&a)[L]) {
  u32 borrow = 0;
#pragma unroll
  for (int k = 0; k < L; k++) k ? ptx::sub_next(r[k], a[k]) : ptx::sub_first(r[k], a[k]);
  ptx::sub_last(borrow, 0);
  return borrow & 1;
}

template <int L> LIMBFUSE_INLINE bool all_words_are(const u32 (&a)[L], u32 word) {
  u32 differences = 0;
#pragma unroll
  for (int k = 0; k < L; k++) differences |= a[k] ^ word;
  return differences == 0;
}

// A sum of rows of products. Products at even and at odd word positions go to separate
// sums, so that each stays on an aligned register pair and assembles to one IMAD.WIDE.X.
// Rows must come in rising order of `shift`: the word above a row then holds only earlier
// carries, and cannot overflow.
template <int L> struct Sums {
  u32 at[2][2 * L + 2] = {};

  // Adds a[from], a[from + 2], ... times b, moved up by `shift` words.
  LIMBFUSE_INLINE void add_half_row(const u32 (&a)[L], int from, u32 b, int shift, bool carry_in = false) {
    if (from >= L && !carry_in) return;
    u32* sum = at[(from + shift) % 2] + shift;
#pragma unroll
    for (int j = from; j < L; j += 2) {
      if (j == from && !carry_in) ptx::mad_first(sum[j], sum[j + 1], a[j], b);
      else ptx::mad_next(sum[j], sum[j + 1], a[j], b);
    }
    ptx::add_last(sum[from + (L - from + 1) / 2 * 2], 0);
  }

  LIMBFUSE_INLINE void add_row(const u32 (&a)[L], u32 b, int shift) {
    add_half_row(a, 0, b, shift);
    add_half_row(a, 1, b, shift);
  }

  // Leaves the total of words `from` to `to` in at[0].
  LIMBFUSE_INLINE void merge(int from, int to) {
#pragma unroll
    for (int k = from; k <= to; k++) k == from ? ptx::add_first(at[0][k], at[1][k]) : ptx::add_next(at[0][k], at[1][k]);
  }
};

}  // namespace limbfuse::detail
