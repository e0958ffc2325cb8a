//! What every `#[modulus = ..]` type has on the host.

use std::fmt::Debug;

use bytemuck::Pod;
use limbfuse_core::montgomery::to_form;

use super::{Descriptor, Element, big, divide_by_r, wrapped};

/// Implemented by `bigint_kernel!` alone.
pub trait FieldConstants: Element + Pod + Eq + Debug {
    /// The descriptor.
    type Uint: Descriptor;
    /// An odd number above 1.
    const MODULUS: Self::Uint;
}

/// A prime field that `#[modulus = ..]` declared. In memory an element is its Montgomery form.
pub trait Field: FieldConstants {
    /// The element that a value reduces to.
    fn new(value: Self::Uint) -> Self {
        bytemuck::must_cast(wrapped::<Self::Uint>(&to_form(&big(value), &big(Self::MODULUS), Self::Uint::BITS)))
    }

    /// The plain value, below the modulus.
    fn value(&self) -> Self::Uint {
        wrapped(&divide_by_r(big::<Self::Uint>(bytemuck::must_cast(*self)), Self::MODULUS))
    }
}

impl<F: FieldConstants> Field for F {}
