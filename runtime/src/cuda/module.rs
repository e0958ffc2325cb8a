//! Loaded modules, and their cache in memory.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError, RwLockReadGuard};

use cudarc::driver::sys::{self, CUfunction_attribute};
use cudarc::driver::{CudaContext, result};

use super::{Gpu, driver_error};
use crate::Error;
use crate::jit::{Bundled, Image, Job, local_memory};

pub(crate) struct Module {
    context: Arc<CudaContext>,
    handle: sys::CUmodule,
    pub(super) function: sys::CUfunction,
    /// What each launch gives it, beside what it declares.
    pub(super) shared_bytes: u32,
    pub registers: u32,
    pub local_bytes: u32,
    pub spill_bytes: Option<u32>,
}

// SAFETY: the driver's handles may be used from any thread that has their context current.
unsafe impl Send for Module {}
// SAFETY: as above; nothing here changes after loading.
unsafe impl Sync for Module {}

/// Each entry has its own lock, so threads that want one kernel wait for one compilation, and others do not wait.
pub(super) type Modules = Mutex<HashMap<blake3::Hash, Arc<Mutex<Option<Arc<Module>>>>>>;

impl Gpu {
    /// The module, and whether it was in either cache.
    pub fn module(&self, job: &Job) -> Result<(Arc<Module>, bool), Error> {
        let entry = self.modules.lock().unwrap_or_else(PoisonError::into_inner).entry(job.key).or_default().clone();
        let mut entry = entry.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(module) = &*entry {
            tracing::trace!(kernel = job.name, "found in memory");
            return Ok((module.clone(), true));
        }
        let (image, cached) = self.image(job)?;
        let module: Module = Module::load(&self.context, &image, job.needs.shared_bytes)?;
        local_memory::check(job.name, module.local_bytes)?;
        Ok((entry.insert(Arc::new(module)).clone(), cached))
    }

    fn bundled(&self) -> RwLockReadGuard<'_, Bundled> {
        self.bundled.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// From a bundle, or else from the disk or NVRTC, and whether that took no compilation.
    fn image(&self, job: &Job) -> Result<(Arc<Image>, bool), Error> {
        if let Some(image) = self.bundled().find(job, self.driver) {
            return Ok((image, true));
        }
        let refusal: Option<String> = self.bundled().why_missing(job, self.driver);
        refusal.iter().for_each(|reason| tracing::warn!(kernel = job.name, "{reason}"));
        match (job.image(Some(self.driver)), refusal) {
            (Err(Error::Nvrtc(missing)), Some(reason)) => {
                Err(Error::Nvrtc(format!("{reason}. To compile it here: {missing}")))
            }
            (compiled, _) => compiled.map(|(image, cached)| (Arc::new(image), cached)),
        }
    }

    /// Whether it has been compiled before.
    pub fn has_ready(&self, job: &Job) -> bool {
        let entry = self.modules.lock().unwrap_or_else(PoisonError::into_inner).get(&job.key).cloned();
        entry.is_some_and(|entry| entry.try_lock().is_ok_and(|module| module.is_some()))
            || self.bundled().has(job)
            || job.is_on_disk(self.driver)
    }
}

impl Module {
    pub(super) fn resident_blocks(&self, block_size: u32) -> Result<usize, Error> {
        self.context.bind_to_thread().map_err(driver_error)?;
        // SAFETY: the function lives as long as its module.
        let blocks = unsafe {
            result::occupancy::max_active_block_per_multiprocessor(
                self.function,
                block_size as i32,
                self.shared_bytes as usize,
            )
        };
        Ok(blocks.map_err(driver_error)?.max(1) as usize)
    }

    fn load(context: &Arc<CudaContext>, image: &Image, shared_bytes: u32) -> Result<Module, Error> {
        context.bind_to_thread().map_err(driver_error)?;
        // SAFETY: the image is whole, from NVRTC or past a checksum, and each handle is used while it lives.
        unsafe {
            let handle = result::module::load_data(image.bytes.as_ptr().cast()).map_err(driver_error)?;
            let (function, spill_bytes) = (std::ptr::null_mut(), image.spill_bytes());
            let mut module = Module {
                context: context.clone(),
                handle,
                function,
                shared_bytes,
                registers: 0,
                local_bytes: 0,
                spill_bytes,
            };
            module.function = result::module::get_function(handle, c"limbfuse_kernel".into()).map_err(driver_error)?;
            let function: sys::CUfunction = module.function;
            let attribute = |which: CUfunction_attribute| {
                result::function::get_function_attribute(function, which).map_err(driver_error)
            };
            module.registers = attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_NUM_REGS)? as u32;
            module.local_bytes = attribute(CUfunction_attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)? as u32;
            if shared_bytes > 0 {
                let most = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
                result::function::set_function_attribute(function, most, shared_bytes as i32).map_err(driver_error)?;
            }
            Ok(module)
        }
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: a launch in flight keeps its module alive. A failure means that CUDA is lost.
        self.context.bind_to_thread().and_then(|()| unsafe { result::module::unload(self.handle) }).ok();
    }
}
