//! Parts of a buffer, and what buffers and their parts have in common.

use std::fmt::{self, Debug, Formatter};
use std::marker::PhantomData;
use std::ops::{Bound, Deref, DerefMut, RangeBounds};

use crate::host_memory::{decode_fresh, reserved_vec};
use crate::kernel::Role;
use crate::storage::Region;
use crate::{Buffer, Element, Error, Source};

/// What a [`Buffer`], a [`Slice`] and a [`SliceMut`] dereference to, as a `Vec<T>` does to `[T]`.
// It has one region. As a slice it has no size, so no code can swap two.
#[repr(transparent)]
pub struct Elements<T>(PhantomData<T>, [Region]);

/// Some elements of a buffer. A kernel takes it where it takes the buffer.
pub struct Slice<'a, T>(Region, PhantomData<&'a Elements<T>>);

/// The same, for a kernel to write.
pub struct SliceMut<'a, T>(Region, PhantomData<&'a mut Elements<T>>);

impl<T> Elements<T> {
    /// The region has elements of type `T`.
    pub(crate) fn of(region: &Region) -> &Self {
        // SAFETY: the type is transparent over a slice of regions.
        unsafe { &*(std::ptr::from_ref(std::slice::from_ref(region)) as *const Self) }
    }

    pub(crate) fn of_mut(region: &mut Region) -> &mut Self {
        // SAFETY: as above.
        unsafe { &mut *(std::ptr::from_mut(std::slice::from_mut(region)) as *mut Self) }
    }

    pub(crate) fn region(&self) -> &Region {
        &self.1[0]
    }

    pub(crate) fn region_mut(&mut self) -> &mut Region {
        &mut self.1[0]
    }
}

impl<T: Element> Elements<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.region().len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Waits for the device's queued launches, and copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>, Error> {
        let mut values: Vec<T> = reserved_vec(self.len())?;
        self.region().read_into(T::LAYOUT.0, &mut values.spare_capacity_mut()[..self.len()], decode_fresh)?;
        // SAFETY: without an error, `decode_fresh` has given every place a value.
        unsafe { values.set_len(self.len()) };
        Ok(values)
    }

    /// The same for one element.
    pub fn get(&self, index: usize) -> Result<T, Error> {
        if index >= self.len() {
            return Err(Error::InvalidArgument(format!("there is no element {index} among {}", self.len())));
        }
        Ok(self.slice(index..=index)?.to_vec()?[0])
    }

    fn part(&self, range: impl RangeBounds<usize>) -> Result<Region, Error> {
        let after = |bound: &usize| *bound as u128 + 1;
        let start: u128 = match range.start_bound() {
            Bound::Included(start) => *start as u128,
            Bound::Excluded(before) => after(before),
            Bound::Unbounded => 0,
        };
        let end: u128 = match range.end_bound() {
            Bound::Included(last) => after(last),
            Bound::Excluded(end) => *end as u128,
            Bound::Unbounded => self.len() as u128,
        };
        if start > end || end > self.len() as u128 {
            return Err(Error::InvalidArgument(format!("{start}..{end} is no range among {} elements", self.len())));
        }
        let address: u64 = self.region().address + start as u64 * T::LAYOUT.0 as u64;
        Ok(Region { device: self.region().device.clone(), address, len: (end - start) as usize })
    }

    /// Nothing is copied, until a kernel gets a slice that starts at no multiple of 16 bytes.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Slice<'_, T>, Error> {
        Ok(Slice(self.part(range)?, PhantomData))
    }

    /// The same, to be written.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<SliceMut<'_, T>, Error> {
        Ok(SliceMut(self.part(range)?, PhantomData))
    }

    /// Overwrites the elements with as many others: from the host, or from a buffer on any device.
    pub fn copy_from(&mut self, source: &(impl Source<T> + ?Sized)) -> Result<(), Error> {
        source.argument("source", Role::Each).copy_to(self.region_mut())
    }

    /// A new buffer with the same elements, on the same device.
    pub fn try_clone(&self) -> Result<Buffer<T>, Error> {
        self.region().duplicate(T::LAYOUT.0).map(Buffer::new)
    }
}

impl<T> Deref for Slice<'_, T> {
    type Target = Elements<T>;

    fn deref(&self) -> &Elements<T> {
        Elements::of(&self.0)
    }
}

impl<T> Deref for SliceMut<'_, T> {
    type Target = Elements<T>;

    fn deref(&self) -> &Elements<T> {
        Elements::of(&self.0)
    }
}

impl<T> DerefMut for SliceMut<'_, T> {
    fn deref_mut(&mut self) -> &mut Elements<T> {
        Elements::of_mut(&mut self.0)
    }
}

macro_rules! debug_as {
    ($($name:literal $ty:ty),*) => {$(
        impl<T> Debug for $ty {
            fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
                write!(formatter, "{}<{}> of {} elements", $name, std::any::type_name::<T>(), self.region().len)
            }
        }
    )*};
}
debug_as!("Buffer" Buffer<T>, "Elements" Elements<T>, "Slice" Slice<'_, T>, "SliceMut" SliceMut<'_, T>);
