//! The values that cross between host and kernel.

mod convert;
mod descriptor;
mod element;
mod field;
mod interop;
mod leaves;
mod methods;
mod modular;
mod plain;
mod secret;
#[cfg(feature = "serde")]
mod serialised;
mod structs;
mod text;
mod uint;

pub use descriptor::{
    Auto, Bits, Bytes, Descriptor, Mode, OnErrorNone, OnErrorPrintTrap, OnErrorReport, OnErrorTrap, Policy, Thread,
    Unsigned, Warp, Width, describe,
};
pub use element::Element;
pub(crate) use element::{Encode, decode_all, encode_all};
pub use field::{Field, FieldConstants, field_element, parse_field};
pub use leaves::{Leaf, Leaves};
pub use methods::Arithmetic;
pub use modular::{Barrett, Mont, MontgomeryModulus, Wide};
pub use plain::{Plain, plain_constant, read_or, zeroed_or};
pub(crate) use plain::{plain_bytes, plain_bytes_mut, plain_values, plain_values_mut};
pub use secret::Secret;
pub(crate) use secret::{Wiped, start_wiping, wipe, wipes};
#[cfg(feature = "serde")]
pub use serialised::reduced_form;
pub use structs::{Cursor, c_layout, decode_field, encode_field, total};
pub use uint::Uint;
pub(crate) use uint::{big, wrapped};
