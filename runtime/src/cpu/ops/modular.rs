//! Operations that take a modulus.

use limbfuse_core::error::ArithError::{
    BarrettInputInvariantViolated, DivideByZero, InvModEvenModulus, InvModInvalidModulus, InvModNotInvertible,
    InvModZeroInput, NotReduced,
};
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::Zero;

use super::plain::{is_odd, is_zero, mul_wide, operations};
use super::{Checked, Exponent, require};
use crate::types::{Barrett, Descriptor, Mont, MontgomeryModulus, Wide, big, divide_by_r, remainder, wrapped};

type Modulus<U> = MontgomeryModulus<U>;

operations! {
    modulo(a: U, m: U) -> Checked<U> = reduced(big(a), m);
    modulo_wide(a: Wide<U>, m: U) -> Checked<U> = reduced(a.into(), m);
    add_mod(a: U, b: U, m: U) -> Checked<U> = both_below(a, b, m).map(|()| sum(a, b, m));
    sub_mod(a: U, b: U, m: U) -> Checked<U> = both_below(a, b, m).map(|()| difference(a, b, m));
    mul_mod(a: U, b: U, m: U) -> Checked<U> = modulo_wide(mul_wide(a, b), m);
    pow_mod(a: U, e: impl Exponent, m: U) -> Checked<U> =
        require(!is_zero(m), DivideByZero).map(|()| wrapped(&big(a).modpow(&e.into(), &big(m))));
    pow_mod_prepared(a: U, e: impl Exponent, m: Modulus<U>) -> U = pow_mod(a, e, m.modulus()).unwrap_or_default();
    inv_mod(a: U, m: U) -> Checked<U> = {
        require(!is_zero(m), InvModInvalidModulus)?;
        require(m == U::from(1) || !remainder(big(a), m).is_zero(), InvModZeroInput)?;
        big(a).modinv(&big(m)).map(|inverse| wrapped(&inverse)).ok_or(InvModNotInvertible)
    };
    inv_mod_odd(a: U, m: U) -> Checked<U> = require(is_odd(m) || is_zero(m), InvModEvenModulus).and_then(|()| inv_mod(a, m));
    gcd(a: U, b: U) -> U = wrapped(&big(a).gcd(&big(b)));

    setup_barrett(m: U) -> Checked<Barrett<U>> = Barrett::new(m);
    barrett_modulus(m: Barrett<U>) -> U = m.modulus();
    reduce_barrett(a: Wide<U>, m: Barrett<U>) -> Checked<U> =
        require(a.hi < m.modulus(), BarrettInputInvariantViolated).and_then(|()| modulo_wide(a, m.modulus()));

    montgomery_modulus(m: U) -> Checked<Modulus<U>> = Modulus::new(m);
    modulus(m: Modulus<U>) -> U = m.modulus();
    m_prime(m: Modulus<U>) -> u32 = m.m_prime();
    raw(a: Mont<U>) -> U = a.raw();
    from_raw(a: U) -> Mont<U> = Mont::from_raw(a);
    to_montgomery(a: U, m: Modulus<U>) -> Mont<U> = m.to_montgomery(a);
    from_montgomery(a: Mont<U>, m: Modulus<U>) -> U = a.from_montgomery(&m);
    mul_montgomery(a: Mont<U>, b: Mont<U>, m: Modulus<U>) -> Mont<U> =
        from_raw(wrapped(&divide_by_r(big(a.raw()) * big(b.raw()), m.modulus())));
    square_montgomery(a: Mont<U>, m: Modulus<U>) -> Mont<U> = mul_montgomery(a, a, m);
    pow_montgomery(a: Mont<U>, e: impl Exponent, m: Modulus<U>) -> Mont<U> =
        to_montgomery(pow_mod_prepared(from_montgomery(a, m), e, m), m);
    add_montgomery(a: Mont<U>, b: Mont<U>, m: Modulus<U>) -> Mont<U> = from_raw(sum(a.raw(), b.raw(), m.modulus()));
    sub_montgomery(a: Mont<U>, b: Mont<U>, m: Modulus<U>) -> Mont<U> = from_raw(difference(a.raw(), b.raw(), m.modulus()));
    reduce_montgomery(a: Wide<U>, m: Modulus<U>) -> Checked<U> =
        require(a.hi < m.modulus(), NotReduced).map(|()| wrapped(&divide_by_r(a.into(), m.modulus())));
}

fn reduced<U: Descriptor>(value: BigUint, m: U) -> Checked<U> {
    require(!is_zero(m), DivideByZero).map(|()| wrapped(&remainder(value, m)))
}

fn both_below<U: Descriptor>(a: U, b: U, m: U) -> Checked<()> {
    require(!is_zero(m), DivideByZero).and(require(a < m && b < m, NotReduced))
}

pub(super) fn sum<U: Descriptor>(a: U, b: U, m: U) -> U {
    wrapped(&remainder(big(a) + big(b), m))
}

pub(super) fn difference<U: Descriptor>(a: U, b: U, m: U) -> U {
    wrapped(&remainder(big(a) + big(m) - remainder(big(b), m), m))
}
