//! What a block may hold. `docs/language.md` states each limit, and below them the compiler's time and stack are bounded.

/// Brackets inside brackets.
pub const MAX_NESTING: usize = 256;
/// Tokens of one expression outside its brackets, added to those of the expressions around it.
pub const MAX_CHAIN_TOKENS: usize = 16384;
/// Calls inside calls. rustc follows the CPU's code along them, and at 8000 its stack overflows.
pub const MAX_CALL_DEPTH: usize = 1024;
/// Each takes one more expansion of the macro, and rustc allows 128 inside each other.
pub const MAX_CONDITIONS: usize = 64;
/// Of a function with its loops unrolled, and of a kernel with its helpers. A report has 16 bits for a failure's site.
pub const MAX_OPERATIONS: usize = 1 << 16;
pub const MAX_UNROLLED_ROUNDS: usize = 4096;
/// The places that a reference may stand for, and the combinations of them in one call.
pub const MAX_REFERENTS: usize = 256;
/// The forms of value that are tried to show that patterns cover a type.
pub const MAX_COVERAGE_STEPS: usize = 50_000;
/// The steps of one constant's computation, in which an operation on big integers counts by its size.
pub const MAX_CONSTANT_STEPS: u64 = 4_000_000;
/// The different chains of calls that lead to a failure. A report has 16 bits for one.
pub const MAX_CALL_PATHS: u32 = 1 << 16;

/// Rust derives its traits for no longer tuple.
pub const MAX_TUPLE_LEN: usize = 12;
/// The fields of a type and of the structs and tuples in it. An array's element counts once.
pub const MAX_FIELDS: usize = 4096;
/// Those of one struct alone. NVRTC's time for a whole one grows with their square.
pub const MAX_STRUCT_FIELDS: usize = 1024;
/// Types inside types.
pub const MAX_TYPE_DEPTH: usize = 32;
/// A GPU thread has 512 KiB of local memory for all its values.
pub const MAX_LOCAL_BYTES: u64 = 64 << 10;
pub const MAX_TYPE_BYTES: u64 = 16 << 20;

/// Runs one step of a recursion that follows names, and so has no bound in the limits above.
pub fn with_stack<R>(step: impl FnOnce() -> R) -> R {
    stacker::maybe_grow(1 << 20, 16 << 20, step)
}
