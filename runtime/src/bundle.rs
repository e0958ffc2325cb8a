//! Kernels that are compiled ahead of time, for machines without NVRTC.

use std::fmt::{self, Debug, Formatter};
use std::io::{self, Write};
use std::path::Path;
use std::sync::PoisonError;

use tempfile::NamedTempFile;

use crate::card::Card;
use crate::cuda::sorting_jobs;
use crate::jit::Bundled;
use crate::kernel::{Kernel, Loadable, driver_ahead};
use crate::{Device, Error, KernelInfo, LoadOptions};

/// Compiled kernels, to ship as a file or with `include_bytes!`. Building one needs NVRTC, but no GPU.
///
/// It holds code that the GPU will run, so trust it as you would a library. Its checksum finds damage, not forgery.
#[derive(Clone, Default)]
pub struct Bundle(Bundled);

impl Bundle {
    /// One with no kernels.
    pub fn new() -> Bundle {
        Bundle::default()
    }

    /// Compiles a kernel for an architecture such as `sm_90`. Give the options that the program loads it with.
    pub fn add<K: Loadable>(&mut self, architecture: &str, options: LoadOptions) -> Result<KernelInfo, Error> {
        let (info, images) = Kernel::compile_ahead(&K::__definition(), architecture, options)?;
        images.into_iter().for_each(|(job, image)| self.0.insert(&job, image));
        Ok(info)
    }

    /// The same for the kernels of [`Device::sort_by_key`].
    pub fn add_sorting(&mut self, architecture: &str) -> Result<(), Error> {
        let architecture: u32 = Card::named(architecture)?.architecture;
        for job in sorting_jobs(architecture) {
            self.0.insert(&job, job.image(driver_ahead(architecture))?.0);
        }
        Ok(())
    }

    /// Its stored form.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// Refuses bytes that are damaged, or no bundle.
    pub fn from_bytes(bytes: &[u8]) -> Result<Bundle, Error> {
        Bundled::from_bytes(bytes).map(Bundle).map_err(|reason| Error::Bundle(format!("the bundle {reason}")))
    }

    /// Replaces a file in one step, so that a failure leaves the old one whole.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path: &Path = path.as_ref();
        let write = || -> io::Result<()> {
            // As for any new file, since another user may be the one who runs it.
            let create = |place: &Path| std::fs::File::create_new(place);
            let mut file: NamedTempFile = tempfile::Builder::new().make_in(path.parent().unwrap_or(path), create)?;
            file.write_all(&self.to_bytes())?;
            Ok(file.persist(path).map(drop)?)
        };
        write().map_err(|error| Error::Bundle(format!("cannot write the bundle {}: {}", path.display(), error.kind())))
    }

    /// Refuses a file that is damaged, or no bundle.
    pub fn read(path: impl AsRef<Path>) -> Result<Bundle, Error> {
        let bytes = std::fs::read(&path).map_err(|error| format!("cannot be read: {error}"));
        let bundled: Result<Bundled, String> = bytes.and_then(|bytes| Bundled::from_bytes(&bytes));
        bundled.map(Bundle).map_err(|reason| Error::Bundle(format!("the bundle {} {reason}", path.as_ref().display())))
    }
}

impl Debug for Bundle {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        let names: Vec<String> = self.0.contents().iter().map(|(name, sm)| format!("{name} for sm_{sm}")).collect();
        write!(formatter, "Bundle({})", names.join(", "))
    }
}

impl Device {
    /// Later loads on this device and its other streams take their kernels from the bundle. The CPU needs none.
    ///
    /// A kernel that it lacks, or has for another source or GPU, is compiled as ever. Without NVRTC, the error says why.
    pub fn use_bundle(&self, bundle: &Bundle) {
        if let Some(queue) = &self.queue {
            queue.gpu.bundled.write().unwrap_or_else(PoisonError::into_inner).extend(&bundle.0);
        }
    }
}
