//! What a big integer is, shared by the limbfuse compiler and runtime.
//!
//! This crate is internal: depend on `limbfuse`.

pub mod descriptor;
pub mod error;
pub mod headers;
pub mod kind;
pub mod montgomery;
pub mod operations;
pub mod shared_constants;
#[cfg(feature = "words")]
pub mod words;
