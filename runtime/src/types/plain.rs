//! Elements that need no encoding, and so go to and from buffers as they are.

use std::marker::PhantomData;
use std::slice;

use super::Element;

/// Proves that a type lies in the host's memory as it does in a buffer, with no padding, and that any bits are a value.
pub struct Plain<T>(PhantomData<fn(T) -> T>);

impl<T: Element> Plain<T> {
    /// # Safety
    /// `T` is `Pod`, or an array or a `#[repr(C)]` struct of parts with these sizes. That of a part which is not plain is `None`.
    pub const unsafe fn if_made_of(mut sizes: &[Option<usize>]) -> Option<Self> {
        let mut total: usize = 0;
        while let [first, rest @ ..] = sizes {
            let Some(size) = first else { return None };
            (total, sizes) = (total + *size, rest);
        }
        if total == size_of::<T>() && total == T::LAYOUT.0 { Some(Plain(PhantomData)) } else { None }
    }

    /// Its size, if it is plain.
    pub const SIZE: Option<usize> = if T::__PLAIN.is_some() { Some(size_of::<T>()) } else { None };
}

/// The bytes of plain values.
pub(crate) fn plain_bytes<T: Element>(values: &[T]) -> Option<&[u8]> {
    // SAFETY: a plain type has no padding.
    T::__PLAIN.map(|_| unsafe { slice::from_raw_parts(values.as_ptr().cast(), size_of_val(values)) })
}

pub(crate) fn plain_bytes_mut<T: Element>(values: &mut [T]) -> Option<&mut [u8]> {
    // SAFETY: a plain type has no padding, and takes any bits.
    T::__PLAIN.map(|_| unsafe { slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values)) })
}

/// How many plain values these bytes are, if they are aligned.
fn plain_count<T: Element>(bytes: &[u8]) -> Option<usize> {
    T::__PLAIN.and(bytes.len().checked_div(size_of::<T>())).filter(|_| bytes.as_ptr().cast::<T>().is_aligned())
}

pub(crate) fn plain_values<T: Element>(bytes: &[u8]) -> Option<&[T]> {
    // SAFETY: the bytes are aligned, hold that many, and any bits are a value.
    plain_count::<T>(bytes).map(|count| unsafe { slice::from_raw_parts(bytes.as_ptr().cast(), count) })
}

pub(crate) fn plain_values_mut<T: Element>(bytes: &mut [u8]) -> Option<&mut [T]> {
    // SAFETY: as above, and a value leaves no byte undefined.
    plain_count::<T>(bytes).map(|count| unsafe { slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), count) })
}

/// A plain struct is made at once, so that its parts do not pass through the stack one inside the other.
pub fn zeroed_or<T: Element>(by_parts: impl FnOnce() -> T) -> T {
    // SAFETY: a plain type takes any bits.
    if T::__PLAIN.is_some() { unsafe { std::mem::zeroed() } } else { by_parts() }
}

/// The same from an element's bytes.
pub fn read_or<T: Element>(bytes: &[u8], by_parts: impl FnOnce() -> Option<T>) -> Option<T> {
    match T::__PLAIN.and(bytes.get(..size_of::<T>())) {
        // SAFETY: there are enough bytes, and a plain type takes any bits.
        Some(bytes) => Some(unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }),
        None => by_parts(),
    }
}

/// The same as a constant, for a type of another block, whose fields may be private.
pub const fn plain_constant<T: Element>(bytes: &[u8]) -> T {
    assert!(T::__PLAIN.is_some() && bytes.len() == size_of::<T>());
    // SAFETY: as above.
    unsafe { bytes.as_ptr().cast::<T>().read_unaligned() }
}
