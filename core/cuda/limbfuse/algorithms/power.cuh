// Modular powers, from the exponent's top bit down. The algorithms' numbers are those of Menezes, van Oorschot and
// Vanstone, "Handbook of applied cryptography".
//
// Each loop has one square and one product in its code, which bounds compile time. So the same loop fills the table,
// walks the exponent and takes the last product. A `Ring` is an engine's chain, or any type with its two products.
#pragma once
#include "limbfuse/algorithms/divide.cuh"
#include "limbfuse/algorithms/montgomery.cuh"

namespace limbfuse::detail {

// An exponent that is indexed at run time, and so waits in local memory and not in registers.
template <int N, int T> struct Exponent {
  Num<N, T> limbs;
  u32 bits;

  LIMBFUSE_INLINE explicit Exponent(const Num<N, T>& value) : limbs(value), bits(bit_length(value)) {}

  LIMBFUSE_INLINE u32 word(u32 index) const {
    if constexpr (Num<N, T>::L <= 2) return word_at(limbs, index);
    else return index < N ? Group<T>::from(limbs.w[index % limbs.L], index / limbs.L) : 0;
  }
  // The 32 bits from `bit` up.
  LIMBFUSE_INLINE u32 word_from(u32 bit) const { return __funnelshift_r(word(bit / 32), word(bit / 32 + 1), bit); }
  LIMBFUSE_INLINE u32 digit(u32 at, u32 width) const { return word_from(at) & ((1u << width) - 1); }
};

// The width w that needs the fewest products for a random exponent, about 2^w + bits / w. Short ones are mostly sparse.
__device__ constexpr u32 window_for(u32 bits) { return bits <= 32 ? 1 : bits <= 96 ? 3 : bits <= 448 ? 4 : 5; }

// The k-ary method, algorithm 14.82. Instances that share a warp take the same steps, whatever their digits.
//
// While `filled` is below `last_entry`, a turn makes table[i] = base^i. From then on x is base^(e >> at), and a turn
// squares it `window` times and multiplies by the next digit's entry. A zero digit needs none, so entry 0 holds `last`.
template <bool HAS_LAST, class Ring, int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> fixed_window_power(const Ring& ring, Num<N, T> x, const Exponent<E, ET>& e, const Num<N, T>& last) {
  const u32 window = window_for(e.bits), last_entry = (1u << window) - 1;
  Num<N, T> table[1 << window_for(32 * E)];
  table[0] = last, table[1] = x;
  u32 filled = 1, at = (e.bits - 1) / window * window;
  bool done = false;
#pragma unroll 1
  while (!done) {
    u32 entry = 1;
    [[maybe_unused]] u32 squares = 0;
    if (filled == last_entry) {
      if (at == 0) {
        if (!HAS_LAST) break;
        entry = 0, done = true;
      } else {
        if constexpr (Engine<N, T>::IS_COMPACT) squares = window;
        else {
#pragma unroll 1
          for (u32 bit = 0; bit < window; bit++) x = ring.square(x);
        }
        at -= window;
        entry = e.digit(at, window);
      }
    }
    if constexpr (Engine<N, T>::IS_COMPACT) x = compact::steps(ring, x, squares, entry || done, table[entry], done);
    else if (entry || done) x = ring.multiply(x, table[entry]);
    if (filled < last_entry) {
      table[++filled] = x;
      if (filled == last_entry) x = table[e.digit(at, window)];
    }
  }
  return x;
}

// The sliding window, algorithm 14.85, for an instance that has its warp to itself. Windows that end in a 1 are
// a bit longer for the same table, and skip the zeros between them.
//
// table[i] is base^(2i + 1). Once it is full, x is base^(e >> left) after each turn.
template <bool HAS_LAST, class Ring, int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> sliding_window_power(const Ring& ring, Num<N, T> x, const Exponent<E, ET>& e, const Num<N, T>& last) {
  constexpr u32 SQUARE = 1 << window_for(32 * E), LAST = SQUARE + 1, NO_FACTOR = SQUARE + 2;
  const u32 window = e.bits <= 32 ? 1 : window_for(e.bits) + 1, entries = 1u << (window - 1);
  // The odd powers, then x^2 and `last`.
  Num<N, T> table[SQUARE + 2];
  table[0] = x, table[LAST] = last;
  u32 left = e.bits, entry = NO_FACTOR;
  // One turn makes x^2, and one each further entry. Then the first window is a copy of its entry.
#pragma unroll 1
  for (u32 turn = window == 1; entry != LAST; turn++) {
    u32 squares = turn == 0;
    entry = turn == 0 ? NO_FACTOR : SQUARE;
    if (turn >= entries) {
      // The next 32 bits, with zeros past the end. The window starts after `zeros`, and gives back its `spare` low zeros.
      const u32 ahead = left >= 32 ? e.word_from(left - 32) : __funnelshift_r(0, e.word(0), left);
      const u32 zeros = __clz(ahead), digit = __funnelshift_l(0, ahead, zeros) >> (32 - window), spare = __clz(__brev(digit));
      if (left == 0 && !HAS_LAST) break;
      // Where no whole window is in view, at least 33 - window bits are zeros, so the turn only squares.
      if (zeros + window > 32) squares = left < 32 - window ? left : 32 - window, entry = left ? NO_FACTOR : LAST;
      else squares = zeros + window - spare, entry = digit >> (spare + 1);
      left -= squares;
      if (turn == entries) x = table[entry], squares = 0, entry = NO_FACTOR;
    }
#pragma unroll 1
    for (; squares > 0; squares--) x = ring.square(x);
    if (entry != NO_FACTOR) x = ring.multiply(x, table[entry]);
    if (turn < entries) table[turn ? turn : SQUARE] = x, x = table[turn];
  }
  return x;
}

// x^e by the ring's products, for e > 0. With HAS_LAST, one more product by `last` follows, which costs no second
// copy of the product's code. On one lane `last` must be 1.
template <bool HAS_LAST, class Ring, int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> windowed_power(const Ring& ring, const Num<N, T>& x, const Exponent<E, ET>& e, const Num<N, T>& last = small<N, T>(1)) {
  if constexpr (T == 32) return sliding_window_power<HAS_LAST>(ring, x, e, last);
  else return fixed_window_power<HAS_LAST>(ring, x, e, last);
}

// x^e in Montgomery form and below m, for x < m and e > 0. A ring for a constant modulus takes its own products.
template <class Ring, int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> montgomery_power(const Ring& ring, const Num<N, T>& x, const Exponent<E, ET>& e) {
  return windowed_power<false>(ring, x, e);
}

// The general ring takes the engine's chain, whose R is the ring's times 2^PADDING_BITS. So x enters shifted up by the
// padding, which fills all C limbs, and a last product by the ring's R shifts it down again.
template <int N, int T, bool SPARE_BIT, int E, int ET>
LIMBFUSE_INLINE Num<N, T> montgomery_power(const MontgomeryRing<N, T, SPARE_BIT>& ring, const Num<N, T>& x, const Exponent<E, ET>& e) {
  constexpr int C = Num<N, T>::L * T;
  const typename Engine<C, T>::Chain chain{full(ring.m), ring.m_prime};
  Num<C, T> y = full(x);
  if constexpr (N == C) y = windowed_power<false>(chain, chain.enter(y), e);
  else y = windowed_power<true>(chain, chain.enter(y << 32 * (C - N)), e, chain.enter(with_word(Num<C, T>{}, N, 1)));
  y = chain.leave(y);
  // y is below 4m, as docs/engines.md shows.
#pragma unroll 1
  for (int correction = 0; correction < 3 && !(y < full(ring.m)); correction++) subtract_from(y, full(ring.m));
  return trim<N>(y);
}

// base^e mod m, for an odd m and any base: Montgomery's exponentiation, algorithm 14.94. A division gives base * R mod m,
// and the chain keeps x below R. The last product, by 1, gives less than x / R + m, so at most m.
template <int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> odd_power(const Num<N, T>& base, const Exponent<E, ET>& e, const Num<N, T>& m, u32 m_prime) {
  if (e.bits == 0) return reduce_once(small<N, T>(1), 0, m);
  constexpr int C = Num<N, T>::L * T;
  Num<C, T> x = shared_remainder(Double<C, T>{{}, full(base)}, full(m));
  const typename Engine<N, T>::Chain chain{full(m), m_prime};
  x = chain.leave(windowed_power<true>(chain, chain.enter(x), e));
  return trim<N>(reduce_once(x, 0, full(m)));
}

// Even moduli are rare, so they get the least code: the binary method with a division after each product, out of line.
// Each bit has two steps, a square and then a product if it is set.
template <int C, int T, int E, int ET>
__device__ __noinline__ Num<C, T> even_power(Num<C, T> base, Exponent<E, ET> e, Num<C, T> m) {
  Num<C, T> x = small<C, T>(1);
#pragma unroll 1
  for (u32 step = 2 * e.bits; step-- > 0;) {
    const bool squares = step % 2;
    if (!squares && !e.digit(step / 2, 1)) continue;
    const Num<C, T> factor = choose(squares, x, base);
    x = shared_remainder(Engine<C, T>::wide_in_little_code(x, factor), m);
  }
  return x;
}

// base^e mod m, for any base and m. It is 0 where m is 0.
template <int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> power(const Num<N, T>& base, const Exponent<E, ET>& e, const Num<N, T>& m) {
  const u32 low = word_at(m, 0);
  if (low % 2) return odd_power(base, e, m, negated_inverse(low));
  return is_zero(m) ? m : trim<N>(even_power(full(base), e, full(m)));
}

}  // namespace limbfuse::detail
