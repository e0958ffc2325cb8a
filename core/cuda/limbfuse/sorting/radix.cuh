// One pass of a stable radix sort of 32-bit keys, from the lowest digit, in three launches: count each tile's digits,
// sum those counts, and move each tile's keys. See Satish, Harris and Garland, "Designing efficient sorting algorithms
// for manycore GPUs" (2009).
#pragma once
#include "limbfuse/base/group.cuh"
#include "limbfuse/base/shared_constants.cuh"

namespace limbfuse::detail::sorting {

using Warp = Group<32>;
constexpr u32 DIGITS = 1 << SORT_DIGIT_BITS, WARPS = SORT_THREADS / 32, HELD = SORT_KEYS_A_THREAD, TILE = SORT_THREADS * HELD;

// As in `runtime/src/cuda/sorter.rs`.
struct Round {
  // Without values, each key takes its position along.
  const u32 *keys, *values;
  u32 *sorted_keys, *sorted_values;
  // The total of each digit, then for each digit a row with a count for each tile.
  u32* counts;
  u64 count, shift;

  LIMBFUSE_INLINE u32 tiles() const { return (count + TILE - 1) / TILE; }
  LIMBFUSE_INLINE u32* row(u32 digit) const { return counts + DIGITS + u64(digit) * tiles(); }
  LIMBFUSE_INLINE u32 digit(u32 key) const { return key >> u32(shift) & (DIGITS - 1); }
  LIMBFUSE_INLINE u64 tile_start() const { return u64(blockIdx.x) * TILE; }
  LIMBFUSE_INLINE u32 tile_len() const { return count - tile_start() < TILE ? count - tile_start() : TILE; }
};

// The sum of the words of the block's lower threads. Every thread calls it.
LIMBFUSE_INLINE u32 sum_before(u32 word) {
  __shared__ u32 of_warps[WARPS];
  u32 sum = word;
#pragma unroll
  for (u32 distance = 1; distance < 32; distance *= 2) {
    const u32 lower = Warp::from(sum, Warp::lane() - distance);
    if (Warp::lane() >= distance) sum += lower;
  }
  __syncthreads();
  if (Warp::lane() == 31) of_warps[threadIdx.x / 32] = sum;
  __syncthreads();
  return sum - word + Warp::sum(Warp::lane() < threadIdx.x / 32 ? of_warps[Warp::lane()] : 0);
}

// A block for each tile.
LIMBFUSE_INLINE void count_digits(const Round& round) {
  __shared__ u32 counts[DIGITS];
  const u32 *keys = round.keys + round.tile_start(), len = round.tile_len();
  u32 held[HELD];
#pragma unroll
  for (u32 k = 0; k < HELD; k++) held[k] = k * SORT_THREADS + threadIdx.x < len ? keys[k * SORT_THREADS + threadIdx.x] : 0;
  if (threadIdx.x < DIGITS) counts[threadIdx.x] = 0;
  __syncthreads();
#pragma unroll
  for (u32 k = 0; k < HELD; k++)
    if (k * SORT_THREADS + threadIdx.x < len) atomicAdd(&counts[round.digit(held[k])], 1u);
  __syncthreads();
  if (threadIdx.x < DIGITS) round.row(threadIdx.x)[blockIdx.x] = counts[threadIdx.x];
}

// A block for each digit. It replaces each count in the row by the sum of those before it.
LIMBFUSE_INLINE void sum_counts(const Round& round) {
  u32* row = round.row(blockIdx.x);
  const u32 share = (round.tiles() + SORT_THREADS - 1) / SORT_THREADS, first = threadIdx.x * share;
  const u32 end = first + share < round.tiles() ? first + share : round.tiles();
  u32 own = 0;
  for (u32 tile = first; tile < end; tile++) own += row[tile];
  u32 sum = sum_before(own);
  for (u32 tile = first; tile < end; tile++) {
    const u32 count = row[tile];
    row[tile] = sum, sum += count;
  }
  if (threadIdx.x == SORT_THREADS - 1) round.counts[blockIdx.x] = sum;
}

// The lanes that have the same digit.
LIMBFUSE_INLINE u32 peers_of(u32 digit) {
  u32 peers = ~0u;
#pragma unroll
  for (u32 bit = 0; bit < SORT_DIGIT_BITS; bit++) {
    const bool is_set = digit >> bit & 1;
    const u32 votes = __ballot_sync(~0u, is_set);
    peers &= is_set ? votes : ~votes;
  }
  return peers;
}

// A block for each tile. It sorts the tile in shared memory first, so that the keys of one digit are stored together.
LIMBFUSE_INLINE void move_keys(const Round& round) {
  // For each warp, its count of each digit, and later where in the sorted tile its first such key goes.
  __shared__ u32 of_warps[WARPS][DIGITS];
  // What takes a place in the sorted tile to one in the whole.
  __shared__ u32 offsets[DIGITS];
  __shared__ u32 tile[TILE];
  u32* const of_warp = of_warps[threadIdx.x / 32];
  // A warp has neighbouring keys, and takes 32 of them at a time. Those past the end sort last.
  const u32 len = round.tile_len(), first = threadIdx.x / 32 * 32 * HELD + Warp::lane();
  u32 held[HELD], places[HELD];
#pragma unroll
  for (u32 k = 0; k < HELD; k++) held[k] = first + 32 * k < len ? round.keys[round.tile_start() + first + 32 * k] : ~0u;
  const bool has_digit = threadIdx.x < DIGITS;
  const u32 in_all = has_digit ? round.counts[threadIdx.x] : 0, in_earlier_tiles = has_digit ? round.row(threadIdx.x)[blockIdx.x] : 0;
#pragma unroll
  for (u32 digit = 0; digit < DIGITS; digit += 32) of_warp[digit + Warp::lane()] = 0;
  Warp::sync();
#pragma unroll
  for (u32 k = 0; k < HELD; k++) {
    const u32 digit = round.digit(held[k]), peers = peers_of(digit), leader = 31 - __clz(peers);
    const u32 lower_peers = __popc(peers & ((1u << Warp::lane()) - 1));
    u32 earlier = 0;
    if (Warp::lane() == leader) earlier = atomicAdd(&of_warp[digit], lower_peers + 1);
    places[k] = Warp::from(earlier, leader) + lower_peers;
  }
  __syncthreads();

  u32 in_tile = 0;
  if (has_digit)
    for (u32 warp = 0; warp < WARPS; warp++) in_tile += of_warps[warp][threadIdx.x];
  const u32 start_in_all = sum_before(in_all), start_in_tile = sum_before(in_tile);
  if (has_digit) {
    offsets[threadIdx.x] = start_in_all + in_earlier_tiles - start_in_tile;
    for (u32 warp = 0, place = start_in_tile; warp < WARPS; warp++) {
      const u32 count = of_warps[warp][threadIdx.x];
      of_warps[warp][threadIdx.x] = place, place += count;
    }
  }
  __syncthreads();
#pragma unroll
  for (u32 k = 0; k < HELD; k++) places[k] += of_warp[round.digit(held[k])], tile[places[k]] = held[k];
#pragma unroll
  for (u32 k = 0; k < HELD; k++) {
    const u64 position = round.tile_start() + first + 32 * k;
    held[k] = round.values && first + 32 * k < len ? round.values[position] : position;
  }
  __syncthreads();
  u32 targets[HELD];
#pragma unroll
  for (u32 k = 0; k < HELD; k++) {
    const u32 place = k * SORT_THREADS + threadIdx.x, key = tile[place];
    targets[k] = offsets[round.digit(key)] + place;
    if (place < len) round.sorted_keys[targets[k]] = key;
  }
  __syncthreads();
#pragma unroll
  for (u32 k = 0; k < HELD; k++) tile[places[k]] = held[k];
  __syncthreads();
#pragma unroll
  for (u32 k = 0; k < HELD; k++)
    if (k * SORT_THREADS + threadIdx.x < len) round.sorted_values[targets[k]] = tile[k * SORT_THREADS + threadIdx.x];
}

}  // namespace limbfuse::detail::sorting
