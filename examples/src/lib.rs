//! What the examples share: picking a device, timing a run, and making test keys.

use std::process::ExitCode;
use std::time::Instant;

use limbfuse::{BigUint, Device, Error, KernelInfo};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// What an example returns.
pub type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Runs an example on `Device::auto()`, and prints any error as a sentence.
pub fn run_example(example: impl FnOnce(&Device) -> Outcome) -> ExitCode {
    let outcome = Device::auto().map_err(Into::into).and_then(|device| {
        println!("device: {device}{}", if device.is_gpu() { "" } else { " (no GPU is in use, so the batch is small)" });
        example(&device)
    });
    outcome.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// The batch size that the user asked for, or one that suits the device.
pub fn batch_size(asked: Option<usize>, device: &Device, on_gpu: usize) -> usize {
    asked.unwrap_or(if device.is_gpu() { on_gpu } else { 32 })
}

/// Runs `work`, and prints its rate and its kernel's JIT time.
pub fn timed<T>(
    label: &str,
    count: usize,
    info: &KernelInfo,
    work: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    let start = Instant::now();
    let result = work()?;
    let rate: f64 = count as f64 / start.elapsed().as_secs_f64();
    let loading: String = match (info.registers, info.cached) {
        // The CPU compiles nothing.
        (None, _) => String::new(),
        (_, true) => format!(" (loaded in {:.2?})", info.jit_time),
        (_, false) => format!(" (JIT {:.2?})", info.jit_time),
    };
    println!("{label}: {count} at {rate:.0} a second{loading}");
    Ok(result)
}

/// Fails the example unless the condition holds.
pub fn check(condition: bool, claim: &str) -> Outcome {
    if !condition {
        return Err(format!("it is false that {claim}").into());
    }
    println!("checked: {claim}");
    Ok(())
}

/// The same numbers in every run, so never for real keys.
pub fn seeded() -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(1)
}

/// A prime whose top two bits are set, so that a product of two has its full length.
pub fn random_prime(random: &mut impl Rng, bits: u32) -> BigUint {
    let start = BigUint::new((0..bits / 32).map(|_| random.random()).collect()) | (BigUint::from(3u32) << (bits - 2));
    num_prime::nt_funcs::next_prime(&start, None).expect("a `BigUint` does not overflow")
}
