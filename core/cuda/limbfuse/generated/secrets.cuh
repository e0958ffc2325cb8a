// The twins, for secret operands, of the operations whose time follows their values. None reports a fault: the compiler
// has replaced any operand that would cause one.
#pragma once
#include "limbfuse/algorithms/constant_time.cuh"
#include "limbfuse/generated/field.cuh"

namespace limbfuse::detail {

LIMBFUSE_INLINE Num<1, 1> limbs_of(u32 e) { return small<1, 1>(e); }
LIMBFUSE_INLINE Num<2, 1> limbs_of(u64 e) { return small<2, 1>(e); }
template <int BITS, int LANES, Policy POLICY> LIMBFUSE_INLINE auto limbs_of(const Uint<BITS, LANES, POLICY>& e) { return e.limbs; }

template <class U> LIMBFUSE_INLINE i32 secret_compare(const U& a, const U& b) { return i32(less(b, a)) - i32(less(a, b)); }
template <class U> LIMBFUSE_INLINE i32 secret_compare_scalar(const U& a, u64 b) {
  return select(U::LIMBS == 1 && b >> 32, -1, secret_compare(a, from<U>(b)));
}

template <class U, class D> LIMBFUSE_INLINE D secret_modulo(const U& a, const D& m, Fault&) {
  return truncate<D>(U{constant_time::remainder(a.limbs, widen<U>(m).limbs)});
}
template <class U, class D> LIMBFUSE_INLINE D secret_modulo(const Wide<U>& a, const D& m, Fault&) {
  return truncate<D>(U{constant_time::remainder(halves(a), widen<U>(m).limbs)});
}
template <class U> LIMBFUSE_INLINE U secret_mul_mod(const U& a, const U& b, const U& m, Fault& fault) { return secret_modulo(mul_wide(a, b), m, fault); }
template <class U> LIMBFUSE_INLINE U secret_add_mod(const U& a, const U& b, const U& m, Fault&) { return {add_mod(a.limbs, b.limbs, m.limbs)}; }
template <class U> LIMBFUSE_INLINE U secret_sub_mod(const U& a, const U& b, const U& m, Fault&) { return {sub_mod(a.limbs, b.limbs, m.limbs)}; }

template <class U> LIMBFUSE_INLINE MontgomeryModulus<U> secret_montgomery_modulus(const U& m, Fault&) {
  return make<MontgomeryModulus<U>>(m, negated_inverse(to_u32(m)));
}
template <class U> LIMBFUSE_INLINE Mont<U> secret_to_montgomery(const U& a, const MontgomeryModulus<U>& m) {
  return from_raw(U{constant_time::entered(a.limbs, modulus(m).limbs)});
}
template <class U> LIMBFUSE_INLINE U secret_reduce_montgomery(const Wide<U>& x, const MontgomeryModulus<U>& m, Fault&) {
  return {add_mod(from_montgomery(from_raw(x.lo()), m).limbs, x.hi().limbs, modulus(m).limbs)};
}

template <class U, class E> LIMBFUSE_INLINE Mont<U> secret_pow_montgomery(const Mont<U>& base, const E& e, const MontgomeryModulus<U>& m) {
  return from_raw(U{as_loop([=] { return constant_time::power(ring(m), constant_time::unity(modulus(m).limbs), raw(base).limbs, limbs_of(e)); })});
}
template <class U, class E> LIMBFUSE_INLINE U secret_pow_mod_prepared(const U& base, const E& e, const MontgomeryModulus<U>& m) {
  return {as_loop([=] {
    const auto one = constant_time::unity(modulus(m).limbs);
    const auto power = constant_time::power(ring(m), one, constant_time::entered(base.limbs, modulus(m).limbs), limbs_of(e));
    return constant_time::rare_product(ring(m), power, small<U::LIMBS, U::LANES>(1));
  })};
}
template <class U, class E> LIMBFUSE_INLINE U secret_pow_mod(const U& base, const E& e, const U& m, Fault& fault) {
  return secret_pow_mod_prepared(base, e, secret_montgomery_modulus(m, fault));
}
template <class F, class E> LIMBFUSE_INLINE F secret_field_pow(const F& a, const E& e) {
  return F::of(as_loop([=] { return constant_time::power(F::ring(), field_one<F>().raw(), a.raw(), limbs_of(e)); }));
}

template <class T> LIMBFUSE_INLINE Result<T> zero_unless(bool exists, const T& value) {
  return make<Result<T>>(make<ArithError>(select(exists, u32(Ok), u32(InvModNotInvertible)), 0u), select(exists, value, T{}));
}
template <class U> LIMBFUSE_INLINE Result<U> secret_inv_mod_odd(const U& a, const U& m) {
  const auto found = constant_time::quotient(reduce_once(one<U>().limbs, 0, m.limbs), a.limbs, m.limbs);
  return zero_unless(found.exists, U{found.value});
}
// R^2 / (a * R) is the Montgomery form of 1 / a.
template <class F> LIMBFUSE_INLINE Result<F> secret_field_inv(const F& a) {
  const auto found = constant_time::quotient(F::Constants::r_squared().limbs, a.raw(), F::ring().m);
  return zero_unless(found.exists, F::of(found.value));
}

}  // namespace limbfuse::detail
