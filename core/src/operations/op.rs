//! What an operation computes, however it is written.

macro_rules! ops {
    ($($variant:ident = $function:literal,)*) => {
        /// One variant for each function of the CPU back end. Rows that differ only in spelling share one.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Op {
            $(#[doc = concat!("`", $function, "`.")] $variant,)*
        }

        impl Op {
            /// The function of the CPU back end.
            pub const fn host_function(self) -> &'static str {
                match self {
                    $(Op::$variant => $function,)*
                }
            }
        }
    };
}

ops! {
    Zero = "zero",
    One = "one",
    MaxValue = "max_value",
    Width = "width",
    From = "from",
    FromLimbs = "from_limbs",
    ToU32 = "to_u32",
    ToU64 = "to_u64",
    ToLimbs = "to_limbs",
    Limb = "limb",
    WithLimb = "with_limb",
    Bit = "bit",
    Bits = "bits",
    IsZero = "is_zero",
    IsOdd = "is_odd",
    Resize = "resize",
    ResizeWide = "resize_wide",
    Wide = "wide",
    AddScalar = "add_scalar",
    Add = "add",
    SubScalar = "sub_scalar",
    Sub = "sub",
    WrappingNeg = "wrapping_neg",
    OverflowingAdd = "overflowing_add",
    OverflowingSub = "overflowing_sub",
    MulScalar = "mul_scalar",
    MulWide = "mul_wide",
    Square = "square",
    MulLow = "mul_low",
    MulHigh = "mul_high",
    OverflowingMulScalar = "overflowing_mul_scalar",
    Quotient = "quotient",
    Modulo = "modulo",
    ModuloWide = "modulo_wide",
    DivRem = "div_rem",
    DivRemWide = "div_rem_wide",
    DivRemNarrow = "div_rem_narrow",
    DivRemScalar = "div_rem_scalar",
    Isqrt = "isqrt",
    Less = "less",
    CompareScalar = "compare_scalar",
    Compare = "compare",
    Minimum = "minimum",
    Maximum = "maximum",
    BitAnd = "bit_and",
    BitOr = "bit_or",
    BitXor = "bit_xor",
    BitNot = "bit_not",
    ShiftLeft = "shift_left",
    ShiftRight = "shift_right",
    RotateLeft = "rotate_left",
    RotateRight = "rotate_right",
    LeadingZeros = "leading_zeros",
    TrailingZeros = "trailing_zeros",
    CountOnes = "count_ones",
    AddMod = "add_mod",
    SubMod = "sub_mod",
    MulMod = "mul_mod",
    PowMod = "pow_mod",
    PowModPrepared = "pow_mod_prepared",
    InvMod = "inv_mod",
    InvModOdd = "inv_mod_odd",
    Gcd = "gcd",
    SetupBarrett = "setup_barrett",
    ReduceBarrett = "reduce_barrett",
    BarrettModulus = "barrett_modulus",
    MontgomeryModulus = "montgomery_modulus",
    Modulus = "modulus",
    MPrime = "m_prime",
    ToMontgomery = "to_montgomery",
    FromMontgomery = "from_montgomery",
    MulMontgomery = "mul_montgomery",
    SquareMontgomery = "square_montgomery",
    PowMontgomery = "pow_montgomery",
    AddMontgomery = "add_montgomery",
    SubMontgomery = "sub_montgomery",
    Raw = "raw",
    FromRaw = "from_raw",
    ReduceMontgomery = "reduce_montgomery",
    FieldZero = "field_zero",
    FieldOne = "field_one",
    FieldModulus = "field_modulus",
    FieldNew = "field_new",
    FieldFrom = "field_from",
    FieldAdd = "field_add",
    FieldSub = "field_sub",
    FieldMul = "field_mul",
    FieldNeg = "field_neg",
    FieldSquare = "field_square",
    FieldDouble = "field_double",
    FieldPow = "field_pow",
    FieldInv = "field_inv",
    FieldIsZero = "field_is_zero",
    FieldValue = "field_value",
}
