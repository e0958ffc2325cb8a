//! The device library's source.

macro_rules! headers {
    ($($path:literal),* $(,)?) => { &[$(($path, include_str!(concat!("../cuda/", $path)))),*] };
}

/// Each header's path below the include folder, and its text.
pub const HEADERS: &[(&str, &str)] = headers![
    "limbfuse.cuh",
    "limbfuse/aggregates.cuh",
    "limbfuse/barrett.cuh",
    "limbfuse/bits.cuh",
    "limbfuse/chains.cuh",
    "limbfuse/compact.cuh",
    "limbfuse/constant_rings.cuh",
    "limbfuse/divide.cuh",
    "limbfuse/errors.cuh",
    "limbfuse/field.cuh",
    "limbfuse/group.cuh",
    "limbfuse/inlining.cuh",
    "limbfuse/integer_engine.cuh",
    "limbfuse/inverse.cuh",
    "limbfuse/karatsuba.cuh",
    "limbfuse/kernel.cuh",
    "limbfuse/memory.cuh",
    "limbfuse/modular.cuh",
    "limbfuse/montgomery.cuh",
    "limbfuse/multiply.cuh",
    "limbfuse/number.cuh",
    "limbfuse/power.cuh",
    "limbfuse/ptx.cuh",
    "limbfuse/results.cuh",
    "limbfuse/shared_constants.cuh",
    "limbfuse/signed_digits.cuh",
    "limbfuse/tensor_engine.cuh",
    "limbfuse/tensor_operands.cuh",
    "limbfuse/tensor_scratch.cuh",
    "limbfuse/uint.cuh",
    "limbfuse/unrolled.cuh",
];
