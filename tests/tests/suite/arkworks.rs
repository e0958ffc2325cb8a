//! Slices of arkworks' values, to and from buffers.

use ark_bn254::{Fq12, Fr, G1Affine, G1Projective};
use ark_ec::AffineRepr;
use ark_ff::{Field, Fp64, MontBackend, MontConfig, PrimeField, UniformRand};
use limbfuse::{BigUint, Error, Uint, bigint_kernel};
use limbfuse_tests::devices;

bigint_kernel! {
    #[modulus = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47]
    struct Fq(Uint<256>);
    #[modulus = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47]
    struct WiderFq(Uint<288>);
    #[modulus = 0x7800_0001]
    struct BabyBear(Uint<32>);

    struct Flagged { is_infinity: bool, x: Fq, y: WiderFq }
}

#[derive(MontConfig)]
#[modulus = "2013265921"]
#[generator = "31"]
struct BabyBearConfig;

#[test]
fn a_field_gets_the_same_value_at_any_width() {
    let values = [ark_bn254::Fq::rand(&mut ark_std::test_rng()), -ark_bn254::Fq::ONE];
    let plain = values.map(|value| BigUint::from(value.into_bigint()));
    for device in devices() {
        let (same, wider) =
            (device.upload_arkworks::<Fq>(&values).unwrap(), device.upload_arkworks::<WiderFq>(&values).unwrap());
        let numbers = device.upload_arkworks::<Uint<512>>(&values).unwrap();
        assert_eq!(same.to_vec().unwrap(), plain.clone().map(|value| Fq::new(value.try_into().unwrap())));
        assert_eq!(wider.to_vec().unwrap(), plain.clone().map(|value| WiderFq::new(value.try_into().unwrap())));
        assert_eq!(numbers.to_vec().unwrap(), plain.clone().map(|value| value.try_into().unwrap()));
        for back in [same.to_arkworks(), wider.to_arkworks(), numbers.to_arkworks()] {
            assert_eq!(back, Ok(values.to_vec()));
        }

        let small = [Fp64::<MontBackend<BabyBearConfig, 1>>::from(-2)];
        let narrower = device.upload_arkworks::<BabyBear>(&small).unwrap();
        assert_eq!(narrower.to_vec().unwrap(), [BabyBear::from(0x77ff_ffff)]);
        assert_eq!(narrower.to_arkworks(), Ok(small.to_vec()));
    }
}

#[test]
fn points_and_towers_keep_their_order_and_their_infinity() {
    let (points, tower) = ([G1Affine::generator(), G1Affine::zero()], [Fq12::rand(&mut ark_std::test_rng())]);
    for device in devices() {
        let pairs = device.upload_arkworks::<[Fq; 2]>(&points).unwrap();
        assert_eq!(pairs.to_vec().unwrap(), [[1.into(), 2.into()], [Fq::ZERO; 2]]);
        let flagged = device.upload_arkworks::<Flagged>(&points).unwrap();
        assert_eq!(flagged.to_vec().unwrap()[1], Flagged { is_infinity: true, x: Fq::ZERO, y: WiderFq::ZERO });
        assert_eq!([pairs.to_arkworks(), flagged.to_arkworks()], [Ok(points.to_vec()), Ok(points.to_vec())]);
        let projective = points.map(G1Projective::from);
        assert_eq!(device.upload_arkworks::<(Fq, Fq, Fq)>(&projective).unwrap().to_arkworks(), Ok(projective.to_vec()));

        let nested = device.upload_arkworks::<[[[Fq; 2]; 3]; 2]>(&tower).unwrap();
        assert_eq!(bytemuck::cast::<Fq, [u64; 4]>(nested.to_vec().unwrap()[0][1][2][0]), tower[0].c1.c2.c0.0.0);
        assert_eq!(nested.to_arkworks(), Ok(tower.to_vec()));
    }
}

#[test]
fn a_batch_of_several_pieces_arrives_whole() {
    let values: Vec<ark_bn254::Fq> = std::iter::successors(Some(7.into()), |x| Some(*x + *x)).take(70_000).collect();
    for device in devices() {
        assert!(device.upload_arkworks::<Fq>(&values).unwrap().to_arkworks() == Ok(values.clone()));
    }
}

#[test]
fn a_mismatch_is_refused_with_its_cause() {
    for device in devices() {
        let refusals = [
            (device.upload_arkworks::<Fq>(&[Fr::ONE]).unwrap_err(), "the modulus of `Fq` is 0x30644e72e131a029b8"),
            (device.upload_arkworks::<Fq>(&[G1Affine::zero()]).unwrap_err(), "it has 1 numbers, not 2"),
            (device.upload_arkworks::<Uint<224>>(&[Fr::ONE]).unwrap_err(), "needs 254 bits"),
            (device.upload_arkworks::<u64>(&[Fr::ONE]).unwrap_err(), "`u64` is neither"),
            (device.zeros::<Fq>(1).unwrap().to_arkworks::<Fr>().unwrap_err(), "the modulus of `Fq`"),
        ];
        refusals.iter().for_each(|(error, cause)| assert!(error.to_string().contains(cause), "{error}"));
        for unreduced in [Fq::MODULUS.widen(), Uint::<288>::ONE << 256] {
            let read = device.upload(&[unreduced]).unwrap().to_arkworks::<ark_bn254::Fq>();
            assert!(matches!(read, Err(Error::InvalidElement(_))), "{read:?}");
        }
    }
}
