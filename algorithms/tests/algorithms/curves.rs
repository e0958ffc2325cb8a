use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{AdditiveGroup, BigInteger, PrimeField};
use limbfuse::{BigUint, Uint, bigint_kernel};
use limbfuse_algorithms::curves::{bls12_381, bn254, ed25519, p256, secp256k1};

use crate::{on_each_device, random_elements, sized};

bigint_kernel! {
    use limbfuse_algorithms::curves::ed25519::{EdwardsPoint, Fq, verify};
    use limbfuse_algorithms::curves::{Affine, Curve, Point};

    type U256 = Uint<256>;

    /// With P = k G: -P, 2P, 3P, 4P, 0, and 0 again.
    fn multiples<C: Curve>(k: U256) -> [Affine<C>; 6] {
        let point = Affine::<C>::GENERATOR.times(k);
        let (own, mut all) = (point.affine(), [Affine::INFINITY; 6]);
        assert!(own.is_on_curve() != point.is_infinity() && !Affine::<C> { x: own.y, y: own.x }.is_on_curve());
        let twice = point + own;
        let sums = [-point, twice, twice + own, twice + Point::from(own).doubled(), point + -own, twice - twice];
        for (multiple, sum) in all.iter_mut().zip(sums) {
            *multiple = sum.affine();
        }
        all
    }

    #[kernel]
    fn edwards(k: U256) -> ([Fq; 2], [u8; 32], bool) {
        let point = EdwardsPoint::GENERATOR.times(k);
        let bytes = point.to_bytes();
        (point.affine(), bytes, (EdwardsPoint::from_bytes(bytes).unwrap() - point).affine() == [0, 1])
    }

    #[kernel] fn decodes(bytes: U256) -> bool { EdwardsPoint::from_bytes(bytes.to_le_bytes()).is_some() }
    #[kernel] fn accepts(key: [u8; 32], message: [u8; 1], signature: [[u8; 32]; 2]) -> bool { verify(key, &message, signature) }
}

fn scalars<S: PrimeField>() -> Vec<S> {
    [S::ZERO, S::ONE, -S::ONE].into_iter().chain(random_elements(4, sized(1, 40))).collect()
}

macro_rules! curves {
    ($($test:ident: $module:ident::$curve:ident is $theirs:ty;)*) => {$(
        #[test]
        fn $test() {
            bigint_kernel! {
                use limbfuse_algorithms::curves::Affine;
                use limbfuse_algorithms::curves::$module::$curve;
                use self::multiples;

                #[kernel] fn on_curve(k: Uint<256>) -> [Affine<$curve>; 6] { multiples::<$curve>(k) }
            }
            let scalars = scalars::<<$theirs as AffineRepr>::ScalarField>();
            let factors = scalars.iter().flat_map(|&k| [-k, k.double(), k.double() + k, k.double().double(), k - k, k - k]);
            let expected = Vec::from_iter(factors.map(|k| (<$theirs>::generator() * k).into_affine()));
            assert_eq!(BigUint::from($module::Fr::MODULUS), <$theirs as AffineRepr>::ScalarField::MODULUS.into());
            on_each_device!(device, kernel: on_curve => {
                let found = kernel.run(&device.upload_arkworks(&scalars).unwrap()).unwrap();
                assert_eq!(found.into_flattened().to_arkworks(), Ok(expected.clone()));
            });
        }
    )*};
}

curves! {
    bn254_g1: bn254::G1 is ark_bn254::G1Affine;
    bn254_g2: bn254::G2 is ark_bn254::G2Affine;
    bls12_381_g1: bls12_381::G1 is ark_bls12_381::G1Affine;
    bls12_381_g2: bls12_381::G2 is ark_bls12_381::G2Affine;
    secp256k1_points: secp256k1::Secp256k1 is ark_secp256k1::Affine;
    p256_points: p256::P256 is ark_secp256r1::Affine;
}

#[test]
fn edwards_points_multiply_and_encode() {
    let scalars = scalars::<ark_ed25519::Fr>();
    let expected = Vec::from_iter(scalars.iter().map(|k| (ark_ed25519::EdwardsAffine::generator() * k).into_affine()));
    let encoded = |point: &ark_ed25519::EdwardsAffine| {
        let mut bytes: [u8; 32] = point.y.into_bigint().to_bytes_le().try_into().unwrap();
        bytes[31] |= u8::from(point.x.into_bigint().is_odd()) << 7;
        bytes
    };
    on_each_device!(device, kernel: edwards => {
        let (points, bytes, returns) = kernel.run(&device.upload_arkworks(&scalars).unwrap()).unwrap();
        assert_eq!(points.to_arkworks(), Ok(expected.clone()));
        assert_eq!(bytes.to_vec(), Ok(expected.iter().map(encoded).collect()));
        assert!(returns.to_vec().unwrap().iter().all(|&is_same| is_same));
    });
    let is_a_y = |y: u32| ark_ed25519::EdwardsAffine::get_point_from_y_unchecked(y.into(), false).is_some();
    // The last two are second forms of valid points.
    let small = (0..8).map(|y| (U256::from(y), is_a_y(y)));
    let (ys, valid): (Vec<_>, Vec<_>) =
        small.chain([(ed25519::Fq::MODULUS + 1, false), (U256::ONE << 255 | U256::ONE, false)]).unzip();
    on_each_device!(device, kernel: decodes => assert_eq!(kernel.run(&ys).unwrap().to_vec().unwrap(), valid));
}

/// Test 2 of RFC 8032, section 7.1.
#[test]
fn only_the_published_signature_verifies() {
    let [key, r, s] = [
        "0x3d4017c3e843895a92b70aa74d1b7ebc9c982ccf2ec4968cc0cd55f12af4660c",
        "0x92a009a9f0d4cab8720e820b5f642540a2b27b5416503f8fb3762223ebdb69da",
        "0x085ac1e43e15996e458f3613d0f11d8c387b2eaeb4302aeeb00d291612bb0c00",
    ]
    .map(|text| <[u8; 32]>::try_from(text.parse::<Uint<256>>().unwrap().to_be_bytes()).unwrap());
    let unreduced = <[u8; 32]>::try_from((U256::from_le_bytes(s) + ed25519::Fr::MODULUS).to_le_bytes()).unwrap();
    let (keys, messages) = ([key, key, r, key, key], [[0x72], [0x73], [0x72], [0x72], [0x72]]);
    on_each_device!(device, kernel: accepts => {
        let verdicts = kernel.run(&keys, &messages, &[[r, s], [r, s], [r, s], [key, s], [r, unreduced]]).unwrap();
        assert_eq!(verdicts.to_vec().unwrap(), [true, false, false, false, false]);
    });
}
