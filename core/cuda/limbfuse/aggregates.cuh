// Tuples and arrays, and their layout in memory, which is that of C and of `#[repr(C)]`.
#pragma once
#include "limbfuse/unrolled.cuh"

namespace limbfuse {
namespace detail {

enum class Kind { Scalar, Number, Tuple, Array };

// How a type lies in memory. In registers a lane holds only its share of each number.
template <class T, class = void> struct Layout {
  static constexpr Kind KIND = Kind::Scalar;
  static constexpr u64 SIZE = sizeof(T), ALIGN = sizeof(T);
};
template <class T> struct Layout<T, decltype(void(T::KIND))> {
  static constexpr Kind KIND = T::KIND;
  static constexpr u64 SIZE = T::SIZE, ALIGN = T::ALIGN;
};

__device__ constexpr u64 round_up(u64 value, u64 step) { return (value + step - 1) / step * step; }

template <class... Ts> __device__ constexpr u64 largest_alignment() {
  u64 largest = 1;
  ((largest = Layout<Ts>::ALIGN > largest ? Layout<Ts>::ALIGN : largest), ...);
  return largest;
}

// Where part `index` starts. One past the last part is the size.
template <class... Ts> __device__ constexpr u64 part_offset(int index) {
  const u64 sizes[] = {Layout<Ts>::SIZE..., 0}, alignments[] = {Layout<Ts>::ALIGN..., largest_alignment<Ts...>()};
  u64 offset = 0;
  for (int k = 0; k < index; k++) offset = round_up(offset + sizes[k], alignments[k + 1]);
  return offset;
}

template <int I, class T> struct Part {
  T value;
};
template <int I, class T> __device__ T part_type(const Part<I, T>*);

template <class Order, class... Ts> struct Parts;
template <int... I, class... Ts> struct Parts<Indices<I...>, Ts...> : Part<I, Ts>... {
  static constexpr Kind KIND = Kind::Tuple;
  static constexpr u64 SIZE = part_offset<Ts...>(sizeof...(Ts)), ALIGN = largest_alignment<Ts...>();
  template <int AT> static constexpr u64 OFFSET = part_offset<Ts...>(AT);

  LIMBFUSE_INLINE void set(const Ts&... values) { ((Part<I, Ts>::value = values), ...); }
};

}  // namespace detail

template <class... Ts> struct Tuple : detail::Parts<typename detail::CountTo<sizeof...(Ts)>::Type, Ts...> {};

template <int I, class T> LIMBFUSE_INLINE T& part(detail::Part<I, T>& tuple) { return tuple.value; }
template <int I, class T> LIMBFUSE_INLINE const T& part(const detail::Part<I, T>& tuple) { return tuple.value; }

template <class T, u64 COUNT> struct Array {
  using Element = T;
  static constexpr detail::Kind KIND = detail::Kind::Array;
  static constexpr u64 LENGTH = COUNT, SIZE = COUNT * detail::Layout<T>::SIZE, ALIGN = detail::Layout<T>::ALIGN;
  // An array of up to 1 KB a lane is unrolled, so that it can stay in registers.
  static constexpr int UNROLL = COUNT > 0 && COUNT * sizeof(T) <= 1024 ? COUNT : 1;
  T at[COUNT ? COUNT : 1];

  template <class F> static LIMBFUSE_INLINE void each(F visit) {
#pragma unroll UNROLL
    for (int k = 0; k < int(COUNT); k++) visit(k);
  }
  template <class... Ts> LIMBFUSE_INLINE void set(const Ts&... values) {
    [[maybe_unused]] int k = 0;
    ((at[k++] = values), ...);
  }
};

template <class T, u64 COUNT> LIMBFUSE_INLINE T& element(Array<T, COUNT>& array, u64 index) { return array.at[index]; }
template <class T, u64 COUNT> LIMBFUSE_INLINE const T& element(const Array<T, COUNT>& array, u64 index) { return array.at[index]; }
template <class T, u64 COUNT> LIMBFUSE_INLINE u64 length(const Array<T, COUNT>&) { return COUNT; }

// A tuple or an array of these parts.
template <class T, class... Ts> LIMBFUSE_INLINE T make(const Ts&... parts) {
  T whole = {};
  whole.set(parts...);
  return whole;
}

// Works in place: an array that is returned takes its size a second time. `value` lies outside the array.
template <class T, u64 COUNT> LIMBFUSE_INLINE void fill(Array<T, COUNT>& array, const typename Array<T, COUNT>::Element& value) {
  array.each([&](int k) { array.at[k] = value; });
}

template <class A> LIMBFUSE_INLINE A repeat(const typename A::Element& value) {
  A array;
  fill(array, value);
  return array;
}

namespace detail {

template <int I, class F, class... Ws> LIMBFUSE_INLINE void visit_part(F& visit, Ws&... wholes) { visit(part<I>(wholes)...); }

template <int... I, class... Ts, class F, class... Ws>
LIMBFUSE_INLINE void visit_parts(const Parts<Indices<I...>, Ts...>*, F& visit, Ws&... wholes) {
  (visit_part<I>(visit, wholes...), ...);
}

// Visits the matching children of several tuples or arrays of type T.
// Visitors are structs: NVRTC takes a generic lambda for host code.
template <class T, class F, class... Ws> LIMBFUSE_INLINE void zip(F&& visit, Ws&... wholes) {
  if constexpr (T::KIND == Kind::Tuple) visit_parts((T*)nullptr, visit, wholes...);
  else {
#pragma unroll T::UNROLL
    for (int k = 0; k < int(T::LENGTH); k++) visit(element(wholes, k)...);
  }
}

struct Chooser {
  bool first;

  template <class T> LIMBFUSE_INLINE void operator()(T& chosen, const T& a, const T& b) const {
    if constexpr (Layout<T>::KIND == Kind::Scalar) chosen = first ? a : b;
    else if constexpr (T::KIND == Kind::Number) chosen.limbs = choose(first, a.limbs, b.limbs);
    else zip<T>(*this, chosen, a, b);
  }
};

struct Comparer {
  bool same = true;

  template <class T> LIMBFUSE_INLINE void operator()(const T& a, const T& b) {
    if constexpr (Layout<T>::KIND == Kind::Scalar) same &= a == b;
    else if constexpr (T::KIND == Kind::Number) same &= a.limbs == b.limbs;
    else zip<T>(*this, a, b);
  }
};

}  // namespace detail

template <class T> LIMBFUSE_INLINE T select(bool first, const T& a, const T& b) {
  T chosen;
  detail::Chooser{first}(chosen, a, b);
  return chosen;
}

template <class T> LIMBFUSE_INLINE void swap_if(bool swaps, T& a, T& b) {
  const T old_a = a;
  a = select(swaps, b, a), b = select(swaps, old_a, b);
}

template <class T> LIMBFUSE_INLINE bool equal(const T& a, const T& b) {
  detail::Comparer comparer;
  comparer(a, b);
  return comparer.same;
}

}  // namespace limbfuse
