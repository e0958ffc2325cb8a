//! The compiler computes a constant with num-bigint, and the host runs the same helper on other code. They agree.

use limbfuse::bigint_kernel;

bigint_kernel! {
    type U = Uint<160>;
    type H = Uint<64>;

    #[modulus = 0xffff_ffff_0000_0001]
    struct F(H);

    #[host]
    fn plain(a: U, b: U, k: u32) -> [U; 28] {
        let (mut patched, (sum, carry), (product, top)) = (a, a.overflowing_add(b), a.overflowing_mul_scalar(k));
        patched[k % 5] = b[1] ^ a.bits(k % 150, 20) ^ a.leading_zeros() ^ b.trailing_zeros() << 8 ^ a.count_ones() << 16;
        let flags: u32 = carry as u32 | (a.overflowing_sub(b).1 as u32) << 1 | (a.bit(k) as u32) << 2 | ((a < b) as u32) << 3
            | (a.is_odd() as u32) << 4 | (b.is_zero() as u32) << 5 | ((a.compare(b) + 1) as u32) << 6 | ((a > k) as u32) << 8;
        [
            sum, a - b, a + k, a - k, a.wrapping_neg(), product, U::from(top), U::from(flags), patched, (a * b).hi, a.square().lo,
            a.mul_low(b), a.mul_high(b), a & !b, a | b << k, a ^ b >> k, a.rotate_left(k), a.rotate_right(k), a.min(b), a.max(b),
            a.isqrt(), a.swap_bytes(), U::from_be_bytes(a.to_le_bytes()), U::from_le_bytes(b.to_be_bytes()), U::from_limbs(a.to_limbs()),
            U::from(a.to_u64()) + b.to_u32() + U::BITS, (a * b).truncate::<H>().widen::<U>(), U::MAX - U::ONE,
        ]
    }

    #[host]
    fn modular(a: U, b: U, m: U) -> [U; 24] {
        let (prepared, barrett, wide) = (MontgomeryModulus::new(m), m.setup_barrett(), Wide::new(a, b % m));
        let (x, y, f) = (a.to_montgomery(&prepared), Mont::from_raw(b % m), F::new(a.truncate::<H>()));
        let field: F = ((f.square() - f.double()) * -f + F::from(9)).pow(b) * f.inv().unwrap_or(F::ONE);
        [
            a / m, a.div_rem(m).unwrap().1, wide.div_rem(m).unwrap().0, a.div_rem_scalar(77).unwrap().0, wide % m,
            a.modulo(m.truncate::<H>()).widen::<U>(), (a % m).add_mod(b % m, m), (a % m).sub_mod(b % m, m), a.mul_mod(b, m),
            a.pow_mod(b, m), a.pow_mod(5, &prepared), a.inv_mod(m + 1).unwrap_or(U::MAX), a.inv_mod_odd(m).unwrap_or(U::MAX),
            a.gcd(b), wide.reduce_barrett(&barrett), barrett.modulus() + prepared.m_prime(), x.raw(), y.from_montgomery(&prepared),
            x.mul_montgomery(y, &prepared).raw(), x.square_montgomery(&prepared).add_mod(y, &prepared).raw(),
            x.pow_montgomery(b, &prepared).sub_mod(y, &prepared).raw(), wide.reduce_montgomery(&prepared),
            field.value().widen::<U>(), F::MODULUS.widen::<U>() + f.is_zero() as u32,
        ]
    }

    const OPERANDS: [U; 6] = [0, 1, 0x1_0000_0005, U::MAX, 0x8f3a_11c0_9d27_64be_0a51_77e3_c2d9_4b06_e8f1_350c, 3 << 100];
    const SHIFTS: [u32; 6] = [0, 1, 37, 160, 199, u32::MAX];

    const PLAIN: [[U; 28]; 36] = {
        let mut all = [[0; 28]; 36];
        for at in 0..36 { all[at] = plain(OPERANDS[at / 6], OPERANDS[at % 6], SHIFTS[(at + at / 6) % 6]); }
        all
    };
    const MODULAR: [[U; 24]; 36] = {
        let mut all = [[0; 24]; 36];
        for at in 0..36 { all[at] = modular(OPERANDS[at / 6], OPERANDS[at % 6], OPERANDS[(at + at / 6) % 6] | 1); }
        all
    };
    const PREPARED: (Barrett<U>, MontgomeryModulus<U>) = (OPERANDS[4].setup_barrett(), MontgomeryModulus::new(OPERANDS[2]));
}

#[test]
fn every_operation_gives_the_same_value_at_compile_time() {
    for at in 0..36 {
        let (a, b, third) = (OPERANDS[at / 6], OPERANDS[at % 6], (at + at / 6) % 6);
        assert_eq!(PLAIN[at], plain(a, b, SHIFTS[third]), "for {a} and {b}");
        assert_eq!(MODULAR[at], modular(a, b, OPERANDS[third] | U::ONE), "for {a} and {b}");
    }
    assert_eq!(PREPARED, (OPERANDS[4].setup_barrett(), limbfuse::MontgomeryModulus::new(OPERANDS[2]).unwrap()));
}
