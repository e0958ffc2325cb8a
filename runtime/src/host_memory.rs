//! Large vectors for results, where page faults cost more than the copy from the GPU.

use std::mem::MaybeUninit;

use rayon::prelude::*;

use crate::types::decode_all;
use crate::{Element, Error};

const BLOCK_BYTES: usize = 8 << 10;

/// Room for `len` values, or an error where `Vec::with_capacity` would abort.
pub(crate) fn reserved_vec<T>(len: usize) -> Result<Vec<T>, Error> {
    let mut values = Vec::new();
    values.try_reserve_exact(len).map_err(|_| Error::OutOfMemory { bytes: len as u128 * size_of::<T>() as u128 })?;
    #[cfg(target_os = "linux")]
    ask_for_huge_pages(values.spare_capacity_mut());
    Ok(values)
}

/// `len` copies. All cores take the page faults.
pub(crate) fn filled_vec<T: Copy + Send + Sync>(value: T, len: usize) -> Result<Vec<T>, Error> {
    let mut values = reserved_vec(len)?;
    values.par_extend(rayon::iter::repeat_n(value, len).with_min_len((1 << 20) / size_of::<T>().max(1) + 1));
    Ok(values)
}

/// Gives every place a value. It works in blocks, so that the second pass over each finds it in the cache.
pub(crate) fn decode_fresh<T: Element>(places: &mut [MaybeUninit<T>], bytes: &[u8]) -> Result<(), Error> {
    let block_len = (BLOCK_BYTES / size_of::<T>().max(1)).max(1);
    for (number, block) in places.chunks_mut(block_len).enumerate() {
        block.fill(MaybeUninit::new(T::blank()));
        // SAFETY: every place of the block now holds a value, and `MaybeUninit<T>` has the layout of `T`.
        let values: &mut [T] = unsafe { std::slice::from_raw_parts_mut(block.as_mut_ptr().cast(), block.len()) };
        decode_all(values, &bytes[number * block_len * T::LAYOUT.0..][..block.len() * T::LAYOUT.0])?;
    }
    Ok(())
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
