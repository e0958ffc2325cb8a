//! Operations that take no modulus.

use limbfuse_core::error::ArithError::{DivideByZero, QuotientOverflow};
use num_bigint::BigUint;
use num_integer::Integer;
use num_traits::One;

use super::{Checked, require};
use crate::types::{Descriptor, Wide, big, wrapped};

fn split<U: Descriptor>(value: &BigUint) -> Wide<U> {
    Wide::new(wrapped(value), wrapped(&(value >> U::BITS)))
}

fn divided<Q: Descriptor, D: Descriptor>(dividend: BigUint, divisor: D) -> Checked<(Q, D)> {
    require(!is_zero(divisor), DivideByZero)?;
    let (quotient, rest) = dividend.div_rem(&big(divisor));
    Ok((Q::try_from(&quotient).map_err(|_| QuotientOverflow)?, wrapped(&rest)))
}

/// Defines functions that are generic over the descriptor `U`.
macro_rules! operations {
    ($($name:ident $(<$($other:ident: $bound:path),*>)? ($($parameter:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {$(
        pub fn $name<$($($other: $bound,)*)? U: Descriptor>($($parameter: $ty),*) -> $result {
            $body
        }
    )*};
}
pub(super) use operations;

operations! {
    zero() -> U = U::zeroed();
    one() -> U = U::from(1);
    max_value() -> U = wrapped(&((BigUint::one() << U::BITS) - 1u32));
    width() -> u32 = U::BITS;
    from(value: impl Into<u64>) -> U = wrapped(&BigUint::from(value.into()));
    from_limbs(limbs: impl AsRef<[u32]>) -> U = wrapped(&BigUint::from_slice(limbs.as_ref()));

    to_u32(a: U) -> u32 = limb(a, 0);
    to_u64(a: U) -> u64 = u64::from(limb(a, 1)) << 32 | u64::from(limb(a, 0));
    limb(a: U, index: u32) -> u32 = a.limbs().get(index as usize).copied().unwrap_or(0);
    bit(a: U, at: u32) -> bool = bits(a, at, 1) == 1;
    bits(a: U, at: u32, count: u32) -> u32 = to_u32(shift_right(a, at)) & ((1u64 << count.min(32)) - 1) as u32;
    is_zero(a: U) -> bool = a == U::zeroed();
    is_odd(a: U) -> bool = to_u32(a) % 2 == 1;

    resize<V: Descriptor>(a: U) -> V = wrapped(&big(a));
    resize_wide<V: Descriptor>(a: Wide<U>) -> V = wrapped(&a.into());
    wide(lo: U, hi: U) -> Wide<U> = Wide::new(lo, hi);

    add(a: U, b: U) -> U = overflowing_add(a, b).0;
    sub(a: U, b: U) -> U = overflowing_sub(a, b).0;
    add_scalar(a: U, b: u32) -> U = add(a, b.into());
    sub_scalar(a: U, b: u32) -> U = sub(a, b.into());
    wrapping_neg(a: U) -> U = sub(zero(), a);
    overflowing_add(a: U, b: U) -> (U, bool) = {
        let sum = big(a) + big(b);
        (wrapped(&sum), sum.bit(U::BITS.into()))
    };
    overflowing_sub(a: U, b: U) -> (U, bool) = (wrapped(&((BigUint::one() << U::BITS) + big(a) - big(b))), a < b);

    mul_wide(a: U, b: U) -> Wide<U> = split(&(big(a) * big(b)));
    square(a: U) -> Wide<U> = mul_wide(a, a);
    mul_low(a: U, b: U) -> U = mul_wide(a, b).lo;
    mul_high(a: U, b: U) -> U = mul_wide(a, b).hi;
    mul_scalar(a: U, b: u32) -> U = mul_low(a, b.into());
    overflowing_mul_scalar(a: U, b: u32) -> (U, u32) = (mul_scalar(a, b), to_u32(mul_high(a, b.into())));

    quotient(a: U, d: U) -> Checked<U> = div_rem(a, d).map(|(quotient, _)| quotient);
    div_rem<D: Descriptor>(a: U, d: D) -> Checked<(U, D)> = divided(big(a), d);
    div_rem_wide(a: Wide<U>, d: U) -> Checked<(U, U)> = divided(a.into(), d);
    div_rem_narrow<H: Descriptor, D: Descriptor>(a: U, d: D) -> Checked<(H, D)> = divided(big(a), d);
    div_rem_scalar(a: U, d: u32) -> Checked<(U, u32)> = div_rem(a, U::from(d)).map(|(quotient, rest)| (quotient, to_u32(rest)));
    isqrt(a: U) -> U = wrapped(&big(a).sqrt());

    less(a: U, b: U) -> bool = a < b;
    compare(a: U, b: U) -> i32 = a.cmp(&b) as i32;
    compare_scalar(a: U, b: impl Into<BigUint>) -> i32 = big(a).cmp(&b.into()) as i32;
    minimum(a: U, b: U) -> U = a.min(b);
    maximum(a: U, b: U) -> U = a.max(b);

    bit_and(a: U, b: U) -> U = wrapped(&(big(a) & big(b)));
    bit_or(a: U, b: U) -> U = wrapped(&(big(a) | big(b)));
    bit_xor(a: U, b: U) -> U = wrapped(&(big(a) ^ big(b)));
    bit_not(a: U) -> U = bit_xor(a, max_value());
    shift_left(a: U, shift: u32) -> U = wrapped(&(big(a) << shift.min(U::BITS)));
    shift_right(a: U, shift: u32) -> U = wrapped(&(big(a) >> shift));
    rotate_left(a: U, shift: u32) -> U = bit_or(shift_left(a, shift % U::BITS), shift_right(a, U::BITS - shift % U::BITS));
    rotate_right(a: U, shift: u32) -> U = rotate_left(a, U::BITS - shift % U::BITS);
    leading_zeros(a: U) -> u32 = U::BITS - big(a).bits() as u32;
    trailing_zeros(a: U) -> u32 = big(a).trailing_zeros().map_or(U::BITS, |zeros| zeros as u32);
    count_ones(a: U) -> u32 = big(a).count_ones() as u32;
}

pub fn to_limbs<U: Descriptor, const N: usize>(a: U) -> [u32; N] {
    std::array::from_fn(|index| a.limbs()[index])
}

pub fn with_limb<U: Descriptor>(mut a: U, index: u32, word: u32) -> U {
    if let Some(limb) = a.limbs_mut().get_mut(index as usize) {
        *limb = word;
    }
    a
}
