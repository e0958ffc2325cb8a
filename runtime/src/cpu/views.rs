//! Typed views of an argument's bytes, which spare a copy of the whole.

use std::marker::PhantomData;
use std::sync::{PoisonError, RwLock};

use super::Aliased;
use crate::host_memory::decoded_vec;
use crate::types::{encode_all, plain_values, plain_values_mut};
use crate::{Element, Error};

fn element_in<T: Element>(bytes: &[u8], position: usize) -> T {
    T::decode(&bytes[position * T::LAYOUT.0..][..T::LAYOUT.0]).expect("the CPU's buffers hold only zeros and values")
}

/// An argument that is read one element at a time.
pub struct Each<'a, T>(pub(super) &'a [u8], pub(super) PhantomData<T>);

impl<T: Element> Each<'_, T> {
    /// A copy of one element.
    pub fn get(&self, position: usize) -> T {
        element_in(self.0, position)
    }
}

/// One that is updated too. No writer ever waits, since updates follow a round.
pub struct Updated<'a, T>(pub(super) RwLock<&'a mut [u8]>, pub(super) PhantomData<T>);

impl<T: Element> Updated<'_, T> {
    /// A copy of one element.
    pub fn get(&self, position: usize) -> T {
        element_in(&self.0.read().unwrap_or_else(PoisonError::into_inner), position)
    }

    /// Overwrites one element.
    pub fn set(&self, position: usize, value: &T) {
        value.encode(
            &mut self.0.write().unwrap_or_else(PoisonError::into_inner)[position * T::LAYOUT.0..][..T::LAYOUT.0],
        );
    }
}

/// A table that is written: in place if it is plain data, and else in a copy that is stored as this is dropped.
pub struct Scattered<'a, T: Element> {
    /// Empty where the values are in place.
    bytes: &'a mut [u8],
    copy: Vec<T>,
    values: Aliased<[T]>,
}

impl<'a, T: Element> Scattered<'a, T> {
    pub(super) fn new(bytes: &'a mut [u8]) -> Result<Self, Error> {
        if plain_values::<T>(bytes).is_some() {
            return Ok(Scattered {
                bytes: &mut [],
                copy: Vec::new(),
                values: Aliased::of_mut(plain_values_mut(bytes).unwrap_or_default()),
            });
        }
        let mut copy: Vec<T> = decoded_vec(bytes)?;
        Ok(Scattered { bytes, values: Aliased::of_mut(&mut copy), copy })
    }

    /// The whole table, for one instance.
    pub fn alias(&self) -> Aliased<[T]> {
        self.values.again()
    }
}

impl<T: Element> Drop for Scattered<'_, T> {
    fn drop(&mut self) {
        if !self.copy.is_empty() {
            encode_all(&self.copy, self.bytes);
        }
    }
}
