//! What each operation does with a secret operand.

use std::sync::LazyLock;

use super::{Failure, OPERATIONS, Op, Operation};

/// How an operation keeps its time and its addresses apart from its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Secrecy {
    /// Its ordinary code does.
    Always,
    /// The same, but the operands after the first are positions, which must be public.
    AtPublicPositions,
    /// This function of the device library does, in its place.
    Twin(&'static str),
    /// Nothing does. With what to write instead, if there is such a thing.
    Never(Option<&'static str>),
}

impl Op {
    /// What it does with a secret operand.
    #[rustfmt::skip]
    pub const fn secrecy(self) -> Secrecy {
        use Op::*;
        use Secrecy::{Always, AtPublicPositions, Never, Twin};
        match self {
            Zero | One | MaxValue | Width | From | FromLimbs | FromLeBytes | FromBeBytes | ToLeBytes | ToBeBytes
            | SwapBytes | ToU32 | ToU64 | ToLimbs | IsZero | IsOdd | Resize | ResizeWide | Wide
            | AddScalar | Add | SubScalar | Sub | WrappingNeg | OverflowingAdd | OverflowingSub
            | MulScalar | MulWide | Square | MulLow | MulHigh | OverflowingMulScalar
            | Less | Minimum | Maximum | BitAnd | BitOr | BitXor | BitNot | CountOnes
            | Modulus | MPrime | FromMontgomery | MulMontgomery | SquareMontgomery | AddMontgomery | SubMontgomery
            | Raw | FromRaw | BarrettModulus
            | FieldZero | FieldOne | FieldModulus | FieldNew | FieldFrom | FieldAdd | FieldSub | FieldMul | FieldNeg
            | FieldSquare | FieldDouble | FieldIsZero | FieldValue => Always,
            Limb | Bit | Bits | ShiftLeft | ShiftRight | RotateLeft | RotateRight => AtPublicPositions,
            Compare => Twin("secret_compare"),
            CompareScalar => Twin("secret_compare_scalar"),
            Modulo | ModuloWide => Twin("secret_modulo"),
            AddMod => Twin("secret_add_mod"),
            SubMod => Twin("secret_sub_mod"),
            MulMod => Twin("secret_mul_mod"),
            PowMod => Twin("secret_pow_mod"),
            PowModPrepared => Twin("secret_pow_mod_prepared"),
            InvModOdd => Twin("secret_inv_mod_odd"),
            MontgomeryModulus => Twin("secret_montgomery_modulus"),
            ToMontgomery => Twin("secret_to_montgomery"),
            PowMontgomery => Twin("secret_pow_montgomery"),
            ReduceMontgomery => Twin("secret_reduce_montgomery"),
            FieldPow => Twin("secret_field_pow"),
            FieldInv => Twin("secret_field_inv"),
            InvMod => Never(Some("write `inv_mod_odd`")),
            Quotient | DivRem | DivRemWide | DivRemNarrow | DivRemScalar => Never(Some("write `modulo` for the remainder")),
            SetupBarrett | ReduceBarrett => Never(Some("write `modulo`, or use Montgomery form")),
            WithLimb | Isqrt | Gcd | LeadingZeros | TrailingZeros => Never(None),
        }
    }
}

/// Each row that has a twin, and that twin. One that gives a `Result` then fires no policy.
static TWINS: LazyLock<Vec<(&Operation, Operation)>> = LazyLock::new(|| {
    let twin = |row: &'static Operation| {
        let Secrecy::Twin(device) = row.op.secrecy() else { return None };
        let failure: Failure = if row.failure == Failure::AsResult { Failure::Never } else { row.failure };
        Some((row, Operation { device, failure, ..*row }))
    };
    OPERATIONS.iter().filter_map(twin).collect()
});

/// The table, and then the twins.
pub fn all_rows() -> impl Iterator<Item = &'static Operation> {
    OPERATIONS.iter().chain(TWINS.iter().map(|(_, twin)| twin))
}

impl Operation {
    /// Whether it stands for another row where an operand is secret.
    pub fn is_twin(&self) -> bool {
        self.op.secrecy() == Secrecy::Twin(self.device)
    }

    /// The row that stands for this one where an operand is secret.
    pub fn for_secrets(&'static self) -> &'static Operation {
        TWINS.iter().find(|(row, _)| std::ptr::eq(*row, self)).map_or(self, |(_, twin)| twin)
    }
}
