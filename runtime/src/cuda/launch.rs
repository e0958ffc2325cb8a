//! Launches a kernel, and reads its report.

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::sys::{CUdevice_attribute, CUresult};
use cudarc::driver::{DriverError, result};
use limbfuse_core::error::ArithError;
use limbfuse_core::shared_constants::{
    BATCH_ALIGNMENT, REPORT_CODE_BITS, REPORT_INSTANCE_SHIFT, REPORT_PAYLOAD_BITS, REPORT_SITE_BITS,
};
use smallvec::SmallVec;

use super::memory::PinnedMemory;
use super::{DeviceMemory, Module, Queue, driver_error};
use crate::Error;
use crate::cpu::Fault;
use crate::jit::local_memory;
use crate::kernel::{Encode, Shape};

/// Three words that only fall, padded so that what follows is aligned.
const REPORT_BYTES: usize = 32;
const SHARED_ALIGNMENT: usize = BATCH_ALIGNMENT as usize;
/// As many as the report can name.
const MOST_INSTANCES: usize = 1 << (u64::BITS - REPORT_INSTANCE_SHIFT);
const MOST_BLOCKS: usize = i32::MAX as usize;

pub(crate) enum Operand<'a> {
    Batch(u64),
    Table(u64, usize),
    Shared(&'a dyn Encode, usize),
}

/// What one launch in flight needs to itself. Between launches the report is all ones and the flag is clear.
pub(super) struct LaunchSlot {
    /// The report, then the values that the batch shares.
    scratch: DeviceMemory,
    capacity: usize,
    any_failed: PinnedMemory,
    /// The shared values that `scratch` holds, so that a repeated launch copies nothing.
    uploaded: Vec<u8>,
    encoded: Vec<u8>,
}

impl LaunchSlot {
    fn new(queue: &Queue, shared_bytes: usize) -> Result<LaunchSlot, Error> {
        let capacity = shared_bytes.next_multiple_of(4096);
        let mut scratch = DeviceMemory::allocate(queue, REPORT_BYTES + capacity)?;
        scratch.fill(queue, 0xff, REPORT_BYTES)?;
        let any_failed = PinnedMemory::zeroed(&queue.gpu.context, size_of::<u32>())?;
        Ok(LaunchSlot { scratch, capacity, any_failed, uploaded: Vec::new(), encoded: Vec::new() })
    }
}

pub(crate) struct InFlight {
    queue: Arc<Queue>,
    slot: Option<LaunchSlot>,
    _module: Arc<Module>,
}

impl Queue {
    /// # Safety
    /// The operands are those that the module's kernel takes, and their memory belongs to this queue.
    /// Each batch has `count` elements, and `count` is not 0.
    pub unsafe fn launch(
        self: &Arc<Self>,
        module: &Arc<Module>,
        shape: Shape,
        (first, count): (usize, usize),
        operands: &[Operand<'_>],
    ) -> Result<InFlight, Error> {
        let per_block = (shape.block_size / shape.lanes) as usize;
        let blocks = count.div_ceil(per_block);
        if blocks > MOST_BLOCKS || first + count > MOST_INSTANCES {
            let most = MOST_BLOCKS * per_block;
            return Err(Error::InvalidArgument(format!(
                "{count} instances are too many; one run of this kernel takes {most}"
            )));
        }
        let room = |operand: &Operand<'_>| {
            if let Operand::Shared(_, size) = operand { size.next_multiple_of(SHARED_ALIGNMENT) } else { 0 }
        };
        let shared_bytes: usize = operands.iter().map(room).sum();
        let pooled = self.launch_slots.take(|slot| slot.capacity >= shared_bytes);
        let mut slot = pooled.map_or_else(|| LaunchSlot::new(self, shared_bytes), Ok)?;
        let shared_address = slot.scratch.address + REPORT_BYTES as u64;

        let mut launch: [u64; 4] = [count as u64, first as u64, slot.scratch.address, slot.any_failed.pointer as u64];
        let mut words: SmallVec<[u64; 32]> = SmallVec::new();
        slot.encoded.clear();
        for operand in operands {
            match *operand {
                Operand::Batch(address) => words.push(address),
                Operand::Table(address, len) => words.extend([address, len as u64]),
                Operand::Shared(value, size) => {
                    let offset = slot.encoded.len();
                    slot.encoded.resize(offset + room(operand), 0);
                    value.encode_into(&mut slot.encoded[offset..][..size]);
                    words.push(shared_address + offset as u64);
                }
            }
        }
        let mut pointers: SmallVec<[*mut c_void; 33]> = SmallVec::from_slice(&[launch.as_mut_ptr().cast()]);
        pointers.extend(words.iter_mut().map(|word| std::ptr::from_mut(word).cast()));

        self.gpu.context.bind_to_thread().map_err(driver_error)?;
        let stream = self.stream.cu_stream();
        if shared_bytes > 0 && slot.encoded != slot.uploaded {
            // SAFETY: the scratch has room, and the driver has read pageable memory by the time that it returns.
            unsafe { result::memcpy_htod_async(shared_address, &slot.encoded, stream) }.map_err(driver_error)?;
            std::mem::swap(&mut slot.encoded, &mut slot.uploaded);
        }
        // SAFETY: the caller vouches for the operands, and `InFlight` keeps the slot and the module until the end.
        unsafe {
            result::launch_kernel(
                module.function,
                (blocks as u32, 1, 1),
                (shape.block_size, 1, 1),
                0,
                stream,
                &mut pointers,
            )
        }
        .map_err(|error| self.launch_error(error, module.local_bytes))?;
        Ok(InFlight { queue: self.clone(), slot: Some(slot), _module: module.clone() })
    }

    /// A launch reserves local memory for every thread that the card can hold at once, whatever the batch.
    fn launch_error(&self, error: DriverError, local_bytes: u32) -> Error {
        if error.0 != CUresult::CUDA_ERROR_OUT_OF_MEMORY || local_bytes == 0 {
            return driver_error(error);
        }
        let count = |attribute: CUdevice_attribute| self.gpu.context.attribute(attribute).map(|count| count as u64);
        let (Ok(multiprocessors), Ok(threads_each)) = (
            count(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
            count(CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        ) else {
            return driver_error(error);
        };
        let threads: u64 = multiprocessors * threads_each;
        Error::Driver(format!(
            "{:?}: the kernel needs {local_bytes} bytes of local memory a thread, and the card has no room for that \
             on all of its {threads} threads, which is {} MiB for any batch. {}",
            error.0,
            (threads * u64::from(local_bytes)).div_ceil(1 << 20),
            local_memory::ADVICE
        ))
    }
}

/// The lowest failing instance, and its fault.
fn decode_report([first, low, high]: [u64; 3]) -> Result<(usize, Fault), Error> {
    let field = |word: u64, bits: u32| (word % (1 << bits)) as u32;
    let payload: u32 = field(low, REPORT_PAYLOAD_BITS) | field(high, REPORT_PAYLOAD_BITS) << REPORT_PAYLOAD_BITS;
    let error: ArithError =
        ArithError::decode(field(first, REPORT_CODE_BITS), payload).ok_or(Error::InvalidElement("ArithError"))?;
    let site: u32 = field(first >> REPORT_CODE_BITS, REPORT_SITE_BITS);
    Ok(((first >> REPORT_INSTANCE_SHIFT) as usize, Fault { error, site, traps: false }))
}

impl InFlight {
    /// Waits, and gives the lowest failing instance.
    pub fn finish(&mut self) -> Result<Option<(usize, Fault)>, Error> {
        let Some(mut slot) = self.slot.take() else { return Ok(None) };
        self.queue.wait()?;
        let mut failure = None;
        if slot.any_failed.bytes()[0] != 0 {
            let mut report: [u64; 3] = [0; 3];
            // SAFETY: the scratch starts with the report, and the wait ends the copy before `report` is read.
            let copy =
                unsafe { result::memcpy_dtoh_async(&mut report, slot.scratch.address, self.queue.stream.cu_stream()) };
            self.queue.wait().and(copy.map_err(driver_error))?;
            slot.scratch.fill(&self.queue, 0xff, REPORT_BYTES)?;
            slot.any_failed.bytes().fill(0);
            failure = Some(decode_report(report)?);
        }
        self.queue.launch_slots.give_back(slot);
        Ok(failure)
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        self.finish().ok();
    }
}
