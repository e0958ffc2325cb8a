//! How a value lies in a buffer: as in C, with a `bool` in one byte.

use limbfuse_core::error::ArithError;

use super::plain::{Plain, plain_bytes, plain_bytes_mut};
use super::structs::{Cursor, c_layout};
use super::{Barrett, Bits, Descriptor, Leaf, Leaves, Mode, Mont, MontgomeryModulus, Policy, Uint, Wide, Width};
use crate::Error;

/// A type that a [`Buffer`](crate::Buffer) can hold. `bigint_kernel!` implements it for its structs.
#[diagnostic::on_unimplemented(message = "`{Self}` cannot go to or from a kernel")]
pub trait Element: Copy + Send + Sync + 'static {
    /// Size and alignment in a buffer.
    #[doc(hidden)]
    const LAYOUT: (usize, usize);
    /// Its size on the host, plus that of each part that is decoded by value, at any depth. It bounds a stack.
    #[doc(hidden)]
    const NESTED_BYTES: usize;
    #[doc(hidden)]
    const __PLAIN: Option<Plain<Self>> = None;

    /// The value whose bytes are all zero.
    #[doc(hidden)]
    fn blank() -> Self;
    #[doc(hidden)]
    fn encode(&self, bytes: &mut [u8]);
    #[doc(hidden)]
    fn decode(bytes: &[u8]) -> Option<Self>;
    /// Adds the parts of one that starts at this offset.
    #[doc(hidden)]
    fn __leaves(offset: usize, leaves: &mut Leaves) {
        leaves.push((offset, Leaf::Other(std::any::type_name::<Self>())));
    }
}

pub(crate) fn encode_all<T: Element>(values: &[T], bytes: &mut [u8]) {
    match plain_bytes(values) {
        Some(plain) => bytes.copy_from_slice(plain),
        None => bytes.chunks_mut(T::LAYOUT.0.max(1)).zip(values).for_each(|(bytes, value)| value.encode(bytes)),
    }
}

/// Unless `T` is plain, each value passes through the stack.
pub(crate) fn decode_all<T: Element>(values: &mut [T], bytes: &[u8]) -> Result<(), Error> {
    if let Some(plain) = plain_bytes_mut(values) {
        plain.copy_from_slice(bytes);
        return Ok(());
    }
    for (value, bytes) in values.iter_mut().zip(bytes.chunks(T::LAYOUT.0.max(1))) {
        *value = T::decode(bytes).ok_or(Error::InvalidElement(std::any::type_name::<T>()))?;
    }
    Ok(())
}

/// The body of `impl Element` for a `Pod` type.
#[doc(hidden)]
#[macro_export]
macro_rules! __plain_element {
    () => {
        const LAYOUT: (usize, usize) = (::core::mem::size_of::<Self>(), ::core::mem::align_of::<Self>());
        const NESTED_BYTES: usize = ::core::mem::size_of::<Self>();
        const __PLAIN: ::core::option::Option<$crate::__private::Plain<Self>> =
            // SAFETY: it is `Pod`, or `blank` would not compile.
            unsafe { $crate::__private::Plain::if_made_of(&[::core::option::Option::Some(Self::LAYOUT.0)]) };

        fn blank() -> Self {
            $crate::__private::Zeroable::zeroed()
        }
        fn encode(&self, bytes: &mut [u8]) {
            bytes.copy_from_slice($crate::__private::bytemuck::bytes_of(self));
        }
        fn decode(bytes: &[u8]) -> ::core::option::Option<Self> {
            $crate::__private::bytemuck::try_pod_read_unaligned(bytes).ok()
        }
    };
}

macro_rules! plain_elements {
    ($($scalar:ty),*; $($wrapper:ident),*) => {
        $(impl Element for $scalar { __plain_element!(); })*
        $(impl<U: Descriptor> Element for $wrapper<U> { __plain_element!(); })*
    };
}
plain_elements!((), u8, u16, u32, u64, u128, usize, i32, i64; Wide, Mont, Barrett, MontgomeryModulus);

impl<const BITS: usize, M: Mode, P: Policy> Element for Uint<BITS, M, P>
where
    Bits<BITS>: Width,
{
    __plain_element!();

    fn __leaves(offset: usize, leaves: &mut Leaves) {
        leaves.push((offset, Leaf::Number(BITS / 32)));
    }
}

impl Element for bool {
    const LAYOUT: (usize, usize) = (1, 1);
    const NESTED_BYTES: usize = 1;

    fn blank() -> bool {
        false
    }
    fn encode(&self, bytes: &mut [u8]) {
        bytes[0] = u8::from(*self);
    }
    fn decode(bytes: &[u8]) -> Option<bool> {
        (bytes[0] < 2).then_some(bytes[0] == 1)
    }
    fn __leaves(offset: usize, leaves: &mut Leaves) {
        leaves.push((offset, Leaf::Flag));
    }
}

impl<T: Element, const N: usize> Element for [T; N] {
    const LAYOUT: (usize, usize) = (N * T::LAYOUT.0, T::LAYOUT.1);
    const NESTED_BYTES: usize = size_of::<Self>() + T::NESTED_BYTES;
    // SAFETY: its parts are all plain, or none is.
    const __PLAIN: Option<Plain<Self>> =
        unsafe { Plain::if_made_of(&[if T::__PLAIN.is_some() { Some(size_of::<Self>()) } else { None }]) };

    fn blank() -> Self {
        [T::blank(); N]
    }
    fn encode(&self, bytes: &mut [u8]) {
        encode_all(self, bytes);
    }
    fn decode(bytes: &[u8]) -> Option<Self> {
        let mut values = Self::blank();
        decode_all(&mut values, bytes).ok().map(|()| values)
    }
    fn __leaves(offset: usize, leaves: &mut Leaves) {
        (0..N).for_each(|index| T::__leaves(offset + index * T::LAYOUT.0, leaves));
    }
}

macro_rules! tuple_elements {
    () => {};
    ($($part:ident)+) => {
        #[allow(non_snake_case)]
        impl<$($part: Element),+> Element for ($($part,)+) {
            const LAYOUT: (usize, usize) = c_layout(&[$($part::LAYOUT),+]);
            const NESTED_BYTES: usize = size_of::<Self>() $(+ $part::NESTED_BYTES)+;

            fn blank() -> Self {
                ($($part::blank(),)+)
            }
            fn encode(&self, bytes: &mut [u8]) {
                let (($($part,)+), mut cursor) = (self, Cursor::default());
                $(cursor.encode($part, bytes);)+
            }
            fn decode(bytes: &[u8]) -> Option<Self> {
                let mut cursor = Cursor::default();
                Some(($(cursor.decode::<$part>(bytes)?,)+))
            }
            fn __leaves(offset: usize, leaves: &mut Leaves) {
                let mut cursor = Cursor::default();
                $($part::__leaves(offset + cursor.advance::<$part>().start, leaves);)+
            }
        }
        tuple_elements!(@shorter $($part)+);
    };
    (@shorter $first:ident $($rest:ident)*) => { tuple_elements!($($rest)*); };
}
tuple_elements!(A B C D E F G H I J K L);

/// A code that is 0 for `Ok`, the payload of `User`, and the value.
impl<T: Element> Element for Result<T, ArithError> {
    const LAYOUT: (usize, usize) = <((u32, u32), T)>::LAYOUT;
    const NESTED_BYTES: usize = size_of::<Self>() + <((u32, u32), T)>::NESTED_BYTES;

    fn blank() -> Self {
        Ok(T::blank())
    }
    fn encode(&self, bytes: &mut [u8]) {
        // By reference, since the value may be too large for this thread's stack.
        let mut cursor: Cursor = Cursor::default();
        cursor.encode(&self.as_ref().err().map_or((0, 0), |&error| error.encode()), bytes);
        match self {
            Ok(value) => cursor.encode(value, bytes),
            Err(_) => bytes[cursor.advance::<T>()].fill(0),
        }
    }
    fn decode(bytes: &[u8]) -> Option<Self> {
        let ((code, payload), value) = <((u32, u32), T)>::decode(bytes)?;
        if code == 0 { Some(Ok(value)) } else { ArithError::decode(code, payload).map(Err) }
    }
}

/// As an enum of a block: a `u32` that is 0 for `None`, and the value or zeros.
impl<T: Element> Element for Option<T> {
    const LAYOUT: (usize, usize) = <(u32, T)>::LAYOUT;
    const NESTED_BYTES: usize = size_of::<Self>() + <(u32, T)>::NESTED_BYTES;

    fn blank() -> Self {
        None
    }
    fn encode(&self, bytes: &mut [u8]) {
        let mut cursor: Cursor = Cursor::default();
        cursor.encode(&u32::from(self.is_some()), bytes);
        match self {
            Some(value) => cursor.encode(value, bytes),
            None => bytes[cursor.advance::<T>()].fill(0),
        }
    }
    fn decode(bytes: &[u8]) -> Option<Self> {
        let (variant, value) = <(u32, T)>::decode(bytes)?;
        (variant < 2).then_some((variant == 1).then_some(value))
    }
}

/// No kernel stores one alone, but generic code of the CPU back end may hold one. Zeros stand for the first.
impl Element for ArithError {
    const LAYOUT: (usize, usize) = <(u32, u32)>::LAYOUT;
    const NESTED_BYTES: usize = size_of::<Self>();

    fn blank() -> Self {
        ArithError::DivideByZero
    }
    fn encode(&self, bytes: &mut [u8]) {
        ArithError::encode(*self).encode(bytes);
    }
    fn decode(bytes: &[u8]) -> Option<Self> {
        <(u32, u32)>::decode(bytes).and_then(|(code, payload)| ArithError::decode(code.max(1), payload))
    }
}

/// An element whose type is erased.
pub(crate) trait Encode: Sync {
    fn encode_into(&self, bytes: &mut [u8]);
}

impl<T: Element> Encode for T {
    fn encode_into(&self, bytes: &mut [u8]) {
        self.encode(bytes);
    }
}
