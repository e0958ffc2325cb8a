//! The CPU back end.

mod batch;
pub mod steps;
mod views;
mod workers;

pub use batch::Batch;
pub(crate) use batch::{Bytes, run};

use crate::fault::Fault;

/// The result of any function of a kernel.
pub type Outcome<T> = Result<T, Fault>;
