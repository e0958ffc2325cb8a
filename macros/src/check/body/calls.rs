//! Calls of helpers, constructors and the language's own functions.

use limbfuse_core::error::ArithError;
use syn::{Expr, Ident};

use super::expressions::start_of;
use super::inference::Variable;
use super::literals::{integer_literal, unwrapped};
use super::places::Target;
use super::{Body, NO_HINT};
use crate::check::naming::advice_for_unknown;
use crate::check::resolve::arguments_of;
use crate::check::signatures::same_owner;
use crate::diagnostics::{counted, suggestion};
use crate::ir::{Argument, LocalId, OVERLAPPING_ARGUMENTS, Parameter, Passing, Place, Step, UnaryOp, Value};
use crate::types::Type;

const BUILT_IN: [(&str, usize); 5] = [("instance", 0), ("Ok", 1), ("Err", 1), ("select", 3), ("swap_if", 3)];

/// How a function is named: its owner, its name, and the types in its turbofish.
pub type Naming<'a> = (Option<&'a Type>, &'a Ident, &'a [Type]);

impl Body<'_, '_> {
    pub fn find_function(&self, owner: Option<&Type>, name: &Ident) -> Option<usize> {
        let namesakes: &[usize] = self.checker.function_names.get(&name.to_string())?;
        let is_meant = |id: &usize| {
            self.checker.program.functions.get(*id).is_some_and(|each| same_owner(each.owner.as_ref(), owner))
        };
        namesakes.iter().copied().find(is_meant)
    }

    pub fn call(&mut self, call: &syn::ExprCall, hint: &Type) -> LocalId {
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let Expr::Path(path) = unwrapped(&call.func) else {
            return self.error(&call.func, "only a function's name can be called; kernels have no closures");
        };
        let (owner, last) = self.split_path(path.qself.as_ref(), &path.path);
        let name = &last.ident;
        if owner.is_none() && self.checker.names_type(name, &self.scope) {
            return self.tuple_struct(&path.path, name, &arguments, hint);
        }
        let generics = self.checker.type_arguments(&arguments_of(last), &self.scope);
        if let Some(function) = self.find_function(owner.as_ref(), name) {
            return self.call_function(function, (owner.as_ref(), name, &generics), None, &arguments, hint);
        }
        let wanted = BUILT_IN.into_iter().find(|(known, _)| name == known).map(|(_, wanted)| wanted);
        match (owner, wanted) {
            (None, Some(wanted)) if self.takes(name, wanted, arguments.len()) => {
                return self.built_in(name, &generics, &arguments, hint);
            }
            (None, Some(_)) | (Some(Type::Error), _) => {}
            (Some(Type::ArithError | Type::Scalar(_)), _) if !generics.is_empty() => {
                self.error(name, format!("`{name}` takes no type arguments"));
            }
            (None, None) => self.unknown_function(name),
            (Some(Type::ArithError), _) => match self.error_variant(name) {
                Some(ArithError::User(_)) if self.takes(name, 1, arguments.len()) => {
                    let code = self.typed(arguments[0], &Type::U32);
                    return self.define(Type::ArithError, Value::Unary(UnaryOp::User, code), name.span());
                }
                Some(ArithError::User(_)) | None => {}
                Some(_) => drop(self.error(name, "only `ArithError::User` has a code")),
            },
            (Some(owner), _) if owner.integer().is_some() && name == "from" && arguments.len() == 1 => {
                return self.scalar_from(owner, arguments[0]);
            }
            (Some(owner), _) => {
                if matches!(owner, Type::Wrapped(..)) && hint != NO_HINT {
                    self.unify(&owner, self.resolved(hint).referent());
                }
                return self.library_call(&owner, name, &generics, None, &arguments);
            }
        }
        self.check_anyway(arguments)
    }

    fn unknown_function(&mut self, name: &Ident) {
        if self.binding(name).is_some_and(|binding| self.ty(binding.local).is_excused())
            || self.checker.is_refused(name)
        {
            return;
        }
        let helpers = self.checker.items.functions.iter().filter(|function| function.owner.is_none());
        let known: Vec<String> = helpers.map(|function| function.signature.ident.to_string()).collect();
        if known.contains(&name.to_string()) {
            self.error(name, "a constant cannot call a function; write its value out");
            return;
        }
        let nearest =
            suggestion(&name.to_string(), known.iter().map(String::as_str).chain(BUILT_IN.map(|(name, _)| name)));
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

    fn tuple_struct(&mut self, path: &syn::Path, name: &Ident, arguments: &[&Expr], hint: &Type) -> LocalId {
        let ty = self.named_struct(path);
        let members = self.members(&ty);
        if members.iter().any(|(member, _)| matches!(member, syn::Member::Named(_))) {
            self.error(name, format!("`{name}` has named fields; write `{name} {{ .. }}`"));
        } else if !ty.is_excused() && self.takes(name, members.len(), arguments.len()) {
            if hint != NO_HINT {
                self.unify(&ty, self.resolved(hint).referent());
            }
            let parts =
                arguments.iter().zip(&members).map(|(argument, (_, field))| self.typed(argument, field)).collect();
            return self.define(ty, Value::Aggregate(parts), name.span());
        }
        self.check_anyway(arguments.iter().copied())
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
                let condition: LocalId = self.typed(arguments[0], &Type::BOOL);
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
        let (condition, span) = (self.typed(arguments[0], &Type::BOOL), name.span());
        let (a, b) = (self.mutable_argument(arguments[1], NO_HINT), self.mutable_argument(arguments[2], NO_HINT));
        let (first, second) = (self.read(&a, start_of(arguments[1])), self.read(&b, start_of(arguments[2])));
        let ty = self.ty(first);
        self.expect(second, &ty, arguments[2]);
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
        id: usize,
        (owner, name, given): Naming<'_>,
        receiver: Option<(Target, &Expr)>,
        arguments: &[&Expr],
        hint: &Type,
    ) -> LocalId {
        let function = &self.checker.program.functions[id];
        let (declared, parameters, result, self_type) =
            (function.generics.clone(), function.parameters.clone(), function.result.clone(), function.owner.clone());
        let own_generics =
            self.checker.items.functions[id].signature.generics.type_params().count().min(declared.len());
        let refusal = if function.is_kernel {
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
        let mut generics: Vec<Type> = (given.len()..declared.len()).map(|_| self.fresh(Variable::Free)).collect();
        generics.extend_from_slice(given);
        self.bounds.extend(declared.into_iter().zip(generics.clone()).map(|(generic, ty)| (generic, ty, name.clone())));
        if let Some((owner, self_type)) = owner.zip(self_type)
            && !self.unify(owner, &self_type.substituted(&generics))
        {
            return self.error(
                name,
                format!("`{name}` belongs to `{}`, not to `{}`", self.name(&self_type), self.name(owner)),
            );
        }
        let result = result.substituted(&generics);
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
            let target: Target = self.argument(parameter, &parameter.ty.substituted(&generics), target, written);
            let span = start_of(written);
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
        self.define(result, Value::Call { function: id, generics, arguments: passed }, name.span())
    }

    fn argument(&mut self, parameter: &Parameter, ty: &Type, receiver: Option<Target>, written: &Expr) -> Target {
        let target: Target = match (receiver, parameter.passing) {
            (Some(target), Passing::BorrowedMut) => self.lent_mutably(target, written),
            (Some(target), _) => target,
            (None, Passing::BorrowedMut) => self.mutable_argument(written, ty),
            (None, _) => self.operand(written, ty),
        };
        self.expect_referent(&target, ty, written);
        target
    }
}
