//! The exhaustive conformance suite.

use std::process::ExitCode;

use clap::Parser;
use limbfuse_tests::conformance::{Effort, MIXED_WIDTHS, ONE_WIDTH, Suite, Tally, legal_lanes};
use rayon::prelude::*;

/// Compares every operation with num-bigint, at every width of the suite and every legal lane count.
/// It runs in the simulator, or on a GPU with LIMBFUSE_TEST_GPU=1.
#[derive(Parser)]
struct Options {
    /// Only these limb counts.
    #[arg(long, value_delimiter = ',')]
    limbs: Vec<u32>,
    /// Only these lane counts.
    #[arg(long, value_delimiter = ',')]
    lanes: Vec<u32>,
    /// Inputs for each operation.
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    inputs: u32,
    /// Millions of limb products for each operation. Beyond it, exponents get shorter and then inputs fewer.
    #[arg(long, default_value_t = 10_000)]
    budget: usize,
}

fn main() -> ExitCode {
    let (options, device) = (Options::parse(), limbfuse_tests::gpu());
    let effort = Effort { inputs: options.inputs as usize, limb_products: options.budget.saturating_mul(1_000_000) };
    let is_chosen = |chosen: &[u32], value: &u32| chosen.is_empty() || chosen.contains(value);
    let run = |&(limbs, suite): &(u32, Suite)| {
        let lanes: Vec<u32> = legal_lanes(limbs).into_iter().filter(|lanes| is_chosen(&options.lanes, lanes)).collect();
        let report = |tally: &Tally| {
            println!(
                "{limbs} limbs on {lanes:?} lanes: {} right, slowest JIT {:.1?}",
                tally.instances, tally.slowest_jit
            )
        };
        suite(&device, &lanes, effort).inspect(report).inspect_err(|wrong| println!("WRONG: {wrong}")).ok()
    };
    let suites = ONE_WIDTH.par_iter().chain(MIXED_WIDTHS).filter(|(limbs, _)| is_chosen(&options.limbs, limbs));
    let tallies: Vec<Option<Tally>> = suites.map(run).collect();
    let total = tallies.iter().flatten().copied().fold(Tally::default(), Tally::and);
    let failed = tallies.iter().filter(|tally| tally.is_none()).count();
    println!("{device}: {} right answers from {} kernels; {failed} widths failed", total.instances, total.kernels);
    if failed == 0 && total.instances > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
