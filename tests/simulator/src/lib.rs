//! A small, strict PTX interpreter that stands in for the CUDA driver, so that tests with no GPU
//! run NVRTC's real output through the runtime's real launch path.
//!
//! A launch fails, with the reason on stderr, on an unknown instruction, an access that is out of
//! range or misaligned, a read of an unset carry, a shuffle from outside its mask, a deadlock, a copy
//! that outlives its thread, or too many steps.
//!
//! These variables make it play other machines:
//!
//! | Variable | It plays |
//! |---|---|
//! | `SIMULATOR_DRIVER_VERSION=12060` | a driver for CUDA 12.6, which refuses later PTX |
//! | `SIMULATOR_WATCHDOG_MS=2000` | a GPU with a display, which ends a longer launch |
//! | `SIMULATOR_STUB=FOLDER` | the toolkit's stub, in the copy that was loaded from that folder |
//! | `SIMULATOR_LAUNCH_ERROR=700` | a GPU on which every launch ends in that error |

mod copies;
mod decode;
mod driver;
mod evidence;
mod instruction;
mod launch;
mod machine;
mod memory;
mod module;
mod streams;
mod thread;
mod warp;

#[cfg(test)]
mod tests;
