// Inverse and gcd by the divsteps of Bernstein and Yang, "Fast constant-time gcd computation and
// modular inversion" (2019). Thirty steps run on single words, then one matrix updates the numbers.
#pragma once
#include "limbfuse/divide.cuh"
#include "limbfuse/montgomery.cuh"

namespace limbfuse::detail {

constexpr u32 DIVSTEPS = 30;

// top * 2^(32C) + low.
template <int C, int T> struct Signed {
  Num<C, T> low;
  i32 top;
};

// 2^30 * (f, g) becomes (ff * f + fg * g, gf * f + gg * g). A row's magnitudes sum to at most 2^30.
struct Transition {
  i32 ff, fg, gf, gg;
};

// `zeta` is -(delta + 1/2), carried from batch to batch. f is odd.
LIMBFUSE_INLINE Transition divsteps(i32& zeta, u32 f, u32 g) {
  u32 ff = 1, fg = 0, gf = 0, gg = 1;
#pragma unroll 10
  for (u32 step = 0; step < DIVSTEPS; step++) {
    const bool odd = g & 1, swaps = odd && zeta < 0;
    const u32 old_g = g, old_gf = gf, old_gg = gg, sign = swaps ? ~0u : odd;
    g += sign * f, gf += sign * ff, gg += sign * fg;
    if (swaps) f = old_g, ff = old_gf, fg = old_gg, zeta = ~zeta;
    zeta--, g >>= 1, ff <<= 1, fg <<= 1;
  }
  return {i32(ff), i32(fg), i32(gf), i32(gg)};
}

// A sum of signed multiples whose factors' magnitudes total less than 2^32.
template <int C, int T> struct Combination {
  static constexpr int L = C / T;
  Sums<L> sums;
  i64 top = 0;

  // A negative factor multiplies the complement, which is short by the factor's magnitude.
  LIMBFUSE_INLINE Combination(i32 first, i32 second, i32 third) {
    if (Group<T>::lane() == 0) sums.at[0][0] = shortfall(first) + shortfall(second) + shortfall(third);
  }

  LIMBFUSE_INLINE void add(i32 factor, const Signed<C, T>& x) {
    const u32 sign = factor >> 31, magnitude = (factor ^ sign) - sign;
    sums.add_row(flip(x.low, sign).w, magnitude, 0);
    top += i64(i32(x.top ^ sign)) * magnitude;
  }

  // The sum, which is a multiple of 2^30, divided by that.
  LIMBFUSE_INLINE Signed<C, T> scaled_down() {
    sums.merge(1, L);
    Num<C, T> x;
#pragma unroll
    for (int k = 0; k < L; k++) x.w[k] = sums.at[0][k];
    top += settle(x, sums.at[0][L]);
    const u32 above = Group<T>::from_above(x.w[0], u32(top));
#pragma unroll
    for (int k = 0; k < L; k++) x.w[k] = __funnelshift_r(x.w[k], k + 1 < L ? x.w[k + 1] : above, DIVSTEPS);
    return {x, i32(top >> DIVSTEPS)};
  }

 private:
  static LIMBFUSE_INLINE u32 shortfall(i32 factor) { return factor < 0 ? -u32(factor) : 0; }
};

// (a * x + b * y) / 2^30.
template <int C, int T> LIMBFUSE_INLINE Signed<C, T> combine(i32 a, const Signed<C, T>& x, i32 b, const Signed<C, T>& y) {
  Combination<C, T> sum(a, b, 0);
  sum.add(a, x), sum.add(b, y);
  return sum.scaled_down();
}

// The same mod m. Adding m to a negative input first keeps every value between -2m and m.
template <int C, int T>
LIMBFUSE_INLINE Signed<C, T> combine_mod(i32 a, const Signed<C, T>& x, i32 b, const Signed<C, T>& y, const Num<C, T>& m, u32 m_prime) {
  u32 multiple = (x.top < 0 ? a : 0) + (y.top < 0 ? b : 0);
  multiple -= (multiple - m_prime * word_at(limbwise(x.low, y.low, [a, b](u32 p, u32 q) { return a * p + b * q; }), 0)) & ((1u << DIVSTEPS) - 1);
  Combination<C, T> sum(a, b, multiple);
  sum.add(a, x), sum.add(b, y), sum.add(multiple, {m, 0});
  return sum.scaled_down();
}

// Steps until g is 0, and shows each transition to `follow`. Returns the gcd or its negative. f is odd.
template <int C, int T, class F> LIMBFUSE_INLINE Signed<C, T> run_divsteps(Signed<C, T> f, Signed<C, T> g, F follow) {
  i32 zeta = -1;
#pragma unroll 1
  while (!is_zero(g.low)) {
    const Transition t = divsteps(zeta, word_at(f.low, 0), word_at(g.low, 0));
    const Signed<C, T> next_f = combine(t.ff, f, t.fg, g);
    g = combine(t.gf, f, t.gg, g), f = next_f;
    follow(t);
  }
  return f;
}

template <int C, int T> LIMBFUSE_INLINE Num<C, T> magnitude(const Signed<C, T>& x) { return choose(x.top < 0, -x.low, x.low); }

template <int N, int T> LIMBFUSE_INLINE Num<N, T> gcd(const Num<N, T>& a, const Num<N, T>& b) {
  if (is_zero(a)) return b;
  const u32 shared_twos = trailing_zeros(a | b);
  constexpr int C = Num<N, T>::L * T;
  const auto odd_part = run_divsteps<C, T>({full(a >> trailing_zeros(a)), 0}, {full(b), 0}, [](const Transition&) {});
  return trim<N>(magnitude(odd_part)) << shared_twos;
}

template <int N, int T> struct Inversion {
  Num<N, T> value, gcd;
};

// numerator / a mod m, if the gcd is 1. m is odd, and the numerator is below it.
template <int N, int T>
LIMBFUSE_INLINE Inversion<N, T> odd_inverse(const Num<N, T>& a, const Num<N, T>& m, const Num<N, T>& numerator) {
  constexpr int C = Num<N, T>::L * T;
  const Num<C, T> modulus = full(m);
  const u32 m_prime = negated_inverse(word_at(m, 0));
  // Invariant, mod m: d * a = f * numerator and e * a = g * numerator.
  Signed<C, T> d = {}, e = {full(numerator), 0};
  const Signed<C, T> f = run_divsteps<C, T>({modulus, 0}, {full(a), 0}, [&](const Transition& t) {
    const Signed<C, T> next_d = combine_mod(t.ff, d, t.fg, e, modulus, m_prime);
    e = combine_mod(t.gf, d, t.gg, e, modulus, m_prime), d = next_d;
  });
#pragma unroll 1
  for (int lift = 0; lift < 2 && d.top < 0; lift++) d.top += add_to(d.low, modulus);
  if (f.top < 0) d.low = sub_mod({}, d.low, modulus);
  return {trim<N>(d.low), trim<N>(magnitude(f))};
}

// Any m but 0. Where there is no inverse, `gcd` is m if m divides a, and else some other value than 1.
template <int N, int T> LIMBFUSE_INLINE Inversion<N, T> inverse(const Num<N, T>& a, const Num<N, T>& m) {
  const Num<N, T> one = small<N, T>(1);
  const bool odd_m = is_odd(m), odd_a = is_odd(a);
  // For an even m the two swap roles: m * y = 1 + a * t gives a * (m - t) = 1 mod m.
  const Num<N, T> modulus = choose(odd_m, m, a | one);
  const Inversion<N, T> found = odd_inverse(choose(odd_m, a, m), modulus, reduce_once(one, 0, modulus));
  if (odd_m) return found;
  if (a == one) return {one, one};
  const auto division = divide(product(choose(odd_a, m, a), choose(odd_a, found.value, one)), choose(odd_a, a, m));
  if (odd_a) return {m - division.quotient, found.gcd};
  return {{}, choose(is_zero(division.remainder), m, {})};
}

}  // namespace limbfuse::detail
