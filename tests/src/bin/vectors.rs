//! Runs a folder of known answers.

use std::error::Error;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use limbfuse::Device;
use limbfuse_tests::Powers;
use limbfuse_tests::vectors::{self, Vector};

/// Checks the lines `op args = results` of a folder's .txt files. All numbers are hex.
/// It runs in the simulator, or on a GPU with LIMBFUSE_TEST_GPU=1.
#[derive(Parser)]
struct Options {
    folder: PathBuf,
    /// Use the CPU back end.
    #[arg(long)]
    cpu: bool,
    /// Run one line in this many.
    #[arg(long, default_value = "1")]
    every: NonZeroUsize,
    /// Leave out the lines that take more limb products than this.
    #[arg(long)]
    budget: Option<u64>,
    /// Where powers run.
    #[arg(long, value_enum, default_value_t, conflicts_with = "cpu")]
    powers: Powers,
}

fn run(options: &Options) -> Result<(), Box<dyn Error>> {
    let all = vectors::read_folder(&options.folder)?;
    let affordable = all.iter().filter(|vector| options.budget.is_none_or(|budget| vector.cost() <= budget));
    let chosen: Vec<&Vector> = affordable.step_by(options.every.get()).collect();
    let device = if options.cpu { Device::cpu() } else { limbfuse_tests::gpu() };
    let wrong = vectors::check(&device, options.powers, &chosen)?;
    println!("{device}: {} right and {} wrong, of {} lines", chosen.len() - wrong.len(), wrong.len(), all.len());
    if wrong.is_empty() { Ok(()) } else { Err(wrong.join("\n").into()) }
}

fn main() -> ExitCode {
    run(&Options::parse()).inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
