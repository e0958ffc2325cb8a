// The tensor engine, behind the interface that engines/choice.cuh describes.
#pragma once
#include "limbfuse/engines/integer/engine.cuh"
#include "limbfuse/engines/tensor/products.cuh"

namespace limbfuse::detail {

// It knows N, so that it can skip the steps that hold only padding.
template <int N> struct TensorEngine {
  static constexpr int P = Num<N, 32>::L, C = 32 * P;
  using Element = tensor_engine::Tiles<P>;
  static constexpr bool IS_COMPACT = false;

  // A square has no form of its own, so b is a there.
  template <Factors> static LIMBFUSE_INLINE Double<C, 32> wide(const Element& a, const Element& b) { return tensor_engine::wide<P, N>(a, b); }

  static LIMBFUSE_INLINE Double<C, 32> wide_in_little_code(const Element& a, const Element& b) {
    return IntegerEngine<C, 32>::wide_in_little_code(a, b);
  }

  template <Factors FACTORS> static LIMBFUSE_INLINE u32 montgomery(Element& a, const Element& b, const Element& m, u32 m_prime) {
    using namespace tensor_engine;
    if constexpr (FACTORS == Factors::None) return IntegerEngine<C, 32>::template montgomery<FACTORS>(a, b, m, m_prime);
    else {
      use_modulus<P>(m, m_prime);
      a = blocked<P>(stored_montgomery<P, C, Blocked>(a, FACTORS == Factors::Square ? a : b));
      return 0;
    }
  }

  // Its values stay striped, as the tensor cores leave them.
  struct Chain {
    // With padding, R is at least 2^32 M, where M is 2^(32N). So factors below 2M give less than 4M^2 / R + m < 2M.
    static constexpr int WORDS = N < C ? N + 1 : N;
    // The windows of two tiles take 64 registers.
    static constexpr bool HOLDS_WINDOWS = P <= 2;
    tensor_engine::HeldToeplitz<HOLDS_WINDOWS ? P : 0> modulus, inverse;

    LIMBFUSE_INLINE Chain(const Element& m, u32 m_prime) {
      using namespace tensor_engine;
      use_modulus<P>(m, m_prime);
      if constexpr (HOLDS_WINDOWS) modulus.load(scratch<P>().modulus), inverse.load(scratch<P>().inverse);
    }
    static LIMBFUSE_INLINE Element enter(const Element& x) { return tensor_engine::striped<P>(x); }
    static LIMBFUSE_INLINE Element leave(const Element& x) { return tensor_engine::blocked<P>(x); }
    LIMBFUSE_INLINE Element multiply(const Element& a, const Element& b) const {
      if constexpr (HOLDS_WINDOWS) return tensor_engine::montgomery<P, WORDS, tensor_engine::Striped>(a, b, modulus, inverse);
      else return tensor_engine::stored_montgomery<P, WORDS, tensor_engine::Striped>(a, b);
    }
    LIMBFUSE_INLINE Element square(const Element& a) const { return multiply(a, a); }
  };
};

}  // namespace limbfuse::detail
