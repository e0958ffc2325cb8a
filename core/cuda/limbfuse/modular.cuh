// The public operations that take a modulus.
#pragma once
#include "limbfuse/algorithms/barrett.cuh"
#include "limbfuse/algorithms/inverse.cuh"
#include "limbfuse/algorithms/power.cuh"
#include "limbfuse/uint.cuh"

namespace limbfuse {

// The modulus and its reciprocal.
template <class U> struct Barrett : Tuple<U, U> {};
// The modulus and -1/m mod 2^32.
template <class U> struct MontgomeryModulus : Tuple<U, u32> {};
// A value times 2^BITS, mod m.
template <class U> struct Mont : Tuple<U> {};

template <class U> LIMBFUSE_INLINE U modulus(const Barrett<U>& m) { return part<0>(m); }
template <class U> LIMBFUSE_INLINE U modulus(const MontgomeryModulus<U>& m) { return part<0>(m); }
template <class U> LIMBFUSE_INLINE u32 m_prime(const MontgomeryModulus<U>& m) { return part<1>(m); }
template <class U> LIMBFUSE_INLINE U raw(const Mont<U>& x) { return part<0>(x); }
template <class U> LIMBFUSE_INLINE Mont<U> from_raw(const U& x) { return make<Mont<U>>(x); }

namespace detail {

LIMBFUSE_INLINE Exponent<1, 1> exponent(u32 e) { return Exponent<1, 1>(small<1, 1>(e)); }
LIMBFUSE_INLINE Exponent<2, 1> exponent(u64 e) { return Exponent<2, 1>(small<2, 1>(e)); }
template <int BITS, int LANES, Policy POLICY> LIMBFUSE_INLINE auto exponent(const Uint<BITS, LANES, POLICY>& e) {
  return Exponent<BITS / 32, LANES>(e.limbs);
}

template <class U> LIMBFUSE_INLINE MontgomeryRing<U::LIMBS, U::LANES> ring(const MontgomeryModulus<U>& m) {
  return {modulus(m).limbs, m_prime(m)};
}

template <class U> LIMBFUSE_INLINE U wide_remainder(const Wide<U>& x, const U& m) {
  return {as_loop([=] { return remainder(halves(x), m.limbs); })};
}

template <class U> LIMBFUSE_INLINE void require_reduced(const U& a, const U& b, const U& m, Fault& fault) {
  fail_if<U>(fault, is_zero(m.limbs) ? DivideByZero : NotReduced, [&] { return !less(a, m) || !less(b, m); });
}

// `refusal` is what the modulus alone already rules out.
template <class U, class F> LIMBFUSE_INLINE Result<U> checked_inverse(const U& m, Code refusal, F invert) {
  if (refusal != Ok || equal(m, one<U>())) return outcome<U>(refusal, U{});
  const auto found = as_loop(invert);
  return outcome<U>(found.gcd == one<U>().limbs ? Ok : found.gcd == m.limbs ? InvModZeroInput : InvModNotInvertible, U{found.value});
}

}  // namespace detail

template <class U> LIMBFUSE_INLINE U modulo(const U& a, const U& m, Fault& fault) {
  detail::fail_if<U>(fault, DivideByZero, [&] { return is_zero(m); });
  return {detail::wide_division({a.limbs, {}}, m).remainder};
}
template <class U> LIMBFUSE_INLINE U modulo(const Wide<U>& a, const U& m, Fault& fault) {
  detail::fail_if<U>(fault, DivideByZero, [&] { return is_zero(m); });
  return detail::wide_remainder(a, m);
}

template <class U> LIMBFUSE_INLINE U add_mod(const U& a, const U& b, const U& m, Fault& fault) {
  detail::require_reduced(a, b, m, fault);
  return {detail::add_mod(a.limbs, b.limbs, m.limbs)};
}
template <class U> LIMBFUSE_INLINE U sub_mod(const U& a, const U& b, const U& m, Fault& fault) {
  detail::require_reduced(a, b, m, fault);
  return {detail::sub_mod(a.limbs, b.limbs, m.limbs)};
}
// By a narrower modulus.
template <class U, class D> LIMBFUSE_INLINE D modulo(const U& a, const D& m, Fault& fault) { return truncate<D>(modulo(a, widen<U>(m), fault)); }
template <class U, class D> LIMBFUSE_INLINE D modulo(const Wide<U>& a, const D& m, Fault& fault) { return truncate<D>(modulo(a, widen<U>(m), fault)); }

template <class U> LIMBFUSE_INLINE U mul_mod(const U& a, const U& b, const U& m, Fault& fault) { return modulo(mul_wide(a, b), m, fault); }

// E is a Uint on the same lanes, u32 or u64.
template <class U, class E> LIMBFUSE_INLINE U pow_mod(const U& base, const E& e, const U& m, Fault& fault) {
  detail::fail_if<U>(fault, DivideByZero, [&] { return is_zero(m); });
  return {detail::as_loop([=] { return detail::power(base.limbs, detail::exponent(e), m.limbs); })};
}
template <class U, class E> LIMBFUSE_INLINE U pow_mod(const U& base, const E& e, const MontgomeryModulus<U>& m) {
  return {detail::as_loop([=] { return detail::odd_power(base.limbs, detail::exponent(e), modulus(m).limbs, m_prime(m)); })};
}

template <class U> LIMBFUSE_INLINE Result<U> inv_mod(const U& a, const U& m) {
  return detail::checked_inverse(m, is_zero(m) ? InvModInvalidModulus : Ok, [=] { return detail::inverse(a.limbs, m.limbs); });
}
template <class U> LIMBFUSE_INLINE Result<U> inv_mod_odd(const U& a, const U& m) {
  const Code refusal = is_odd(m) ? Ok : is_zero(m) ? InvModInvalidModulus : InvModEvenModulus;
  return detail::checked_inverse(m, refusal, [=] { return detail::odd_inverse(a.limbs, m.limbs, one<U>().limbs); });
}
template <class U> LIMBFUSE_INLINE U gcd(const U& a, const U& b) { return {detail::as_loop([=] { return detail::gcd(a.limbs, b.limbs); })}; }

// Barrett

template <class U> LIMBFUSE_INLINE Barrett<U> setup_barrett(const U& m, Fault& fault) {
  detail::fail_if<U>(fault, BarrettDivideByZero, [&] { return is_zero(m); });
  return make<Barrett<U>>(m, U{detail::as_loop([=] { return barrett_reciprocal(m.limbs); })});
}
template <class U> LIMBFUSE_INLINE U reduce_barrett(const Wide<U>& x, const Barrett<U>& m, Fault& fault) {
  detail::fail_if<U>(fault, BarrettInputInvariantViolated, [&] { return !less(x.hi(), modulus(m)); });
  return {detail::as_product<U>([=] { return barrett_reduce(detail::halves(x), modulus(m).limbs, part<1>(m).limbs); })};
}

// Montgomery

template <class U> LIMBFUSE_INLINE MontgomeryModulus<U> montgomery_modulus(const U& m, Fault& fault) {
  const u32 low = to_u32(m);
  detail::fail_if<U>(fault, MontgomeryEvenModulus, [&] { return low % 2 == 0; });
  return make<MontgomeryModulus<U>>(m, detail::negated_inverse(low));
}
template <class U> LIMBFUSE_INLINE Mont<U> to_montgomery(const U& a, const MontgomeryModulus<U>& m) {
  return from_raw(detail::wide_remainder(wide(U{}, a), modulus(m)));
}
template <class U> LIMBFUSE_INLINE U from_montgomery(const Mont<U>& a, const MontgomeryModulus<U>& m) {
  return {detail::as_product<U>([=] { return detail::ring(m).divide_by_r(raw(a).limbs); })};
}
template <class U> LIMBFUSE_INLINE Mont<U> mul_montgomery(const Mont<U>& a, const Mont<U>& b, const MontgomeryModulus<U>& m) {
  return from_raw(U{detail::as_product<U>([=] { return detail::ring(m).multiply(raw(a).limbs, raw(b).limbs); })});
}
template <class U> LIMBFUSE_INLINE Mont<U> square_montgomery(const Mont<U>& a, const MontgomeryModulus<U>& m) {
  return from_raw(U{detail::as_product<U>([=] { return detail::ring(m).square(raw(a).limbs); })});
}
template <class U, class E> LIMBFUSE_INLINE Mont<U> pow_montgomery(const Mont<U>& base, const E& e, const MontgomeryModulus<U>& m) {
  return from_raw(U{detail::as_loop([=] {
    const auto digits = detail::exponent(e);
    if (digits.bits == 0) return detail::shared_remainder(detail::halves(wide(U{}, one<U>())), modulus(m).limbs);
    return detail::montgomery_power(detail::ring(m), raw(base).limbs, digits);
  })});
}
template <class U> LIMBFUSE_INLINE Mont<U> add_mod(const Mont<U>& a, const Mont<U>& b, const MontgomeryModulus<U>& m) {
  return from_raw(U{detail::add_mod(raw(a).limbs, raw(b).limbs, modulus(m).limbs)});
}
template <class U> LIMBFUSE_INLINE Mont<U> sub_mod(const Mont<U>& a, const Mont<U>& b, const MontgomeryModulus<U>& m) {
  return from_raw(U{detail::sub_mod(raw(a).limbs, raw(b).limbs, modulus(m).limbs)});
}
template <class U> LIMBFUSE_INLINE U reduce_montgomery(const Wide<U>& x, const MontgomeryModulus<U>& m, Fault& fault) {
  detail::fail_if<U>(fault, NotReduced, [&] { return !less(x.hi(), modulus(m)); });
  return {detail::add_mod(from_montgomery(from_raw(x.lo()), m).limbs, x.hi().limbs, modulus(m).limbs)};
}

}  // namespace limbfuse
