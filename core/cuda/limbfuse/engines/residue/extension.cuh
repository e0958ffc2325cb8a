// Multiplies the bytes of a batch of numbers by a constant matrix, on the tensor cores.
//
// A lane's word of group g is its share of the instruction's first factor as it stands, and its sums are those of its
// own slots. So residues never leave their registers.
#pragma once
#include "limbfuse/engines/residue/feed.cuh"
#include "limbfuse/engines/residue/words.cuh"

namespace limbfuse::detail::residue_engine {

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

// sums = x times a chunk, for the 64 numbers of four warps: one `wgmma` for each step. The runtime writes these for both
// sizes of chunk, since an operand list cannot be a pack, and one statement for all steps compiles far sooner than one for each.
LIMBFUSE_WARPGROUP_PRODUCTS

// The groups that are taken before a change to the input counts.
constexpr int FIRST_TAKEN = groups_in(0);

template <class S, int FIRST, int COUNT, class Take> LIMBFUSE_INLINE void extend_chunk(Words& x, u32 address, Feed& feed, Take& take) {
  // In units of 16 bytes: the start, and the strides between tiles down a column and along a row.
  const u64 descriptor = address % 0x40000 / 16 | u64(TILE_BYTES / 16) << 16 | u64(HALF_BYTES / 16) << 32;
  u32 sums[8 * COUNT];
  warpgroup_product(sums, x, descriptor);
  feed.release();
#pragma unroll
  for (int k = 0; k < ROWS * COUNT; k++) {
    const u32* own = sums + 8 * (k / ROWS) + 2 * (k % ROWS);
    take(k % ROWS, FIRST + k / ROWS, S(own[0], own[1], own[4], own[5]));
  }
}

#else

constexpr int FIRST_TAKEN = 1;

template <class S, int FIRST, int COUNT, class Take> LIMBFUSE_INLINE void extend_chunk(Words& x, u32 address, Feed& feed, Take& take) {
  const u32 own_row = address + threadIdx.x % 16 * 16 + threadIdx.x / 16 % 2 * HALF_BYTES;
#pragma unroll
  for (int g = 0; g < COUNT; g++) {
    u32 low[4] = {}, high[4] = {};
#pragma unroll
    for (int step = 0; step < STEPS; step++) {
      // Past the last group the matrix is zero, so any words will do.
      const int even = 2 * step, odd = even + 1 < G ? even + 1 : even;
      const u32 factor[4] = {x[0][even], x[1][even], x[0][odd], x[1][odd]};
      u32 low_tiles[2], high_tiles[2];
      ptx::load_tiles(low_tiles, high_tiles, own_row + GROUP_BYTES * g + 2 * TILE_BYTES * step);
      ptx::mma_bytes(low, factor, low_tiles), ptx::mma_bytes(high, factor, high_tiles);
    }
    take(0, FIRST + g, S(low[0], low[1], high[0], high[1])), take(1, FIRST + g, S(low[2], low[3], high[2], high[3]));
  }
  feed.release();
}

#endif

// Calls take(row, group, S) with each sum of x times the feed's first or second matrix, by rising group.
template <class S, int AT = 0, class Take> LIMBFUSE_INLINE void extend(Words& x, Feed& feed, int matrix, Take take) {
  extend_chunk<S, first_group(AT), groups_in(AT)>(x, feed.acquire(matrix, AT), feed, take);
  if constexpr (AT + 1 < CHUNKS) extend<S, AT + 1>(x, feed, matrix, take);
}

}  // namespace limbfuse::detail::residue_engine
