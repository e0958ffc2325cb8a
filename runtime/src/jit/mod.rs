//! From CUDA source to an image that the driver loads.

mod bundled;
mod cache;
pub(crate) mod local_memory;
mod nvrtc;
mod search;
mod version;

use std::sync::{LazyLock, Once};

use limbfuse_core::headers::HEADERS;

use crate::Error;
use crate::host_memory::with_stack;
pub(crate) use bundled::Bundled;
pub(crate) use cache::Cache;
use nvrtc::Nvrtc;
pub(crate) use search::choose;
pub(crate) use version::DriverVersion;
use version::Release;

/// NVRTC recurses along a chain of calls, with about 10 KB for each. Only the pages that it touches take memory.
const NVRTC_STACK_BYTES: usize = 256 << 20;

/// The device library for hand-written CUDA: each header's path below an include folder, and its text.
///
/// Write them to a folder for nvcc, or give them to NVRTC, and `#include "limbfuse.cuh"`.
pub fn cuda_headers() -> impl Iterator<Item = (&'static str, &'static str)> {
    HEADERS.iter().copied()
}

/// `source` with each include of the device library replaced by its text, for a compiler that takes one string.
pub fn inline_cuda_headers(source: &str) -> String {
    fn expand(source: &str, seen: &mut Vec<&'static str>, out: &mut String) {
        for line in source.lines().filter(|line| line.trim() != "#pragma once") {
            let included = line.trim().strip_prefix("#include").and_then(|rest| rest.split(['"', '<', '>']).nth(1));
            match cuda_headers().find(|(path, _)| Some(*path) == included) {
                Some((path, _)) if seen.contains(&path) => {}
                Some((path, text)) => {
                    seen.push(path);
                    expand(text, seen, out);
                }
                None => out.extend([line, "\n"]),
            }
        }
    }
    let mut out = String::new();
    expand(source, &mut Vec::new(), &mut out);
    out
}

/// A CUBIN or PTX, with what the assembler said about it.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Image {
    pub bytes: Vec<u8>,
    pub log: String,
    pub compiler: Release,
}

impl Image {
    fn is_ptx(&self) -> bool {
        !self.bytes.starts_with(b"\x7fELF")
    }

    /// The log, a zero byte, and the image.
    fn to_entry(&self) -> Vec<u8> {
        [self.log.as_bytes(), &[0], &self.bytes].concat()
    }

    fn from_entry(entry: &[u8], compiler: Release) -> Option<Image> {
        let (log, bytes) = entry.split_at(entry.iter().position(|&byte| byte == 0)?);
        Some(Image { bytes: bytes[1..].to_vec(), log: String::from_utf8_lossy(log).into_owned(), compiler })
    }

    fn figures(&self, unit: &'static str) -> impl Iterator<Item = u32> {
        self.log.match_indices(unit).filter_map(|(at, _)| self.log[..at].split_whitespace().next_back()?.parse().ok())
    }

    pub fn registers(&self) -> Option<u32> {
        self.figures(" registers").max()
    }

    /// The kernel's frame holds those of its callees, unless the log gives a larger cumulative size.
    pub fn local_bytes(&self) -> Option<u32> {
        self.figures(" bytes stack frame").chain(self.figures(" bytes cumulative stack size")).max()
    }

    /// What it declares.
    pub fn shared_bytes(&self) -> u32 {
        self.figures(" bytes smem").max().unwrap_or(0)
    }

    pub fn spill_bytes(&self) -> Option<u32> {
        self.figures(" bytes spill stores").reduce(|total, bytes| total + bytes)
    }
}

/// What a source asks of the compiler and the driver.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs {
    /// It has so much code that each function must be assembled on its own.
    pub is_long: bool,
    /// It uses `wgmma`, which only its very architecture has.
    pub warpgroups: bool,
    /// It uses `u128` or `i128`, which NVRTC has only when asked.
    pub wide_scalars: bool,
    /// Shared memory that its launches give it.
    pub shared_bytes: u32,
}

/// Stands for the device library, and for the runtime that lays out its arguments.
pub(crate) fn library_sum() -> blake3::Hash {
    static SUM: LazyLock<blake3::Hash> =
        LazyLock::new(|| blake3::hash(format!("{} {HEADERS:?}", env!("CARGO_PKG_VERSION")).as_bytes()));
    *SUM
}

/// One compilation, and the key that covers everything that it depends on but the compiler.
pub(crate) struct Job {
    pub name: &'static str,
    source: String,
    architecture: u32,
    pub needs: Needs,
    pub key: blake3::Hash,
}

/// Wrong results are too grave for a log that nobody reads.
fn warn_once(warning: &str) {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| match tracing::dispatcher::has_been_set() {
        true => tracing::warn!("{warning}"),
        false => eprintln!("limbfuse: warning: {warning}"),
    });
}

impl Job {
    pub fn new(name: &'static str, source: String, architecture: u32, needs: Needs) -> Job {
        let key = blake3::hash(format!("{} {architecture} {needs:?}\n{source}", library_sum()).as_bytes());
        Job { name, source, architecture, needs, key }
    }

    /// The compiler, its options, and the key of its output in the cache.
    fn compiler(&self, driver: Option<DriverVersion>) -> Result<(&'static Nvrtc, Vec<String>, blake3::Hash), Error> {
        let nvrtc: &Nvrtc = choose(self.architecture, driver)?;
        let options: Vec<String> = nvrtc.options_for(self.architecture, self.needs)?;
        let key = blake3::hash(format!("{} {} {options:?}", self.key, nvrtc.release).as_bytes());
        Ok((nvrtc, options, key))
    }

    pub fn is_on_disk(&self, driver: DriverVersion) -> bool {
        self.compiler(Some(driver)).is_ok_and(|(.., key)| Cache::of_user().is_some_and(|cache| cache.has(key)))
    }

    /// An image that this driver can load, and whether it came from the disk.
    pub fn image(&self, driver: Option<DriverVersion>) -> Result<(Image, bool), Error> {
        let ((nvrtc, options, key), cache) = (self.compiler(driver)?, Cache::of_user());
        if let Some(image) = cache.as_ref().and_then(|cache| Image::from_entry(&cache.read(key)?, nvrtc.release)) {
            tracing::debug!(kernel = self.name, "loaded from the disk cache");
            return Ok((image, true));
        }
        nvrtc.release.warning(driver).inspect(|warning| warn_once(warning));
        let start = std::time::Instant::now();
        let image = with_stack(NVRTC_STACK_BYTES, || nvrtc.compile(&self.source, &options))??;
        tracing::info!(kernel = self.name, ?options, time = ?start.elapsed(), "compiled");
        if let Some(Err(error)) = cache.map(|cache| cache.write(key, &image.to_entry())) {
            tracing::warn!(kernel = self.name, %error, "could not write to the disk cache");
        }
        Ok((image, false))
    }
}
