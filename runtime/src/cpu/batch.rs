//! Runs a kernel's instances on the CPU's cores.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::views::{Elements, Scattered, Updated};
use super::workers::with_workers;
use super::{Fault, Instance, Outcome};
use crate::Error;
use crate::fault::{Ending, Extent};
use crate::host_memory::{decoded_vec, reserved_vec};
use crate::log::Log;
use crate::types::{Element, encode_all, plain_values};

/// Bounds on the results that are held at once. A round still has one for each worker.
const ROUND_INSTANCES: usize = 1 << 14;
const ROUND_BYTES: usize = 32 << 20;

pub(crate) enum Bytes<'a> {
    Read(Cow<'a, [u8]>),
    Write(&'a mut [u8]),
}

/// One launch: its arguments in order, then its outputs.
pub struct Batch<'a> {
    arguments: Vec<Bytes<'a>>,
    first: Instance<'a>,
    count: usize,
    /// What an instance takes by value.
    element_bytes: usize,
    failure: Option<(usize, Fault)>,
    /// Why the instances could not run.
    error: Option<Error>,
}

pub(crate) fn run(
    kernel: fn(&mut Batch<'_>) -> Result<(), Error>,
    arguments: Vec<Bytes<'_>>,
    extent: Extent,
) -> Result<Ending, Error> {
    let log: Mutex<Log> = Mutex::default();
    let first = Instance { index: extent.first, count: extent.total, log: &log, prints_at_once: false };
    let mut batch: Batch<'_> =
        Batch { arguments, first, count: extent.count, element_bytes: 0, failure: None, error: None };
    with_workers(0, || kernel(&mut batch))?;
    let failure: Option<(usize, Fault)> = batch.error.map_or(Ok(batch.failure), Err)?;
    Ok(Ending { failure, log: log.into_inner().unwrap_or_else(PoisonError::into_inner) })
}

impl<'a> Batch<'a> {
    fn take(&mut self, argument: usize) -> Bytes<'a> {
        std::mem::replace(&mut self.arguments[argument], Bytes::Read(Cow::Borrowed(&[])))
    }

    fn read(&mut self, argument: usize) -> Cow<'a, [u8]> {
        match self.take(argument) {
            Bytes::Read(bytes) => bytes,
            Bytes::Write(bytes) => Cow::Borrowed(bytes),
        }
    }

    fn written(&mut self, argument: usize) -> &'a mut [u8] {
        match self.take(argument) {
            Bytes::Write(bytes) => bytes,
            Bytes::Read(_) => unreachable!("`run` is given what a kernel writes as mutable"),
        }
    }

    /// Takes an argument that instances borrow and only read. Plain data is not copied.
    pub fn borrowed<T: Element>(&mut self, argument: usize) -> Result<Cow<'a, [T]>, Error> {
        let bytes: Cow<'a, [u8]> = self.read(argument);
        let plain: Option<&'a [T]> = if let Cow::Borrowed(bytes) = bytes { plain_values(bytes) } else { None };
        plain.map_or_else(|| decoded_vec(&bytes).map(Cow::Owned), |values| Ok(Cow::Borrowed(values)))
    }

    /// Takes an argument of which each instance copies one element.
    pub fn elements<T: Element>(&mut self, argument: usize) -> Elements<'a, T> {
        self.element_bytes += T::NESTED_BYTES;
        Elements(self.read(argument), PhantomData)
    }

    /// The same where it stores that back.
    pub fn updated<T: Element>(&mut self, argument: usize) -> Updated<'a, T> {
        self.element_bytes += T::NESTED_BYTES;
        Updated(self.written(argument).into(), PhantomData)
    }

    /// Takes an argument that instances scatter to.
    pub fn scattered<T: Element>(&mut self, argument: usize) -> Result<Scattered<'a, T>, Error> {
        Scattered::new(self.written(argument))
    }

    /// Overwrites elements of an output, from `position` on.
    pub fn store<T: Element>(&mut self, argument: usize, position: usize, values: &[T]) {
        if let Bytes::Write(bytes) = &mut self.arguments[argument] {
            encode_all(values, &mut bytes[position * T::LAYOUT.0..][..values.len() * T::LAYOUT.0]);
        }
    }

    /// Calls `instance` with each position on all cores, and `keep` for each that did not fail.
    pub fn in_parallel<R: Send>(
        &mut self,
        instance: impl Fn(usize, &Instance<'_>) -> Outcome<R> + Sync,
        keep: impl Fn(&mut Self, usize, R) + Sync,
    ) {
        let rounds = with_workers(self.element_bytes + size_of::<R>(), || {
            let affordable: usize = (ROUND_BYTES / size_of::<Outcome<R>>()).min(ROUND_INSTANCES);
            let round: usize = affordable.max(rayon::current_num_threads()).min(self.count);
            let mut room: Vec<Outcome<R>> = reserved_vec(round)?;
            for start in (0..self.count).step_by(round) {
                let (slots, first) = (&mut room.spare_capacity_mut()[..round.min(self.count - start)], self.first);
                let fill = |(at, slot)| evaluate(slot, || instance(start + at, &first.after(start + at)));
                slots.par_iter_mut().enumerate().for_each(fill);
                for (at, slot) in slots.iter().enumerate() {
                    // SAFETY: `fill` has written every slot of this round, and each is read once.
                    self.settle(start + at, || unsafe { slot.assume_init_read() }, &keep);
                }
            }
            Ok(())
        });
        self.error = rounds.err();
    }

    /// The same on one core, for a kernel that scatters.
    pub fn in_order<R>(
        &mut self,
        mut instance: impl FnMut(usize, &Instance<'_>) -> Outcome<R> + Send,
        keep: impl Fn(&mut Self, usize, R) + Sync,
    ) {
        let first: Instance<'a> = self.first;
        let all = with_workers(self.element_bytes + size_of::<R>(), || {
            (0..self.count)
                .for_each(|position| self.settle(position, || instance(position, &first.after(position)), &keep));
            Ok(())
        });
        self.error = all.err();
    }

    /// Never inlined, like `evaluate`, so that no frame but its own holds a large result.
    #[inline(never)]
    fn settle<R>(
        &mut self,
        position: usize,
        outcome: impl FnOnce() -> Outcome<R>,
        keep: &impl Fn(&mut Self, usize, R),
    ) {
        match outcome() {
            Ok(result) => keep(self, position, result),
            // A trap outranks any report, as it does on a GPU.
            Err(fault) if self.failure.is_none_or(|(_, earlier)| fault.traps && !earlier.traps) => {
                self.failure = Some((self.first.index + position, fault));
            }
            Err(_) => {}
        }
    }
}

/// Never inlined, so that the frames of rayon's recursion hold none of an instance's values.
#[inline(never)]
fn evaluate<T>(slot: &mut MaybeUninit<T>, instance: impl FnOnce() -> T) {
    slot.write(instance());
}
