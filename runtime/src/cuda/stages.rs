//! Runs a kernel in stages: each instance up to its next power, then the queues of powers, until none waits.
//!
//! The layouts are those of `stages/queue.cuh` and `generated/pauses.cuh`.

use std::sync::{MutexGuard, PoisonError};

use cudarc::driver::result;
use limbfuse_core::shared_constants::{BATCH_ALIGNMENT, RESIDUE_JOB_MULTIPLE};

use super::launch::Parameters;
use super::program::{PowerQueue, Staged};
use super::{DeviceMemory, Queue, driver_error};
use crate::Error;
use crate::residue::{matrix_bytes, table_bytes, value_bytes};

/// A `QueueHead`, whose first word counts its jobs.
type Head = [u32; 4];
const JOB_BYTES: usize = 16;
/// A job's base, modulus and M^2.
const VALUES_A_JOB: usize = 3;
const ALIGNMENT: usize = 256;
/// What a wave's instances may take for each multiprocessor. That holds several rounds of the widest power.
const WAVE_BYTES_A_MULTIPROCESSOR: usize = 4 << 20;

/// Where each part of a wave's scratch starts. The heads come first.
struct Layout {
    instances: usize,
    stack_ends: usize,
    jobs: usize,
    frames: usize,
    /// The queues run one after another, so they share the rest.
    values: usize,
    windows: usize,
    matrix: usize,
    tables: usize,
    end: usize,
}

impl Staged {
    fn largest(&self, bytes: impl Fn(&PowerQueue) -> usize) -> usize {
        self.queues.iter().flatten().map(bytes).max().unwrap_or(0)
    }

    fn layout(&self, instances: usize) -> Layout {
        let rows: usize = instances.next_multiple_of(RESIDUE_JOB_MULTIPLE as usize);
        let in_hand = |queue: &PowerQueue| queue.rounds[0].jobs.max(queue.rounds[1].jobs).min(rows);
        let mut end: usize = 0;
        let [_, stack_ends, jobs, frames, values, windows, matrix, tables] = [
            size_of::<Head>() * self.queues.len(),
            size_of::<u32>() * instances,
            JOB_BYTES * instances * self.queues.len(),
            self.frame_bytes * instances,
            self.largest(|queue| VALUES_A_JOB * rows * value_bytes(queue.groups)),
            // A sliding window keeps the square beside its entries.
            self.largest(|queue| ((1 << queue.widest_window) + 1) * in_hand(queue) * value_bytes(queue.groups)),
            self.largest(|queue| matrix_bytes(queue.groups)),
            self.largest(|queue| if queue.is_secret { table_bytes(queue.groups) } else { 0 }),
        ]
        .map(|bytes| {
            let start: usize = end;
            end += bytes.next_multiple_of(ALIGNMENT);
            start
        });
        Layout { instances, stack_ends, jobs, frames, values, windows, matrix, tables, end }
    }

    /// The instances of a full wave. Each batch's next part must stay aligned.
    fn longest_wave(&self, multiprocessors: usize) -> usize {
        const { assert!(RESIDUE_JOB_MULTIPLE.is_multiple_of(BATCH_ALIGNMENT)) };
        let bytes: usize = self.frame_bytes + self.largest(|queue| VALUES_A_JOB * value_bytes(queue.groups));
        (WAVE_BYTES_A_MULTIPROCESSOR * multiprocessors / bytes / self.wave_multiple).max(1) * self.wave_multiple
    }
}

impl Queue {
    /// Gives `false`, and launches nothing, where the batch is too small or the card has no room for the scratch.
    ///
    /// # Safety
    /// As for `InFlight::map`, whose parameters these are.
    pub(super) unsafe fn launch_in_stages(&self, staged: &Staged, parameters: &Parameters) -> Result<bool, Error> {
        let count: usize = parameters.count();
        if count < staged.fewest_instances {
            return Ok(false);
        }
        // Held to the last launch. The stream's order then keeps the next run off the scratch until this one has ended.
        let mut scratch: MutexGuard<'_, Option<DeviceMemory>> =
            self.scratch.lock().unwrap_or_else(PoisonError::into_inner);
        let waves = [staged.longest_wave(self.gpu.card.multiprocessors), staged.wave_multiple];
        for layout in waves.map(|instances| staged.layout(instances.min(count))) {
            let memory: &mut DeviceMemory = match scratch.take().filter(|memory| memory.len() >= layout.end) {
                Some(memory) => scratch.insert(memory),
                None => match DeviceMemory::allocate(self, layout.end) {
                    Err(Error::OutOfMemory { .. }) => continue,
                    allocated => scratch.insert(allocated?),
                },
            };
            let launched: Result<(), Error> = (0..count).step_by(layout.instances).try_for_each(|first| {
                let wave: Parameters = parameters.part(first, layout.instances.min(count - first));
                // SAFETY: the caller's promise, and the scratch has room for the layout.
                unsafe { self.launch_wave(staged, wave, &layout, memory) }
            });
            let wiped: Result<(), Error> = if staged.has_secrets { memory.fill(self, 0, layout.end) } else { Ok(()) };
            return launched.and(wiped).map(|()| true);
        }
        tracing::warn!("the card has no room for the residue engine's scratch, so the powers run in place");
        Ok(false)
    }

    /// # Safety
    /// As for `InFlight::map`. The scratch has this layout, which has room for the wave.
    unsafe fn launch_wave(
        &self,
        staged: &Staged,
        mut wave: Parameters,
        layout: &Layout,
        scratch: &mut DeviceMemory,
    ) -> Result<(), Error> {
        let (count, start) = (wave.count(), scratch.address);
        let at = |offset: usize| start + offset as u64;
        // Without a loop the kernels find for themselves whether a queue is empty, and the host waits for nothing.
        let mut heads: Vec<Head> = vec![[1; 4]; staged.queues.len()];
        for pauses in 0u64.. {
            scratch.fill(self, 0, size_of_val(&heads[..]))?;
            let mut stage: [u64; 6] =
                [pauses, at(layout.frames), at(layout.stack_ends), start, at(layout.jobs), layout.instances as u64];
            let mut pointers = wave.pointers();
            pointers.push(stage.as_mut_ptr().cast());
            // SAFETY: the caller's promise. A staged kernel takes the same parameters, and then its stage.
            unsafe { self.start(&staged.stage, count, &mut pointers) }?;
            match staged.most_pauses {
                Some(most) if pauses == u64::from(most) => break,
                Some(_) => {}
                None => {
                    // SAFETY: the scratch starts with the heads, and the wait ends the copy before they are read.
                    let copy = unsafe { result::memcpy_dtoh_async(&mut heads, start, self.stream.cu_stream()) };
                    self.wait().and(copy.map_err(driver_error))?;
                    if heads.iter().all(|head| head[0] == 0) {
                        break;
                    }
                }
            }
            for (index, queue) in staged.queues.iter().enumerate().filter(|&(index, _)| heads[index][0] > 0) {
                let Some(queue @ PowerQueue { rounds: [one, own], .. }) = queue else { continue };
                let (head, jobs) =
                    (at(size_of::<Head>() * index), at(layout.jobs + JOB_BYTES * layout.instances * index));
                let sizes = [
                    staged.frame_bytes,
                    queue.limbs,
                    queue.exponent_limbs,
                    one.jobs,
                    one.fewest.unwrap_or(usize::MAX),
                    own.jobs,
                    own.fewest.unwrap_or(usize::MAX),
                ];
                let mut words: Vec<u64> = [
                    &[head, jobs, at(layout.frames)][..],
                    &sizes.map(|size| size as u64),
                    &[
                        queue.widest_window.into(),
                        if queue.is_secret { at(layout.tables) } else { queue.tables.address },
                        at(layout.values),
                        at(layout.windows),
                        at(layout.matrix),
                        queue.tables.address,
                    ],
                ]
                .concat();
                for kernel in &queue.kernels {
                    let rows: usize = count.next_multiple_of(RESIDUE_JOB_MULTIPLE as usize);
                    // SAFETY: these words are a `Queue`, whose memory has room for the wave and for each kernel's blocks.
                    unsafe { self.start(kernel, rows, &mut [words.as_mut_ptr().cast()]) }?;
                }
            }
        }
        Ok(())
    }
}
