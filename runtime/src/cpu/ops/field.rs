//! Operations of a prime field.

use bytemuck::must_cast;

use super::modular::{difference, inv_mod, pow_mod, sum};
use super::{Checked, Exponent};
use crate::types::{Field, big, divide_by_r, wrapped};

fn raw<F: Field>(a: F) -> F::Uint {
    must_cast(a)
}

macro_rules! field_operations {
    ($($name:ident($($parameter:ident: $ty:ty),*) -> $result:ty = $body:expr;)*) => {$(
        pub fn $name<F: Field>($($parameter: $ty),*) -> $result {
            $body
        }
    )*};
}

field_operations! {
    field_zero() -> F = F::zeroed();
    field_one() -> F = field_from(1);
    field_modulus() -> F::Uint = F::MODULUS;
    field_new(value: F::Uint) -> F = F::new(value);
    field_from(value: u32) -> F = F::new(value.into());
    field_value(a: F) -> F::Uint = a.value();
    field_is_zero(a: F) -> bool = a == F::zeroed();
    field_add(a: F, b: F) -> F = must_cast(sum(raw(a), raw(b), F::MODULUS));
    field_sub(a: F, b: F) -> F = must_cast(difference(raw(a), raw(b), F::MODULUS));
    field_neg(a: F) -> F = field_sub(F::zeroed(), a);
    field_double(a: F) -> F = field_add(a, a);
    field_mul(a: F, b: F) -> F = must_cast(wrapped::<F::Uint>(&divide_by_r(big(raw(a)) * big(raw(b)), F::MODULUS)));
    field_square(a: F) -> F = field_mul(a, a);
    field_pow(a: F, e: impl Exponent) -> F = F::new(pow_mod(a.value(), e, F::MODULUS).unwrap_or_default());
    field_inv(a: F) -> Checked<F> = inv_mod(a.value(), F::MODULUS).map(F::new);
}
