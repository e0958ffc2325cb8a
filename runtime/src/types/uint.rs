//! The host's big integer: its limbs, constants and comparisons.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};
use num_bigint::BigUint;

use super::{Auto, Bits, Descriptor, Mode, OnErrorReport, Policy, Width};

/// An unsigned integer of `BITS / 32` little-endian `u32` limbs.
///
/// `M` says who holds the value in a kernel, and `P` what a failing operation does there. Neither
/// changes its bytes. It has a kernel's operators, and its methods through [`Arithmetic`](crate::Arithmetic).
#[repr(transparent)]
pub struct Uint<const BITS: usize, M = Auto, P = OnErrorReport>
where
    Bits<BITS>: Width,
{
    pub(super) limbs: <Bits<BITS> as Width>::Limbs,
    kind: PhantomData<fn() -> (M, P)>,
}

/// Implements a trait for every `Uint`.
macro_rules! for_every_uint {
    ($(impl [$($implemented:tt)*] { $($body:tt)* })*) => {$(
        impl<const BITS: usize, M: Mode, P: Policy> $($implemented)* Uint<BITS, M, P> where Bits<BITS>: Width {
            $($body)*
        }
    )*};
}
pub(super) use for_every_uint;

for_every_uint! {
    impl [] {
        /// The width.
        pub const BITS: u32 = BITS as u32;
        /// The width in bytes.
        pub const BYTES: usize = BITS / 8;
        /// 0.
        pub const ZERO: Self = Self::starting_with(0, 0);
        /// 1.
        pub const ONE: Self = Self::starting_with(1, 0);
        /// `2^BITS - 1`.
        pub const MAX: Self = Self::starting_with(u128::MAX, u32::MAX);

        /// From `[u32; BITS / 32]`, lowest limb first.
        pub const fn from_limbs(limbs: <Bits<BITS> as Width>::Limbs) -> Self {
            Self { limbs, kind: PhantomData }
        }

        /// As `[u32; BITS / 32]`, lowest limb first.
        pub const fn to_limbs(&self) -> <Bits<BITS> as Width>::Limbs {
            self.limbs
        }

        pub(super) const fn starting_with(low: u128, others: u32) -> Self {
            let mut limbs: [u32; 1024] = [others; 1024];
            [limbs[0], limbs[1], limbs[2], limbs[3]] = [low as u32, (low >> 32) as u32, (low >> 64) as u32, (low >> 96) as u32];
            // SAFETY: `Limbs` is an array of at most 1024 `u32`s.
            Self::from_limbs(unsafe { limbs.as_ptr().cast::<<Bits<BITS> as Width>::Limbs>().read() })
        }
    }
    impl [Copy for] {}
    impl [Clone for] {
        fn clone(&self) -> Self {
            *self
        }
    }
    impl [Default for] {
        fn default() -> Self {
            Self::ZERO
        }
    }
    impl [Eq for] {}
    impl [PartialEq for] {
        fn eq(&self, other: &Self) -> bool {
            self.limbs() == other.limbs()
        }
    }
    impl [Ord for] {
        fn cmp(&self, other: &Self) -> Ordering {
            self.limbs().iter().rev().cmp(other.limbs().iter().rev())
        }
    }
    impl [PartialOrd for] {
        fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
            Some(self.cmp(other))
        }
    }
    impl [Hash for] {
        fn hash<H: Hasher>(&self, state: &mut H) {
            self.limbs().hash(state);
        }
    }
}

// SAFETY: a `Uint` is transparent over an array of `u32`.
unsafe impl<const BITS: usize, M: Mode, P: Policy> Zeroable for Uint<BITS, M, P> where Bits<BITS>: Width {}
// SAFETY: as above.
unsafe impl<const BITS: usize, M: Mode, P: Policy> Pod for Uint<BITS, M, P> where Bits<BITS>: Width {}

pub(crate) fn big<U: Descriptor>(value: U) -> BigUint {
    BigUint::from_slice(value.limbs())
}

/// The low bits.
pub(crate) fn wrapped<U: Descriptor>(value: &BigUint) -> U {
    let mut low = U::zeroed();
    for (limb, digit) in low.limbs_mut().iter_mut().zip(value.iter_u32_digits()) {
        *limb = digit;
    }
    low
}
