//! Launches a kernel, and reads its report.

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::result;
use limbfuse_core::error::ArithError;
use smallvec::SmallVec;

use super::memory::PinnedMemory;
use super::{DeviceMemory, Module, Queue, driver_error};
use crate::Error;
use crate::cpu::Fault;
use crate::kernel::{Encode, Shape};

/// Three words that only fall, padded so that what follows is aligned.
const REPORT_BYTES: usize = 32;
const SHARED_ALIGNMENT: usize = 16;
/// The report has 40 bits for an instance.
const MOST_INSTANCES: usize = 1 << 40;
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
        .map_err(driver_error)?;
        Ok(InFlight { queue: self.clone(), slot: Some(slot), _module: module.clone() })
    }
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
            let payload = u32::from(report[1] as u16) | u32::from(report[2] as u16) << 16;
            let error =
                ArithError::decode(u32::from(report[0] as u8), payload).ok_or(Error::InvalidElement("ArithError"))?;
            failure = Some((
                (report[0] >> 24) as usize,
                Fault { error, site: u32::from((report[0] >> 8) as u16), traps: false },
            ));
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
