//! Checks a function's body, and lowers it to the IR in the same pass.

mod aggregates;
mod assignments;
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
mod references;
mod scopes;
mod signs;
mod statements;
mod walks;

use std::collections::HashSet;
use std::fmt::Display;

use limbfuse_core::error::ArithError;
use proc_macro2::Span;
use quote::ToTokens;
use syn::{Attribute, Expr, FnArg, Ident, Pat};

use super::{Checker, Scope};
use crate::ir::{
    BinaryOp, Code, Constraint, Label, Local, LocalId, Parameter, Passing, Place, Reference, Rule, Site, SiteId,
    Statement, Value,
};
use crate::limits::MAX_LOCAL_BYTES;
use crate::parse;
use crate::types::{Generic, Type};
use control::Breakable;
use inference::Variable;
use places::{Access, Target};
use references::Loan;
use scopes::{Binding, Name};
use signs::Signs;

/// No expectation of an expression's type.
const NO_HINT: &Type = &Type::Error;

struct Body<'a, 'b> {
    checker: &'a mut Checker<'b>,
    scope: Scope,
    /// Those of the function, which may allow its warnings.
    attributes: &'a [Attribute],
    result: Type,
    /// Its statements are those of the innermost list that is open.
    code: Code,
    /// Locals that may be assigned, so reading one takes a copy.
    mutable_locals: HashSet<LocalId>,
    /// Code that cannot be reached is checked, but not kept.
    is_reachable: bool,
    /// The labels that reachable code jumps to.
    reached_labels: HashSet<Label>,
    bindings: Vec<Binding>,
    breakables: Vec<Breakable>,
    variables: Vec<Variable>,
    /// By the id of a reference.
    loans: Vec<Loan>,
    /// Checks that wait until inference is over.
    literals: Vec<(LocalId, num_bigint::BigInt)>,
    constraints: Vec<Constraint>,
    bounds: Vec<(Generic, Type, Ident)>,
    signs: Signs,
    literal_shifts: Vec<(LocalId, u64, Span)>,
    errors_before: usize,
}

pub fn check_function(checker: &mut Checker<'_>, id: usize, item: &parse::Function) {
    let function = &checker.program.functions[id];
    let scope = Scope { generics: function.generics.clone(), self_type: function.owner.clone() };
    let (parameters, result, is_kernel) = (function.parameters.clone(), function.result.clone(), function.is_kernel);
    let mut body = Body::new(checker, scope, &item.attributes, result.clone());
    for parameter in &parameters {
        let Parameter { name, ty, passing, span, .. } = parameter.clone();
        body.code.locals.push(Local { name: Some(name), ty, passing, span });
        // A kernel works on a copy of its `&mut T`, so that a failure can leave the original alone.
        if is_kernel && parameter.reference == Reference::Mutable && parameter.table_element().is_none() {
            body.limit_size(parameter.ty.clone(), span);
        }
    }
    for (local, input) in item.signature.inputs.iter().enumerate() {
        body.bind_parameter(local, &parameters[local], input);
    }
    let value: LocalId = body.block(&item.body, &result);
    let value: LocalId = body.plain(value, body.code.locals[value].span);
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
    let (code, constraints) = body.finish();
    let function = &mut checker.program.functions[id];
    (function.code, function.constraints) = (code, constraints);
}

/// The code of a constant, which returns its value.
pub fn check_initialiser(checker: &mut Checker<'_>, expression: &Expr, ty: &Type, scope: &Scope) -> Code {
    let mut body = Body::new(checker, scope.clone(), &[], ty.clone());
    let value: LocalId = body.typed(expression, ty);
    body.push(Statement::Return(value));
    // No limit on size applies: a constant lives in the device's global memory.
    body.settle_types();
    body.code
}

impl<'a, 'b> Body<'a, 'b> {
    fn new(checker: &'a mut Checker<'b>, scope: Scope, attributes: &'a [Attribute], result: Type) -> Self {
        Body {
            errors_before: checker.diagnostics.count(),
            checker,
            scope,
            attributes,
            result,
            code: Code::default(),
            mutable_locals: HashSet::new(),
            is_reachable: true,
            reached_labels: HashSet::new(),
            bindings: Vec::new(),
            breakables: Vec::new(),
            variables: Vec::new(),
            loans: Vec::new(),
            literals: Vec::new(),
            constraints: Vec::new(),
            bounds: Vec::new(),
            signs: Signs::default(),
            literal_shifts: Vec::new(),
        }
    }

    fn finish(mut self) -> (Code, Vec<Constraint>) {
        let mut open: Vec<Constraint> = self.settle_types();
        let mut seen: HashSet<&Type> = HashSet::new();
        let is_held = |local: &&Local| local.passing == Passing::Value && !matches!(local.ty, Type::Reference(..));
        let firsts = self.code.locals.iter().filter(is_held).filter(|local| seen.insert(&local.ty));
        for (ty, span) in firsts.map(|local| (local.ty.clone(), local.span)).collect::<Vec<_>>() {
            self.limit_size(ty, span);
        }
        for constraint in std::mem::take(&mut self.constraints) {
            self.checker.settle(constraint, &mut open);
        }
        (self.code, open)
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

    fn bind_parameter(&mut self, local: LocalId, parameter: &Parameter, input: &FnArg) {
        let mut value: LocalId = local;
        if parameter.reference != Reference::None {
            let access: Access =
                if parameter.reference == Reference::Mutable { Access::Mutable } else { Access::Shared };
            value = self.reborrow(Target { access, ..self.target_of(local) }, parameter.span);
            self.make_alias(value);
        }
        let (name, is_mutable): (Ident, bool) = match input {
            FnArg::Receiver(receiver) => (
                Ident::new("self", receiver.self_token.span),
                receiver.reference.is_none() && receiver.mutability.is_some(),
            ),
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(name) if name.by_ref.is_none() && name.subpat.is_none() => {
                    (name.ident.clone(), name.mutability.is_some())
                }
                _ => return self.bind_irrefutable(&typed.pat, self.target_of(value)),
            },
        };
        if self.binding(&name).is_some_and(|earlier| earlier.name == Name::of(&name)) {
            self.error(&name, format!("`{name}` is declared twice"));
        }
        self.name_local(&name, is_mutable, value);
    }

    fn warn(&mut self, span: Span, message: &str) {
        self.checker.diagnostics.warn(span, message, self.attributes);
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
        self.code.temporary(ty, span)
    }

    fn push(&mut self, statement: Statement) {
        if !self.is_reachable {
            return;
        }
        if let Statement::Break(label) = statement {
            self.reached_labels.insert(label);
        }
        self.is_reachable = !matches!(
            statement,
            Statement::Break(_) | Statement::Return(_) | Statement::Fail(..) | Statement::Loop(..)
        );
        self.code.statements.push(statement);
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

    /// `local = local op operand`.
    fn update(&mut self, local: LocalId, op: BinaryOp, operand: LocalId, span: Span) {
        let next: LocalId = self.define(self.ty(local), Value::Binary(op, local, operand), span);
        self.assign(local, next);
    }

    /// Adds what `nested` gave.
    fn append(&mut self, statements: Vec<Statement>) {
        if self.is_reachable {
            self.code.statements.extend(statements);
        }
    }

    /// The statements that `lower` adds, and whether their end is reachable. Their names end with them.
    fn nested(&mut self, lower: impl FnOnce(&mut Self)) -> (Vec<Statement>, bool) {
        let (outer, was_reachable, names) =
            (std::mem::take(&mut self.code.statements), self.is_reachable, self.bindings.len());
        lower(self);
        self.bindings.truncate(names);
        (std::mem::replace(&mut self.code.statements, outer), std::mem::replace(&mut self.is_reachable, was_reachable))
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
        let label: Label = self.code.label();
        let (statements, falls_through) = self.nested(|body| lower(body, label));
        self.push(Statement::Block(label, statements));
        self.is_reachable = falls_through || self.reached_labels.contains(&label);
    }

    fn site(&mut self, operation: &str, span: Span) -> SiteId {
        let sites = &mut self.checker.program.sites;
        sites.push(Site { operation: operation.to_owned(), line: span.start().line as u32, message: None });
        sites.len() - 1
    }

    /// Stops the instance, under every policy, unless the condition holds.
    fn guard(&mut self, condition: LocalId, error: ArithError, operation: &str, span: Span) {
        self.unless(condition, |body| {
            let (error, site) = (body.define(Type::ArithError, Value::Error(error), span), body.site(operation, span));
            body.push(Statement::Fail(error, site));
        });
    }
}
