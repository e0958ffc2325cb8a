//! The host function of each row of the operation table. The manual documents what they compute.
#![allow(missing_docs)]

mod field;
mod modular;
mod plain;

pub use field::*;
pub use modular::*;
pub use plain::*;

use limbfuse_core::error::ArithError;
use num_bigint::BigUint;

type Checked<T> = Result<T, ArithError>;

/// A descriptor, `u32` or `u64`.
pub trait Exponent: Into<BigUint> {}
impl<E: Into<BigUint>> Exponent for E {}

fn require(condition: bool, error: ArithError) -> Checked<()> {
    if condition { Ok(()) } else { Err(error) }
}
