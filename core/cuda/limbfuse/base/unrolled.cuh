// Loops that templates unroll. The optimiser revisits the whole kernel for each `#pragma unroll`,
// so the operations that are always inlined use these.
#pragma once
#include "limbfuse/base/ptx.cuh"

namespace limbfuse::detail {

template <int... I> struct Indices {};

template <class Half, bool ODD> struct Doubled;
template <int... I> struct Doubled<Indices<I...>, false> {
  using Type = Indices<I..., int(sizeof...(I)) + I...>;
};
template <int... I> struct Doubled<Indices<I...>, true> {
  using Type = Indices<I..., int(sizeof...(I)) + I..., 2 * sizeof...(I)>;
};

// 0 to COUNT - 1. Doubling keeps the templates' depth, which compilers limit, logarithmic.
template <int COUNT> struct CountTo : Doubled<typename CountTo<COUNT / 2>::Type, COUNT % 2> {};
template <> struct CountTo<0> {
  using Type = Indices<>;
};

template <int... K, class F> LIMBFUSE_INLINE void visit_indices(Indices<K...>, F& visit) { (visit(K), ...); }

// Calls visit(0) to visit(COUNT - 1), in order.
template <int COUNT, class F> LIMBFUSE_INLINE void unrolled(F visit) { visit_indices(typename CountTo<COUNT>::Type{}, visit); }

}  // namespace limbfuse::detail
