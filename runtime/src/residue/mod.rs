//! The host's part of the residue engine: its primes and tables, and the shapes and sources of its kernels.
//!
//! `docs/engines.md` explains the method and proves the bounds. `core/cuda/limbfuse/engines/residue` is the device's part.

mod bases;
mod shape;
mod source;
mod tables;

pub(crate) use bases::{MAX_SECRET_BITS, groups_for};
pub(crate) use shape::{Moduli, Shape};
pub(crate) use source::Step;
pub(crate) use tables::{matrix_bytes, table_bytes, tables, value_bytes};

/// The lanes that share a number. A group has a slot for each.
const LANES: usize = 4;
