// Prime fields whose modulus is known at compile time. An element is its Montgomery form.
#pragma once
#include "limbfuse/algorithms/constant_rings.cuh"
#include "limbfuse/modular.cuh"

namespace limbfuse::detail {

// C has the descriptor `U`, `M_PRIME`, `SPARE_BIT`, and the functions `modulus`, `r` and `r_squared`.
// Its `GAP` is R less the modulus if that fits 64 bits, and else 0.
template <class C> struct Field : Tuple<typename C::U> {
  using U = typename C::U;
  using Constants = C;

  // One factor of its products may be any value.
  static LIMBFUSE_INLINE auto general_ring() {
    if constexpr (C::GAP > 0 && U::LANES == 1 && U::LIMBS > 2) return NearPowerRing<U::LIMBS, C::GAP>{C::modulus().limbs, C::M_PRIME};
    else return MontgomeryRing<U::LIMBS, U::LANES, C::SPARE_BIT>{C::modulus().limbs, C::M_PRIME};
  }
  static LIMBFUSE_INLINE auto ring() {
    // Where m' is 1 or -1, there is no product by it to spare.
    constexpr bool FOLDS = C::SPARE_BIT && U::LANES == 1 && U::LIMBS > 2 && C::M_PRIME != 1 && C::M_PRIME != ~0u;
    if constexpr (FOLDS) return FoldingRing<U::LIMBS>{C::modulus().limbs, C::M_PRIME};
    else return general_ring();
  }
  static LIMBFUSE_INLINE Field of(const typename U::Limbs& limbs) { return make<Field>(U{limbs}); }
  LIMBFUSE_INLINE const typename U::Limbs& raw() const { return part<0>(*this).limbs; }
};

template <class F> LIMBFUSE_INLINE F field_zero() { return {}; }
template <class F> LIMBFUSE_INLINE F field_one() { return F::of(F::Constants::r().limbs); }
template <class F> LIMBFUSE_INLINE typename F::U field_modulus() { return F::Constants::modulus(); }
template <class F> LIMBFUSE_INLINE bool field_is_zero(const F& a) { return is_zero(a.raw()); }
template <class F> LIMBFUSE_OPTIMISED_INLINE F field_sub(const F& a, const F& b) { return F::of(sub_mod(a.raw(), b.raw(), F::ring().m)); }
template <class F> LIMBFUSE_INLINE F field_neg(const F& a) { return field_sub(F{}, a); }

template <class F> LIMBFUSE_OPTIMISED_INLINE F field_add(const F& a, const F& b) {
  if constexpr (F::Constants::SPARE_BIT) return F::of(reduce_once(a.raw() + b.raw(), 0, F::ring().m));
  else return F::of(add_mod(a.raw(), b.raw(), F::ring().m));
}
template <class F> LIMBFUSE_INLINE F field_double(const F& a) { return field_add(a, a); }

template <class F> LIMBFUSE_INLINE F field_mul(const F& a, const F& b) {
  return F::of(as_product<typename F::U>([=] { return F::ring().multiply(a.raw(), b.raw()); }));
}
template <class F> LIMBFUSE_INLINE F field_square(const F& a) {
  return F::of(as_product<typename F::U>([=] { return F::ring().square(a.raw()); }));
}

template <class F> LIMBFUSE_INLINE F field_new(const typename F::U& x) {
  return F::of(as_product<typename F::U>([=] { return F::general_ring().multiply(x.limbs, F::Constants::r_squared().limbs); }));
}
template <class F> LIMBFUSE_INLINE F field_from(u32 x) { return field_new<F>(from<typename F::U>(x)); }
template <class F> LIMBFUSE_INLINE typename F::U field_value(const F& a) {
  return {as_product<typename F::U>([=] { return F::general_ring().divide_by_r(a.raw()); })};
}

template <class F, class E> LIMBFUSE_INLINE F field_pow(const F& a, const E& e) {
  return as_loop([=] {
    const auto digits = exponent(e);
    return digits.bits ? F::of(montgomery_power(F::ring(), a.raw(), digits)) : field_one<F>();
  });
}

// R^2 / (a * R) is the Montgomery form of 1 / a.
template <class F> LIMBFUSE_INLINE Result<F> field_inv(const F& a) {
  const auto found = checked_inverse(field_modulus<F>(), Ok, [=] { return odd_inverse(a.raw(), F::ring().m, F::Constants::r_squared().limbs); });
  return make<Result<F>>(part<0>(found), F::of(found.value().limbs));
}

}  // namespace limbfuse::detail
