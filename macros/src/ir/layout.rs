//! What types are made of, and how they lie in memory.

use limbfuse_core::descriptor::{LIMB_BITS, MAX_LANE_BITS};
use limbfuse_core::montgomery::to_form;
use num_bigint::{BigInt, BigUint};

use super::{Code, Known, Place, Program, Root, Step};
use crate::types::{Scalar, Type};

/// What a number of unknown width is taken to need.
const GENERIC_LANE_WORDS: u64 = 16;
/// A value with more words a lane is likely to be in memory.
const MOST_REGISTER_WORDS: u64 = 96;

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

    /// The type of a place that has no reference on its way.
    pub fn type_at(&self, code: &Code, place: &Place) -> Type {
        let root: &Type = match place.root {
            Root::Local(local) => &code.locals[local].ty,
            Root::Constant(id) => &self.constants[id].ty,
        };
        place.steps.iter().fold(root.clone(), |whole, step| match step {
            Step::Part(position, _) => self.parts(&whole).swap_remove(*position),
            _ => whole.children()[0].clone(),
        })
    }

    /// About how many words of a value one lane holds.
    pub fn lane_words(&self, ty: &Type) -> u64 {
        match ty {
            Type::Scalar(_) | Type::Slice(_) => 1,
            Type::Uint(descriptor) | Type::Field(_, descriptor) => {
                (descriptor.bits.min(MAX_LANE_BITS) / LIMB_BITS).into()
            }
            Type::Generic(_) | Type::UintOf(_) => GENERIC_LANE_WORDS,
            Type::Array(element, len) => self.lane_words(element).saturating_mul(*len),
            _ => self.parts(ty).iter().map(|part| self.lane_words(part)).sum(),
        }
    }

    /// Whether a value is too large to be copied or cleared without need.
    pub fn is_large(&self, ty: &Type) -> bool {
        self.lane_words(ty) > MOST_REGISTER_WORDS
    }

    /// Whether the type, or anything inside a value of it, is as wanted.
    pub fn contains(&self, ty: &Type, wanted: &impl Fn(&Type) -> bool) -> bool {
        wanted(ty) || self.inner_types(ty).iter().any(|part| self.contains(part, wanted))
    }

    pub fn contains_array(&self, ty: &Type) -> bool {
        self.contains(ty, &|part| matches!(part, Type::Array(..)))
    }

    /// The fields of a type and of those inside it, and how deeply they nest.
    pub fn extent(&self, ty: &Type) -> (usize, usize) {
        let add = |(fields, depth): (usize, usize), part: (usize, usize)| (fields + part.0, depth.max(part.1 + 1));
        let (fields, depth) = self.inner_types(ty).iter().map(|part| self.extent(part)).fold((0, 0), add);
        (fields.max(1), depth)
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
            _ => self.laid_out(ty).1,
        }
    }

    /// Where each of a type's parts starts, and the layout of the whole.
    pub fn laid_out(&self, ty: &Type) -> (Vec<u64>, (u64, u64)) {
        let (mut offsets, mut end, mut largest): (Vec<u64>, u64, u64) = (Vec::new(), 0, 1);
        for (size, alignment) in self.parts(ty).iter().map(|part| self.layout(part)) {
            offsets.push(end.next_multiple_of(alignment));
            (end, largest) = (end.next_multiple_of(alignment) + size, largest.max(alignment));
        }
        (offsets, (end.next_multiple_of(largest), largest))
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
