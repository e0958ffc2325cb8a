//! Writes the large programs and the random ones. `LIMBFUSE_PROGRAMS` and `LIMBFUSE_DIFFERENTIAL` pick their seeds, as in `100..200`.

mod big_integers;
mod differential;
mod sizes;

use std::error::Error;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

fn seeds(variable: &str, default: Range<u64>) -> Result<Range<u64>, String> {
    println!("cargo::rerun-if-env-changed={variable}");
    let Ok(range) = std::env::var(variable) else { return Ok(default) };
    let parse = |(first, end): (&str, &str)| Some(first.trim().parse().ok()?..end.trim().parse().ok()?);
    let seeds = range.split_once("..").and_then(parse).filter(|seeds| !seeds.is_empty());
    seeds.ok_or_else(|| format!("write {variable} as a range that holds a seed, such as 100..200"))
}

/// A build of its own, since scalars wrap only with overflow checks off, and the kernels must not need that.
fn build_plain_rust(source: &Path, program: &Path, variables: &[(&str, &Path)]) -> Result<(), Box<dyn Error>> {
    let built = Command::new(std::env::var("RUSTC")?)
        .args(["--edition=2024", "--cfg=test", "--cap-lints=allow", "-Coverflow-checks=off", "-o"])
        .args([program, source])
        .envs(variables.iter().copied())
        .status()?;
    if built.success() { Ok(()) } else { Err("the generator wrote a program that is not valid Rust".into()) }
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    let programs: String = seeds("LIMBFUSE_PROGRAMS", 0..16)?.map(big_integers::program).collect();
    std::fs::write(folder.join("programs.rs"), programs)?;
    sizes::write(&folder)?;
    differential::write(&folder.join("differential"), seeds("LIMBFUSE_DIFFERENTIAL", 0..32)?)
}
