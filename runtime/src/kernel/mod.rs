//! A loaded kernel without its types. Each generated kernel struct wraps one.

mod arguments;
mod assembly;
mod combining;
mod definition;
mod filtering;
mod gathering;
mod launches;
mod loading;
mod options;
mod pending;
mod plan;
mod run;
mod shape;
mod sorting;
mod sources;
mod streaming;
mod tuning;

use std::sync::Arc;
use std::time::{Duration, Instant};

pub use arguments::{Argument, Role, host_output};
pub use definition::{Combiner, Definition, Loadable, Requirement, Stages, Task, TypeArgument};
pub(crate) use loading::driver_ahead;
pub use options::LoadOptions;
pub use pending::Pending;
pub use sorting::SortKey;
pub use sources::{Source, SourceMut};
pub use streaming::Streaming;

use plan::Plan;
use shape::Shape;

use crate::Device;
use crate::cuda::Program;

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
    /// Whether the kernel came from memory, the disk or a bundle, with no compilation.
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
