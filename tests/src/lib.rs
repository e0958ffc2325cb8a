//! One suite for the CPU back end, the PTX simulator and a GPU.

pub mod conformance;
mod devices;
pub mod inputs;
pub mod vectors;

pub use devices::{devices, gpu, is_simulated, simulator_library};
