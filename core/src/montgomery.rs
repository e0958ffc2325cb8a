//! Montgomery constants, which the compiler and the host compute alike.

use num_bigint::BigUint;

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
