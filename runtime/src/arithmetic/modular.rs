//! Operations that take a modulus. A zeroed buffer holds moduli that are 0, so none may panic on one.

use limbfuse_core::error::ArithError::{
    BarrettInputInvariantViolated, DivideByZero, InvModEvenModulus, InvModInvalidModulus, InvModNotInvertible,
    InvModZeroInput, NotReduced,
};
use limbfuse_core::words::{self, POWER_SCRATCH};

use super::plain::{changed, div_rem, divide_wide, is_odd, is_zero, mul_wide, one, operations, resize, zero};
use super::{Checked, Exponent, Scratch, require, to_words};
use crate::types::{Barrett, Descriptor, Mont, MontgomeryModulus, Wide};

type Modulus<U> = MontgomeryModulus<U>;

operations! {
    modulo<D: Descriptor>(a: U, m: D) -> Checked<D> = div_rem(a, m).map(|(_, rest)| rest);
    modulo_wide<D: Descriptor>(a: Wide<U>, m: D) -> Checked<D> = divide_wide(a, resize(m)).map(|(_, rest)| resize(rest));
    add_mod(a: U, b: U, m: U) -> Checked<U> = both_below(a, b, m).map(|()| sum(a, b, m));
    sub_mod(a: U, b: U, m: U) -> Checked<U> = both_below(a, b, m).map(|()| difference(a, b, m));
    mul_mod(a: U, b: U, m: U) -> Checked<U> = modulo_wide(mul_wide(a, b), m);
    pow_mod(a: U, e: impl Exponent, m: U) -> Checked<U> = match Modulus::new(m) {
        Ok(odd) => Ok(pow_mod_prepared(a, e, odd)),
        Err(_) => even_power(a, e.__words().as_ref(), m),
    };
    pow_mod_prepared(a: U, e: impl Exponent, m: Modulus<U>) -> U = from_montgomery(pow_montgomery(to_montgomery(a, m), e, m), m);
    inv_mod(a: U, m: U) -> Checked<U> = {
        let reduced: U = modulo(a, m).or(Err(InvModInvalidModulus))?;
        if is_zero(reduced) {
            return require(m == one(), InvModZeroInput).map(|()| reduced);
        }
        let (inverse, exists) = changed(reduced, |a| words::inverse(a, to_words(m).as_ref()));
        require(exists, InvModNotInvertible).map(|()| inverse)
    };
    inv_mod_odd(a: U, m: U) -> Checked<U> = require(is_odd(m) || is_zero(m), InvModEvenModulus).and_then(|()| inv_mod(a, m));
    gcd(a: U, b: U) -> U = changed(a, |a| words::gcd(a, to_words(b).as_ref())).0;

    setup_barrett(m: U) -> Checked<Barrett<U>> = Barrett::new(m);
    barrett_modulus(m: Barrett<U>) -> U = m.modulus();
    reduce_barrett(a: Wide<U>, m: Barrett<U>) -> Checked<U> =
        require(a.hi < m.modulus(), BarrettInputInvariantViolated).and_then(|()| modulo_wide(a, m.modulus()));

    montgomery_modulus(m: U) -> Checked<Modulus<U>> = Modulus::new(m);
    modulus(m: Modulus<U>) -> U = m.modulus();
    m_prime(m: Modulus<U>) -> u32 = m.m_prime();
    raw(a: Mont<U>) -> U = a.raw();
    from_raw(a: U) -> Mont<U> = Mont::from_raw(a);
    to_montgomery(a: U, m: Modulus<U>) -> Mont<U> = from_raw(modulo_wide(Wide::new(zero(), a), m.modulus()).unwrap_or_default());
    from_montgomery(a: Mont<U>, m: Modulus<U>) -> U = montgomery_product(a.raw(), one(), m.modulus(), m.m_prime());
    mul_montgomery(a: Mont<U>, b: Mont<U>, m: Modulus<U>) -> Mont<U> =
        from_raw(montgomery_product(a.raw(), b.raw(), m.modulus(), m.m_prime()));
    square_montgomery(a: Mont<U>, m: Modulus<U>) -> Mont<U> = mul_montgomery(a, a, m);
    pow_montgomery(a: Mont<U>, e: impl Exponent, m: Modulus<U>) -> Mont<U> =
        montgomery_power(a.raw(), e.__words().as_ref(), m.modulus(), m.m_prime()).map_or_else(|| to_montgomery(one(), m), from_raw);
    add_montgomery(a: Mont<U>, b: Mont<U>, m: Modulus<U>) -> Mont<U> = from_raw(sum(a.raw(), b.raw(), m.modulus()));
    sub_montgomery(a: Mont<U>, b: Mont<U>, m: Modulus<U>) -> Mont<U> = from_raw(difference(a.raw(), b.raw(), m.modulus()));
    // `wide / R` is `hi + lo / R`.
    reduce_montgomery(a: Wide<U>, m: Modulus<U>) -> Checked<U> =
        require(a.hi < m.modulus(), NotReduced).map(|()| sum(a.hi, from_montgomery(from_raw(a.lo), m), m.modulus()));
}

fn both_below<U: Descriptor>(a: U, b: U, m: U) -> Checked<()> {
    require(!is_zero(m), DivideByZero).and(require(a < m && b < m, NotReduced))
}

#[inline(always)]
pub(super) fn sum<U: Descriptor>(a: U, b: U, m: U) -> U {
    let add = |a: &mut [u64]| {
        let carry: bool = words::add(a, to_words(b).as_ref());
        words::reduce_once(a, carry, to_words(m).as_ref());
    };
    changed(a, add).0
}

#[inline(always)]
pub(super) fn difference<U: Descriptor>(a: U, b: U, m: U) -> U {
    changed(a, |a| words::subtract(a, to_words(b).as_ref()) && words::add(a, to_words(m).as_ref())).0
}

/// `a * b / R`, reduced, for any `a` and a `b` of at most `m`.
#[inline(always)]
pub(super) fn montgomery_product<U: Descriptor>(a: U, b: U, m: U, m_prime: u32) -> U {
    let [a, b, m]: [U::__Words; 3] = [to_words(a), to_words(b), to_words(m)];
    changed(zero(), |product| {
        words::Modulus::new(m.as_ref(), U::BITS, m_prime).multiply(product, a.as_ref(), b.as_ref())
    })
    .0
}

/// `None` for the exponent 0.
pub(super) fn montgomery_power<U: Descriptor>(form: U, exponent: &[u64], m: U, m_prime: u32) -> Option<U> {
    let (m, mut scratch) = (to_words(m), Scratch::<U, POWER_SCRATCH>::new());
    let m: words::Modulus<'_> = words::Modulus::new(m.as_ref(), U::BITS, m_prime);
    (words::bit_length(exponent) > 0)
        .then(|| changed(form, |a| words::montgomery_power(a, exponent, m, scratch.words())).0)
}

fn even_power<U: Descriptor>(base: U, exponent: &[u64], m: U) -> Checked<U> {
    if words::bit_length(exponent) == 0 {
        return modulo(one::<U>(), m);
    }
    let mut scratch: Scratch<U, POWER_SCRATCH> = Scratch::new();
    Ok(changed(modulo(base, m)?, |a| words::plain_power(a, exponent, to_words(m).as_ref(), scratch.words())).0)
}
