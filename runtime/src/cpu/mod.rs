//! The CPU back end. It computes with num-bigint and shares no arithmetic with the device library.

mod batch;
pub mod ops;
pub mod steps;
mod views;
mod workers;

pub use batch::Batch;
pub(crate) use batch::{Bytes, run};

use crate::fault::Fault;

/// The result of any function of a kernel.
pub type Outcome<T> = Result<T, Fault>;
