//! One suite for the CPU back end, the PTX simulator and a GPU.

pub mod conformance;
mod devices;
mod engines;
pub mod inputs;
pub mod vectors;

pub use devices::{devices, gpu, is_simulated, simulator_library};
pub use engines::Powers;

/// The manual's Rust compiles and runs.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../README.md")]
    mod readme {}
    #[doc = include_str!("../../docs/tutorial.md")]
    mod tutorial {}
    #[doc = include_str!("../../docs/language.md")]
    mod language {}
    #[doc = include_str!("../../docs/composition.md")]
    mod composition {}
    #[doc = include_str!("../../docs/across.md")]
    mod across {}
    #[doc = include_str!("../../docs/secrets.md")]
    mod secrets {}
    #[doc = include_str!("../../docs/host.md")]
    mod host {}
    #[doc = include_str!("../../docs/machines.md")]
    mod machines {}
}
