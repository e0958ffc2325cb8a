// Keeps compile time bounded: large bodies go out of line when a kernel has many of them.
#pragma once
#include "limbfuse/base/ptx.cuh"

// The compiler sets these for a kernel that has several products, or several divisions, powers and inverses.
#ifndef LIMBFUSE_LARGEST_INLINE_PRODUCT
#define LIMBFUSE_LARGEST_INLINE_PRODUCT 0x7fffffff
#endif
#ifndef LIMBFUSE_INLINE_LOOPS
#define LIMBFUSE_INLINE_LOOPS true
#endif

namespace limbfuse::detail {

// Each operation has one closure type, so all its uses share one copy.
template <class F> __device__ __noinline__ auto out_of_line(F body) { return body(); }

template <bool INLINE, class F> LIMBFUSE_INLINE auto inline_if(F body) {
  if constexpr (INLINE) return body();
  else return out_of_line(body);
}

// A product's size is its rows and lane exchanges, which only the lanes of a loaded kernel fix.
template <class U, class F> LIMBFUSE_INLINE auto as_product(F body) {
  constexpr int SIZE = 8 * U::Limbs::L + 4 * U::LANES + 8;
  return inline_if<(SIZE <= LIMBFUSE_LARGEST_INLINE_PRODUCT)>(body);
}

template <class F> LIMBFUSE_INLINE auto as_loop(F body) { return inline_if<LIMBFUSE_INLINE_LOOPS>(body); }

}  // namespace limbfuse::detail
