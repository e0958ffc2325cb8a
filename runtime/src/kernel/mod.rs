//! A loaded kernel without its types. Each generated kernel struct wraps one.

mod arguments;
mod assembly;
mod definition;
mod options;
mod plan;
mod run;
mod shape;
mod streaming;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use arguments::{Argument, Role, Source, SourceMut, host_output};
pub use definition::{Definition, Requirement, Site, Stages, Task};
pub use options::LoadOptions;
pub use run::Pending;
pub use streaming::Streaming;

use plan::{Card, MULTIPROCESSORS_OF_A_LARGE_CARD, Plan};
use shape::Shape;

use crate::cuda::Program;
use crate::jit::{Job, OLDEST_ARCHITECTURE, local_memory};
use crate::{Device, Error};

/// How a kernel was compiled. Where powers go to the residue engine, the figures are those for a smaller batch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct KernelInfo {
    /// Threads that work on one instance.
    pub lanes: u32,
    /// Threads in a block.
    pub block_size: u32,
    /// Whether its wide products run on the tensor cores.
    pub tensor_cores: bool,
    /// The smallest batch whose powers go to the residue engine. `None` if none do.
    pub residue_batch: Option<usize>,
    /// Why it has these lanes and engines, in words.
    pub reason: String,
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
    fn new(plan: Plan, start: Instant) -> KernelInfo {
        let Shape { lanes, block_size, tensor_tiles, .. } = plan.whole;
        KernelInfo {
            lanes,
            block_size,
            tensor_cores: tensor_tiles > 0,
            residue_batch: plan.staged.map(|staged| staged.fewest_instances),
            reason: plan.reason,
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
    options: LoadOptions,
    /// `None` on the CPU.
    program: Option<Arc<Program>>,
    info: KernelInfo,
}

impl Kernel {
    /// Compiles the kernel, unless a cache has it.
    pub fn load(definition: Definition, device: &Device, options: LoadOptions) -> Result<Kernel, Error> {
        Kernel::load_shared(Arc::new(definition), device, options)
    }

    fn load_shared(definition: Arc<Definition>, device: &Device, options: LoadOptions) -> Result<Kernel, Error> {
        let (start, gpu) = (Instant::now(), device.queue.as_ref().map(|queue| &queue.gpu));
        let (architecture, multiprocessors) = gpu.map_or((0, 0), |gpu| (gpu.architecture, gpu.multiprocessors));
        let card = Card { architecture, multiprocessors };
        let plan = Plan::new(&definition, options, card)?;
        let loaded =
            device.queue.as_ref().map(|queue| assembly::program(&definition, &plan, queue, card)).transpose()?;
        let mut info = KernelInfo::new(plan, start);
        if let Some((Program { whole, .. }, cached)) = &loaded {
            (info.registers, info.spill_bytes) = (Some(whole.module.registers), whole.module.spill_bytes);
            (info.local_bytes, info.cached) = (Some(whole.module.local_bytes), *cached);
        }
        let program = loaded.map(|(program, _)| Arc::new(program));
        Ok(Kernel { definition, device: device.clone(), options, program, info })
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
        let card = Card { architecture: number, multiprocessors: MULTIPROCESSORS_OF_A_LARGE_CARD };
        let plan = Plan::new(&definition, options, card)?;
        let images = assembly::compile_each(&assembly::parts(&definition, &plan, card)?, Job::image)?;
        let (image, cached) = (&images[0].0, images.iter().all(|each| each.1));
        local_memory::check(definition.name, image.local_bytes().unwrap_or(0))?;
        Ok(KernelInfo {
            registers: image.registers(),
            spill_bytes: image.spill_bytes(),
            local_bytes: image.local_bytes(),
            cached,
            ..KernelInfo::new(plan, start)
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
