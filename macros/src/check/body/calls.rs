//! Calls of helpers, constructors and the language's own functions.

use limbfuse_core::error::ArithError;
use limbfuse_core::operations::Form;
use proc_macro2::Span;
use syn::{Expr, Ident};

use super::expressions::start_of;
use super::inference::Variable;
use super::literals::{integer_literal, unwrapped};
use super::members::Owner;
use super::methods::is_built_in_method;
use super::places::Target;
use super::{Body, NO_HINT, library};
use crate::check::Declaration;
use crate::check::naming::advice_for_unknown;
use crate::check::resolve::arguments_of;
use crate::diagnostics::{counted, suggestion};
use crate::ir::{
    Argument, Callee, Function, Id, Item, LocalId, OVERLAPPING_ARGUMENTS, Parameter, Passing, Place, Role, Rule, Step,
    UnaryOp, Value, rows_for,
};
use crate::types::{Bound, Type};

const BUILT_IN: [(&str, usize); 7] =
    [("instance", 0), ("instances", 0), ("barrier", 0), ("Ok", 1), ("Err", 1), ("select", 3), ("swap_if", 3)];

/// How a function is named: its owner, its name, and the types in its turbofish.
pub type Naming<'a> = (Option<&'a Owner>, &'a Ident, &'a [Type]);

impl Body<'_, '_> {
    pub fn call(&mut self, call: &syn::ExprCall, hint: &Type) -> LocalId {
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let Expr::Path(path) = unwrapped(&call.func) else {
            return self.error(&call.func, "only a function's name can be called; kernels have no closures");
        };
        let (owner, last) = self.split_path(path.qself.as_ref(), &path.path);
        let name: &Ident = &last.ident;
        let helper: Option<Item> =
            self.checker.named(name, &self.scope, |item| matches!(item, Item::Function(_))).filter(|_| owner.is_none());
        let is_own_type: bool = self
            .checker
            .named(name, &self.scope, Item::is_type)
            .is_some_and(|item| item.id().block != crate::ir::PRELUDE);
        if owner.is_none() && self.checker.names_type(name, &self.scope) && (helper.is_none() || is_own_type) {
            let whole = self.constructor(None, &path.path);
            return self.positional(&whole, name, Some(&arguments), hint);
        }
        if let Some(variant) = helper.is_none().then(|| self.variant_named(owner.as_ref(), last)).flatten() {
            return self.positional(&variant, name, Some(&arguments), hint);
        }
        let generics: Vec<Type> = self.checker.type_arguments(&arguments_of(last), &self.scope);
        let declared: Option<Option<Item>> = match &owner {
            Some(owner) => self.declared_member(owner, name, None),
            None => helper.map(|item| self.checker.declared(Declaration::Item(item), name).then_some(item)),
        };
        let wanted: Option<usize> = BUILT_IN.into_iter().find(|(known, _)| name == known).map(|(_, wanted)| wanted);
        match (declared, owner, wanted) {
            (Some(Some(Item::Function(id))), owner, _) if self.checker.program.functions[id].role != Role::Constant => {
                return self.call_function(id, (owner.as_ref(), name, &generics), None, &arguments, hint);
            }
            (Some(Some(_)), ..) => {
                _ = self.error(name, format!("`{name}` is a constant; write it without parentheses"))
            }
            (Some(None), ..) => {}
            (None, Some(owner), _) => return self.built_in_function(owner.ty, name, &generics, &arguments, hint),
            (None, None, Some(wanted)) if self.takes(name, wanted, arguments.len()) => {
                return self.built_in(name, &generics, &arguments, hint);
            }
            (None, None, Some(_)) => {}
            (None, None, None) => self.unknown_function(name),
        }
        self.check_anyway(arguments)
    }

    /// `Type::name(..)`, where the language has it or nothing does.
    fn built_in_function(
        &mut self,
        owner: Type,
        name: &Ident,
        generics: &[Type],
        arguments: &[&Expr],
        hint: &Type,
    ) -> LocalId {
        if let Some(value) = owner.secret_value().filter(|_| generics.is_empty()) {
            return self.secret_function(value, name, arguments, hint);
        }
        let template: Option<&str> = library::function(&owner, &name.to_string());
        let has_row = |is_form: fn(Form) -> bool| !rows_for(&owner, &name.to_string(), is_form).is_empty();
        let is_method: bool = owner.integer().is_some() && is_built_in_method(&owner, &name.to_string())
            || has_row(|form| form == Form::Method) && !has_row(|form| matches!(form, Form::Associated(_)));
        match (&owner, template) {
            (Type::Error, _) => {}
            (Type::ArithError | Type::Scalar(_), _) | (_, Some(_)) if !generics.is_empty() => {
                self.error(name, format!("`{name}` takes no type arguments"));
            }
            (_, Some(source)) => {
                if let Some(bits) = name.to_string().strip_prefix("from_u").and_then(|bits| bits.parse::<u32>().ok()) {
                    let problem: String = format!("`{}` is too narrow for a `u{bits}`", self.name(&owner));
                    self.operation.is_none().then(|| {
                        self.require(
                            Rule::Holds(owner.clone(), (u128::MAX >> (128 - bits)).into()),
                            name.span(),
                            problem,
                        )
                    });
                }
                return self.call_template((source, &Self::given_for(&owner)), name, None, arguments);
            }
            (Type::ArithError, _) => match self.error_variant(name) {
                Some(ArithError::User(_)) if self.takes(name, 1, arguments.len()) => {
                    let code = self.typed(arguments[0], &Type::U32);
                    return self.define(Type::ArithError, Value::Unary(UnaryOp::User, code), name.span());
                }
                Some(ArithError::User(_)) | None => {}
                Some(_) => _ = self.error(name, "only `ArithError::User` has a code"),
            },
            _ if owner.integer().is_some() && name == "from" && arguments.len() == 1 => {
                return self.scalar_from(owner, arguments[0]);
            }
            _ if is_method && generics.is_empty() && !arguments.is_empty() => {
                let (receiver, rest) = (Ident::new("__receiver", name.span()), &arguments[1..]);
                let value: LocalId = self.typed(arguments[0], &owner);
                self.bind_name(&receiver, false, value);
                return self.method_call(&syn::parse_quote_spanned!(name.span()=> #receiver.#name(#(#rest),*)), hint);
            }
            _ => {
                let hint: Type = self.resolved(hint).referent().clone();
                if let (Type::Wrapped(..), wanted @ Type::Wrapped(..)) = (&owner, hint.secret_value().unwrap_or(&hint))
                {
                    self.unify(&owner, wanted);
                }
                return self.library_call(&owner, name, generics, None, arguments);
            }
        }
        self.check_anyway(arguments.iter().copied())
    }

    fn unknown_function(&mut self, name: &Ident) {
        if self.binding(name).is_some_and(|binding| self.ty(binding.local).is_excused())
            || self.checker.is_refused(name)
        {
            return;
        }
        let known = self.checker.names_of(|item| matches!(item, Item::Function(_)));
        let nearest: String = suggestion(&name.to_string(), known.chain(BUILT_IN.map(|(name, _)| name)));
        let advice: &str = advice_for_unknown(name, &nearest);
        self.error(name, format!("cannot find the function `{name}`{advice}"));
    }

    fn scalar_from(&mut self, to: Type, argument: &Expr) -> LocalId {
        let value = self.value(argument, NO_HINT);
        match (self.ty(value), to.integer()) {
            (Type::Scalar(from), Some(wide)) if wide.holds(&from.lowest()) && wide.holds(&from.highest()) => {}
            _ => self.expect(value, &to, argument),
        }
        self.cast(value, to, start_of(argument))
    }

    fn built_in(&mut self, name: &Ident, generics: &[Type], arguments: &[&Expr], hint: &Type) -> LocalId {
        let (span, text) = (name.span(), name.to_string());
        let given: Option<&Type> = match (text.as_str(), generics) {
            (_, []) => None,
            ("Ok" | "Err", [value] | [value, Type::ArithError]) | ("select", [value]) => Some(value),
            _ => return self.error(name, format!("`{name}` does not take these type arguments; leave them out")),
        };
        let inner: Type = match (given, self.resolved(hint)) {
            (Some(value), _) => value.clone(),
            (None, Type::Result(value)) => *value,
            _ => self.fresh(Variable::Free),
        };
        match text.as_str() {
            "instance" => self.define(Type::USIZE, Value::Instance, span),
            "instances" => self.define(Type::USIZE, Value::Instances, span),
            "barrier" => self.define(Type::UNIT, Value::Barrier, span),
            "Ok" => {
                let value: LocalId = self.carried_as(arguments[0], &inner);
                let ty: Type = self.checker.bounded_in_extent(Type::Result(Box::new(self.resolved(&inner))), name);
                self.define(ty, Value::Unary(UnaryOp::Ok, value), span)
            }
            "Err" => {
                let error = self.value(arguments[0], NO_HINT);
                if self.is_scalar(&self.ty(error)) {
                    self.error(arguments[0], "an error is an `ArithError`; write `ArithError::User(code)`");
                } else {
                    self.expect(error, &Type::ArithError, arguments[0]);
                }
                self.define(Type::Result(Box::new(inner)), Value::Unary(UnaryOp::Err, error), span)
            }
            "select" => {
                let (condition, is_secret) = self.choice(arguments[0]);
                if is_secret {
                    let chosen: LocalId = self.secret_select(condition, &arguments[1..], given.unwrap_or(hint), span);
                    given.inspect(|ty| self.expect(chosen, ty, name));
                    return chosen;
                }
                let first: LocalId = match given {
                    Some(ty) => self.typed(arguments[1], ty),
                    None => self.carried(arguments[1], hint),
                };
                let second: LocalId = self.carried_as(arguments[2], &self.ty(first));
                self.define(self.ty(first), Value::Select(condition, first, second), span)
            }
            _ => self.swap_if(name, arguments),
        }
    }

    /// Both places are read before either is written, so two elements of one array may be swapped.
    fn swap_if(&mut self, name: &Ident, arguments: &[&Expr]) -> LocalId {
        let ((condition, is_secret), span) = (self.choice(arguments[0]), name.span());
        let (a, b) = (self.mutable_argument(arguments[1], NO_HINT), self.mutable_argument(arguments[2], NO_HINT));
        let (first, second) = (self.read(&a, start_of(arguments[1])), self.read(&b, start_of(arguments[2])));
        let ty = self.ty(first);
        self.expect(second, &ty, arguments[2]);
        if is_secret {
            self.require_swappable(&ty, arguments[1]);
        }
        if a.place == b.place && !a.place.steps.iter().any(|step| matches!(step, Step::Index(_))) {
            self.error(arguments[2], "this is the same place as the other `&mut` argument");
        }
        for (target, swapped, kept) in [(a, second, first), (b, first, second)] {
            let value = self.define(ty.clone(), Value::Select(condition, swapped, kept), span);
            self.write(&target, value, span);
        }
        self.unit(span)
    }

    pub fn call_function(
        &mut self,
        id: Id,
        (owner, name, given): Naming<'_>,
        receiver: Option<(Target, &Expr)>,
        arguments: &[&Expr],
        hint: &Type,
    ) -> LocalId {
        let function: &Function = &self.checker.program.functions[id];
        let (declared, predicates, parameters) =
            (function.generics.clone(), function.predicates.clone(), function.parameters.clone());
        let (result, self_type) = (function.result.clone(), self.checker.program.self_type(function.home));
        let own_generics: usize = declared.len() - self.checker.program.outer_generics(function.home);
        let refusal = if function.is_kernel() {
            Some(format!(
                "`{name}` is a kernel, which only the host can run; move its body to a helper, and call that from both"
            ))
        } else if receiver.is_some() && !function.has_receiver {
            Some(format!("`{name}` takes no `self`; call it on its type, as in `Type::{name}(..)`"))
        } else if !given.is_empty() && given.len() != own_generics {
            Some(format!("`{name}` takes {}", counted(own_generics, "type argument")))
        } else {
            None
        };
        if refusal.map(|refusal| self.error(name, refusal)).is_some()
            || !self.takes(name, parameters.len() - usize::from(receiver.is_some()), arguments.len())
        {
            return self.check_anyway(arguments.iter().copied());
        }
        let generics: Vec<Type> = self.open_arguments(&declared, given, name);
        if let Some((Owner { ty, qualifier }, self_type)) = owner.zip(self_type) {
            if !self.unify(ty, &self_type.substituted(&generics)) {
                return self.error(
                    name,
                    format!("`{name}` belongs to `{}`, not to `{}`", self.name(&self_type), self.name(ty)),
                );
            }
            qualifier
                .iter()
                .flat_map(|each| &each.arguments)
                .zip(&generics)
                .for_each(|(given, open)| _ = self.unify(given, open));
        }
        predicates.iter().for_each(|predicate| self.oblige(&predicate.substituted(&generics), name.span()));
        let result: Type = self.normalised(&result.substituted(&generics), name.span());
        // A literal argument can take its type only from what the call is to give.
        if hint != NO_HINT && arguments.iter().all(|argument| integer_literal(argument).is_some()) {
            self.unify(&result, self.resolved(hint).referent());
        }
        let mut pending = receiver
            .map(|(target, written)| (Some(target), written))
            .into_iter()
            .chain(arguments.iter().map(|written| (None, *written)));
        let (mut passed, mut as_written): (Vec<Argument>, Vec<Argument>) = Default::default();
        for (parameter, (target, written)) in parameters.iter().zip(&mut pending) {
            let span = start_of(written);
            let ty: Type = self.normalised(&parameter.ty.substituted(&generics), span);
            self.advance_obligations();
            let target: Target = self.argument(parameter, &ty, target, written);
            let lend: fn(Place) -> Argument = match parameter.passing {
                Passing::Value => {
                    let is_table: bool = matches!(target.ty, Type::Slice(_));
                    passed.push(Argument::Value(if is_table {
                        self.excused(Type::Error)
                    } else {
                        self.read(&target, span)
                    }));
                    continue;
                }
                Passing::Borrowed => Argument::Borrowed,
                Passing::BorrowedMut => Argument::BorrowedMut,
            };
            let argument: Argument = lend(target.place.clone());
            if as_written.iter().any(|earlier| earlier.conflicts_with(&argument)) {
                self.error(written, OVERLAPPING_ARGUMENTS);
            }
            as_written.push(argument);
            passed.push(lend(self.held(target, parameter.passing == Passing::BorrowedMut, span).place));
        }
        self.advance_obligations();
        self.define_call(id, generics, passed, result, name.span())
    }

    pub fn define_call(
        &mut self,
        id: Id,
        generics: Vec<Type>,
        arguments: Vec<Argument>,
        result: Type,
        span: Span,
    ) -> LocalId {
        let name: String = syn::ext::IdentExt::unraw(&self.checker.program.functions[id].header.name).to_string();
        let site = Some(self.site(&name, span).into());
        self.define(result, Value::Call { callee: Callee::Declared(id, generics), arguments, site, path: 0 }, span)
    }

    /// In Rust a type parameter could be the reference itself, and a write through it would reach the original.
    pub fn refuse_lost_borrow(&mut self, written: &Expr, expected: &Type) {
        let is_open: bool = matches!(self.resolved(expected), open @ Type::Unknown(_) if self.bounds.iter().any(|(generic, ty, _)| generic.bound == Bound::Any && self.resolved(ty) == open));
        if is_open && matches!(unwrapped(written), Expr::Reference(borrow) if borrow.mutability.is_some()) {
            self.error(written, "a type parameter cannot be a reference; take `&mut T`, or pass the value");
        }
    }

    fn argument(&mut self, parameter: &Parameter, ty: &Type, receiver: Option<Target>, written: &Expr) -> Target {
        let target: Target = match (receiver, parameter.passing) {
            (Some(target), Passing::BorrowedMut) => self.lent_mutably(target, written),
            (Some(target), _) => target,
            (None, Passing::BorrowedMut) => self.mutable_argument(written, ty),
            (None, _) => {
                self.refuse_lost_borrow(written, if parameter.passing == Passing::Value { ty } else { NO_HINT });
                self.operand(written, ty)
            }
        };
        self.expect_referent(&target, ty, written);
        target
    }
}
