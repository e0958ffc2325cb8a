//! Writes the random programs. `LIMBFUSE_PROGRAMS` and `LIMBFUSE_DIFFERENTIAL` pick their seeds, as in `100..200`.

mod big_integers;
mod differential;

use std::error::Error;
use std::ops::Range;
use std::path::PathBuf;

fn seeds(variable: &str, default: Range<u64>) -> Result<Range<u64>, String> {
    println!("cargo::rerun-if-env-changed={variable}");
    let Ok(range) = std::env::var(variable) else { return Ok(default) };
    let parse = |(first, end): (&str, &str)| Some(first.trim().parse().ok()?..end.trim().parse().ok()?);
    let seeds = range.split_once("..").and_then(parse).filter(|seeds| !seeds.is_empty());
    seeds.ok_or_else(|| format!("write {variable} as a range that holds a seed, such as 100..200"))
}

fn main() -> Result<(), Box<dyn Error>> {
    let folder = PathBuf::from(std::env::var("OUT_DIR")?);
    let programs: String = seeds("LIMBFUSE_PROGRAMS", 0..16)?.map(big_integers::program).collect();
    std::fs::write(folder.join("programs.rs"), programs)?;
    differential::write(&folder.join("differential"), seeds("LIMBFUSE_DIFFERENTIAL", 0..32)?)
}
