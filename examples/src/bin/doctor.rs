//! Says whether this machine can run kernels, and what to do if not.

use std::process::ExitCode;

use clap::Parser;
use limbfuse::Diagnosis;

/// Checks the driver, the GPUs, NVRTC and the cache.
#[derive(Parser)]
struct Options {}

fn main() -> ExitCode {
    Options::parse();
    let diagnosis: Diagnosis = limbfuse::diagnose();
    println!("{diagnosis}");
    if diagnosis.is_healthy() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
