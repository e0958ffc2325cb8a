//! The three parts of a descriptor, as types.

use std::fmt::{Binary, Debug, Display, LowerHex, Octal, UpperHex};
use std::hash::Hash;
use std::ops::Deref;
use std::str::FromStr;

use bytemuck::Pod;
use limbfuse_core::descriptor as rules;
use num_bigint::BigUint;

use super::{Arithmetic, Element, Uint};
use crate::Error;

mod sealed {
    pub trait Sealed {}
}
use sealed::Sealed;

/// A width as a type, for the bound `Bits<N>: Width`.
#[derive(Debug)]
pub struct Bits<const BITS: usize>;

/// Holds for every multiple of 32 from 32 to 32768.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a width that limbfuse has",
    label = "a width is a multiple of 32, from 32 to 32768"
)]
pub trait Width: Sealed {
    /// `[u32; BITS / 32]`.
    type Limbs: Pod + Send + Sync + AsRef<[u32]> + AsMut<[u32]>;
    /// `[u8; BITS / 8]`.
    type Bytes: Bytes;
    #[doc(hidden)]
    type __Words: Words;
    #[doc(hidden)]
    type __Double<M: Mode, P: Policy>: Descriptor;
    #[doc(hidden)]
    type __Half<M: Mode, P: Policy>: Descriptor;
}

/// An array of bytes, as generic code of the CPU back end needs it.
pub trait Bytes: Element + Pod + Eq + Debug + AsRef<[u8]> + AsMut<[u8]> {}
impl<const N: usize> Bytes for [u8; N] {}

/// An array of 64-bit words.
pub trait Words: Pod + AsRef<[u64]> + AsMut<[u64]> {}
impl<const N: usize> Words for [u64; N] {}

/// Where there is no double or no half, another width stands in, and loading a kernel that needs it fails.
macro_rules! widths {
    ($($bits:literal $limbs:literal $bytes:literal $words:literal $double:literal $half:literal;)*) => {$(
        #[doc(hidden)]
        #[diagnostic::do_not_recommend]
        impl Width for Bits<$bits> {
            type Limbs = [u32; $limbs];
            type Bytes = [u8; $bytes];
            type __Words = [u64; $words];
            type __Double<M: Mode, P: Policy> = Uint<$double, M, P>;
            type __Half<M: Mode, P: Policy> = Uint<$half, M, P>;
        }
    )*};
}
limbfuse_macros::for_each_width!(widths);
impl<const BITS: usize> Sealed for Bits<BITS> {}

/// Who holds a value in a kernel. Results never depend on it.
pub trait Mode: Sealed + Send + Sync + 'static {
    #[doc(hidden)]
    const MODE: rules::Mode;
}

/// What happens when an operation fails.
pub trait Policy: Sealed + Send + Sync + 'static {
    #[doc(hidden)]
    const POLICY: rules::Policy;
}

macro_rules! markers {
    ($kind:ident::$constant:ident; $($(#[$doc:meta])* $name:ident = $value:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Debug)]
        pub enum $name {}
        impl Sealed for $name {}
        impl $kind for $name {
            const $constant: rules::$kind = rules::$kind::$value;
        }
    )*};
}

markers! {
    Mode::MODE;
    /// limbfuse picks the lanes for each kernel. Every operation is available.
    Auto = Auto;
    /// One thread holds a value of up to 1024 bits.
    Thread = Thread;
}

markers! {
    Policy::POLICY;
    /// The instance stops, and the run returns [`Error::Arithmetic`].
    OnErrorReport = Report;
    /// No checks are compiled in. A failing operation ends, with an unspecified value.
    OnErrorNone = None;
    /// The kernel traps, after which CUDA is lost to the process.
    OnErrorTrap = Trap;
    /// The kernel prints the error, block and thread, then traps.
    OnErrorPrintTrap = PrintTrap;
}

/// `LANES` lanes of a warp hold a value: 1, 2, 4, 8, 16 or 32.
#[derive(Debug)]
pub enum Warp<const LANES: usize> {}
impl<const LANES: usize> Sealed for Warp<LANES> {}
impl<const LANES: usize> Mode for Warp<LANES> {
    const MODE: rules::Mode = rules::Mode::Warp(LANES as u32);
}

/// Any [`Uint`], for generic host code.
pub trait Descriptor:
    Sealed
    + Element
    + Pod
    + Ord
    + Hash
    + Default
    + Debug
    + Display
    + LowerHex
    + UpperHex
    + Binary
    + Octal
    + Deref<Target = Arithmetic<Self>>
    + From<u32>
    + Into<BigUint>
    + FromStr<Err = Error>
    + for<'a> TryFrom<&'a BigUint, Error = Error>
{
    /// The width.
    const BITS: u32;
    #[doc(hidden)]
    type Mode: Mode;
    #[doc(hidden)]
    type Policy: Policy;
    #[doc(hidden)]
    type __Bytes: Bytes;
    #[doc(hidden)]
    type __Words: Words;
    #[doc(hidden)]
    type __Double: Descriptor;
    #[doc(hidden)]
    type __Half: Descriptor;

    /// The limbs, lowest first.
    fn limbs(&self) -> &[u32];
    /// The limbs, lowest first.
    fn limbs_mut(&mut self) -> &mut [u32];
}

/// A descriptor whose mode is [`Auto`]: what a generic kernel takes.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not `Unsigned`",
    label = "a generic kernel takes only `Auto` descriptors, such as `Uint<2048>`"
)]
pub trait Unsigned: Descriptor {}

impl<const BITS: usize, M: Mode, P: Policy> Sealed for Uint<BITS, M, P> where Bits<BITS>: Width {}
impl<const BITS: usize, P: Policy> Unsigned for Uint<BITS, Auto, P> where Bits<BITS>: Width {}

impl<const BITS: usize, M: Mode, P: Policy> Descriptor for Uint<BITS, M, P>
where
    Bits<BITS>: Width,
{
    const BITS: u32 = BITS as u32;
    type Mode = M;
    type Policy = P;
    type __Bytes = <Bits<BITS> as Width>::Bytes;
    type __Words = <Bits<BITS> as Width>::__Words;
    type __Double = <Bits<BITS> as Width>::__Double<M, P>;
    type __Half = <Bits<BITS> as Width>::__Half<M, P>;

    fn limbs(&self) -> &[u32] {
        self.limbs.as_ref()
    }

    fn limbs_mut(&mut self) -> &mut [u32] {
        self.limbs.as_mut()
    }
}

/// A descriptor as a value.
pub fn describe<U: Descriptor>() -> rules::Descriptor {
    rules::Descriptor { bits: U::BITS, mode: U::Mode::MODE, policy: U::Policy::POLICY }
}
