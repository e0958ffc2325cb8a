//! The rows. Among rows of one name, a literal operand takes the first that holds it.

use super::Cost::{Loop, Power, Product, ProductAndLoop};
use super::Shape::{Barrett, Bool, Divisor, Exponent, F, I32, Limbs, Modulus, Mont, Pair, Target, U, U32, U64, Wide};
use super::WidthRule::{Halves, HoldsU64, Truncates, Widens};
use super::{Cost, Failure, Form, Operation, Shape, WidthRule};

type Name = &'static str;
type Shapes = &'static [Shape];

const fn method(name: Name, parameters: Shapes, result: Shape) -> Operation {
    Operation {
        name,
        form: Form::Method,
        parameters,
        result,
        host: name,
        device: name,
        failure: Failure::Never,
        cost: Cost::Linear,
        widths: WidthRule::Any,
        thread_only: None,
    }
}

const fn operator(name: Name, parameters: Shapes, result: Shape, function: Name) -> Operation {
    Operation { form: Form::Operator, ..method(name, parameters, result).calls(function) }
}

const fn associated(owner: Shape, name: Name, parameters: Shapes, function: Name) -> Operation {
    Operation { form: Form::Associated(owner), ..method(name, parameters, owner).calls(function) }
}

const fn constant(owner: Shape, name: Name, result: Shape, function: Name) -> Operation {
    Operation { form: Form::Constant(owner), ..method(name, &[], result).calls(function) }
}

impl Operation {
    const fn calls(self, function: Name) -> Self {
        Self { host: function, device: function, ..self }
    }

    /// C++ overloads the device function; Rust needs another name.
    const fn on_host(self, host: Name) -> Self {
        Self { host, ..self }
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
    constant(U, "ZERO", U, "zero"),
    constant(U, "ONE", U, "one"),
    constant(U, "MAX", U, "max_value"),
    constant(U, "BITS", U32, "width"),
    associated(U, "from", &[U32], "from"),
    associated(U, "from", &[U64], "from").needs(HoldsU64).on_warps("write `U::from(high) << 32 | U::from(low)` with two `u32`s"),
    associated(U, "from", &[Bool], "from"),
    associated(U, "from_limbs", &[Limbs], "from_limbs"),

    method("to_u32", &[U], U32).on_warps(USE_BITS),
    method("to_u64", &[U], U64).on_warps(USE_BITS),
    method("to_limbs", &[U], Limbs),
    operator("x[i]", &[U, U32], U32, "limb").on_warps(USE_BITS),
    operator("x[i] =", &[U, U32, U32], U, "with_limb").on_warps(USE_SHIFTS),
    method("bit", &[U, U32], Bool),
    method("bits", &[U, U32, U32], U32),
    method("is_zero", &[U], Bool),
    method("is_odd", &[U], Bool),

    method("widen", &[U], Target).needs(Widens).on_host("resize"),
    method("widen", &[Wide], Target).needs(Widens).on_host("resize_wide"),
    method("truncate", &[U], Target).needs(Truncates).on_host("resize"),
    method("truncate", &[Wide], Target).needs(Truncates).on_host("resize_wide"),
    associated(Wide, "new", &[U, U], "wide"),

    operator("+", &[U, U32], U, "add_scalar"),
    operator("+", &[U, U], U, "add"),
    operator("-", &[U, U32], U, "sub_scalar"),
    operator("-", &[U, U], U, "sub"),
    operator("+=", &[U, U32], U, "add_scalar"),
    operator("+=", &[U, U], U, "add").on_warps("write `a = a + b`"),
    operator("-=", &[U, U32], U, "sub_scalar"),
    operator("-=", &[U, U], U, "sub").on_warps("write `a = a - b`"),
    method("add_scalar", &[U, U32], U),
    method("sub_scalar", &[U, U32], U),
    method("wrapping_neg", &[U], U),
    method("overflowing_add", &[U, U], Pair(&U, &Bool)),
    method("overflowing_sub", &[U, U], Pair(&U, &Bool)),

    operator("*", &[U, U32], U, "mul_scalar"),
    operator("*", &[U, U], Wide, "mul_wide").costs(Product),
    method("mul_wide", &[U, U], Wide).costs(Product),
    method("square", &[U], Wide).costs(Product),
    method("mul_low", &[U, U], U).costs(Product),
    method("mul_high", &[U, U], U).costs(Product),
    method("mul_scalar", &[U, U32], U),
    method("overflowing_mul_scalar", &[U, U32], Pair(&U, &U32)),

    operator("/", &[U, U], U, "quotient").fails().costs(Loop).on_warps(USE_MODULO),
    operator("%", &[U, U], U, "modulo").fails().costs(Loop).on_warps(USE_MODULO),
    operator("%", &[Wide, U], U, "modulo").on_host("modulo_wide").fails().costs(Loop).on_warps(USE_MODULO),
    method("div_rem", &[U, Divisor], Pair(&U, &Divisor)).gives_result().costs(Loop).on_warps(USE_MODULO),
    method("div_rem", &[Wide, U], Pair(&U, &U)).on_host("div_rem_wide").gives_result().costs(Loop).on_warps(USE_MODULO),
    method("div_rem_narrow", &[U, Divisor], Pair(&Target, &Divisor)).needs(Halves).gives_result().costs(Loop).on_warps(USE_MODULO),
    method("div_rem_scalar", &[U, U32], Pair(&U, &U32)).gives_result().costs(Loop),
    method("isqrt", &[U], U).costs(Loop),

    operator("<", &[U, U], Bool, "less"),
    method("compare", &[U, U32], I32).calls("compare_scalar"),
    method("compare", &[U, U64], I32).calls("compare_scalar"),
    method("compare", &[U, U], I32),
    method("min", &[U, U], U).calls("minimum"),
    method("max", &[U, U], U).calls("maximum"),

    operator("&", &[U, U], U, "bit_and"),
    operator("|", &[U, U], U, "bit_or"),
    operator("^", &[U, U], U, "bit_xor"),
    operator("!", &[U], U, "bit_not"),
    operator("<<", &[U, U32], U, "shift_left"),
    operator(">>", &[U, U32], U, "shift_right"),
    method("rotate_left", &[U, U32], U),
    method("rotate_right", &[U, U32], U),
    method("leading_zeros", &[U], U32),
    method("trailing_zeros", &[U], U32),
    method("count_ones", &[U], U32),

    method("modulo", &[U, U], U).fails().costs(Loop),
    method("modulo", &[Wide, U], U).on_host("modulo_wide").fails().costs(Loop),
    method("add_mod", &[U, U, U], U).fails(),
    method("sub_mod", &[U, U, U], U).fails(),
    method("mul_mod", &[U, U, U], U).fails().costs(ProductAndLoop),
    method("pow_mod", &[U, Exponent, U], U).fails().costs(Power),
    method("pow_mod", &[U, Exponent, Modulus], U).on_host("pow_mod_prepared").costs(Power),
    method("inv_mod", &[U, U], U).gives_result().costs(Loop),
    method("inv_mod_odd", &[U, U], U).gives_result().costs(Loop),
    method("gcd", &[U, U], U).costs(Loop),

    method("setup_barrett", &[U], Barrett).fails().costs(Loop),
    method("reduce_barrett", &[Wide, Barrett], U).fails().costs(Product),
    method("modulus", &[Barrett], U).on_host("barrett_modulus"),

    associated(Modulus, "new", &[U], "montgomery_modulus").fails(),
    method("modulus", &[Modulus], U),
    method("m_prime", &[Modulus], U32),
    method("to_montgomery", &[U, Modulus], Mont).costs(Loop),
    method("from_montgomery", &[Mont, Modulus], U).costs(Product),
    method("mul_montgomery", &[Mont, Mont, Modulus], Mont).costs(Product),
    method("square_montgomery", &[Mont, Modulus], Mont).costs(Product),
    method("pow_montgomery", &[Mont, Exponent, Modulus], Mont).costs(Power),
    method("add_mod", &[Mont, Mont, Modulus], Mont).on_host("add_montgomery"),
    method("sub_mod", &[Mont, Mont, Modulus], Mont).on_host("sub_montgomery"),
    method("raw", &[Mont], U),
    associated(Mont, "from_raw", &[U], "from_raw"),
    method("reduce_montgomery", &[Wide, Modulus], U).fails().costs(Product),

    constant(F, "ZERO", F, "field_zero"),
    constant(F, "ONE", F, "field_one"),
    constant(F, "MODULUS", U, "field_modulus"),
    associated(F, "new", &[U], "field_new").costs(Product),
    associated(F, "from", &[U32], "field_from").costs(Product),
    operator("+", &[F, F], F, "field_add"),
    operator("-", &[F, F], F, "field_sub"),
    operator("*", &[F, F], F, "field_mul").costs(Product),
    operator("-", &[F], F, "field_neg"),
    method("square", &[F], F).calls("field_square").costs(Product),
    method("double", &[F], F).calls("field_double"),
    method("pow", &[F, Exponent], F).calls("field_pow").costs(Power),
    method("inv", &[F], F).calls("field_inv").gives_result().costs(Loop),
    method("is_zero", &[F], Bool).calls("field_is_zero"),
    method("value", &[F], U).calls("field_value").costs(Product),
];
