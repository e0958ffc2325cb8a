//! Looks for a difference in time between fixed and random operands of a power, by the method of Reparaz, Balasch and
//! Verbauwhede, "Dude, is my code constant time?" (2017). It must find one in the ordinary power, and none in the secret one.

use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use limbfuse::{Buffer, Device, Error, LoadOptions, Secret, bigint_kernel};
use limbfuse_bench::Failure;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// A larger |t| counts as a leak.
const THRESHOLD: f64 = 4.5;
/// Each test keeps this share of the samples, from the fastest, since the host's noise is all on the slow side.
const KEPT_SHARES: [f64; 4] = [1.0, 0.99, 0.9, 0.5];
const WARM_UP_RUNS: usize = 100;

bigint_kernel! {
    type U = Uint<256>;
    /// The shortest that takes the windows of a long one, so that samples are quick.
    type Exponent = Uint<96>;

    #[kernel]
    fn secret(operands: &Secret<[U; 3]>) -> Secret<U> {
        operands[0].pow_mod(operands[1].truncate::<Exponent>(), operands[2]).0
    }

    #[kernel]
    fn ordinary(operands: &[U; 3]) -> U {
        operands[0].pow_mod(operands[1].truncate::<Exponent>(), operands[2])
    }
}

/// Times powers on fixed and on random operands, and compares the two by Welch's t-test.
#[derive(Parser)]
struct Options {
    /// Runs of each kernel.
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(20..))]
    samples: u32,
    /// The lanes of an instance.
    #[arg(long, default_value_t = 1)]
    lanes: u32,
}

/// Whether its operands were the fixed ones, and its seconds.
type Sample = (bool, f64);

fn welch_t(samples: &[Sample]) -> f64 {
    let [(fixed, fixed_error), (random, random_error)] = [true, false].map(|class| {
        let times: Vec<f64> = samples.iter().filter(|sample| sample.0 == class).map(|sample| sample.1).collect();
        let (count, mean): (f64, f64) = (times.len() as f64, times.iter().sum::<f64>() / times.len() as f64);
        (mean, times.iter().map(|time| (time - mean).powi(2)).sum::<f64>() / (count - 1.0) / count)
    });
    (fixed - random) / (fixed_error + random_error).sqrt()
}

fn largest_t(count: u32, mut run: impl FnMut([U; 3]) -> Result<(), Error>) -> Result<f64, Error> {
    let mut random: ChaCha8Rng = ChaCha8Rng::seed_from_u64(1);
    // The fixed operands have the lengths of random ones, and few bits set. The modulus has a prime of the residue engine.
    let fixed: [U; 3] = [U::ONE << 255 | U::ONE, U::ONE << 95, (U::ONE << 225 | U::ONE).mul_scalar(u32::MAX >> 1)];
    let mut input = |_| {
        let [base, exponent, modulus] = random.random::<[[u32; 8]; 3]>().map(U::from_limbs);
        if random.random() { (true, fixed) } else { (false, [base, exponent, modulus | U::ONE]) }
    };
    let inputs: Vec<(bool, [U; 3])> = (0..count).map(&mut input).collect();
    inputs.iter().take(WARM_UP_RUNS).try_for_each(|input| run(input.1))?;
    let timed = |(is_fixed, operands): (bool, [U; 3])| {
        let start: Instant = Instant::now();
        run(operands).map(|()| (is_fixed, start.elapsed().as_secs_f64()))
    };
    let mut samples: Vec<Sample> = inputs.into_iter().map(timed).collect::<Result<_, _>>()?;
    samples.sort_by(|a, b| a.1.total_cmp(&b.1));
    // `max` passes over the NaN of a share that has only one class.
    Ok(KEPT_SHARES
        .map(|share| welch_t(&samples[..(share * f64::from(count)) as usize]).abs())
        .into_iter()
        .fold(0.0, f64::max))
}

fn run(Options { samples, lanes }: Options) -> Result<(), Failure> {
    let (device, options): (Device, LoadOptions) = (Device::cuda(0)?, LoadOptions::new().lanes(lanes));
    let (mut hidden, mut plain): (Buffer<Secret<U>>, Buffer<U>) = (device.zeros(1)?, device.zeros(1)?);
    println!("{device}, {samples} samples of each");
    let mut of_secret: f64 = 0.0;
    for (engine, is_residue) in [("integer", false), ("residue", true)] {
        let kernel = secret::load_with(&device, options.residue_engine(is_residue))?;
        let t: f64 = largest_t(samples, |operands| kernel.run_into(1, &Secret::new(operands), &mut hidden))?;
        println!("|t| is {t:.2} for the secret power on the {engine} engine");
        of_secret = of_secret.max(t);
    }
    let kernel = ordinary::load_with(&device, options.residue_engine(false))?;
    let of_ordinary: f64 = largest_t(samples, |operands| kernel.run_into(1, &operands, &mut plain))?;
    println!("|t| is {of_ordinary:.2} for the ordinary power");
    match (of_secret < THRESHOLD, of_ordinary < THRESHOLD) {
        (false, _) => Err("the secret power leaks".into()),
        (_, true) => Err("the test misses the ordinary power's leak; take more samples, or a quieter machine".into()),
        _ => Ok(()),
    }
}

fn main() -> ExitCode {
    run(Options::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
