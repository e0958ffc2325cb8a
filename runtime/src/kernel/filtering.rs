//! Runs a filter a wave at a time. The instances add their hits to a list in any order, which is then sorted by position.

use super::launches::Launches;
use super::pending::{Failure, reported};
use super::run::finish;
use super::sorting::WORD;
use super::{Argument, Kernel};
use crate::cuda::{Pairs, counts_bytes};
use crate::fault::Extent;
use crate::host_memory::decode_over;
use crate::scratch::Scratch;
use crate::storage::Storage;
use crate::{Buffer, Device, Element, Error};

/// Of each wave over the one before, in a search. So it does at most this many times the work up to its hit.
const SEARCH_GROWTH: usize = 2;

/// What a filter has found.
pub(super) struct Hits {
    /// Those of each wave that has any.
    waves: Vec<Storage>,
    /// In a search, the instance of the first.
    first_instance: Option<usize>,
}

/// # Safety
/// The device has a `u32` there.
unsafe fn word_at(device: &Device, address: u64) -> Result<usize, Error> {
    let mut word: [u32; 1] = [0];
    // SAFETY: the caller's promise.
    unsafe { device.read(address, WORD, &mut word, decode_over) }.map(|()| word[0] as usize)
}

impl Launches<'_> {
    /// A search ends with the first wave that has a hit or a failure.
    ///
    /// # Safety
    /// The kernel is a filter.
    unsafe fn filter(&mut self, is_search: bool) -> Result<Hits, Error> {
        let (device, size, extent) = (&self.kernel.device, self.kernel.definition.value_size(), self.extent);
        let longest: usize = self.wave(size + 4 * WORD).min(extent.count);
        let words: usize = longest * WORD;
        let (_scratch, [values, positions, order, spare_keys, spare_order, counts, counter]) =
            Scratch::new(device, [longest * size, words, words, words, words, counts_bytes(longest), WORD])?;
        let pairs: [Pairs; 2] =
            [Pairs { keys: positions, values: order }, Pairs { keys: spare_keys, values: spare_order }];
        let mut hits = Hits { waves: Vec::new(), first_instance: None };
        let (mut first, mut wave): (usize, usize) =
            (0, if is_search { self.teams().most.next_multiple_of(16) } else { longest });
        while first < extent.count {
            wave = wave.min(longest).min(extent.count - first);
            // SAFETY: the caller's promise, and the scratch has room for a hit from each instance of the wave.
            unsafe {
                device.clear(counter, WORD)?;
                self.map(
                    first,
                    wave,
                    &[(values, 0), (positions, 0), (counter, 0), ((extent.first + first) as u64, 0)],
                )?;
                if let count @ 1.. = word_at(device, counter)? {
                    let sorted: Pairs =
                        device.sort_words(pairs, counts, count, wave.next_power_of_two().ilog2(), false)?;
                    let found: Storage = Storage::allocate(device, if is_search { 1 } else { count }, size)?;
                    device.gather(found.region.address, (values, size), sorted.values, found.region.len, size)?;
                    hits.waves.push(found);
                    hits.first_instance = is_search
                        .then(|| word_at(device, sorted.keys))
                        .transpose()?
                        .map(|at| extent.first + first + at);
                }
            }
            if is_search && (hits.first_instance.is_some() || self.has_failed()?) {
                break;
            }
            (first, wave) = (first + wave, wave * SEARCH_GROWTH);
        }
        Ok(hits)
    }
}

impl Kernel {
    /// The hits in order, and any failure that counts.
    ///
    /// # Safety
    /// As for `run_part`. The kernel is a filter, and there is no output among the arguments.
    pub(super) unsafe fn filter_part(
        &self,
        extent: Extent,
        arguments: &mut [Argument<'_>],
        is_search: bool,
    ) -> Result<(Storage, Option<Failure>), Error> {
        let size: usize = self.definition.value_size();
        if extent.count == 0 {
            return Ok((Storage::allocate(&self.device, 0, size)?, None));
        }
        // SAFETY: the caller's promise.
        let mut launches: Launches<'_> = unsafe { Launches::new(self, extent, arguments) }?;
        // SAFETY: the caller's promise.
        let Hits { mut waves, first_instance } = unsafe { launches.filter(is_search) }?;
        arguments.iter_mut().try_for_each(Argument::copy_back)?;
        let failure =
            finish(launches.pending(), arguments)?.filter(|failure| first_instance.is_none_or(|hit| failure.0 < hit));
        if waves.len() == 1 {
            return Ok((waves.remove(0), failure));
        }
        let all: Storage = Storage::allocate(&self.device, waves.iter().map(|wave| wave.region.len).sum(), size)?;
        let mut end: u64 = all.region.address;
        for Storage { region, .. } in &waves {
            // SAFETY: `all` has room for the hits of every wave.
            unsafe { self.device.copy(end, region.address, region.len * size) }?;
            end += (region.len * size) as u64;
        }
        Ok((all, failure))
    }

    /// # Safety
    /// As for `run`. The kernel is a filter of `T`, and there is no output among the arguments.
    pub unsafe fn filter<T: Element>(
        &self,
        given: Option<usize>,
        arguments: &mut [Argument<'_>],
    ) -> Result<Buffer<T>, Error> {
        // SAFETY: the caller's promise, and the check of the extent.
        let (hits, failure) = unsafe { self.filter_part(self.checked_extent(given, arguments)?, arguments, false) }?;
        reported(failure).map(|()| Buffer::new(hits))
    }

    /// # Safety
    /// As for `filter`.
    pub unsafe fn find_first<T: Element>(
        &self,
        given: Option<usize>,
        arguments: &mut [Argument<'_>],
    ) -> Result<Option<T>, Error> {
        // SAFETY: the caller's promise, and the check of the extent.
        let (hits, failure) = unsafe { self.filter_part(self.checked_extent(given, arguments)?, arguments, true) }?;
        reported(failure)?;
        Ok(Buffer::new(hits).to_vec()?.pop())
    }
}
