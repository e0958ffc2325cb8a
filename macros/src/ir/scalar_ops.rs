//! The operations that are not in the table: those on scalars, results and errors.

use limbfuse_core::descriptor::MAX_BITS;
use num_bigint::BigInt;
use num_traits::{ToPrimitive, Zero};
use serde::{Deserialize, Serialize};

use crate::types::Scalar;

/// On two scalars of one type, but for shifts, whose amount is a `u32`. A divisor is not zero.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Shl,
    Shr,
    And,
    Or,
    Xor,
    Less,
    Min,
    Max,
}

/// How both Rust and the device library write an operation.
pub enum Spelling {
    Function(&'static str),
    Symbol(&'static str),
}

impl BinaryOp {
    pub fn spelling(self) -> Spelling {
        match self {
            BinaryOp::Add => Spelling::Function("wrapping_add"),
            BinaryOp::Sub => Spelling::Function("wrapping_sub"),
            BinaryOp::Mul => Spelling::Function("wrapping_mul"),
            BinaryOp::Div => Spelling::Function("wrapping_div"),
            BinaryOp::Rem => Spelling::Function("wrapping_rem"),
            BinaryOp::Shl => Spelling::Function("wrapping_shl"),
            BinaryOp::Shr => Spelling::Function("wrapping_shr"),
            BinaryOp::Min => Spelling::Function("min"),
            BinaryOp::Max => Spelling::Function("max"),
            BinaryOp::And => Spelling::Symbol("&"),
            BinaryOp::Or => Spelling::Symbol("|"),
            BinaryOp::Xor => Spelling::Symbol("^"),
            BinaryOp::Less => Spelling::Symbol("<"),
        }
    }

    pub fn is_shift(self) -> bool {
        matches!(self, BinaryOp::Shl | BinaryOp::Shr)
    }

    /// Exact, but that a shift stops past the widest descriptor. `None` for a division by zero.
    pub fn exact(self, a: BigInt, b: BigInt) -> Option<BigInt> {
        let shift = || b.to_u32().map(|shift| shift.min(MAX_BITS));
        Some(match self {
            BinaryOp::Div | BinaryOp::Rem if b.is_zero() => return None,
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            BinaryOp::Rem => a % b,
            BinaryOp::Shl => a << shift()?,
            BinaryOp::Shr => a >> shift()?,
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
            BinaryOp::Less => u8::from(a < b).into(),
            BinaryOp::Min => a.min(b),
            BinaryOp::Max => a.max(b),
        })
    }

    /// What a kernel computes, where the result has this type.
    pub fn wrapping(self, result: Scalar, a: BigInt, b: BigInt) -> Option<BigInt> {
        self.exact(a, if self.is_shift() { b % result.bits() } else { b }).map(|exact| result.wrapped(&exact))
    }
}

/// Each gives the value that the atomic had.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum AtomicOp {
    Load,
    Swap,
    Add,
    Min,
    Max,
    CompareExchange,
}

impl AtomicOp {
    /// In Rust and in the device library.
    pub fn function(self) -> &'static str {
        match self {
            AtomicOp::Load => "load",
            AtomicOp::Swap => "swap",
            AtomicOp::Add => "fetch_add",
            AtomicOp::Min => "fetch_min",
            AtomicOp::Max => "fetch_max",
            AtomicOp::CompareExchange => "compare_exchange",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum BitCount {
    LeadingZeros,
    TrailingZeros,
    Ones,
}

impl BitCount {
    pub const ALL: [BitCount; 3] = [BitCount::LeadingZeros, BitCount::TrailingZeros, BitCount::Ones];

    /// In Rust and in the device library.
    pub fn function(self) -> &'static str {
        match self {
            BitCount::LeadingZeros => "leading_zeros",
            BitCount::TrailingZeros => "trailing_zeros",
            BitCount::Ones => "count_ones",
        }
    }

    pub fn of(self, scalar: Scalar, value: &BigInt) -> u32 {
        let mut bits = (0..scalar.bits()).map(|at| value.bit(at.into()));
        let count: usize = match self {
            BitCount::LeadingZeros => bits.rev().take_while(|bit| !bit).count(),
            BitCount::TrailingZeros => bits.by_ref().take_while(|bit| !bit).count(),
            BitCount::Ones => bits.filter(|&bit| bit).count(),
        };
        count as u32
    }
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum UnaryOp {
    Not,
    /// To the type of the local that it defines.
    Cast,
    Count(BitCount),
    ReverseBits,
    SwapBytes,
    Ok,
    Err,
    IsOk,
    /// Of a `Result` that is `Err`.
    ErrorOf,
    User,
    ErrorCode,
    ErrorPayload,
    Repeat,
}

impl UnaryOp {
    /// What a kernel computes from a scalar of this type, before it is wrapped to the result's. `None` for the others.
    pub fn exact(self, operand: Scalar, value: &BigInt) -> Option<BigInt> {
        let (bits, unused) = (|| operand.unsigned().wrapped(value).to_u128(), u128::BITS - operand.bits());
        match self {
            UnaryOp::Not => Some(!value),
            UnaryOp::Cast => Some(value.clone()),
            UnaryOp::Count(count) => Some(count.of(operand, value).into()),
            UnaryOp::ReverseBits => Some((bits()?.reverse_bits() >> unused).into()),
            UnaryOp::SwapBytes => Some((bits()?.swap_bytes() >> unused).into()),
            _ => None,
        }
    }
}
