// Brings a kernel's matrices to shared memory, where the tensor cores read them.
//
// Every warp of a block takes the same chunks, in order and round and round: `acquire` gives a chunk's address, and `release` ends its use.
#pragma once
#include "limbfuse/engines/residue/ptx.cuh"
#include "limbfuse/engines/residue/tables.cuh"

namespace limbfuse::detail::residue_engine {

// The first chunk is the short one, since it alone must correct for the overshoot by hand.
constexpr int CHUNKS = (G + CHUNK - 1) / CHUNK;
__device__ constexpr u32 first_group(u32 chunk) { return chunk ? G - (CHUNKS - chunk) * CHUNK : 0; }
__device__ constexpr u32 groups_in(u32 chunk) { return chunk ? CHUNK : first_group(1); }

template <class Shared> LIMBFUSE_INLINE Shared& shared_memory() {
  static_assert(sizeof(Shared) <= LIMBFUSE_SHARED_BYTES);
  extern __shared__ __align__(128) u8 limbfuse_shared[];
  return *reinterpret_cast<Shared*>(limbfuse_shared);
}

template <class T> LIMBFUSE_INLINE void copy_by_block(T& to, const T& from) {
#pragma unroll 8
  for (u32 piece = threadIdx.x; piece < sizeof(T) / 16; piece += THREADS) ((uint4*)&to)[piece] = ((const uint4*)&from)[piece];
}

LIMBFUSE_INLINE void share_with_block() {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  ptx::publish_shared();
#endif
  __syncthreads();
}

#if LIMBFUSE_RESIDUE_RING == 0

// The matrices fit, and stay.
struct Feed {
  struct Shared {
    Matrix matrices[2];
    Primes primes;
  };
  Shared& shared = shared_memory<Shared>();

  LIMBFUSE_INLINE Feed(const Matrix& first, const Matrix& second, const Primes& primes) {
    copy_by_block(shared.matrices[0], first), copy_by_block(shared.matrices[1], second), copy_by_block(shared.primes, primes);
    share_with_block();
  }
  LIMBFUSE_INLINE u32 acquire(int matrix, int chunk) { return ptx::shared_address(shared.matrices[matrix].at[first_group(chunk)]); }
  LIMBFUSE_INLINE void release() {}
  LIMBFUSE_INLINE void finish() {}
};

#else

// The matrices pass through a ring, AHEAD chunks before their use.
struct Feed {
  struct Shared {
    u8 ring[RING][CHUNK * GROUP_BYTES];
    Primes primes;
    u64 is_full[RING], is_free[RING];
  };
  Shared& shared = shared_memory<Shared>();
  const Matrix &first, &second;
  // So that a chunk always has the same place, whose address is then a constant.
  static_assert((RING & (RING - 1)) == 0 && 2 * CHUNKS % RING == 0);

  // A position counts the chunks of the first matrix, then of the second, then of the first again.
  LIMBFUSE_INLINE const u8* source(int position) const { return (const u8*)(position / CHUNKS % 2 ? second : first).at[first_group(position % CHUNKS)]; }
  LIMBFUSE_INLINE u32 place(int position) const { return ptx::shared_address(shared.ring[position % RING]); }
  static LIMBFUSE_INLINE u32 bytes(int position) { return groups_in(position % CHUNKS) * GROUP_BYTES; }

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  // One thread orders bulk copies. The spare place lets one warpgroup multiply words while another multiplies matrices.
  static constexpr int AHEAD = RING - 2;
  // Counts chunks, and may wrap.
  u32 turn = 0;
  const u32 warp = __reduce_max_sync(~0u, threadIdx.x / 32);

  LIMBFUSE_INLINE Feed(const Matrix& first, const Matrix& second, const Primes& primes) : first(first), second(second) {
    copy_by_block(shared.primes, primes);
    if (threadIdx.x < RING) ptx::barrier_init(shared.is_full[threadIdx.x], 1), ptx::barrier_init(shared.is_free[threadIdx.x], THREADS / 32);
    share_with_block();
    unrolled<AHEAD>([&](int early) { request(early, early); });
  }
  // The phase before a new barrier's first counts as over.
  LIMBFUSE_INLINE void request(u32 later, int position) {
    if (warp > 0) return;
    ptx::barrier_await(shared.is_free[position % RING], later / RING + 1);
    ptx::copy_bulk_if(threadIdx.x == 0, place(position), source(position), bytes(position), shared.is_full[position % RING]);
  }
  LIMBFUSE_INLINE u32 acquire(int matrix, int chunk) {
    const int position = matrix * CHUNKS + chunk;
    request(turn + AHEAD, position + AHEAD);
    ptx::barrier_await(shared.is_full[position % RING], turn / RING);
    return place(position);
  }
  LIMBFUSE_INLINE void release() {
    ptx::barrier_arrive_if(threadIdx.x % 32 == 0, shared.is_free[turn % RING]);
    turn++;
  }
  // No copy may outlive the block.
  LIMBFUSE_INLINE void finish() {
    unrolled<AHEAD>([&](int early) { ptx::barrier_await(shared.is_full[(turn + early) % RING], (turn + early) / RING); });
  }
#else
  // All threads copy. Once they have met, none reads the chunk before, so its place is free.
  static constexpr int AHEAD = RING - 1;

  LIMBFUSE_INLINE Feed(const Matrix& first, const Matrix& second, const Primes& primes) : first(first), second(second) {
    copy_by_block(shared.primes, primes);
    share_with_block();
    unrolled<AHEAD>([&](int early) { request(early); });
  }
  LIMBFUSE_INLINE void request(int position) {
#pragma unroll 1
    for (u32 offset = 16 * threadIdx.x; offset < bytes(position); offset += 16 * THREADS) ptx::copy_16_bytes(place(position) + offset, source(position) + offset);
    ptx::commit_copies();
  }
  LIMBFUSE_INLINE u32 acquire(int matrix, int chunk) {
    ptx::await_copies<AHEAD - 1>();
    __syncthreads();
    request(matrix * CHUNKS + chunk + AHEAD);
    return place(matrix * CHUNKS + chunk);
  }
  LIMBFUSE_INLINE void release() {}
  LIMBFUSE_INLINE void finish() { ptx::await_copies<0>(); }
#endif
};

#endif

}  // namespace limbfuse::detail::residue_engine
