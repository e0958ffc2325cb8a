//! Blocks, `let` and assignment.

use syn::spanned::Spanned;
use syn::{Expr, Pat, Stmt};

use super::inference::Variable;
use super::literals::unwrapped;
use super::places::{Access, Target};
use super::{Binding, Body, NO_HINT};
use crate::ir::{LocalId, Reference, Statement};
use crate::parse::{NO_CFG, find_attribute};
use crate::types::Type;

/// The left side of an assignment, with the code that finds its places.
enum Assignee {
    Ignored,
    Place(Box<Target>, Vec<Statement>),
    Parts(Vec<Assignee>),
}

/// The attributes written before a statement.
fn leading_attributes(statement: &Stmt) -> Vec<syn::Attribute> {
    let read = |input: syn::parse::ParseStream<'_>| {
        let attributes = input.call(syn::Attribute::parse_outer)?;
        input.parse::<proc_macro2::TokenStream>().map(|_| attributes)
    };
    syn::parse::Parser::parse2(read, quote::quote!(#statement)).unwrap_or_default()
}

impl Body<'_, '_> {
    pub fn block(&mut self, block: &syn::Block, hint: &Type) -> LocalId {
        let names = self.bindings.len();
        let mut tail = None;
        for (position, statement) in block.stmts.iter().enumerate() {
            if let Some(condition) = find_attribute(&leading_attributes(statement), "cfg") {
                self.error(condition, NO_CFG);
            }
            let is_last = position + 1 == block.stmts.len();
            match statement {
                Stmt::Expr(expression, None) if is_last => tail = Some(self.value(expression, hint)),
                Stmt::Expr(expression, None) => drop(self.typed(expression, &Type::UNIT)),
                Stmt::Expr(expression, Some(_)) => drop(self.value(expression, NO_HINT)),
                Stmt::Local(local) => self.let_statement(local),
                Stmt::Macro(call) => tail = Some(self.refuse_macro(&call.mac)).filter(|_| is_last),
                Stmt::Item(item) => {
                    self.error(item, "an item cannot be inside a function; move it up, into the block");
                    // What follows may name the item, and would only repeat this error.
                    tail = Some(self.excused(Type::Error));
                    break;
                }
            }
        }
        self.bindings.truncate(names);
        tail.unwrap_or_else(|| self.unit(block.brace_token.span.close()))
    }

    fn let_statement(&mut self, local: &syn::Local) {
        let (pattern, (reference, ty)) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, self.checker.referenced_type(&typed.ty, &self.scope)),
            pattern => (pattern, (Reference::None, self.fresh(Variable::Free))),
        };
        let Some(initialiser) = &local.init else { return self.deferred_let(pattern, ty) };
        let expression = &*initialiser.expr;
        let borrow = if let Expr::Reference(borrow) = unwrapped(expression) { Some(borrow) } else { None };
        let is_borrow = borrow.is_some() || self.names_reference(expression);
        if let (Pat::Ident(name), true, None) = (pattern, is_borrow, &initialiser.diverge) {
            let is_mutable = borrow.map_or(reference != Reference::Shared, |borrow| borrow.mutability.is_some());
            let target = if borrow.is_some() && is_mutable {
                self.mutable_argument(expression, &ty)
            } else {
                self.target(expression, &ty)
            };
            self.expect_referent(&target, &ty, expression);
            let access = if is_mutable { target.access.clone() } else { Access::Shared(name.ident.clone()) };
            return self.bindings.push(Binding {
                name: name.ident.clone(),
                target: Target { access, ..target },
                is_reference: true,
            });
        }
        let mut value = self.value(expression, &ty);
        let found = self.ty(value);
        if !self.unify(&found, &ty) || found == Type::Never || ty == Type::Error {
            if !found.is_excused() && ty != Type::Error {
                self.mismatch(&ty, &found, expression);
            }
            // The annotation holds for what follows, so that one mistake gives one error.
            value = self.excused(ty);
        } else if found == Type::Error {
            value = self.excused(ty);
        }
        match &initialiser.diverge {
            Some((_, otherwise)) => self.let_else(pattern, value, otherwise),
            None => self.bind_irrefutable(pattern, value),
        }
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

    /// `let x;`. The generated Rust has the same flow, so rustc finds a read before the first assignment.
    fn deferred_let(&mut self, pattern: &Pat, ty: Type) {
        let (Pat::Ident(name), false) = (pattern, matches!(ty, Type::Slice(_))) else {
            let value = self.error(pattern, "this `let` needs a value");
            return self.bind_irrefutable(pattern, value);
        };
        let local = self.local(ty, name.ident.span());
        self.push(Statement::Declare(local));
        self.name_local(&name.ident, true, local);
    }

    pub fn name_local(&mut self, name: &syn::Ident, is_mutable: bool, local: LocalId) {
        self.locals[local].name = Some(name.clone());
        if is_mutable {
            self.mutable_locals.push(local);
        }
        let access = if is_mutable { Access::Mutable } else { Access::Immutable(name.clone()) };
        self.bindings.push(Binding {
            name: name.clone(),
            target: Target { access, ..self.target_of(local) },
            is_reference: false,
        });
    }

    /// The place that an assignment writes, and the code that finds it, which the caller puts in order.
    pub fn assigned_place(&mut self, written: &Expr) -> (Target, Vec<Statement>) {
        let mut found = None;
        let (code, is_reachable) = self.nested(|body| found = Some(body.target(written, NO_HINT)));
        let target = match found {
            Some(target) if is_reachable || !self.is_reachable => target,
            _ => self.failed_target(written, "the place of an assignment cannot jump away".to_owned()),
        };
        if self.names_reference(written) && matches!(target.access, Access::Mutable) {
            self.error(written, "this is a reference; write `*` before it to change what it refers to");
        } else if let Type::Slice(_) = target.ty {
            self.error(written, "a table cannot be assigned as a whole; assign its elements");
        } else {
            self.require_mutable(&target, written);
        }
        (target, code)
    }

    pub fn append(&mut self, code: Vec<Statement>) {
        if self.is_reachable {
            self.statements.extend(code);
        }
    }

    fn assignee(&mut self, written: &Expr) -> (Assignee, Type) {
        match unwrapped(written) {
            Expr::Infer(_) => (Assignee::Ignored, self.fresh(Variable::Free)),
            Expr::Tuple(tuple) => {
                let (parts, types) = tuple.elems.iter().map(|part| self.assignee(part)).unzip();
                (Assignee::Parts(parts), Type::Tuple(types))
            }
            Expr::Array(array) => {
                let element = self.fresh(Variable::Free);
                let mut parts = Vec::new();
                for part in &array.elems {
                    let (assignee, ty) = self.assignee(part);
                    if !self.unify(&ty, &element) {
                        self.mismatch(&element, &ty, part);
                    }
                    parts.push(assignee);
                }
                (Assignee::Parts(parts), Type::Array(Box::new(element), array.elems.len() as u64))
            }
            _ => {
                let (target, code) = self.assigned_place(written);
                let ty = self.target_type(&target);
                (Assignee::Place(Box::new(target), code), ty)
            }
        }
    }

    /// As in Rust, the value comes first, and then each place in turn.
    pub fn assignment(&mut self, assignment: &syn::ExprAssign) -> LocalId {
        let (assignee, ty) = self.assignee(&assignment.left);
        let value = self.typed(&assignment.right, &ty);
        self.store(assignee, value, assignment.left.span());
        self.unit(assignment.eq_token.span)
    }

    fn store(&mut self, assignee: Assignee, value: LocalId, span: proc_macro2::Span) {
        match assignee {
            Assignee::Ignored => {}
            Assignee::Place(target, code) => {
                self.append(code);
                self.write(&target, value, span);
            }
            Assignee::Parts(parts) => {
                for (position, part) in parts.into_iter().enumerate() {
                    let piece = self.part_of(value, position, span);
                    self.store(part, piece, span);
                }
            }
        }
    }
}
