//! Conversions between `Uint`, bytes and `BigUint`. None truncates.

use num_bigint::BigUint;

use super::uint::for_every_uint;
use super::{Bits, Descriptor, Mode, Policy, Uint, Width, big, wrapped};
use crate::Error;

for_every_uint! {
    impl [] {
        /// From bytes, lowest first. Short input and extra zeros are fine.
        pub fn from_le_slice(bytes: &[u8]) -> Result<Self, Error> {
            Self::from_le_bytes(bytes.iter())
        }

        /// From bytes, highest first. Short input and leading zeros are fine.
        pub fn from_be_slice(bytes: &[u8]) -> Result<Self, Error> {
            Self::from_le_bytes(bytes.iter().rev())
        }

        fn from_le_bytes<'a>(mut bytes: impl Iterator<Item = &'a u8>) -> Result<Self, Error> {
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
