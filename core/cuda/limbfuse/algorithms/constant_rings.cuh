// Montgomery products for one thread that gain from a modulus known at compile time.
#pragma once
#include "limbfuse/algorithms/montgomery.cuh"

namespace limbfuse::detail {

// For m = R - GAP. Then q * m is q * R - q * GAP, so a reduction takes 2 products a limb, not N.
template <int N, u64 GAP> struct NearPowerRing {
  using Element = Num<N, 1>;
  Element m;
  u32 m_prime;

  LIMBFUSE_INLINE Element multiply(const Element& a, const Element& b) const { return reduced(product(a, b)); }
  LIMBFUSE_INLINE Element square(const Element& a) const { return reduced(product<Factors::Square>(a, a)); }
  LIMBFUSE_INLINE Element divide_by_r(const Element& a) const { return reduced({a, {}}); }

  // Finds the q for which q * GAP is above:x.lo. The result is x.hi + q - above.
  LIMBFUSE_INLINE Element reduced(Double<N, 1> x) const {
    Element q;
    u64 above = 0;
#pragma unroll
    for (int k = 0; k < N; k++) {
      q.w[k] = (x.lo.w[k] - u32(above)) * m_prime;
      above = ((u64(q.w[k]) * u32(GAP) + u32(above)) >> 32) + (above >> 32) + q.w[k] * (GAP >> 32);
    }
    // `above` is at most q, since GAP is below R.
    const u32 carry = add_to(x.hi, q - small<N, 1>(above));
    return reduce_once(x.hi, carry, m);
  }
};

// For m below R / 2, and factors below m. A low word times 1 / 2^32 mod m moves up one place,
// which spares the product by m'. Only the last two words are cleared as usual, to keep the sum below 2m.
template <int N> struct FoldingRing {
  using Element = Num<N, 1>;
  Element m;
  u32 m_prime;

  LIMBFUSE_INLINE Element multiply(const Element& a, const Element& b) const {
    // This reduction leaves the adders idle enough for Karatsuba to gain from 8 limbs.
    if constexpr (N % 2 == 0 && N >= 8) return reduced(karatsuba::wide(a, b));
    else return reduced(product(a, b));
  }
  LIMBFUSE_INLINE Element square(const Element& a) const { return reduced(product<Factors::Square>(a, a)); }

  LIMBFUSE_INLINE Element reduced(Double<N, 1> x) const {
    const Element step = inverse_of_word();
    Sums<N, true> sums;
    sums.start_from(x.lo.w);
#pragma unroll
    for (int i = 0; i < N - 2; i++) {
      u32 word = sums.at[0][i];
      const u32 whole_word = word + sums.at[1][i];
      sums.add_half_row(step.w, 1, whole_word, i + 1);
      ptx::add_first(word, sums.at[1][i]);
      sums.add_half_row(step.w, 0, whole_word, i + 1, true);
    }
#pragma unroll
    for (int i = N - 2; i < N; i++) integer_engine::clear_word<1>(sums, i, m.w, m_prime);
    sums.merge(N, 2 * N - 1);
#pragma unroll
    for (int k = 0; k < N; k++) x.lo.w[k] = sums.at[0][N + k];
    return reduce_once(x.lo + x.hi, 0, m);
  }

 private:
  // (m * m' + 1) / 2^32, in plain arithmetic that the compiler folds.
  LIMBFUSE_INLINE Element inverse_of_word() const {
    Element r;
    u64 sum = u64(m.w[0]) * m_prime + 1;
#pragma unroll
    for (int k = 1; k <= N; k++) r.w[k - 1] = sum = (sum >> 32) + (k < N ? u64(m.w[k]) * m_prime : 0);
    return r;
  }
};

}  // namespace limbfuse::detail
