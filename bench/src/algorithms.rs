//! The rows of `limbfuse-algorithms`. Each is checked by arkworks, on the host.

use ark_ec::short_weierstrass::{Projective, SWCurveConfig};
use ark_ff::{AdditiveGroup, FftField, Field as _};
use limbfuse::{Arkworks, Buffer, Device, Error, Field, KernelInfo, LoadOptions, Uint, bigint_kernel};
use limbfuse_algorithms::curves::{bls12_381, bn254};
use limbfuse_algorithms::msm::Msm;
use limbfuse_algorithms::ntt::Ntt;
use rayon::prelude::*;

use crate::workloads::{Load, Measure, Row, TIMED_SPAN};
use crate::{Failure, median_seconds};

const CHECKED_VALUES: usize = 8;

bigint_kernel! {
    use limbfuse_algorithms::curves::{Affine, Curve};
    use limbfuse_algorithms::curves::{bls12_381::G1 as Bls12, bn254::G1 as Bn254};
    use limbfuse_algorithms::curves::{bls12_381::Fq as Bls12Fq, bn254::Fq as Bn254Fq};
    use limbfuse_algorithms::random::ChaCha;

    /// So many in ten are 0 or 1.
    #[kernel]
    fn scalars(order: &Uint<256>, tenths: &u32) -> Uint<256> {
        let mut random = ChaCha::new(&[1; 32], instance() as u64);
        if random.next_u32() % 10 < *tenths { Uint::<256>::from(random.next_u32() % 2) } else { random.below(*order) }
    }

    /// A random point, and its logarithm.
    fn multiple<C: Curve>() -> ([C::Base; 2], Uint<64>) {
        let factor: Uint<64> = ChaCha::new(&[2; 32], instance() as u64).next_uint::<Uint<64>>();
        let Affine { x, y } = Affine::<C>::GENERATOR.times(factor).affine();
        ([x, y], factor)
    }

    #[kernel] fn bn254_points() -> ([Bn254Fq; 2], Uint<64>) { multiple::<Bn254>() }
    #[kernel] fn bls12_381_points() -> ([Bls12Fq; 2], Uint<64>) { multiple::<Bls12>() }
}

/// A count that is no power of two is a batch of shorter transforms.
fn transform(device: &Device, _: LoadOptions) -> Result<(KernelInfo, Measure), Error> {
    let (info, random, device) =
        (Ntt::<bn254::Fr>::load(device, 1 << 10)?.info().clone(), scalars::load(device)?, device.clone());
    let measure = move |count: usize| -> Result<f64, Failure> {
        let size: usize = 1 << count.trailing_zeros();
        let (mut ntt, mut values) =
            (Ntt::<bn254::Fr>::load(&device, size)?, random.run(count, &bn254::Fr::MODULUS, &0)?.cast());
        let seconds: f64 = median_seconds(TIMED_SPAN, || ntt.forward(&mut values))?;
        let before: Vec<ark_bn254::Fr> = values.slice(..size)?.try_clone()?.to_arkworks()?;
        ntt.forward(&mut values)?;
        let (after, root) =
            (values.to_arkworks::<ark_bn254::Fr>()?, ark_bn254::Fr::get_root_of_unity(size as u64).ok_or("no root")?);
        let is_right = |at: usize| {
            let point: ark_bn254::Fr = root.pow([at as u64]);
            before.iter().rfold(ark_bn254::Fr::ZERO, |sum, term| sum * point + term) == after[at]
        };
        let sample = (0..size).into_par_iter().rev().step_by(size / CHECKED_VALUES + 1);
        if sample.all(is_right) { Ok(seconds) } else { Err("a value differs from arkworks'".into()) }
    };
    Ok((info, Box::new(measure)))
}

fn sum<F: Field, P: SWCurveConfig>(
    device: &Device,
    points: impl Fn(usize) -> Result<(Buffer<[F; 2]>, Buffer<Uint<64>>), Error> + Send + Sync + 'static,
    (order, tenths): (Uint<256>, u32),
) -> Result<(KernelInfo, Measure), Error>
where
    P::BaseField: Arkworks,
    P::ScalarField: Arkworks,
    Projective<P>: Arkworks,
{
    let (msm, random) = (Msm::<F>::load(device)?, scalars::load(device)?);
    let info: KernelInfo = msm.info().clone();
    let measure = move |count: usize| -> Result<f64, Failure> {
        let ((points, logarithms), scalars) = (points(count)?, random.run(count, &order, &tenths)?);
        let seconds: f64 = median_seconds(TIMED_SPAN, || msm.run::<P>(&points, &scalars).map(drop))?;
        let terms = scalars.to_arkworks::<P::ScalarField>()?.into_par_iter().zip(logarithms.to_vec()?);
        let logarithm: P::ScalarField = terms.map(|(scalar, own)| scalar * P::ScalarField::from(own.to_u64())).sum();
        let is_right: bool = msm.run::<P>(&points, &scalars)? == P::GENERATOR * logarithm;
        if is_right { Ok(seconds) } else { Err("the sum differs from arkworks'".into()) }
    };
    Ok((info, Box::new(measure)))
}

macro_rules! sums {
    ($curve:ident, $theirs:ty, $points:ident, $tenths:literal) => {
        |device, _| {
            let points = $points::load(device)?;
            sum::<$curve::Fq, $theirs>(device, move |count| points.run(count), ($curve::Fr::MODULUS, $tenths))
        }
    };
}

/// Each name ends in the bits of its size.
pub fn rows() -> [Row; 8] {
    let row = |name: &'static str, bits: usize, load: Load| Row { name, bits, load, precompile: None };
    let on_bn254: Load = sums!(bn254, ark_bn254::g1::Config, bn254_points, 0);
    let on_bls12: Load = sums!(bls12_381, ark_bls12_381::g1::Config, bls12_381_points, 0);
    [
        row("bn254_ntt_20", 256, transform),
        row("bn254_ntt_22", 256, transform),
        row("bn254_ntt_24", 256, transform),
        row("bn254_msm_20", 256, on_bn254),
        row("bn254_msm_22", 256, on_bn254),
        row("bn254_msm_skewed_22", 256, sums!(bn254, ark_bn254::g1::Config, bn254_points, 9)),
        row("bls12_381_msm_20", 384, on_bls12),
        row("bls12_381_msm_22", 384, on_bls12),
    ]
}
