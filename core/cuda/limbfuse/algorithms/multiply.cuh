// Plain products of any width.
#pragma once
#include "limbfuse/engines/choice.cuh"

namespace limbfuse::detail {

template <Factors FACTORS = Factors::Two, int N, int T>
LIMBFUSE_INLINE Double<N, T> product(const Num<N, T>& a, const Num<N, T>& b) {
  return trim<N>(Engine<N, T>::template wide<FACTORS>(full(a), full(b)));
}

// r += a * digit, for a digit that fits a lane. Returns the word above r.
template <int N, int T, int K> LIMBFUSE_INLINE u32 add_product(Num<N, T>& r, const Num<N, T>& a, const Num<K, 1>& digit) {
  constexpr int L = Num<N, T>::L;
  Sums<L, true> sums;
  sums.start_from(r.w);
  sums.add_first_row(a.w, digit.w[0]);
#pragma unroll
  for (int i = 1; i < K; i++) sums.add_row(a.w, digit.w[i], i);
  sums.merge(1, L + K - 1);
#pragma unroll
  for (int k = 0; k < L; k++) r.w[k] = sums.at[0][k];
  return overflow(r, settle<K>(r, sums.at[0] + L));
}

}  // namespace limbfuse::detail
