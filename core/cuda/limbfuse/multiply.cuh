// Plain products of any width.
#pragma once
#include "limbfuse/integer_engine.cuh"
#include "limbfuse/tensor_engine.cuh"

namespace limbfuse::detail {

using integer_engine::Factors;

template <Factors FACTORS = Factors::Two, int N, int T>
LIMBFUSE_INLINE Double<N, T> product(const Num<N, T>& a, const Num<N, T>& b) {
  if constexpr (tensor_engine::SERVES<N, T>) return trim<N>(tensor_engine::wide<Num<N, T>::L>(full(a), full(b)));
  else return trim<N>(integer_engine::wide<FACTORS>(full(a), full(b)));
}

// r += a * word. Returns the word above.
template <int N, int T> LIMBFUSE_INLINE u32 add_product(Num<N, T>& r, const Num<N, T>& a, u32 word) {
  constexpr int L = Num<N, T>::L;
  Sums<L> sums;
#pragma unroll
  for (int k = 0; k < L; k++) sums.at[0][k] = r.w[k];
  sums.add_row(a.w, word, 0);
  sums.merge(1, L);
#pragma unroll
  for (int k = 0; k < L; k++) r.w[k] = sums.at[0][k];
  return overflow(r, settle(r, sums.at[0][L]));
}

}  // namespace limbfuse::detail
