//! Double-width values, and moduli with their precomputed constants.

use std::hash::{Hash, Hasher};

use bytemuck::{Pod, Zeroable};
use limbfuse_core::error::ArithError;
use limbfuse_core::montgomery::m_prime;
use num_bigint::BigUint;

use super::uint::for_every_uint;
use super::{Bits, Descriptor, Mode, Policy, Uint, Width, big};
use crate::arithmetic;

/// A value of twice `U`'s width, such as a product.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Wide<U> {
    /// The low half.
    pub lo: U,
    /// The high half.
    pub hi: U,
}

impl<U: Descriptor> Wide<U> {
    /// `hi * 2^BITS + lo`.
    pub const fn new(lo: U, hi: U) -> Self {
        Self { lo, hi }
    }
}

impl<U: Descriptor> From<Wide<U>> for BigUint {
    fn from(value: Wide<U>) -> BigUint {
        big(value.hi) << U::BITS | big(value.lo)
    }
}

/// A value in Montgomery form: times `2^BITS`, modulo a [`MontgomeryModulus`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Mont<U>(U);

impl<U: Descriptor> Mont<U> {
    /// Takes a value that is already in Montgomery form, and below its modulus.
    pub const fn from_raw(raw: U) -> Self {
        Self(raw)
    }

    /// The Montgomery form itself.
    pub const fn raw(&self) -> U {
        self.0
    }

    /// The plain value.
    pub fn from_montgomery(&self, m: &MontgomeryModulus<U>) -> U {
        arithmetic::from_montgomery(*self, *m)
    }
}

/// An odd modulus, ready for Montgomery products.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct MontgomeryModulus<U> {
    pub(super) modulus: U,
    m_prime: u32,
}

/// As its modulus, which it lends.
impl<U: Hash> Hash for MontgomeryModulus<U> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.modulus.hash(state);
    }
}

impl<U: Descriptor> MontgomeryModulus<U> {
    /// Fails if the modulus is even.
    pub fn new(modulus: U) -> Result<Self, ArithError> {
        let low = modulus.limbs()[0];
        if low % 2 == 1 { Ok(Self { modulus, m_prime: m_prime(low) }) } else { Err(ArithError::MontgomeryEvenModulus) }
    }

    /// The modulus.
    pub const fn modulus(&self) -> U {
        self.modulus
    }

    /// `-1/m mod 2^32`.
    pub const fn m_prime(&self) -> u32 {
        self.m_prime
    }

    /// The Montgomery form of any value.
    pub fn to_montgomery(&self, value: U) -> Mont<U> {
        arithmetic::to_montgomery(value, *self)
    }
}

for_every_uint! {
    impl [] {
        /// The Montgomery form.
        pub fn to_montgomery(&self, m: &MontgomeryModulus<Self>) -> Mont<Self> {
            m.to_montgomery(*self)
        }
    }
}

/// A modulus other than zero, ready for Barrett reduction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Barrett<U> {
    modulus: U,
    /// `floor((R^2 - 1) / n) - R`, where `n` is the modulus shifted until its top bit is set.
    reciprocal: U,
}

impl<U: Descriptor> Barrett<U> {
    /// Fails if the modulus is zero.
    pub fn new(modulus: U) -> Result<Self, ArithError> {
        let normalised: U = arithmetic::shift_left(modulus, arithmetic::leading_zeros(modulus));
        let all_ones: Wide<U> = Wide::new(arithmetic::max_value(), arithmetic::max_value());
        let (reciprocal, _) = arithmetic::divide_wide(all_ones, normalised).or(Err(ArithError::BarrettDivideByZero))?;
        Ok(Self { modulus, reciprocal })
    }

    /// The modulus.
    pub const fn modulus(&self) -> U {
        self.modulus
    }
}

macro_rules! plain_data {
    ($($name:ident),*) => {$(
        // SAFETY: every field is made of `u32`s, so there is no padding, and any bits are a value.
        unsafe impl<U: Descriptor> Zeroable for $name<U> {}
        // SAFETY: as above.
        unsafe impl<U: Descriptor> Pod for $name<U> {}
    )*};
}
plain_data!(Wide, Mont, MontgomeryModulus, Barrett);
