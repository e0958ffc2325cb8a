// Shifts, changes of width, and bit counts.
#pragma once
#include "limbfuse/numbers/number.cuh"

namespace limbfuse::detail {

// Moves the words down by `offset`, which is below LIMIT, one of its bits at a time.
template <int STEP, int LIMIT, int COUNT> LIMBFUSE_INLINE void slide(u32 (&words)[COUNT], u32 offset) {
  if constexpr (2 * STEP < LIMIT) slide<2 * STEP, LIMIT>(words, offset);
#pragma unroll
  for (int k = 0; k + STEP < COUNT; k++) {
    const u32 near = words[k], far = words[k + STEP];
    words[k] = offset & STEP ? far : near;
  }
}

// COUNT limbs of x, from limb `offset` (below L) of lane `source`. Lanes outside the group read as 0.
// Whole lanes move by shuffle and the rest by a barrel shifter, so no register is indexed.
template <int COUNT, int N, int T>
LIMBFUSE_INLINE void gather(u32 (&out)[COUNT], const Num<N, T>& x, u32 source, u32 offset) {
  constexpr int L = Num<N, T>::L, SPAN = COUNT + L - 1;
  u32 span[SPAN];
#pragma unroll
  for (int k = 0; k < SPAN; k++) {
    const u32 word = Group<T>::from(x.w[k % L], source + k / L);
    span[k] = source + k / L < T ? word : 0;
  }
  if constexpr (L > 1) slide<1, L>(span, offset);
#pragma unroll
  for (int k = 0; k < COUNT; k++) out[k] = span[k];
}

// x >> bit, where a negative `bit` shifts left.
template <int N, int T> LIMBFUSE_INLINE Num<N, T> bits_from(const Num<N, T>& x, i32 bit) {
  constexpr int L = Num<N, T>::L, CAPACITY = 32 * L * T;
  const u32 biased = (bit < -CAPACITY ? -CAPACITY : bit > CAPACITY ? CAPACITY : bit) + CAPACITY;
  u32 words[L + 1];
  gather(words, x, Group<T>::lane() + biased / 32 / L - T, biased / 32 % L);
  Num<N, T> r;
#pragma unroll
  for (int k = 0; k < L; k++) r.w[k] = __funnelshift_r(words[k], words[k + 1], biased);
  return trim<N>(r);
}

template <int N, int T> LIMBFUSE_INLINE Num<N, T> operator>>(const Num<N, T>& x, u32 shift) {
  return bits_from(x, shift < 32 * N ? shift : 32 * N);
}
template <int N, int T> LIMBFUSE_INLINE Num<N, T> operator<<(const Num<N, T>& x, u32 shift) {
  return bits_from(x, -i32(shift < 32 * N ? shift : 32 * N));
}

// The shift is at most 64 * N.
template <int N, int T> LIMBFUSE_INLINE Double<N, T> operator<<(const Double<N, T>& x, u32 shift) {
  return {x.lo << shift, x.hi << shift | bits_from(x.lo, 32 * N - i32(shift))};
}

// The top K limbs, in every lane.
template <int K, int N, int T> LIMBFUSE_INLINE Num<K, 1> top_words(const Num<N, T>& x) {
  Num<K, 1> top;
#pragma unroll
  for (int k = 0; k < K; k++) top.w[k] = word_at(x, N - K + k);
  return top;
}

// Moves x up by K limbs, with `incoming` as the new lowest.
template <int K, int N, int T> LIMBFUSE_INLINE void push_words(Num<N, T>& x, const Num<K, 1>& incoming) {
  constexpr int L = Num<N, T>::L;
  static_assert(Num<N, T>::PADDING == 0 && K <= L);
  const Num<N, T> old = x;
#pragma unroll
  for (int k = 0; k < L; k++) x.w[k] = k < K ? Group<T>::from_below(old.w[L - K + k], incoming.w[k]) : old.w[k - K];
}

// Widens with zeros, or drops the top.
template <int M, int N, int T> LIMBFUSE_INLINE Num<M, T> resize(const Num<N, T>& x) {
  Num<M, T> r;
  if constexpr (r.L == Num<N, T>::L) return trim<M>(x);
  else {
    const u32 first = Group<T>::lane() * r.L;
    gather(r.w, x, first / x.L, first % x.L);
    return trim<M>(r);
  }
}

template <int M, int N, int T> LIMBFUSE_INLINE Num<M, T> resize(const Double<N, T>& x) {
  if constexpr (M <= N) return resize<M>(x.lo);
  else return resize<M>(x.lo) | resize<M>(x.hi) << 32 * N;
}

// The same value, split at the top of the padding.
template <int N, int T> LIMBFUSE_INLINE Double<Num<N, T>::L * T, T> full(const Double<N, T>& x) {
  if constexpr (Num<N, T>::PADDING == 0) return x;
  else return {full(x.lo) | full(x.hi) << 32 * N, full(x.hi) >> 32 * x.lo.PADDING};
}

// The inverse of `full`, for a value that fits.
template <int N, int C, int T> LIMBFUSE_INLINE Double<N, T> trim(const Double<C, T>& x) {
  if constexpr (N == C) return x;
  else return {trim<N>(x.lo), trim<N>(x.lo >> 32 * N | x.hi << 32 * (C - N))};
}

template <int N, int T> LIMBFUSE_INLINE u32 bit_length(const Num<N, T>& x) {
  u32 top = 0, above = 32;
#pragma unroll
  for (int k = 0; k < x.L; k++)
    if (x.w[k]) top = x.w[k], above = 32 * (Group<T>::lane() * x.L + k + 1);
  // For 0 the source wraps to the top lane, which also has 0.
  return Group<T>::from(above - __clz(top), 31 - __clz(Group<T>::ballot(top)));
}

template <int N, int T> LIMBFUSE_INLINE u32 trailing_zeros(const Num<N, T>& x) {
  u32 bottom = 0, below = 32 * N - 32;
#pragma unroll
  for (int k = x.L - 1; k >= 0; k--)
    if (x.w[k]) bottom = x.w[k], below = 32 * (Group<T>::lane() * x.L + k);
  return Group<T>::from(below + __clz(__brev(bottom)), __clz(__brev(Group<T>::ballot(bottom))));
}

template <int N, int T> LIMBFUSE_INLINE u32 count_ones(const Num<N, T>& x) {
  u32 ones = 0;
#pragma unroll
  for (int k = 0; k < x.L; k++) ones += __popc(x.w[k]);
  return Group<T>::sum(ones);
}

}  // namespace limbfuse::detail
