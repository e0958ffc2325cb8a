//! Big-integer GPU kernels, written inline in Rust.
//!
//! ```
//! use limbfuse::{Device, bigint_kernel};
//!
//! bigint_kernel! {
//!     pub type U256 = Uint<256>;
//!
//!     #[kernel]
//!     pub fn cube(x: U256, m: &U256) -> U256 {
//!         x.pow_mod(3, m)
//!     }
//! }
//!
//! let kernel = cube::load(&Device::auto()?)?;
//! let cubes = kernel.run(&[U256::from(2), U256::from(5)], &U256::from(100))?;
//! assert_eq!(cubes.to_vec()?, [U256::from(8), U256::from(25)]);
//! # Ok::<(), limbfuse::Error>(())
//! ```
//!
//! An operation's time depends on its operands, unless they are [`Secret`].

#[cfg(not(all(target_pointer_width = "64", target_endian = "little")))]
compile_error!("limbfuse needs a 64-bit little-endian host, whose values lie in memory as the GPU's do");

mod arithmetic;
#[cfg(feature = "arkworks")]
mod arkworks;
mod buffer;
mod bundle;
mod card;
mod cpu;
mod cuda;
mod device;
mod doctor;
mod error;
mod export;
mod fault;
mod host_memory;
mod jit;
mod kernel;
mod log;
mod operands;
mod residue;
mod scratch;
mod slices;
mod storage;
mod types;

pub use arithmetic::Exponent;
#[cfg(feature = "arkworks")]
pub use arkworks::Arkworks;
pub use buffer::Buffer;
pub use bundle::Bundle;
/// The version of cudarc whose types [`Device::from_stream`] and [`Buffer::from_cuda_slice`] take.
pub use cudarc;
pub use device::Device;
pub use doctor::{Diagnosis, diagnose};
pub use error::{Call, Error, Refused};
pub use jit::{cuda_headers, inline_cuda_headers};
pub use kernel::{KernelInfo, LoadOptions, Loadable, Pending, SortKey, Source, SourceMut, Streaming};
pub use limbfuse_core::error::ArithError;
pub use num_bigint::BigUint;
pub use slices::{Elements, Slice, SliceMut};
pub use types::{
    Arithmetic, Auto, Barrett, Bits, Descriptor, Element, Field, Mode, Mont, MontgomeryModulus, OnErrorNone,
    OnErrorPrintTrap, OnErrorReport, OnErrorTrap, Policy, Secret, Thread, Uint, Unsigned, Warp, Wide, Width,
};

/// Declares big-integer kernels, with the types, constants and helpers that they use.
///
/// A block holds `use`, `type`, `const`, `struct`, `enum`, `trait`, `impl`, `fn` and `#[kernel] fn` items. Types and
/// constants become ordinary Rust items, and so does a function under `#[host]`. Each kernel becomes a struct of its name, with `load` and `run`.
/// The manual's `docs/language.md` describes the language.
#[macro_export]
macro_rules! bigint_kernel {
    ($($block:tt)*) => {
        $crate::__private::bigint_kernel_in! { ($crate) $($block)* }
    };
}

/// What generated code calls. Any release may change it.
#[doc(hidden)]
pub mod __private {
    pub use crate::cpu::{
        Aliased, Batch, ByteArray, Instance, Lent, LentMut, Outcome, barrier, converted, on_host, steps,
    };
    pub use crate::fault::{Fault, Link, Places, Site};
    pub use crate::kernel::{
        Argument, Combiner, Definition, Kernel, Requirement, Role, Stages, Task, TypeArgument, host_output,
    };
    pub use crate::log::{Stream, Text};
    pub use crate::types::{
        Cursor, FieldConstants, Leaf, Leaves, Plain, c_layout, decode_field, describe, encode_field, field_element,
        parse_field, plain_constant, read_or, total, zeroed_or,
    };
    pub use bytemuck::{self, Pod, Zeroable};
    pub use limbfuse_core::kind::Kind;
    pub use limbfuse_core::operations::Work;
    pub use limbfuse_macros::{bigint_kernel_in, bigint_kernel_with};
    #[cfg(feature = "serde")]
    pub use {crate::types::reduced_form, serde};

    /// The function of each row of the operation table.
    pub mod ops {
        pub use crate::arithmetic::*;
    }
}
