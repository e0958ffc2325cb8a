//! Opens a GPU. cudarc panics on a missing library or symbol, so both are ruled out first.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use cudarc::driver::sys::{self, CUdevice_attribute, CUresult};
use cudarc::driver::{CudaContext, CudaStream, result};

use super::launch::LaunchSlot;
use super::module::Modules;
use super::pool::Pool;
use super::transfer::CopySlot;
use super::{DeviceMemory, driver_error};
use crate::jit::OLDEST_ARCHITECTURE;
use crate::{Error, residue};

const OLDEST_DRIVER: i32 = 12000;

/// What the streams of one context share.
pub(crate) struct Gpu {
    pub context: Arc<CudaContext>,
    pub name: String,
    pub architecture: u32,
    pub multiprocessors: usize,
    pub(super) modules: Modules,
    /// The residue engine's, by its groups.
    tables: Mutex<BTreeMap<usize, Arc<DeviceMemory>>>,
    pub(super) copy_slots: Pool<CopySlot>,
}

/// A stream on a GPU.
pub(crate) struct Queue {
    pub gpu: Arc<Gpu>,
    pub stream: Arc<CudaStream>,
    pub(super) launch_slots: Pool<LaunchSlot>,
    /// What the last run in stages needed, kept for the next until an allocation lacks room.
    pub(super) scratch: Mutex<Option<DeviceMemory>>,
}

fn count_gpus() -> Result<usize, Error> {
    // SAFETY: this only tries to open the driver's library.
    if !unsafe { sys::is_culib_present() } {
        return Err(Error::NoGpu("there is no NVIDIA driver: libcuda is not on the loader's path".to_owned()));
    }
    let mut version = 0;
    // SAFETY: every driver has this function, and it needs no set-up.
    let status = unsafe { sys::cuDriverGetVersion(&mut version) };
    if status == CUresult::CUDA_SUCCESS && version < OLDEST_DRIVER {
        let (major, minor) = (version / 1000, version % 1000 / 10);
        return Err(Error::Unsupported(format!(
            "the NVIDIA driver is for CUDA {major}.{minor}; limbfuse needs 12.0 or later"
        )));
    }
    match result::init().and_then(|()| result::device::get_count()) {
        Ok(count) if count > 0 => Ok(count as usize),
        Err(error) if ![CUresult::CUDA_ERROR_NO_DEVICE, CUresult::CUDA_ERROR_STUB_LIBRARY].contains(&error.0) => {
            Err(driver_error(error))
        }
        _ => Err(Error::NoGpu("the NVIDIA driver finds no GPU".to_owned())),
    }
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
        // SAFETY: every buffer is allocated, used and freed in the order of one stream.
        unsafe { context.disable_event_tracking() };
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
        let attribute = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
        let multiprocessors = context.attribute(attribute).map_err(driver_error)? as usize;
        let (modules, tables, copy_slots) = Default::default();
        let gpu = Gpu { context, name, architecture, multiprocessors, modules, tables, copy_slots };
        Ok(Queue::on(Arc::new(gpu), stream))
    }

    pub fn sibling(&self) -> Result<Arc<Queue>, Error> {
        Ok(Queue::on(self.gpu.clone(), self.gpu.context.new_stream().map_err(driver_error)?))
    }

    fn on(gpu: Arc<Gpu>, stream: Arc<CudaStream>) -> Arc<Queue> {
        Arc::new(Queue { gpu, stream, launch_slots: Pool::default(), scratch: Mutex::default() })
    }

    /// Every queue of the GPU may read them: the upload has ended, and they live as long as the GPU.
    pub fn residue_tables(&self, groups: usize) -> Result<Arc<DeviceMemory>, Error> {
        let known = || self.gpu.tables.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(tables) = known().get(&groups) {
            return Ok(tables.clone());
        }
        // Without the lock: while the upload waits for its threads, this one may be given another load to do.
        let words: Vec<u32> = residue::tables(groups);
        let mut memory = DeviceMemory::allocate(self, size_of_val(&words[..]))?;
        self.upload(&mut memory, &words)?;
        Ok(known().entry(groups).or_insert(Arc::new(memory)).clone())
    }

    pub fn wait(&self) -> Result<(), Error> {
        self.stream.synchronize().map_err(driver_error)
    }
}
