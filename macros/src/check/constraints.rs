//! Decides rules on widths and lengths.

use limbfuse_core::descriptor::{LIMB_BITS, MAX_BITS};

use super::Checker;
use crate::ir::{Constraint, Rule};
use crate::limits::MAX_LOCAL_BYTES;
use crate::types::{Bound, Type, Wrapper};

fn bits(ty: &Type) -> Option<u32> {
    match ty {
        Type::Uint(descriptor) => Some(descriptor.bits),
        Type::Wrapped(Wrapper::Wide, half) => Some(2 * bits(half)?),
        _ => None,
    }
}

impl Rule {
    pub fn map_types(&self, mut change: impl FnMut(&Type) -> Type) -> Rule {
        match self {
            Rule::Holds(ty, value) => Rule::Holds(change(ty), value.clone()),
            Rule::NoWider(a, b) => Rule::NoWider(change(a), change(b)),
            Rule::HalfOf(a, b) => Rule::HalfOf(change(a), change(b)),
            Rule::SmallEnough(ty) => Rule::SmallEnough(change(ty)),
            Rule::Exists(ty) => Rule::Exists(change(ty)),
            Rule::Comparable(ty) => Rule::Comparable(change(ty)),
        }
    }
}

impl Checker<'_> {
    /// `None` if that depends on type arguments.
    fn is_kept(&self, rule: &Rule) -> Option<bool> {
        let mut has_error = false;
        rule.map_types(|ty| {
            has_error |= ty.mentions(&Type::is_excused);
            Type::Error
        });
        match rule {
            _ if has_error => Some(true),
            Rule::Holds(Type::Field(id, _), value) => Some(*value < self.program.fields[*id].modulus),
            Rule::Holds(ty, value) if ty.is_field() && value.bits() <= 1 => Some(true),
            Rule::Holds(ty, value) if ty.is_uint() && value.bits() <= 32 => Some(true),
            Rule::Holds(ty, value) => Some(value.bits() <= bits(ty)?.into()),
            Rule::NoWider(a, b) if a == b => Some(true),
            Rule::NoWider(a, b) => Some(bits(a)? <= bits(b)?),
            Rule::HalfOf(a, b) => Some(2 * bits(a)? == bits(b)?),
            Rule::SmallEnough(ty) if self.program.layout(ty).0 > MAX_LOCAL_BYTES => Some(false),
            // The layout counts a generic number as one limb, and it has at most 1024.
            Rule::SmallEnough(ty) if self.is_any(ty) || self.program.contains(ty, &Type::has_generic_len) => None,
            Rule::SmallEnough(ty) => {
                (!ty.is_generic() || 1024 * self.program.layout(ty).0 <= MAX_LOCAL_BYTES).then_some(true)
            }
            Rule::Exists(Type::Array(_, len)) if matches!(**len, Type::Derived(..)) => Some(true),
            Rule::Exists(Type::Array(_, len)) => (!len.is_generic()).then(|| **len != Type::Number(0)),
            Rule::Exists(ty) => (!ty.is_generic()).then_some(!matches!(ty, Type::Derived(..))),
            Rule::Comparable(ty) if self.program.contains(ty, &|part| matches!(part, Type::Result(_))) => Some(false),
            Rule::Comparable(ty) => (!self.is_any(ty)).then_some(true),
        }
    }

    /// Whether a value of this type may hold one of any type.
    fn is_any(&self, ty: &Type) -> bool {
        self.program.contains(ty, &|part| part.bound() == Some(Bound::Any))
    }

    /// What to say where a derived width or a length is none.
    pub fn non_existence(&self, ty: &Type) -> String {
        match ty {
            Type::Array(..) => format!("`{}` needs at least one element", self.name(ty)),
            _ => format!(
                "`{}` needs a width that is a multiple of {LIMB_BITS} up to {MAX_BITS}, and suits its mode",
                self.name(ty)
            ),
        }
    }

    /// Reports a broken constraint, and adds one that is still open to `open`.
    pub fn settle(&mut self, constraint: Constraint, open: &mut Vec<Constraint>) {
        match self.is_kept(&constraint.rule) {
            Some(false) => self.diagnostics.at(constraint.span, constraint.message),
            None if open.iter().all(|earlier| earlier.rule != constraint.rule) => open.push(constraint),
            _ => {}
        }
    }
}
