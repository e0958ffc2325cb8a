//! The CPU back end.

mod batch;
mod blocks;
mod instance;
mod mirrors;
mod passes;
mod races;
mod run;
pub mod steps;
mod views;
mod workers;

pub use batch::Batch;
pub use blocks::{Aliased, barrier};
pub use instance::{Instance, on_host};
pub use mirrors::{ByteArray, Lent, LentMut, converted};
pub(crate) use run::Run;

use crate::fault::Fault;

/// The result of any function of a kernel.
pub type Outcome<T> = Result<T, Fault>;
