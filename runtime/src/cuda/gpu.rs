//! Opens a GPU.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock, Weak};

use cudarc::driver::sys::{CUdevice_attribute as Attribute, CUstream};
use cudarc::driver::{CudaContext, CudaStream};

use super::launch::LaunchSlot;
use super::module::Modules;
use super::pool::Pool;
use super::sorter::Sorter;
use super::transfer::CopySlot;
use super::{DeviceMemory, count_gpus, driver_error, driver_version};
use crate::card::{Card, OLDEST_ARCHITECTURE};
use crate::jit::{Bundled, DriverVersion};
use crate::types::encode_all;
use crate::{Error, residue};

/// What the streams of one context share.
pub(crate) struct Gpu {
    pub context: Arc<CudaContext>,
    pub name: String,
    pub card: Card,
    pub driver: DriverVersion,
    /// Whether it ends a launch that runs for a few seconds.
    pub has_watchdog: bool,
    pub bundled: RwLock<Bundled>,
    pub(super) modules: Modules,
    /// The residue engine's, by its groups.
    tables: Mutex<BTreeMap<usize, Arc<DeviceMemory>>>,
    pub(super) copy_slots: Pool<CopySlot>,
    pub(super) sorter: OnceLock<Sorter>,
}

/// A stream on a GPU.
pub(crate) struct Queue {
    pub gpu: Arc<Gpu>,
    pub stream: Arc<CudaStream>,
    pub(super) launch_slots: Pool<LaunchSlot>,
    /// What the last run in stages needed, kept for the next until an allocation lacks room.
    pub(super) scratch: Mutex<Option<DeviceMemory>>,
    /// The same for a [`Scratch`](crate::scratch::Scratch).
    pub kept_scratch: Mutex<Option<DeviceMemory>>,
}

impl Queue {
    /// The GPU's common queue, so that buffers from two calls mix.
    pub fn open(ordinal: usize) -> Result<Arc<Queue>, Error> {
        static OPEN: Mutex<BTreeMap<usize, Weak<Queue>>> = Mutex::new(BTreeMap::new());
        let mut known = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(queue) = known.get(&ordinal).and_then(Weak::upgrade) {
            return Ok(queue);
        }
        let count = count_gpus()?;
        if ordinal >= count {
            return Err(Error::NoGpu(format!("there is no cuda:{ordinal}; the last GPU is cuda:{}", count - 1)));
        }
        let context = CudaContext::new(ordinal).map_err(driver_error)?;
        let queue = Queue::adopt(context.new_stream().map_err(driver_error)?)?;
        known.insert(ordinal, Arc::downgrade(&queue));
        Ok(queue)
    }

    pub fn adopt(stream: Arc<CudaStream>) -> Result<Arc<Queue>, Error> {
        count_gpus()?;
        let context = stream.context().clone();
        let name = context.name().map_err(driver_error)?;
        let (major, minor) = context.compute_capability().map_err(driver_error)?;
        let architecture = (10 * major + minor) as u32;
        if architecture < OLDEST_ARCHITECTURE {
            return Err(Error::Unsupported(format!(
                "{name} is sm_{architecture}; limbfuse needs sm_{OLDEST_ARCHITECTURE} or later"
            )));
        }
        let ask = |attribute: Attribute| context.attribute(attribute).map(|value| value as usize).map_err(driver_error);
        let multiprocessors: usize = ask(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        let shared_bytes: usize = ask(Attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR)?;
        let card = Card { architecture, shared_bytes, multiprocessors, sized_for: multiprocessors };
        let has_watchdog: bool = ask(Attribute::CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)? != 0;
        // That handle means another stream on each thread, but a device is shared between threads.
        let stream = if stream == context.per_thread_stream() { context.default_stream() } else { stream };
        let (driver, (bundled, modules, tables, copy_slots, sorter)) = (driver_version()?, Default::default());
        let gpu = Gpu { context, name, card, driver, has_watchdog, bundled, modules, tables, copy_slots, sorter };
        Ok(Queue::on(Arc::new(gpu), stream))
    }

    pub fn sibling(&self) -> Result<Arc<Queue>, Error> {
        Ok(Queue::on(self.gpu.clone(), self.gpu.context.new_stream().map_err(driver_error)?))
    }

    fn on(gpu: Arc<Gpu>, stream: Arc<CudaStream>) -> Arc<Queue> {
        Arc::new(Queue {
            gpu,
            stream,
            launch_slots: Pool::default(),
            scratch: Mutex::default(),
            kept_scratch: Mutex::default(),
        })
    }

    /// Every queue of the GPU may read them: the upload has ended, and they live as long as the GPU.
    pub fn residue_tables(&self, groups: usize) -> Result<Arc<DeviceMemory>, Error> {
        let known = || self.gpu.tables.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(tables) = known().get(&groups) {
            return Ok(tables.clone());
        }
        // Without the lock: while the upload waits for its threads, this one may be given another load to do.
        let words: Vec<u32> = residue::tables(groups);
        let memory = DeviceMemory::allocate(self, size_of_val(&words[..]))?;
        // SAFETY: the memory is new, and has room for them.
        unsafe { self.upload(memory.address, &words, size_of::<u32>(), encode_all) }?;
        Ok(known().entry(groups).or_insert(Arc::new(memory)).clone())
    }

    /// Its stream, for a call of the driver on this thread.
    pub fn bound_stream(&self) -> Result<CUstream, Error> {
        self.gpu.context.bind_to_thread().map(|()| self.stream.cu_stream()).map_err(driver_error)
    }

    pub fn wait(&self) -> Result<(), Error> {
        self.stream.synchronize().map_err(driver_error)
    }
}
