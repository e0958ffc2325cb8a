//! Runs one kernel and prints what happened, for the tests that need a process of their own.

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use limbfuse::{Device, Error, LoadOptions, bigint_kernel};

bigint_kernel! {
    type U64 = Uint<64>;
    type Trapping = Uint<64, Thread, OnErrorTrap>;
    type Printing = Uint<64, Auto, OnErrorPrintTrap>;

    #[kernel]
    fn square(x: U64) -> U64 {
        x.square().lo
    }

    #[kernel]
    fn trap(d: Trapping) -> Trapping {
        Trapping::from(100) / d
    }

    #[kernel]
    fn print_trap(x: Printing) -> bool {
        x.inv_mod(10).is_ok()
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Scenario {
    Square,
    Precompile,
    Trap,
    PrintTrap,
}

/// Runs on the device that LIMBFUSE_DEVICE names.
#[derive(Parser)]
struct Options {
    scenario: Scenario,
}

fn run(scenario: Scenario) -> Result<String, Error> {
    Ok(match scenario {
        Scenario::Square => {
            let device = Device::auto()?;
            let kernel = square::load(&device)?;
            format!("{} on {device}, cached: {}", kernel.run(&[12.into()])?.to_vec()?[0], kernel.info().cached)
        }
        Scenario::Precompile => format!("cached: {}", square::precompile("sm_90", LoadOptions::new())?.cached),
        Scenario::Trap => format!("{:?}", trap::load(&Device::auto()?)?.run(&[5.into(), 0.into()])?),
        Scenario::PrintTrap => format!("{:?}", print_trap::load(&Device::auto()?)?.run(&[3.into(), 4.into()])?),
    })
}

fn main() -> ExitCode {
    let outcome = run(Options::parse().scenario);
    match &outcome {
        Ok(report) => println!("{report}"),
        Err(error) => println!("error: {error}"),
    }
    ExitCode::from(u8::from(outcome.is_err()))
}
