//! Blocks and `let`.

use syn::{Expr, Pat, Stmt};

use super::expressions::start_of;
use super::inference::Variable;
use super::literals::unwrapped;
use super::places::{Access, Target};
use super::{Body, NO_HINT};
use crate::ir::{LocalId, Reference, Statement};
use crate::types::Type;

impl Body<'_, '_> {
    /// Its value may be a reference.
    pub fn block(&mut self, block: &syn::Block, hint: &Type) -> LocalId {
        // Any statement of the block may name the item, and would only repeat this error.
        if let Some(item) = block.stmts.iter().find(|statement| matches!(statement, Stmt::Item(_))) {
            self.error(item, "an item cannot be inside a function; move it up, into the block");
            return self.excused(Type::Error);
        }
        let names = self.bindings.len();
        let mut tail = None;
        for (position, statement) in block.stmts.iter().enumerate() {
            let is_last = position + 1 == block.stmts.len();
            match statement {
                Stmt::Expr(expression, None) if is_last => tail = Some(self.carried(expression, hint)),
                Stmt::Expr(expression, None) => _ = self.typed(expression, &Type::UNIT),
                // syn gives a lone `;` as no tokens.
                Stmt::Expr(Expr::Verbatim(tokens), Some(_)) if tokens.is_empty() => {}
                Stmt::Expr(expression, Some(_)) => _ = self.carried(expression, NO_HINT),
                Stmt::Local(local) => self.let_statement(local),
                Stmt::Macro(call) => {
                    let is_tail: bool = is_last && call.semi_token.is_none();
                    let value: LocalId = self.macro_call(&call.mac, if is_tail { hint } else { NO_HINT });
                    tail = Some(value).filter(|&value| is_tail || is_last && self.ty(value).is_excused());
                }
                Stmt::Item(_) => {}
            }
        }
        self.bindings.truncate(names);
        tail.unwrap_or_else(|| self.unit(block.brace_token.span.close()))
    }

    pub fn annotation(&mut self, written: &syn::Type) -> Type {
        let (reference, ty) = self.checker.referenced_type(written, &self.scope);
        match (reference, self.normalised(&ty, proc_macro2::Span::call_site())) {
            (Reference::None, ty) | (_, ty @ Type::Error) => ty,
            (Reference::Shared, ty) => self.reference_type(ty, Access::Shared),
            (Reference::Mutable, ty) => self.reference_type(ty, Access::Mutable),
        }
    }

    fn let_statement(&mut self, local: &syn::Local) {
        let (pattern, ty): (&Pat, Type) = match &local.pat {
            Pat::Type(typed) => (&typed.pat, self.annotation(&typed.ty)),
            pattern => (pattern, self.fresh(Variable::Free)),
        };
        let Some(initialiser) = &local.init else { return self.deferred_let(pattern, ty) };
        let expression: &Expr = &initialiser.expr;
        let matched: Target = match self.plain_name(pattern) {
            Some(name) => {
                let first: LocalId = self.code.locals.len();
                let value: LocalId = self.initial_value(expression, &ty, name.mutability.is_some());
                let value: LocalId = self.own(value, first);
                self.target_of(value)
            }
            None => self.matched_place(expression, &ty),
        };
        match &initialiser.diverge {
            Some((_, otherwise)) => self.let_else(pattern, matched, otherwise),
            None => self.bind_irrefutable(pattern, matched),
        }
    }

    /// After an error the annotation holds for what follows, so that one mistake gives one error.
    fn annotated(&mut self, found: &Type, annotation: &Type, written: &Expr) -> Option<LocalId> {
        if !self.unify(found, annotation) {
            self.mismatch(annotation, found, written);
        } else if !found.is_excused() && *annotation != Type::Error {
            return None;
        }
        Some(self.excused(annotation.clone()))
    }

    fn initial_value(&mut self, expression: &Expr, annotation: &Type, is_mutable: bool) -> LocalId {
        let span = start_of(expression);
        let value: LocalId = match unwrapped(expression) {
            Expr::Reference(borrow) if borrow.mutability.is_some() => {
                let target: Target = self.target(&borrow.expr, &self.referent_hint(annotation));
                let target: Target = self.lent_mutably(target, expression);
                self.borrow(target, true, span)
            }
            _ => self.carried(expression, annotation),
        };
        let is_direct = matches!(unwrapped(expression), Expr::Reference(_) | Expr::Path(_));
        let found: Type = self.ty(value);
        if is_direct {
            self.make_alias(value);
        }
        let value: LocalId = self.coerced(value, annotation, span);
        if let Some(stand_in) = self.annotated(&self.ty(value), annotation, expression) {
            return stand_in;
        }
        if let (Type::Reference(id, table), true) = (self.ty(value), is_direct && !is_mutable) {
            let is_unsized: bool = matches!((&*table, found.referent()), (Type::Slice(_), Type::Array(..)));
            self.loans[id].array = is_unsized.then(|| found.referent().clone());
        }
        value
    }

    /// A pattern takes its parts from the place itself, so that it can borrow them.
    fn matched_place(&mut self, expression: &Expr, annotation: &Type) -> Target {
        let target: Target = match annotation {
            Type::Reference(..) => {
                let value: LocalId = self.initial_value(expression, annotation, true);
                return self.target_of(value);
            }
            Type::Unknown(_) => self.scrutinee(expression, annotation),
            _ => {
                let holder: Target = self.scrutinee(expression, annotation);
                self.innermost(holder)
            }
        };
        self.annotated(&self.target_type(&target), annotation, expression)
            .map_or(target, |stand_in| self.target_of(stand_in))
    }

    /// A reference to an array may stand for a table.
    pub fn expect_referent(&mut self, target: &Target, expected: &Type, written: &Expr) {
        let found = match (self.target_type(target), self.resolved(expected)) {
            (Type::Array(element, _), Type::Slice(_)) => Type::Slice(element),
            (found, _) => found,
        };
        if !self.unify(&found, expected) {
            self.mismatch(expected, &found, written);
        }
    }

    /// `let x;`. A pass finds any read before its first assignment.
    fn deferred_let(&mut self, pattern: &Pat, ty: Type) {
        let Some(name) = self.plain_name(pattern) else {
            let value: LocalId = self.error(pattern, "a `let` without a value takes one name; write one for each");
            return self.bind_irrefutable(pattern, self.target_of(value));
        };
        let local: LocalId = self.local(ty, name.ident.span());
        self.push(Statement::Declare(local));
        self.name_local(&name.ident, true, local);
    }
}
