//! One thread's powers from 640 bits, whose code depends on the width: odd or even, unrolled or looped.

use limbfuse::{Device, LoadOptions, Uint, bigint_kernel};
use limbfuse_tests::gpu;
use num_bigint::BigUint;

bigint_kernel! {
    /// 2^640 - 305.
    #[modulus = 0xfffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffffecf]
    struct NearPower(Uint<640>);

    /// A prime with spare bits.
    #[modulus = 0x1abe9676e4b06ce60741c7a87ce42c8218072e8c35bf992dc9e9c616612e7696a6cecc1b78e510617311d8a3c2ce6f447ed4d57b1e2feb89414c343c1027c4d1c386bbc4cd613e30d8f16adf91b7584a2265b383]
    struct Folding(Uint<672>);

    #[kernel]
    fn in_fields(seed: u32, e: u64) -> (Uint<640>, Uint<672>) {
        ((-NearPower::from(seed)).pow(e).value(), (-Folding::from(seed)).pow(e).value())
    }

    #[kernel]
    fn powers<U: Unsigned>(a: U, e: u64, m: U) -> (U, U) {
        let odd = MontgomeryModulus::new(m | 1);
        (a.pow_mod(e, m), a.to_montgomery(&odd).pow_montgomery(e, &odd).from_montgomery(&odd))
    }
}

const EXPONENT: u64 = 0xd1b5_4a32_d192_ed03;

macro_rules! check_width {
    ($($bits:literal)*) => {$({
        let ones: BigUint = (BigUint::from(1u32) << $bits) - 1u32;
        let mixed: BigUint = BigUint::from(3u32).pow($bits) & &ones;
        // Full and short moduli, odd and even.
        let moduli: [BigUint; 5] = [&ones - 2u32, &ones - 1u32, &mixed >> 77 | BigUint::from(1u32), &mixed >> 300 << 5, mixed.clone()];
        let bases: [BigUint; 5] = [ones.clone(), mixed.clone(), ones.clone(), mixed.clone(), &mixed - 1u32];
        let stored = |numbers: &[BigUint; 5]| numbers.each_ref().map(|number| Uint::<$bits>::try_from(number).unwrap());
        let kernel = powers::<Uint<$bits>>::load_with(&gpu(), LoadOptions::new().lanes(1)).unwrap();
        let (plain, in_form) = kernel.run(&stored(&bases), &[EXPONENT; 5], &stored(&moduli)).unwrap();
        let expected = |low_bit: u32| {
            stored(&std::array::from_fn(|k| bases[k].modpow(&EXPONENT.into(), &(&moduli[k] | BigUint::from(low_bit)))))
        };
        assert_eq!(plain.to_vec().unwrap(), expected(0), "{} bits", $bits);
        assert_eq!(in_form.to_vec().unwrap(), expected(1), "{} bits", $bits);
    })*};
}

#[test]
fn each_kind_of_width_agrees_with_num_bigint() {
    check_width!(640 736 800 832);
}

#[test]
fn fields_with_their_own_reductions_agree_with_the_cpu() {
    let [on_cpu, on_gpu] = [Device::cpu(), gpu()].map(|device: Device| {
        let (near_power, folding) =
            in_fields::load(&device).unwrap().run(&[1, 7, u32::MAX], &[EXPONENT, EXPONENT, 0]).unwrap();
        (near_power.to_vec().unwrap(), folding.to_vec().unwrap())
    });
    assert_eq!(on_gpu, on_cpu);
}
