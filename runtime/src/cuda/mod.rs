//! The CUDA back end.
//!
//! A device's launches, allocations and frees all go on its one stream, so a buffer cannot be freed
//! or read before a launch that uses it has ended. Copies wait for that stream, then use their own.

mod gpu;
mod launch;
mod memory;
mod module;
mod pool;
mod program;
mod stages;
mod transfer;

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult;

pub(crate) use gpu::{Gpu, Queue};
pub(crate) use launch::{InFlight, Operand};
pub(crate) use memory::DeviceMemory;
pub(crate) use module::Module;
pub(crate) use program::{Launcher, PowerQueue, Program, Round, Staged};

use crate::Error;

/// Not `From`, which would make cudarc's error type part of `Error`'s interface.
pub(crate) fn driver_error(error: DriverError) -> Error {
    let name = format!("{:?}", error.0);
    match error.0 {
        CUresult::CUDA_ERROR_LAUNCH_FAILED | CUresult::CUDA_ERROR_ILLEGAL_INSTRUCTION => Error::Trapped(name),
        CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION | CUresult::CUDA_ERROR_INVALID_IMAGE => Error::Unsupported(
            format!("the driver refused NVRTC's output ({name}); use an NVRTC no newer than the driver"),
        ),
        _ => Error::Driver(name),
    }
}
