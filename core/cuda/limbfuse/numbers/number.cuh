// A number spread over a lane group: making, reading, adding and comparing.
#pragma once
#include "limbfuse/base/chains.cuh"
#include "limbfuse/base/group.cuh"

namespace limbfuse::detail {

// N limbs on T lanes. Lane j holds limbs j * L to j * L + L - 1. Limbs from N up are zero.
template <int N, int T> struct Num {
  static constexpr int L = (N + T - 1) / T;
  static constexpr int PADDING = L * T - N;
  u32 w[L];
};

// The same registers, with the padding counted as limbs.
template <int N, int T> using Full = Num<Num<N, T>::L * T, T>;

template <int N, int T> struct Double {
  Num<N, T> lo, hi;
};

template <int N, int T> LIMBFUSE_INLINE Full<N, T> full(const Num<N, T>& x) {
  Full<N, T> r;
  unrolled<Num<N, T>::L>([&](int k) { r.w[k] = x.w[k]; });
  return r;
}

// The low N limbs of a number that has as many limbs a lane.
template <int N, int C, int T> LIMBFUSE_INLINE Num<N, T> trim(const Num<C, T>& x) {
  Num<N, T> r;
  static_assert(r.L == Num<C, T>::L);
  unrolled<Num<N, T>::L>([&](int k) { r.w[k] = r.PADDING == 0 || Group<T>::lane() * r.L + k < N ? x.w[k] : 0; });
  return r;
}

template <int N, int T> LIMBFUSE_INLINE Num<N, T> choose(bool first, const Num<N, T>& a, const Num<N, T>& b) {
  Num<N, T> r;
  unrolled<Num<N, T>::L>([&](int k) { r.w[k] = LIMBFUSE_CHOICE(first, a.w[k], b.w[k]); });
  return r;
}

// Limb `index`, or 0 past the top. A scan keeps the number in registers.
template <int N, int T> LIMBFUSE_INLINE u32 word_at(const Num<N, T>& x, u32 index) {
  u32 word = 0;
  unrolled<Num<N, T>::L>([&](int k) { word |= index % x.L == k ? x.w[k] : 0; });
  word = Group<T>::from(word, index / x.L);
  return index < N ? word : 0;
}

template <int N, int T> LIMBFUSE_INLINE Num<N, T> with_word(Num<N, T> x, u32 index, u32 word) {
  unrolled<Num<N, T>::L>([&](int k) { x.w[k] = index < N && Group<T>::lane() * x.L + k == index ? word : x.w[k]; });
  return x;
}

template <int N, int T> LIMBFUSE_INLINE Num<N, T> small(u64 value) {
  return with_word(with_word(Num<N, T>{}, 0, u32(value)), 1, u32(value >> 32));
}

template <int N, int T> LIMBFUSE_INLINE bool is_zero(const Num<N, T>& x) { return Group<T>::all(all_words_are(x.w, 0)); }
template <int N, int T> LIMBFUSE_INLINE bool is_odd(const Num<N, T>& x) { return word_at(x, 0) & 1; }

// Applies a function of two words to every limb.
template <int N, int T, class F> LIMBFUSE_INLINE Num<N, T> limbwise(Num<N, T> a, const Num<N, T>& b, F function) {
  unrolled<Num<N, T>::L>([&](int k) { a.w[k] = function(a.w[k], b.w[k]); });
  return a;
}

template <int N, int T> LIMBFUSE_INLINE Num<N, T> operator|(const Num<N, T>& a, const Num<N, T>& b) {
  return limbwise(a, b, [](u32 x, u32 y) { return x | y; });
}

// Flips every limb where `mask` is all ones, and none where it is 0.
template <int N, int T> LIMBFUSE_INLINE Num<N, T> flip(const Num<N, T>& a, u32 mask = ~0u) {
  return trim<N>(limbwise(a, a, [mask](u32 x, u32) { return x ^ mask; }));
}

template <int N, int T> LIMBFUSE_INLINE bool operator==(const Num<N, T>& a, const Num<N, T>& b) {
  return is_zero(limbwise(a, b, [](u32 x, u32 y) { return x ^ y; }));
}

template <int N, int T> LIMBFUSE_INLINE bool operator<(Num<N, T> a, const Num<N, T>& b) {
  const bool below = chain_sub(a.w, b.w);
  if constexpr (T == 1) return below;
  // The highest lane that differs decides.
  else return Group<T>::ballot(below) > Group<T>::ballot(!below & !all_words_are(a.w, 0));
}

// Passes each lane's carry bit upwards. Returns the carry out of the top lane.
template <int N, int T> LIMBFUSE_INLINE u32 ripple_carry(Num<N, T>& x, u32 carry) {
  if constexpr (T == 1) return carry;
  else {
    const auto carries = Group<T>::ripple(carry, all_words_are(x.w, ~0u));
    chain_add_word(x.w, carries.into_lane);
    return carries.out_of_group;
  }
}

// Passes each lane's K carry words upwards. Returns the word above the top lane.
template <int K = 1, int N, int T> LIMBFUSE_INLINE u32 settle(Num<N, T>& x, const u32* carry_words) {
  if constexpr (T == 1) return carry_words[0];
  else {
    Num<N, T> arriving = {};
#pragma unroll
    for (int k = 0; k < K; k++) arriving.w[k] = Group<T>::from_below(carry_words[k]);
    return Group<T>::from(carry_words[0], T - 1) + ripple_carry(x, chain_add(x.w, arriving.w));
  }
}

// What an operation left above limb N - 1: `above` if nothing is padded, else limb N, which is cleared.
template <int N, int T> LIMBFUSE_INLINE u32 overflow(Num<N, T>& x, u32 above) {
  if constexpr (Num<N, T>::PADDING > 0) {
    above = word_at(full(x), N);
    x = trim<N>(x);
  }
  return above;
}

// r += a. Returns the carry.
template <int N, int T> LIMBFUSE_INLINE u32 add_to(Num<N, T>& r, const Num<N, T>& a) {
  return overflow(r, ripple_carry(r, chain_add(r.w, a.w)));
}

// r -= a. Returns the borrow.
template <int N, int T> LIMBFUSE_INLINE u32 subtract_from(Num<N, T>& r, const Num<N, T>& a) {
  const u32 borrow = chain_sub(r.w, a.w);
  if constexpr (T == 1) return borrow;
  else {
    const auto borrows = Group<T>::ripple(borrow, all_words_are(r.w, 0));
    const u32 incoming[Num<N, T>::L] = {borrows.into_lane};
    chain_sub(r.w, incoming);
    r = trim<N>(r);
    return borrows.out_of_group;
  }
}

template <int N, int T> LIMBFUSE_INLINE Num<N, T> operator+(Num<N, T> a, const Num<N, T>& b) { return add_to(a, b), a; }
template <int N, int T> LIMBFUSE_INLINE Num<N, T> operator-(Num<N, T> a, const Num<N, T>& b) { return subtract_from(a, b), a; }
template <int N, int T> LIMBFUSE_INLINE Num<N, T> operator-(const Num<N, T>& a) { return Num<N, T>{} - a; }

// carry:x, which is below 2m, reduced below m.
template <int N, int T> LIMBFUSE_INLINE Num<N, T> reduce_once(const Num<N, T>& x, u32 carry, const Num<N, T>& m) {
  Num<N, T> less_m = x;
  return choose(subtract_from(less_m, m) > carry, x, less_m);
}

template <int N, int T> LIMBFUSE_OPTIMISED_INLINE Num<N, T> add_mod(Num<N, T> a, const Num<N, T>& b, const Num<N, T>& m) {
  const u32 carry = add_to(a, b);
  return reduce_once(a, carry, m);
}

template <int N, int T> LIMBFUSE_OPTIMISED_INLINE Num<N, T> sub_mod(Num<N, T> a, const Num<N, T>& b, const Num<N, T>& m) {
  const bool borrow = subtract_from(a, b);
  return a + choose(borrow, m, {});
}

}  // namespace limbfuse::detail
