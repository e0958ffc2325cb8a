//! The exhaustive conformance suite.

use std::process::ExitCode;

use clap::Parser;
use limbfuse_core::shared_constants::MAX_RESIDUE_BITS;
use limbfuse_tests::Powers;
use limbfuse_tests::conformance::{Effort, MIXED_WIDTHS, ONE_WIDTH, Suite, TIGHTEST_WIDTHS, Tally, legal_lanes};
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
    /// Where powers run. On the residue engine nothing else does, and its own cases are added.
    #[arg(long, value_enum, default_value_t)]
    powers: Powers,
}

fn main() -> ExitCode {
    let (options, device) = (Options::parse(), limbfuse_tests::gpu());
    let effort = Effort {
        inputs: options.inputs as usize,
        limb_products: options.budget.saturating_mul(1_000_000),
        powers: options.powers,
    };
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
    let (others, widest) =
        if options.powers == Powers::InPlace { (MIXED_WIDTHS, u32::MAX) } else { (TIGHTEST_WIDTHS, MAX_RESIDUE_BITS) };
    let suites = ONE_WIDTH
        .par_iter()
        .chain(others)
        .filter(|(limbs, _)| 32 * limbs <= widest && is_chosen(&options.limbs, limbs));
    let tallies: Vec<Option<Tally>> = suites.map(run).collect();
    let total = tallies.iter().flatten().copied().fold(Tally::default(), Tally::and);
    let failed = tallies.iter().filter(|tally| tally.is_none()).count();
    println!("{device}: {} right answers from {} kernels; {failed} widths failed", total.instances, total.kernels);
    if failed == 0 && total.instances > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
