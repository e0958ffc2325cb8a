//! `#[host]`, and arithmetic on the host.

use std::panic::catch_unwind;

use limbfuse::{ArithError, BigUint, MontgomeryModulus, Uint, bigint_kernel};
use num_integer::Integer;
use rand::{Rng, SeedableRng};

bigint_kernel! {
    #[host]
    #[modulus = 0xffff_ffff_0000_0001]
    struct Fp(Uint<64>);

    struct Tally { seen: bool, sum: Fp, last: Option<u8> }

    #[host]
    fn cube<F: Field>(x: F) -> F { x * x * x }

    fn quotient<U: Unsigned>(a: U, b: U) -> U { a / b }

    #[host]
    fn share<U: Unsigned>(whole: U, parts: &[U], at: usize) -> U { quotient(whole, parts[at]) }

    #[host]
    impl Tally {
        fn record(&mut self, bytes: &[u8]) -> Fp {
            for &byte in bytes {
                assert!(byte != 0, "a zero after {:?}", self.last);
                *self = Tally { seen: true, sum: self.sum + Fp::from(byte as u32), last: Some(byte) };
            }
            self.sum
        }
    }
}

fn panic_text<R>(work: impl FnOnce() -> R + std::panic::UnwindSafe) -> String {
    *catch_unwind(work).err().unwrap().downcast::<String>().unwrap()
}

#[test]
fn helpers_and_methods_run_on_the_host() {
    assert_eq!(cube(Fp::from(2)) + Fp::ONE, "9".parse().unwrap());
    assert_eq!(share::<Uint<4096>>(50.into(), &[0.into(), 7.into()], 1), 7.into());
    let mut tally = Tally { seen: false, sum: Fp::default(), last: None };
    assert_eq!(tally.record(b"ab"), 195.into());
    assert_eq!(tally, Tally { seen: true, sum: 195.into(), last: Some(b'b') });
}

#[test]
fn they_panic_where_an_instance_would_fail() {
    let text = panic_text(|| share::<Uint<64>>(1.into(), &[0.into()], 0));
    assert!(text.starts_with("failed in `/` at ") && text.contains("in `quotient`, called at"), "{text}");
    assert!(panic_text(|| share::<Uint<64>>(1.into(), &[], 0)).starts_with("failed in `[]`"));
    let text = panic_text(|| Tally { seen: false, sum: Fp::ONE, last: None }.record(&[4, 0]));
    assert!(text.ends_with("a zero after Some(4)"), "{text}");
}

#[test]
fn a_field_works_by_plain_value() {
    let (minus_two, four): (Fp, Fp) = (" -2\n".parse().unwrap(), 4.into());
    assert_eq!((minus_two.to_string(), minus_two.square()), ("18446744069414584319".to_owned(), four));
    assert_eq!((four.sqrt(), Fp::from(7).sqrt()), (Some(-minus_two), None));
    assert_eq!((four.inv().unwrap() * four, Fp::ZERO.inv()), (Fp::ONE, Err(ArithError::InvModZeroInput)));
    assert_eq!(minus_two.pow(Fp::MODULUS - 1), Fp::ONE);
    assert_eq!(serde_json::to_string(&four).unwrap(), "\"0x4\"");
    assert_eq!(serde_json::from_str::<Fp>("4").unwrap(), four);
    let error = serde_json::from_str::<Fp>("\"0xffffffff00000001\"").unwrap_err();
    assert!(error.to_string().contains("not below the modulus of `Fp`"), "{error}");
}

#[test]
fn a_uint_has_the_kernels_operations() {
    type U = Uint<288>;
    let (mut random, big) = (rand_chacha::ChaCha8Rng::seed_from_u64(3), BigUint::from);
    let r = BigUint::from(1u32) << 288u32;
    for _ in 0..50 {
        let [a, b, m] = [(); 3].map(|()| random.random::<U>() >> random.random_range(0..200));
        let (m, [x, y, n]) = (m | U::ONE, [a, b, m | U::ONE].map(big));
        let prepared = MontgomeryModulus::new(m).unwrap();
        let pairs = [
            (a + b, (&x + &y) % &r),
            (a - b, (&r + &x - &y) % &r),
            (a * 9, &x * 9u32 % &r),
            ((a * b).hi, &x * &y / &r),
            (a.square().modulo(m), &x * &x % &n),
            (a / m, &x / &n),
            (a % m, &x % &n),
            (a << 70, (&x << 70u32) % &r),
            (a ^ !b, &x ^ (&r - 1u32 - &y)),
            (a.mul_mod(b, m), &x * &y % &n),
            (a.pow_mod(b, m), x.modpow(&y, &n)),
            (a.pow_mod(65537, prepared), x.modpow(&65537u32.into(), &n)),
            (a.inv_mod(m).unwrap_or(U::ZERO), x.modinv(&n).unwrap_or_default()),
            (a.gcd(b), x.gcd(&y)),
            (a.isqrt(), x.sqrt()),
            (a.truncate::<Uint<32>>().widen(), &x % (1u64 << 32)),
            (U::from_le_bytes(a.to_be_bytes().try_into().unwrap()).swap_bytes(), x.clone()),
        ];
        for (row, (found, expected)) in pairs.into_iter().enumerate() {
            assert_eq!(big(found), expected, "row {row} for {a}, {b} and {m}");
        }
    }
    assert_eq!(U::from_u128(u128::MAX) >> 64, U::from_u64(u64::MAX));
    assert!(catch_unwind(|| U::ONE / U::ZERO).is_err());
}
