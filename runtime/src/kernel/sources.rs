//! What the host may pass for a batch or a table.

use super::arguments::Data;
use super::{Argument, Role};
use crate::{Buffer, Element, Elements, Slice, SliceMut};

mod sealed {
    /// An argument's length and element type must be true, or a launch would leave its memory.
    pub trait Sealed {}
}

/// What a kernel can read: a [`Buffer`] or a part of one, a slice, a `Vec` or an array.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot read `{T}` elements from `{Self}`",
    label = "pass a reference to a `Buffer`, slice, `Vec` or array of `{T}`"
)]
pub trait Source<T>: sealed::Sealed {
    #[doc(hidden)]
    fn argument(&self, name: &'static str, role: Role) -> Argument<'_>;
}

/// What a kernel can update: a [`Buffer`] or a part of one, a slice, a `Vec` or an array.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot update `{T}` elements in `{Self}`",
    label = "pass `&mut` to a `Buffer`, slice, `Vec` or array of `{T}`"
)]
pub trait SourceMut<T>: Source<T> {
    #[doc(hidden)]
    fn argument_mut(&mut self, name: &'static str, role: Role) -> Argument<'_>;
}

macro_rules! device_sources {
    ($($ty:ty),*; $($written:ty),*) => {
        $(impl<T> sealed::Sealed for $ty {}

        impl<T: Element> Source<T> for $ty {
            fn argument(&self, name: &'static str, role: Role) -> Argument<'_> {
                Argument::new::<T>(name, role, self.len(), Data::Stored(self.region()))
            }
        })*
        $(impl<T: Element> SourceMut<T> for $written {
            fn argument_mut(&mut self, name: &'static str, role: Role) -> Argument<'_> {
                Argument::new::<T>(name, role, self.len(), Data::StoredMut(self.region_mut()))
            }
        })*
    };
}
device_sources!(Buffer<T>, Elements<T>, Slice<'_, T>, SliceMut<'_, T>; Buffer<T>, Elements<T>, SliceMut<'_, T>);

macro_rules! host_sources {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<T, $($generics)*> sealed::Sealed for $ty {}

        impl<T: Element, $($generics)*> Source<T> for $ty {
            fn argument(&self, name: &'static str, role: Role) -> Argument<'_> {
                Argument::new::<T>(name, role, self.len(), Data::Host(Box::new(&self[..])))
            }
        }

        impl<T: Element, $($generics)*> SourceMut<T> for $ty {
            fn argument_mut(&mut self, name: &'static str, role: Role) -> Argument<'_> {
                Argument::new::<T>(name, role, self.len(), Data::Host(Box::new(&mut self[..])))
            }
        }
    )*};
}
host_sources! {
    [] [T];
    [] Vec<T>;
    [const N: usize] [T; N];
}

impl<S: sealed::Sealed + ?Sized> sealed::Sealed for &S {}

#[diagnostic::do_not_recommend]
impl<T, S: Source<T> + ?Sized> Source<T> for &S {
    fn argument(&self, name: &'static str, role: Role) -> Argument<'_> {
        (**self).argument(name, role)
    }
}
