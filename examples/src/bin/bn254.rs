//! Scalar multiplication on BN254. Field elements pass to and from arkworks as plain copies of their limbs.
//!
//! An operation's time depends on its operands, so this can leak a scalar to whoever times it.

use std::process::ExitCode;

use ark_bn254::{Fr, G1Affine, G1Projective};
use ark_ec::{AffineRepr, CurveGroup};
use ark_ff::{BigInt, PrimeField};
use clap::Parser;
use limbfuse::{Device, bigint_kernel};
use limbfuse_examples::{Outcome, batch_size, check, run_example, seeded, timed};
use rand::Rng;

bigint_kernel! {
    type U256 = Uint<256>;

    #[modulus = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47]
    struct Fq(U256);

    /// The point (x / z^2, y / z^3), or infinity where z is 0.
    struct Jacobian {
        x: Fq,
        y: Fq,
        z: Fq,
    }

    impl Jacobian {
        fn double(&mut self) {
            let (xx, yy2) = (self.x.square(), self.y.square().double());
            let (slope, s) = (xx.double() + xx, (self.x * yy2).double());
            self.z = (self.y * self.z).double();
            self.x = slope.square() - s.double();
            self.y = slope * (s - self.x) - yy2.square().double();
        }

        /// The points must differ, as they do in a ladder whose scalar is below the group's order.
        fn add(&mut self, [x, y]: [Fq; 2]) {
            if self.z.is_zero() {
                *self = Jacobian { x, y, z: 1 };
                return;
            }
            let zz = self.z.square();
            let (run, rise) = (x * zz - self.x, y * zz * self.z - self.y);
            let run_squared = run.square();
            let (run_cubed, v) = (run_squared * run, self.x * run_squared);
            self.x = rise.square() - run_cubed - v.double();
            self.y = rise * (v - self.x) - self.y * run_cubed;
            self.z *= run;
        }
    }

    #[kernel]
    fn multiply(point: [Fq; 2], scalar: U256) -> Jacobian {
        let mut sum = Jacobian { x: 1, y: 1, z: 0 };
        for bit in (0..254).rev() {
            sum.double();
            if scalar.bit(bit) {
                sum.add(point);
            }
        }
        sum
    }
}

/// Multiplies a batch of points by a batch of scalars.
#[derive(Parser)]
struct Options {
    /// How many products.
    #[arg(long)]
    count: Option<usize>,
}

fn from_arkworks(element: ark_bn254::Fq) -> Fq {
    bytemuck::cast(element.0.0)
}

fn to_arkworks(element: Fq) -> ark_bn254::Fq {
    ark_bn254::Fq::new_unchecked(BigInt(bytemuck::cast(element)))
}

fn multiply_batch(device: &Device, count: usize) -> Outcome {
    let (mut random, generator) = (seeded(), G1Affine::generator());
    let multiples = std::iter::successors(Some(generator.into_group()), |&point| Some(point + generator));
    let points = G1Projective::normalize_batch(&multiples.take(count).collect::<Vec<G1Projective>>());
    let scalars: Vec<Fr> = (0..count).map(|_| Fr::from_le_bytes_mod_order(&random.random::<[u8; 32]>())).collect();

    let coordinates =
        device.upload(&points.iter().map(|point| [point.x, point.y].map(from_arkworks)).collect::<Vec<_>>())?;
    let plain_scalars =
        device.upload(&scalars.iter().map(|scalar| bytemuck::cast(scalar.into_bigint().0)).collect::<Vec<U256>>())?;
    let kernel = multiply::load(device)?;
    let products = timed("multiply", count, kernel.info(), || kernel.run(&coordinates, &plain_scalars))?.to_vec()?;

    let agrees = |at: usize| {
        let Jacobian { x, y, z } = products[at];
        G1Projective::new_unchecked(to_arkworks(x), to_arkworks(y), to_arkworks(z)) == points[at] * scalars[at]
    };
    check((0..count).step_by(count / 1000 + 1).all(agrees), "a sample equals arkworks'")
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_example(|device| multiply_batch(device, batch_size(options.count, device, 1 << 20)))
}
