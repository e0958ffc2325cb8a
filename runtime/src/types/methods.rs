//! The kernel's operations, as methods and operators on the host.

use std::borrow::Borrow;
use std::ops;

use bytemuck::TransparentWrapper;
use limbfuse_core::error::ArithError;

use super::uint::for_every_uint;
use super::{Barrett, Bits, Descriptor, Mode, Mont, MontgomeryModulus, Policy, Uint, Wide, Width};
use crate::arithmetic::{self, Exponent};

/// The methods that a [`Uint`], a [`Wide`] or a [`Mont`] has in a kernel. Each of them dereferences to this, so
/// `a.pow_mod(e, m)` works as it is, and a method of your own trait with the same name comes first.
///
/// An operand may be a reference. A method panics where an instance would fail, whatever the policy.
#[derive(Debug)]
#[repr(transparent)]
pub struct Arithmetic<T>(T);

// SAFETY: it is transparent, and has no invariant.
unsafe impl<T> TransparentWrapper<T> for Arithmetic<T> {}

/// The value of an operation that fails by its policy.
pub trait OrPanic<T> {
    /// Panics with the operation's name.
    fn or_panic(self, operation: &str) -> T;
}

impl<T> OrPanic<T> for Result<T, ArithError> {
    #[track_caller]
    fn or_panic(self, operation: &str) -> T {
        match self {
            Ok(value) => value,
            Err(error) => panic!("`{operation}` failed: {error}"),
        }
    }
}

/// `name[generics](parameters) -> result = function`, where a `?` panics on an `Err` and a `&` takes `impl Borrow`.
macro_rules! methods {
    ($receiver:ty; $($name:ident $([$($generics:tt)*])? ($($parameters:tt)*) -> $result:ty = $function:ident $(.$panics:ident)?;)*) => {
        impl<U: Descriptor> Arithmetic<$receiver> {$(
            methods!(@one $name [$($($generics)*)?] [] [] [$($parameters)*] -> $result = $function $($panics)?);
        )*}
    };
    (@one $name:ident $generics:tt [$($declared:tt)*] [$($passed:tt)*] [$next:ident: &$ty:ty $(, $($rest:tt)*)?] $($end:tt)*) => {
        methods!(@one $name $generics [$($declared)* $next: impl Borrow<$ty>,] [$($passed)* *$next.borrow(),] [$($($rest)*)?] $($end)*);
    };
    (@one $name:ident $generics:tt [$($declared:tt)*] [$($passed:tt)*] [$next:ident: $ty:ty $(, $($rest:tt)*)?] $($end:tt)*) => {
        methods!(@one $name $generics [$($declared)* $next: $ty,] [$($passed)* $next,] [$($($rest)*)?] $($end)*);
    };
    (@one $name:ident [$($generics:tt)*] [$($declared:tt)*] [$($passed:tt)*] [] -> $result:ty = $function:ident $($panics:ident)?) => {
        #[doc = concat!("A kernel's `", stringify!($name), "`.")]
        #[track_caller]
        pub fn $name<$($generics)*>(&self, $($declared)*) -> $result {
            arithmetic::$function(self.0, $($passed)*)$(.$panics(stringify!($name)))?
        }
    };
}

type Checked<T> = Result<T, ArithError>;

methods! {
    U;
    to_u32() -> u32 = to_u32;
    to_u64() -> u64 = to_u64;
    bit(at: u32) -> bool = bit;
    bits(at: u32, len: u32) -> u32 = bits;
    is_zero() -> bool = is_zero;
    is_odd() -> bool = is_odd;
    add_scalar(k: u32) -> U = add_scalar;
    sub_scalar(k: u32) -> U = sub_scalar;
    wrapping_neg() -> U = wrapping_neg;
    overflowing_add(b: &U) -> (U, bool) = overflowing_add;
    overflowing_sub(b: &U) -> (U, bool) = overflowing_sub;
    mul_wide(b: &U) -> Wide<U> = mul_wide;
    square() -> Wide<U> = square;
    mul_low(b: &U) -> U = mul_low;
    mul_high(b: &U) -> U = mul_high;
    mul_scalar(k: u32) -> U = mul_scalar;
    overflowing_mul_scalar(k: u32) -> (U, u32) = overflowing_mul_scalar;
    div_rem[D: Descriptor](d: D) -> Checked<(U, D)> = div_rem;
    div_rem_scalar(k: u32) -> Checked<(U, u32)> = div_rem_scalar;
    isqrt() -> U = isqrt;
    compare(b: &U) -> i32 = compare;
    rotate_left(n: u32) -> U = rotate_left;
    rotate_right(n: u32) -> U = rotate_right;
    leading_zeros() -> u32 = leading_zeros;
    trailing_zeros() -> u32 = trailing_zeros;
    swap_bytes() -> U = swap_bytes;
    count_ones() -> u32 = count_ones;
    modulo[D: Descriptor](m: D) -> D = modulo.or_panic;
    add_mod(b: &U, m: &U) -> U = add_mod.or_panic;
    sub_mod(b: &U, m: &U) -> U = sub_mod.or_panic;
    mul_mod(b: &U, m: &U) -> U = mul_mod.or_panic;
    pow_mod(e: impl Exponent, m: &U) -> U = pow_mod.or_panic;
    inv_mod(m: &U) -> Checked<U> = inv_mod;
    inv_mod_odd(m: &U) -> Checked<U> = inv_mod_odd;
    gcd(b: &U) -> U = gcd;
    setup_barrett() -> Barrett<U> = setup_barrett.or_panic;
}

methods! {
    Wide<U>;
    div_rem(d: &U) -> Checked<(U, U)> = div_rem_wide;
    reduce_barrett(barrett: &Barrett<U>) -> U = reduce_barrett.or_panic;
    reduce_montgomery(m: &MontgomeryModulus<U>) -> U = reduce_montgomery.or_panic;
}

methods! {
    Mont<U>;
    mul_montgomery(y: &Mont<U>, m: &MontgomeryModulus<U>) -> Mont<U> = mul_montgomery;
    square_montgomery(m: &MontgomeryModulus<U>) -> Mont<U> = square_montgomery;
    pow_montgomery(e: impl Exponent, m: &MontgomeryModulus<U>) -> Mont<U> = pow_montgomery;
    add_mod(y: &Mont<U>, m: &MontgomeryModulus<U>) -> Mont<U> = add_montgomery;
    sub_mod(y: &Mont<U>, m: &MontgomeryModulus<U>) -> Mont<U> = sub_montgomery;
}

macro_rules! resizing {
    ($($receiver:ty = $function:ident;)*) => {$(
        impl<U: Descriptor> Arithmetic<$receiver> {
            /// A kernel's `widen`. A narrower `V` does not compile.
            pub fn widen<V: Descriptor>(&self) -> V {
                const { assert!(size_of::<V>() >= size_of::<$receiver>(), "`widen` would drop bits; write `truncate`") };
                arithmetic::$function(self.0)
            }

            /// A kernel's `truncate`. A wider `V` does not compile.
            pub fn truncate<V: Descriptor>(&self) -> V {
                const { assert!(size_of::<V>() <= size_of::<$receiver>(), "there is nothing to `truncate`; write `widen`") };
                arithmetic::$function(self.0)
            }
        }
    )*};
}
resizing! {
    U = resize;
    Wide<U> = resize_wide;
}

impl<U: Descriptor> Arithmetic<U> {
    /// A kernel's `div_rem_narrow`, with the divisor's descriptor as `U`.
    pub fn div_rem_narrow<H: Descriptor>(&self, d: impl Borrow<U>) -> Checked<(H, U)> {
        arithmetic::div_rem_narrow(self.0, *d.borrow())
    }
}

impl<U: Descriptor> Arithmetic<Wide<U>> {
    /// A kernel's `modulo`. A `D` that is wider than `U` does not compile.
    #[track_caller]
    pub fn modulo<D: Descriptor>(&self, m: D) -> D {
        const { assert!(D::BITS <= U::BITS, "the modulus is wider than a half; `widen` the dividend first") };
        arithmetic::modulo_wide(self.0, m).or_panic("modulo")
    }
}

/// So that `pow_mod` takes a prepared modulus, as it does in a kernel.
impl<U: Descriptor> Borrow<U> for MontgomeryModulus<U> {
    fn borrow(&self) -> &U {
        &self.modulus
    }
}

impl<U: Descriptor> Borrow<U> for &MontgomeryModulus<U> {
    fn borrow(&self) -> &U {
        &self.modulus
    }
}

macro_rules! dereferences {
    ($($wrapper:ident),*) => {$(
        impl<U: Descriptor> ops::Deref for $wrapper<U> {
            type Target = Arithmetic<Self>;

            fn deref(&self) -> &Arithmetic<Self> {
                Arithmetic::wrap_ref(self)
            }
        }
    )*};
}
dereferences!(Wide, Mont);

impl<U: Descriptor> ops::Rem<U> for Wide<U> {
    type Output = U;

    #[track_caller]
    fn rem(self, m: U) -> U {
        arithmetic::modulo_wide(self, m).or_panic("%")
    }
}

macro_rules! operators {
    ($($operator:ident::$method:ident, $assignment:ident::$assign:ident <$other:ty> = $function:ident $(.$panics:ident($symbol:literal))?;)*) => {
        for_every_uint! {$(
            impl [ops::$operator<$other> for] {
                type Output = Self;

                #[track_caller]
                fn $method(self, other: $other) -> Self {
                    arithmetic::$function(self, other)$(.$panics($symbol))?
                }
            }
            impl [ops::$assignment<$other> for] {
                #[track_caller]
                fn $assign(&mut self, other: $other) {
                    *self = ops::$operator::$method(*self, other);
                }
            }
        )*}
    };
}

operators! {
    Add::add, AddAssign::add_assign <Self> = add;
    Add::add, AddAssign::add_assign <u32> = add_scalar;
    Sub::sub, SubAssign::sub_assign <Self> = sub;
    Sub::sub, SubAssign::sub_assign <u32> = sub_scalar;
    Mul::mul, MulAssign::mul_assign <u32> = mul_scalar;
    Div::div, DivAssign::div_assign <Self> = quotient.or_panic("/");
    Rem::rem, RemAssign::rem_assign <Self> = modulo.or_panic("%");
    BitAnd::bitand, BitAndAssign::bitand_assign <Self> = bit_and;
    BitOr::bitor, BitOrAssign::bitor_assign <Self> = bit_or;
    BitXor::bitxor, BitXorAssign::bitxor_assign <Self> = bit_xor;
    Shl::shl, ShlAssign::shl_assign <u32> = shift_left;
    Shr::shr, ShrAssign::shr_assign <u32> = shift_right;
}

for_every_uint! {
    impl [ops::Mul for] {
        type Output = Wide<Self>;

        fn mul(self, other: Self) -> Wide<Self> {
            arithmetic::mul_wide(self, other)
        }
    }
    impl [ops::Not for] {
        type Output = Self;

        fn not(self) -> Self {
            arithmetic::bit_not(self)
        }
    }
    impl [ops::Deref for] {
        type Target = Arithmetic<Self>;

        fn deref(&self) -> &Arithmetic<Self> {
            Arithmetic::wrap_ref(self)
        }
    }
}

impl<const BITS: usize, M: Mode, P: Policy> Exponent for &Uint<BITS, M, P>
where
    Bits<BITS>: Width,
{
    fn __words(self) -> impl AsRef<[u64]> {
        (*self).__words()
    }
}
