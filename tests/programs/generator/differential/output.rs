//! Writes the programs, and has rustc build their plain side.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::ops::Range;
use std::path::Path;

/// Writes `tests.rs` and the program `oracle`, which prints the answers of the seed that it is given.
pub fn write(folder: &Path, seeds: Range<u64>) -> Result<(), Box<dyn Error>> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    fs::create_dir(folder)?;
    let (mut tests, mut oracle) = (String::new(), String::new());
    for seed in seeds {
        let sources = super::sources(seed);
        let [plain, kernel] = ["plain", "kernel"].map(|side| folder.join(format!("seed_{seed}_{side}.rs")));
        fs::write(&plain, sources.plain)?;
        fs::write(&kernel, sources.kernel)?;
        writeln!(oracle, "    seed_{seed} {plain:?}")?;
        // The programs are exempt from lints, so one is enough for clippy to see the code around them.
        let condition: &str = if tests.is_empty() { "" } else { "#[cfg(not(clippy))] " };
        writeln!(tests, "{condition}program!(seed_{seed}, {seed}, {kernel:?});")?;
    }
    fs::write(folder.join("tests.rs"), tests)?;
    fs::write(folder.join("seeds.rs"), format!("programs! {{\n{oracle}}}\n"))?;

    println!("cargo::rerun-if-changed=oracle");
    crate::build_plain_rust(Path::new("oracle/main.rs"), &folder.join("oracle"), &[("SEEDS", &folder.join("seeds.rs"))])
}
