//! Values on which other libraries have gone wrong, with answers that do not come from the CPU back end.

use limbfuse::{ArithError, BigUint, Descriptor, LoadOptions, Mont, MontgomeryModulus, Uint, Wide, bigint_kernel};
use limbfuse_tests::inputs::{ones, uint, values};
use limbfuse_tests::{devices, gpu};

use crate::assert_outputs;

bigint_kernel! {
    type U96 = Uint<96, Warp<2>>;
    type U256 = Uint<256>;
    type U1024 = Uint<1024, Thread>;
    type U1184 = Uint<1184>;

    #[kernel]
    pub fn reversed_limbs(x: U96) -> U96 {
        let [low, middle, high] = x.to_limbs();
        U96::from_limbs([high, middle, low])
    }

    #[kernel]
    fn montgomery_square(x: Mont<U1024>, m: &MontgomeryModulus<U1024>) -> Mont<U1024> {
        x.square_montgomery(m)
    }

    #[kernel]
    fn invert(x: U256, m: &U256) -> Result<U256> {
        x.inv_mod(m)
    }

    #[kernel]
    fn montgomery_one(m: U1184) -> U1184 {
        U1184::ONE.to_montgomery(&MontgomeryModulus::new(m)).raw()
    }

    #[kernel]
    fn power(x: U256, e: U256, m: U256) -> Result<U256> {
        Ok(x.pow_mod(e, m))
    }

    #[kernel]
    fn divide<U: Unsigned>(mut a: U, mut b: U) -> Result<(U, U)> {
        (a, b) = a.div_rem(b)?;
        Ok((a, b))
    }

    #[kernel]
    fn prepared(x: Wide<U1184>, barrett: &Barrett<U1184>, m: &MontgomeryModulus<U1184>) -> [U1184; 2] {
        let rest = x.reduce_barrett(barrett);
        [rest, rest.pow_mod(0x1_0000_0001, m)]
    }

    #[kernel]
    fn bit_work(x: U96) -> ([U96; 6], [u32; 5]) {
        let numbers = [x.rotate_left(100), x.rotate_right(4), x << 96, x >> 68, -1i32 as u32 + x, x.isqrt()];
        (numbers, [x.leading_zeros(), x.trailing_zeros(), x.count_ones(), x.bits(60, 12), x.bits(90, 32)])
    }
}

fn power_of_two(exponent: u32) -> BigUint {
    ones(exponent) + 1u32
}

#[test]
fn limbs_cross_lanes_in_order() {
    assert_outputs!(reversed_limbs: (&[U96::from_limbs([1, 2, 3])]) == [U96::from_limbs([3, 2, 1])]);
}

#[test]
fn a_montgomery_result_is_below_its_modulus() {
    let (m, r) = (ones(971), power_of_two(1024) % ones(971));
    let modulus = MontgomeryModulus::new(uint(&m)).unwrap();
    assert_outputs!(montgomery_square: (&[Mont::from_raw(uint(&(m.clone() - &r)))], &modulus) == [Mont::from_raw(uint(&r))]);
}

#[test]
fn inverses_keep_the_carry_of_a_full_modulus() {
    let m = power_of_two(256) - power_of_two(32) - 977u32;
    let expected =
        [Ok(uint(&((&m + 1u32) / 2u32))), Err(ArithError::InvModZeroInput), Err(ArithError::InvModZeroInput)];
    assert_outputs!(invert: (&[2.into(), 0.into(), uint(&m)], &uint(&m)) == expected);
    assert_outputs!(invert: (&[3.into(), 4.into()], &10.into()) == [Ok(7.into()), Err(ArithError::InvModNotInvertible)]);
    assert_outputs!(invert: (&[0.into(), 5.into()], &1.into()) == [Ok(U256::ZERO); 2]);
    assert_outputs!(invert: (&[5.into()], &0.into()) == [Err(ArithError::InvModInvalidModulus)]);
}

#[test]
fn padding_never_changes_r() {
    let m = ones(1100) - 1234u32;
    for lanes in [2, 4, 8, 16, 32] {
        let kernel = montgomery_one::load_with(&gpu(), LoadOptions::new().lanes(lanes)).unwrap();
        assert_eq!(kernel.info().lanes, lanes);
        assert_eq!(kernel.run(&[uint(&m)]).unwrap().to_vec().unwrap(), [uint(&(power_of_two(1184) % &m))]);
    }
}

#[test]
fn powers_take_large_bases_and_tiny_moduli() {
    let (big, n) = (uint(&(ones(256) - ones(96) + 12u32)), U256::from);
    let cases = [
        (U256::MAX, n(3), n(7), Ok(n(1))),
        (big, big, big, Ok(n(0))),
        (n(1), n(0), n(1), Ok(n(0))),
        (n(0), n(0), n(6), Ok(n(1))),
        (n(3), n(5), n(100), Ok(n(43))),
        (n(3), n(5), n(0), Err(ArithError::DivideByZero)),
    ];
    assert_outputs!(power: (&cases.map(|case| case.0), &cases.map(|case| case.1), &cases.map(|case| case.2)) == cases.map(|case| case.3));
}

#[test]
fn division_adds_back_at_every_limb_offset() {
    type U = Uint<1184>;
    let shifted = |value: BigUint| (0..=29).map(|limbs| uint(&(&value << (32 * limbs)))).collect::<Vec<U>>();
    let (dividends, divisors) = (shifted(power_of_two(255)), shifted(power_of_two(191) + 1u32));
    let expected: Vec<_> = shifted(power_of_two(191) + 1u32 - power_of_two(64))
        .into_iter()
        .map(|rest| Ok((uint(&ones(64)), rest)))
        .collect();
    assert_outputs!(divide<U>: (&dividends, &divisors) == expected);
    assert_outputs!(divide<U256>: (&[12.into(), uint(&power_of_two(255))], &[13.into(), uint(&(power_of_two(191) + 1u32))])
        == [Ok((0.into(), 12.into())), Ok((uint(&ones(64)), uint(&(power_of_two(191) + 1u32 - power_of_two(64)))))]);
}

#[test]
fn moduli_prepared_on_the_host_work_on_the_device() {
    for modulus in values::<U1184>(1, 6) {
        let m = BigUint::from(modulus) | BigUint::from(1u32);
        let x = Wide::new(U1184::MAX, uint(&(&m - 1u32)));
        let rest = BigUint::from(x) % &m;
        let expected = [[uint(&rest), uint(&rest.modpow(&0x1_0000_0001u64.into(), &m))]];
        let (barrett, montgomery) =
            (limbfuse::Barrett::new(uint(&m)).unwrap(), MontgomeryModulus::new(uint(&m)).unwrap());
        assert_outputs!(prepared: (&[x], &barrett, &montgomery) == expected);
    }
}

#[test]
fn bit_operations_match_those_of_u128() {
    let (x, mask) = (0x0123_4567_89ab_cdef_0011_2230u128, (1 << 96) - 1);
    let of = |value: u128| uint::<U96>(&(value & mask).into());
    for device in devices() {
        let (numbers, counts) = bit_work::load(&device).unwrap().run(&[of(x)]).unwrap();
        assert_eq!(
            numbers.to_vec().unwrap(),
            [[x << 4 | x >> 92, x >> 4 | x << 92, 0, x >> 68, x + 0xffff_ffff, x.isqrt()].map(of)]
        );
        assert_eq!(counts.to_vec().unwrap(), [[7, 4, x.count_ones(), 0x678, 0]]);
    }
    assert_eq!(of(x).limbs(), [0x0011_2230, 0x89ab_cdef, 0x0123_4567]);
}
