//! Kernels that are only compiled: straight lines of two lengths, and `pow_mod` at every width.

use limbfuse::__private::Kernel;
use limbfuse::{Error, KernelInfo, LoadOptions, bigint_kernel};

use crate::kernels;

/// Compiles a kernel for an architecture.
pub type Precompile = fn(&str, LoadOptions) -> Result<KernelInfo, Error>;

/// One kind of statement, in a short and in a long kernel.
pub struct Growth {
    /// The kind.
    pub name: &'static str,
    /// The width of its values.
    pub bits: usize,
    /// Each kernel, after its number of statements.
    pub lengths: [(usize, Precompile); 2],
}

/// A module whose kernel `line` has the statements, repeated by each factor in turn.
macro_rules! straight_line {
    ($module:ident $head:tt { $($s:tt)* } 2 $($factors:tt)*) => {
        straight_line! { $module $head { $($s)* $($s)* } $($factors)* }
    };
    ($module:ident $head:tt { $($s:tt)* } 10 $($factors:tt)*) => {
        straight_line! { $module $head { $($s)* $($s)* $($s)* $($s)* $($s)* } 2 $($factors)* }
    };
    ($module:ident [$parameters:tt -> $ty:ident = $result:ident; $($items:tt)*] { $($s:tt)* }) => {
        mod $module {
            limbfuse::bigint_kernel! {
                $($items)*

                #[kernel]
                pub fn line $parameters -> $ty {
                    $($s)*
                    $result
                }
            }
        }
    };
}

macro_rules! field_additions {
    ($module:ident: $($factors:tt)*) => {
        straight_line! {
            $module [
                (mut a: Bls12, mut b: Bls12) -> Bls12 = b;
                #[modulus = 0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab]
                pub struct Bls12(Uint<384>);
            ] { a += b; b += a; } $($factors)*
        }
    };
}

macro_rules! scalar_statements {
    ($module:ident: $($factors:tt)*) => {
        straight_line! { $module [(mut x: u32, b: u32) -> u32 = x;] { x = x * 3 + (b ^ 7); } $($factors)* }
    };
}

field_additions!(additions_40: 2 10);
field_additions!(additions_400: 2 10 10);
scalar_statements!(scalars_200: 2 10 10);
scalar_statements!(scalars_2000: 2 10 10 10);

/// How compile time grows with length.
pub const GROWTHS: &[Growth] = &[
    Growth {
        name: "bls12_381_add",
        bits: 384,
        lengths: [(40, additions_40::line::precompile), (400, additions_400::line::precompile)],
    },
    Growth {
        name: "scalar",
        bits: 32,
        lengths: [(200, scalars_200::line::precompile), (2000, scalars_2000::line::precompile)],
    },
];

/// Every width up to 8192 bits.
pub fn power_widths() -> impl Iterator<Item = usize> {
    (32..=8192).step_by(32)
}

/// Compiles `pow_mod` at a width that is chosen at run time. A type for each would add minutes to the build.
pub fn precompile_power(bits: usize, architecture: &str, options: LoadOptions) -> Result<KernelInfo, Error> {
    Kernel::precompile(kernels::pow_mod_at(bits as u32), architecture, options)
}

bigint_kernel! {
    #[kernel]
    fn nothing() {}
}

/// Loads NVRTC, so that the first row does not pay for it.
pub fn warm_up(architecture: &str) -> Result<(), Error> {
    nothing::precompile(architecture, LoadOptions::new()).map(drop)
}
