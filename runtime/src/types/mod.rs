//! The values that cross between host and kernel.

mod convert;
mod descriptor;
mod element;
mod field;
mod interop;
mod modular;
#[cfg(feature = "serde")]
mod serialised;
mod text;
mod uint;

pub use descriptor::{
    Auto, Bits, Descriptor, Mode, OnErrorNone, OnErrorPrintTrap, OnErrorReport, OnErrorTrap, Policy, Thread, Unsigned,
    Warp, Width, describe,
};
pub use element::{Cursor, Element, c_layout};
pub(crate) use element::{Encode, decode_all, encode_all};
pub use field::{Field, FieldConstants};
pub use modular::{Barrett, Mont, MontgomeryModulus, Wide};
pub(crate) use modular::{divide_by_r, remainder};
#[cfg(feature = "serde")]
pub use serialised::reduced_form;
pub use uint::Uint;
pub(crate) use uint::{big, wrapped};
