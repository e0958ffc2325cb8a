//! The workloads as a user would write them. All take three operands; one that is unused is never loaded.

use limbfuse::__private::{Definition, TypeArgument};
use limbfuse::{Loadable, Uint, bigint_kernel};

/// One block, so that every chain sees the same length.
macro_rules! chain_kernels {
    ($($field:ident($uint:ty) = $modulus:literal: $multiply:ident, $square:ident, $invert:ident;)*) => {
        bigint_kernel! {
            pub const CHAIN_LENGTH: u32 = 1000;

            #[kernel]
            pub fn mont_chain<U: Unsigned>(a: U, b: U, m: U) -> U {
                let m = MontgomeryModulus::new(m);
                let (mut x, y) = (a.to_montgomery(&m), b.to_montgomery(&m));
                for _ in 0..CHAIN_LENGTH {
                    x = x.mul_montgomery(y, &m);
                }
                x.from_montgomery(&m)
            }

            $(
            #[modulus = $modulus]
            pub struct $field($uint);

            #[kernel]
            pub fn $multiply(mut a: $field, b: $field, _m: $field) -> $field {
                for _ in 0..CHAIN_LENGTH {
                    a *= b;
                }
                a
            }

            #[kernel]
            pub fn $square(mut a: $field, _b: $field, _m: $field) -> $field {
                for _ in 0..CHAIN_LENGTH {
                    a = a.square();
                }
                a
            }

            #[kernel]
            pub fn $invert(a: $field, _b: $field, _m: $field) -> $field {
                a.inv().unwrap_or(0)
            }
            )*
        }
    };
}

chain_kernels! {
    Bn254(Uint<256>) = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47: bn254_mul, bn254_square, bn254_inv;
    Bls12(Uint<384>) = 0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab:
        bls12_381_mul, bls12_381_square, bls12_381_inv;
    Secp256k1(Uint<256>) = 0xfffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f:
        secp256k1_mul, secp256k1_square, secp256k1_inv;
}

bigint_kernel! {
    #[kernel]
    pub fn add<U: Unsigned>(a: U, b: U, _m: U) -> U {
        a + b
    }

    #[kernel]
    pub fn pow_mod_secret<U: Unsigned>(a: U, _b: U, m: &U) -> U {
        let (exponent, modulus) = (Secret::new(*m >> 1), Secret::new(*m));
        a.pow_mod(exponent, modulus).0.declassify()
    }

    #[kernel]
    pub fn mul_wide<U: Unsigned>(a: U, b: U, _m: U) -> Wide<U> {
        a * b
    }

    #[kernel]
    pub fn mul_mod<U: Unsigned>(a: U, b: U, m: U) -> U {
        a.mul_mod(b, m)
    }

    #[kernel]
    pub fn div_rem_wide<U: Unsigned>(a: U, b: U, m: U) -> [U; 2] {
        let (quotient, rest) = Wide::new(b, a).div_rem(m).unwrap();
        [quotient, rest]
    }

    #[kernel]
    pub fn inv_mod<U: Unsigned>(a: U, _b: U, m: U) -> U {
        a.inv_mod(m).unwrap_or(0)
    }

    #[kernel]
    pub fn gcd<U: Unsigned>(a: U, b: U, _m: U) -> U {
        a.gcd(b)
    }

    #[kernel]
    pub fn pow_mod<U: Unsigned>(a: U, b: U, m: U) -> U {
        a.pow_mod(b, m)
    }

    #[kernel]
    pub fn pow_mod_one<U: Unsigned>(a: U, b: U, m: &U) -> U {
        a.pow_mod(b, m)
    }

    #[kernel]
    pub fn pow_65537_one<U: Unsigned>(a: U, _b: U, m: &U) -> U {
        a.pow_mod(65537, m)
    }

    #[kernel]
    pub fn pow_65537<U: Unsigned>(a: U, _b: U, m: U) -> U {
        a.pow_mod(65537, m)
    }
}

/// What `pow_mod` gives the JIT at a width. It is only for compiling, since its host side stays that of 256 bits.
pub fn pow_mod_at(bits: u32) -> Definition {
    let mut definition: Definition = pow_mod::<Uint<256>>::__definition();
    if let TypeArgument::Uint(descriptor) = &mut definition.generics[0] {
        descriptor.bits = bits;
    }
    definition.layouts.clear();
    definition.widths.fill(bits);
    definition.tasks.iter_mut().for_each(|task| (task.bits, task.exponent_bits) = (bits, bits));
    definition.stages.iter_mut().for_each(|stages| stages.exponent_widths.fill(bits));
    definition
}
