use ark_ff::FftField;
use ark_poly::{EvaluationDomain, Radix2EvaluationDomain};
use limbfuse::{Arkworks, Device};
use limbfuse_algorithms::curves::{bls12_381, bn254};
use limbfuse_algorithms::fields::{BabyBear, Goldilocks};
use limbfuse_algorithms::ntt::{Ntt, NttField};

use crate::fields::{ArkBabyBear, ArkGoldilocks};
use crate::{random_elements, sized};

/// Each case is the bits of a size, and a count of transforms.
fn assert_transforms<F: NttField, A: FftField + Arkworks>(cases: &[(u32, usize)]) {
    for (device, &(bits, count)) in
        limbfuse_tests::devices().iter().flat_map(|device| cases.iter().map(move |case| (device, case)))
    {
        let (size, offset) = (1 << bits, random_elements::<A>(0, 1));
        let (mut ntt, given) = (Ntt::<F>::load(device, size).unwrap(), random_elements::<A>(bits.into(), size * count));
        let (mut values, own_offset) =
            (device.upload_arkworks(&given).unwrap(), device.upload_arkworks(&offset).unwrap().get(0).unwrap());
        let domain = Radix2EvaluationDomain::<A>::new(size).unwrap();
        let on =
            |domain: Radix2EvaluationDomain<A>| Vec::from_iter(given.chunks(size).flat_map(|each| domain.fft(each)));
        let assert_holds = |values: &limbfuse::Buffer<F>, expected: &[A], step: &str| {
            assert!(values.to_arkworks::<A>().unwrap() == expected, "{step} of {count} times 2^{bits} on {device}");
        };
        ntt.forward(&mut values).unwrap();
        assert_holds(&values, &on(domain), "forward");
        ntt.inverse(&mut values).unwrap();
        assert_holds(&values, &given, "inverse");
        ntt.forward_on_coset(&mut values, own_offset).unwrap();
        assert_holds(&values, &on(domain.get_coset(offset[0]).unwrap()), "forward on a coset");
        ntt.inverse_on_coset(&mut values, own_offset).unwrap();
        assert_holds(&values, &given, "inverse on a coset");
    }
}

#[test]
fn every_small_size_equals_arkworks() {
    assert_transforms::<BabyBear, ArkBabyBear>(&Vec::from_iter(
        (0..=12).map(|bits| (bits, if bits < 9 { 3 } else { 1 })),
    ));
}

#[test]
fn every_field_equals_arkworks() {
    let cases = sized([(10, 0), (8, 1), (9, 2)], [(7, 2), (13, 1), (15, 1)]);
    assert_transforms::<bn254::Fr, ark_bn254::Fr>(&cases);
    assert_transforms::<bls12_381::Fr, ark_bls12_381::Fr>(&cases);
    assert_transforms::<Goldilocks, ArkGoldilocks>(&cases);
}

limbfuse::bigint_kernel! {
    #[modulus = 0x7800_0001]
    struct WideBear(Uint<768>);
    #[modulus = 0x7800_0001]
    struct WiderBear(Uint<800>);
}

impl NttField for WideBear {
    const GENERATOR: u32 = 31;
}

impl NttField for WiderBear {
    const GENERATOR: u32 = 31;
}

#[test]
fn the_widest_field_of_a_tile_and_the_next_equal_arkworks() {
    assert_transforms::<WideBear, ArkBabyBear>(&[(4, 3)]);
    assert_transforms::<WiderBear, ArkBabyBear>(&[(1, 3), (4, 1), (5, 3)]);
}

#[test]
fn a_wrong_size_is_refused_and_loses_nothing() {
    let device = Device::cpu();
    for size in [0, 12, 1 << 28] {
        assert!(Ntt::<BabyBear>::load(&device, size).unwrap_err().to_string().contains("a power of two, up to 2^27"));
    }
    let mut ntt = Ntt::<BabyBear>::load(&device, 4).unwrap();
    for (len, offset, cause) in [(6, 3, "a multiple"), (8, 0, "offset 0")] {
        let given = vec![BabyBear::from(5); len];
        let mut values = device.upload(&given).unwrap();
        assert!(ntt.inverse_on_coset(&mut values, offset.into()).unwrap_err().to_string().contains(cause));
        assert_eq!(values.to_vec().unwrap(), given);
    }
}
