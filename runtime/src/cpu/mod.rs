//! The CPU back end.

mod batch;
mod instance;
mod mirrors;
pub mod steps;
mod views;
mod workers;

pub use batch::Batch;
pub(crate) use batch::{Bytes, run};

pub use instance::{Instance, on_host};
pub use mirrors::{ByteArray, Lent, LentMut, converted};

use crate::fault::Fault;

/// The result of any function of a kernel.
pub type Outcome<T> = Result<T, Fault>;
