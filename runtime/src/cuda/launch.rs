//! Launches a kernel, and reads its report.

use std::ffi::c_void;
use std::sync::Arc;

use cudarc::driver::result;
use limbfuse_core::error::ArithError;
use limbfuse_core::shared_constants::{
    BATCH_ALIGNMENT, LOG_BYTES, LOG_HEAD_BYTES, REPORT_CODE_BITS, REPORT_INSTANCE_SHIFT, REPORT_PAYLOAD_BITS,
    REPORT_SITE_BITS,
};
use smallvec::SmallVec;

use super::memory::PinnedMemory;
use super::{DeviceMemory, Program, Queue, driver_error};
use crate::Error;
use crate::fault::{Extent, Fault};
use crate::host_memory::{reserve_more, zeroed_vec};
use crate::log::{Log, Stream, Text};
use crate::operands::{Operand, Output, Pass};
use crate::types::{wipe, wipes};

/// Four words that only fall.
const REPORT_BYTES: usize = 32;
const SHARED_ALIGNMENT: usize = BATCH_ALIGNMENT as usize;
const MOST_BLOCKS: usize = i32::MAX as usize;

/// What a kernel takes.
#[derive(Clone)]
pub(super) struct Parameters {
    /// `Launch` of `kernel.cuh`: the count, the first instance, the report, the flag, the batch's size and the log.
    launch: [u64; 6],
    /// Each with what it grows by from one instance to the next.
    words: SmallVec<[(u64, usize); 32]>,
}

impl Parameters {
    pub fn count(&self) -> usize {
        self.launch[0] as usize
    }

    /// Those for `count` of these instances, from `first`.
    pub fn part(&self, first: usize, count: usize) -> Parameters {
        let mut part: Parameters = self.clone();
        (part.launch[0], part.launch[1]) = (count as u64, self.launch[1] + first as u64);
        part.words.iter_mut().for_each(|(word, stride)| *word += (first * *stride) as u64);
        part
    }

    pub fn pointers(&mut self) -> SmallVec<[*mut c_void; 34]> {
        let words = self.words.iter_mut().map(|(word, _)| std::ptr::from_mut(word).cast());
        std::iter::once(self.launch.as_mut_ptr().cast()).chain(words).collect()
    }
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
    /// Of the shared values in `scratch`, if they are to be wiped.
    secret_bytes: usize,
}

impl LaunchSlot {
    fn new(queue: &Queue, shared_bytes: usize) -> Result<LaunchSlot, Error> {
        let capacity = shared_bytes.next_multiple_of(4096);
        let mut scratch = DeviceMemory::allocate(queue, REPORT_BYTES + capacity)?;
        scratch.fill(queue, 0xff, REPORT_BYTES)?;
        let any_failed = PinnedMemory::zeroed(&queue.gpu.context, size_of::<u32>())?;
        Ok(LaunchSlot { scratch, capacity, any_failed, uploaded: Vec::new(), encoded: Vec::new(), secret_bytes: 0 })
    }
}

/// The launches of one run.
pub(crate) struct InFlight {
    queue: Arc<Queue>,
    slot: Option<LaunchSlot>,
    log: Option<DeviceMemory>,
    program: Arc<Program>,
    parameters: Parameters,
}

impl Queue {
    /// Launches nothing yet.
    pub fn prepare(
        self: &Arc<Self>,
        program: &Arc<Program>,
        Extent { first, count, total }: Extent,
        operands: &[Operand<'_>],
        has_log: bool,
    ) -> Result<InFlight, Error> {
        let room = |operand: &Operand<'_>| {
            if let Operand::Shared(_, size) = operand { size.next_multiple_of(SHARED_ALIGNMENT) } else { 0 }
        };
        let shared_bytes: usize = operands.iter().map(room).sum();
        let pooled = self.launch_slots.take(|slot| slot.capacity >= shared_bytes);
        let mut slot = pooled.map_or_else(|| LaunchSlot::new(self, shared_bytes), Ok)?;
        let shared_address = slot.scratch.address + REPORT_BYTES as u64;

        let mut log: Option<DeviceMemory> =
            has_log.then(|| DeviceMemory::allocate(self, LOG_BYTES as usize)).transpose()?;
        log.as_mut().map(|log| log.fill(self, 0, LOG_HEAD_BYTES as usize)).transpose()?;
        let (flag, log_address) = (slot.any_failed.pointer as u64, log.as_ref().map_or(0, |log| log.address));
        let launch: [u64; 6] = [count as u64, first as u64, slot.scratch.address, flag, total as u64, log_address];
        let mut parameters = Parameters { launch, words: SmallVec::new() };
        slot.encoded.clear();
        reserve_more(&mut slot.encoded, shared_bytes)?;
        for operand in operands {
            match *operand {
                Operand::Batch(address, size) => parameters.words.push((address, size)),
                Operand::Table(address, len, _) => parameters.words.extend([(address, 0), (len as u64, 0)]),
                Operand::Shared(value, size) => {
                    let offset = slot.encoded.len();
                    slot.encoded.resize(offset + room(operand), 0);
                    value.encode_into(&mut slot.encoded[offset..][..size]);
                    parameters.words.push((shared_address + offset as u64, 0));
                }
            }
        }

        let stream = self.bound_stream()?;
        // To compare a secret with the one before would take a time that follows both.
        let may_be_secret: bool = shared_bytes > 0 && wipes();
        if may_be_secret || shared_bytes > 0 && slot.encoded != slot.uploaded {
            // SAFETY: the scratch has room, and the driver has read pageable memory by the time that it returns.
            let copy = unsafe { result::memcpy_htod_async(shared_address, &slot.encoded, stream) };
            if may_be_secret {
                wipe(&mut slot.encoded);
                slot.encoded.clear();
            }
            copy.map_err(driver_error)?;
            std::mem::swap(&mut slot.encoded, &mut slot.uploaded);
        }
        slot.secret_bytes = if may_be_secret { shared_bytes } else { 0 };
        Ok(InFlight { queue: self.clone(), slot: Some(slot), log, program: program.clone(), parameters })
    }

    /// # Safety
    /// As for `InFlight::map`, whose parameters these are.
    pub(super) unsafe fn launch_at_once(&self, program: &Program, mut parameters: Parameters) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe {
            match &program.staged {
                Some(staged) if self.launch_in_stages(staged, &parameters)? => Ok(()),
                _ => self.start(&program.whole, parameters.count(), &mut parameters.pointers()),
            }
        }
    }
}

/// The lowest failing instance, and its fault.
fn decode_report([first, low, high, calls]: [u64; 4]) -> Result<(usize, Fault), Error> {
    let field = |word: u64, bits: u32| (word % (1 << bits)) as u32;
    let payload: u32 = field(low, REPORT_PAYLOAD_BITS) | field(high, REPORT_PAYLOAD_BITS) << REPORT_PAYLOAD_BITS;
    let error: ArithError =
        ArithError::decode(field(first, REPORT_CODE_BITS), payload).ok_or(Error::InvalidElement("ArithError"))?;
    let site: u32 = field(first >> REPORT_CODE_BITS, REPORT_SITE_BITS);
    Ok((
        (first >> REPORT_INSTANCE_SHIFT) as usize,
        Fault { error, site, path: field(calls, REPORT_PAYLOAD_BITS), traps: false },
    ))
}

/// If a launch is refused, dropping this waits for the earlier ones.
impl InFlight {
    /// Launches the body for `count` instances, from position `first`.
    ///
    /// # Safety
    /// The operands and the outputs are those that the program's kernel takes, and their memory belongs to this queue.
    /// Each batch has these instances, and `count` is not 0.
    pub unsafe fn map(&mut self, first: usize, count: usize, outputs: &[Output]) -> Result<(), Error> {
        let (queue, program, mut part) = (&self.queue, &self.program, self.parameters.part(first, count));
        if count > MOST_BLOCKS * program.whole.per_block {
            let most: usize = MOST_BLOCKS * program.whole.per_block;
            return Err(Error::InvalidArgument(format!(
                "{count} instances are too many; one run of this kernel takes {most}"
            )));
        }
        part.words.extend_from_slice(outputs);
        // SAFETY: the caller's promise, and this value keeps the slot and the program until the end.
        unsafe {
            if queue.gpu.has_watchdog && program.runs_long {
                queue.launch_in_short_parts(program, &part)
            } else {
                queue.launch_at_once(program, part)
            }
        }
    }

    /// # Safety
    /// As for `map`. The program combines, and the pass has all its arrays.
    pub unsafe fn pass(&mut self, first: usize, mut pass: Pass) -> Result<(), Error> {
        let mut part: Parameters = self.parameters.part(first, pass.count);
        let (teams, mut pointers) = (pass.teams(), part.pointers());
        pointers.push(std::ptr::from_mut(&mut pass).cast());
        // SAFETY: the caller's promise. A combining kernel takes the same operands, and then its pass.
        unsafe {
            self.queue.start(self.program.combining.as_ref().unwrap_or(&self.program.whole), teams, &mut pointers)
        }
    }

    /// Waits for the launches so far.
    pub fn has_failed(&mut self) -> Result<bool, Error> {
        self.queue.wait().map(|()| self.slot.as_mut().is_some_and(|slot| slot.any_failed.bytes()[0] != 0))
    }

    fn read(&self, target: &mut [u8], memory: &DeviceMemory, offset: usize) -> Result<(), Error> {
        assert!(offset + target.len() <= memory.len());
        // SAFETY: the memory has these bytes, and the wait ends the copy before `target` is read.
        let copy =
            unsafe { result::memcpy_dtoh_async(target, memory.address + offset as u64, self.queue.stream.cu_stream()) };
        self.queue.wait().and(copy.map_err(driver_error))
    }

    /// What the kernel has recorded, once it is finished. A run that neither prints nor fails copies nothing.
    pub fn log(&self, texts: &[Text], has_failed: bool) -> Result<Log, Error> {
        let is_needed: bool = has_failed || texts.iter().any(|text| text.stream != Stream::Failure);
        let Some(memory) = self.log.as_ref().filter(|_| is_needed) else { return Ok(Log::default()) };
        let (mut asked, room): (usize, usize) = (0, (LOG_BYTES - LOG_HEAD_BYTES) as usize);
        self.read(bytemuck::bytes_of_mut(&mut asked), memory, 0)?;
        let mut records: Vec<u8> = zeroed_vec(asked.min(room))?;
        if asked > 0 {
            self.read(&mut records, memory, LOG_HEAD_BYTES as usize)?;
        }
        Ok(Log::from_records(&records, asked <= room, texts))
    }

    /// Waits, and gives the lowest failing instance.
    pub fn finish(&mut self) -> Result<Option<(usize, Fault)>, Error> {
        let Some(mut slot) = self.slot.take() else { return Ok(None) };
        self.queue.wait()?;
        let mut failure = None;
        if slot.any_failed.bytes()[0] != 0 {
            let mut report: [u64; 4] = [0; 4];
            self.read(bytemuck::bytes_of_mut(&mut report), &slot.scratch, 0)?;
            slot.scratch.fill(&self.queue, 0xff, REPORT_BYTES)?;
            slot.any_failed.bytes().fill(0);
            failure = Some(decode_report(report)?);
        }
        if slot.secret_bytes > 0 {
            let (shared, stream) = (slot.scratch.address + REPORT_BYTES as u64, self.queue.bound_stream()?);
            // SAFETY: the scratch has these bytes, and no launch is using it.
            unsafe { result::memset_d8_async(shared, 0, slot.secret_bytes, stream) }.map_err(driver_error)?;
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
