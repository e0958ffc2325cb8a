//! Operations that take no modulus.

use limbfuse_core::error::ArithError::{DivideByZero, QuotientOverflow};
use limbfuse_core::words;

use super::{Checked, Scratch, require, resized, to_words};
use crate::types::{Descriptor, Wide};

/// Defines functions that are generic over the descriptor `U`.
macro_rules! operations {
    ($($name:ident $(<$($other:ident: $bound:path),*>)? ($($parameter:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline]
        pub fn $name<$($($other: $bound,)*)? U: Descriptor>($($parameter: $ty),*) -> $result {
            $body
        }
    )*};
}
pub(super) use operations;

operations! {
    zero() -> U = U::zeroed();
    one() -> U = U::from(1);
    max_value() -> U = bit_not(zero());
    width() -> u32 = U::BITS;
    from(value: impl Into<u64>) -> U = resized(&value.into());
    from_limbs(limbs: impl bytemuck::Pod) -> U = resized(&limbs);
    from_le_bytes(bytes: impl bytemuck::Pod) -> U = resized(&bytes);
    from_be_bytes(bytes: impl bytemuck::Pod) -> U = swap_bytes(from_le_bytes(bytes));
    to_le_bytes<B: bytemuck::Pod>(a: U) -> B = resized(&a);
    to_be_bytes<B: bytemuck::Pod>(a: U) -> B = to_le_bytes(swap_bytes(a));

    to_u32(a: U) -> u32 = resized(&a);
    to_u64(a: U) -> u64 = resized(&a);
    limb(a: U, index: u32) -> u32 = a.limbs().get(index as usize).copied().unwrap_or(0);
    bit(a: U, at: u32) -> bool = limb(a, at / 32) >> (at % 32) & 1 == 1;
    bits(a: U, at: u32, count: u32) -> u32 = (words::word_at(to_words(a).as_ref(), at.into()) % (1 << count.min(32))) as u32;
    is_zero(a: U) -> bool = a == U::zeroed();
    is_odd(a: U) -> bool = to_u32(a) % 2 == 1;

    resize<V: Descriptor>(a: U) -> V = resized(&a);
    resize_wide<V: Descriptor>(a: Wide<U>) -> V = resized(&a);
    wide(lo: U, hi: U) -> Wide<U> = Wide::new(lo, hi);

    add(a: U, b: U) -> U = changed(a, |a| words::add(a, to_words(b).as_ref())).0;
    sub(a: U, b: U) -> U = overflowing_sub(a, b).0;
    add_scalar(a: U, b: u32) -> U = add(a, b.into());
    sub_scalar(a: U, b: u32) -> U = sub(a, b.into());
    wrapping_neg(a: U) -> U = sub(zero(), a);
    overflowing_add(a: U, b: U) -> (U, bool) = {
        let sum: U = add(a, b);
        (sum, sum < a)
    };
    overflowing_sub(a: U, b: U) -> (U, bool) = changed(a, |a| words::subtract(a, to_words(b).as_ref()));

    mul_wide(a: U, b: U) -> Wide<U> = {
        let mut product: Scratch<U, 2> = Scratch::new();
        words::multiply(product.words(), to_words(b).as_ref(), to_words(a).as_ref());
        product.wide()
    };
    square(a: U) -> Wide<U> = mul_wide(a, a);
    mul_low(a: U, b: U) -> U = mul_wide(a, b).lo;
    mul_high(a: U, b: U) -> U = mul_wide(a, b).hi;
    mul_scalar(a: U, b: u32) -> U = mul_low(a, b.into());
    overflowing_mul_scalar(a: U, b: u32) -> (U, u32) = {
        let product: Wide<U> = mul_wide(a, b.into());
        (product.lo, to_u32(product.hi))
    };

    quotient(a: U, d: U) -> Checked<U> = div_rem(a, d).map(|(quotient, _)| quotient);
    div_rem<D: Descriptor>(a: U, d: D) -> Checked<(U, D)> =
        require(!is_zero(d), DivideByZero).map(|()| changed(a, |a| changed(d, |d| words::divide(a, d)).0));
    div_rem_wide(a: Wide<U>, d: U) -> Checked<(U, U)> =
        divide_wide(a, d).and_then(|(quotient, rest)| require(a.hi < d, QuotientOverflow).map(|()| (quotient, rest)));
    div_rem_narrow<H: Descriptor, D: Descriptor>(a: U, d: D) -> Checked<(H, D)> = {
        let (quotient, rest): (U, D) = div_rem(a, d)?;
        require(U::BITS - leading_zeros(quotient) <= H::BITS, QuotientOverflow).map(|()| (resize(quotient), rest))
    };
    div_rem_scalar(a: U, d: u32) -> Checked<(U, u32)> = div_rem(a, U::from(d)).map(|(quotient, rest)| (quotient, to_u32(rest)));
    isqrt(a: U) -> U = changed(a, words::square_root).0;

    less(a: U, b: U) -> bool = a < b;
    compare(a: U, b: U) -> i32 = a.cmp(&b) as i32;
    compare_scalar(a: U, b: impl Into<u64>) -> i32 =
        if U::BITS - leading_zeros(a) > u64::BITS { 1 } else { to_u64(a).cmp(&b.into()) as i32 };
    minimum(a: U, b: U) -> U = a.min(b);
    maximum(a: U, b: U) -> U = a.max(b);

    bit_and(a: U, b: U) -> U = limbwise(a, b, |a, b| a & b);
    bit_or(a: U, b: U) -> U = limbwise(a, b, |a, b| a | b);
    bit_xor(a: U, b: U) -> U = limbwise(a, b, |a, b| a ^ b);
    bit_not(a: U) -> U = limbwise(a, a, |a, _| !a);
    shift_left(a: U, shift: u32) -> U = changed(a, |target| words::shift(target, to_words(a).as_ref(), -i64::from(shift))).0;
    shift_right(a: U, shift: u32) -> U = changed(a, |target| words::shift(target, to_words(a).as_ref(), shift.into())).0;
    rotate_left(a: U, shift: u32) -> U = bit_or(shift_left(a, shift % U::BITS), shift_right(a, U::BITS - shift % U::BITS));
    rotate_right(a: U, shift: u32) -> U = rotate_left(a, U::BITS - shift % U::BITS);
    leading_zeros(a: U) -> u32 = U::BITS - words::bit_length(to_words(a).as_ref()) as u32;
    trailing_zeros(a: U) -> u32 =
        (0..).zip(a.limbs()).find(|(_, limb)| **limb != 0).map_or(U::BITS, |(at, limb)| 32 * at + limb.trailing_zeros());
    count_ones(a: U) -> u32 = a.limbs().iter().map(|limb| limb.count_ones()).sum();
}

pub fn to_limbs<U: Descriptor, const N: usize>(a: U) -> [u32; N] {
    resized(&a)
}

pub fn with_limb<U: Descriptor>(mut a: U, index: u32, word: u32) -> U {
    if let Some(limb) = a.limbs_mut().get_mut(index as usize) {
        *limb = word;
    }
    a
}

/// The low bits of what `change` makes of a value's words, and what it gives.
#[inline(always)]
pub(super) fn changed<U: Descriptor, R>(value: U, change: impl FnOnce(&mut [u64]) -> R) -> (U, R) {
    let mut words: U::__Words = to_words(value);
    let result: R = change(words.as_mut());
    (resized(&words), result)
}

/// The low half of the quotient, and the remainder.
pub(crate) fn divide_wide<U: Descriptor>(a: Wide<U>, d: U) -> Checked<(U, U)> {
    require(!is_zero(d), DivideByZero)?;
    let mut dividend: Scratch<U, 2> = Scratch::holding(a);
    let (rest, ()) = changed(d, |divisor| words::divide(dividend.words(), divisor));
    Ok((dividend.wide().lo, rest))
}

fn limbwise<U: Descriptor>(mut a: U, b: U, combine: impl Fn(u32, u32) -> u32) -> U {
    a.limbs_mut().iter_mut().zip(b.limbs()).for_each(|(a, b)| *a = combine(*a, *b));
    a
}

pub fn swap_bytes<U: Descriptor>(mut a: U) -> U {
    bytemuck::bytes_of_mut(&mut a).reverse();
    a
}
