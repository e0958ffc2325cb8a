// Sub-slices. One of memory is a table, and one of a thread's own array points into that.
#pragma once
#include "limbfuse/memory.cuh"

namespace limbfuse::detail {

template <class T> struct Span {
  T* first;
  u64 count;
};

// The call that it is lent to says whether it may be written.
template <class T> LIMBFUSE_INLINE T& element(Span<T> span, u64 index) { return span.first[index]; }
template <class T> LIMBFUSE_INLINE u64 length(Span<T> span) { return span.count; }

template <class T> LIMBFUSE_INLINE Span<T> starting_at(const T& first, u64 count) { return {const_cast<T*>(&first), count}; }
template <class T, int LANES, u64 ALIGN> LIMBFUSE_INLINE auto starting_at(Stored<T, LANES, ALIGN> first, u64 count) {
  return Table<T, LANES, ALIGN>{first.address, count};
}

template <class Whole> LIMBFUSE_INLINE auto sub_slice(const Whole& whole, u64 start, u64 count) { return starting_at(element(whole, start), count); }

}  // namespace limbfuse::detail
