//! Large vectors, whose page faults cost more than the copy from the GPU, and elements too large for a stack.

use std::mem::MaybeUninit;

use rayon::prelude::*;

use crate::types::{Wiped, decode_all, plain_bytes_mut, plain_values, wipes};
use crate::{Element, Error};

const BLOCK_BYTES: usize = 8 << 10;
const PIECE_BYTES: usize = 1 << 20;
/// `STACK_COPIES` of these fit on any thread's stack.
const SMALL_ELEMENT_BYTES: usize = 16 << 10;
/// Unoptimised code copies a value a few times at each level of its type. Untouched stack costs only addresses.
pub(crate) const STACK_COPIES: usize = 12;
const LEAST_STACK_BYTES: usize = 16 << 20;

/// Room for `len` values, or an error where `Vec::with_capacity` would abort.
pub(crate) fn reserved_vec<T>(len: usize) -> Result<Vec<T>, Error> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| Error::OutOfMemory { bytes: len as u128 * size_of::<T>() as u128 })?;
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(values.spare_capacity_mut());
    Ok(values)
}

/// Room for `more` bytes after those that it has, or an error where `Vec::reserve` would abort.
pub(crate) fn reserve_more(bytes: &mut Vec<u8>, more: usize) -> Result<(), Error> {
    if wipes() && more > bytes.capacity() - bytes.len() {
        // Growth in place could leave a copy behind.
        let mut larger: Vec<u8> = reserved_vec((bytes.len() + more).max(2 * bytes.len()))?;
        larger.extend_from_slice(bytes);
        drop(Wiped(std::mem::replace(bytes, larger)));
    }
    bytes.try_reserve(more).map_err(|_| Error::OutOfMemory { bytes: more as u128 })
}

/// Its pages are not touched until they are used.
pub(crate) fn zeroed_vec<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>, Error> {
    let lack = |()| Error::OutOfMemory { bytes: len as u128 * size_of::<T>() as u128 };
    #[cfg_attr(not(target_os = "linux"), allow(unused_mut))]
    let mut values: Vec<T> = bytemuck::try_zeroed_vec(len).map_err(lack)?;
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(&mut values);
    Ok(values)
}

/// `len` blank values. All cores take the page faults.
pub(crate) fn blank_vec<T: Element>(len: usize) -> Result<Vec<T>, Error> {
    let mut values: Vec<T> = reserved_vec(len)?;
    let pieces = values.spare_capacity_mut()[..len].par_chunks_mut(PIECE_BYTES / size_of::<T>().max(1) + 1);
    pieces.try_for_each(|piece| with_stack_for::<T, _>(|| fill_blank(piece)).map(drop))?;
    // SAFETY: without an error, every place has been given a value.
    unsafe { values.set_len(len) };
    Ok(values)
}

fn fill_blank<T: Element>(places: &mut [MaybeUninit<T>]) -> &mut [T] {
    places.fill(MaybeUninit::new(T::blank()));
    // SAFETY: every place now holds a value, and `MaybeUninit<T>` has the layout of `T`.
    unsafe { std::slice::from_raw_parts_mut(places.as_mut_ptr().cast(), places.len()) }
}

/// Gives every place a value.
pub(crate) fn decode_fresh<T: Element>(places: &mut [MaybeUninit<T>], bytes: &[u8]) -> Result<(), Error> {
    if let Some(values) = plain_values::<T>(bytes).and_then(|values| values.get(..places.len())) {
        // SAFETY: both have this length, one is borrowed uniquely, and `T` is `Copy`.
        unsafe { places.as_mut_ptr().cast::<T>().copy_from_nonoverlapping(values.as_ptr(), values.len()) };
        return Ok(());
    }
    // In blocks, so that the second pass over each finds it in the cache.
    let block_len: usize = (BLOCK_BYTES / size_of::<T>().max(1)).max(1);
    with_stack_for::<T, _>(|| {
        places.chunks_mut(block_len).enumerate().try_for_each(|(number, block)| {
            let own: &[u8] = &bytes[number * block_len * T::LAYOUT.0..][..block.len() * T::LAYOUT.0];
            decode_all(fill_blank(block), own)
        })
    })?
}

/// Overwrites every value.
pub(crate) fn decode_over<T: Element>(values: &mut [T], bytes: &[u8]) -> Result<(), Error> {
    match plain_bytes_mut(values) {
        Some(plain) => plain.copy_from_slice(bytes),
        None => with_stack_for::<T, _>(|| decode_all(values, bytes))??,
    }
    Ok(())
}

/// All the values that `bytes` holds.
pub(crate) fn decoded_vec<T: Element>(bytes: &[u8]) -> Result<Vec<T>, Error> {
    let len: usize = bytes.len() / T::LAYOUT.0;
    let mut values: Vec<T> = reserved_vec(len)?;
    decode_fresh(&mut values.spare_capacity_mut()[..len], bytes)?;
    // SAFETY: without an error, `decode_fresh` has given every place a value.
    unsafe { values.set_len(len) };
    Ok(values)
}

/// Runs `work`, which handles a `T` by value, on a stack that has room for that. An element may have 16 MiB.
fn with_stack_for<T: Element, R: Send>(work: impl FnOnce() -> R + Send) -> Result<R, Error> {
    if T::NESTED_BYTES <= SMALL_ELEMENT_BYTES {
        return Ok(work());
    }
    with_stack(T::NESTED_BYTES.saturating_mul(STACK_COPIES).max(LEAST_STACK_BYTES), work)
}

/// Runs `work` on a stack of this size, whatever the caller's thread has.
pub(crate) fn with_stack<R: Send>(bytes: usize, work: impl FnOnce() -> R + Send) -> Result<R, Error> {
    std::thread::scope(|scope| match std::thread::Builder::new().stack_size(bytes).spawn_scoped(scope, work) {
        Ok(thread) => Ok(thread.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload))),
        Err(_) => Err(Error::OutOfMemory { bytes: bytes as u128 }),
    })
}

/// A refusal costs only time.
#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(memory: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let start: *mut u8 = memory.as_mut_ptr().cast();
    let skipped = start.align_offset(HUGE_PAGE);
    let bytes = size_of_val(memory).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if bytes > 0 {
        // SAFETY: the range lies inside `memory`, and this advice changes no contents.
        unsafe { rustix::mm::madvise(start.add(skipped).cast(), bytes, rustix::mm::Advice::LinuxHugepage) }.ok();
    }
}
