//! The numbers that an element is made of, by which another library's types are matched with it.

use super::{Descriptor, Field};

/// A part of an element that has no parts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Leaf {
    /// In Montgomery form. Its name, and the limbs of its modulus, as many as it has itself.
    Field(&'static str, Vec<u32>),
    /// A `Uint` of this many limbs.
    Number(usize),
    /// A `bool`.
    Flag,
    /// Anything else, by its name.
    Other(&'static str),
}

/// Each with its offset in a buffer's element.
pub type Leaves = Vec<(usize, Leaf)>;

impl Leaf {
    /// For a `#[modulus = ..]` type.
    pub fn of_field<F: Field>() -> Leaf {
        Leaf::Field(F::__NAME, F::MODULUS.limbs().to_vec())
    }
}
