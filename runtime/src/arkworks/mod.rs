//! Moves slices of arkworks' field elements and points to and from buffers.

mod values;

use std::any::type_name;
use std::mem::MaybeUninit;
use std::ops::Range;

use ark_ff::Field;
use limbfuse_core::descriptor::LIMB_BITS;
use num_bigint::BigUint;

pub use values::Arkworks;
use values::{Coordinates, Infinity, Prime};

use crate::host_memory::reserved_vec;
use crate::storage::Storage;
use crate::types::{Leaf, Leaves};
use crate::{Buffer, Device, Element, Error};

type PrimeOf<A> = <<A as Coordinates>::Base as Field>::BasePrimeField;

/// Where an element holds one number.
struct Slot<P> {
    bytes: Range<usize>,
    /// It holds the value times the first of these, whose inverse is the second. `None` where it holds arkworks' own limbs.
    scale: Option<(P, P)>,
}

/// How an arkworks value lies in a buffer's element.
struct Mapping<A: Coordinates> {
    slots: Vec<Slot<PrimeOf<A>>>,
    /// The offset of a `bool` that marks infinity.
    flag: Option<usize>,
}

impl<P: Prime> Slot<P> {
    /// An `Err` says why the leaf cannot hold an element.
    fn new(offset: usize, leaf: &Leaf) -> Result<Slot<P>, String> {
        let modulus: BigUint = P::MODULUS.into();
        let (limbs, shift): (usize, usize) = match leaf {
            Leaf::Field(_, own) if BigUint::from_slice(own) == modulus => (own.len(), own.len() * LIMB_BITS as usize),
            Leaf::Field(name, own) => {
                return Err(format!("the modulus of `{name}` is {:#x}, not {modulus:#x}", BigUint::from_slice(own)));
            }
            Leaf::Number(limbs) if modulus.bits() <= *limbs as u64 * u64::from(LIMB_BITS) => (*limbs, 0),
            Leaf::Number(_) => return Err(format!("a `Uint` needs {} bits for its values", modulus.bits())),
            Leaf::Flag => return Err("a `bool` is only for the infinity of an affine point".to_owned()),
            Leaf::Other(name) => return Err(format!("a `{name}` is neither a field nor a `Uint`")),
        };
        let factor: P = P::from(2u32).pow([shift as u64]);
        let limbs_agree: bool = shift == 8 * size_of::<P::BigInt>();
        let scale: Option<(P, P)> = (!limbs_agree).then(|| factor.inverse().map(|inverse| (factor, inverse))).flatten();
        Ok(Slot { bytes: offset..offset + limbs * size_of::<u32>(), scale })
    }

    /// The element is zero so far.
    fn write(&self, value: P, element: &mut [u8]) {
        let number: P::BigInt = self.scale.map_or(*value.form(), |(factor, _)| (value * factor).into_bigint());
        let (own, given): (&mut [u8], &[u8]) =
            (&mut element[self.bytes.clone()], bytemuck::cast_slice(number.as_ref()));
        let len: usize = own.len().min(given.len());
        own[..len].copy_from_slice(&given[..len]);
    }

    /// `None` unless it is below the modulus.
    fn read(&self, element: &[u8]) -> Option<P> {
        let mut number: P::BigInt = P::BigInt::default();
        let (target, own): (&mut [u8], &[u8]) =
            (bytemuck::cast_slice_mut(number.as_mut()), &element[self.bytes.clone()]);
        let (low, high) = own.split_at(own.len().min(target.len()));
        target[..low.len()].copy_from_slice(low);
        (number < P::MODULUS && high.iter().all(|&byte| byte == 0)).then_some(())?;
        self.scale.map_or(Some(P::from_form(number)), |(_, inverse)| Some(P::from_bigint(number)? * inverse))
    }
}

impl<A: Coordinates> Mapping<A> {
    fn new<T: Element>() -> Result<Mapping<A>, Error> {
        let (mut leaves, infinity): (Leaves, Infinity) = (Leaves::new(), A::infinity().0);
        T::__leaves(0, &mut leaves);
        let position = leaves.iter().position(|(_, leaf)| *leaf == Leaf::Flag && infinity != Infinity::Absent);
        let flag: Option<usize> = position.map(|position| leaves.remove(position).0);
        let wanted: usize = A::COUNT * A::Base::extension_degree() as usize;
        let slots = leaves.iter().map(|(offset, leaf)| Slot::new(*offset, leaf)).collect::<Result<Vec<_>, String>>();
        let problem: String = match slots {
            Err(problem) => problem,
            Ok(slots) if slots.len() != wanted => format!("it has {} numbers, not {wanted}", slots.len()),
            Ok(_) if infinity == Infinity::NeedsFlag && flag.is_none() => {
                "(0, 0) is on this curve, so infinity needs a `bool` beside the coordinates".to_owned()
            }
            Ok(slots) => return Ok(Mapping { slots, flag }),
        };
        Err(Error::InvalidArgument(format!("`{}` cannot hold `{}`: {problem}", type_name::<T>(), type_name::<A>())))
    }

    fn write(&self, value: &A, element: &mut [u8]) {
        element.fill(0);
        let Some(coordinates) = value.coordinates() else {
            return self.flag.into_iter().for_each(|offset| element[offset] = 1);
        };
        let mut slots = self.slots.iter();
        for coordinate in coordinates {
            coordinate
                .to_base_prime_field_elements()
                .zip(&mut slots)
                .for_each(|(each, slot)| slot.write(each, element));
        }
    }

    fn read(&self, element: &[u8]) -> Option<A> {
        let is_zero = |slot: &Slot<PrimeOf<A>>| element[slot.bytes.clone()].iter().all(|&byte| byte == 0);
        let is_infinity = || self.flag.map_or_else(|| self.slots.iter().all(is_zero), |offset| element[offset] != 0);
        let mut groups = self.slots.chunks(A::Base::extension_degree() as usize);
        let next = || A::Base::from_base_prime_field_elems(groups.next()?.iter().map_while(|slot| slot.read(element)));
        A::infinity().1.filter(|_| is_infinity()).or_else(|| A::from_coordinates(next))
    }
}

impl Device {
    /// A copy of arkworks' values, as elements whose fields or `Uint`s hold their coordinates in order.
    ///
    /// Fails unless each field has their modulus. One of the same width gets their limbs as they are, and a `Uint`
    /// gets the plain value. An affine point at infinity sets the element's `bool`, or else is all zeros.
    pub fn upload_arkworks<T: Element>(&self, values: &[impl Arkworks]) -> Result<Buffer<T>, Error> {
        let (mapping, size): (Mapping<_>, usize) = (Mapping::new::<T>()?, T::LAYOUT.0);
        let encode = |values: &[_], bytes: &mut [u8]| {
            values.iter().zip(bytes.chunks_mut(size)).for_each(|(value, element)| mapping.write(value, element));
        };
        Storage::encoding(self, values, size, encode).map(Buffer::new)
    }
}

impl<T: Element> Buffer<T> {
    /// The reverse of [`Device::upload_arkworks`]. It refuses a number that is not reduced, but not a point off its curve.
    pub fn to_arkworks<A: Arkworks>(&self) -> Result<Vec<A>, Error> {
        let (mapping, mut values): (Mapping<A>, Vec<A>) = (Mapping::new::<T>()?, reserved_vec(self.len())?);
        let decode = |places: &mut [MaybeUninit<A>], bytes: &[u8]| {
            places.iter_mut().zip(bytes.chunks(T::LAYOUT.0)).try_for_each(|(place, element)| {
                place.write(mapping.read(element).ok_or(Error::InvalidElement(type_name::<A>()))?);
                Ok(())
            })
        };
        self.region().read_into(T::LAYOUT.0, &mut values.spare_capacity_mut()[..self.len()], decode)?;
        // SAFETY: without an error, `decode` has given every place a value.
        unsafe { values.set_len(self.len()) };
        Ok(values)
    }
}
