//! A kernel's arguments, with their types erased.

use crate::buffer::Storage;
use crate::host_memory::{blank_vec, decode_over};
use crate::types::Encode;
use crate::{Buffer, Device, Element, Error};

/// How the instances use an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// One element each.
    Each,
    /// Any elements.
    Table,
    /// One element each, only written.
    Output,
    /// One value for all.
    Shared,
}

/// A slice in the host's memory.
pub(super) trait HostSlice: Send + Sync {
    fn upload(&self, device: &Device) -> Result<Storage, Error>;
    /// Does nothing for a slice that is not mutable.
    fn write_back(&mut self, storage: &Storage) -> Result<(), Error>;
    fn pieces(&mut self, len: usize) -> Box<dyn Iterator<Item = Box<dyn HostSlice + '_>> + Send + '_>;
}

impl<T: Element> HostSlice for &[T] {
    fn upload(&self, device: &Device) -> Result<Storage, Error> {
        Storage::holding(device, self)
    }
    fn write_back(&mut self, _: &Storage) -> Result<(), Error> {
        Ok(())
    }
    fn pieces(&mut self, len: usize) -> Box<dyn Iterator<Item = Box<dyn HostSlice + '_>> + Send + '_> {
        Box::new(self.chunks(len).map(|piece| Box::new(piece) as Box<dyn HostSlice>))
    }
}

impl<T: Element> HostSlice for &mut [T] {
    fn upload(&self, device: &Device) -> Result<Storage, Error> {
        Storage::holding(device, self)
    }
    fn write_back(&mut self, storage: &Storage) -> Result<(), Error> {
        storage.read_into::<T, _>(self, decode_over)
    }
    fn pieces(&mut self, len: usize) -> Box<dyn Iterator<Item = Box<dyn HostSlice + '_>> + Send + '_> {
        Box::new(self.chunks_mut(len).map(|piece| Box::new(piece) as Box<dyn HostSlice>))
    }
}

pub(super) enum Data<'a> {
    Value(&'a dyn Encode),
    Stored(&'a Storage),
    StoredMut(&'a mut Storage),
    /// The slice, and its copy on the device once there is one.
    Host(Box<dyn HostSlice + 'a>, Option<Storage>),
}

/// One argument or output of a run.
pub struct Argument<'a> {
    pub(super) name: &'static str,
    pub(super) role: Role,
    pub(super) len: usize,
    pub(super) element_size: usize,
    pub(super) data: Data<'a>,
}

impl<'a> Argument<'a> {
    fn new<T: Element>(name: &'static str, role: Role, len: usize, data: Data<'a>) -> Self {
        Argument { name, role, len, element_size: T::LAYOUT.0, data }
    }

    /// A `&T` parameter.
    pub fn shared<T: Element>(name: &'static str, value: &'a T) -> Self {
        Argument::new::<T>(name, Role::Shared, 1, Data::Value(value))
    }

    pub(super) fn is_per_instance(&self) -> bool {
        matches!(self.role, Role::Each | Role::Output)
    }
}

/// Room on the host for a streamed run's results.
pub fn host_output<T: Element>(len: usize) -> Result<Vec<T>, Error> {
    blank_vec(len)
}

mod sealed {
    /// An argument's length and element type must be true, or a launch would leave its memory.
    pub trait Sealed {}
}

/// What a kernel can read: a [`Buffer`], a slice, a `Vec` or an array.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot read `{T}` elements from `{Self}`",
    label = "pass a reference to a `Buffer`, slice, `Vec` or array of `{T}`"
)]
pub trait Source<T>: sealed::Sealed {
    #[doc(hidden)]
    fn argument(&self, name: &'static str, role: Role) -> Argument<'_>;
}

/// What a kernel can update: a [`Buffer`], a slice, a `Vec` or an array.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot update `{T}` elements in `{Self}`",
    label = "pass `&mut` to a `Buffer`, slice, `Vec` or array of `{T}`"
)]
pub trait SourceMut<T>: Source<T> {
    #[doc(hidden)]
    fn argument_mut(&mut self, name: &'static str, role: Role) -> Argument<'_>;
}

impl<T> sealed::Sealed for Buffer<T> {}

impl<T: Element> Source<T> for Buffer<T> {
    fn argument(&self, name: &'static str, role: Role) -> Argument<'_> {
        Argument::new::<T>(name, role, self.len(), Data::Stored(&self.storage))
    }
}

impl<T: Element> SourceMut<T> for Buffer<T> {
    fn argument_mut(&mut self, name: &'static str, role: Role) -> Argument<'_> {
        Argument::new::<T>(name, role, self.len(), Data::StoredMut(&mut self.storage))
    }
}

macro_rules! host_sources {
    ($([$($generics:tt)*] $ty:ty;)*) => {$(
        impl<T, $($generics)*> sealed::Sealed for $ty {}

        impl<T: Element, $($generics)*> Source<T> for $ty {
            fn argument(&self, name: &'static str, role: Role) -> Argument<'_> {
                Argument::new::<T>(name, role, self.len(), Data::Host(Box::new(&self[..]), None))
            }
        }

        impl<T: Element, $($generics)*> SourceMut<T> for $ty {
            fn argument_mut(&mut self, name: &'static str, role: Role) -> Argument<'_> {
                Argument::new::<T>(name, role, self.len(), Data::Host(Box::new(&mut self[..]), None))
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
