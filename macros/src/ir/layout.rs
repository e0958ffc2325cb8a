//! What types are made of, and how they lie in memory.

use limbfuse_core::montgomery::to_form;
use num_bigint::{BigInt, BigUint};

use super::{Known, Program};
use crate::types::{Scalar, Type};

/// A GPU thread has 512 KB of local memory for all its values.
pub const MAX_LOCAL_BYTES: u64 = 64 << 10;
pub const MAX_TYPE_BYTES: u64 = 16 << 20;

impl Program {
    /// The fields in memory of anything but a number or an array.
    pub fn parts(&self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::Tuple(parts) => parts.clone(),
            Type::Struct(id, generics) => {
                self.structs[*id].fields.iter().map(|field| field.ty.substituted(generics)).collect()
            }
            Type::Wrapped(wrapper, uint) => wrapper.parts(uint),
            Type::Result(value) => vec![Type::ArithError, (**value).clone()],
            Type::ArithError => vec![Type::U32, Type::U32],
            _ => Vec::new(),
        }
    }

    /// The types directly inside a value of this one.
    pub fn inner_types(&self, ty: &Type) -> Vec<Type> {
        if let Type::Struct(..) = ty { self.parts(ty) } else { ty.children().to_vec() }
    }

    /// The type of each of a value's `count` fields or elements.
    pub fn part_types(&self, ty: &Type, count: usize) -> Vec<Type> {
        if let Type::Array(element, _) = ty { vec![(**element).clone(); count] } else { self.parts(ty) }
    }

    /// Whether the type, or anything inside a value of it, is as wanted.
    pub fn contains(&self, ty: &Type, wanted: &impl Fn(&Type) -> bool) -> bool {
        wanted(ty) || self.inner_types(ty).iter().any(|part| self.contains(part, wanted))
    }

    pub fn contains_array(&self, ty: &Type) -> bool {
        self.contains(ty, &|part| matches!(part, Type::Array(..)))
    }

    /// Size and alignment, as in C. A generic number counts as one limb.
    pub fn layout(&self, ty: &Type) -> (u64, u64) {
        match ty {
            Type::Scalar(scalar) => (scalar.bits().div_ceil(8).into(), scalar.bits().div_ceil(8).into()),
            Type::Uint(descriptor) | Type::Field(_, descriptor) => ((descriptor.bits / 8).into(), 4),
            Type::Generic(_) | Type::UintOf(_) => (4, 4),
            Type::Array(element, len) => {
                let (size, alignment) = self.layout(element);
                (size.saturating_mul(*len).min(u64::from(u32::MAX) + 1), alignment)
            }
            _ => {
                let place = |(end, largest): (u64, u64), (size, alignment): (u64, u64)| {
                    (end.next_multiple_of(alignment) + size, largest.max(alignment))
                };
                let (end, alignment) = self.parts(ty).iter().map(|part| self.layout(part)).fold((0, 1), place);
                (end.next_multiple_of(alignment), alignment)
            }
        }
    }

    /// Whether the host's type is `Pod`. A generic struct is so only if it is at every width.
    pub fn is_plain(&self, ty: &Type) -> bool {
        match ty {
            Type::Scalar(Scalar::Bool) | Type::Tuple(_) | Type::Result(_) | Type::ArithError => false,
            Type::Array(element, _) => self.is_plain(element),
            Type::Struct(id, _) => {
                let declared = &self.structs[*id];
                let layouts: Vec<(u64, u64)> = declared.fields.iter().map(|field| self.layout(&field.ty)).collect();
                let unpadded = if declared.generics.is_empty() {
                    layouts.iter().map(|layout| layout.0).sum::<u64>() == self.layout(ty).0
                } else {
                    layouts.iter().all(|layout| layout.1 == layouts[0].1)
                };
                unpadded && declared.fields.iter().all(|field| self.is_plain(&field.ty))
            }
            _ => true,
        }
    }

    /// The limbs that stand for a number, without the zeros on top: for a field, its Montgomery form.
    pub fn limbs(&self, ty: &Type, number: &BigInt) -> Vec<u32> {
        let stored: BigUint = match ty {
            Type::Field(id, descriptor) => to_form(number.magnitude(), &self.fields[*id].modulus, descriptor.bits),
            _ => number.magnitude().clone(),
        };
        let mut limbs = stored.to_u32_digits();
        limbs.resize(limbs.len().max(1), 0);
        limbs
    }

    /// The type of each of a known value's parts.
    pub fn typed_parts<'a>(&self, ty: &Type, parts: &'a [Known]) -> Vec<(Type, &'a Known)> {
        self.part_types(ty, parts.len()).into_iter().zip(parts).collect()
    }

    /// Appends a value as it lies in memory.
    pub fn encode(&self, ty: &Type, value: &Known, bytes: &mut Vec<u8>) {
        let (size, alignment) = self.layout(ty);
        bytes.resize(bytes.len().next_multiple_of(alignment as usize), 0);
        let end = bytes.len() + size as usize;
        match (value, ty) {
            (Known::Number(number), Type::Scalar(_)) => bytes.extend(i128::try_from(number).unwrap_or(0).to_le_bytes()),
            (Known::Number(number), _) => bytes.extend(self.limbs(ty, number).into_iter().flat_map(u32::to_le_bytes)),
            (Known::Parts(parts), _) => {
                for (ty, part) in self.typed_parts(ty, parts) {
                    self.encode(&ty, part, bytes);
                }
            }
        }
        bytes.resize(end, 0);
    }
}
