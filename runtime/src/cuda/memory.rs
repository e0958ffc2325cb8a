//! Device memory and pinned host memory.

use std::sync::{Arc, Mutex};

use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{CudaContext, CudaSlice, CudaStream, DevicePtr, DevicePtrMut, DriverError, result};

use super::{Queue, driver_error};
use crate::types::wipes;
use crate::{Error, Refused};

/// Kernels use 16-byte accesses.
const ALIGNMENT: u64 = 16;

fn allocation_error(error: DriverError, bytes: usize) -> Error {
    if error.0 == CUresult::CUDA_ERROR_OUT_OF_MEMORY {
        Error::OutOfMemory { bytes: bytes as u128 }
    } else {
        driver_error(error)
    }
}

/// What comes before cudarc frees a slice, which it does in whatever context the thread has.
struct BeforeFreeing {
    stream: Arc<CudaStream>,
    /// The address and the size of the slice. `None` once cudarc has it.
    owned: Option<(u64, usize)>,
}

impl BeforeFreeing {
    fn wipe(&self) {
        let context: &CudaContext = self.stream.context();
        context.record_err(context.bind_to_thread());
        if let Some((address, bytes)) = self.owned.filter(|_| wipes()) {
            // SAFETY: the slice is alive, and every use of it is earlier on this stream. A failure means that CUDA is lost.
            unsafe { result::memset_d8_async(address, 0, bytes, self.stream.cu_stream()) }.ok();
        }
    }
}

impl Drop for BeforeFreeing {
    fn drop(&mut self) {
        self.wipe();
    }
}

/// Freed in the order of its queue's stream.
pub(crate) struct DeviceMemory {
    /// Fields drop in order.
    guard: BeforeFreeing,
    slice: CudaSlice<u8>,
    pub address: u64,
}

impl DeviceMemory {
    /// Its bytes are unspecified, but the host reads them only as plain data or through a check.
    pub fn allocate(queue: &Queue, bytes: usize) -> Result<DeviceMemory, Error> {
        // SAFETY: any bytes are valid `u8`s.
        let attempt = || unsafe { queue.stream.alloc::<u8>(bytes.max(1)) };
        // The scratch of earlier runs gives way. A run that is using it holds the lock.
        let frees =
            |kept: &Mutex<Option<DeviceMemory>>| kept.try_lock().is_ok_and(|mut scratch| scratch.take().is_some());
        let frees_scratch = || frees(&queue.scratch) | frees(&queue.kept_scratch);
        let slice = attempt().or_else(|error| {
            if frees_scratch() { queue.stream.synchronize().and_then(|()| attempt()) } else { Err(error) }
        });
        let slice = slice.map_err(|error| allocation_error(error, bytes))?;
        let address = slice.device_ptr(&queue.stream).0;
        Ok(DeviceMemory::owning(queue, slice, address))
    }

    fn owning(queue: &Queue, slice: CudaSlice<u8>, address: u64) -> DeviceMemory {
        let guard = BeforeFreeing { stream: queue.stream.clone(), owned: Some((address, slice.len())) };
        DeviceMemory { guard, slice, address }
    }

    /// Queues its clearing, if it may have held a secret.
    pub fn wipe(&mut self) {
        self.guard.wipe();
    }

    pub fn len(&self) -> usize {
        self.slice.len()
    }

    pub fn fill(&mut self, queue: &Queue, byte: u8, bytes: usize) -> Result<(), Error> {
        queue.gpu.context.bind_to_thread().map_err(driver_error)?;
        // SAFETY: the range lies inside this allocation, which belongs to the queue.
        unsafe { result::memset_d8_async(self.address, byte, bytes.min(self.slice.len()), queue.stream.cu_stream()) }
            .map_err(driver_error)
    }

    pub fn adopt<S>(queue: &Queue, mut slice: CudaSlice<S>) -> Result<DeviceMemory, Refused<CudaSlice<S>>> {
        if slice.context().cu_ctx() != queue.gpu.context.cu_ctx() {
            return Err(Refused::by(Error::WrongDevice { argument: "slice" }, slice));
        }
        // As for a write, so that the queue waits for what any stream still does with it.
        let (bytes, address) = (slice.num_bytes(), slice.device_ptr_mut(&queue.stream).0);
        if !address.is_multiple_of(ALIGNMENT) {
            return Err(Refused::new(format!("a slice must start at a multiple of {ALIGNMENT} bytes"), slice));
        }
        if let Err(error) = slice.stream().synchronize() {
            return Err(Refused::by(driver_error(error), slice));
        }
        // SAFETY: the allocation has this size, its work has ended, and `leak` gives up its ownership.
        let slice: CudaSlice<u8> = unsafe { queue.stream.upgrade_device_ptr(slice.leak(), bytes) };
        Ok(DeviceMemory::owning(queue, slice, address))
    }

    /// The first `len` values of type `S`.
    pub fn release<S: bytemuck::Pod>(mut self, queue: &Queue, len: usize) -> CudaSlice<S> {
        self.guard.owned = None;
        let len = len.min(self.slice.len() / size_of::<S>());
        // SAFETY: the allocation holds `len` values, for which any bytes are valid, and `leak` gives up its ownership.
        unsafe { queue.stream.upgrade_device_ptr(self.slice.leak(), len) }
    }
}

/// Cached, not write-combined, since the CPU reads it too. A kernel can write to it at the same address.
pub(super) struct PinnedMemory {
    context: Arc<CudaContext>,
    pub pointer: *mut u8,
    pub size: usize,
}

// SAFETY: the memory has one owner and is tied to no thread.
unsafe impl Send for PinnedMemory {}

impl PinnedMemory {
    pub fn zeroed(context: &Arc<CudaContext>, size: usize) -> Result<PinnedMemory, Error> {
        context.bind_to_thread().map_err(driver_error)?;
        // SAFETY: a context is current, and all `size` bytes are written before any is read.
        unsafe {
            let allocated = result::malloc_host(size, sys::CU_MEMHOSTALLOC_DEVICEMAP);
            let pointer: *mut u8 = allocated.map_err(|error| allocation_error(error, size))?.cast();
            pointer.write_bytes(0, size);
            Ok(PinnedMemory { context: context.clone(), pointer, size })
        }
    }

    /// Callers wait for the GPU's work on this memory before they come here.
    pub fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: the allocation is live, initialised, and borrowed uniquely.
        unsafe { std::slice::from_raw_parts_mut(self.pointer, self.size) }
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        // SAFETY: the pointer came from `malloc_host`. A failure means that CUDA is lost, and the memory with it.
        self.context.bind_to_thread().and_then(|()| unsafe { result::free_host(self.pointer.cast()) }).ok();
    }
}
