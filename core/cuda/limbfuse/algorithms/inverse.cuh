// Inverse and gcd by the divsteps of Bernstein and Yang, "Fast constant-time gcd computation and
// modular inversion" (2019). Up to 30 steps run on single words, then one matrix updates the numbers.
#pragma once
#include "limbfuse/algorithms/divide.cuh"
#include "limbfuse/algorithms/montgomery.cuh"
#include "limbfuse/algorithms/signed_digits.cuh"

namespace limbfuse::detail {

// After n steps, 2^n * (f, g) is (ff * f + fg * g, gf * f + gg * g). A row's magnitudes sum to at most 2^n.
struct Transition {
  i32 ff, fg, gf, gg;
};

// Up to 10 steps, with a row in one word: two entries of 11 bits, each above -2^10, and then 10 bits of f or g.
// `zeta` is -(delta + 1/2), carried from call to call. f is odd.
template <int STEPS> LIMBFUSE_INLINE Transition packed_divsteps(i32& zeta, u32 f, u32 g) {
  // It keeps a negative entry from borrowing from its neighbour.
  constexpr u32 BIAS = 1023 + (1023 << 11);
  u32 f_row = (f << 22) + 1, g_row = (g << 22) + (1 << 11) + BIAS;
#pragma unroll
  for (int step = 0; step < STEPS; step++) {
    const bool odd = g_row & 1u << (22 + step), negative = zeta < step;
    const u32 sum = g_row + (negative ? -1 : 1) * f_row;
    if (odd && negative) f_row = g_row - BIAS, zeta = 2 * step - 1 - zeta;
    if (odd) g_row = sum;
    f_row *= 2;
  }
  zeta -= STEPS, f_row += BIAS;
  const auto entry = [](u32 row) { return i32(row % 2048) - 1023; };
  return {entry(f_row), entry(f_row >> 11), entry(g_row), entry(g_row >> 11)};
}

// Needs the low STEPS bits of f and g.
template <int STEPS> LIMBFUSE_INLINE Transition divsteps(i32& zeta, u32 f, u32 g) {
  if constexpr (STEPS <= 10) return packed_divsteps<STEPS>(zeta, f, g);
  else {
    const Transition a = packed_divsteps<10>(zeta, f, g);
    const Transition b = divsteps<STEPS - 10>(zeta, (a.ff * f + a.fg * g) >> 10, (a.gf * f + a.gg * g) >> 10);
    return {b.ff * a.ff + b.fg * a.gf, b.ff * a.fg + b.fg * a.gg, b.gf * a.ff + b.gg * a.gf, b.gf * a.fg + b.gg * a.gg};
  }
}

template <class D> LIMBFUSE_INLINE i64 add_column(const Transition& t, const D (&pair)[2], int row, int k, i64 sum) {
  return ptx::mad_signed(row ? t.gf : t.ff, pair[0].at[k], ptx::mad_signed(row ? t.gg : t.fg, pair[1].at[k], sum));
}

// Applies the transition mod m. A magnitude passes the larger of the old ones by m / 2 at most.
template <class D> LIMBFUSE_INLINE void transform_mod(const Transition& t, D (&pair)[2], const D& m, u32 m_prime) {
  const auto multiple = [&](int row) {
    const u32 low = D::in_lowest_lane(add_column(t, pair, row, 0, 0));
    return i32(low * m_prime << (32 - D::BITS)) >> (32 - D::BITS);
  };
  const i32 multiples[2] = {multiple(0), multiple(1)};
  D::transform(pair, [&](int row, int k, i64 sum) { return ptx::mad_signed(multiples[row], m.at[k], add_column(t, pair, row, k, sum)); });
}

// Steps until g is 0, and shows each transition to `follow`. Returns the gcd or its negative. f is odd.
template <int C, int T, class F> LIMBFUSE_INLINE Signed<C, T> run_divsteps(const Num<C, T>& f, const Num<C, T>& g, F follow) {
  using D = Digits<C, T>;
  D pair[2] = {D::of(f), D::of(g)};
  i32 zeta = -1;
#pragma unroll 1
  while (true) {
    const u32 low_f = D::in_lowest_lane(pair[0].at[0]), low_g = D::in_lowest_lane(pair[1].at[0]);
    if (low_g == 0 && is_zero(pair[1].whole().low)) return pair[0].whole();
    const Transition t = divsteps<D::BITS>(zeta, low_f, low_g);
    D::transform(pair, [&](int row, int k, i64 sum) { return add_column(t, pair, row, k, sum); });
    follow(t);
  }
}

template <int C, int T> LIMBFUSE_INLINE Num<C, T> magnitude(const Signed<C, T>& x) { return choose(x.top < 0, -x.low, x.low); }

template <int N, int T> LIMBFUSE_INLINE Num<N, T> gcd(const Num<N, T>& a, const Num<N, T>& b) {
  if (is_zero(a)) return b;
  const u32 shared_twos = trailing_zeros(a | b);
  const auto odd_part = run_divsteps(full(a >> trailing_zeros(a)), full(b), [](const Transition&) {});
  return trim<N>(magnitude(odd_part)) << shared_twos;
}

template <int N, int T> struct Inversion {
  Num<N, T> value, gcd;
  // Read back from its digits, so that no copy holds registers during the steps.
  Num<N, T> modulus;
};

// numerator / a mod m, if the gcd is 1. m is odd, and the numerator is below it.
template <int N, int T>
LIMBFUSE_INLINE Inversion<N, T> odd_inverse(const Num<N, T>& a, const Num<N, T>& m, const Num<N, T>& numerator) {
  constexpr int C = Num<N, T>::L * T;
  using D = Digits<C, T>;
  D m_digits = D::of(full(m));
  const u32 m_prime = negated_inverse(word_at(m, 0));
  // Invariant, mod m: the two cofactors times a are f and g times the numerator.
  D cofactors[2] = {{}, D::of(full(numerator))};
  const Signed<C, T> f = run_divsteps(full(m), full(a), [&](const Transition& t) { transform_mod(t, cofactors, m_digits, m_prime); });
  Signed<C, T> x = cofactors[0].whole();
#pragma unroll
  for (i32& digit : m_digits.at) ptx::forget(digit);
  const Num<C, T> modulus = m_digits.whole().low;
  // One turn is usual, and there is at most one for each batch of steps.
#pragma unroll 1
  while (x.top || !(x.low < modulus)) x.top += x.top < 0 ? add_to(x.low, modulus) : -subtract_from(x.low, modulus);
  if (f.top < 0) x.low = sub_mod({}, x.low, modulus);
  return {trim<N>(x.low), trim<N>(magnitude(f)), trim<N>(modulus)};
}

// a * b / d, for a quotient that fits. With many limbs on several lanes, it compiles sooner out of line.
template <int C, int T> LIMBFUSE_INLINE Division<C, T> divide_product(const Num<C, T>& a, const Num<C, T>& b, const Num<C, T>& d) {
  return inline_if<(T == 1 || C <= 16 * T)>([=] { return divide_full(product(a, b), d); });
}

// Any m but 0. Where there is no inverse, `gcd` is m if m divides a, and else some other value than 1.
template <int N, int T> LIMBFUSE_INLINE Inversion<N, T> inverse(const Num<N, T>& a, const Num<N, T>& m) {
  const Num<N, T> one = small<N, T>(1);
  const bool odd_m = is_odd(m), odd_a = is_odd(a);
  // For an even m the two swap roles: m * y = 1 + a * t gives a * (m - t) = 1 mod m.
  const Num<N, T> modulus = choose(odd_m, m, a | one);
  const Inversion<N, T> found = odd_inverse(choose(odd_m, a, m), modulus, reduce_once(one, 0, modulus));
  if (odd_m) return found;
  const Num<N, T> a_again = found.modulus - small<N, T>(!odd_a);
  if (a_again == one) return {one, one};
  const auto division = divide_product(full(choose(odd_a, m, a_again)), full(choose(odd_a, found.value, one)), full(choose(odd_a, a_again, m)));
  if (odd_a) return {m - trim<N>(division.quotient), found.gcd};
  return {{}, choose(is_zero(division.remainder), m, {})};
}

}  // namespace limbfuse::detail
