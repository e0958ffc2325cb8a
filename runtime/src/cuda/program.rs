//! The launches that make up a loaded kernel.

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::sys::{CUdevice_attribute, CUresult};
use cudarc::driver::{DriverError, result};

use super::{DeviceMemory, Module, Queue, driver_error};
use crate::Error;
use crate::jit::local_memory;

/// One compiled function, and its blocks.
pub(crate) struct Launcher {
    pub module: Arc<Module>,
    pub block_size: u32,
    /// The instances, jobs or teams that a block has in hand.
    pub per_block: usize,
    /// A function that works off a queue needs no more than fill the card.
    pub most_blocks: usize,
    /// How many of its blocks a multiprocessor holds at once.
    pub resident_blocks: usize,
}

impl Launcher {
    pub fn new(module: Arc<Module>, block_size: u32, per_block: usize, most_blocks: usize) -> Result<Launcher, Error> {
        Ok(Launcher {
            resident_blocks: module.resident_blocks(block_size)?,
            module,
            block_size,
            per_block,
            most_blocks,
        })
    }
}

pub(crate) struct Program {
    /// Does everything in one launch.
    pub whole: Launcher,
    pub staged: Option<Staged>,
    /// For the passes of a kernel that combines, unless its body is fused and `whole` does those.
    pub combining: Option<Launcher>,
    /// The instances in a team of such a pass, and the values that each folds at a time.
    pub tile: (usize, usize),
    /// Whether it has a loop or a power.
    pub runs_long: bool,
}

/// The same kernel, split at its powers.
pub(crate) struct Staged {
    /// Runs each instance up to its next power.
    pub stage: Launcher,
    /// By the numbers that the kernel gives them. `None` where the powers stay in the stage.
    pub queues: Vec<Option<PowerQueue>>,
    /// `None` where a loop decides how often an instance pauses.
    pub most_pauses: Option<u32>,
    /// What each instance has, for the operands of its power and for its saved locals.
    pub frame_bytes: usize,
    /// A smaller batch runs whole.
    pub fewest_instances: usize,
    /// A wave of instances fills the engine best if it is a multiple of this.
    pub wave_multiple: usize,
    /// Whether its scratch must be wiped.
    pub has_secrets: bool,
}

/// The jobs that the residue engine has in hand at once, and the fewest for which a last round of it pays.
#[derive(Clone, Copy)]
pub(crate) struct Round {
    pub jobs: usize,
    /// `None` where not even a full round does.
    pub fewest: Option<usize>,
}

/// The powers of one width, and what computes them.
pub(crate) struct PowerQueue {
    /// In order.
    pub kernels: Vec<Launcher>,
    pub limbs: usize,
    pub exponent_limbs: usize,
    /// For one modulus, and for own moduli.
    pub rounds: [Round; 2],
    pub widest_window: u32,
    /// If so, it builds its own tables in the scratch.
    pub is_secret: bool,
    pub groups: usize,
    pub tables: Arc<DeviceMemory>,
}

impl Queue {
    /// Launches blocks for `count` instances or jobs.
    ///
    /// # Safety
    /// These are the function's parameters. Their memory belongs to this queue, and outlives the launch, as does the module.
    pub(super) unsafe fn start(
        &self,
        launcher: &Launcher,
        count: usize,
        parameters: &mut [*mut c_void],
    ) -> Result<(), Error> {
        let (module, stream) = (&launcher.module, self.stream.cu_stream());
        let blocks: usize = count.div_ceil(launcher.per_block).min(launcher.most_blocks);
        let (grid, block) = ((blocks as u32, 1, 1), (launcher.block_size, 1, 1));
        // SAFETY: the caller's promise.
        unsafe { result::launch_kernel(module.function, grid, block, module.shared_bytes, stream, parameters) }
            .map_err(|error| self.launch_error(error, module.local_bytes))
    }

    /// A launch reserves local memory for every thread that the card can hold at once, whatever the batch.
    fn launch_error(&self, error: DriverError, local_bytes: u32) -> Error {
        if error.0 != CUresult::CUDA_ERROR_OUT_OF_MEMORY || local_bytes == 0 {
            return driver_error(error);
        }
        let attribute = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR;
        let Ok(threads_each) = self.gpu.context.attribute(attribute) else { return driver_error(error) };
        let threads: u64 = self.gpu.card.multiprocessors as u64 * threads_each as u64;
        Error::Driver(format!(
            "{:?}: the kernel needs {local_bytes} bytes of local memory a thread, and the card has no room for that \
             on all of its {threads} threads, which is {} MiB for any batch. {}",
            error.0,
            (threads * u64::from(local_bytes)).div_ceil(1 << 20),
            local_memory::ADVICE
        ))
    }
}
