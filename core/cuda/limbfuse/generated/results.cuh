// Stores a kernel's results.
//
// A thread that stores a wide value touches a cache line of its own with each instruction, and the
// rate of those requests, not the memory, becomes the limit. So a warp's values pass through shared memory.
#pragma once
#include "limbfuse/memory.cuh"

namespace limbfuse::detail {

// For each warp: 8 values of 256 bytes with their padding.
constexpr u32 STAGE_BYTES = 2304;
constexpr u32 MOST_STAGING_THREADS = 512;

template <int BLOCK_SIZE> LIMBFUSE_INLINE char* warp_stage() {
  alignas(16) __shared__ char bytes[BLOCK_SIZE / 32 * STAGE_BYTES];
  return bytes + threadIdx.x / 32 * STAGE_BYTES;
}

template <class T> struct Staging {
  static constexpr u32 SIZE = Layout<T>::SIZE, PIECE = aligned_after(16, SIZE), PIECES = SIZE / PIECE;
  // An odd number of pieces puts neighbouring lanes on different banks.
  static constexpr u32 STRIDE = (PIECES | 1) * PIECE;
  static constexpr u32 LANES_A_TURN = 32 * STRIDE <= STAGE_BYTES ? 32 : 16 * STRIDE <= STAGE_BYTES ? 16 : 8;
  static constexpr bool PAYS = PIECE >= 4 && PIECES > 2 && LANES_A_TURN * STRIDE <= STAGE_BYTES;
};

// Whether the 32 threads of this warp are 32 instances that all have results. Every instance must ask.
template <int LANES> LIMBFUSE_INLINE bool warp_succeeded(u64 position, u64 count, bool failed) {
  return LANES == 1 && (position | 31) < count && Group<32>::all(!failed);
}

template <int BLOCK_SIZE, class T, int LANES>
LIMBFUSE_INLINE void write_result(Table<T, LANES> results, u64 position, const T& value, bool whole_warp) {
  using S = Staging<T>;
  if constexpr (LANES == 1 && S::PAYS && BLOCK_SIZE <= MOST_STAGING_THREADS) {
    if (whole_warp) {
      using Piece = Vector<S::PIECE / 4>;
      constexpr u32 PIECES_A_TURN = S::LANES_A_TURN * S::PIECES;
      char* stage = warp_stage<BLOCK_SIZE>();
      const u32 lane = Group<32>::lane();
      Piece* target = reinterpret_cast<Piece*>(element(results, position - lane).address);
#pragma unroll 1
      for (u32 turn = 0; turn < 32 / S::LANES_A_TURN; turn++, target += PIECES_A_TURN) {
        if (lane / S::LANES_A_TURN == turn) write(Stored<T, 1, S::PIECE>{stage + lane % S::LANES_A_TURN * S::STRIDE}, value);
        Group<32>::sync();
#pragma unroll
        for (u32 first = 0; first < PIECES_A_TURN; first += 32) {
          const u32 piece = first + lane;
          if (piece < PIECES_A_TURN) target[piece] = reinterpret_cast<Piece*>(stage + piece / S::PIECES * S::STRIDE)[piece % S::PIECES];
        }
        Group<32>::sync();
      }
      return;
    }
  }
  write(element(results, position), value);
}

}  // namespace limbfuse::detail
