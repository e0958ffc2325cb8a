//! A prime search: Baillie-PSW in one filter that is generic over the width.

use std::process::ExitCode;

use clap::Parser;
use indicatif::ProgressBar;
use limbfuse::{BigUint, Device, Streaming, Uint, Unsigned, bigint_kernel};
use limbfuse_examples::{Outcome, check, run_example, timed};
use num_prime::nt_funcs::is_prime;

bigint_kernel! {
    use limbfuse_algorithms::number_theory::baillie_psw;

    #[kernel(filter)]
    fn primes_from<U: Unsigned>(start: &U) -> Option<U> {
        let n = *start + U::from(instance() as u64);
        if baillie_psw(n) { Some(n) } else { None }
    }
}

/// Finds the primes just above a number.
#[derive(Parser)]
struct Options {
    /// Decimal, or hex after 0x, of up to 4096 bits.
    #[arg(default_value = "0x8000000000000000000000000000000000000000000000000000000000000000")]
    above: Uint<4096>,
    /// How many numbers to test.
    #[arg(long)]
    count: Option<usize>,
}

fn search<U: Unsigned>(device: &Device, start: &BigUint, count: usize) -> Outcome {
    let (kernel, first) = (primes_from::<U>::load(device)?, U::try_from(start)?);
    let bar = ProgressBar::new(count as u64);
    let advance = |done: usize| bar.set_position(done as u64);
    let streaming = Streaming::new().chunk_size(count.div_ceil(16).max(1)).on_progress(&advance);
    let primes: Vec<U> = timed(&format!("{}-bit candidates", U::BITS), count, kernel.info(), || {
        kernel.run_streamed(&streaming, count, &first).inspect(|_| bar.finish_and_clear())
    })?;

    println!("{} primes", primes.len());
    primes.iter().take(5).for_each(|prime| println!("  {prime}"));
    let sample = (0..count.min(1000)).map(|offset| start + offset).filter(|n| is_prime(n, None).probably());
    let found = primes.iter().map(|&prime| prime.into()).take_while(|prime: &BigUint| *prime < start + 1000u32);
    check(sample.eq(found), "the first verdicts equal num-prime's")
}

fn main() -> ExitCode {
    let options = Options::parse();
    run_example(|device| {
        let (start, count) = (
            BigUint::from(options.above) + 1u32,
            options.count.unwrap_or(if device.is_gpu() { 1 << 22 } else { 2000 }),
        );
        match (&start + count).bits() {
            ..=256 => search::<Uint<256>>(device, &start, count),
            257..=512 => search::<Uint<512>>(device, &start, count),
            513..=1024 => search::<Uint<1024>>(device, &start, count),
            1025..=2048 => search::<Uint<2048>>(device, &start, count),
            2049..=4096 => search::<Uint<4096>>(device, &start, count),
            _ => Err("the search would pass 4096 bits".into()),
        }
    })
}
