//! Kernels built from two other crates: one has a field and a trait, and one has curve formulas over them.

use ark_bn254::{Fr, G1Affine, G2Affine};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{Field, UniformRand};
use fields::Coordinate;
use limbfuse::{Error, Uint, bigint_kernel};
use limbfuse_tests::devices;

bigint_kernel! {
    use curves::bn254::{BaseField, Complex, Fq2};
    use curves::{Curve, Point, Scalar};
    use fields::Fq;

    struct G1;
    struct G2;

    impl Curve for G1 {
        type Base = BaseField;
        const B: Fq = 3;
    }

    impl Curve for G2 {
        type Base = Fq2;
        const B: Fq2 = Complex { re: 3, im: 0 } * Fq2 { re: 9, im: 1 }.inverse().unwrap();
    }

    fn multiply_add<C: Curve>(point: [C::Base; 2], scalar: Uint<256>, other: [C::Base; 2]) -> [C::Base; 2] {
        (Point::<C>::new(point) * scalar + Point::new(other)).affine()
    }

    #[kernel]
    fn on_g1(point: [Fq; 2], scalar: Uint<256>, other: [BaseField; 2]) -> [Fq; 2] {
        multiply_add::<G1>(point, scalar, other)
    }

    #[kernel]
    fn on_g2(point: [Fq2; 2], scalar: Uint<256>, other: [Complex<Fq>; 2]) -> [Fq2; 2] {
        multiply_add::<G2>(point, scalar, other)
    }
}

/// Points, scalars and addends, among which are infinity, 0, and equal and opposite points.
fn cases<P: AffineRepr<ScalarField = Fr>>() -> (Vec<P>, Vec<Fr>, Vec<P>, Vec<P>) {
    let mut random = ark_std::test_rng();
    let (p, q) = (P::rand(&mut random), P::rand(&mut random));
    let mut all = vec![
        (p, Fr::ONE, p),
        (p, Fr::ONE, (-p.into_group()).into_affine()),
        (P::zero(), 5.into(), q),
        (p, 0.into(), P::zero()),
    ];
    all.extend([(q, 1000.into(), p), (P::generator(), Fr::rand(&mut random), q)]);
    let expected = all.iter().map(|&(point, scalar, other)| (point * scalar + other).into_affine()).collect();
    let (points, (scalars, others)) = all.into_iter().map(|(point, scalar, other)| (point, (scalar, other))).unzip();
    (points, scalars, others, expected)
}

macro_rules! groups {
    ($($test:ident: $kernel:ident, $point:ty;)*) => {$(
        #[test]
        fn $test() {
            let (points, scalars, others, expected) = cases::<$point>();
            for device in devices() {
                let (points, others) = (device.upload_arkworks(&points).unwrap(), device.upload_arkworks(&others).unwrap());
                let scalars = device.upload_arkworks(&scalars).unwrap();
                let sums = $kernel::load(&device).unwrap().run(&points, &scalars, &others).unwrap();
                assert_eq!(sums.to_arkworks::<$point>().unwrap(), expected, "on {device}");
            }
        }
    )*};
}
groups! {
    g1_equals_arkworks: on_g1, G1Affine;
    g2_equals_arkworks_from_the_same_formulas: on_g2, G2Affine;
}

#[test]
fn a_failure_in_another_crate_names_its_file_and_the_calls() {
    let off_the_curve = [[fields::Fq::from(2), fields::Fq::ONE]];
    crate::on_each_device!(kernel: on_g1 => {
        let error = kernel.run(&off_the_curve, &[Uint::ONE], &off_the_curve).unwrap_err();
        let Error::Arithmetic { file, text, calls, .. } = error else { panic!("{error}") };
        assert!(file.ends_with("curves/src/lib.rs"), "{file}");
        assert_eq!(text.as_deref(), Some("Fq(2) is not on the curve"));
        assert_eq!(calls.iter().map(|call| (call.function, call.file)).collect::<Vec<_>>(), [("new", file!()), ("multiply_add", file!())]);
    });
}

#[test]
fn the_host_has_the_same_methods() {
    let x = fields::extension::Fq2 { re: 9.into(), im: 1.into() };
    assert_eq!(x.inverse().unwrap() * x, Coordinate::UNIT());
    assert_eq!(x.tripled().re.to_string(), "27");
}

mod versions {
    limbfuse::bigint_kernel! {
        use fields::{Coordinate, Fq};
        use older_fields::{Coordinate as OlderCoordinate, Fq as OlderFq};

        #[kernel]
        fn upgrade(old: OlderFq) -> Fq {
            Fq::new(old.tripled().value()).tripled()
        }
    }

    #[test]
    fn two_versions_of_a_crate_meet_in_one_kernel() {
        crate::assert_outputs!(upgrade: (&[older_fields::Fq::from(2)]) == [fields::Fq::from(18)]);
    }
}
