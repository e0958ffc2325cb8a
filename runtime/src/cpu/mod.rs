//! The CPU back end. It computes with num-bigint and shares no arithmetic with the device library.

mod batch;
pub mod ops;
pub mod steps;
mod views;
mod workers;

pub use batch::Batch;
pub(crate) use batch::{Bytes, run};
use limbfuse_core::error::ArithError;

/// What stopped an instance.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub(crate) error: ArithError,
    /// An index into the kernel's sites.
    pub(crate) site: u32,
    pub(crate) traps: bool,
}

/// The result of any function of a kernel.
pub type Outcome<T> = Result<T, Fault>;
