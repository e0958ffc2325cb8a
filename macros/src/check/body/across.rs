//! What reaches beyond one instance: atomics, a kernel's keys, and the call of its combining function.

use limbfuse_core::error::ArithError;
use proc_macro2::Span;
use syn::{Expr, ExprMethodCall, ExprPath, Ident};

use super::places::Target;
use super::{Body, Scope};
use crate::check::{Checker, Declaration};
use crate::diagnostics::suggestion;
use crate::ir::{
    AtomicOp, BinaryOp, Function, Header, Id, Item, LocalId, Parameter, Passing, Place, Reference, Role, Site,
    Statement, Step, Value,
};
use crate::types::{Scalar, Type};

/// Each with the number of its arguments.
const ATOMIC_METHODS: [(&str, AtomicOp, usize); 8] = [
    ("load", AtomicOp::Load, 0),
    ("store", AtomicOp::Swap, 1),
    ("swap", AtomicOp::Swap, 1),
    ("fetch_add", AtomicOp::Add, 1),
    ("fetch_sub", AtomicOp::Add, 1),
    ("fetch_min", AtomicOp::Min, 1),
    ("fetch_max", AtomicOp::Max, 1),
    ("compare_exchange", AtomicOp::CompareExchange, 2),
];
const OPERANDS: [&str; 2] = ["__left", "__right"];

pub fn atomic_methods() -> impl Iterator<Item = &'static str> {
    ATOMIC_METHODS.into_iter().map(|(name, ..)| name)
}

impl Body<'_, '_> {
    pub fn atomic_method(&mut self, receiver: Target, scalar: Scalar, call: &ExprMethodCall) -> LocalId {
        let (name, span, ty) = (&call.method, call.method.span(), Type::Scalar(scalar));
        let Some((_, op, wanted)) = ATOMIC_METHODS.into_iter().find(|(known, ..)| name == known) else {
            let nearest: String = suggestion(&name.to_string(), atomic_methods());
            let all: String = format!("; it has `{}`", Vec::from_iter(atomic_methods()).join("`, `"));
            return self.error(
                name,
                format!("an atomic has no method `{name}`{}", if nearest.is_empty() { all } else { nearest }),
            );
        };
        if let Some(extra @ Expr::Path(_)) = call.args.get(wanted) {
            return self.error(extra, "a kernel's atomics are always relaxed; leave out the ordering");
        } else if !self.takes(name, wanted, call.args.len()) {
            return self.check_anyway(&call.args);
        }
        let place: Place = self.held(receiver, false, span).place;
        let mut operands: Vec<LocalId> = call.args.iter().map(|written| self.typed(written, &ty)).collect();
        if name == "fetch_sub" {
            operands[0] = self.negated(operands[0], span);
        }
        let previous: LocalId = self.define(ty.clone(), Value::Atomic(op, place, operands.clone()), span);
        match op {
            AtomicOp::Swap if name == "store" => self.unit(span),
            AtomicOp::CompareExchange => {
                let is_exchanged: LocalId = self.define(Type::BOOL, Value::Equal(previous, operands[0]), span);
                self.define(Type::Tuple(vec![ty, Type::BOOL]), Value::Aggregate(vec![previous, is_exchanged]), span)
            }
            _ => previous,
        }
    }

    /// Makes each `Return` fail unless its key is below the local `keys`.
    pub(super) fn guard_keys(&mut self, statements: &mut Vec<Statement>, keys: LocalId, span: Span) {
        statements.iter_mut().flat_map(Statement::lists_mut).for_each(|inside| self.guard_keys(inside, keys, span));
        let Some(Statement::Return(pair)) = statements.pop_if(|last| matches!(last, Statement::Return(_))) else {
            return;
        };
        let (guarded, _) = self.nested(|body| {
            body.is_reachable = true;
            let key: LocalId = body.define(Type::U32, Value::Read(Place::of(pair).then(Step::Part(0))), span);
            let key: LocalId = body.cast(key, Type::USIZE, span);
            let exists: LocalId = body.define(Type::BOOL, Value::Binary(BinaryOp::Less, key, keys), span);
            body.unless(exists, |body| {
                let error: LocalId = body.define(Type::ArithError, Value::Error(ArithError::IndexOutOfBounds), span);
                let message: Option<String> = Some("its key is not below `keys`".to_owned());
                let site = Site { message, ..body.site("reduce_by_key", span) };
                body.push(Statement::Fail(error, site.into()));
            });
            body.push(Statement::Return(pair));
        });
        statements.extend(guarded);
    }

    /// The function that a path names, where a block declares it.
    fn function_at(&mut self, path: &ExprPath) -> Option<Function> {
        let (owner, last) = self.split_path(path.qself.as_ref(), &path.path);
        let item: Item = match &owner {
            Some(owner) => self.declared_member(owner, &last.ident, None)??,
            None => self.checker.named(&last.ident, &self.scope, |item| matches!(item, Item::Function(_)))?,
        };
        let Item::Function(id) = item else { return None };
        self.checker.declared(Declaration::Item(item), &last.ident).then(|| self.checker.program.functions[id].clone())
    }
}

/// The arguments after the two values, which have the names of parameters that the kernel shares. `None` after an error.
fn further_arguments(
    checker: &mut Checker<'_>,
    scope: &Scope,
    shared: &[Parameter],
    value: &Type,
    path: &ExprPath,
) -> Option<Vec<Ident>> {
    let errors: usize = checker.diagnostics.count();
    let mut body = Body::new(checker, scope.clone(), &[], Type::Error);
    let (function, wanted): (Option<Function>, String) = (body.function_at(path), body.name(value));
    let Some(Function { parameters: taken, result, generics, .. }) = function else {
        return (checker.diagnostics.count() == errors).then(Vec::new);
    };
    if taken.len() < OPERANDS.len() || taken.iter().any(|parameter| parameter.reference == Reference::Mutable) {
        checker.error(
            path,
            "a combining function takes two values and then any of the kernel's `&T` parameters, none of them `&mut`",
        );
        return None;
    }
    if generics.is_empty() && [&taken[0].ty, &taken[1].ty, &result].iter().any(|ty| *ty != value && !ty.is_excused()) {
        checker.error(
            path,
            format!("the kernel's values are `{wanted}`, so this function must take two of those and return one"),
        );
        return None;
    }
    let argument = |Parameter { name, .. }: &Parameter| {
        if shared.iter().all(|own| own.name != *name) {
            let nearest: String = suggestion(&name.to_string(), shared.iter().map(|own| own.name.to_string()));
            checker.error(path, format!("this function takes `{name}`, so the kernel needs a `&T` parameter of that name, and no atomic{nearest}"));
            return None;
        }
        Some(Ident::new(&name.to_string().replace("r#", "raw_"), path.path.segments.last()?.ident.span()))
    };
    taken[OPERANDS.len()..].iter().map(argument).collect()
}

/// Adds a function of two values and all that the kernel shares, which calls the one that `path` names.
pub fn add_combiner(checker: &mut Checker<'_>, kernel: Id, path: &ExprPath) -> Option<Id> {
    let kernel: Function = checker.program.functions[kernel].clone();
    let (name, value): (&Ident, &Type) =
        (&path.path.segments.last()?.ident, kernel.outputs().last().filter(|ty| !ty.is_excused())?);
    let span: Span = name.span();
    let scope = Scope { generics: kernel.generics.clone(), ..Scope::default() };
    let shared: Vec<Parameter> =
        kernel.shared_with_combiner().map(|(_, each)| Parameter { span, ..each.clone() }).collect();
    let further: Vec<Ident> = further_arguments(checker, &scope, &shared, value, path)?;
    let (reference, passing) = (Reference::None, Passing::Value);
    let operands = OPERANDS.map(|name| Parameter {
        name: Ident::new(name, span),
        ty: value.clone(),
        reference,
        passing,
        is_scratch: false,
        span,
    });
    let parameters: Vec<Parameter> = operands.iter().cloned().chain(shared).collect();

    let mut body = Body::new(checker, scope, &[], value.clone());
    parameters.iter().for_each(|parameter| _ = body.add_parameter(parameter));
    for (local, parameter) in parameters.iter().enumerate() {
        let held: LocalId = body.parameter_value(local, parameter);
        body.bind_name(&Ident::new(&parameter.name.to_string().replace("r#", "raw_"), span), false, held);
    }
    let arguments = operands.iter().map(|operand| &operand.name).chain(&further);
    let result: LocalId = body.typed(&syn::parse_quote_spanned!(span=> #path(#(#arguments),*)), value);
    body.push(Statement::Return(result));
    let (code, constraints) = body.finish(parameters.len());
    let combiner = Function {
        header: Header::hidden(name.clone()),
        role: Role::Combiner,
        parameters,
        result: value.clone(),
        is_unsafe: false,
        is_sound: true,
        code: code?,
        constraints,
        ..kernel
    };
    Some(checker.program.functions.push(checker.program.block, combiner))
}
