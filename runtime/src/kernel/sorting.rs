//! Sorts by a key, on either back end. A wide key is sorted a word at a time, from the lowest.

use rayon::prelude::*;

use super::arguments::common_len;
use super::{Argument, Role, SourceMut};
use crate::cuda::{Pairs, counts_bytes};
use crate::host_memory::reserved_vec;
use crate::scratch::Scratch;
use crate::storage::{host_bytes, host_bytes_mut};
use crate::{Bits, Device, Element, Error, Mode, Policy, Uint, Width};

pub(super) const WORD: usize = size_of::<u32>();

mod sealed {
    /// A key lies in memory as its words, lowest first.
    pub trait Sealed {}
}

/// What [`Device::sort_by_key`] can order: `u32`, `u64`, `usize` and [`Uint`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` is no key to sort by",
    label = "a key is a `u32`, a `u64`, a `usize` or a `Uint`"
)]
pub trait SortKey: Element + sealed::Sealed {}

impl<T: Element + sealed::Sealed> SortKey for T {}
impl sealed::Sealed for u32 {}
impl sealed::Sealed for u64 {}
impl sealed::Sealed for usize {}
impl<const BITS: usize, M: Mode, P: Policy> sealed::Sealed for Uint<BITS, M, P> where Bits<BITS>: Width {}

impl Device {
    /// Sorts the keys, and moves each value with its key. Equal keys keep their order.
    ///
    /// With two buffers it does not wait for a GPU. The first sort there compiles its kernels.
    pub fn sort_by_key<K: SortKey, V: Element>(
        &self,
        keys: &mut (impl SourceMut<K> + ?Sized),
        values: &mut (impl SourceMut<V> + ?Sized),
    ) -> Result<(), Error> {
        self.sort(&mut [keys.argument_mut("keys", Role::Each), values.argument_mut("values", Role::Each)])
    }

    fn sort(&self, arguments: &mut [Argument<'_>; 2]) -> Result<(), Error> {
        arguments.iter().try_for_each(|argument| argument.check_device(self))?;
        let count: usize = common_len(None, arguments)?;
        if u32::try_from(count).is_err() {
            return Err(Error::InvalidArgument(format!("{count} keys are too many; a sort takes {}", u32::MAX)));
        } else if count < 2 {
            return Ok(());
        }
        arguments.iter_mut().try_for_each(|argument| argument.bring_to(self))?;
        let [keys, values]: [(u64, usize); 2] = arguments.each_ref().map(|each| (each.address(), each.element_size));
        let (words, is_narrow): (usize, bool) = (WORD * count, keys.1 == WORD && values.1 == WORD);
        let [more_words, moved]: [usize; 2] = if is_narrow { [0; 2] } else { [words, count * keys.1.max(values.1)] };
        let (_scratch, [spare_keys, spare_order, counts, digits, order, moved]) =
            Scratch::new(self, [words, words, counts_bytes(count), more_words, more_words, moved])?;
        let spare = Pairs { keys: spare_keys, values: spare_order };
        // SAFETY: both arguments are borrowed uniquely and have `count` elements, and each part of the scratch has its size.
        unsafe {
            if is_narrow {
                self.sort_words([Pairs { keys: keys.0, values: values.0 }, spare], counts, count, u32::BITS, true)?;
            } else {
                for offset in (0..keys.1).step_by(WORD) {
                    self.gather(
                        digits,
                        (keys.0 + offset as u64, keys.1),
                        if offset > 0 { order } else { 0 },
                        count,
                        WORD,
                    )?;
                    self.sort_words(
                        [Pairs { keys: digits, values: order }, spare],
                        counts,
                        count,
                        u32::BITS,
                        offset > 0,
                    )?;
                }
                for (address, size) in [keys, values] {
                    self.gather(moved, (address, size), order, count, size)?;
                    self.copy(address, moved, count * size)?;
                }
            }
        }
        arguments.iter_mut().try_for_each(|argument| argument.copy_back().and_then(|()| argument.write_back()))
    }

    /// Sorts the first pairs by keys of this many bits, and gives those that have the result: the first, for 32 bits.
    /// Without `has_values`, each key takes its position along.
    ///
    /// # Safety
    /// The four arrays have `count` words, which is from 1 to `u32::MAX`, and `counts` has `counts_bytes`. All may be written.
    pub(super) unsafe fn sort_words(
        &self,
        pairs: [Pairs; 2],
        counts: u64,
        count: usize,
        bits: u32,
        has_values: bool,
    ) -> Result<Pairs, Error> {
        if let Some(queue) = &self.queue {
            // SAFETY: the caller's promise.
            return unsafe { queue.sort_words(pairs, counts, count, bits, has_values) };
        }
        // SAFETY: the caller's promise.
        let words = |address: u64| bytemuck::cast_slice_mut(unsafe { host_bytes_mut(address, WORD * count) });
        let [keys, values]: [&mut [u32]; 2] = [pairs[0].keys, pairs[0].values].map(words);
        let mut sorted: Vec<(u32, u32)> = reserved_vec(count)?;
        sorted.extend((0..count).map(|at| (keys[at], if has_values { values[at] } else { at as u32 })));
        sorted.par_sort_by_key(|pair| pair.0);
        sorted.into_iter().enumerate().for_each(|(at, pair)| (keys[at], values[at]) = pair);
        Ok(pairs[0])
    }

    /// Copies the first `bytes` of the elements that `order` names, or of the first ones where that is 0.
    /// `from` is an address and the size of an element.
    ///
    /// # Safety
    /// `order` has `count` indices of elements, and `to` has room for as many copies, apart from both.
    pub(super) unsafe fn gather(
        &self,
        to: u64,
        from: (u64, usize),
        order: u64,
        count: usize,
        bytes: usize,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe {
            if let Some(queue) = &self.queue {
                return queue.gather(to, from, order, count, bytes);
            }
            let order: Option<&[u32]> = (order != 0).then(|| bytemuck::cast_slice(host_bytes(order, WORD * count)));
            host_bytes_mut(to, count * bytes).par_chunks_mut(bytes.max(1)).enumerate().for_each(|(at, target)| {
                target.copy_from_slice(host_bytes(
                    from.0 + (order.map_or(at, |order| order[at] as usize) * from.1) as u64,
                    bytes,
                ));
            });
        }
        Ok(())
    }
}
