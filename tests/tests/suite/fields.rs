//! Prime fields, against plain arithmetic modulo their constant.

macro_rules! field_tests {
    ($($name:ident: $uint:ty = $modulus:literal;)*) => {$(
        pub mod $name {
            use limbfuse::{ArithError, BigUint, bigint_kernel};
            use limbfuse_tests::inputs::{uint, values};

            bigint_kernel! {
                pub type U = $uint;

                #[modulus = $modulus]
                pub struct F(U);

                const MINUS_TWO: F = -2;

                #[kernel]
                pub fn everything(a: F, b: F, any: U) -> ([F; 12], Result<F>, [U; 2], bool) {
                    let mut sum = a;
                    sum += b;
                    sum *= 2;
                    sum -= F::ONE;
                    let elements = [
                        a + b, a - b, a * b, -a, a.square(), a.double(), a.pow(any >> (U::BITS - 20)),
                        F::new(any), F::from(77), F::ZERO, sum, a * MINUS_TWO + -1,
                    ];
                    (elements, a.inv(), [a.value(), F::MODULUS], a.is_zero() || a == b)
                }
            }

            #[test]
            fn every_operation_is_right() {
                let p = BigUint::from(F::MODULUS);
                // Raw limbs, so that the boundary values are those that the device multiplies.
                let element = |raw: U| bytemuck::cast::<U, F>(uint(&(BigUint::from(raw) % &p)));
                let [mut a, mut b] = [1, 2].map(|seed| values(seed, 60).into_iter().map(element).collect::<Vec<F>>());
                (a[0], b[0], a[1]) = (element(uint(&(&p - 1u32))), element(uint(&(&p - 1u32))), F::ZERO);
                let any = values::<U>(3, 60);
                assert_eq!(BigUint::from(bytemuck::cast::<F, U>(F::ONE)), (BigUint::from(1u32) << U::BITS) % &p);
                assert_eq!(BigUint::from(MINUS_TWO.value()), &p - 2u32);
                crate::on_each_device!(kernel: everything => {
                    let (elements, inverses, plain, flags) = kernel.run(&a, &b, &any).unwrap();
                    let (elements, inverses) = (elements.to_vec().unwrap(), inverses.to_vec().unwrap());
                    let (plain, flags) = (plain.to_vec().unwrap(), flags.to_vec().unwrap());
                    for index in 0..a.len() {
                        let [x, y, z] = [a[index].value(), b[index].value(), any[index]].map(BigUint::from);
                        let expected = [
                            &x + &y, &x + &p - &y, &x * &y, &p - &x, &x * &x, &x + &x, x.modpow(&(&z >> (U::BITS - 20)), &p),
                            z.clone(), 77u32.into(), BigUint::ZERO, (&x + &y) * 2u32 + &p - 1u32, (&p - &x) * 2u32 - 1u32,
                        ];
                        assert_eq!(elements[index], expected.map(|value| F::new(uint(&(value % &p)))), "{x} {y}");
                        assert_eq!(inverses[index], x.modinv(&p).map(|value| F::new(uint(&value))).ok_or(ArithError::InvModZeroInput));
                        assert_eq!((plain[index], flags[index]), ([uint(&x), F::MODULUS], x == BigUint::ZERO || x == y));
                    }
                });
            }
        }
    )*};
}

field_tests! {
    three: Uint<32> = 3;
    goldilocks: Uint<64> = 0xffff_ffff_0000_0001;
    bn254: Uint<256> = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47;
    secp256k1: Uint<256> = 0xfffffffffffffffffffffffffffffffffffffffffffffffffffffffefffffc2f;
    widest_gap: Uint<96> = 0xffffffff000000000000001f;
    p256: Uint<256> = 0xffffffff00000001000000000000000000000000ffffffffffffffffffffffff;
    p256_on_lanes: Uint<256, Warp<4>> = 0xffffffff00000001000000000000000000000000ffffffffffffffffffffffff;
    curve25519_padded: Uint<288, Warp<2>> = 0x7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed;
    bls12_381: Uint<384> = 0x1a0111ea397fe69a4b1ba7b6434bacd764774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab;
    odd_limbs_and_one_spare_bit: Uint<96> = 0x7ffffffffffffffffffffff1;
    curve25519: Uint<256> = 0x7fffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffed;
}
