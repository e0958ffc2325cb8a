// Tuples and arrays, and their layout in memory, which is that of C and of `#[repr(C)]`.
#pragma once
#include "limbfuse/base/shared_constants.cuh"
#include "limbfuse/base/unrolled.cuh"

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

// The registers that a lane's share of a value would take.
template <class T, Kind = Layout<T>::KIND> constexpr u64 REGISTERS = (sizeof(T) + 3) / 4;
template <class T> constexpr u64 REGISTERS<T, Kind::Tuple> = T::LANE_REGISTERS;
template <class T> constexpr u64 REGISTERS<T, Kind::Array> = T::LANE_REGISTERS;

// A value that would take more lives in local memory.
constexpr u64 MOST_REGISTERS = 256;

__device__ constexpr u64 round_up(u64 value, u64 step) { return (value + step - 1) / step * step; }

// Where each of COUNT parts starts. One past the last part is the size.
template <int COUNT> struct Placement {
  u64 offsets[COUNT + 1], alignment;
  u64 registers;
};

template <class... Ts> __device__ constexpr Placement<sizeof...(Ts)> place_parts() {
  constexpr int COUNT = sizeof...(Ts);
  const u64 sizes[] = {Layout<Ts>::SIZE..., 0}, alignments[] = {Layout<Ts>::ALIGN..., 1}, registers[] = {REGISTERS<Ts>..., 0};
  Placement<COUNT> placed = {{}, 1, 0};
  u64 end = 0;
  for (int k = 0; k != COUNT; k++) {
    placed.offsets[k] = round_up(end, alignments[k]), end = placed.offsets[k] + sizes[k];
    if (alignments[k] > placed.alignment) placed.alignment = alignments[k];
    placed.registers += registers[k];
  }
  placed.offsets[COUNT] = round_up(end, placed.alignment);
  return placed;
}

template <class... Ts> constexpr Placement<sizeof...(Ts)> PLACEMENT = place_parts<Ts...>();

// The compiler returns a trivial type word by word, which for a large one takes seconds, spills, and doubles the
// stack frame. With a destructor it returns through an address. Only generated kernels derive from this, so that
// hand-written code keeps trivial types that braces initialise. `Self` lets nested values' bases share an address.
template <class Self, bool LARGE> struct Returned {};
template <class Self> struct Returned<Self, true> {
  LIMBFUSE_INLINE ~Returned() {}
};

// Evaluates a pack in order. A fold would nest as deeply as the pack is long.
using InOrder = int[];

// The optimiser compares each plain store to an array in memory with every other, and leaves volatile ones alone.
template <bool IN_MEMORY, class T> LIMBFUSE_INLINE void set_element(T& place, const T& value) {
  if constexpr (IN_MEMORY && Layout<T>::KIND == Kind::Scalar) const_cast<volatile T&>(place) = value;
  else if constexpr (IN_MEMORY && Layout<T>::KIND == Kind::Number)
    unrolled<T::Limbs::L>([&](int k) { const_cast<volatile u32&>(place.limbs.w[k]) = value.limbs.w[k]; });
  else place = value;
}

template <int I, class T> struct Part {
  T value;
};
template <int I, class T> __device__ T part_type(const Part<I, T>*);

template <class Order, class... Ts> struct Parts;
template <int... I, class... Ts> struct Parts<Indices<I...>, Ts...> : Part<I, Ts>... {
  static constexpr Kind KIND = Kind::Tuple;
  static constexpr Placement<sizeof...(Ts)> PLACED = PLACEMENT<Ts...>;
  static constexpr u64 SIZE = PLACED.offsets[sizeof...(Ts)], ALIGN = PLACED.alignment, LANE_REGISTERS = PLACED.registers;
  template <int AT> static constexpr u64 OFFSET = PLACED.offsets[AT];

  LIMBFUSE_INLINE void set(const Ts&... values) { (void)InOrder{(static_cast<Part<I, Ts>*>(this)->value = values, 0)..., 0}; }
};

}  // namespace detail

template <class... Ts>
struct Tuple : detail::Parts<typename detail::CountTo<sizeof...(Ts)>::Type, Ts...>
#ifdef LIMBFUSE_GENERATED
    , detail::Returned<Tuple<Ts...>, (detail::PLACEMENT<Ts...>.registers > detail::MOST_REGISTERS)>
#endif
{};

template <int I, class T> LIMBFUSE_INLINE T& part(detail::Part<I, T>& tuple) { return tuple.value; }
template <int I, class T> LIMBFUSE_INLINE const T& part(const detail::Part<I, T>& tuple) { return tuple.value; }

template <class T, u64 COUNT>
struct Array
#ifdef LIMBFUSE_GENERATED
    // Private, so that `{}` is not aggregate initialisation: NVRTC 13 aborts on that where elements have destructors.
    : private detail::Returned<Array<T, COUNT>, (COUNT * detail::REGISTERS<T> > detail::MOST_REGISTERS)>
#endif
{
  using Element = T;
  static constexpr detail::Kind KIND = detail::Kind::Array;
  static constexpr u64 LENGTH = COUNT, SIZE = COUNT * detail::Layout<T>::SIZE, ALIGN = detail::Layout<T>::ALIGN;
  static constexpr u64 LANE_REGISTERS = COUNT * detail::REGISTERS<T>;
  // An array that can stay in registers is unrolled, so that it does.
  static constexpr int UNROLL = LANE_REGISTERS > 0 && LANE_REGISTERS <= detail::MOST_REGISTERS ? COUNT : 1;
  T at[COUNT ? COUNT : 1];

  template <class F> static LIMBFUSE_INLINE void each(F visit) {
#pragma unroll UNROLL
    for (int k = 0; k < int(COUNT); k++) visit(k);
  }
  template <class... Ts> LIMBFUSE_INLINE void set(const Ts&... values) {
    set_at(typename detail::CountTo<sizeof...(Ts)>::Type{}, values...);
  }
  template <int... K, class... Ts> LIMBFUSE_INLINE void set_at(detail::Indices<K...>, const Ts&... values) {
    (void)detail::InOrder{(detail::set_element<(LANE_REGISTERS > detail::MOST_REGISTERS)>(at[K], values), 0)..., 0};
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

// Visits the matching children of several tuples or arrays of type T. A tuple of somewhat more than the registers hold
// may have few parts in use, so it counts as IN_MEMORY only well above that.
// Visitors are structs: NVRTC takes a generic lambda for host code.
template <class T, bool IN_MEMORY = (REGISTERS<T> > (T::KIND == Kind::Tuple ? 4 : 1) * MOST_REGISTERS), class F, class... Ws>
LIMBFUSE_INLINE void zip(F&& visit, Ws&&... wholes);

// No number has more.
constexpr u64 MOST_LEAF_REGISTERS = MAX_LANE_BITS / 32;

template <class T, class F, class... Ws> __device__ __noinline__ void zip_out_of_line(F& visit, Ws&... wholes) { zip<T, true>(visit, wholes...); }

// In memory, large parts of one type share their code, so that nesting cannot multiply it.
template <bool IN_MEMORY, class T, class F, class... Ws> LIMBFUSE_INLINE void visit_part(F& visit, Ws&&... parts) {
  if constexpr (IN_MEMORY && REGISTERS<T> > MOST_LEAF_REGISTERS) zip_out_of_line<T>(visit, parts...);
  else visit(parts...);
}

// No template is made for each part, and none searches the bases: either would take time quadratic in the parts.
template <bool IN_MEMORY, int... I, class... Ts, class F, class A, class B>
LIMBFUSE_INLINE void visit_parts(const Parts<Indices<I...>, Ts...>*, F& visit, A& a, B& b) {
  (void)InOrder{(detail::visit_part<IN_MEMORY, Ts>(visit, a.*&Part<I, Ts>::value, b.*&Part<I, Ts>::value), 0)..., 0};
}
template <bool IN_MEMORY, int... I, class... Ts, class F, class A, class B>
LIMBFUSE_INLINE void visit_parts(const Parts<Indices<I...>, Ts...>*, F& visit, A& a, B& b, B& c) {
  (void)InOrder{(detail::visit_part<IN_MEMORY, Ts>(visit, a.*&Part<I, Ts>::value, b.*&Part<I, Ts>::value, c.*&Part<I, Ts>::value), 0)..., 0};
}

template <class T, bool IN_MEMORY, class F, class... Ws> LIMBFUSE_INLINE void zip(F&& visit, Ws&&... wholes) {
  if constexpr (T::KIND == Kind::Tuple) visit_parts<IN_MEMORY>((T*)nullptr, visit, wholes...);
  else {
    constexpr int UNROLL = IN_MEMORY ? 1 : T::UNROLL;
#pragma unroll UNROLL
    for (int k = 0; k < int(T::LENGTH); k++) {
      if constexpr (IN_MEMORY && REGISTERS<typename T::Element> > MOST_LEAF_REGISTERS) zip<typename T::Element, true>(visit, element(wholes, k)...);
      else visit(element(wholes, k)...);
    }
  }
}

struct Chooser {
  bool first;

  template <class T> LIMBFUSE_INLINE void operator()(T& chosen, const T& a, const T& b) const {
    if constexpr (Layout<T>::KIND == Kind::Scalar) chosen = LIMBFUSE_CHOICE(first, a, b);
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
