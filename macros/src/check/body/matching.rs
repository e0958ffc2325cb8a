//! Lowers checked patterns to tests and bindings, for `match` and every form of `let`.

use proc_macro2::Span;
use syn::{Expr, Pat};

use super::patterns::Pattern;
use super::{Body, NO_HINT};
use crate::ir::{BinaryOp, Label, LocalId, Place, Statement, Step, UnaryOp, Value};
use crate::types::Type;

impl Body<'_, '_> {
    /// A field of a tuple or struct, or an element of an array.
    pub fn part_of(&mut self, whole: LocalId, position: usize, span: Span) -> LocalId {
        let (step, ty) = match (self.ty(whole), self.members(&self.ty(whole)).into_iter().nth(position)) {
            (Type::Array(element, _), _) => (Step::Index(self.number(Type::USIZE, position, span)), *element),
            (_, Some((name, ty))) => (Step::Part(position, name), ty),
            _ => return self.excused(Type::Error),
        };
        self.define(ty, Value::Read(Place::of(whole).then(step)), span)
    }

    /// Each pattern inside this one, with the part of the value that it matches.
    fn inner_matches<'p>(&mut self, pattern: &'p Pattern, value: LocalId) -> Vec<(&'p Pattern, LocalId)> {
        let (inner, op, ty, span) = match (pattern, self.ty(value)) {
            (Pattern::Bind { inner, .. }, _) => return vec![(inner, value)],
            (Pattern::Parts(parts, span), _) => {
                let written = parts.iter().enumerate().filter(|(_, part)| !matches!(part, Pattern::Any));
                return written.map(|(position, part)| (part, self.part_of(value, position, *span))).collect();
            }
            (Pattern::Ok(inner, span), Type::Result(ty)) => (inner, UnaryOp::ValueOf, *ty, span),
            (Pattern::Err(inner, span), _) => (inner, UnaryOp::ErrorOf, Type::ArithError, span),
            (Pattern::Variant(_, inner, span), _) => (inner, UnaryOp::ErrorPayload, Type::U32, span),
            _ => return Vec::new(),
        };
        if let Pattern::Any = **inner {
            Vec::new()
        } else {
            vec![(inner, self.define(ty, Value::Unary(op, value), *span))]
        }
    }

    /// Jumps to `otherwise` unless the value matches.
    pub fn test(&mut self, pattern: &Pattern, value: LocalId, otherwise: Label) {
        let require = |body: &mut Self, fact: Value, wanted: bool, span: Span| {
            let (fact, leave) =
                (body.define(Type::BOOL, fact, span), |body: &mut Self| body.push(Statement::Break(otherwise)));
            if wanted { body.unless(fact, leave) } else { body.branch(fact, leave, |_| {}) }
        };
        match pattern {
            Pattern::Range(Some(low), Some(high), span) if low == high => {
                let number = self.number(self.ty(value), low.clone(), *span);
                require(self, Value::Equal(value, number), true, *span);
            }
            Pattern::Range(low, high, span) => {
                let [low, high] = [low, high].map(|end| end.clone().map(|end| self.number(self.ty(value), end, *span)));
                for (a, b) in low.map(|low| (value, low)).into_iter().chain(high.map(|high| (high, value))) {
                    require(self, Value::Binary(BinaryOp::Less, a, b), false, *span);
                }
            }
            Pattern::Ok(_, span) | Pattern::Err(_, span) => {
                require(self, Value::Unary(UnaryOp::IsOk, value), matches!(pattern, Pattern::Ok(..)), *span);
            }
            Pattern::Variant(error, _, span) => {
                let (code, wanted) = (
                    self.define(Type::U32, Value::Unary(UnaryOp::ErrorCode, value), *span),
                    self.number(Type::U32, error.encode().0, *span),
                );
                require(self, Value::Equal(code, wanted), true, *span);
            }
            Pattern::Or(cases) => self.labelled(|body, matched| {
                for case in cases {
                    body.labelled(|body, next| {
                        body.test(case, value, next);
                        body.push(Statement::Break(matched));
                    });
                }
                body.push(Statement::Break(otherwise));
            }),
            Pattern::Refused(_) => require(self, Value::Literal(1.into()), true, Span::call_site()),
            Pattern::Any | Pattern::Bind { .. } | Pattern::Parts(..) => {}
        }
        for (inner, part) in self.inner_matches(pattern, value) {
            self.test(inner, part, otherwise);
        }
    }

    /// Binds the names of a pattern that matches. `is_sole_use` lets a temporary become the variable.
    pub fn bind(&mut self, pattern: &Pattern, value: LocalId, is_sole_use: bool) {
        match pattern {
            Pattern::Bind { name, is_mutable, inner } => {
                let reuses = is_sole_use && self.locals[value].name.is_none() && matches!(**inner, Pattern::Any);
                let local = if reuses {
                    value
                } else {
                    self.define(self.ty(value), Value::Read(Place::of(value)), name.span())
                };
                self.name_local(name, *is_mutable, local);
            }
            Pattern::Refused(names) => {
                for name in names {
                    let unknown = self.excused(Type::Error);
                    self.name_local(name, true, unknown);
                }
            }
            _ => {}
        }
        for (inner, part) in self.inner_matches(pattern, value) {
            self.bind(inner, part, part != value);
        }
    }

    pub fn bind_irrefutable(&mut self, written: &Pat, value: LocalId) {
        let pattern = self.pattern(written, &self.ty(value));
        if let Some(missed) = self.uncovered(&[&pattern], &self.ty(value)) {
            self.error(
                written,
                format!("this pattern does not match `{missed}`; write `let .. else`, `if let` or `match`"),
            );
        }
        self.bind(&pattern, value, true);
    }

    pub fn let_else(&mut self, written: &Pat, value: LocalId, otherwise: &Expr) {
        let pattern = self.pattern(written, &self.ty(value));
        self.labelled(|body, matched| {
            body.labelled(|body, failed| {
                body.test(&pattern, value, failed);
                body.push(Statement::Break(matched));
            });
            let result = body.value(otherwise, NO_HINT);
            if body.is_reachable && !body.ty(result).is_excused() {
                body.error(otherwise, "the `else` of a `let` must end in `return`, `break` or `continue`");
            }
        });
        self.bind(&pattern, value, false);
    }

    pub fn match_expression(&mut self, choice: &syn::ExprMatch, hint: &Type) -> LocalId {
        let value = self.value(&choice.expr, NO_HINT);
        let patterns: Vec<Pattern> = choice.arms.iter().map(|arm| self.pattern(&arm.pat, &self.ty(value))).collect();
        let unguarded: Vec<&Pattern> = patterns
            .iter()
            .zip(&choice.arms)
            .filter(|(_, arm)| arm.guard.is_none())
            .map(|(pattern, _)| pattern)
            .collect();
        if let Some(missed) = self.uncovered(&unguarded, &self.ty(value)).filter(|_| !self.ty(value).is_excused()) {
            self.error(&choice.expr, format!("no arm matches `{missed}`; add one, or end with `_ => ..`"));
        }
        // The arms cover every value, so whatever gets as far as the last one without a guard matches it.
        let untested = choice.arms.iter().rposition(|arm| arm.guard.is_none());
        let join = self.open_join(hint, choice.match_token.span);
        self.labelled(|body, done| {
            for (position, (arm, pattern)) in choice.arms.iter().zip(&patterns).enumerate() {
                body.labelled(|body, next| {
                    if Some(position) != untested {
                        body.test(pattern, value, next);
                    }
                    body.bind(pattern, value, false);
                    if let Some((_, guard)) = &arm.guard {
                        body.condition(guard, next);
                    }
                    let result = body.value(&arm.body, hint);
                    body.arrive(&join, result, &arm.body);
                    body.push(Statement::Break(done));
                });
            }
        });
        self.close_join(&join)
    }
}
