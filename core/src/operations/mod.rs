//! The table of operations, which drives the checker, both emitters and the manual's test.

mod op;
mod secrecy;
mod table;

pub use op::Op;
pub use secrecy::{Secrecy, all_rows};
pub use table::OPERATIONS;

/// How an operation is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `a + b` or `!a`.
    Operator,
    /// `a.name(..)`.
    Method,
    /// `Owner::name(..)`.
    Associated(Sort),
    /// `Owner::NAME`.
    Constant(Sort),
}

/// A type in a signature. `U` and `F` stand for one type throughout it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// The descriptor.
    U,
    /// A descriptor with `U`'s mode and policy, and at most its width.
    Divisor,
    /// The descriptor in the turbofish.
    Target,
    /// Any descriptor, `u32` or `u64`.
    Exponent,
    /// `Wide<U>`.
    Wide,
    /// `Mont<U>`.
    Mont,
    /// `Barrett<U>`.
    Barrett,
    /// `MontgomeryModulus<U>`.
    Modulus,
    /// `[u32; N]`, with as many limbs as `U`.
    Limbs,
    /// `[u8; N]`, with as many bytes as `U`.
    Bytes,
    /// The field, whose descriptor is `U`.
    F,
    /// `bool`.
    Bool,
    /// `u32`.
    U32,
    /// `u64`.
    U64,
    /// `i32`.
    I32,
    /// A tuple of two.
    Pair(&'static Sort, &'static Sort),
}

/// How an operation reports a failure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// It cannot fail.
    Never,
    /// As the descriptor's policy says.
    ByPolicy,
    /// It returns a `Result`.
    AsResult,
}

/// How much code and time an operation takes, which decides inlining and lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    /// One pass over the limbs.
    Linear,
    /// A product.
    Product,
    /// A division or an inverse.
    Loop,
    /// A product, then a division.
    ProductAndLoop,
    /// A loop of products.
    Power,
}

/// A kind of work. Each has its own best engine and lanes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// Single products.
    Products,
    /// Divisions and inverses.
    Divisions,
    /// Products in a loop.
    Loops,
    /// Powers whose exponents have at most 64 bits.
    ShortPowers,
    /// Other powers.
    Powers,
}

impl Work {
    /// The variant's name, for generated code.
    pub fn name(self) -> &'static str {
        match self {
            Work::Products => "Products",
            Work::Divisions => "Divisions",
            Work::Loops => "Loops",
            Work::ShortPowers => "ShortPowers",
            Work::Powers => "Powers",
        }
    }
}

/// What an operation needs of the widths in its signature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WidthRule {
    /// Nothing.
    Any,
    /// The target holds the receiver.
    Widens,
    /// The receiver is at least as wide as the target.
    Truncates,
    /// The target is half of `U`.
    Halves,
    /// `U` holds a `u64`.
    HoldsU64,
}

/// One row of the table.
#[derive(Debug)]
pub struct Operation {
    /// What it computes.
    pub op: Op,
    /// As a user writes it.
    pub name: &'static str,
    /// How it is written.
    pub form: Form,
    /// The operands, receiver first.
    pub parameters: &'static [Sort],
    /// The value, without any `Result` around it.
    pub result: Sort,
    /// The function of the device library.
    pub device: &'static str,
    /// How it fails.
    pub failure: Failure,
    /// Its size.
    pub cost: Cost,
    /// Its rule on widths.
    pub widths: WidthRule,
    /// For a thread-only operation, what to write on a warp descriptor.
    pub thread_only: Option<&'static str>,
}

impl Operation {
    /// Whether the operation takes a type in a turbofish.
    pub fn has_target(&self) -> bool {
        matches!(self.widths, WidthRule::Widens | WidthRule::Truncates | WidthRule::Halves)
    }

    /// The sort that the operation is called on.
    pub fn owner(&self) -> Sort {
        match self.form {
            Form::Associated(owner) | Form::Constant(owner) => owner,
            Form::Operator | Form::Method => self.parameters[0],
        }
    }
}

/// Names from cuPQC-BigInt, CGBN and Rust's own integers, each with what to write here.
pub const OTHER_SPELLINGS: &[(&str, &str)] = &[
    ("clz", "`leading_zeros()`"),
    ("ctz", "`trailing_zeros()`"),
    ("popcount", "`count_ones()`"),
    ("pop_count", "`count_ones()`"),
    ("to_uint32", "`to_u32()`"),
    ("to_uint64", "`to_u64()`"),
    ("mod", "`modulo(m)`"),
    ("rem", "`modulo(m)`"),
    ("modpow", "`pow_mod(e, m)`"),
    ("pow", "`pow_mod(e, m)`"),
    ("modular_power", "`pow_mod(e, m)`"),
    ("modinv", "`inv_mod(m)`"),
    ("modular_inverse", "`inv_mod(m)`"),
    ("sqrt", "`isqrt()`"),
    ("sqr", "`square()`"),
    ("cmp", "`compare(b)`"),
    ("add", "`a + b`"),
    ("sub", "`a - b`"),
    ("mul", "`a * b`"),
    ("wrapping_add", "`a + b`, which wraps"),
    ("wrapping_sub", "`a - b`, which wraps"),
    ("wrapping_mul", "`mul_low(b)`"),
    ("bitwise_and", "`a & b`"),
    ("bitwise_or", "`a | b`"),
    ("bitwise_xor", "`a ^ b`"),
    ("bitwise_not", "`!a`"),
    ("shift_left", "`a << n`"),
    ("shift_right", "`a >> n`"),
    ("clone", "the value itself, since every value is `Copy`"),
    ("load", "a kernel parameter, which is loaded for you"),
    ("store", "a return value or a `&mut` parameter, which is stored for you"),
];
