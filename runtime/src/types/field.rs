//! What a `#[modulus = ..]` type has on the host.

use std::fmt::Debug;

use bytemuck::Pod;

use super::{Descriptor, Element};
use crate::{Error, arithmetic};

/// Implemented by `bigint_kernel!` alone.
pub trait FieldConstants: Element + Pod + Eq + Debug {
    /// The descriptor.
    type Uint: Descriptor;
    /// An odd number above 1.
    const MODULUS: Self::Uint;
    #[doc(hidden)]
    const __NAME: &'static str;
    /// The Montgomery form of 1.
    #[doc(hidden)]
    const __R: Self::Uint;
    #[doc(hidden)]
    const __R_SQUARED: Self::Uint;
    #[doc(hidden)]
    const __M_PRIME: u32;
}

/// A prime field that `#[modulus = ..]` declared. In memory an element is its Montgomery form.
pub trait Field: FieldConstants {
    /// The element that a value reduces to.
    fn new(value: Self::Uint) -> Self {
        arithmetic::field_new(value)
    }

    /// The plain value, below the modulus.
    fn value(&self) -> Self::Uint {
        arithmetic::field_value(*self)
    }
}

impl<F: FieldConstants> Field for F {}

/// Refuses a value that is not reduced, since that is most often one for another field.
pub fn field_element<F: Field>(value: F::Uint) -> Result<F, Error> {
    if value >= F::MODULUS {
        let advice: String = format!("`{}::new` reduces a `Uint`", F::__NAME);
        return Err(Error::InvalidArgument(format!("{value} is not below the modulus of `{}`; {advice}", F::__NAME)));
    }
    Ok(F::new(value))
}

/// A `-` before the digits negates the element.
pub fn parse_field<F: Field>(text: &str) -> Result<F, Error> {
    match text.trim_start_matches(super::text::is_padding).strip_prefix('-') {
        Some(magnitude) => field_element(magnitude.parse()?).map(arithmetic::field_neg),
        None => field_element(text.parse()?),
    }
}

/// What every field has: on the host, and as the CPU back end's own copy.
#[doc(hidden)]
#[macro_export]
macro_rules! __field {
    ($field:ident, $name:literal, $uint:ty, $modulus:expr, $r:expr, $r_squared:expr, $m_prime:literal) => {
        // SAFETY: a field is transparent over its descriptor.
        unsafe impl $crate::__private::Zeroable for $field {}
        // SAFETY: as above.
        unsafe impl $crate::__private::Pod for $field {}
        impl $crate::Element for $field {
            $crate::__plain_element!();

            fn __leaves(offset: ::core::primitive::usize, leaves: &mut $crate::__private::Leaves) {
                leaves.push((offset, $crate::__private::Leaf::of_field::<Self>()));
            }
        }
        impl $crate::__private::FieldConstants for $field {
            type Uint = $uint;
            const MODULUS: $uint = $modulus;
            const __NAME: &'static ::core::primitive::str = $name;
            const __R: $uint = $r;
            const __R_SQUARED: $uint = $r_squared;
            const __M_PRIME: ::core::primitive::u32 = $m_prime;
        }
        impl ::core::fmt::Debug for $field {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::write!(formatter, "{}({})", $name, $crate::Field::value(self))
            }
        }
    };
}

/// What `#[host]` adds to a field.
#[doc(hidden)]
#[macro_export]
macro_rules! __host_field {
    ($field:ident) => {
        $crate::__host_field!(@operator $field, Add add, AddAssign add_assign, field_add);
        $crate::__host_field!(@operator $field, Sub sub, SubAssign sub_assign, field_sub);
        $crate::__host_field!(@operator $field, Mul mul, MulAssign mul_assign, field_mul);
        $crate::__field_serde!($field);

        impl ::core::ops::Neg for $field {
            type Output = Self;

            fn neg(self) -> Self {
                $crate::__private::ops::field_neg(self)
            }
        }
        impl $field {
            /// The product with itself.
            pub fn square(&self) -> Self {
                $crate::__private::ops::field_square(*self)
            }
            /// The sum with itself.
            pub fn double(&self) -> Self {
                $crate::__private::ops::field_double(*self)
            }
            /// Whether it is 0.
            pub fn is_zero(&self) -> ::core::primitive::bool {
                $crate::__private::ops::field_is_zero(*self)
            }
            /// The power. 0 to the 0 is 1.
            pub fn pow(&self, exponent: impl $crate::Exponent) -> Self {
                $crate::__private::ops::field_pow(*self, exponent)
            }
            /// The inverse, which 0 lacks.
            pub fn inv(&self) -> ::core::result::Result<Self, $crate::ArithError> {
                $crate::__private::ops::field_inv(*self)
            }
            /// Of the two square roots, that with the lower value.
            pub fn sqrt(&self) -> ::core::option::Option<Self> {
                $crate::__private::ops::field_sqrt(*self)
            }
        }
        impl ::core::default::Default for $field {
            fn default() -> Self {
                Self::ZERO
            }
        }
        impl ::core::fmt::Display for $field {
            fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(&$crate::Field::value(self), formatter)
            }
        }
        impl ::core::str::FromStr for $field {
            type Err = $crate::Error;

            fn from_str(text: &::core::primitive::str) -> ::core::result::Result<Self, $crate::Error> {
                $crate::__private::parse_field(text)
            }
        }
    };
    (@operator $field:ident, $operator:ident $method:ident, $assignment:ident $assign:ident, $function:ident) => {
        impl ::core::ops::$operator for $field {
            type Output = Self;

            #[inline]
            fn $method(self, other: Self) -> Self {
                $crate::__private::ops::$function(self, other)
            }
        }
        impl ::core::ops::$assignment for $field {
            #[inline]
            fn $assign(&mut self, other: Self) {
                *self = $crate::__private::ops::$function(*self, other);
            }
        }
    };
}

#[cfg(feature = "serde")]
#[doc(hidden)]
#[macro_export]
macro_rules! __field_serde {
    ($field:ident) => {
        impl $crate::__private::serde::Serialize for $field {
            fn serialize<__S: $crate::__private::serde::Serializer>(
                &self,
                serializer: __S,
            ) -> ::core::result::Result<__S::Ok, __S::Error> {
                $crate::__private::serde::Serialize::serialize(&$crate::Field::value(self), serializer)
            }
        }
        impl<'de> $crate::__private::serde::Deserialize<'de> for $field {
            fn deserialize<__D: $crate::__private::serde::Deserializer<'de>>(
                deserializer: __D,
            ) -> ::core::result::Result<Self, __D::Error> {
                $crate::__private::field_element($crate::__private::serde::Deserialize::deserialize(deserializer)?)
                    .map_err($crate::__private::serde::de::Error::custom)
            }
        }
    };
}

#[cfg(not(feature = "serde"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __field_serde {
    ($field:ident) => {};
}
