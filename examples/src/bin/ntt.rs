//! Multiplies two polynomials over BN254's scalars, by transforms that stay on the device.

use std::process::ExitCode;

use ark_poly::univariate::DensePolynomial;
use ark_poly::{DenseUVPolynomial, Polynomial};
use clap::Parser;
use limbfuse::{Buffer, Device, bigint_kernel};
use limbfuse_algorithms::ntt::Ntt;
use limbfuse_examples::{Outcome, batch_size, check, run_example, timed};

bigint_kernel! {
    use limbfuse_algorithms::curves::bn254::Fr;
    use limbfuse_algorithms::random::ChaCha;

    /// Zeros follow, which leave room for the product.
    #[kernel]
    fn random_polynomial(seed: &[u8; 32], terms: &usize) -> Fr {
        if instance() < *terms { Fr::new(ChaCha::new(seed, instance() as u64).below(Fr::MODULUS)) } else { 0 }
    }

    #[kernel]
    fn multiply(value: &mut Fr, other: Fr) {
        *value *= other;
    }
}

/// Multiplies two random polynomials.
#[derive(Parser)]
struct Options {
    /// How many coefficients each has.
    #[arg(long)]
    count: Option<usize>,
}

fn multiply_polynomials(device: &Device, terms: usize) -> Outcome {
    let size: usize = terms.saturating_mul(2).checked_next_power_of_two().unwrap_or(usize::MAX);
    let (mut ntt, random) = (Ntt::load(device, size)?, random_polynomial::load(device)?);
    let (mut left, mut right) = (random.run(size, &[1; 32], &terms)?, random.run(size, &[2; 32], &terms)?);
    let on_host = |terms: &Buffer<_>| terms.to_arkworks::<ark_bn254::Fr>().map(DensePolynomial::from_coefficients_vec);
    let factors = [on_host(&left)?, on_host(&right)?];

    ntt.forward(&mut left)?;
    timed("transform", size, &ntt.info().clone(), || ntt.forward(&mut right))?;
    multiply::load(device)?.run(&mut left, &right)?;
    ntt.inverse(&mut left)?;

    // Two different polynomials agree at hardly any point.
    let point: ark_bn254::Fr = random.run(1, &[3; 32], &1)?.to_arkworks()?[0];
    let expected = factors[0].evaluate(&point) * factors[1].evaluate(&point);
    check(on_host(&left)?.evaluate(&point) == expected, "arkworks finds the product's value at a random point")
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_example(|device| multiply_polynomials(device, batch_size(options.count, device, 1 << 21)))
}
