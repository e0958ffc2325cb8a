// Remainders, powers and inverses whose instructions and addresses follow from the widths alone.
// They need LIMBFUSE_CONSTANT_TIME, under which `choose` is a mask, and the integer engine.
#pragma once
#include "limbfuse/algorithms/montgomery.cuh"

namespace limbfuse::detail::constant_time {

// (r * 2^bits + the low `bits` of x) mod m, for r < m: restoring division, a bit at a time. Each step stays below 2m.
template <int N, int T> __device__ __noinline__ Num<N, T> shifted_in(Num<N, T> r, Num<N, T> x, u32 bits, Num<N, T> m) {
  u32 word = 0;
#pragma unroll 1
  for (u32 at = bits; at-- > 0;) {
    if (at + 1 == bits || at % 32 == 31) word = word_at(x, at / 32);
    const u32 carry = add_to(r, Num<N, T>(r));
    r = reduce_once(r | small<N, T>(word >> at % 32 & 1), carry, m);
  }
  return r;
}

template <int N, int T> LIMBFUSE_INLINE Num<N, T> remainder(const Num<N, T>& x, const Num<N, T>& m) { return shifted_in({}, x, 32 * N, m); }
template <int N, int T> LIMBFUSE_INLINE Num<N, T> remainder(const Double<N, T>& x, const Num<N, T>& m) {
  return shifted_in(constant_time::remainder(x.hi, m), x.lo, 32 * N, m);
}

// One copy for all the products outside a power's main loop.
template <class Ring, int N, int T> __device__ __noinline__ Num<N, T> rare_product(Ring ring, Num<N, T> a, Num<N, T> b) { return ring.multiply(a, b); }

// R mod m, which is 1 in Montgomery form.
template <int N, int T> LIMBFUSE_INLINE Num<N, T> unity(const Num<N, T>& m) { return shifted_in(reduce_once(small<N, T>(1), 0, m), {}, 32 * N, m); }

// x * R mod m, for any x. N doublings of `one` give the form of 2^N, and five squares of that the form of R.
template <int N, int T> LIMBFUSE_INLINE Num<N, T> entered(const MontgomeryRing<N, T>& ring, const Num<N, T>& x, const Num<N, T>& one) {
  Num<N, T> r_squared = shifted_in(one, {}, N, ring.m);
#pragma unroll 1
  for (int round = 0; round < 5; round++) r_squared = rare_product(ring, r_squared, r_squared);
  return rare_product(ring, x, r_squared);
}

// Local memory outlives a kernel.
template <class T> LIMBFUSE_INLINE void wipe(T& value) {
#pragma unroll 1
  for (u32 k = 0; k < sizeof(T) / sizeof(u32); k++) reinterpret_cast<volatile u32*>(&value)[k] = 0;
}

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
