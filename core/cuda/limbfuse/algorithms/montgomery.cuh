// Montgomery products with R = 2^(32N). An engine divides by the top of the padding, so the
// factors are first shifted up by the padding between them.
#pragma once
#include "limbfuse/engines/integer/compact.cuh"
#include "limbfuse/algorithms/multiply.cuh"

namespace limbfuse::detail {

// -1/word mod 2^32, for an odd word. The start is right to 5 bits and each round doubles that.
LIMBFUSE_INLINE u32 negated_inverse(u32 word) {
  u32 inverse = 3 * word ^ 2;
#pragma unroll
  for (int round = 0; round < 3; round++) inverse *= 2 - word * inverse;
  return -inverse;
}

template <int C, int T> __device__ __noinline__ Tuple<Num<C, T>, u32> shared_montgomery(Num<C, T> a, Num<C, T> b, Num<C, T> m, u32 m_prime) {
  const u32 above = integer_engine::montgomery<Factors::Two>(a, b, m, m_prime);
  return make<Tuple<Num<C, T>, u32>>(a, above);
}

// As `integer_engine::montgomery`, by the faster method for the width.
template <Factors FACTORS, int C, int T>
LIMBFUSE_INLINE u32 integer_montgomery(Num<C, T>& a, const Num<C, T>& b, const Num<C, T>& m, u32 m_prime) {
  if constexpr (karatsuba::SERVES<C, T> && FACTORS == Factors::Two) {
    const Double<C, T> whole = karatsuba::wide(a, b);
    // The low half alone gives at most m, so no bit is above it.
    integer_engine::montgomery<Factors::None>(a = whole.lo, b, m, m_prime);
    return add_to(a, whole.hi);
  } else if constexpr (T > 1 && C > 24 * T && FACTORS != Factors::None) {
    // So many limbs a lane take seconds to compile, so squares and products share one copy.
    const auto result = shared_montgomery(a, FACTORS == Factors::Square ? a : b, m, m_prime);
    a = part<0>(result);
    return part<1>(result);
  } else return integer_engine::montgomery<FACTORS>(a, b, m, m_prime);
}

// With SPARE_BIT, m is below R / 2, so no sum carries out.
template <int N, int T, bool SPARE_BIT = false> struct MontgomeryRing {
  using Element = Num<N, T>;
  static constexpr u32 PADDING_BITS = 32 * Element::PADDING;
  Element m;
  u32 m_prime;

  LIMBFUSE_INLINE Element multiply(const Element& a, const Element& b) const {
    return product_over_r<Factors::Two, PADDING_BITS>(a, b);
  }
  LIMBFUSE_INLINE Element square(const Element& a) const { return product_over_r<Factors::Square, PADDING_BITS / 2>(a, a); }
  // a / R, for any a.
  LIMBFUSE_INLINE Element divide_by_r(const Element& a) const { return product_over_r<Factors::None, PADDING_BITS>(a, a); }
  // x / R, for a product x that one thread holds.
  LIMBFUSE_INLINE Element reduced(const Double<N, 1>& x) const {
    Element r;
    const u32 carry = compact::reduce(r, x, m, m_prime);
    return reduce_once(r, SPARE_BIT ? 0 : carry, m);
  }

 private:
  template <Factors FACTORS, u32 SHIFT> LIMBFUSE_INLINE Element product_over_r(const Element& a, const Element& b) const {
    Full<N, T> x = full(a);
    if constexpr (SHIFT > 0) x = x << SHIFT;
    u32 carry = 0;
    if constexpr (tensor_engine::SERVES<N, T> && FACTORS != Factors::None) {
      using namespace tensor_engine;
      use_modulus<Element::L>(full(m), m_prime);
      x = blocked<Element::L>(stored_montgomery<Element::L, 32 * Element::L, Blocked>(x, FACTORS == Factors::Square ? x : full(b)));
    } else carry = integer_montgomery<FACTORS>(x, full(b), full(m), m_prime);
    return trim<N>(reduce_once(x, SPARE_BIT ? 0 : carry, full(m)));
  }
};

// For long chains on C unpadded limbs: values stay below R, but not below m, which saves a comparison.
template <int C, int T> struct LazyMontgomeryRing {
  using Element = Num<C, T>;
  Element m;
  u32 m_prime;

  LIMBFUSE_INLINE Element multiply(const Element& a, const Element& b) const { return below_r<Factors::Two>(a, b); }
  LIMBFUSE_INLINE Element square(const Element& a) const { return below_r<Factors::Square>(a, a); }
  // x / R, for a product x that one thread holds.
  LIMBFUSE_INLINE Element reduced(const Double<C, 1>& x) const {
    Element r;
    if (compact::reduce(r, x, m, m_prime)) subtract_from(r, m);
    return r;
  }

 private:
  template <Factors FACTORS> LIMBFUSE_INLINE Element below_r(Element a, const Element& b) const {
    if (integer_montgomery<FACTORS>(a, b, m, m_prime)) subtract_from(a, m);
    return a;
  }
};

}  // namespace limbfuse::detail
