//! Copies between ordinary host memory and the device.
//!
//! One core cannot fill pinned memory as fast as the bus empties it, so a copy is cut into pieces that
//! several cores take through their own pinned buffers and streams.

use std::sync::Arc;

use cudarc::driver::{CudaStream, DriverError, result};
use rayon::prelude::*;

use super::memory::PinnedMemory;
use super::{Queue, driver_error};
use crate::Error;
use crate::types::wipe;

const PIECE_BYTES: usize = 2 << 20;

pub(super) struct CopySlot {
    stream: Arc<CudaStream>,
    staging: PinnedMemory,
}

impl CopySlot {
    fn finish(&self, copy: Result<(), DriverError>) -> Result<(), Error> {
        copy.and(self.stream.synchronize()).map_err(driver_error)
    }
}

/// Elements in a piece.
fn piece_len(element_size: usize) -> usize {
    (PIECE_BYTES / element_size.max(1)).max(1)
}

/// The address and size of the piece with this number.
fn piece_in(start: u64, number: usize, len: usize, element_size: usize) -> (u64, usize) {
    (start + (number * piece_len(element_size) * element_size) as u64, len * element_size)
}

impl Queue {
    fn with_copy_slot(&self, bytes: usize, copy: impl FnOnce(&mut CopySlot) -> Result<(), Error>) -> Result<(), Error> {
        let context = &self.gpu.context;
        let mut slot = match self.gpu.copy_slots.take(|slot| slot.staging.size >= bytes) {
            Some(slot) => slot,
            None => CopySlot {
                stream: context.new_stream().map_err(driver_error)?,
                staging: PinnedMemory::zeroed(context, bytes.max(PIECE_BYTES))?,
            },
        };
        context.bind_to_thread().map_err(driver_error)?;
        let outcome: Result<(), Error> = copy(&mut slot);
        wipe(&mut slot.staging.bytes()[..bytes]);
        outcome?;
        self.gpu.copy_slots.give_back(slot);
        Ok(())
    }

    /// `encode` gives the bytes of some values.
    ///
    /// # Safety
    /// This queue has room at `start` for an element of this size for each value, which may be written.
    pub unsafe fn upload<V: Sync>(
        &self,
        start: u64,
        values: &[V],
        element_size: usize,
        encode: impl Fn(&[V], &mut [u8]) + Sync,
    ) -> Result<(), Error> {
        self.wait()?;
        values.par_chunks(piece_len(element_size)).enumerate().try_for_each(|(number, piece)| {
            let (address, bytes) = piece_in(start, number, piece.len(), element_size);
            self.with_copy_slot(bytes, |slot| {
                let staged = &mut slot.staging.bytes()[..bytes];
                encode(piece, staged);
                // SAFETY: the piece lies inside that memory, which no launch is using, and `finish` waits for the copy.
                let copy = unsafe { result::memcpy_htod_async(address, staged, slot.stream.cu_stream()) };
                slot.finish(copy)
            })
        })
    }

    /// `decode` fills some places from their bytes.
    ///
    /// # Safety
    /// This queue has an element of this size at `start` for each place.
    pub unsafe fn download<P: Send>(
        &self,
        start: u64,
        places: &mut [P],
        element_size: usize,
        decode: impl Fn(&mut [P], &[u8]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        self.wait()?;
        places.par_chunks_mut(piece_len(element_size)).enumerate().try_for_each(|(number, piece)| {
            let (address, bytes) = piece_in(start, number, piece.len(), element_size);
            self.with_copy_slot(bytes, |slot| {
                let staged = &mut slot.staging.bytes()[..bytes];
                // SAFETY: the piece lies inside that memory, which no launch is writing, and `finish` waits for the copy.
                let copy = unsafe { result::memcpy_dtoh_async(staged, address, slot.stream.cu_stream()) };
                slot.finish(copy)?;
                decode(piece, &slot.staging.bytes()[..bytes])
            })
        })
    }
}
