// Keeps compile time bounded: large bodies go out of line when a kernel has many of them.
#pragma once
#include "limbfuse/ptx.cuh"

// How many products, and how many divisions, powers and inverses, the kernel's code holds.
#ifndef LIMBFUSE_PRODUCT_SITES
#define LIMBFUSE_PRODUCT_SITES 1
#endif
#ifndef LIMBFUSE_LOOP_SITES
#define LIMBFUSE_LOOP_SITES 1
#endif

namespace limbfuse::detail {

// Each operation has one closure type, so all its uses share one copy.
template <class F> __device__ __noinline__ auto out_of_line(F body) { return body(); }

template <bool INLINE, class F> LIMBFUSE_INLINE auto inline_if(F body) {
  if constexpr (INLINE) return body();
  else return out_of_line(body);
}

// Compile time grows with the square of the rows and lane exchanges that are inlined into one function.
template <class U, class F> LIMBFUSE_INLINE auto as_product(F body) {
  constexpr int SIZE = 8 * U::Limbs::L + 4 * U::LANES + 8;
  return inline_if<(LIMBFUSE_PRODUCT_SITES <= 1 || LIMBFUSE_PRODUCT_SITES * SIZE <= 600)>(body);
}

template <class F> LIMBFUSE_INLINE auto as_loop(F body) { return inline_if<(LIMBFUSE_LOOP_SITES <= 1)>(body); }

}  // namespace limbfuse::detail
