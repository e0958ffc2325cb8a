// Montgomery products with R = 2^(32N). An engine divides by the top of the padding, so the
// factors are first shifted up by the padding between them.
#pragma once
#include "limbfuse/algorithms/multiply.cuh"

namespace limbfuse::detail {

// -1/word mod 2^32, for an odd word. The start is right to 5 bits and each round doubles that.
LIMBFUSE_INLINE u32 negated_inverse(u32 word) {
  u32 inverse = 3 * word ^ 2;
#pragma unroll
  for (int round = 0; round < 3; round++) inverse *= 2 - word * inverse;
  return -inverse;
}

// One factor is below m, so a product is below 2m before its one subtraction.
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

 private:
  template <Factors FACTORS, u32 SHIFT> LIMBFUSE_INLINE Element product_over_r(const Element& a, const Element& b) const {
    Full<N, T> x = full(a);
    if constexpr (SHIFT > 0) x = x << SHIFT;
    const u32 carry = Engine<N, T>::template montgomery<FACTORS>(x, full(b), full(m), m_prime);
    return trim<N>(reduce_once(x, SPARE_BIT ? 0 : carry, full(m)));
  }
};

}  // namespace limbfuse::detail
