//! The rows. Among rows of one name, a literal operand takes the first that holds it.

use super::Cost::{Loop, Power, Product, ProductAndLoop};
use super::Sort::{
    Barrett, Bool, Bytes, Divisor, Exponent, F, I32, Limbs, Modulus, Mont, Pair, Target, U, U32, U64, Wide,
};
use super::WidthRule::{Halves, HoldsU64, Truncates, Widens};
use super::{Cost, Failure, Form, Op, Operation, Sort, WidthRule};

type Name = &'static str;
type Sorts = &'static [Sort];

const fn method(op: Op, name: Name, parameters: Sorts, result: Sort) -> Operation {
    Operation {
        op,
        name,
        form: Form::Method,
        parameters,
        result,
        device: op.host_function(),
        failure: Failure::Never,
        cost: Cost::Linear,
        widths: WidthRule::Any,
        thread_only: None,
    }
}

const fn operator(op: Op, name: Name, parameters: Sorts, result: Sort) -> Operation {
    Operation { form: Form::Operator, ..method(op, name, parameters, result) }
}

const fn associated(op: Op, owner: Sort, name: Name, parameters: Sorts) -> Operation {
    Operation { form: Form::Associated(owner), ..method(op, name, parameters, owner) }
}

const fn constant(op: Op, owner: Sort, name: Name, result: Sort) -> Operation {
    Operation { form: Form::Constant(owner), ..method(op, name, &[], result) }
}

impl Operation {
    /// C++ overloads a name where Rust needs several.
    const fn on_device(self, device: Name) -> Self {
        Self { device, ..self }
    }

    const fn fails(self) -> Self {
        Self { failure: Failure::ByPolicy, ..self }
    }

    const fn gives_result(self) -> Self {
        Self { failure: Failure::AsResult, ..self }
    }

    const fn costs(self, cost: Cost) -> Self {
        Self { cost, ..self }
    }

    const fn needs(self, widths: WidthRule) -> Self {
        Self { widths, ..self }
    }

    const fn on_warps(self, way_out: Name) -> Self {
        Self { thread_only: Some(way_out), ..self }
    }
}

const USE_MODULO: Name = "write `a.modulo(m)` for the remainder";
const USE_BITS: Name = "write `x.bits(at, 32)` to read 32 bits";
const USE_SHIFTS: Name = "write `x & !(U::from(u32::MAX) << at) | U::from(limb) << at`";

/// Every operation on big integers and fields.
#[rustfmt::skip]
pub static OPERATIONS: &[Operation] = &[
    constant(Op::Zero, U, "ZERO", U),
    constant(Op::One, U, "ONE", U),
    constant(Op::MaxValue, U, "MAX", U),
    constant(Op::Width, U, "BITS", U32),
    associated(Op::From, U, "from", &[U32]),
    associated(Op::From, U, "from", &[U64]).needs(HoldsU64).on_warps("write `U::from(high) << 32 | U::from(low)` with two `u32`s"),
    associated(Op::From, U, "from", &[Bool]),
    associated(Op::FromLimbs, U, "from_limbs", &[Limbs]),
    associated(Op::FromLeBytes, U, "from_le_bytes", &[Bytes]),
    associated(Op::FromBeBytes, U, "from_be_bytes", &[Bytes]),

    method(Op::ToU32, "to_u32", &[U], U32).on_warps(USE_BITS),
    method(Op::ToU64, "to_u64", &[U], U64).on_warps(USE_BITS),
    method(Op::ToLimbs, "to_limbs", &[U], Limbs),
    method(Op::ToLeBytes, "to_le_bytes", &[U], Bytes),
    method(Op::ToBeBytes, "to_be_bytes", &[U], Bytes),
    method(Op::SwapBytes, "swap_bytes", &[U], U),
    operator(Op::Limb, "x[i]", &[U, U32], U32).on_warps(USE_BITS),
    operator(Op::WithLimb, "x[i] =", &[U, U32, U32], U).on_warps(USE_SHIFTS),
    method(Op::Bit, "bit", &[U, U32], Bool),
    method(Op::Bits, "bits", &[U, U32, U32], U32),
    method(Op::IsZero, "is_zero", &[U], Bool),
    method(Op::IsOdd, "is_odd", &[U], Bool),

    method(Op::Resize, "widen", &[U], Target).needs(Widens).on_device("widen"),
    method(Op::ResizeWide, "widen", &[Wide], Target).needs(Widens).on_device("widen"),
    method(Op::Resize, "truncate", &[U], Target).needs(Truncates).on_device("truncate"),
    method(Op::ResizeWide, "truncate", &[Wide], Target).needs(Truncates).on_device("truncate"),
    associated(Op::Wide, Wide, "new", &[U, U]),

    operator(Op::AddScalar, "+", &[U, U32], U),
    operator(Op::Add, "+", &[U, U], U),
    operator(Op::SubScalar, "-", &[U, U32], U),
    operator(Op::Sub, "-", &[U, U], U),
    operator(Op::AddScalar, "+=", &[U, U32], U),
    operator(Op::Add, "+=", &[U, U], U).on_warps("write `a = a + b`"),
    operator(Op::SubScalar, "-=", &[U, U32], U),
    operator(Op::Sub, "-=", &[U, U], U).on_warps("write `a = a - b`"),
    method(Op::AddScalar, "add_scalar", &[U, U32], U),
    method(Op::SubScalar, "sub_scalar", &[U, U32], U),
    method(Op::WrappingNeg, "wrapping_neg", &[U], U),
    method(Op::OverflowingAdd, "overflowing_add", &[U, U], Pair(&U, &Bool)),
    method(Op::OverflowingSub, "overflowing_sub", &[U, U], Pair(&U, &Bool)),

    operator(Op::MulScalar, "*", &[U, U32], U),
    operator(Op::MulWide, "*", &[U, U], Wide).costs(Product),
    method(Op::MulWide, "mul_wide", &[U, U], Wide).costs(Product),
    method(Op::Square, "square", &[U], Wide).costs(Product),
    method(Op::MulLow, "mul_low", &[U, U], U).costs(Product),
    method(Op::MulHigh, "mul_high", &[U, U], U).costs(Product),
    method(Op::MulScalar, "mul_scalar", &[U, U32], U),
    method(Op::OverflowingMulScalar, "overflowing_mul_scalar", &[U, U32], Pair(&U, &U32)),

    operator(Op::Quotient, "/", &[U, U], U).fails().costs(Loop).on_warps(USE_MODULO),
    operator(Op::Modulo, "%", &[U, U], U).fails().costs(Loop).on_warps(USE_MODULO),
    operator(Op::ModuloWide, "%", &[Wide, U], U).on_device("modulo").fails().costs(Loop).on_warps(USE_MODULO),
    method(Op::DivRem, "div_rem", &[U, Divisor], Pair(&U, &Divisor)).gives_result().costs(Loop).on_warps(USE_MODULO),
    method(Op::DivRemWide, "div_rem", &[Wide, U], Pair(&U, &U)).on_device("div_rem").gives_result().costs(Loop).on_warps(USE_MODULO),
    method(Op::DivRemNarrow, "div_rem_narrow", &[U, Divisor], Pair(&Target, &Divisor)).needs(Halves).gives_result().costs(Loop).on_warps(USE_MODULO),
    method(Op::DivRemScalar, "div_rem_scalar", &[U, U32], Pair(&U, &U32)).gives_result().costs(Loop),
    method(Op::Isqrt, "isqrt", &[U], U).costs(Loop),

    operator(Op::Less, "<", &[U, U], Bool),
    method(Op::CompareScalar, "compare", &[U, U32], I32),
    method(Op::CompareScalar, "compare", &[U, U64], I32),
    method(Op::Compare, "compare", &[U, U], I32),
    method(Op::Minimum, "min", &[U, U], U),
    method(Op::Maximum, "max", &[U, U], U),

    operator(Op::BitAnd, "&", &[U, U], U),
    operator(Op::BitOr, "|", &[U, U], U),
    operator(Op::BitXor, "^", &[U, U], U),
    operator(Op::BitNot, "!", &[U], U),
    operator(Op::ShiftLeft, "<<", &[U, U32], U),
    operator(Op::ShiftRight, ">>", &[U, U32], U),
    method(Op::RotateLeft, "rotate_left", &[U, U32], U),
    method(Op::RotateRight, "rotate_right", &[U, U32], U),
    method(Op::LeadingZeros, "leading_zeros", &[U], U32),
    method(Op::TrailingZeros, "trailing_zeros", &[U], U32),
    method(Op::CountOnes, "count_ones", &[U], U32),

    method(Op::Modulo, "modulo", &[U, Divisor], Divisor).fails().costs(Loop),
    method(Op::ModuloWide, "modulo", &[Wide, Divisor], Divisor).on_device("modulo").fails().costs(Loop),
    method(Op::AddMod, "add_mod", &[U, U, U], U).fails(),
    method(Op::SubMod, "sub_mod", &[U, U, U], U).fails(),
    method(Op::MulMod, "mul_mod", &[U, U, U], U).fails().costs(ProductAndLoop),
    method(Op::PowMod, "pow_mod", &[U, Exponent, U], U).fails().costs(Power),
    method(Op::PowModPrepared, "pow_mod", &[U, Exponent, Modulus], U).on_device("pow_mod").costs(Power),
    method(Op::InvMod, "inv_mod", &[U, U], U).gives_result().costs(Loop),
    method(Op::InvModOdd, "inv_mod_odd", &[U, U], U).gives_result().costs(Loop),
    method(Op::Gcd, "gcd", &[U, U], U).costs(Loop),

    method(Op::SetupBarrett, "setup_barrett", &[U], Barrett).fails().costs(Loop),
    method(Op::ReduceBarrett, "reduce_barrett", &[Wide, Barrett], U).fails().costs(Product),
    method(Op::BarrettModulus, "modulus", &[Barrett], U).on_device("modulus"),

    associated(Op::MontgomeryModulus, Modulus, "new", &[U]).fails(),
    method(Op::Modulus, "modulus", &[Modulus], U),
    method(Op::MPrime, "m_prime", &[Modulus], U32),
    method(Op::ToMontgomery, "to_montgomery", &[U, Modulus], Mont).costs(Loop),
    method(Op::FromMontgomery, "from_montgomery", &[Mont, Modulus], U).costs(Product),
    method(Op::MulMontgomery, "mul_montgomery", &[Mont, Mont, Modulus], Mont).costs(Product),
    method(Op::SquareMontgomery, "square_montgomery", &[Mont, Modulus], Mont).costs(Product),
    method(Op::PowMontgomery, "pow_montgomery", &[Mont, Exponent, Modulus], Mont).costs(Power),
    method(Op::AddMontgomery, "add_mod", &[Mont, Mont, Modulus], Mont).on_device("add_mod"),
    method(Op::SubMontgomery, "sub_mod", &[Mont, Mont, Modulus], Mont).on_device("sub_mod"),
    method(Op::Raw, "raw", &[Mont], U),
    associated(Op::FromRaw, Mont, "from_raw", &[U]),
    method(Op::ReduceMontgomery, "reduce_montgomery", &[Wide, Modulus], U).fails().costs(Product),

    constant(Op::FieldZero, F, "ZERO", F),
    constant(Op::FieldOne, F, "ONE", F),
    constant(Op::FieldModulus, F, "MODULUS", U),
    associated(Op::FieldNew, F, "new", &[U]).costs(Product),
    associated(Op::FieldFrom, F, "from", &[U32]).costs(Product),
    operator(Op::FieldAdd, "+", &[F, F], F),
    operator(Op::FieldSub, "-", &[F, F], F),
    operator(Op::FieldMul, "*", &[F, F], F).costs(Product),
    operator(Op::FieldNeg, "-", &[F], F),
    method(Op::FieldSquare, "square", &[F], F).costs(Product),
    method(Op::FieldDouble, "double", &[F], F),
    method(Op::FieldPow, "pow", &[F, Exponent], F).costs(Power),
    method(Op::FieldInv, "inv", &[F], F).gives_result().costs(Loop),
    method(Op::FieldIsZero, "is_zero", &[F], Bool),
    method(Op::FieldValue, "value", &[F], U).costs(Product),
];
