//! The benchmark of the arithmetic.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use limbfuse::{Device, Error, KernelInfo, LoadOptions};
use limbfuse_bench::compile_time::{self, GROWTHS, Growth};
use limbfuse_bench::workloads::{Row, rows};
use limbfuse_bench::{Failure, chart, peers};
use rayon::prelude::*;

const NO_SUCH_WIDTH: &str = "no workload has that width";

/// Times each workload, and checks a sample of its results against the CPU back end.
#[derive(Parser)]
struct Options {
    /// Only these workloads.
    #[arg(long, value_delimiter = ',')]
    workload: Vec<String>,
    /// Only these widths.
    #[arg(long, value_delimiter = ',')]
    bits: Vec<usize>,
    /// Try every lane count and every engine, beside what `Auto` picks.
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
    /// Only compile, with no cache, for an architecture such as sm_90. This needs no GPU.
    #[arg(long, conflicts_with_all = ["csv", "chart", "count"])]
    compile: Option<String>,
    /// Compile `pow_mod` alone, at every width up to 8192 bits, or at those of --bits.
    #[arg(long, requires = "compile", conflicts_with_all = ["workload", "sweep"])]
    every_width: bool,
    /// Compilations at a time. They slow each other where cores are few.
    #[arg(long, requires = "compile", default_value = "1")]
    jobs: NonZeroUsize,
}

impl Options {
    fn wants(&self, name: &str, bits: usize) -> bool {
        (self.workload.is_empty() || self.workload.iter().any(|wanted| wanted.trim() == name))
            && (self.bits.is_empty() || self.bits.contains(&bits))
    }

    /// The straight-line kernels to compile.
    fn growths(&self) -> impl Iterator<Item = &'static Growth> {
        GROWTHS.iter().filter(|growth| self.compile.is_some() && self.wants(growth.name, growth.bits))
    }
}

fn choices(options: &Options) -> Result<Vec<(&'static Row, LoadOptions)>, Failure> {
    let all: &[Row] = rows().leak();
    let mut names: Vec<&str> = all.iter().map(|row| row.name).collect();
    names.dedup();
    names.extend(GROWTHS.iter().filter(|_| options.compile.is_some()).map(|growth| growth.name));
    if let Some(unknown) = options.workload.iter().find(|name| !names.contains(&name.trim())) {
        return Err(format!("there is no workload {unknown:?}; there are {}", names.join(", ")).into());
    }
    let is_chosen = |row: &&Row| options.wants(row.name, row.bits);
    let settings = |row: &'static Row| {
        let lanes = [1, 2, 4, 8, 16, 32]
            .into_iter()
            .filter(|&lanes| (row.bits.div_ceil(1024)..=row.bits / 32).contains(&lanes));
        let integer = lanes.map(|lanes| LoadOptions::new().lanes(lanes as u32).without_tensor_cores());
        let tensor = (row.bits > 1024).then(|| LoadOptions::new().lanes(32).residue_engine(false));
        let residue = row.name.starts_with("pow_").then(|| LoadOptions::new().residue_engine(true));
        let swept = integer.chain(tensor).chain(residue).filter(|_| options.sweep && row.precompile.is_some());
        std::iter::once(LoadOptions::new()).chain(swept).map(move |setting| (row, setting)).collect::<Vec<_>>()
    };
    let chosen: Vec<_> = all.iter().filter(is_chosen).flat_map(settings).collect();
    if chosen.is_empty() && options.growths().next().is_none() { Err(NO_SUCH_WIDTH.into()) } else { Ok(chosen) }
}

fn describe(name: &str, bits: usize, setting: LoadOptions, info: &KernelInfo) -> String {
    let origin: &str = if setting == LoadOptions::new() { "auto" } else { "" };
    let in_place: &str = if info.tensor_cores { "tensor" } else { "integer" };
    let engine: String = format!("{in_place:7} {}", if info.residue_batch.is_some() { "+residue" } else { "" });
    let [registers, spills, local] = [info.registers, info.spill_bytes, info.local_bytes]
        .map(|count| count.map_or("-".to_owned(), |count| count.to_string()));
    let jit = if info.cached { "cached".to_owned() } else { format!("{:.2} s", info.jit_time.as_secs_f64()) };
    format!(
        "{name:20} {bits:4} {origin:4} {:2} lanes {engine:16} {registers:>3} regs {spills:>5} B spilt {local:>5} B local {jit:>7}",
        info.lanes
    )
}

/// Compiles kernels `--jobs` at a time, prints a row for each in order, and gives their times.
fn compile_each<K: Sync>(
    options: &Options,
    kernels: &[K],
    compile: impl Fn(&K) -> Result<(String, Duration), Error> + Sync,
) -> Result<Vec<Duration>, Error> {
    let mut times: Vec<Duration> = Vec::new();
    for together in kernels.chunks(options.jobs.get()) {
        for (line, time) in together.par_iter().map(&compile).collect::<Result<Vec<_>, Error>>()? {
            println!("{line}");
            times.push(time);
        }
    }
    Ok(times)
}

fn compile_every_width(options: &Options, architecture: &str) -> Result<(), Failure> {
    let widths: Vec<usize> = compile_time::power_widths().filter(|&bits| options.wants("pow_mod", bits)).collect();
    let times: Vec<Duration> = compile_each(options, &widths, |&bits| {
        let info: KernelInfo = compile_time::precompile_power(bits, architecture, LoadOptions::new())?;
        Ok((describe("pow_mod", bits, LoadOptions::new(), &info), info.jit_time))
    })?;
    let (time, bits) = times.into_iter().zip(widths).max().ok_or(NO_SUCH_WIDTH)?;
    println!("slowest: {bits} bits, {:.2} s", time.as_secs_f64());
    Ok(())
}

fn compile_rows(options: &Options, architecture: &str) -> Result<(), Failure> {
    let single = choices(options)?.into_iter().filter_map(|(row, setting)| Some((row, row.precompile?, setting)));
    compile_each(options, &single.collect::<Vec<_>>(), |&(row, precompile, setting)| {
        let info: KernelInfo = precompile(architecture, setting)?;
        Ok((describe(row.name, row.bits, setting, &info), info.jit_time))
    })?;
    let auto: LoadOptions = LoadOptions::new();
    for growth in options.growths() {
        let mut seconds: [f64; 2] = [0.0; 2];
        for (seconds, (statements, precompile)) in seconds.iter_mut().zip(growth.lengths) {
            let info: KernelInfo = precompile(architecture, auto)?;
            println!("{}", describe(&format!("{} x{statements}", growth.name), growth.bits, auto, &info));
            *seconds = info.jit_time.as_secs_f64();
        }
        let [(short, _), (long, _)] = growth.lengths;
        println!(
            "{}: {} times the statements take {:.1} times the JIT",
            growth.name,
            long / short,
            seconds[1] / seconds[0]
        );
    }
    Ok(())
}

fn run(options: &Options) -> Result<(), Failure> {
    if let Some(architecture) = &options.compile {
        // No entry can be read or written below a file, so every compilation is cold.
        // SAFETY: no other thread has started.
        unsafe { std::env::set_var("LIMBFUSE_CACHE_DIR", std::env::current_exe()?) };
        compile_time::warm_up(architecture)?;
        return if options.every_width {
            compile_every_width(options, architecture)
        } else {
            compile_rows(options, architecture)
        };
    }
    let chosen = choices(options)?;
    let device = Device::auto()?;
    if !device.is_gpu() && options.count.is_none() {
        return Err("no GPU is in use; give a small --count to run on the CPU, or --compile sm_90".into());
    }
    println!("{}", if options.csv { "workload,bits,per_s".to_owned() } else { format!("device: {device}") });
    // From the load of a kernel with secrets on, a process wipes its scratch, which would slow the other rows.
    let (secret, open): (Vec<_>, Vec<_>) = chosen.into_iter().partition(|(row, _)| row.name.ends_with("_secret"));
    let ratios: Vec<(usize, f64)> = time_rows(options, &device, open)?;
    time_rows(options, &device, secret)?;
    options.chart.as_ref().map_or(Ok(()), |path| chart::draw(path, &device.to_string(), &ratios))
}

/// Prints a line for each, and gives those of `pow_mod` over their peers, by width.
fn time_rows(
    options: &Options,
    device: &Device,
    chosen: Vec<(&Row, LoadOptions)>,
) -> Result<Vec<(usize, f64)>, Failure> {
    let loaded: Vec<_> =
        chosen.par_iter().map(|(row, setting)| (row.load)(device, *setting)).collect::<Result<_, Error>>()?;
    let mut ratios: Vec<(usize, f64)> = Vec::new();
    for ((row, setting), (info, measure)) in chosen.into_iter().zip(loaded) {
        let count = options.count.map_or(row.batch_size(), NonZeroUsize::get);
        let seconds =
            measure(count).map_err(|error| format!("{}: {error}", describe(row.name, row.bits, setting, &info)))?;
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
                describe(row.name, row.bits, setting, &info),
                100.0 * rate / row.card_limit()
            );
        }
    }
    Ok(ratios)
}

fn main() -> ExitCode {
    run(&Options::parse())
        .inspect_err(|error| eprintln!("error: {error}"))
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
