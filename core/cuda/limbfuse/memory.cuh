// Values in global memory, moved with the widest accesses that their alignment allows.
#pragma once
#include "limbfuse/aggregates.cuh"
#include "limbfuse/numbers/number.cuh"

namespace limbfuse {
namespace detail {

// What is left of an alignment after an offset.
__device__ constexpr u64 aligned_after(u64 alignment, u64 offset) { return (alignment | offset) & (0 - (alignment | offset)); }

// A T at an address that is a multiple of ALIGN, shared by a group of LANES lanes.
template <class T, int LANES, u64 ALIGN = BATCH_ALIGNMENT> struct Stored {
  char* address;
};

// A batch or a table. Its start is a multiple of ALIGN.
template <class T, int LANES, u64 ALIGN = BATCH_ALIGNMENT> struct Table {
  char* address;
  u64 count;
};

template <class T, int LANES, u64 ALIGN> LIMBFUSE_INLINE auto element(Table<T, LANES, ALIGN> table, u64 index) {
  return Stored<T, LANES, aligned_after(ALIGN, Layout<T>::SIZE)>{table.address + index * Layout<T>::SIZE};
}
template <class T, u64 COUNT, int LANES, u64 ALIGN>
LIMBFUSE_INLINE auto element(Stored<Array<T, COUNT>, LANES, ALIGN> array, u64 index) {
  return element(Table<T, LANES, ALIGN>{array.address, COUNT}, index);
}
template <class T, int LANES, u64 ALIGN> LIMBFUSE_INLINE u64 length(Table<T, LANES, ALIGN> table) { return table.count; }
template <class T, u64 COUNT, int LANES, u64 ALIGN> LIMBFUSE_INLINE u64 length(Stored<Array<T, COUNT>, LANES, ALIGN>) { return COUNT; }

template <class T, int LANES, u64 ALIGN, u64 OFFSET> LIMBFUSE_INLINE auto stored_after(char* address) {
  return Stored<T, LANES, aligned_after(ALIGN, OFFSET)>{address + OFFSET};
}

template <int I, class T, int LANES, u64 ALIGN> LIMBFUSE_INLINE auto part(Stored<T, LANES, ALIGN> tuple) {
  return stored_after<decltype(part_type<I>((T*)nullptr)), LANES, ALIGN, T::template OFFSET<I>>(tuple.address);
}

// As for two tuples in registers.
template <bool IN_MEMORY, int... I, class... Ts, class F, class T, int LANES, u64 ALIGN, class B>
LIMBFUSE_INLINE void visit_parts(const Parts<Indices<I...>, Ts...>*, F& visit, Stored<T, LANES, ALIGN>& a, B& b) {
  constexpr auto PLACED = PLACEMENT<Ts...>;
  (void)InOrder{(detail::visit_part<IN_MEMORY, Ts>(visit, stored_after<Ts, LANES, ALIGN, PLACED.offsets[I]>(a.address), b.*&Part<I, Ts>::value), 0)..., 0};
}

template <int WORDS> struct alignas(4 * WORDS) Vector {
  u32 w[WORDS];
};

// Moves a lane's limbs to or from memory.
template <bool STORES, u64 ALIGN, int N, int T> LIMBFUSE_INLINE void move_limbs(char* address, Num<N, T>& x) {
  constexpr int L = Num<N, T>::L, WORDS = aligned_after(ALIGN, 4 * (L | N)) / 4;
  const u32 first = Group<T>::lane() * L;
#pragma unroll
  for (int k = 0; k < L; k += WORDS) {
    Vector<WORDS>&target = *reinterpret_cast<Vector<WORDS>*>(address + 4 * (first + k)), vector = {};
    const bool inside = N == L * T || first + k < N;
    if (!STORES && inside) vector = target;
#pragma unroll
    for (int j = 0; j < WORDS; j++) STORES ? vector.w[j] = x.w[k + j] : x.w[k + j] = vector.w[j];
    if (STORES && inside) target = vector;
  }
}

struct Reader {
  template <class T, int LANES, u64 ALIGN> LIMBFUSE_INLINE void operator()(Stored<T, LANES, ALIGN> place, T& value) const {
    if constexpr (Layout<T>::KIND == Kind::Scalar) value = *reinterpret_cast<const T*>(place.address);
    else if constexpr (T::KIND == Kind::Number) move_limbs<false, ALIGN>(place.address, value.limbs);
    else zip<T>(*this, place, value);
  }
};

struct Writer {
  template <class T, int LANES, u64 ALIGN> LIMBFUSE_INLINE void operator()(Stored<T, LANES, ALIGN> place, const T& value) const {
    if constexpr (Layout<T>::KIND == Kind::Scalar) {
      if (Group<LANES>::lane() == 0) *reinterpret_cast<T*>(place.address) = value;
    } else if constexpr (T::KIND == Kind::Number) {
      auto limbs = value.limbs;
      move_limbs<true, ALIGN>(place.address, limbs);
    } else zip<T>(*this, place, value);
  }
};

template <class T> LIMBFUSE_INLINE const T& read(const T& value) { return value; }

template <class T, int LANES, u64 ALIGN> LIMBFUSE_INLINE T read(Stored<T, LANES, ALIGN> place) {
  T value;
  Reader{}(place, value);
  return value;
}

template <class T, int LANES, u64 ALIGN> LIMBFUSE_INLINE void write(Stored<T, LANES, ALIGN> place, const T& value) { Writer{}(place, value); }

template <class T> LIMBFUSE_INLINE void assign(T& place, const T& value) { place = value; }

// One lane writes a scalar that all of them read, so the group waits before and after.
template <class T, int LANES, u64 ALIGN> LIMBFUSE_INLINE void assign(Stored<T, LANES, ALIGN> place, const T& value) {
  Group<LANES>::sync();
  write(place, value);
  Group<LANES>::sync();
}

}  // namespace detail

// Value `index` of a batch of limbs. ALIGN is the batch's alignment: `cudaMalloc` gives more than 16.
template <class U, u64 ALIGN = 16> LIMBFUSE_INLINE U load(const u32* batch, u64 index) {
  return detail::read(element(detail::Table<U, U::LANES, ALIGN>{(char*)batch, 0}, index));
}
template <u64 ALIGN = 16, class U> LIMBFUSE_INLINE void store(u32* batch, u64 index, const U& value) {
  detail::write(element(detail::Table<U, U::LANES, ALIGN>{(char*)batch, 0}, index), value);
}

}  // namespace limbfuse
