// Products in little code, for one thread that holds many limbs. Unrolled, such a product is up to
// a thousand multiply-adds, and each thousand takes about a second to compile.
#pragma once
#include "limbfuse/engines/integer/karatsuba.cuh"

namespace limbfuse::detail::compact {

// Up to this many limbs, a power still compiles soon enough with its product and its reduction unrolled.
constexpr int MOST_UNROLLED_LIMBS = 24;

// Adds a times the low ROWS words of x.lo to x.hi, and moves all of x down by ROWS words.
template <int ROWS, int N> LIMBFUSE_INLINE void add_rows(Double<N, 1>& x, const Num<N, 1>& a) {
  Sums<N, true> sums;
  sums.start_from(x.hi.w);
  sums.add_first_row(a.w, x.lo.w[0]);
#pragma unroll
  for (int i = 1; i < ROWS; i++) sums.add_row(a.w, x.lo.w[i], i);
  sums.merge(1, N + ROWS - 1);
#pragma unroll
  for (int k = 0; k < N; k++) x.lo.w[k] = k + ROWS < N ? x.lo.w[k + ROWS] : sums.at[0][k + ROWS - N], x.hi.w[k] = sums.at[0][ROWS + k];
}

// The schoolbook product, two rows a pass. b leaves the low half at the bottom while the product enters at the top.
template <int N> LIMBFUSE_INLINE Double<N, 1> schoolbook(const Num<N, 1>& a, const Num<N, 1>& b) {
  Double<N, 1> x = {b, {}};
  if constexpr (N % 2) add_rows<1>(x, a);
#pragma unroll 1
  for (int pass = 0; pass < N / 2; pass++) add_rows<2>(x, a);
  return x;
}

// Karatsuba's product. An odd width gains a zero limb, and its product then has two to spare.
template <int N> LIMBFUSE_INLINE Double<N, 1> wide(const Num<N, 1>& a, const Num<N, 1>& b) {
  if constexpr (N % 2) {
    Num<N + 1, 1> even_a = {}, even_b = {};
    unrolled<N>([&](int k) { even_a.w[k] = a.w[k], even_b.w[k] = b.w[k]; });
    const Num<2 * N + 2, 1> whole = karatsuba::concatenated(wide(even_a, even_b));
    Double<N, 1> r;
    unrolled<N>([&](int k) { r.lo.w[k] = whole.w[k], r.hi.w[k] = whole.w[N + k]; });
    return r;
  } else if constexpr (N <= MOST_UNROLLED_LIMBS) return karatsuba::wide(a, b);
  else return karatsuba::looped_wide(a, b);
}

// Sets x to (x + q * m) / 2^(32 ROWS). That fits N words, since q is below 2^(32 ROWS).
template <int ROWS, int N> LIMBFUSE_INLINE void clear_words(Num<N, 1>& x, const Num<N, 1>& m, u32 m_prime) {
  Sums<N, true> sums;
  sums.start_from(x.w);
#pragma unroll
  for (int i = 0; i < ROWS; i++) integer_engine::clear_word<1>(sums, i, m.w, m_prime);
  sums.merge(ROWS, N + ROWS - 1);
#pragma unroll
  for (int k = 0; k < N; k++) x.w[k] = sums.at[0][ROWS + k];
}

// Montgomery's reduction: sets r to (x + q * m) / 2^(32N), and returns the bit above it.
template <int N> LIMBFUSE_INLINE u32 reduce(Num<N, 1>& r, const Double<N, 1>& x, const Num<N, 1>& m, u32 m_prime) {
  // Four passes cost 2% more of the rate than two, which is too much at 1024 bits, the width of RSA-2048's primes.
  constexpr int PASSES = N <= MOST_UNROLLED_LIMBS ? 1 : N == 32 ? 2 : 4;
  r = x.lo;
  if constexpr (N % PASSES > 0) clear_words<N % PASSES>(r, m, m_prime);
#pragma unroll 1
  for (int pass = 0; pass < PASSES; pass++) clear_words<N / PASSES>(r, m, m_prime);
  return add_to(r, x.hi);
}

// x^(2^squares), then times `factor` if it `multiplies`, through one copy of the ring's reduction.
// A factor that `is_one` needs no product.
template <class Ring, int N>
LIMBFUSE_INLINE Num<N, 1> steps(const Ring& ring, Num<N, 1> x, u32 squares, bool multiplies, const Num<N, 1>& factor, bool is_one) {
#pragma unroll 1
  for (u32 step = 0; step < squares + multiplies; step++) {
    Double<N, 1> whole;
    if (step < squares) whole = integer_engine::wide<integer_engine::Factors::Square>(x, x);
    else if (is_one) whole = {x, {}};
    else whole = wide(x, Num<N, 1>(factor));
    x = ring.reduced(whole);
  }
  return x;
}

}  // namespace limbfuse::detail::compact
