//! Values that a kernel must not show, and the wiping of memory that may have held one.

use std::fmt::{self, Debug, Formatter};
use std::sync::atomic::{AtomicBool, Ordering};

use zeroize::Zeroize;

use super::Element;

static HAS_SECRETS: AtomicBool = AtomicBool::new(false);

/// A value on which a kernel cannot branch, index or print. The manual's `docs/secrets.md` says what is promised.
///
/// It is `Copy`, as every element is, so it does not wipe itself: keep it in a [`Zeroizing`](zeroize::Zeroizing).
/// On the host, `==` may take a time that follows the value.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Secret<T> {
    value: T,
}

impl<T> Secret<T> {
    /// From here on, this process wipes the buffers, scratch and staging memory that it has done with.
    pub fn new(value: T) -> Secret<T> {
        start_wiping();
        Secret { value }
    }

    /// The value.
    pub fn declassify(self) -> T {
        self.value
    }
}

impl<T> Debug for Secret<T> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}

impl<T: Element> Zeroize for Secret<T> {
    fn zeroize(&mut self) {
        // SAFETY: `T` is `Copy`, so it owns nothing, and it holds a value again before anything reads it.
        unsafe {
            let place: *mut T = &raw mut self.value;
            zeroize::zeroize_flat_type(place.cast::<std::mem::MaybeUninit<T>>());
            place.write(T::blank());
        }
    }
}

impl<T: Element> Element for Secret<T> {
    crate::__struct_element!(value: T,);
}

/// One switch for the process, since a secret also passes through memory that has no type, or the type of a value that is to be declassified.
pub(crate) fn start_wiping() {
    HAS_SECRETS.store(true, Ordering::Relaxed);
}

pub(crate) fn wipes() -> bool {
    HAS_SECRETS.load(Ordering::Relaxed)
}

/// Clears the host's memory, if it may have held a secret.
pub(crate) fn wipe<T: bytemuck::Pod>(memory: &mut [T]) {
    if wipes() {
        let (before, words, after) = bytemuck::pod_align_to_mut::<T, u128>(memory);
        words.zeroize();
        [before, after].into_iter().for_each(|rest| bytemuck::cast_slice_mut::<T, u8>(rest).zeroize());
    }
}

/// Memory of the host that is wiped when it is dropped.
#[derive(Default)]
pub(crate) struct Wiped<T: bytemuck::Pod>(pub Vec<T>);

impl<T: bytemuck::Pod> Drop for Wiped<T> {
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}
