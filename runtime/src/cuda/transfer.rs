//! Copies between ordinary host memory and the device.
//!
//! One core cannot fill pinned memory as fast as the bus empties it, so a copy is cut into pieces that
//! several cores take through their own pinned buffers and streams.

use std::sync::Arc;

use cudarc::driver::{CudaStream, DriverError, result};
use rayon::prelude::*;

use super::memory::PinnedMemory;
use super::{DeviceMemory, Queue, driver_error};
use crate::Error;
use crate::types::{Element, encode_all};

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
fn piece_len<T: Element>() -> usize {
    (PIECE_BYTES / T::LAYOUT.0.max(1)).max(1)
}

/// The address and size of the piece with this number.
fn piece_in<T: Element>(memory: &DeviceMemory, number: usize, len: usize) -> (u64, usize) {
    (memory.address + (number * piece_len::<T>() * T::LAYOUT.0) as u64, len * T::LAYOUT.0)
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
        copy(&mut slot)?;
        self.gpu.copy_slots.give_back(slot);
        Ok(())
    }

    /// `memory` has room for `values`.
    pub fn upload<T: Element>(&self, memory: &mut DeviceMemory, values: &[T]) -> Result<(), Error> {
        self.wait()?;
        values.par_chunks(piece_len::<T>()).enumerate().try_for_each(|(number, piece)| {
            let (address, bytes) = piece_in::<T>(memory, number, piece.len());
            self.with_copy_slot(bytes, |slot| {
                let staged = &mut slot.staging.bytes()[..bytes];
                encode_all(piece, staged);
                // SAFETY: the piece lies inside `memory`, which no launch is using, and `finish` waits for the copy.
                let copy = unsafe { result::memcpy_htod_async(address, staged, slot.stream.cu_stream()) };
                slot.finish(copy)
            })
        })
    }

    /// `memory` holds as many elements of type `T` as there are `places`, which `decode` fills from their bytes.
    pub fn download<T: Element, P: Send>(
        &self,
        memory: &DeviceMemory,
        places: &mut [P],
        decode: fn(&mut [P], &[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.wait()?;
        places.par_chunks_mut(piece_len::<T>()).enumerate().try_for_each(|(number, piece)| {
            let (address, bytes) = piece_in::<T>(memory, number, piece.len());
            self.with_copy_slot(bytes, |slot| {
                let staged = &mut slot.staging.bytes()[..bytes];
                // SAFETY: the piece lies inside `memory`, which no launch is writing, and `finish` waits for the copy.
                let copy = unsafe { result::memcpy_dtoh_async(staged, address, slot.stream.cu_stream()) };
                slot.finish(copy)?;
                decode(piece, &slot.staging.bytes()[..bytes])
            })
        })
    }
}
