//! The sign of an integer whose type nothing fixes. It is unsigned unless it is negated, where Rust has `i32`.

use std::collections::HashSet;

use proc_macro2::Span;

use super::Body;
use crate::ir::LocalId;
use crate::types::{Scalar, Type};

/// What waits until inference is over.
#[derive(Default)]
pub struct Signs {
    pub negations: Vec<(LocalId, Span)>,
    /// Results of `-` and `!`, which may be below 0 in Rust.
    pub differences: Vec<LocalId>,
    /// As in `x < 0`, which no unsigned value needs.
    pub tests: Vec<(LocalId, Span)>,
    /// As in `x as i64` or `x > 0`, which show a wish for a sign only after a difference.
    pub hints: Vec<(LocalId, Span)>,
}

impl Body<'_, '_> {
    pub fn settle_signs(&mut self) {
        let Signs { negations, differences, tests, hints } = std::mem::take(&mut self.signs);
        for (local, span) in negations {
            let is_narrow: bool = self.open_integer(&self.ty(local)).is_some_and(|integer| integer.fits(Scalar::I32));
            self.unify(&self.ty(local), &Type::Scalar(if is_narrow { Scalar::I32 } else { Scalar::I64 }));
            if let Some(scalar) = self.ty(local).integer().filter(|scalar| !scalar.is_signed()) {
                self.checker.diagnostics.at(span, format!("`{}` has no sign; write `.wrapping_neg()`", scalar.name()));
            }
        }
        let subtracted: HashSet<Type> = differences.into_iter().map(|local| self.ty(local)).collect();
        let hints: Vec<(LocalId, Span)> =
            hints.into_iter().filter(|(local, _)| subtracted.contains(&self.ty(*local))).collect();
        let mut warned: HashSet<Type> = HashSet::new();
        for (local, span) in tests.into_iter().chain(hints) {
            let default: Option<Scalar> = self.open_integer(&self.ty(local)).map(|integer| integer.default_type());
            if let Some(name) =
                default.filter(|scalar| !scalar.is_signed() && warned.insert(self.ty(local))).map(Scalar::name)
            {
                let advice = format!("give its first literal a type, as in `5i32` or `5{name}`");
                self.warn(
                    span,
                    &format!("nothing fixes this integer's type, so it is `{name}` and never below 0; {advice}"),
                );
            }
        }
    }
}
