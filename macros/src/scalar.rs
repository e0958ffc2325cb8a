//! The integers that one register or a few hold, and `bool`.

use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Scalar {
    Bool,
    U8,
    U16,
    U32,
    U64,
    U128,
    Usize,
    I32,
    I64,
}

impl Scalar {
    pub const INTEGERS: [Scalar; 8] =
        [Self::U8, Self::U16, Self::U32, Self::U64, Self::U128, Self::Usize, Self::I32, Self::I64];

    pub fn named(name: &str) -> Option<Scalar> {
        Scalar::INTEGERS.into_iter().chain([Scalar::Bool]).find(|scalar| scalar.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            Scalar::Bool => "bool",
            Scalar::U8 => "u8",
            Scalar::U16 => "u16",
            Scalar::U32 => "u32",
            Scalar::U128 => "u128",
            Scalar::U64 => "u64",
            Scalar::Usize => "usize",
            Scalar::I32 => "i32",
            Scalar::I64 => "i64",
        }
    }

    pub fn bits(self) -> u32 {
        match self {
            Scalar::Bool => 1,
            Scalar::U8 => 8,
            Scalar::U16 => 16,
            Scalar::U128 => 128,
            Scalar::U32 | Scalar::I32 => 32,
            Scalar::U64 | Scalar::Usize | Scalar::I64 => 64,
        }
    }

    pub fn is_signed(self) -> bool {
        matches!(self, Scalar::I32 | Scalar::I64)
    }

    /// The type of the same width without a sign.
    pub fn unsigned(self) -> Scalar {
        match self {
            Scalar::I32 => Scalar::U32,
            Scalar::I64 => Scalar::U64,
            other => other,
        }
    }

    pub fn lowest(self) -> BigInt {
        BigInt::from(-(i128::from(self.is_signed()) << (self.bits() - 1)))
    }

    pub fn highest(self) -> BigInt {
        BigInt::from(u128::MAX >> (128 - self.bits() + u32::from(self.is_signed())))
    }

    pub fn holds(self, value: &BigInt) -> bool {
        (self.lowest()..=self.highest()).contains(value)
    }

    /// The value with the same low bits, as `as` gives it.
    pub fn wrapped(self, value: &BigInt) -> BigInt {
        ((value - self.lowest()) & BigInt::from(u128::MAX >> (128 - self.bits()))) + self.lowest()
    }
}
