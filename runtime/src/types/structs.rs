//! How a struct lies in a buffer, field by field.

use super::Element;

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
    /// Passes the next field, and gives its bytes.
    pub fn advance<T: Element>(&mut self) -> std::ops::Range<usize> {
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

/// `impl Element` for a `#[repr(C)]` struct of a block, or for the CPU back end's copy of one.
#[doc(hidden)]
#[macro_export]
macro_rules! __struct_element {
    ($($member:tt: $ty:ty,)*) => {
        const LAYOUT: (::core::primitive::usize, ::core::primitive::usize) =
            $crate::__private::c_layout(&[$(<$ty as $crate::Element>::LAYOUT),*]);
        const NESTED_BYTES: ::core::primitive::usize = ::core::mem::size_of::<Self>()
            + if <Self as $crate::Element>::__PLAIN.is_some() { 0 } else { $crate::__private::total(&[$(<$ty as $crate::Element>::NESTED_BYTES),*]) };
        const __PLAIN: ::core::option::Option<$crate::__private::Plain<Self>> =
            // SAFETY: these are all its fields.
            unsafe { $crate::__private::Plain::if_made_of(&[$($crate::__private::Plain::<$ty>::SIZE),*]) };

        fn blank() -> Self {
            $crate::__private::zeroed_or(|| Self { $($member: $crate::Element::blank()),* })
        }
        fn encode(&self, _bytes: &mut [::core::primitive::u8]) {
            let mut _cursor: $crate::__private::Cursor = ::core::default::Default::default();
            $(_cursor.encode(&self.$member, _bytes);)*
        }
        fn decode(_bytes: &[::core::primitive::u8]) -> ::core::option::Option<Self> {
            let mut _cursor: $crate::__private::Cursor = ::core::default::Default::default();
            $crate::__private::read_or(_bytes, || ::core::option::Option::Some(Self { $($member: _cursor.decode(_bytes)?),* }))
        }
        fn __leaves(_offset: ::core::primitive::usize, _leaves: &mut $crate::__private::Leaves) {
            let mut _cursor: $crate::__private::Cursor = ::core::default::Default::default();
            $(<$ty as $crate::Element>::__leaves(_offset + _cursor.advance::<$ty>().start, _leaves);)*
        }
    };
}

/// A sum that a constant can take, however long.
pub const fn total(mut terms: &[usize]) -> usize {
    let mut sum: usize = 0;
    while let [first, rest @ ..] = terms {
        (sum, terms) = (sum + *first, rest);
    }
    sum
}

/// The bytes of one field among those with these layouts.
fn field_bytes(layouts: &[(usize, usize)], position: usize) -> std::ops::Range<usize> {
    layouts[..=position].iter().fold(0..0, |previous, &(size, alignment)| {
        let start: usize = previous.end.next_multiple_of(alignment);
        start..start + size
    })
}

/// Writes one field of an enum, which has those of all its variants side by side.
pub fn encode_field<T: Element>(layouts: &[(usize, usize)], position: usize, field: &T, bytes: &mut [u8]) {
    field.encode(&mut bytes[field_bytes(layouts, position)]);
}

/// Reads one.
pub fn decode_field<T: Element>(layouts: &[(usize, usize)], position: usize, bytes: &[u8]) -> Option<T> {
    T::decode(&bytes[field_bytes(layouts, position)])
}
