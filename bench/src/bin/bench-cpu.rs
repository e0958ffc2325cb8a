//! One thread of the CPU back end beside one of arkworks, in BN254's base field.

use std::hint::black_box;
use std::process::ExitCode;
use std::time::Duration;

use ark_bn254::Fq as Theirs;
use ark_ff::{AdditiveGroup, Field};
use clap::Parser;
use limbfuse::{Buffer, Device, Error, bigint_kernel};
use limbfuse_bench::{Failure, median_seconds};

const SPAN: Duration = Duration::from_millis(300);

bigint_kernel! {
    #[modulus = 0x30644e72e131a029b85045b68181585d97816a916871ca8d3c208c16d87cfd47]
    struct Fq(Uint<256>);

    const STEPS: u32 = 100;

    #[kernel]
    fn product(a: Fq, b: Fq) -> Fq {
        a * b
    }

    #[kernel]
    fn chain(mut a: Fq, b: Fq) -> Fq {
        for _ in 0..STEPS {
            a = (a.square() + b) * b - a.double();
        }
        a
    }

    #[kernel]
    fn quotient(a: Fq, b: Fq) -> Fq {
        a * b.inv().unwrap()
    }
}

/// Times field kernels on one core.
#[derive(Parser)]
struct Options {
    /// Instances in a batch.
    #[arg(long, default_value_t = 1 << 14)]
    count: usize,
}

fn compare(
    name: &str,
    (a, b): (&[Theirs], &[Theirs]),
    ours: impl Fn(&Buffer<Fq>, &Buffer<Fq>) -> Result<Buffer<Fq>, Error>,
    theirs: impl Fn(Theirs, Theirs) -> Theirs,
) -> Result<(), Failure> {
    let (x, y): (Buffer<Fq>, Buffer<Fq>) = (Device::cpu().upload_arkworks(a)?, Device::cpu().upload_arkworks(b)?);
    let expected = || a.iter().zip(b).map(|(&a, &b)| theirs(a, b)).collect::<Vec<Theirs>>();
    if ours(&x, &y)?.to_arkworks::<Theirs>()? != expected() {
        return Err(format!("`{name}` differs from arkworks").into());
    }
    let own: f64 = median_seconds(SPAN, || ours(&x, &y).map(drop))?;
    let peer: f64 = median_seconds(SPAN, || {
        black_box(expected());
        Ok::<(), Error>(())
    })?;
    println!("{name}: {:.1} ns an instance, {:.2} times arkworks' time", own * 1e9 / a.len() as f64, own / peer);
    Ok(())
}

fn run(count: usize) -> Result<(), Failure> {
    let powers = |base: u64| std::iter::successors(Theirs::from(base).inverse(), |x| Some(x.square())).take(count);
    let (a, b, cpu): (Vec<Theirs>, Vec<Theirs>, Device) = (powers(3).collect(), powers(5).collect(), Device::cpu());
    let (product, chain, quotient) = (product::load(&cpu)?, chain::load(&cpu)?, quotient::load(&cpu)?);
    let steps = |a: Theirs, b: Theirs| (0..STEPS).fold(a, |a, _| (a.square() + b) * b - a.double());
    compare("product", (&a, &b), |a, b| product.run(a, b), |a, b| a * b)?;
    compare("chain", (&a, &b), |a, b| chain.run(a, b), steps)?;
    compare("quotient", (&a, &b), |a, b| quotient.run(a, b), |a, b| a / b)
}

fn main() -> ExitCode {
    // SAFETY: no other thread has started.
    unsafe { std::env::set_var("RAYON_NUM_THREADS", "1") };
    run(Options::parse().count)
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
