// Modular powers. Each loop has one square and one product in its code, which bounds compile time.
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
  LIMBFUSE_INLINE u32 word_from(u32 bit) const { return __funnelshift_r(word(bit / 32), word(bit / 32 + 1), bit); }
  LIMBFUSE_INLINE u32 digit(u32 at, u32 width) const { return word_from(at) & ((1u << width) - 1); }
};

// The width that needs the fewest products for a random exponent. Short ones are mostly sparse.
__device__ constexpr u32 window_for(u32 bits) { return bits <= 32 ? 1 : bits <= 96 ? 3 : bits <= 448 ? 4 : 5; }

// x^(2^squares), then times `factor` if it `multiplies`, through one copy of the ring's reduction.
// A factor that `is_one` needs no product.
template <class Ring, int N>
LIMBFUSE_INLINE Num<N, 1> compact_steps(const Ring& ring, Num<N, 1> x, u32 squares, bool multiplies, const Num<N, 1>& factor, bool is_one) {
#pragma unroll 1
  for (u32 step = 0; step < squares + multiplies; step++) {
    Double<N, 1> whole;
    if (step < squares) whole = product<Factors::Square>(x, x);
    else if (is_one) whole = {x, {}};
    else whole = compact::wide(x, Num<N, 1>(factor));
    x = ring.reduced(whole);
  }
  return x;
}

// Instances that share a warp take the same steps, whatever their digits.
template <bool LEAVE, class Ring, int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> fixed_window_power(const Ring& ring, Num<N, T> x, const Exponent<E, ET>& e) {
  const u32 window = window_for(e.bits), last_entry = (1u << window) - 1;
  Num<N, T> table[1 << window_for(32 * E)];
  table[0] = small<N, T>(1), table[1] = x;
  u32 filled = 1, at = (e.bits - 1) / window * window;
  bool done = false;
#pragma unroll 1
  while (!done) {
    u32 entry = 1;
    [[maybe_unused]] u32 squares = 0;
    if (filled == last_entry) {
      if (at == 0) {
        if (!LEAVE) break;
        entry = 0, done = true;
      } else {
        if constexpr (compact::SERVES<N, T>) squares = window;
        else {
#pragma unroll 1
          for (u32 bit = 0; bit < window; bit++) x = ring.square(x);
        }
        at -= window;
        entry = e.digit(at, window);
      }
    }
    if constexpr (compact::SERVES<N, T>) x = compact_steps(ring, x, squares, entry || done, table[entry], done);
    else if (entry || done) x = ring.multiply(x, table[entry]);
    if (filled < last_entry) {
      table[++filled] = x;
      if (filled == last_entry) x = table[e.digit(at, window)];
    }
  }
  return x;
}

// Windows that end in a 1 are a bit longer for the same table, and skip the zeros between them.
template <bool LEAVE, class Ring, int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> sliding_window_power(const Ring& ring, Num<N, T> x, const Exponent<E, ET>& e) {
  constexpr u32 SQUARE = 1 << window_for(32 * E), ONE = SQUARE + 1, NO_FACTOR = SQUARE + 2;
  const u32 window = e.bits <= 32 ? 1 : window_for(e.bits) + 1, entries = 1u << (window - 1);
  // The odd powers, then x^2 and 1.
  Num<N, T> table[SQUARE + 2];
  table[0] = x, table[ONE] = small<N, T>(1);
  u32 left = e.bits, entry = NO_FACTOR;
  // One turn makes x^2, and one each further entry. Then the first window is a copy of its entry.
#pragma unroll 1
  for (u32 turn = window == 1; entry != ONE; turn++) {
    u32 squares = turn == 0;
    entry = turn == 0 ? NO_FACTOR : SQUARE;
    if (turn >= entries) {
      const u32 ahead = left >= 32 ? e.word_from(left - 32) : __funnelshift_r(0, e.word(0), left);
      const u32 zeros = __clz(ahead), digit = __funnelshift_l(0, ahead, zeros) >> (32 - window), spare = __clz(__brev(digit));
      if (left == 0 && !LEAVE) break;
      if (zeros + window > 32) squares = left < 32 - window ? left : 32 - window, entry = left ? NO_FACTOR : ONE;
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

// base^e, for e > 0. With LEAVE, a last product by 1 leaves Montgomery form.
template <bool LEAVE, class Ring, int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> windowed_power(const Ring& ring, const Num<N, T>& x, const Exponent<E, ET>& e) {
  if constexpr (T == 32) return sliding_window_power<LEAVE>(ring, x, e);
  else return fixed_window_power<LEAVE>(ring, x, e);
}

// base^e mod m, for an odd m and any base.
template <int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> odd_power(const Num<N, T>& base, const Exponent<E, ET>& e, const Num<N, T>& m, u32 m_prime) {
  if (e.bits == 0) return reduce_once(small<N, T>(1), 0, m);
  constexpr int C = Num<N, T>::L * T;
  Num<C, T> x = shared_remainder(Double<C, T>{{}, full(base)}, full(m));
  if constexpr (tensor_engine::SERVES<N, T>) {
    const tensor_engine::LazyRing<N> ring(full(m), m_prime);
    x = tensor_engine::blocked<C / T>(windowed_power<true>(ring, tensor_engine::striped<C / T>(x), e));
  } else x = windowed_power<true>(LazyMontgomeryRing<C, T>{full(m), m_prime}, x, e);
  return trim<N>(reduce_once(x, 0, full(m)));
}

// Even moduli are rare, so they get the least code: a binary ladder of divisions, out of line.
template <int C, int T, int E, int ET>
__device__ __noinline__ Num<C, T> even_power(Num<C, T> base, Exponent<E, ET> e, Num<C, T> m) {
  Num<C, T> x = small<C, T>(1);
#pragma unroll 1
  for (u32 step = 2 * e.bits; step-- > 0;) {
    const bool squares = step % 2;
    if (!squares && !e.digit(step / 2, 1)) continue;
    const Num<C, T> factor = choose(squares, x, base);
    if constexpr (compact::SERVES<C, T>) x = shared_remainder(compact::schoolbook(x, factor), m);
    else x = shared_remainder(integer_engine::wide<Factors::Two>(x, factor), m);
  }
  return x;
}

template <int N, int T, int E, int ET>
LIMBFUSE_INLINE Num<N, T> power(const Num<N, T>& base, const Exponent<E, ET>& e, const Num<N, T>& m) {
  const u32 low = word_at(m, 0);
  if (low % 2) return odd_power(base, e, m, negated_inverse(low));
  return is_zero(m) ? m : trim<N>(even_power(full(base), e, full(m)));
}

}  // namespace limbfuse::detail
