//! Runs a block kernel. A function that leads to a barrier is `async`, and a block's instances take turns on one thread.

use std::future::poll_fn;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use super::races::Watched;
use super::{Batch, Instance, Outcome};
use crate::Element;

/// Ends an instance's turn.
pub async fn barrier() {
    let mut has_waited: bool = false;
    poll_fn(|_| if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }).await;
}

/// A value or a slice, which an address and a length give.
pub trait Addressed {
    /// The length, or anything for a value.
    fn count(&self) -> usize;
    /// With any provenance that has been exposed.
    fn pointer(address: usize, count: usize) -> *mut Self;
}

impl<T> Addressed for T {
    fn count(&self) -> usize {
        1
    }
    fn pointer(address: usize, _: usize) -> *mut T {
        std::ptr::with_exposed_provenance_mut(address)
    }
}

impl<T> Addressed for [T] {
    fn count(&self) -> usize {
        self.len()
    }
    fn pointer(address: usize, count: usize) -> *mut [T] {
        std::ptr::slice_from_raw_parts_mut(T::pointer(address, count), count)
    }
}

/// A reference that other instances may hold too, during a turn of theirs.
///
/// Only generated code makes one. It lends it to one call, writes only through one from `of_mut`, and keeps no
/// reference that it gives across a barrier. So those of two instances are never alive together.
pub struct Aliased<T: ?Sized>(usize, usize, PhantomData<fn() -> T>);

impl<T: Addressed + ?Sized> Aliased<T> {
    /// For a `&`.
    pub fn of(value: &T) -> Self {
        Aliased(std::ptr::from_ref(value).expose_provenance(), T::count(value), PhantomData)
    }

    /// For a `&mut`.
    pub fn of_mut(value: &mut T) -> Self {
        let count: usize = T::count(value);
        Aliased(std::ptr::from_mut(value).expose_provenance(), count, PhantomData)
    }

    pub(super) fn again(&self) -> Self {
        Aliased(self.0, self.1, PhantomData)
    }

    pub(super) fn addresses(&self) -> Range<usize> {
        self.0..self.0 + size_of_val::<T>(self)
    }
}

impl<T: Addressed + ?Sized> Deref for Aliased<T> {
    type Target = T;

    fn deref(&self) -> &T {
        // SAFETY: see the type.
        unsafe { &*T::pointer(self.0, self.1) }
    }
}

impl<T: Addressed + ?Sized> DerefMut for Aliased<T> {
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: see the type.
        unsafe { &mut *T::pointer(self.0, self.1) }
    }
}

/// What a block shares.
pub struct BlockScratch<T> {
    _owner: Vec<T>,
    value: Aliased<T>,
}

impl<T> BlockScratch<T> {
    /// For one instance.
    pub fn alias(&self) -> Aliased<T> {
        self.value.again()
    }
}

impl Batch<'_> {
    /// The positions of each block.
    pub fn blocks(&self, size: u32) -> impl Iterator<Item = Range<usize>> + use<> {
        let (count, size): (usize, usize) = (self.count, size as usize);
        (0..count).step_by(size).map(move |first| first..count.min(first + size))
    }

    /// An array of blank values for the next block. `granule` is as for `Watched`.
    pub fn scratch<T: Element>(&mut self, name: &'static str, element_bytes: usize, granule: usize) -> BlockScratch<T> {
        let mut owner: Vec<T> = vec![T::blank()];
        let value: Aliased<T> = Aliased::of_mut(&mut owner[0]);
        let watched =
            Watched { argument: None, name, addresses: value.addresses(), element_bytes, granule, pages: Vec::new() };
        self.first.races().watch(watched);
        BlockScratch { _owner: owner, value }
    }

    /// As `in_order` for one block, whose instances each run up to their next barrier in turn.
    pub fn in_turns<R>(
        &mut self,
        block: Range<usize>,
        instance: impl AsyncFn(usize, &Instance<'_>) -> Outcome<R>,
        keep: impl Fn(&mut Self, usize, R),
    ) {
        let instances: Vec<(usize, Instance<'_>)> = block.clone().map(|at| (at, self.first.after(at))).collect();
        let mut running: Vec<(usize, Pin<Box<_>>)> =
            instances.iter().map(|(at, own)| (*at, Box::pin(instance(*at, own)))).collect();
        self.first.races().start_block(self.first.index + block.start);
        while !running.is_empty() {
            running.retain_mut(|(position, future)| {
                let Poll::Ready(outcome) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) else {
                    return true;
                };
                self.settle(*position, || outcome, &keep);
                false
            });
            self.first.races().pass_barrier();
        }
        self.first.races().end_block();
    }
}
