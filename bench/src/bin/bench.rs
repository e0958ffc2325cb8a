//! The benchmark of the arithmetic.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use limbfuse::{Device, Error, KernelInfo, LoadOptions};
use limbfuse_bench::workloads::{Row, rows};
use limbfuse_bench::{Failure, chart, peers};
use rayon::prelude::*;

/// Times each workload, and checks a sample of its results against num-bigint.
#[derive(Parser)]
struct Options {
    /// Only these workloads.
    #[arg(long, value_delimiter = ',')]
    workload: Vec<String>,
    /// Only these widths.
    #[arg(long, value_delimiter = ',')]
    bits: Vec<usize>,
    /// Try every lane count and both engines, beside what `Auto` picks.
    #[arg(long, conflicts_with_all = ["csv", "chart"])]
    sweep: bool,
    /// Print `workload,bits,per_s` rows.
    #[arg(long)]
    csv: bool,
    /// Draw `pow_mod` against CGBN into this SVG file.
    #[arg(long)]
    chart: Option<PathBuf>,
    /// Instances in a batch. The default fills a large card.
    #[arg(long)]
    count: Option<NonZeroUsize>,
    /// Only compile, for an architecture such as sm_90. This needs no GPU.
    #[arg(long, conflicts_with_all = ["csv", "chart", "count"])]
    compile: Option<String>,
}

fn choices(options: &Options) -> Result<Vec<(&'static Row, LoadOptions)>, Failure> {
    let all: &[Row] = rows().leak();
    if let Some(unknown) = options.workload.iter().find(|name| all.iter().all(|row| row.name != name.trim())) {
        let mut names: Vec<&str> = all.iter().map(|row| row.name).collect();
        names.dedup();
        return Err(format!("there is no workload {unknown:?}; there are {}", names.join(", ")).into());
    }
    let is_chosen = |row: &&Row| {
        (options.workload.is_empty() || options.workload.iter().any(|name| name.trim() == row.name))
            && (options.bits.is_empty() || options.bits.contains(&row.bits))
    };
    let settings = |row: &'static Row| {
        let lanes = [1, 2, 4, 8, 16, 32]
            .into_iter()
            .filter(|&lanes| (row.bits.div_ceil(1024)..=row.bits / 32).contains(&lanes));
        let integer = lanes.map(|lanes| LoadOptions::new().lanes(lanes as u32).without_tensor_cores());
        let swept = integer.chain((row.bits > 1024).then(|| LoadOptions::new().lanes(32))).filter(|_| options.sweep);
        std::iter::once(LoadOptions::new()).chain(swept).map(move |setting| (row, setting)).collect::<Vec<_>>()
    };
    let chosen: Vec<_> = all.iter().filter(is_chosen).flat_map(settings).collect();
    if chosen.is_empty() { Err("no workload has that width".into()) } else { Ok(chosen) }
}

fn describe(row: &Row, setting: LoadOptions, info: &KernelInfo) -> String {
    let (origin, engine) =
        (if setting == LoadOptions::new() { "auto" } else { "" }, if info.tensor_cores { "tensor" } else { "integer" });
    let [registers, spills] =
        [info.registers, info.spill_bytes].map(|count| count.map_or("-".to_owned(), |count| count.to_string()));
    let jit = if info.cached { "cached".to_owned() } else { format!("{:.1} s", info.jit_time.as_secs_f64()) };
    format!(
        "{:16} {:4} {origin:4} {:2} lanes {engine:7} {registers:>3} regs {spills:>5} B spilt {jit:>7}",
        row.name, row.bits, info.lanes
    )
}

fn run(options: &Options) -> Result<(), Failure> {
    let chosen = choices(options)?;
    if let Some(architecture) = &options.compile {
        for (row, setting) in chosen {
            println!("{}", describe(row, setting, &(row.precompile)(architecture, setting)?));
        }
        return Ok(());
    }
    let device = Device::auto()?;
    if !device.is_gpu() && options.count.is_none() {
        return Err("no GPU is in use; give a small --count to run on the CPU, or --compile sm_90".into());
    }
    println!("{}", if options.csv { "workload,bits,per_s".to_owned() } else { format!("device: {device}") });
    let loaded: Vec<_> =
        chosen.par_iter().map(|(row, setting)| (row.load)(&device, *setting)).collect::<Result<_, Error>>()?;
    let mut ratios: Vec<(usize, f64)> = Vec::new();
    for ((row, setting), (info, measure)) in chosen.into_iter().zip(loaded) {
        let count = options.count.map_or(row.batch_size(), NonZeroUsize::get);
        let seconds = measure(count).map_err(|error| format!("{}: {error}", describe(row, setting, &info)))?;
        let (rate, peer) = (count as f64 * row.operations() / seconds, peers::find(row.name, row.bits)?);
        ratios.extend(peer.as_ref().filter(|_| row.name == "pow_mod").map(|peer| (row.bits, rate / peer.rate)));
        if options.csv {
            println!("{},{},{rate:.4e}", row.name, row.bits);
        } else {
            let versus = peer.map_or_else(String::new, |peer| {
                format!("{:5.2}x {} (target {})", rate / peer.rate, peer.name, peer.target)
            });
            println!(
                "{} {rate:9.3e}/s {:3.0}% of limit {versus}",
                describe(row, setting, &info),
                100.0 * rate / row.card_limit()
            );
        }
    }
    options.chart.as_ref().map_or(Ok(()), |path| chart::draw(path, &device.to_string(), &ratios))
}

fn main() -> ExitCode {
    run(&Options::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
