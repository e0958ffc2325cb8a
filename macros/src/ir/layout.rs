//! What types are made of, and how they lie in memory.

use limbfuse_core::descriptor::{LIMB_BITS, MAX_LANE_BITS};
use limbfuse_core::montgomery::to_form;
use num_bigint::{BigInt, BigUint};

use super::{Code, Known, Place, Program, Root, Step};
use crate::types::{Bound, Scalar, Type};

/// What a number of unknown width is taken to need.
const GENERIC_LANE_WORDS: u64 = 16;
/// The same for an array of unknown length, in elements.
const GENERIC_LEN: u64 = 16;
/// A value with more words a lane is likely to be in memory.
const MOST_REGISTER_WORDS: u64 = 96;

impl Program {
    /// The fields in memory of anything but a number or an array.
    pub fn parts(&self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::Tuple(parts) => parts.clone(),
            Type::Struct(id, generics) => self.structs[*id]
                .fields
                .iter()
                .map(|field| self.normalised(&field.ty.substituted(generics), &[]))
                .collect(),
            Type::Wrapped(wrapper, uint) => wrapper.parts(uint),
            Type::Result(value) => vec![Type::ArithError, (**value).clone()],
            Type::ArithError => vec![Type::U32, Type::U32],
            _ => Vec::new(),
        }
    }

    /// The types directly inside a value of this one.
    pub fn inner_types(&self, ty: &Type) -> Vec<Type> {
        match ty {
            Type::Struct(..) => self.parts(ty),
            Type::Derived(..) | Type::Associated(..) => Vec::new(),
            _ => ty.children().to_vec(),
        }
    }

    /// The type of a place that has no reference on its way.
    pub fn type_at(&self, code: &Code, place: &Place) -> Type {
        place.steps.iter().fold(self.root_type(code, place.root).clone(), |whole, step| self.type_after(&whole, step))
    }

    pub fn root_type<'a>(&'a self, code: &'a Code, root: Root) -> &'a Type {
        match root {
            Root::Local(local) => &code.locals[local].ty,
            Root::Constant(id) => &self.constants[id].ty,
        }
    }

    pub fn type_after(&self, whole: &Type, step: &Step) -> Type {
        match (step, whole) {
            (Step::Part(position), Type::Struct(id, generics)) => {
                self.normalised(&self.structs[*id].fields[*position].ty.substituted(generics), &[])
            }
            (Step::Part(position), _) => self.parts(whole).swap_remove(*position),
            (Step::Range(..), _) => Type::Slice(Box::new(whole.children()[0].clone())),
            _ => whole.children()[0].clone(),
        }
    }

    /// About how many words of a value one lane holds.
    pub fn lane_words(&self, ty: &Type) -> u64 {
        match ty {
            Type::Scalar(_) | Type::Atomic(_) | Type::Slice(_) => 1,
            Type::Uint(descriptor) | Type::Field(_, descriptor) => {
                (descriptor.bits.min(MAX_LANE_BITS) / LIMB_BITS).into()
            }
            Type::Generic(_) | Type::Derived(..) | Type::Associated(..) => GENERIC_LANE_WORDS,
            Type::Array(element, _) => self.lane_words(element).saturating_mul(ty.known_len().unwrap_or(GENERIC_LEN)),
            _ => self.parts(ty).iter().map(|part| self.lane_words(part)).sum(),
        }
    }

    /// Whether a value is too large to be copied or cleared without need.
    pub fn is_large(&self, ty: &Type) -> bool {
        self.lane_words(ty) > MOST_REGISTER_WORDS
    }

    /// Whether the type, or anything inside a value of it, is as wanted.
    pub fn contains(&self, ty: &Type, wanted: &impl Fn(&Type) -> bool) -> bool {
        self.find_inside(ty, wanted).is_some()
    }

    pub fn find_inside(&self, ty: &Type, wanted: &impl Fn(&Type) -> bool) -> Option<Type> {
        if wanted(ty) {
            Some(ty.clone())
        } else {
            self.inner_types(ty).iter().find_map(|part| self.find_inside(part, wanted))
        }
    }

    pub fn contains_array(&self, ty: &Type) -> bool {
        self.contains(ty, &|part| matches!(part, Type::Array(..)))
    }

    pub fn contains_secret(&self, ty: &Type) -> bool {
        self.contains(ty, &|part| part.secret_value().is_some())
    }

    /// The fields of a type and of those inside it, and how deeply they nest.
    pub fn extent(&self, ty: &Type) -> (usize, usize) {
        let add = |(fields, depth): (usize, usize), part: (usize, usize)| (fields + part.0, depth.max(part.1 + 1));
        let (fields, depth) = self.inner_types(ty).iter().map(|part| self.extent(part)).fold((0, 0), add);
        (fields.max(1), depth)
    }

    /// Size and alignment, as in C. A generic type counts as one limb, and a generic length as 1.
    pub fn layout(&self, ty: &Type) -> (u64, u64) {
        match ty {
            Type::Scalar(scalar) | Type::Atomic(scalar) => {
                (scalar.bits().div_ceil(8).into(), scalar.bits().div_ceil(8).into())
            }
            Type::Uint(descriptor) | Type::Field(_, descriptor) => ((descriptor.bits / 8).into(), 4),
            Type::Generic(_) | Type::Derived(..) | Type::Associated(..) => (4, 4),
            Type::Array(element, _) => {
                let (size, alignment) = self.layout(element);
                (size.saturating_mul(ty.known_len().unwrap_or(1)).min(u64::from(u32::MAX) + 1), alignment)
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
            _ if ty.bound() == Some(Bound::Any) || self.as_enum(ty).is_some() || ty.secret_value().is_some() => false,
            Type::Array(element, _) => self.is_plain(element),
            Type::Struct(..) => {
                let parts: Vec<Type> = self.parts(ty);
                let layouts: Vec<(u64, u64)> = parts.iter().map(|part| self.layout(part)).collect();
                let unpadded = if !ty.is_generic() {
                    layouts.iter().map(|layout| layout.0).sum::<u64>() == self.layout(ty).0
                } else {
                    layouts.iter().all(|layout| layout.1 == layouts[0].1)
                };
                unpadded && parts.iter().all(|part| self.is_plain(part))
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
    pub fn typed_parts<'a>(&self, ty: &Type, value: &'a Known) -> Vec<(Type, &'a Known)> {
        let types: Vec<Type> =
            if let Type::Array(element, _) = ty { vec![(**element).clone(); value.len()] } else { self.parts(ty) };
        types.into_iter().zip(value.parts()).collect()
    }

    /// The value whose bytes are all zero.
    pub fn blank(&self, ty: &Type) -> Known {
        match ty {
            Type::Scalar(_) | Type::Uint(_) | Type::Field(..) => Known::Number(BigInt::ZERO),
            Type::Array(element, _) => {
                Known::Repeated(self.blank(element).into(), ty.known_len().unwrap_or(0) as usize)
            }
            _ => Known::Parts(self.parts(ty).iter().map(|part| self.blank(part)).collect()),
        }
    }

    /// Appends a value as it lies in memory.
    pub fn encode(&self, ty: &Type, value: &Known, bytes: &mut Vec<u8>) {
        let (size, alignment) = self.layout(ty);
        bytes.resize(bytes.len().next_multiple_of(alignment as usize), 0);
        let end = bytes.len() + size as usize;
        match (value, ty) {
            (Known::Number(number), Type::Scalar(_)) => {
                bytes.extend(u128::try_from(Scalar::U128.wrapped(number)).unwrap_or(0).to_le_bytes());
            }
            (Known::Number(number), _) => bytes.extend(self.limbs(ty, number).into_iter().flat_map(u32::to_le_bytes)),
            (Known::Repeated(element, len), _) => {
                let mut one: Vec<u8> = Vec::new();
                self.encode(&ty.children()[0], element, &mut one);
                bytes.extend(one.repeat(*len));
            }
            (Known::Parts(_), _) => {
                for (ty, part) in self.typed_parts(ty, value) {
                    self.encode(&ty, part, bytes);
                }
            }
        }
        bytes.resize(end, 0);
    }
}
