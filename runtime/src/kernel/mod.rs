//! A loaded kernel without its types. Each generated kernel struct wraps one.

mod arguments;
mod definition;
mod options;
mod run;
mod streaming;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use arguments::Encode;
pub use arguments::{Argument, Role, Source, SourceMut, host_output};
pub use definition::{Definition, Requirement, Site};
pub use options::LoadOptions;
pub(crate) use options::Shape;
pub use run::Pending;
pub use streaming::Streaming;

use crate::cuda::Module;
use crate::jit::{OLDEST_ARCHITECTURE, local_memory};
use crate::{Device, Error};

/// How a kernel was compiled.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelInfo {
    /// Threads that work on one instance.
    pub lanes: u32,
    /// Threads in a block.
    pub block_size: u32,
    /// Whether its wide products run on the tensor cores.
    pub tensor_cores: bool,
    /// Registers a thread. `None` on the CPU.
    pub registers: Option<u32>,
    /// Bytes of registers that the assembler stored to memory. `None` where NVRTC did not assemble the kernel.
    pub spill_bytes: Option<u32>,
    /// Bytes of local memory a thread: its stack frame, with its spills and the functions that it calls.
    /// `None` on the CPU, and from `precompile` where NVRTC did not assemble the kernel.
    pub local_bytes: Option<u32>,
    /// How long loading took, with any compilation.
    pub jit_time: Duration,
    /// Whether the kernel came from memory or from the disk, with no compilation.
    pub cached: bool,
}

impl KernelInfo {
    fn new(shape: Shape, start: Instant) -> KernelInfo {
        let (Shape { lanes, block_size, .. }, tensor_cores) = (shape, shape.tensor_tiles > 0);
        KernelInfo {
            lanes,
            block_size,
            tensor_cores,
            registers: None,
            spill_bytes: None,
            local_bytes: None,
            jit_time: start.elapsed(),
            cached: false,
        }
    }
}

/// A kernel on a device.
#[derive(Clone)]
pub struct Kernel {
    definition: Arc<Definition>,
    device: Device,
    shape: Shape,
    /// `None` on the CPU.
    module: Option<Arc<Module>>,
    info: KernelInfo,
}

impl Kernel {
    /// Compiles the kernel, unless a cache has it.
    pub fn load(definition: Definition, device: &Device, options: LoadOptions) -> Result<Kernel, Error> {
        let shape = options.shape_for(&definition, device.queue.as_ref().map_or(0, |queue| queue.gpu.architecture))?;
        Kernel::with_shape(Arc::new(definition), device, shape)
    }

    fn with_shape(definition: Arc<Definition>, device: &Device, shape: Shape) -> Result<Kernel, Error> {
        let start = Instant::now();
        let compile =
            |queue: &Arc<crate::cuda::Queue>| queue.gpu.module(&definition.job(shape, queue.gpu.architecture)?);
        let loaded = device.queue.as_ref().map(compile).transpose()?;
        let mut info = KernelInfo::new(shape, start);
        if let Some((module, cached)) = &loaded {
            (info.registers, info.spill_bytes, info.cached) = (Some(module.registers), module.spill_bytes, *cached);
            info.local_bytes = Some(module.local_bytes);
        }
        Ok(Kernel { definition, device: device.clone(), shape, module: loaded.map(|(module, _)| module), info })
    }

    /// Fills the disk cache for an architecture such as `sm_90`, with no GPU.
    pub fn precompile(definition: Definition, architecture: &str, options: LoadOptions) -> Result<KernelInfo, Error> {
        let start = Instant::now();
        let digits = architecture.trim().to_lowercase().trim_start_matches("sm").replace(['_', '.'], "");
        let Some(number) = digits.parse().ok().filter(|number| (OLDEST_ARCHITECTURE..1000).contains(number)) else {
            let reason = format!(
                "{architecture:?} is not an architecture; write one such as `sm_90`, from sm_{OLDEST_ARCHITECTURE} up"
            );
            return Err(Error::InvalidArgument(reason));
        };
        let shape = options.shape_for(&definition, number)?;
        let (image, cached) = definition.job(shape, number)?.image()?;
        local_memory::check(definition.name, image.local_bytes().unwrap_or(0))?;
        Ok(KernelInfo {
            registers: image.registers(),
            spill_bytes: image.spill_bytes(),
            local_bytes: image.local_bytes(),
            cached,
            ..KernelInfo::new(shape, start)
        })
    }

    /// How it was compiled.
    pub fn info(&self) -> &KernelInfo {
        &self.info
    }
}

impl std::fmt::Debug for Kernel {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} on {}", self.definition.name, self.device)
    }
}
