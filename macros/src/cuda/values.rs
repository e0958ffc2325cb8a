//! Literals and constants in CUDA.

use num_bigint::{BigInt, Sign};
use syn::Ident;

use super::{Declaration, Emitter, list, words};
use crate::ir::{Constant, Id, Known};
use crate::types::{Scalar, Type};

impl Emitter<'_> {
    pub(super) fn literal(&self, ty: &Type, number: &BigInt) -> String {
        let spelt = self.ty(ty);
        if let Type::Scalar(scalar) = ty {
            let (low, high) = (Scalar::U64.wrapped(number), Scalar::U64.wrapped(&(number >> u64::BITS)));
            return if *scalar == Scalar::U128 {
                format!("(u128({high}ull) << 64 | {low}ull)")
            } else {
                format!("{spelt}({low}ull)")
            };
        }
        let uint = self.ty(&ty.uint().unwrap_or(Type::Error));
        let limbs = format!("literal<{uint}, {}>()", words(self.program.limbs(ty, number)));
        let magnitude = match ty {
            Type::Field(..) => format!("{spelt}::of({limbs}.limbs)"),
            _ if ty.is_field() => format!("field_new<{spelt}>({limbs})"),
            _ => limbs,
        };
        if number.sign() == Sign::Minus { format!("field_neg({magnitude})") } else { magnitude }
    }

    fn known(&self, ty: &Type, value: &Known) -> String {
        match value {
            Known::Number(number) => self.literal(ty, number),
            _ => {
                let parts = self.program.typed_parts(ty, value).into_iter().map(|(ty, part)| self.known(&ty, part));
                format!("make<{}>({})", self.ty(ty), list(parts))
            }
        }
    }

    pub(super) fn constant_place(&self, id: Id) -> String {
        let written: &Ident = &self.program.constants[id].header.name;
        self.declared(Declaration::Constant(id), 'c', written, |getter| self.constant(id, getter)) + "()"
    }

    /// A constant that may be indexed at run time lives in memory, and so does one that the lanes may not hold.
    /// Any other folds into the code.
    fn constant(&self, id: Id, getter: &str) -> String {
        let Constant { ty, value: Some(value), .. } = &self.program.constants[id] else { return String::new() };
        if !self.program.contains(ty, &|part| matches!(part, Type::Array(..)) || self.is_only_stored(part)) {
            return format!("LIMBFUSE_INLINE auto {getter}() {{ return {}; }}\n", self.known(ty, value));
        }
        let mut bytes: Vec<u8> = Vec::new();
        self.program.encode(ty, value, &mut bytes);
        let len: usize = bytes.len().max(1).div_ceil(4);
        bytes.resize(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| (last + 1).next_multiple_of(4)), 0);
        format!(
            "{}alignas(16) __device__ const u32 {getter}_words[{len}] = {{{}}};\n\
             LIMBFUSE_INLINE auto {getter}() {{ return Stored<{}, LANES>{{(char*){getter}_words}}; }}\n",
            self.layout_assertions(ty),
            words(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes)),
            self.ty(ty),
        )
    }
}
