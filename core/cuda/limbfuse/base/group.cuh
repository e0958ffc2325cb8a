// The T neighbouring lanes of a warp that hold one number. They branch and exit together.
#pragma once
#include "limbfuse/base/ptx.cuh"

namespace limbfuse::detail {

template <int T> struct Group {
  static_assert(T >= 1 && T <= 32 && (T & (T - 1)) == 0, "a value has 1, 2, 4, 8, 16 or 32 lanes");
  static constexpr u32 LANE_BITS = 0xffffffffu >> (32 - T);

  static LIMBFUSE_INLINE u32 lane() { return threadIdx.x % T; }
  static LIMBFUSE_INLINE u32 first_lane() { return threadIdx.x % 32 / T * T; }
  static LIMBFUSE_INLINE u32 mask() { return LANE_BITS << first_lane(); }

  // The word of lane `source` mod T.
  static LIMBFUSE_INLINE u32 from(u32 word, u32 source) {
    if constexpr (T == 1) return word;
    else return __shfl_sync(mask(), word, source, T);
  }

  // The neighbour's word, or `edge` where there is no neighbour.
  static LIMBFUSE_INLINE u32 from_below(u32 word, u32 edge = 0) {
    if constexpr (T > 1) word = __shfl_up_sync(mask(), word, 1, T);
    return lane() == 0 ? edge : word;
  }
  static LIMBFUSE_INLINE u32 from_above(u32 word, u32 edge = 0) {
    if constexpr (T > 1) word = __shfl_down_sync(mask(), word, 1, T);
    return lane() == T - 1 ? edge : word;
  }

  // Bit i is lane i's vote.
  static LIMBFUSE_INLINE u32 ballot(bool vote) {
    if constexpr (T == 1) return vote;
    else return __ballot_sync(mask(), vote) >> first_lane() & LANE_BITS;
  }
  static LIMBFUSE_INLINE bool all(bool vote) { return ballot(!vote) == 0; }

  static LIMBFUSE_INLINE u32 sum(u32 word) {
#pragma unroll
    for (int distance = 1; distance < T; distance *= 2) word += from(word, lane() ^ distance);
    return word;
  }

  // Orders the group's memory accesses.
  static LIMBFUSE_INLINE void sync() {
    if constexpr (T > 1) __syncwarp(mask());
  }

  struct Carries {
    u32 into_lane, out_of_group;
  };

  // Ripples carries through the lanes with one addition. No lane both generates and propagates.
  static LIMBFUSE_INLINE Carries ripple(bool generates, bool propagates) {
    const u32 passing = ballot(propagates);
    const u64 arriving = (2ull * ballot(generates) + passing) ^ passing;
    return {u32(arriving) >> lane() & 1, u32(arriving >> T) & 1};
  }
};

}  // namespace limbfuse::detail
