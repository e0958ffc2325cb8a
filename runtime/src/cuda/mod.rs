//! The CUDA back end.
//!
//! A device's launches, allocations and frees all go on its one stream, so a buffer cannot be freed
//! or read before a launch that uses it has ended. Copies wait for that stream, then use their own.

mod driver;
mod gpu;
mod launch;
mod memory;
mod module;
mod pool;
mod program;
mod sorter;
mod stages;
mod transfer;
mod watchdog;

pub(crate) use driver::{count_gpus, driver_error, driver_version};
pub(crate) use gpu::{Gpu, Queue};
pub(crate) use launch::InFlight;
pub(crate) use memory::DeviceMemory;
pub(crate) use module::Module;
pub(crate) use program::{Launcher, PowerQueue, Program, Round, Staged};
pub(crate) use sorter::{Pairs, counts_bytes, sorting_jobs};
