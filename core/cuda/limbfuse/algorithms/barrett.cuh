// Barrett reduction: a division by two products.
#pragma once
#include "limbfuse/algorithms/divide.cuh"

namespace limbfuse::detail {

// floor((R^2 - 1) / n) - R, where R is 2^(32N) and n is m shifted until its top bit is set.
template <int N, int T> LIMBFUSE_INLINE Num<N, T> barrett_reciprocal(const Num<N, T>& m) {
  const Num<N, T> normalised = m << (32 * N - bit_length(m));
  return divide(Double<N, T>{flip(Num<N, T>{}), flip(normalised)}, normalised).quotient;
}

// Needs x.hi < m.
template <int N, int T>
LIMBFUSE_INLINE Num<N, T> barrett_reduce(Double<N, T> x, const Num<N, T>& m, const Num<N, T>& reciprocal) {
  const u32 shift = 32 * N - bit_length(m);
  Num<N, T> left = x.hi, right = reciprocal;
  if (shift) left = (x << shift).hi;
  // The quotient's estimate, then its product by m, through one copy of the product.
  Double<N, T> multiple;
#pragma unroll 1
  for (int pass = 0; pass < 2; pass++) {
    multiple = product(left, right);
    left = left + multiple.hi, right = m;
  }
  u32 above = word_at(x.hi, 0) - word_at(multiple.hi, 0) - subtract_from(x.lo, multiple.lo);
  // The estimate is short by at most 3.
#pragma unroll 1
  for (int correction = 0; correction < 3 && (above || !(x.lo < m)); correction++) above -= subtract_from(x.lo, m);
  return x.lo;
}

}  // namespace limbfuse::detail
