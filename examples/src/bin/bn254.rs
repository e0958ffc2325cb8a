//! Scalar multiplication on BN254. Field elements pass to and from arkworks as plain copies of their limbs.
//!
//! An operation's time depends on its operands, so this can leak a scalar to whoever times it.

use std::process::ExitCode;

use ark_bn254::{Fr, G1Affine, G1Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::PrimeField;
use clap::Parser;
use limbfuse::{Device, bigint_kernel};
use limbfuse_examples::{Outcome, batch_size, check, run_example, seeded, timed};
use rand::Rng;

bigint_kernel! {
    use limbfuse_algorithms::curves::bn254::G1;
    use limbfuse_algorithms::curves::{Affine, Point};

    #[kernel]
    fn multiply(point: Affine<G1>, scalar: Uint<256>) -> Point<G1> {
        point.times(scalar)
    }
}

/// Multiplies a batch of points by a batch of scalars.
#[derive(Parser)]
struct Options {
    /// How many products.
    #[arg(long)]
    count: Option<usize>,
}

fn multiply_batch(device: &Device, count: usize) -> Outcome {
    let (mut random, generator) = (seeded(), G1Affine::generator());
    let multiples = std::iter::successors(Some(generator.into_group()), |&point| Some(point + generator));
    let points = G1Projective::normalize_batch(&multiples.take(count).collect::<Vec<G1Projective>>());
    let scalars: Vec<Fr> = (0..count).map(|_| Fr::from_le_bytes_mod_order(&random.random::<[u8; 32]>())).collect();

    let (on_device, plain_scalars) = (device.upload_arkworks(&points)?, device.upload_arkworks(&scalars)?);
    let kernel = multiply::load(device)?;
    let products: Vec<G1Projective> =
        timed("multiply", count, kernel.info(), || kernel.run(&on_device, &plain_scalars))?.to_arkworks()?;

    let agrees = |at: usize| products[at] == points[at] * scalars[at];
    check((0..count).step_by(count / 1000 + 1).all(agrees), "a sample equals arkworks'")
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_example(|device| multiply_batch(device, batch_size(options.count, device, 1 << 20)))
}
