//! Literals and constants in CUDA.

use num_bigint::{BigInt, Sign};

use super::{Emitter, list, name, words};
use crate::ir::Known;
use crate::types::Type;

impl Emitter<'_> {
    pub(super) fn literal(&self, ty: &Type, number: &BigInt) -> String {
        let spelt = self.ty(ty);
        if let Type::Scalar(_) = ty {
            return format!("{spelt}({}ull)", i128::try_from(number).unwrap_or(0) as u64);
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
            Known::Parts(parts) => {
                let parts = self.program.typed_parts(ty, parts).into_iter().map(|(ty, part)| self.known(&ty, part));
                format!("make<{}>({})", self.ty(ty), list(parts))
            }
        }
    }

    pub(super) fn constant_place(&self, id: usize) -> String {
        self.used.borrow_mut().constants.insert(id);
        format!("{}()", name('c', id, &self.program.constants[id].header.name))
    }

    /// A constant that may be indexed at run time lives in memory. Any other folds into the code.
    pub(super) fn constant(&self, id: usize) -> String {
        let constant = &self.program.constants[id];
        let Some(value) = &constant.value else { return String::new() };
        let (getter, ty) = (name('c', id, &constant.header.name), &constant.ty);
        if !self.program.contains_array(ty) {
            return format!("LIMBFUSE_INLINE auto {getter}() {{ return {}; }}\n", self.known(ty, value));
        }
        let mut bytes: Vec<u8> = Vec::new();
        self.program.encode(ty, value, &mut bytes);
        bytes.resize(bytes.len().max(1).next_multiple_of(4), 0);
        let table = name('t', id, &constant.header.name);
        format!(
            "alignas(16) __device__ const u32 {table}[] = {{{}}};\n\
             LIMBFUSE_INLINE auto {getter}() {{ return Stored<{}, LANES>{{(char*){table}}}; }}\n",
            words(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes)),
            self.ty(ty),
        )
    }
}
