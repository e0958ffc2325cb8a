//! A sum of points times scalars on BN254, from arkworks' values and back.

use std::process::ExitCode;

use ark_bn254::{Fr, G1Affine, G1Projective};
use ark_ec::{AdditiveGroup, AffineRepr, CurveGroup, VariableBaseMSM};
use ark_ff::PrimeField;
use clap::Parser;
use limbfuse::Device;
use limbfuse_algorithms::curves::bn254::Fq;
use limbfuse_algorithms::msm::Msm;
use limbfuse_examples::{Outcome, batch_size, check, run_example, seeded, timed};
use rand::Rng;

/// Sums points times random scalars.
#[derive(Parser)]
struct Options {
    /// How many points.
    #[arg(long)]
    count: Option<usize>,
}

fn sum(device: &Device, count: usize) -> Outcome {
    let (mut random, generator) = (seeded(), G1Affine::generator());
    let walk = std::iter::successors(Some(generator.into_group()), |point| Some(point.double() + generator));
    let points: Vec<G1Affine> = G1Projective::normalize_batch(&walk.take(count).collect::<Vec<G1Projective>>());
    let scalars: Vec<Fr> = (0..count).map(|_| Fr::from_le_bytes_mod_order(&random.random::<[u8; 32]>())).collect();

    // `run_arkworks` does all this in one call. A prover uploads its points once, for many sums.
    let msm = Msm::<Fq>::load(device)?;
    let (on_device, plain_scalars) = (device.upload_arkworks(&points)?, device.upload_arkworks(&scalars)?);
    let total: G1Projective = timed("points", count, msm.info(), || msm.run(&on_device, &plain_scalars))?;

    check(total == G1Projective::msm_unchecked(&points, &scalars), "the sum equals arkworks'")
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_example(|device| sum(device, batch_size(options.count, device, 1 << 20)))
}
