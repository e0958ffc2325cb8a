//! Conversions between `Uint`, bytes and `BigUint`. None truncates.

use num_bigint::BigUint;

use super::uint::for_every_uint;
use super::{Bits, Descriptor, Mode, Policy, Uint, Width, big, wrapped};
use crate::{Error, arithmetic};

for_every_uint! {
    impl [] {
        /// From bytes, lowest first. Short input and extra zeros are fine.
        pub fn from_le_slice(bytes: &[u8]) -> Result<Self, Error> {
            Self::from_rising_bytes(bytes.iter())
        }

        /// From bytes, highest first. Short input and leading zeros are fine.
        pub fn from_be_slice(bytes: &[u8]) -> Result<Self, Error> {
            Self::from_rising_bytes(bytes.iter().rev())
        }

        /// From `[u8; BITS / 8]`, lowest first.
        pub fn from_le_bytes(bytes: <Bits<BITS> as Width>::Bytes) -> Self {
            arithmetic::from_le_bytes(bytes)
        }

        /// From `[u8; BITS / 8]`, highest first.
        pub fn from_be_bytes(bytes: <Bits<BITS> as Width>::Bytes) -> Self {
            arithmetic::from_be_bytes(bytes)
        }

        /// A width below 64 bits does not compile.
        pub const fn from_u64(value: u64) -> Self {
            const { assert!(BITS >= 64, "a `u64` does not fit this width") };
            Self::starting_with(value as u128, 0)
        }

        /// A width below 128 bits does not compile.
        pub const fn from_u128(value: u128) -> Self {
            const { assert!(BITS >= 128, "a `u128` does not fit this width") };
            Self::starting_with(value, 0)
        }

        fn from_rising_bytes<'a>(mut bytes: impl Iterator<Item = &'a u8>) -> Result<Self, Error> {
            let mut value = Self::ZERO;
            for (target, byte) in bytemuck::bytes_of_mut(&mut value).iter_mut().zip(&mut bytes) {
                *target = *byte;
            }
            if bytes.all(|&byte| byte == 0) { Ok(value) } else { Err(Error::DoesNotFit { bits: Self::BITS }) }
        }

        /// `BITS / 8` bytes, lowest first.
        pub fn to_le_bytes(&self) -> Vec<u8> {
            bytemuck::bytes_of(self).to_vec()
        }

        /// `BITS / 8` bytes, highest first.
        pub fn to_be_bytes(&self) -> Vec<u8> {
            bytemuck::bytes_of(self).iter().rev().copied().collect()
        }
    }
    impl [From<u32> for] {
        fn from(word: u32) -> Self {
            let mut value = Self::ZERO;
            value.limbs_mut()[0] = word;
            value
        }
    }
    impl [TryFrom<&BigUint> for] {
        type Error = Error;

        fn try_from(value: &BigUint) -> Result<Self, Error> {
            if value.bits() <= BITS as u64 { Ok(wrapped(value)) } else { Err(Error::DoesNotFit { bits: Self::BITS }) }
        }
    }
    impl [TryFrom<BigUint> for] {
        type Error = Error;

        fn try_from(value: BigUint) -> Result<Self, Error> {
            Self::try_from(&value)
        }
    }
}

impl<const BITS: usize, M: Mode, P: Policy> From<Uint<BITS, M, P>> for BigUint
where
    Bits<BITS>: Width,
{
    fn from(value: Uint<BITS, M, P>) -> BigUint {
        big(value)
    }
}

impl<const BITS: usize, M: Mode, P: Policy> From<&Uint<BITS, M, P>> for BigUint
where
    Bits<BITS>: Width,
{
    fn from(value: &Uint<BITS, M, P>) -> BigUint {
        big(*value)
    }
}
