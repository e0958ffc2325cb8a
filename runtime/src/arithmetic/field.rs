//! Operations of a prime field.

use bytemuck::must_cast;

use super::modular::{difference, inv_mod, montgomery_power, montgomery_product, sum};
use super::plain::{one, shift_right, sub_scalar, trailing_zeros};
use super::{Checked, Exponent};
use crate::types::Field;

/// Half of all elements are no squares, so for a prime this many tries do not all fail.
const MOST_TRIES_FOR_A_NON_SQUARE: u32 = 1 << 12;

#[inline(always)]
fn raw<F: Field>(a: F) -> F::Uint {
    must_cast(a)
}

#[inline(always)]
fn product<F: Field>(a: F::Uint, b: F::Uint) -> F::Uint {
    montgomery_product(a, b, F::MODULUS, F::__M_PRIME)
}

macro_rules! field_operations {
    ($($name:ident($($parameter:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[inline]
        pub fn $name<F: Field>($($parameter: $ty),*) -> $result {
            $body
        }
    )*};
}

field_operations! {
    field_zero() -> F = F::zeroed();
    field_one() -> F = must_cast(F::__R);
    field_modulus() -> F::Uint = F::MODULUS;
    field_new(value: F::Uint) -> F = must_cast(product::<F>(value, F::__R_SQUARED));
    field_from(value: u32) -> F = field_new(value.into());
    field_value(a: F) -> F::Uint = product::<F>(raw(a), one());
    field_is_zero(a: F) -> bool = a == F::zeroed();
    field_add(a: F, b: F) -> F = must_cast(sum(raw(a), raw(b), F::MODULUS));
    field_sub(a: F, b: F) -> F = must_cast(difference(raw(a), raw(b), F::MODULUS));
    field_neg(a: F) -> F = field_sub(F::zeroed(), a);
    field_double(a: F) -> F = field_add(a, a);
    field_mul(a: F, b: F) -> F = must_cast(product::<F>(raw(a), raw(b)));
    field_square(a: F) -> F = field_mul(a, a);
    field_pow(a: F, e: impl Exponent) -> F =
        montgomery_power(raw(a), e.__words().as_ref(), F::MODULUS, F::__M_PRIME).map_or(field_one(), must_cast);
    field_inv(a: F) -> Checked<F> = inv_mod(field_value(a), F::MODULUS).map(field_new);
}

/// The root with the lower value, by the algorithm of Tonelli and Shanks (Cohen, "A course in computational algebraic
/// number theory", 1.5.1). Modulo a number that is not prime it may miss a root, but gives no wrong one.
pub fn field_sqrt<F: Field>(a: F) -> Option<F> {
    let (unit, order): (F, F::Uint) = (field_one(), sub_scalar(F::MODULUS, 1));
    let mut two_adicity: u32 = trailing_zeros(order);
    let odd_part: F::Uint = shift_right(order, two_adicity);
    let almost: F = field_pow(a, shift_right(odd_part, 1));
    // `root^2 = a * error` throughout, and each round lowers the error's order, which is a power of two.
    let mut root: F = field_mul(a, almost);
    let mut error: F = field_mul(root, almost);
    let mut generator: Option<F> = None;
    let squares = |start: F| std::iter::successors(Some(start), |&power| Some(field_square(power)));
    while error != unit && !field_is_zero(a) {
        let error_order: u32 = squares(error).take(two_adicity as usize).position(|power| power == unit)? as u32;
        let is_no_square = |z: &F| field_pow(*z, shift_right(order, 1)) == field_neg(unit);
        let found = || Some(field_pow((2..MOST_TRIES_FOR_A_NON_SQUARE).map(field_from).find(is_no_square)?, odd_part));
        let step: F = squares(generator.or_else(found)?).nth((two_adicity - error_order - 1) as usize)?;
        (root, error) = (field_mul(root, step), field_mul(error, field_square(step)));
        (generator, two_adicity) = (Some(field_square(step)), error_order);
    }
    Some(std::cmp::min_by_key(root, field_neg(root), |&root| field_value(root)))
}
