//! A small, strict PTX interpreter that stands in for the CUDA driver, so that tests with no GPU
//! run NVRTC's real output through the runtime's real launch path.
//!
//! A launch fails, with the reason on stderr, on an unknown instruction, an access that is out of
//! range or misaligned, a read of an unset carry, a shuffle from outside its mask, a deadlock, a copy
//! that outlives its thread, or too many steps.

mod copies;
mod decode;
mod driver;
mod instruction;
mod launch;
mod memory;
mod module;
mod thread;
mod warp;

#[cfg(test)]
mod tests;
