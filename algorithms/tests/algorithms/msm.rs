use ark_ec::short_weierstrass::{Affine, Projective, SWCurveConfig};
use ark_ec::{AffineRepr, CurveGroup, VariableBaseMSM};
use ark_ff::{AdditiveGroup, Field};
use limbfuse::{Arkworks, Device, Uint};
use limbfuse_algorithms::curves::{bls12_381, bn254, p256};
use limbfuse_algorithms::msm::{Coordinate, Msm};

use crate::{random_elements, sized};

/// Random points and scalars, among which are infinity, repeated and opposite points, and the scalars 0, 1 and -1.
fn awkward<P: SWCurveConfig>(count: usize) -> (Vec<Affine<P>>, Vec<P::ScalarField>) {
    let (mut scalars, step) =
        (random_elements::<P::ScalarField>(1, count), P::GENERATOR * random_elements::<P::ScalarField>(2, 1)[0]);
    let walk = std::iter::successors(Some(step), |&point| Some(point.double() + step));
    let mut points = Projective::normalize_batch(&Vec::from_iter(walk.take(count)));
    for at in 1..count {
        match at % 11 {
            1 => (points[at], scalars[at]) = (points[at - 1], scalars[at - 1]),
            3 => (points[at], scalars[at]) = (-points[at - 1], scalars[at - 1]),
            4 => points[at] = Affine::zero(),
            5 => scalars[at] = P::ScalarField::ZERO,
            6 => scalars[at] = P::ScalarField::ONE,
            7 => scalars[at] = -P::ScalarField::ONE,
            _ => {}
        }
    }
    (points, scalars)
}

fn assert_sums<T: Coordinate, P: SWCurveConfig>(counts: &[usize])
where
    P::BaseField: Arkworks,
    P::ScalarField: Arkworks,
    Affine<P>: Arkworks,
    Projective<P>: Arkworks,
{
    for device in limbfuse_tests::devices() {
        let msm = Msm::<T>::load(&device).unwrap();
        for &count in counts {
            let (points, scalars) = awkward::<P>(count);
            // One point and one scalar for all fill a bucket that many instances share.
            let equal = (counts.len() > 1 && count > 9)
                .then(|| (vec![points[0]; count], vec![P::ScalarField::from(3u32); count]));
            for (points, scalars) in equal.into_iter().chain([(points, scalars)]) {
                let expected = Projective::msm(&points, &scalars).unwrap();
                assert_eq!(msm.run_arkworks(&points, &scalars), Ok(expected), "{count} points on {device}");
            }
        }
    }
}

#[test]
fn bn254_sums_equal_arkworks() {
    assert_sums::<bn254::Fq, ark_bn254::g1::Config>(&[0, 1, sized(45, 2001)]);
}

#[test]
fn other_curves_equal_arkworks() {
    assert_sums::<bls12_381::Fq, ark_bls12_381::g1::Config>(&[sized(9, 301)]);
    assert_sums::<p256::Fq, ark_secp256r1::Config>(&[sized(9, 301)]);
}

#[test]
fn an_extension_equals_arkworks() {
    assert_sums::<bn254::Fq2, ark_bn254::g2::Config>(&[sized(9, 301)]);
}

#[test]
fn what_does_not_match_is_refused() {
    let (device, point) = (Device::cpu(), ark_bn254::G1Affine::generator());
    let msm = Msm::<bn254::Fq>::load(&device).unwrap();
    assert!(msm.run_arkworks(&[point], &[]).unwrap_err().to_string().contains("1 points and 0 scalars"));
    let other = msm.run_arkworks(&[ark_secp256k1::Affine::generator()], &[1.into()]);
    assert!(other.unwrap_err().to_string().contains("the modulus of `Fq`"));
    let (points, long) = (device.upload_arkworks(&[point]).unwrap(), device.upload(&[Uint::<256>::MAX]).unwrap());
    assert!(
        msm.run::<ark_bn254::g1::Config>(&points, &long)
            .unwrap_err()
            .to_string()
            .contains("longer than the group's order")
    );
}
