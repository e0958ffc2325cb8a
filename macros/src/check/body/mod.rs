//! Checks a function's body, and lowers it to the IR in the same pass.

mod aggregates;
mod calls;
mod control;
mod coverage;
mod expressions;
mod inference;
mod literals;
mod loops;
mod matching;
mod methods;
mod operations;
mod operators;
mod paths;
mod patterns;
mod places;
mod statements;

use std::fmt::Display;

use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, FnArg, Ident};

use super::{Checker, Scope};
use crate::ir::{
    Constraint, Label, Local, LocalId, MAX_LOCAL_BYTES, Passing, Place, Reference, Rule, Site, Statement, Value,
};
use crate::parse;
use crate::types::{Generic, Type};
use control::Breakable;
use inference::Variable;
use places::{Access, Target};

/// No expectation of an expression's type.
const NO_HINT: &Type = &Type::Error;

struct Binding {
    name: Ident,
    target: Target,
    /// Whether an assignment to it needs a `*`.
    is_reference: bool,
}

struct Body<'a, 'b> {
    checker: &'a mut Checker<'b>,
    scope: Scope,
    result: Type,
    locals: Vec<Local>,
    /// Locals that may be assigned, so reading one takes a copy.
    mutable_locals: Vec<LocalId>,
    statements: Vec<Statement>,
    /// Code that cannot be reached is checked, but not kept.
    is_reachable: bool,
    /// For each label, whether reachable code jumps to it.
    labels: Vec<bool>,
    bindings: Vec<Binding>,
    breakables: Vec<Breakable>,
    variables: Vec<Variable>,
    /// Checks that wait until inference is over.
    literals: Vec<(LocalId, num_bigint::BigInt)>,
    constraints: Vec<Constraint>,
    bounds: Vec<(Generic, Type, Ident)>,
    negations: Vec<(LocalId, Span)>,
    literal_shifts: Vec<(LocalId, u64, Span)>,
    errors_before: usize,
}

pub fn check_function(checker: &mut Checker<'_>, id: usize, item: &parse::Function) {
    let function = &checker.program.functions[id];
    let scope = Scope { generics: function.generics.clone(), self_type: function.owner.clone() };
    let (parameters, result, is_kernel) = (function.parameters.clone(), function.result.clone(), function.is_kernel);
    let mut body = Body::new(checker, scope, result.clone());
    for parameter in &parameters {
        let local = Local {
            name: Some(parameter.name.clone()),
            ty: parameter.ty.clone(),
            passing: parameter.passing,
            span: parameter.span,
        };
        body.locals.push(local);
        // A kernel works on a copy of its `&mut T`, so that a failure can leave the original alone.
        if is_kernel && parameter.reference == Reference::Mutable && parameter.table_element().is_none() {
            body.limit_size(parameter.ty.clone(), parameter.span);
        }
    }
    for (local, input) in item.signature.inputs.iter().enumerate() {
        body.bind_parameter(local, parameters[local].reference, input);
    }
    let value = body.block(&item.body, &result);
    match item.body.stmts.last() {
        Some(last @ syn::Stmt::Expr(_, None)) => body.expect(value, &result, last),
        _ if body.unify(&body.ty(value), &result) => {}
        last => {
            let (name, wanted) = (&item.signature.ident, body.name(&result));
            let advice = if let Some(syn::Stmt::Expr(..)) = last {
                "remove the last `;`, or end it with a value"
            } else {
                "end it with a value"
            };
            body.error(
                &item.signature.output,
                format!("`{name}` must return `{wanted}`, but its body ends without one; {advice}"),
            );
        }
    }
    body.push(Statement::Return(value));
    let (locals, statements, constraints) = body.finish();
    let function = &mut checker.program.functions[id];
    (function.locals, function.body, function.constraints) = (locals, statements, constraints);
}

/// The code of a constant, and the local that holds its value.
pub fn check_initialiser(
    checker: &mut Checker<'_>,
    expression: &Expr,
    ty: &Type,
    scope: &Scope,
) -> (Vec<Local>, Vec<Statement>, LocalId) {
    let mut body = Body::new(checker, scope.clone(), Type::Error);
    let value = body.typed(expression, ty);
    // No limit on size applies: a constant lives in the device's global memory.
    body.settle_types();
    (body.locals, body.statements, value)
}

impl<'a, 'b> Body<'a, 'b> {
    fn new(checker: &'a mut Checker<'b>, scope: Scope, result: Type) -> Self {
        Body {
            errors_before: checker.diagnostics.count(),
            checker,
            scope,
            result,
            locals: Vec::new(),
            mutable_locals: Vec::new(),
            statements: Vec::new(),
            is_reachable: true,
            labels: Vec::new(),
            bindings: Vec::new(),
            breakables: Vec::new(),
            variables: Vec::new(),
            literals: Vec::new(),
            constraints: Vec::new(),
            bounds: Vec::new(),
            negations: Vec::new(),
            literal_shifts: Vec::new(),
        }
    }

    fn finish(mut self) -> (Vec<Local>, Vec<Statement>, Vec<Constraint>) {
        let mut open = self.settle_types();
        let mut seen: Vec<Type> = Vec::new();
        for (ty, span) in self
            .locals
            .iter()
            .filter(|local| local.passing == Passing::Value)
            .map(|local| (local.ty.clone(), local.span))
            .collect::<Vec<_>>()
        {
            if !seen.contains(&ty) {
                self.limit_size(ty.clone(), span);
                seen.push(ty);
            }
        }
        for constraint in std::mem::take(&mut self.constraints) {
            self.checker.settle(constraint, &mut open);
        }
        (self.locals, self.statements, open)
    }

    fn limit_size(&mut self, ty: Type, span: Span) {
        let (name, limit) = (self.name(&ty), MAX_LOCAL_BYTES >> 10);
        self.require(
            Rule::SmallEnough(ty),
            span,
            format!("a local holds at most {limit} KiB, and `{name}` is larger; pass it as `&T` or as a table"),
        );
    }

    fn require(&mut self, rule: Rule, span: Span, message: String) {
        self.constraints.push(Constraint { rule, message, span });
    }

    fn bind_parameter(&mut self, local: LocalId, reference: Reference, input: &FnArg) {
        let (name, is_mutable) = match input {
            FnArg::Receiver(receiver) => (Ident::new("self", receiver.self_token.span), receiver.mutability.is_some()),
            FnArg::Typed(typed) => match &*typed.pat {
                syn::Pat::Ident(binding) if binding.subpat.is_none() => {
                    (binding.ident.clone(), binding.mutability.is_some())
                }
                pattern => {
                    let value = self.read(&self.target_of(local), pattern.span());
                    return self.bind_irrefutable(pattern, value);
                }
            },
        };
        if self.bindings.iter().any(|earlier| earlier.name == name) {
            self.error(&name, format!("`{name}` is declared twice"));
        }
        let access = match reference {
            Reference::None if !is_mutable => Access::Immutable(name.clone()),
            Reference::Shared => Access::Shared(name.clone()),
            Reference::None | Reference::Mutable => {
                self.mutable_locals.push(local);
                Access::Mutable
            }
        };
        let target = Target { access, ..self.target_of(local) };
        self.bindings.push(Binding { name, target, is_reference: reference != Reference::None });
    }

    /// Reports an error, and gives a value that causes no other.
    fn error(&mut self, tokens: impl ToTokens, message: impl Display) -> LocalId {
        self.checker.error(tokens, message);
        self.excused(Type::Error)
    }

    fn excused(&mut self, ty: Type) -> LocalId {
        self.local(ty, Span::call_site())
    }

    fn local(&mut self, ty: Type, span: Span) -> LocalId {
        self.locals.push(Local { name: None, ty, passing: Passing::Value, span });
        self.locals.len() - 1
    }

    fn push(&mut self, statement: Statement) {
        if !self.is_reachable {
            return;
        }
        if let Statement::Break(label) = statement {
            self.labels[label] = true;
        }
        self.is_reachable =
            !matches!(statement, Statement::Break(_) | Statement::Return(_) | Statement::Fail(..) | Statement::Loop(_));
        self.statements.push(statement);
    }

    fn define(&mut self, ty: Type, value: Value, span: Span) -> LocalId {
        let local = self.local(ty, span);
        self.push(Statement::Let(local, value));
        local
    }

    fn unit(&mut self, span: Span) -> LocalId {
        if self.is_reachable {
            self.define(Type::UNIT, Value::Aggregate(Vec::new()), span)
        } else {
            self.excused(Type::Never)
        }
    }

    fn assign(&mut self, local: LocalId, value: LocalId) {
        self.push(Statement::Assign(Place::of(local), value));
    }

    /// The statements that `lower` adds, and whether their end is reachable. Their names end with them.
    fn nested(&mut self, lower: impl FnOnce(&mut Self)) -> (Vec<Statement>, bool) {
        let (outer, was_reachable, names) =
            (std::mem::take(&mut self.statements), self.is_reachable, self.bindings.len());
        lower(self);
        self.bindings.truncate(names);
        (std::mem::replace(&mut self.statements, outer), std::mem::replace(&mut self.is_reachable, was_reachable))
    }

    fn branch(&mut self, condition: LocalId, yes: impl FnOnce(&mut Self), no: impl FnOnce(&mut Self)) {
        let ((yes, after_yes), (no, after_no)) = (self.nested(yes), self.nested(no));
        self.push(Statement::If(condition, yes, no));
        self.is_reachable = after_yes || after_no;
    }

    fn unless(&mut self, condition: LocalId, otherwise: impl FnOnce(&mut Self)) {
        self.branch(condition, |_| {}, otherwise);
    }

    /// A block that `lower` can leave by the label that it is given.
    fn labelled(&mut self, lower: impl FnOnce(&mut Self, Label)) {
        let label = self.labels.len();
        self.labels.push(false);
        let (statements, falls_through) = self.nested(|body| lower(body, label));
        self.push(Statement::Block(label, statements));
        self.is_reachable = falls_through || self.labels[label];
    }

    fn site(&mut self, operation: &str, span: Span) -> usize {
        let sites = &mut self.checker.program.sites;
        sites.push(Site { operation: operation.to_owned(), line: span.start().line as u32 });
        sites.len() - 1
    }

    /// Stops the instance, under every policy, unless the condition holds.
    fn guard(&mut self, condition: LocalId, error: limbfuse_core::error::ArithError, operation: &str, span: Span) {
        self.unless(condition, |body| {
            let (error, site) = (body.define(Type::ArithError, Value::Error(error), span), body.site(operation, span));
            body.push(Statement::Fail(error, site));
        });
    }
}
