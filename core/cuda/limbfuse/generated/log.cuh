// What `println!` and the assertions show. A kernel only records the values, and the host makes the text.
//
// The log starts with the count of bytes that records have asked for. A record has its instance and the number of its
// text, and then the values. One that does not fit is lost.
#pragma once
#include "limbfuse/memory.cuh"

namespace limbfuse::detail {

template <int LANES, class T> __device__ __noinline__ Tuple<> record(char* log, u64 instance, u32 text, T values) {
  constexpr u64 BYTES = LOG_HEAD_BYTES + round_up(Layout<T>::SIZE, LOG_HEAD_BYTES);
  const bool leads = Group<LANES>::lane() == 0;
  const u64 asked = leads ? LOG_HEAD_BYTES + atomicAdd(reinterpret_cast<u64*>(log), BYTES) : 0;
  const u64 start = Group<LANES>::from(asked < LOG_BYTES ? asked : LOG_BYTES, 0);
  if (leads && start < LOG_BYTES) {
    u64* head = reinterpret_cast<u64*>(log + start);
    head[0] = instance, head[1] = text;
  }
  if (start + BYTES <= LOG_BYTES) write(Stored<T, LANES>{log + start + LOG_HEAD_BYTES}, values);
  return {};
}

}  // namespace limbfuse::detail
