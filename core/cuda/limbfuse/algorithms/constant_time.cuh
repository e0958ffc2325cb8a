// Remainders, powers and inverses whose instructions and addresses follow from the widths alone.
// They need LIMBFUSE_CONSTANT_TIME, under which `choose` is a mask, and the integer engine.
#pragma once
#include "limbfuse/algorithms/montgomery.cuh"

namespace limbfuse::detail::constant_time {

// Local memory outlives a kernel.
template <class T> LIMBFUSE_INLINE void wipe(T& value) {
#pragma unroll 1
  for (u32 k = 0; k < sizeof(T) / sizeof(u32); k++) reinterpret_cast<volatile u32*>(&value)[k] = 0;
}

// Shifts by up to 32 bits, of a number without padding. A longer secret shift takes one of these for each limb.
template <int C, int T> LIMBFUSE_INLINE void nudge_up(Num<C, T>& x, u32 bits) {
  const u32 below = Group<T>::from_below(x.w[x.L - 1]);
#pragma unroll
  for (int k = x.L - 1; k >= 0; k--) x.w[k] = __funnelshift_lc(k > 0 ? x.w[k - 1] : below, x.w[k], bits);
}
template <int C, int T> LIMBFUSE_INLINE void nudge_down(Num<C, T>& x, u32 bits) {
  const u32 above = Group<T>::from_above(x.w[0]);
#pragma unroll
  for (int k = 0; k < x.L; k++) x.w[k] = __funnelshift_rc(x.w[k], k + 1 < x.L ? x.w[k + 1] : above, bits);
}

// (2^127 - 1) / (top + 1), for a top from 2^63: restoring division, a bit at a time.
LIMBFUSE_INLINE u64 reciprocal(u64 top) {
  u64 rest = ~0ull >> 1, quotient = 0;
#pragma unroll 1
  for (int bit = 0; bit < 64; bit++) {
    const bool fits = rest >> 63 | (2 * rest + 1 > top);
    rest = 2 * rest + 1 - LIMBFUSE_CHOICE(fits, top + 1, 0ull), quotient = 2 * quotient + fits;
  }
  return quotient;
}

// The low `limbs` of x, mod m, for m > 0: Knuth's algorithm D. d is m times the `unit` that sets its top bit, and the rest is
// kept times that too. A digit comes from the top 64 bits of both, with d's rounded up, so it is short by at most 1.
template <int C, int T> __device__ __noinline__ Num<C, T> long_remainder(Double<C, T> x, u32 limbs, Num<C, T> d) {
  Num<C, T> unit = small<C, T>(1), rest = {};
  u32 shift = 0;
#pragma unroll 1
  for (int round = 0; round < C; round++) {
    const u32 room = __clz(word_at(d, C - 1));
    nudge_up(d, room), nudge_up(unit, room), shift += room;
  }
  const u64 inverse = reciprocal(u64(word_at(d, C - 1)) << 32 | word_at(d, C - 2));
  const Num<C, T> minus_d = -d;
#pragma unroll 1
  for (u32 at = limbs; at-- > 0;) {
    u32 above = word_at(rest, C - 1);
    nudge_up(rest, 32);
    above += add_product(rest, unit, Num<1, 1>{{Group<T>::from(at < C ? x.lo.w[at % unit.L] : x.hi.w[at % unit.L], at / unit.L)}});
    const u32 digit = __umul64hi(u64(above) << 32 | word_at(rest, C - 1), inverse) >> 31;
    above += add_product(rest, minus_d, Num<1, 1>{{digit}});
    rest = reduce_once(rest, above - digit, d);
  }
  wipe(x);
#pragma unroll 1
  for (int round = 0; round < C; round++) nudge_down(rest, shift), shift -= ::min(shift, 32u);
  return rest;
}

template <int N, int T> LIMBFUSE_INLINE Num<N, T> remainder(const Num<N, T>& x, const Num<N, T>& m) {
  return trim<N>(long_remainder({full(x), {}}, N, full(m)));
}
template <int N, int T> LIMBFUSE_INLINE Num<N, T> remainder(const Double<N, T>& x, const Num<N, T>& m) {
  return trim<N>(long_remainder(full(x), 2 * N, full(m)));
}

// One copy for all the products outside a power's main loop.
template <class Ring, int N, int T> __device__ __noinline__ Num<N, T> rare_product(Ring ring, Num<N, T> a, Num<N, T> b) { return ring.multiply(a, b); }

// R mod m, which is 1 in Montgomery form.
template <int N, int T> LIMBFUSE_INLINE Num<N, T> unity(const Num<N, T>& m) { return constant_time::remainder(-m, m); }

// x * R mod m, for any x.
template <int N, int T> LIMBFUSE_INLINE Num<N, T> entered(const Num<N, T>& x, const Num<N, T>& m) { return constant_time::remainder(Double<N, T>{{}, x}, m); }

// x^e by the k-ary method, algorithm 14.82 in "Handbook of applied cryptography", over all of e's width.
// Each digit reads the whole table, and a digit of 0 multiplies by `one`.
template <class Ring, int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> power(const Ring& ring, const Num<N, T>& one, const Num<N, T>& x, Num<E, ET> e) {
  constexpr u32 WINDOW = E <= 2 ? 2 : 4, ENTRIES = 1 << WINDOW;
  Num<N, T> table[ENTRIES], y = one;
  table[0] = one, table[1] = x;
#pragma unroll 1
  for (u32 entry = 2; entry < ENTRIES; entry++) table[entry] = rare_product(ring, table[entry - 1], table[1]);
#pragma unroll 1
  for (u32 at = 32 * E; at > 0;) {
#pragma unroll 1
    for (u32 bit = 0; bit < WINDOW; bit++) y = ring.square(y);
    at -= WINDOW;
    const u32 digit = Group<ET>::from(e.w[at / 32 % e.L], at / 32 / e.L) >> at % 32 & (ENTRIES - 1);
    Num<N, T> factor = {};
#pragma unroll 2
    for (u32 entry = 0; entry < ENTRIES; entry++) factor = choose(entry == digit, table[entry], factor);
    y = ring.multiply(y, factor);
  }
  wipe(table), wipe(e);
  return y;
}

template <int N, int T> struct Quotient {
  Num<N, T> value;
  bool exists;
};

// numerator / a mod m, for an odd m above the numerator, by the binary method of Möller that GMP's `mpn_sec_invert` has.
// Invariant, mod m: u and v times the first a are a and b times the numerator. b stays odd, and each step takes a bit
// from the lengths of a and b together, so in the end a is 0 and b is the gcd.
template <int N, int T> __device__ __noinline__ Quotient<N, T> quotient(Num<N, T> numerator, Num<N, T> a, Num<N, T> m) {
  Num<N, T> b = m, u = numerator, v = {};
#pragma unroll 1
  for (u32 step = 0; step < 64 * N; step++) {
    const bool odd = is_odd(a), swaps = odd & (a < b);
    const Num<N, T> larger = choose(swaps, b, a), its_cofactor = choose(swaps, v, u);
    b = choose(swaps, a, b), v = choose(swaps, u, v);
    a = (larger - choose(odd, b, {})) >> 1;
    u = sub_mod(its_cofactor, choose(odd, v, {}), m);
    const u32 carry = add_to(u, choose(is_odd(u), m, {}));
    u = u >> 1 | with_word(Num<N, T>{}, N - 1, carry << 31);
  }
  return {v, b == small<N, T>(1)};
}

}  // namespace limbfuse::detail::constant_time
