// What instances share: atomics, a block's scratch and barriers, and the list of a filter's hits.
#pragma once
#include "limbfuse/memory.cuh"

namespace limbfuse::detail {

// One lane acts for its instance, and tells the others what it found.
template <int LANES, class F> LIMBFUSE_INLINE auto by_first_lane(F action) {
  using Lanes = Group<LANES>;
  decltype(action()) found = 0;
  if (Lanes::lane() == 0) found = action();
  if constexpr (sizeof(found) == sizeof(u32)) return Lanes::from(found, 0);
  else return u64(Lanes::from(found >> 32, 0)) << 32 | Lanes::from(found, 0);
}

namespace atomic {

#define LIMBFUSE_ATOMIC(name, action)                                                                             \
  template <class T, int LANES, u64 ALIGN, class... Ts> LIMBFUSE_INLINE T name(Stored<T, LANES, ALIGN> place, Ts... operands) { \
    return by_first_lane<LANES>([&]() -> T { return action(reinterpret_cast<T*>(place.address), operands...); });  \
  }
template <class T> LIMBFUSE_INLINE T latest(const volatile T* word) { return *word; }
LIMBFUSE_ATOMIC(load, latest)
LIMBFUSE_ATOMIC(swap, atomicExch)
LIMBFUSE_ATOMIC(fetch_add, atomicAdd)
LIMBFUSE_ATOMIC(fetch_min, atomicMin)
LIMBFUSE_ATOMIC(fetch_max, atomicMax)
LIMBFUSE_ATOMIC(compare_exchange, atomicCAS)
#undef LIMBFUSE_ATOMIC

}  // namespace atomic

LIMBFUSE_INLINE Tuple<> barrier() { return ptx::meet_block(), Tuple<>{}; }

template <class T> constexpr u64 SCRATCH_ROOM = round_up(Layout<T>::SIZE, BATCH_ALIGNMENT);

template <u64 BYTES> LIMBFUSE_INLINE void clear_scratch(char (&scratch)[BYTES]) {
  using Piece = Vector<BATCH_ALIGNMENT / 4>;
  for (u32 at = threadIdx.x; at < BYTES / sizeof(Piece); at += blockDim.x) reinterpret_cast<Piece*>(scratch)[at] = {};
}

// In no order. The host sorts them by position.
template <int LANES, class T> LIMBFUSE_INLINE void add_hit(char* values, u32* positions, u32* count, u32 position, const T& value) {
  const u32 slot = by_first_lane<LANES>([&] { return atomicAdd(count, 1u); });
  write(Stored<u32, LANES, 4>{reinterpret_cast<char*>(positions + slot)}, position);
  write(element(Table<T, LANES>{values}, slot), value);
}

}  // namespace limbfuse::detail
