//! Lowers checked patterns to tests and bindings, for `match` and every form of `let`.

use proc_macro2::Span;
use syn::{Expr, Pat};

use super::control::Join;
use super::expressions::start_of;
use super::patterns::{BindingMode, Pattern};
use super::places::{Access, Target};
use super::references::NO_LIMB_REFERENCE;
use super::scopes::Name;
use super::{Body, NO_HINT};
use crate::ir::{
    Argument, BinaryOp, Label, LocalId, Mention, Place, Root, Statement, Step, UnaryOp, Value, any_statement,
};
use crate::types::Type;

const ERROR_IS_COPIED: &str = "an error cannot be changed in place; assign a whole `Err(..)` to the `Result`";

/// Whether code can change a local from before `first`, or anything through a reference.
fn has_effects(statements: &[Statement], first: LocalId) -> bool {
    any_statement(statements, |statement| {
        let is_indirect = |place: &Place| place.steps.iter().any(|step| matches!(step, Step::Deref(_)));
        let mut found: bool = match statement {
            Statement::Assign(place, _) => is_indirect(place),
            Statement::Let(_, Value::Call { arguments, .. }) => {
                arguments.iter().any(|argument| matches!(argument, Argument::BorrowedMut(_)))
            }
            _ => false,
        };
        statement.mentions(&mut |&local, mention| found |= mention == Mention::Assigns && local < first);
        found
    })
}

impl Body<'_, '_> {
    /// What a pattern looks at. A limb has no place, so it is read once.
    pub fn scrutinee(&mut self, expression: &Expr, hint: &Type) -> Target {
        let target: Target = self.target(expression, hint);
        self.advance_obligations();
        if target.limb.is_none() {
            return target;
        }
        let limb: LocalId = self.read(&target, start_of(expression));
        Target { access: Access::Barred(NO_LIMB_REFERENCE), ..self.target_of(limb) }
    }

    /// The type that patterns see, for which a table that is one known array is that array.
    pub fn matched_type(&self, target: &Target) -> Type {
        match self.target_type(target) {
            Type::Reference(id, referent) => {
                Type::Reference(id, self.loans[id].array.clone().map_or(referent, Box::new))
            }
            plain => plain,
        }
    }

    /// Each pattern inside this one, with the place that it matches.
    fn inner_matches<'p>(&mut self, pattern: &'p Pattern, whole: &Target) -> Vec<(&'p Pattern, Target)> {
        let (inner, op, ty, span) = match (pattern, self.target_type(whole)) {
            (Pattern::Bind { inner, .. } | Pattern::Case(_, inner, _), _) => return vec![(inner, whole.clone())],
            (Pattern::Deref(inner), _) => return vec![(inner, self.dereferenced(whole.clone(), true))],
            (Pattern::Parts(parts), _) => {
                return parts.iter().map(|(position, part)| (part, self.part_of(whole.clone(), *position))).collect();
            }
            (Pattern::Ok(inner, _), Type::Result(ty)) => {
                return vec![(
                    inner,
                    Target { place: whole.place.clone().then(Step::OkValue), ty: *ty, ..whole.clone() },
                )];
            }
            (Pattern::Err(inner, span), _) => (inner, UnaryOp::ErrorOf, Type::ArithError, *span),
            (Pattern::Variant(_, inner, span), _) => (inner, UnaryOp::ErrorPayload, Type::U32, *span),
            _ => return Vec::new(),
        };
        if let Pattern::Any = **inner {
            return Vec::new();
        }
        let value: LocalId = self.read(whole, span);
        let part: LocalId = self.define(ty, Value::Unary(op, value), span);
        vec![(inner, Target { access: Access::Barred(ERROR_IS_COPIED), ..self.target_of(part) })]
    }

    /// Jumps to `otherwise` unless the place matches.
    pub fn test(&mut self, pattern: &Pattern, target: &Target, otherwise: Label) {
        let require = |body: &mut Self, fact: Value, wanted: bool, span: Span| {
            let (fact, leave) =
                (body.define(Type::BOOL, fact, span), |body: &mut Self| body.push(Statement::Break(otherwise)));
            if wanted { body.unless(fact, leave) } else { body.branch(fact, leave, |_| {}) }
        };
        match pattern {
            Pattern::Range(Some(low), Some(high), span) if low == high => {
                let value: LocalId = self.read(target, *span);
                let number = self.number(self.ty(value), low.clone(), *span);
                require(self, Value::Equal(value, number), true, *span);
            }
            Pattern::Range(low, high, span) => {
                let value: LocalId = self.read(target, *span);
                let [low, high] = [low, high].map(|end| end.clone().map(|end| self.number(self.ty(value), end, *span)));
                for (a, b) in low.map(|low| (value, low)).into_iter().chain(high.map(|high| (high, value))) {
                    require(self, Value::Binary(BinaryOp::Less, a, b), false, *span);
                }
            }
            Pattern::Ok(_, span) | Pattern::Err(_, span) => {
                let value: LocalId = self.read(target, *span);
                require(self, Value::Unary(UnaryOp::IsOk, value), matches!(pattern, Pattern::Ok(..)), *span);
            }
            Pattern::Variant(error, _, span) => {
                let value: LocalId = self.read(target, *span);
                let (code, wanted) = (
                    self.define(Type::U32, Value::Unary(UnaryOp::ErrorCode, value), *span),
                    self.number(Type::U32, error.encode().0, *span),
                );
                require(self, Value::Equal(code, wanted), true, *span);
            }
            Pattern::Case(variant, _, span) => {
                let found: LocalId =
                    self.define(Type::U32, Value::Read(target.place.clone().then(Step::Part(0))), *span);
                let wanted: LocalId = self.number(Type::U32, *variant, *span);
                require(self, Value::Equal(found, wanted), true, *span);
            }
            Pattern::Or(cases) => self.labelled(|body, matched| {
                for case in cases {
                    body.labelled(|body, next| {
                        body.test(case, target, next);
                        body.push(Statement::Break(matched));
                    });
                }
                body.push(Statement::Break(otherwise));
            }),
            Pattern::Refused(_) => require(self, Value::Literal(1.into()), true, Span::call_site()),
            Pattern::Any | Pattern::Bind { .. } | Pattern::Parts(..) | Pattern::Deref(_) => {}
        }
        for (inner, part) in self.inner_matches(pattern, target) {
            self.test(inner, &part, otherwise);
        }
    }

    /// Binds the names of a pattern that matches.
    pub fn bind(&mut self, pattern: &Pattern, target: &Target) {
        match pattern {
            Pattern::Bind { name, is_mutable, mode, .. } => {
                let first: LocalId = self.code.locals.len();
                let value: LocalId = match mode {
                    BindingMode::Copy => self.carry(target.clone(), name.span()),
                    _ => self.borrow(target.clone(), *mode == BindingMode::Mutable, name.span()),
                };
                let local: LocalId = self.own(value, first);
                self.name_local(name, *is_mutable, local);
            }
            Pattern::Or(cases) if !pattern.names().is_empty() => self.bind_alternatives(pattern, cases, target),
            Pattern::Refused(names) => {
                for name in names {
                    let unknown = self.excused(Type::Error);
                    self.name_local(name, true, unknown);
                }
            }
            _ => {}
        }
        for (inner, part) in self.inner_matches(pattern, target) {
            self.bind(inner, &part);
        }
    }

    /// The names take their values from the first alternative that matches.
    fn bind_alternatives(&mut self, pattern: &Pattern, cases: &[Pattern], target: &Target) {
        let names: Vec<(&syn::Ident, bool)> = pattern.names();
        let joins: Vec<Join> = names.iter().map(|(name, _)| self.open_join(NO_HINT, name.span())).collect();
        self.labelled(|body, done| {
            for (position, case) in cases.iter().enumerate() {
                body.labelled(|body, next| {
                    if position + 1 < cases.len() {
                        body.test(case, target, next);
                    }
                    body.bind(case, target);
                    for (name, _) in case.names() {
                        let join =
                            names.iter().position(|(first, _)| Name::of(first) == Name::of(name)).map(|at| &joins[at]);
                        if let Some((join, value)) = join.zip(body.binding(name).map(|binding| binding.local)) {
                            body.arrive(join, value, name);
                        }
                    }
                    body.push(Statement::Break(done));
                });
            }
        });
        for ((name, is_mutable), join) in names.into_iter().zip(&joins) {
            let value: LocalId = self.close_join(join);
            let local: LocalId = self.define(self.ty(value), Value::Read(Place::of(value)), name.span());
            self.name_local(name, is_mutable, local);
        }
    }

    /// A temporary that nothing else uses becomes the variable itself.
    pub fn bind_irrefutable(&mut self, written: &Pat, target: Target) {
        if let (Some(name), Access::Temporary, Root::Local(local), []) =
            (self.plain_name(written), &target.access, target.place.root, target.place.steps.as_slice())
            && self.code.locals[local].name.is_none()
        {
            return self.name_local(&name.ident, name.mutability.is_some(), local);
        }
        let ty: Type = self.matched_type(&target);
        let pattern: Pattern = self.pattern(written, &ty);
        self.require_coverage(&[&pattern], &ty, written, |missed| {
            format!("this pattern does not match `{missed}`; write `let .. else`, `if let` or `match`")
        });
        self.bind(&pattern, &target);
    }

    pub fn let_else(&mut self, written: &Pat, target: Target, otherwise: &Expr) {
        let pattern: Pattern = self.pattern(written, &self.matched_type(&target));
        self.labelled(|body, matched| {
            body.labelled(|body, failed| {
                body.test(&pattern, &target, failed);
                body.push(Statement::Break(matched));
            });
            let result = body.value(otherwise, NO_HINT);
            if body.is_reachable && !body.ty(result).is_excused() {
                body.error(otherwise, "the `else` of a `let` must end in `return`, `break` or `continue`");
            }
        });
        self.bind(&pattern, &target);
    }

    pub fn match_expression(&mut self, choice: &syn::ExprMatch, hint: &Type) -> LocalId {
        let target: Target = self.scrutinee(&choice.expr, NO_HINT);
        let patterns: Vec<Pattern> =
            choice.arms.iter().map(|arm| self.pattern(&arm.pat, &self.matched_type(&target))).collect();
        let arms = || choice.arms.iter().zip(&patterns);
        let unguarded: Vec<&Pattern> =
            arms().filter(|(arm, _)| arm.guard.is_none()).map(|(_, pattern)| pattern).collect();
        self.require_coverage(&unguarded, &self.matched_type(&target), &choice.expr, |missed| {
            format!("no arm matches `{missed}`; add one, or end with `_ => ..`")
        });
        // The arms cover every value, so whatever gets as far as the last one without a guard matches it.
        let untested = choice.arms.iter().rposition(|arm| arm.guard.is_none());
        let join = self.open_join(hint, choice.match_token.span);
        self.labelled(|body, done| {
            for (position, (arm, pattern)) in arms().enumerate() {
                body.labelled(|body, next| {
                    if Some(position) != untested {
                        body.test(pattern, &target, next);
                    }
                    body.bind(pattern, &target);
                    match &arm.guard {
                        Some((_, guard)) => {
                            body.guarded_arm((pattern, &target), guard, next, |body| body.arm(arm, &join, done))
                        }
                        None => body.arm(arm, &join, done),
                    }
                });
            }
        });
        self.close_join(&join)
    }

    fn arm(&mut self, arm: &syn::Arm, join: &Join, done: Label) {
        let result: LocalId = self.carried(&arm.body, &join.hint);
        self.arrive(join, result, &arm.body);
        self.push(Statement::Break(done));
    }

    /// Rust asks a guard again for each way in which the alternatives of a pattern match. Only its effects show that.
    fn guarded_arm(
        &mut self,
        (pattern, target): (&Pattern, &Target),
        guard: &Expr,
        next: Label,
        arm: impl FnOnce(&mut Self),
    ) {
        if pattern.binds_in_alternatives() {
            self.error(
                guard,
                "a pattern that binds names inside a `|` takes no guard; write one arm for each alternative",
            );
        }
        let (first, span, mut repeats) = (self.code.locals.len(), start_of(guard), false);
        let (attempt, can_refuse) = self.nested(|body| {
            body.labelled(|body, refused| {
                body.condition(guard, refused);
                repeats = pattern.has_alternatives() && has_effects(&body.code.statements, first);
                arm(body);
            });
        });
        if !(repeats && can_refuse) {
            self.append(attempt);
            self.is_reachable &= can_refuse;
            return;
        }
        let ways: LocalId = self.ways(pattern, target, span);
        let (round, _) = self.nested(|body| {
            body.append(attempt);
            let one: LocalId = body.number(Type::U64, 1, span);
            let is_last: LocalId = body.define(Type::BOOL, Value::Equal(ways, one), span);
            body.branch(is_last, |body| body.push(Statement::Break(next)), |_| {});
            body.update(ways, BinaryOp::Sub, one, span);
        });
        self.push(Statement::Loop(round, None));
    }

    /// A new `u64` that counts the ways in which a pattern matches, given that it does.
    fn ways(&mut self, pattern: &Pattern, target: &Target, span: Span) -> LocalId {
        let count: LocalId = self.number(Type::U64, u8::from(!matches!(pattern, Pattern::Or(_))), span);
        for case in if let Pattern::Or(cases) = pattern { cases.as_slice() } else { &[] } {
            self.labelled(|body, skipped| {
                body.test(case, target, skipped);
                let own: LocalId = body.ways(case, target, span);
                body.update(count, BinaryOp::Add, own, span);
            });
        }
        for (inner, part) in self.inner_matches(pattern, target) {
            let factor: LocalId = self.ways(inner, &part, span);
            self.update(count, BinaryOp::Mul, factor, span);
        }
        count
    }
}
