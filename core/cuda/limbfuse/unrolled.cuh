// Loops that templates unroll. The optimiser revisits the whole kernel for each `#pragma unroll`,
// so the operations that are always inlined use these.
#pragma once
#include "limbfuse/ptx.cuh"

namespace limbfuse::detail {

template <int... I> struct Indices {};
template <int COUNT, int... I> struct CountTo : CountTo<COUNT - 1, COUNT - 1, I...> {};
template <int... I> struct CountTo<0, I...> {
  using Type = Indices<I...>;
};

template <int... K, class F> LIMBFUSE_INLINE void visit_indices(Indices<K...>, F& visit) { (visit(K), ...); }

// Calls visit(0) to visit(COUNT - 1), in order.
template <int COUNT, class F> LIMBFUSE_INLINE void unrolled(F visit) { visit_indices(typename CountTo<COUNT>::Type{}, visit); }

}  // namespace limbfuse::detail
