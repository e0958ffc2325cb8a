//! Memory that the launches of one run share. A GPU keeps it for the next run, since to allocate takes longer than a short one.

use std::sync::{MutexGuard, PoisonError};

use crate::cuda::{DeviceMemory, Queue};
use crate::storage::{Memory, Storage};
use crate::{Device, Error};

const ALIGNMENT: usize = 256;
/// What the values of one wave of instances may take.
const WAVE_BYTES_A_MULTIPROCESSOR: usize = 2 << 20;
const WAVE_BYTES_ON_THE_CPU: usize = 8 << 20;
/// More than that, for a large sort, goes back to the driver.
const MOST_KEPT_WAVES: usize = 2;

/// It may be dropped once the last launch that uses it is queued, since its next user is later on the same stream.
pub(crate) struct Scratch(Option<Storage>);

fn kept(queue: &Queue) -> MutexGuard<'_, Option<DeviceMemory>> {
    queue.kept_scratch.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn wave_bytes(device: &Device) -> usize {
    device
        .queue
        .as_ref()
        .map_or(WAVE_BYTES_ON_THE_CPU, |queue| WAVE_BYTES_A_MULTIPROCESSOR * queue.gpu.card.multiprocessors)
}

impl Scratch {
    /// With the address of a part for each of these sizes.
    pub fn new<const PARTS: usize>(device: &Device, sizes: [usize; PARTS]) -> Result<(Scratch, [u64; PARTS]), Error> {
        let mut end: usize = 0;
        let offsets: [usize; PARTS] = sizes.map(|bytes| {
            let start: usize = end;
            end += bytes.next_multiple_of(ALIGNMENT);
            start
        });
        let storage: Storage =
            match device.queue.as_ref().and_then(|queue| kept(queue).take()).filter(|memory| memory.len() >= end) {
                Some(memory) => Storage::on_gpu(device, memory, end),
                None => Storage::allocate(device, end, 1)?,
            };
        let addresses: [u64; PARTS] = offsets.map(|offset| storage.region.address + offset as u64);
        Ok((Scratch(Some(storage)), addresses))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        if let Some(Storage { memory: Memory::Cuda(mut memory), region }) = self.0.take()
            && let Some(queue) =
                region.device.queue.as_ref().filter(|_| memory.len() <= MOST_KEPT_WAVES * wave_bytes(&region.device))
        {
            memory.wipe();
            *kept(queue) = Some(memory);
        }
    }
}
