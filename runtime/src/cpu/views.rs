//! Typed views of an argument's bytes, which spare a copy of the whole.

use std::marker::PhantomData;
use std::sync::{PoisonError, RwLock, RwLockReadGuard};

use super::Bytes;
use crate::host_memory::decoded_vec;
use crate::types::{encode_all, plain_values, plain_values_mut};
use crate::{Element, Error};

/// An argument that is read and updated one element at a time. No writer ever waits, since updates follow a round.
pub struct Elements<'a, T>(RwLock<Bytes<'a>>, PhantomData<T>);

impl<'a, T: Element> Elements<'a, T> {
    pub(super) fn new(bytes: Bytes<'a>) -> Self {
        Elements(RwLock::new(bytes), PhantomData)
    }

    /// A copy of one element.
    pub fn get(&self, position: usize) -> T {
        let argument: RwLockReadGuard<'_, Bytes<'a>> = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let bytes: &[u8] = match &*argument {
            Bytes::Read(bytes) => bytes,
            Bytes::Write(bytes) => bytes,
        };
        T::decode(&bytes[position * T::LAYOUT.0..][..T::LAYOUT.0])
            .expect("the CPU's buffers hold only zeros and values")
    }

    /// Overwrites one element of a mutable argument.
    pub fn set(&self, position: usize, value: &T) {
        if let Bytes::Write(bytes) = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner) {
            value.encode(&mut bytes[position * T::LAYOUT.0..][..T::LAYOUT.0]);
        }
    }
}

/// A table that is written: in place if it is plain data, and else in a copy that is stored as this is dropped.
pub struct Scattered<'a, T: Element> {
    bytes: &'a mut [u8],
    copy: Vec<T>,
}

impl<'a, T: Element> Scattered<'a, T> {
    pub(super) fn new(bytes: &'a mut [u8]) -> Result<Self, Error> {
        let copy: Vec<T> = if plain_values::<T>(bytes).is_some() { Vec::new() } else { decoded_vec(bytes)? };
        Ok(Scattered { bytes, copy })
    }

    /// The whole table.
    pub fn values(&mut self) -> &mut [T] {
        plain_values_mut(self.bytes).unwrap_or(&mut self.copy)
    }
}

impl<T: Element> Drop for Scattered<'_, T> {
    fn drop(&mut self) {
        if !self.copy.is_empty() {
            encode_all(&self.copy, self.bytes);
        }
    }
}
