//! Runs a kernel's instances on the CPU's cores.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU32, AtomicU64};

use rayon::prelude::*;

use super::passes::{load, store};
use super::races::Watched;
use super::views::{Each, Scattered, Updated};
use super::workers::with_workers;
use super::{Fault, Instance, Outcome};
use crate::Error;
use crate::fault::lower_failure;
use crate::host_memory::{decoded_vec, reserved_vec};
use crate::storage::{host_bytes, host_bytes_mut};
use crate::types::{Element, encode_all, plain_values};

/// Bounds on the results that are held at once. A round still has one for each worker.
const ROUND_INSTANCES: usize = 1 << 14;
const ROUND_BYTES: usize = 32 << 20;

/// An atomic, which lies in memory as its integer does.
pub trait Atomic {}
impl Atomic for AtomicU32 {}
impl Atomic for AtomicU64 {}

/// One launch. Its entry takes each argument at most once, and in the way that the kernel's signature says.
pub struct Batch<'a> {
    /// The address and the size of each argument in order, and then of each output.
    pub(super) arguments: Vec<(u64, usize)>,
    pub(super) first: Instance<'a>,
    pub(super) count: usize,
    /// What an instance takes by value.
    pub(super) element_bytes: usize,
    pub(super) failure: Option<(usize, Fault)>,
    /// Why the instances could not run.
    pub(super) error: Option<Error>,
}

impl<'a> Batch<'a> {
    fn read(&self, argument: usize) -> &'a [u8] {
        let (address, bytes) = self.arguments[argument];
        // SAFETY: the launch vouches for its arguments, and nothing writes one that is taken in this way.
        unsafe { host_bytes(address, bytes) }
    }

    fn written(&self, argument: usize) -> &'a mut [u8] {
        let (address, bytes) = self.arguments[argument];
        // SAFETY: the launch has what a kernel writes to itself, and no two of these references are alive together.
        unsafe { host_bytes_mut(address, bytes) }
    }

    /// Takes an argument that instances borrow and only read. Plain data is not copied.
    pub fn borrowed<T: Element>(&mut self, argument: usize) -> Result<Cow<'a, [T]>, Error> {
        let bytes: &'a [u8] = self.read(argument);
        plain_values(bytes).map_or_else(|| decoded_vec(bytes).map(Cow::Owned), |values| Ok(Cow::Borrowed(values)))
    }

    /// Takes an argument of which each instance copies one element.
    pub fn each<T: Element>(&mut self, argument: usize) -> Each<'a, T> {
        self.element_bytes += T::NESTED_BYTES;
        Each(self.read(argument), PhantomData)
    }

    /// The same where it stores that back.
    pub fn updated<T: Element>(&mut self, argument: usize) -> Updated<'a, T> {
        self.element_bytes += T::NESTED_BYTES;
        Updated(self.written(argument).into(), PhantomData)
    }

    /// Takes an argument that instances scatter to, and watches it for races. `granule` is as for `Watched`.
    pub fn scattered<T: Element>(
        &mut self,
        argument: usize,
        name: &'static str,
        granule: usize,
    ) -> Result<Scattered<'a, T>, Error> {
        let table: Scattered<'a, T> = Scattered::new(self.written(argument))?;
        let (argument, addresses, element_bytes) = (Some(argument), table.alias().addresses(), size_of::<T>());
        self.first.races().watch(Watched { argument, name, addresses, element_bytes, granule, pages: Vec::new() });
        Ok(table)
    }

    /// Takes a table of atomics.
    pub fn atomics<A: Atomic>(&mut self, argument: usize) -> &'a [A] {
        let (address, bytes) = self.arguments[argument];
        // SAFETY: the launch has these integers to itself, and they are aligned to their size.
        unsafe { std::slice::from_raw_parts(address as *const A, bytes / size_of::<A>()) }
    }

    /// Overwrites elements of an output, from `position` on.
    pub fn store<T: Element>(&mut self, argument: usize, position: usize, values: &[T]) {
        encode_all(values, &mut self.written(argument)[position * T::LAYOUT.0..][..values.len() * T::LAYOUT.0]);
    }

    /// For a filter, whose outputs from this one on are its values, their positions, and the count of both.
    pub fn add_hit<T: Element>(&mut self, argument: usize, position: usize, value: T) {
        let [values, positions, count]: [u64; 3] = std::array::from_fn(|which| self.arguments[argument + which].0);
        // SAFETY: the launch has room for a hit from each instance.
        unsafe {
            let slot: u32 = load(count, 0);
            store(values, slot as usize, &value);
            store(positions, slot as usize, &(position as u32));
            store(count, 0, &(slot + 1));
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
    pub(super) fn settle<R>(
        &mut self,
        position: usize,
        outcome: impl FnOnce() -> Outcome<R>,
        keep: &impl Fn(&mut Self, usize, R),
    ) {
        match outcome() {
            Ok(result) => keep(self, position, result),
            Err(fault) => lower_failure(&mut self.failure, self.first.index + position, fault),
        }
    }
}

/// Never inlined, so that the frames of rayon's recursion hold none of an instance's values.
#[inline(never)]
fn evaluate<T>(slot: &mut MaybeUninit<T>, instance: impl FnOnce() -> T) {
    slot.write(instance());
}
