//! From CUDA source to an image that the driver loads.

mod cache;
pub(crate) mod local_memory;
mod nvrtc;

use std::sync::LazyLock;

use limbfuse_core::headers::HEADERS;

use crate::Error;
use crate::host_memory::with_stack;
use cache::Cache;
use nvrtc::Nvrtc;

/// The oldest architecture that limbfuse supports.
pub(crate) const OLDEST_ARCHITECTURE: u32 = 75;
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
}

impl Image {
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

    pub fn spill_bytes(&self) -> Option<u32> {
        self.figures(" bytes spill stores").reduce(|total, bytes| total + bytes)
    }
}

/// What a source asks of the compiler and the driver.
#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    /// It has so much code that each function must be assembled on its own.
    pub is_long: bool,
    /// It uses `wgmma`, which only its very architecture has.
    pub warpgroups: bool,
    /// Shared memory that its launches give it.
    pub shared_bytes: u32,
}

/// One compilation, and the key that covers everything that it depends on.
pub(crate) struct Job {
    nvrtc: &'static Nvrtc,
    pub name: &'static str,
    source: String,
    options: Vec<String>,
    pub shared_bytes: u32,
    pub key: blake3::Hash,
}

impl Job {
    pub fn new(name: &'static str, source: String, architecture: u32, needs: Needs) -> Result<Self, Error> {
        static HEADER_SUM: LazyLock<blake3::Hash> = LazyLock::new(|| blake3::hash(format!("{HEADERS:?}").as_bytes()));
        let nvrtc = Nvrtc::get()?;
        let options = nvrtc.options_for(architecture, needs)?;
        let key = blake3::hash(format!("{} {:?} {options:?}\n{source}", *HEADER_SUM, nvrtc.version).as_bytes());
        Ok(Job { nvrtc, name, source, options, shared_bytes: needs.shared_bytes, key })
    }

    /// The image, and whether it came from the disk.
    pub fn image(&self) -> Result<(Image, bool), Error> {
        let cache = Cache::of_user();
        if let Some(image) = cache.as_ref().and_then(|cache| cache.read(self.key)) {
            tracing::debug!(kernel = self.name, "loaded from the disk cache");
            return Ok((image, true));
        }
        let start = std::time::Instant::now();
        let image = with_stack(NVRTC_STACK_BYTES, || self.nvrtc.compile(&self.source, &self.options))??;
        tracing::info!(kernel = self.name, options = ?self.options, time = ?start.elapsed(), "compiled");
        if let Some(Err(error)) = cache.map(|cache| cache.write(self.key, &image)) {
            tracing::warn!(kernel = self.name, %error, "could not write to the disk cache");
        }
        Ok((image, false))
    }
}
