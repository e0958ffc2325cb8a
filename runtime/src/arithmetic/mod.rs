//! The host function of each row of the operation table, for the CPU back end and the host's own methods.
//!
//! The manual documents what they compute. None allocates, and none shares code with the device library.
#![allow(missing_docs)]

mod field;
mod modular;
mod plain;

pub use field::*;
pub use modular::*;
pub use plain::*;

use bytemuck::{Pod, Zeroable};
use limbfuse_core::error::ArithError;

use crate::types::{Descriptor, Wide};

type Checked<T> = Result<T, ArithError>;

/// What a power takes: any [`Uint`](crate::Uint), a `u32` or a `u64`, or a reference to one.
#[diagnostic::on_unimplemented(message = "an exponent is a `Uint`, a `u32` or a `u64`, not `{Self}`")]
pub trait Exponent: Copy {
    #[doc(hidden)]
    fn __words(self) -> impl AsRef<[u64]>;
}

/// An integer literal is an `i32` where several types fit, so that one is an exponent too.
impl Exponent for i32 {
    #[track_caller]
    fn __words(self) -> impl AsRef<[u64]> {
        [u64::try_from(self).expect("an exponent is not negative")]
    }
}

impl Exponent for u32 {
    fn __words(self) -> impl AsRef<[u64]> {
        [u64::from(self)]
    }
}

impl Exponent for u64 {
    fn __words(self) -> impl AsRef<[u64]> {
        [self]
    }
}

impl<U: Descriptor> Exponent for U {
    fn __words(self) -> impl AsRef<[u64]> {
        to_words(self)
    }
}

fn require(condition: bool, error: ArithError) -> Checked<()> {
    if condition { Ok(()) } else { Err(error) }
}

/// The low bytes of one value as another, with zeros above them.
#[inline(always)]
fn resized<A: Pod, B: Pod>(value: &A) -> B {
    let (mut target, len) = (B::zeroed(), size_of::<A>().min(size_of::<B>()));
    bytemuck::bytes_of_mut(&mut target)[..len].copy_from_slice(&bytemuck::bytes_of(value)[..len]);
    target
}

#[inline(always)]
fn to_words<U: Descriptor>(value: U) -> U::__Words {
    resized(&value)
}

/// Room for `N` values, as one slice.
struct Scratch<U: Descriptor, const N: usize>([U::__Words; N]);

impl<U: Descriptor, const N: usize> Scratch<U, N> {
    fn new() -> Self {
        Scratch([U::__Words::zeroed(); N])
    }

    fn words(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }
}

impl<U: Descriptor> Scratch<U, 2> {
    fn holding(value: Wide<U>) -> Self {
        Scratch(resized(&value))
    }

    fn wide(&self) -> Wide<U> {
        resized(&self.0)
    }
}
