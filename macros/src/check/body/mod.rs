//! Checks a function's body, and lowers it to the IR in the same pass.

mod across;
mod aggregates;
mod assignments;
mod calls;
mod constructors;
mod control;
mod coverage;
mod expressions;
mod formats;
mod inference;
mod library;
mod literals;
mod loops;
mod macros;
mod matching;
mod members;
mod methods;
mod obligations;
mod operations;
mod operators;
mod overloads;
mod paths;
mod patterns;
mod places;
mod references;
mod scopes;
mod secrets;
mod signs;
mod statements;
mod templates;
mod walks;

use std::collections::HashSet;
use std::fmt::Display;

use limbfuse_core::error::ArithError;
use limbfuse_core::kind::Kind;
use proc_macro2::Span;
use quote::ToTokens;
use syn::{Attribute, Expr, FnArg, Ident, Pat};

pub use across::add_combiner;
pub use literals::unwrapped;

use super::prelude::built_in_body;
use super::{Checker, Declaration, Scope};
use crate::ir::{
    BinaryOp, Code, Constraint, Function, Id, Item, Label, Local, LocalId, Parameter, Passing, Place, Predicate,
    Reference, Rule, Site, Statement, Value,
};
use crate::limits::MAX_LOCAL_BYTES;
use crate::types::{Generic, Type};
use crate::{parse, passes};
use control::Breakable;
use inference::Variable;
use obligations::Obligation;
use places::{Access, Target};
use references::Loan;
use scopes::{Binding, Name};
use signs::Signs;

/// No expectation of an expression's type.
const NO_HINT: &Type = &Type::Error;

struct Body<'a, 'b> {
    checker: &'a mut Checker<'b>,
    scope: Scope,
    /// The scope's bounds, with their consequences.
    assumed: Vec<Predicate>,
    /// The method whose template is being checked, which its failures are to name.
    operation: Option<String>,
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
    obligations: Vec<(Obligation, Span)>,
    counted_ranges: Vec<(LocalId, Span)>,
    signs: Signs,
    literal_shifts: Vec<(LocalId, u64, Span)>,
    errors_before: usize,
}

pub fn check_function(checker: &mut Checker<'_>, id: Id, item: &parse::Function) {
    let (Some(block), true) =
        (&item.body, checker.declared(Declaration::Item(Item::Function(id)), &item.signature.ident))
    else {
        return;
    };
    let function: Function = checker.program.functions[id].clone();
    let (is_kernel, span) = (function.is_kernel(), function.header.name.span());
    let Function { home, generics, predicates, mut parameters, result, kind, .. } = function;
    let scope = Scope { generics, predicates, ..checker.scope_of(home) };
    let mut body = Body::new(checker, scope, &item.attributes, Type::Error);
    let result: Type = body.normalised(&result, span);
    body.result = result.clone();
    for parameter in &mut parameters {
        parameter.ty = body.normalised(&parameter.ty, span);
        let span: Span = body.add_parameter(parameter);
        // A kernel works on a copy of its `&mut T`, so that a failure can leave the original alone.
        if is_kernel && parameter.is_copied() {
            body.limit_size(parameter.ty.clone(), span);
        }
    }
    for (local, input) in item.signature.inputs.iter().enumerate() {
        body.bind_parameter(local, &parameters[local], input);
    }
    let value: LocalId = body.block(block, &result);
    let value: LocalId = body.plain(value, body.code.locals[value].span);
    match block.stmts.last() {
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
    if kind == Kind::ReduceByKey {
        let mut statements: Vec<Statement> = std::mem::take(&mut body.code.statements);
        body.guard_keys(&mut statements, parameters.len() - 1, span);
        body.code.statements = statements;
    }
    let (code, constraints) = body.finish(parameters.len());
    let function: &mut Function = &mut checker.program.functions[id];
    (function.is_sound, function.code, function.constraints) = (code.is_some(), code.unwrap_or_default(), constraints);
}

/// Gives a method of an operator's trait, whose signature has its types, the body that the language has for them.
pub fn check_built_in(checker: &mut Checker<'_>, function: &mut Function, span: Span) {
    let scope =
        Scope { generics: function.generics.clone(), predicates: function.predicates.clone(), ..Scope::default() };
    let mut body = Body::new(checker, scope, &[], function.result.clone());
    function.parameters.iter().for_each(|parameter| _ = body.add_parameter(&Parameter { span, ..parameter.clone() }));
    let operands: Vec<LocalId> = function
        .parameters
        .iter()
        .enumerate()
        .map(|(local, parameter)| body.parameter_value(local, parameter))
        .collect();
    let is_same: bool = function.header.name == "from" && function.parameters[0].ty == function.result;
    let source: String = if is_same { "a".to_owned() } else { built_in_body(&function.header.name.to_string()) };
    let value: LocalId = body.inline(&source, &vec![("T", function.result.clone())], &operands, span);
    body.push(Statement::Return(value));
    let (code, constraints) = body.finish(operands.len());
    (function.is_sound, function.code, function.constraints) = (code.is_some(), code.unwrap_or_default(), constraints);
    // One instance serves every call, so a failure takes its place from the call.
    crate::ir::walk_mut(&mut function.code.statements, &mut |statement| {
        if let Statement::Fail(_, site) | Statement::Let(_, Value::Operation { site: Some(site), .. }) = statement {
            std::rc::Rc::make_mut(site).place = None;
        }
    });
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
        if !scope.predicates.is_empty() {
            checker.declare_impls();
        }
        Body {
            errors_before: checker.diagnostics.count(),
            assumed: checker.program.implied(&scope.predicates),
            operation: None,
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
            obligations: Vec::new(),
            counted_ranges: Vec::new(),
            signs: Signs::default(),
            literal_shifts: Vec::new(),
        }
    }

    /// The code without references, unless it has an error, and the constraints that are still open.
    fn finish(mut self, parameters: usize) -> (Option<Code>, Vec<Constraint>) {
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
        if !self.has_errors() {
            self.checker.refuse_copied_atomics(&self.code, None);
            self.checker.refuse_shown_secrets(&self.code, None);
        }
        passes::check_initialisation(&self.code, self.checker.diagnostics);
        if self.has_errors() || self.code.locals.iter().any(|local| local.ty.mentions(&Type::is_excused)) {
            return (None, open);
        }
        let Checker { program, diagnostics, .. } = self.checker;
        let code: Code = passes::simplified(
            &passes::lower_references(self.code, program, diagnostics),
            parameters,
            program,
            diagnostics,
        );
        ((diagnostics.count() == self.errors_before).then_some(code), open)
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

    /// Gives its span.
    fn add_parameter(&mut self, parameter: &Parameter) -> Span {
        let Parameter { name, ty, passing, span, .. } = parameter.clone();
        self.code.locals.push(Local { name: Some(name), ty, passing, span });
        span
    }

    /// What a parameter's name stands for: its local, or a reference to that.
    fn parameter_value(&mut self, local: LocalId, parameter: &Parameter) -> LocalId {
        let access: Access = match parameter.reference {
            Reference::None => return local,
            Reference::Shared => Access::Shared,
            Reference::Mutable => Access::Mutable,
        };
        let reference: LocalId = self.reborrow(Target { access, ..self.target_of(local) }, parameter.span);
        self.make_alias(reference);
        reference
    }

    fn bind_parameter(&mut self, local: LocalId, parameter: &Parameter, input: &FnArg) {
        let value: LocalId = self.parameter_value(local, parameter);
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

    fn site(&mut self, operation: &str, span: Span) -> Site {
        let operation: String = self.operation.clone().unwrap_or_else(|| operation.to_owned());
        Site { operation, place: Some(self.checker.place_of(span)), message: None }
    }

    /// Stops the instance, under every policy, unless the condition holds.
    fn guard(&mut self, condition: LocalId, error: ArithError, operation: &str, span: Span) {
        self.unless(condition, |body| {
            let (error, site) = (body.define(Type::ArithError, Value::Error(error), span), body.site(operation, span));
            body.push(Statement::Fail(error, site.into()));
        });
    }
}
