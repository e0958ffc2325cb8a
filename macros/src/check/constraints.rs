//! Decides rules on widths.

use super::Checker;
use crate::ir::{Constraint, Rule};
use crate::limits::MAX_LOCAL_BYTES;
use crate::types::{Type, Wrapper};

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
            Rule::Holds(ty, value) if ty.is_uint() && value.bits() <= 32 => Some(true),
            Rule::Holds(ty, value) => Some(value.bits() <= bits(ty)?.into()),
            Rule::NoWider(a, b) if a == b => Some(true),
            Rule::NoWider(a, b) => Some(bits(a)? <= bits(b)?),
            Rule::HalfOf(a, b) => Some(2 * bits(a)? == bits(b)?),
            Rule::SmallEnough(ty) if self.program.layout(ty).0 > MAX_LOCAL_BYTES => Some(false),
            // The layout counts a generic number as one limb, and it has at most 1024.
            Rule::SmallEnough(ty) => {
                (!ty.is_generic() || 1024 * self.program.layout(ty).0 <= MAX_LOCAL_BYTES).then_some(true)
            }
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
