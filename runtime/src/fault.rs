//! A failing instance, as both back ends report it.

use limbfuse_core::error::ArithError;

/// What stopped an instance.
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    pub(crate) error: ArithError,
    /// An index into the kernel's sites.
    pub(crate) site: u32,
    pub(crate) traps: bool,
}
