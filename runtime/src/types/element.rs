//! How a value lies in a buffer: as in C, with a `bool` in one byte.

use limbfuse_core::error::ArithError;

use super::{Barrett, Bits, Descriptor, Mode, Mont, MontgomeryModulus, Policy, Uint, Wide, Width};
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

    /// The value whose bytes are all zero.
    #[doc(hidden)]
    fn blank() -> Self;
    #[doc(hidden)]
    fn encode(&self, bytes: &mut [u8]);
    #[doc(hidden)]
    fn decode(bytes: &[u8]) -> Option<Self>;

    /// The bytes, for a type that lies in host memory as it does in a buffer.
    #[doc(hidden)]
    fn plain_bytes(_values: &[Self]) -> Option<&[u8]> {
        None
    }
    #[doc(hidden)]
    fn plain_bytes_mut(_values: &mut [Self]) -> Option<&mut [u8]> {
        None
    }
    /// The reverse, if the bytes are aligned.
    #[doc(hidden)]
    fn plain_values(_bytes: &[u8]) -> Option<&[Self]> {
        None
    }
    #[doc(hidden)]
    fn plain_values_mut(_bytes: &mut [u8]) -> Option<&mut [Self]> {
        None
    }
}

pub(crate) fn encode_all<T: Element>(values: &[T], bytes: &mut [u8]) {
    match T::plain_bytes(values) {
        Some(plain) => bytes.copy_from_slice(plain),
        None => bytes.chunks_mut(T::LAYOUT.0.max(1)).zip(values).for_each(|(bytes, value)| value.encode(bytes)),
    }
}

/// Unless `T` is plain, each value passes through the stack.
pub(crate) fn decode_all<T: Element>(values: &mut [T], bytes: &[u8]) -> Result<(), Error> {
    if let Some(plain) = T::plain_bytes_mut(values) {
        plain.copy_from_slice(bytes);
        return Ok(());
    }
    for (value, bytes) in values.iter_mut().zip(bytes.chunks(T::LAYOUT.0.max(1))) {
        *value = T::decode(bytes).ok_or(Error::InvalidElement(std::any::type_name::<T>()))?;
    }
    Ok(())
}

/// The size and alignment of a struct with these fields.
pub const fn c_layout(mut fields: &[(usize, usize)]) -> (usize, usize) {
    let (mut end, mut largest): (usize, usize) = (0, 1);
    while let [(size, alignment), rest @ ..] = fields {
        end = end.next_multiple_of(*alignment) + *size;
        largest = if *alignment > largest { *alignment } else { largest };
        fields = rest;
    }
    (end.next_multiple_of(largest), largest)
}

/// Walks the fields of a struct.
#[derive(Default)]
pub struct Cursor(usize);

impl Cursor {
    fn advance<T: Element>(&mut self) -> std::ops::Range<usize> {
        let start = self.0.next_multiple_of(T::LAYOUT.1);
        self.0 = start + T::LAYOUT.0;
        start..self.0
    }

    /// Writes the next field.
    pub fn encode<T: Element>(&mut self, field: &T, bytes: &mut [u8]) {
        field.encode(&mut bytes[self.advance::<T>()]);
    }

    /// Reads the next field.
    pub fn decode<T: Element>(&mut self, bytes: &[u8]) -> Option<T> {
        T::decode(&bytes[self.advance::<T>()])
    }
}

/// The body of `impl Element` for a `Pod` type.
#[doc(hidden)]
#[macro_export]
macro_rules! __plain_element {
    () => {
        const LAYOUT: (usize, usize) = (::core::mem::size_of::<Self>(), ::core::mem::align_of::<Self>());
        const NESTED_BYTES: usize = ::core::mem::size_of::<Self>();

        fn blank() -> Self {
            $crate::__private::Zeroable::zeroed()
        }
        fn encode(&self, bytes: &mut [u8]) {
            bytes.copy_from_slice($crate::__private::bytemuck::bytes_of(self));
        }
        fn decode(bytes: &[u8]) -> ::core::option::Option<Self> {
            $crate::__private::bytemuck::try_pod_read_unaligned(bytes).ok()
        }
        fn plain_bytes(values: &[Self]) -> ::core::option::Option<&[u8]> {
            $crate::__private::bytemuck::try_cast_slice(values).ok()
        }
        fn plain_bytes_mut(values: &mut [Self]) -> ::core::option::Option<&mut [u8]> {
            $crate::__private::bytemuck::try_cast_slice_mut(values).ok()
        }
        fn plain_values(bytes: &[u8]) -> ::core::option::Option<&[Self]> {
            $crate::__private::bytemuck::try_cast_slice(bytes).ok()
        }
        fn plain_values_mut(bytes: &mut [u8]) -> ::core::option::Option<&mut [Self]> {
            $crate::__private::bytemuck::try_cast_slice_mut(bytes).ok()
        }
    };
}

macro_rules! plain_elements {
    ($($scalar:ty),*; $($wrapper:ident),*) => {
        $(impl Element for $scalar { __plain_element!(); })*
        $(impl<U: Descriptor> Element for $wrapper<U> { __plain_element!(); })*
    };
}
plain_elements!((), u8, u32, u64, usize, i32, i64; Wide, Mont, Barrett, MontgomeryModulus);

impl<const BITS: usize, M: Mode, P: Policy> Element for Uint<BITS, M, P>
where
    Bits<BITS>: Width,
{
    __plain_element!();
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
}

impl<T: Element, const N: usize> Element for [T; N] {
    const LAYOUT: (usize, usize) = (N * T::LAYOUT.0, T::LAYOUT.1);
    const NESTED_BYTES: usize = size_of::<Self>() + T::NESTED_BYTES;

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
    fn plain_bytes(values: &[Self]) -> Option<&[u8]> {
        T::plain_bytes(values.as_flattened())
    }
    fn plain_bytes_mut(values: &mut [Self]) -> Option<&mut [u8]> {
        T::plain_bytes_mut(values.as_flattened_mut())
    }
    fn plain_values(bytes: &[u8]) -> Option<&[Self]> {
        T::plain_values(bytes).filter(|_| N > 0).map(|parts| parts.as_chunks().0)
    }
    fn plain_values_mut(bytes: &mut [u8]) -> Option<&mut [Self]> {
        T::plain_values_mut(bytes).filter(|_| N > 0).map(|parts| parts.as_chunks_mut().0)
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
        cursor.encode(&self.as_ref().err().map_or((0, 0), |error| error.encode()), bytes);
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

/// An element whose type is erased.
pub(crate) trait Encode: Sync {
    fn encode_into(&self, bytes: &mut [u8]);
}

impl<T: Element> Encode for T {
    fn encode_into(&self, bytes: &mut [u8]) {
        self.encode(bytes);
    }
}
