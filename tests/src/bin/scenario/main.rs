//! Runs one kernel and prints what happened, for the tests that need a process of their own.

mod machines;

use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Barrier;

use clap::Parser;
use limbfuse::{Device, Error, LoadOptions, Streaming, Uint, bigint_kernel};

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

    #[kernel]
    fn chatter(x: Uint<2048>) -> u32 {
        print!("{}/{}: ", instance(), instances());
        if x.is_odd() {
            println!("{x:#x} is odd");
            return dbg!(x.to_u32() + 1);
        }
        println!("{:?}", Some([x.bit(1); 2]));
        0
    }

    #[kernel]
    fn odd_ends(row: [Uint<2048>; 128]) -> bool {
        row[0].is_odd() && row[127].is_odd()
    }

    #[kernel]
    fn count_up(row: &mut [Uint<2048>; 128]) {
        row[127] += 1;
    }
}

/// Runs on the device that LIMBFUSE_DEVICE names.
#[derive(Parser)]
enum Scenario {
    Square,
    Precompile,
    Trap,
    PrintTrap,
    Print,
    Threads,
    LittleMemory,
    LongRun,
    Assemble { architectures: Vec<String> },
    Tune,
    Diagnose,
    WriteBundle { path: PathBuf, architecture: String },
    UseBundle { path: PathBuf },
}

fn compilations_by_threads() -> Result<usize, Error> {
    let (device, start) = (Device::auto()?, Barrier::new(8));
    let load = || {
        start.wait();
        square::load(&device).map(|kernel| usize::from(!kernel.info().cached))
    };
    std::thread::scope(|scope| {
        [(); 8].map(|()| scope.spawn(load)).into_iter().map(|thread| thread.join().unwrap()).sum()
    })
}

/// Doubles a batch until it no longer fits, in each form of `run`. A limit on the process's memory must be set.
fn with_little_memory() -> Result<String, Error> {
    type Row = [Uint<2048>; 128];
    type Form<'a> = &'a dyn Fn(usize) -> Result<(), Error>;
    let device: Device = Device::cpu();
    let (reading, updating) = (odd_ends::load(&device)?, count_up::load(&device)?);
    let forms: [(&str, Form<'_>); 4] = [
        ("read", &|rows| reading.run(&device.zeros::<Row>(rows)?).map(drop)),
        ("update", &|rows| updating.run(&mut device.zeros::<Row>(rows)?)),
        ("to_vec", &|rows| device.zeros::<Row>(rows)?.to_vec().map(drop)),
        ("streamed", &|rows| {
            let mut on_host: Vec<Row> = device.zeros(rows)?.to_vec()?;
            updating.run_streamed(&Streaming::new().chunk_size(rows), &mut on_host)
        }),
    ];
    let mut report: String = String::new();
    for (name, form) in forms {
        form(1)?;
        let refusal: Option<(usize, Error)> =
            (12..16).find_map(|power| form(1 << power).err().map(|error| ((size_of::<Row>() << power) >> 20, error)));
        match refusal {
            Some((size, Error::OutOfMemory { .. })) => report += &format!("{name}: no room at {size} MiB\n"),
            other => report += &format!("{name}: {other:?}\n"),
        }
    }
    Ok(format!("{report}then {:?}", reading.run(&[[Uint::ONE; 128]])?.to_vec()?))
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
        Scenario::Print => format!("{:?}", chatter::load(&Device::auto()?)?.run(&[255.into(), 2.into(), 7.into()])?),
        Scenario::Threads => format!("compilations: {}.", compilations_by_threads()?),
        Scenario::LittleMemory => with_little_memory()?,
        Scenario::LongRun => machines::long_run()?,
        Scenario::Assemble { architectures } => machines::assemble(&architectures)?,
        Scenario::Tune => machines::tune()?,
        Scenario::Diagnose => {
            let diagnosis = limbfuse::diagnose();
            format!("{diagnosis}\nhealthy: {}", diagnosis.is_healthy())
        }
        Scenario::WriteBundle { path, architecture } => machines::write_bundle(&path, &architecture)?,
        Scenario::UseBundle { path } => machines::use_bundle(&path)?,
    })
}

fn main() -> ExitCode {
    let outcome = run(Scenario::parse());
    match &outcome {
        Ok(report) => println!("{report}"),
        Err(error) => println!("error: {error}"),
    }
    ExitCode::from(u8::from(outcome.is_err()))
}
