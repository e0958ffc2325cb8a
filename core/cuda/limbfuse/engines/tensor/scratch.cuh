// The shared memory in which a warp keeps the operands of the tensor engine.
#pragma once
#include "limbfuse/engines/tensor/operands.cuh"

// The most tiles in a factor. The runtime sets it for a kernel that should use the engine.
#if !defined(LIMBFUSE_TENSOR_TILES) || __CUDA_ARCH__ < 800
#undef LIMBFUSE_TENSOR_TILES
#define LIMBFUSE_TENSOR_TILES 0
#define LIMBFUSE_TENSOR_WARPS 1
#else
#define LIMBFUSE_TENSOR_WARPS (LIMBFUSE_BLOCK_SIZE / 32)
#endif

namespace limbfuse::detail::tensor_engine {

// All widths use the same bytes, so `layout` says whose zeros are in place.
template <int P> struct alignas(16) Scratch {
  u32 layout;
  // P if the layout is P's and the members from `modulus_words` on are ready.
  u32 modulus_layout;
  Reversed<P> left;
  Plain<P> right;
  // From index 4, after a zero.
  u32 modulus_words[32 * P + 4];
  Constant<P, Half::Low> inverse;
  Constant<P, Half::High> modulus;
  Plain<P, Half::High> quotient;

  LIMBFUSE_INLINE u32* modulus_start() { return modulus_words + 4; }
};

constexpr int SCRATCH_BYTES = SCRATCH_BYTES_A_TILE * LIMBFUSE_TENSOR_TILES + SCRATCH_FIXED_BYTES;

LIMBFUSE_INLINE void* warp_memory() {
  alignas(16) __shared__ u8 bytes[LIMBFUSE_TENSOR_WARPS * SCRATCH_BYTES];
  return bytes + threadIdx.x / 32 * SCRATCH_BYTES;
}

template <int P> LIMBFUSE_INLINE Scratch<P>& scratch() {
  static_assert(sizeof(Scratch<P>) <= SCRATCH_BYTES);
  return *static_cast<Scratch<P>*>(warp_memory());
}

// Every warp calls this first, since shared memory starts with any bytes.
template <int TILES = LIMBFUSE_TENSOR_TILES> LIMBFUSE_INLINE void start() {
  if constexpr (TILES > 0) {
    if (Warp::lane() == 0) scratch<TILES>().layout = scratch<TILES>().modulus_layout = 0;
    Warp::sync();
  }
}

// Lays the scratch out for P tiles, unless it already is.
template <int P> LIMBFUSE_INLINE Scratch<P>& claimed_scratch() {
  Scratch<P>& own = scratch<P>();
  if (own.layout != P) {
    Warp::sync();
    own.left.clear_ends(), own.right.clear_ends();
    if (Warp::lane() == 0) own.layout = P, own.modulus_layout = 0;
    Warp::sync();
  }
  return own;
}

}  // namespace limbfuse::detail::tensor_engine
