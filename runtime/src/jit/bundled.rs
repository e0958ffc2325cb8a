//! Images that were compiled ahead of time, and their stored form.
//!
//! That is `MAGIC`, the version as a little-endian `u32`, the BLAKE3 hash of the rest, and the entries in Borsh.
//! The driver is given no length, so nothing reaches it unless the hash holds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::version::{DriverVersion, Release};
use super::{Image, Job};

const MAGIC: &[u8; 16] = b"limbfuse bundle\n";
const VERSION: u32 = 1;

/// The job's key, its kernel, its architecture, the compiler's release, the assembler's log, and the image.
type Stored = ([u8; 32], String, u32, (u32, u32, u32), String, Vec<u8>);

#[derive(Clone)]
struct Entry {
    kernel: String,
    architecture: u32,
    image: Arc<Image>,
}

/// By a job's key and the compiler, so that one set can serve the drivers of two major versions.
#[derive(Clone, Default)]
pub(crate) struct Bundled(BTreeMap<([u8; 32], Release), Entry>);

impl Bundled {
    pub fn insert(&mut self, job: &Job, image: Image) {
        let entry = Entry { kernel: job.name.to_owned(), architecture: job.architecture, image: Arc::new(image) };
        self.0.insert((*job.key.as_bytes(), entry.image.compiler), entry);
    }

    pub fn extend(&mut self, other: &Bundled) {
        self.0.extend(other.0.clone());
    }

    /// Each kernel's name, with an architecture that it was compiled for.
    pub fn contents(&self) -> BTreeSet<(&str, u32)> {
        self.0.values().map(|entry| (entry.kernel.as_str(), entry.architecture)).collect()
    }

    fn images_for(&self, job: &Job) -> impl Iterator<Item = &Arc<Image>> {
        let key: [u8; 32] = *job.key.as_bytes();
        self.0.range((key, Release(0, 0, 0))..=(key, Release(u32::MAX, 0, 0))).map(|each| &each.1.image)
    }

    /// From any compiler.
    pub fn has(&self, job: &Job) -> bool {
        self.images_for(job).next().is_some()
    }

    /// One that this driver can load, from a compiler without the known fault if there is a choice.
    pub fn find(&self, job: &Job, driver: DriverVersion) -> Option<Arc<Image>> {
        let loadable = self.images_for(job).filter(|image| driver.loads(image.compiler, image.is_ptx()));
        loadable.max_by_key(|image| !image.compiler.miscompiles()).cloned()
    }

    /// Why `find` gave nothing. `None` where there are no images at all.
    pub fn why_missing(&self, job: &Job, driver: DriverVersion) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let Job { name, architecture, .. } = job;
        let others: Vec<String> =
            self.contents().iter().filter(|each| each.0 == *name).map(|each| format!("sm_{}", each.1)).collect();
        Some(match self.images_for(job).next() {
            Some(image) => format!(
                "the bundle's `{name}` is from NVRTC {}, which is too new for a driver for {driver}; build it with NVRTC {}",
                image.compiler, driver.0
            ),
            None if others.is_empty() => format!("the bundle has no `{name}`; add it"),
            None if !others.contains(&format!("sm_{architecture}")) => {
                format!(
                    "the bundle has `{name}` for {}, but this GPU is sm_{architecture}; add that",
                    others.join(", ")
                )
            }
            None => format!(
                "the bundle's `{name}` has another source, widths or options, or is from another limbfuse; build it again"
            ),
        })
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let stored =
            self.0.iter().map(|((key, Release(major, minor, build)), Entry { kernel, architecture, image })| {
                (key, kernel, architecture, (major, minor, build), &image.log, &image.bytes)
            });
        let body: Vec<u8> = borsh::to_vec(&stored.collect::<Vec<_>>()).expect("an image is far below 4 GiB");
        [MAGIC, &VERSION.to_le_bytes()[..], blake3::hash(&body).as_bytes(), &body].concat()
    }

    /// The error follows the words "the bundle".
    pub fn from_bytes(bytes: &[u8]) -> Result<Bundled, String> {
        let damaged = || "is damaged or cut short; copy it again, as a binary file".to_owned();
        let Some(rest) = bytes.strip_prefix(MAGIC) else {
            // A conversion of line endings changes the last byte of the magic.
            let is_ours: bool = bytes.starts_with(&MAGIC[..MAGIC.len() - 1]) || MAGIC.starts_with(bytes);
            return Err(if is_ours {
                damaged()
            } else {
                "is not one that `Bundle::to_bytes` or `write` gave".to_owned()
            });
        };
        let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
        let (sum, body) = rest.split_first_chunk::<32>().ok_or_else(damaged)?;
        match u32::from_le_bytes(*version) {
            VERSION if blake3::hash(body) == *sum => {}
            VERSION | 0 => return Err(damaged()),
            later => {
                return Err(format!("has format {later}, but this limbfuse reads up to {VERSION}; build it again"));
            }
        }
        let entry = |(key, kernel, architecture, (major, minor, build), log, bytes): Stored| {
            let compiler = Release(major, minor, build);
            ((key, compiler), Entry { kernel, architecture, image: Arc::new(Image { bytes, log, compiler }) })
        };
        Ok(Bundled(borsh::from_slice::<Vec<Stored>>(body).map_err(|_| damaged())?.into_iter().map(entry).collect()))
    }
}
