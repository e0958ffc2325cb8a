//! Montgomery constants, which the compiler and the host compute alike.

use num_bigint::BigUint;

use crate::descriptor::Descriptor;

/// `-1/m mod 2^32`, from the lowest limb of an odd `m`.
pub fn m_prime(low_limb: u32) -> u32 {
    // An odd number is its own inverse to 3 bits, and each round doubles that.
    let refine = |inverse: u32, _| inverse.wrapping_mul(2u32.wrapping_sub(low_limb.wrapping_mul(inverse)));
    (0..4).fold(low_limb, refine).wrapping_neg()
}

/// `value * 2^bits mod modulus`.
pub fn to_form(value: &BigUint, modulus: &BigUint, bits: u32) -> BigUint {
    (value << bits) % modulus
}

/// The braces of the struct that `Field` in `field.cuh` takes.
pub fn cuda_constants(descriptor: Descriptor, modulus: &BigUint) -> String {
    let (bits, r) = (descriptor.bits, to_form(&BigUint::from(1u32), modulus, descriptor.bits));
    let function = |name: &str, value: &BigUint| {
        let words: Vec<String> = value.iter_u32_digits().map(|limb| format!("{limb:#x}u")).collect();
        format!("  static LIMBFUSE_INLINE U {name}() {{ return literal<U, {}>(); }}\n", words.join(", "))
    };
    format!(
        "{{\n  using U = {};\n  static constexpr u32 M_PRIME = {:#x}u;\n  static constexpr bool SPARE_BIT = {};\n  \
         static constexpr u64 GAP = {:#x}ull;\n{}}}",
        descriptor.cuda_type(),
        m_prime(modulus.iter_u32_digits().next().unwrap_or(1)),
        modulus.bits() < u64::from(bits),
        u64::try_from((BigUint::from(1u32) << bits) - modulus).unwrap_or(0),
        function("modulus", modulus) + &function("r", &r) + &function("r_squared", &to_form(&r, modulus, bits)),
    )
}
