// The integer engine, behind the interface that engines/choice.cuh describes.
#pragma once
#include "limbfuse/aggregates.cuh"
#include "limbfuse/engines/integer/compact.cuh"

namespace limbfuse::detail {

using integer_engine::Factors;

template <int C, int T> __device__ __noinline__ Tuple<Num<C, T>, u32> shared_montgomery(Num<C, T> a, Num<C, T> b, Num<C, T> m, u32 m_prime) {
  const u32 above = integer_engine::montgomery<Factors::Two>(a, b, m, m_prime);
  return make<Tuple<Num<C, T>, u32>>(a, above);
}

// KARATSUBA and COMPACT need one lane. A square never takes Karatsuba's method, since it has half the products already.
template <int C, int T, bool KARATSUBA = false, bool COMPACT = false> struct IntegerEngine {
  using Element = Num<C, T>;
  static constexpr bool IS_COMPACT = COMPACT;

  template <Factors FACTORS> static LIMBFUSE_INLINE Double<C, T> wide(const Element& a, const Element& b) {
    if constexpr (KARATSUBA && FACTORS == Factors::Two) return karatsuba::wide(a, b);
    else return integer_engine::wide<FACTORS>(a, b);
  }

  static LIMBFUSE_INLINE Double<C, T> wide_in_little_code(const Element& a, const Element& b) {
    if constexpr (COMPACT) return compact::schoolbook(a, b);
    else return integer_engine::wide<Factors::Two>(a, b);
  }

  template <Factors FACTORS> static LIMBFUSE_INLINE u32 montgomery(Element& a, const Element& b, const Element& m, u32 m_prime) {
    if constexpr (KARATSUBA && FACTORS == Factors::Two) {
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

  // The "almost Montgomery" product of Gueron, "Efficient software implementations of modular exponentiation" (2011).
  // Factors below R give less than R + m, so the bit above says when to subtract m, and nothing is compared.
  struct Chain {
    Element m;
    u32 m_prime;

    static LIMBFUSE_INLINE Element enter(const Element& x) { return x; }
    static LIMBFUSE_INLINE Element leave(const Element& x) { return x; }
    LIMBFUSE_INLINE Element multiply(const Element& a, const Element& b) const { return below_r<Factors::Two>(a, b); }
    LIMBFUSE_INLINE Element square(const Element& a) const { return below_r<Factors::Square>(a, a); }
    // x / R, for `compact::steps`.
    LIMBFUSE_INLINE Element reduced(const Double<C, 1>& x) const {
      Element r;
      if (compact::reduce(r, x, m, m_prime)) subtract_from(r, m);
      return r;
    }

   private:
    template <Factors FACTORS> LIMBFUSE_INLINE Element below_r(Element a, const Element& b) const {
      if (montgomery<FACTORS>(a, b, m, m_prime)) subtract_from(a, m);
      return a;
    }
  };
};

}  // namespace limbfuse::detail
