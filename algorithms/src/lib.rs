//! Algorithms for [`limbfuse`], written in its own language.
//!
//! A `bigint_kernel!` block imports them with `use`, and they become part of its kernel. [`ntt`] and [`msm`] run from the host.
//! The manual's `docs/algorithms.md` lists every function. The time of each follows its operands.

pub mod curves;
pub mod fields;
pub mod hashes;
pub mod msm;
pub mod ntt;
pub mod number_theory;
pub mod random;

/// The manual's Rust compiles and runs.
#[cfg(doctest)]
#[doc = include_str!("../../docs/algorithms.md")]
mod manual {}
