//! Hands values between the host's types and the CPU back end's own, which lie alike in a buffer.

use std::ops::{Deref, DerefMut};
use std::slice;

use bytemuck::{Pod, Zeroable};
use smallvec::{SmallVec, smallvec};

use crate::types::{Bytes, Element, plain_bytes, plain_bytes_mut, plain_values, plain_values_mut};

/// A value that is not plain and has more bytes passes through the heap.
const MOST_STACK_BYTES: usize = 4096;

/// The same value as the other type.
#[inline]
pub fn converted<A: Element, B: Element>(value: &A) -> B {
    let decoded: Option<B> = match plain_bytes(slice::from_ref(value)) {
        Some(bytes) => B::decode(bytes),
        None => {
            let mut bytes: SmallVec<[u8; MOST_STACK_BYTES]> = smallvec![0; A::LAYOUT.0];
            value.encode(&mut bytes);
            B::decode(&bytes)
        }
    };
    decoded.expect("the two types have the same values")
}

/// Values as the other type: in place if they are plain, and else copies.
pub enum Lent<'a, B> {
    /// In place.
    Same(&'a [B]),
    /// Copies.
    Copied(SmallVec<[B; 1]>),
}

impl<'a, B: Element> Lent<'a, B> {
    /// From the one type.
    pub fn new<A: Element>(values: &'a [A]) -> Self {
        plain_bytes(values)
            .and_then(plain_values)
            .map_or_else(|| Lent::Copied(values.iter().map(converted).collect()), Lent::Same)
    }
}

impl<B> Deref for Lent<'_, B> {
    type Target = [B];

    fn deref(&self) -> &[B] {
        match self {
            Lent::Same(values) => values,
            Lent::Copied(values) => values,
        }
    }
}

/// The same for values that may change. Copies are stored back as this is dropped.
pub struct LentMut<'a, A: Element, B: Element> {
    originals: &'a mut [A],
    copies: SmallVec<[B; 1]>,
}

impl<'a, A: Element, B: Element> LentMut<'a, A, B> {
    /// From the one type.
    pub fn new(originals: &'a mut [A]) -> Self {
        let copies: SmallVec<[B; 1]> =
            if let Lent::Copied(copies) = Lent::new(originals) { copies } else { SmallVec::new() };
        LentMut { originals, copies }
    }

    /// As the other type.
    pub fn values(&mut self) -> &mut [B] {
        plain_bytes_mut(self.originals).and_then(plain_values_mut).unwrap_or(&mut self.copies)
    }
}

impl<A: Element, B: Element> Drop for LentMut<'_, A, B> {
    fn drop(&mut self) {
        self.originals.iter_mut().zip(&self.copies).for_each(|(original, copy)| *original = converted(copy));
    }
}

/// `[u8; U::BYTES]` where `U` is generic, and Rust cannot write that.
#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct ByteArray<B>(B);

// SAFETY: it is transparent over an array of bytes.
unsafe impl<B: Bytes> Zeroable for ByteArray<B> {}
// SAFETY: as above.
unsafe impl<B: Bytes> Pod for ByteArray<B> {}

impl<B: Bytes> Element for ByteArray<B> {
    crate::__plain_element!();
}

impl<B: Bytes> ByteArray<B> {
    /// `[byte; U::BYTES]`.
    pub fn filled(byte: u8) -> Self {
        let mut all: Self = Self::zeroed();
        all.fill(byte);
        all
    }
}

impl<B: Bytes> std::fmt::Debug for ByteArray<B> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<B: Bytes> Deref for ByteArray<B> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        self.0.as_ref()
    }
}

impl<B: Bytes> DerefMut for ByteArray<B> {
    fn deref_mut(&mut self) -> &mut [u8] {
        self.0.as_mut()
    }
}
