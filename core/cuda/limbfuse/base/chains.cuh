// Carry chains over the words that one thread holds.
#pragma once
#include "limbfuse/base/unrolled.cuh"

namespace limbfuse::detail {

// r += a. Returns the carry.
template <int L> LIMBFUSE_INLINE u32 chain_add(u32 (&r)[L], const u32 (&a)[L]) {
  u32 carry = 0;
  unrolled<L>([&](int k) { k ? ptx::add_next(r[k], a[k]) : ptx::add_first(r[k], a[k]); });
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
  unrolled<L>([&](int k) { k ? ptx::sub_next(r[k], a[k]) : ptx::sub_first(r[k], a[k]); });
  ptx::sub_last(borrow, 0);
  return borrow & 1;
}

template <int L> LIMBFUSE_INLINE bool all_words_are(const u32 (&a)[L], u32 word) {
  u32 differences = 0;
  unrolled<L>([&](int k) { differences |= a[k] ^ word; });
  return differences == 0;
}

// A sum of rows of products. Products at even and at odd word positions go to separate
// sums, so that each stays on an aligned register pair and assembles to one IMAD.WIDE.X.
// Rows must come in rising order of `shift`: the word above a row then holds only earlier
// carries, and cannot overflow. With TIGHT, the total never passes the top of the latest row,
// so there is no such word, and each row starts its top pair from zero.
template <int L, bool TIGHT = false> struct Sums {
  u32 at[2][2 * L + 2] = {};

  LIMBFUSE_INLINE void start_from(const u32* words) {
#pragma unroll
    for (int k = 0; k < L; k++) at[0][k] = words[k];
  }

  // Adds a[from], a[from + 2], ... times b, moved up by `shift` words.
  LIMBFUSE_INLINE void add_half_row(const u32 (&a)[L], int from, u32 b, int shift, bool carry_in = false) {
    if (from >= L && !carry_in) return;
    const int side = (from + shift) % 2, above = from + (L - from + 1) / 2 * 2;
    u32* sum = at[side] + shift;
#pragma unroll
    for (int j = from; j < L; j += 2) {
      if (j == from && !carry_in) ptx::mad_first(sum[j], sum[j + 1], a[j], b);
      else ptx::mad_next(sum[j], sum[j + 1], a[j], b);
    }
    if (!TIGHT || above == L) ptx::add_last(at[side ^ TIGHT][shift + above], 0);
  }

  // The same onto words that are still zero, where a chain would start with a slow pair of instructions.
  LIMBFUSE_INLINE void set_half_row(const u32 (&a)[L], int from, u32 b, int shift = 0) {
    u32* sum = at[(from + shift) % 2] + shift;
#pragma unroll
    for (int j = from; j < L; j += 2) ptx::multiply(sum[j], sum[j + 1], a[j], b);
  }

  // Adds the limbs of a from `from` up. The half that has the top limb goes first.
  LIMBFUSE_INLINE void add_row(const u32 (&a)[L], u32 b, int shift, int from = 0) {
    const int top_half = (L - 1 - from) & 1;
    add_half_row(a, from + top_half, b, shift);
    add_half_row(a, from + 1 - top_half, b, shift);
  }

  // The first row, onto zero or onto what `start_from` left.
  LIMBFUSE_INLINE void set_row(const u32 (&a)[L], u32 b, int from = 0) { set_half_row(a, from, b), set_half_row(a, from + 1, b); }
  LIMBFUSE_INLINE void add_first_row(const u32 (&a)[L], u32 b) { set_half_row(a, 1, b), add_half_row(a, 0, b, 0); }

  // Leaves the total of words `from` to `to` in at[0].
  LIMBFUSE_INLINE void merge(int from, int to) {
#pragma unroll
    for (int k = from; k <= to; k++) k == from ? ptx::add_first(at[0][k], at[1][k]) : ptx::add_next(at[0][k], at[1][k]);
  }
};

}  // namespace limbfuse::detail
