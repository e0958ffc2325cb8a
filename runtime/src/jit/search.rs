//! Finds the machine's copies of NVRTC, and picks the one that suits a driver and an architecture.

use std::path::PathBuf;
use std::sync::{LazyLock, OnceLock};

use super::nvrtc::Nvrtc;
use super::version::{DriverVersion, how_to_install};
use crate::Error;

#[cfg(not(windows))]
const FILE_NAMES: &[&str] = &["libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so"];
#[cfg(windows)]
const FILE_NAMES: &[&str] = &["nvrtc64_130_0.dll", "nvrtc64_120_0.dll"];

/// A path, and what came of opening it. None is opened before it is needed.
type Candidate = (PathBuf, OnceLock<Result<Nvrtc, String>>);

/// Where to look, in order. `LIMBFUSE_NVRTC` is a file or a folder, and rules out everywhere else.
fn paths() -> Vec<PathBuf> {
    let variable = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let mut folders: Vec<PathBuf> = vec![PathBuf::new()];
    match variable("LIMBFUSE_NVRTC") {
        Some(folder) if folder.is_dir() => folders = vec![folder],
        Some(file) => return vec![file],
        None => {
            let named = ["CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"].into_iter().filter_map(variable);
            let roots = named.chain(["cuda", "cuda-13", "cuda-12"].map(|name| PathBuf::from("/usr/local").join(name)));
            let below = roots.flat_map(|root| ["lib64", "lib", "bin"].map(|below| root.join(below)));
            folders.extend(below.filter(|folder| folder.is_dir()));
        }
    }
    folders.iter().flat_map(|folder| FILE_NAMES.iter().map(|name| folder.join(name))).collect()
}

/// The first without the known fault that knows the architecture, or else the nearest to that.
pub(crate) fn choose(architecture: u32, driver: Option<DriverVersion>) -> Result<&'static Nvrtc, Error> {
    static CANDIDATES: LazyLock<Vec<Candidate>> =
        LazyLock::new(|| paths().into_iter().map(|path| (path, OnceLock::new())).collect());
    let flaws = |nvrtc: &&Nvrtc| (nvrtc.release.miscompiles(), !nvrtc.assembles(architecture));
    let (mut usable, mut tried): (Vec<&Nvrtc>, Vec<String>) = Default::default();
    for (path, opened) in &*CANDIDATES {
        match (opened.get_or_init(|| Nvrtc::open(path)), driver) {
            (Err(reason), _) => tried.push(format!("{}{reason}", path.display())),
            (Ok(nvrtc), Some(driver)) if !driver.loads(nvrtc.release, !nvrtc.assembles(architecture)) => {
                tried.push(format!("{} ({}, too new for a driver for {driver})", path.display(), nvrtc.release));
            }
            (Ok(nvrtc), _) if flaws(&nvrtc) == (false, false) => return Ok(nvrtc),
            (Ok(nvrtc), _) => usable.push(nvrtc),
        }
    }
    usable.into_iter().min_by_key(flaws).ok_or_else(|| {
        let (tried, advice) = (tried.join(", "), how_to_install(driver));
        Error::Nvrtc(format!(
            "found no usable NVRTC; tried {tried}. {advice}. A bundle or LIMBFUSE_DEVICE=cpu needs none"
        ))
    })
}
