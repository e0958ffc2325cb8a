//! `Secret<T>`: a struct whose one field only this file reaches. It takes the values out, applies an operation whose time
//! does not follow them, and puts the result back in.

use limbfuse_core::error::ArithError;
use limbfuse_core::operations::{Failure, Op, Operation, Secrecy};
use proc_macro2::Span;
use syn::{Expr, ExprMethodCall, Ident};

use super::Body;
use super::overloads::is_users;
use super::places::{Access, Target};
use crate::check::naming::DECLASSIFY;
use crate::ir::{BinaryOp, LocalId, Place, Step, UnaryOp, Value};
use crate::types::Type;

const PART_OF_A_SECRET: &str =
    "a part of a secret cannot be changed alone; make each part a secret of its own, as in `[Secret<T>; N]`";
const SCALAR_METHODS: [(&str, &str); 3] =
    [("wrapping_add", "a + b"), ("wrapping_sub", "a - b"), ("wrapping_mul", "a * b")];

/// What a secret holds, if the language's own operators are to see that. Any other type as it is.
pub fn operand_type(ty: &Type) -> &Type {
    ty.secret_value().filter(|value| !is_users(value)).unwrap_or(ty)
}

/// The operands of an operation that can fail, changed so that it cannot.
struct Checked {
    operands: Vec<LocalId>,
    /// Whether the given ones would do.
    holds: LocalId,
    /// The error if they would not, where only public operands decide that.
    public_error: Option<ArithError>,
}

impl Body<'_, '_> {
    pub fn is_secret(&self, local: LocalId) -> bool {
        self.ty(local).secret_value().is_some()
    }

    /// Whether it is a secret to which the language's own operators apply.
    pub fn is_secret_operand(&self, local: LocalId) -> bool {
        let ty: Type = self.ty(local);
        *operand_type(&ty) != ty
    }

    /// What a secret holds, or a public value itself.
    pub fn unveiled(&mut self, local: LocalId) -> LocalId {
        let Some(value) = self.ty(local).secret_value().cloned() else { return local };
        self.define(value, Value::Read(Place::of(local).then(Step::Part(0))), self.code.locals[local].span)
    }

    pub fn veiled_if(&mut self, is_secret: bool, local: LocalId) -> LocalId {
        let ty: Type = self.ty(local);
        if !is_secret || ty.is_excused() || ty.secret_value().is_some() {
            return local;
        }
        self.define(ty.secret(), Value::Aggregate(vec![local]), self.code.locals[local].span)
    }

    /// `Secret::name(..)`.
    pub fn secret_function(&mut self, value: &Type, name: &Ident, arguments: &[&Expr], hint: &Type) -> LocalId {
        if name != "new" {
            self.error(name, format!("`Secret` has no function `{name}`; write `Secret::new(..)`"));
        } else if self.takes(name, 1, arguments.len()) {
            self.resolved(hint).referent().secret_value().inspect(|wanted| _ = self.unify(value, wanted));
            let held: LocalId = self.typed(arguments[0], value);
            return self.define(value.clone().secret(), Value::Aggregate(vec![held]), name.span());
        }
        self.check_anyway(arguments.iter().copied())
    }

    /// `None` leaves the method to the table of operations.
    pub fn secret_method(&mut self, receiver: &Target, call: &ExprMethodCall) -> Option<LocalId> {
        let (name, span, ty) = (&call.method, call.method.span(), self.target_type(receiver));
        let value: &Type = ty.secret_value()?;
        let scalar_method = SCALAR_METHODS.into_iter().find(|(known, _)| name == known && value.integer().is_some());
        let wanted: usize = match (name.to_string().as_str(), value, scalar_method) {
            ("declassify", ..) | ("len", Type::Array(..), _) => 0,
            (.., Some(_)) => 1,
            _ if value.uint().is_some() || value.is_excused() => return None,
            _ => {
                let way: &str = if is_users(value) { "make its fields secret instead, or " } else { "" };
                self.error(name, format!("`{}` has no constant-time `{name}`; {way}{DECLASSIFY}", self.name(&ty)));
                return Some(self.check_anyway(&call.args));
            }
        };
        if call.turbofish.is_some() {
            return Some(self.error(name, format!("`{name}` takes no type arguments")));
        } else if !self.takes(name, wanted, call.args.len()) {
            return Some(self.check_anyway(&call.args));
        }
        let inside: Target = self.inside_secret(receiver.clone());
        Some(match scalar_method {
            Some((_, source)) => {
                let operands: [LocalId; 2] = [self.read(receiver, span), self.value(&call.args[0], value)];
                self.inline(source, &Vec::new(), &operands, span)
            }
            None if name == "len" => self.length(&inside, span),
            None => self.read(&inside, span),
        })
    }

    /// The place of what a secret holds, or any other place itself.
    pub fn inside_secret(&mut self, whole: Target) -> Target {
        match self.target_type(&whole).secret_value() {
            Some(value) => Target { place: whole.place.then(Step::Part(0)), ty: value.clone(), ..whole },
            None => whole,
        }
    }

    /// A field or an element, which `find` reaches. That of a secret is a secret copy.
    pub fn part_of_secret(
        &mut self,
        whole: Target,
        span: Span,
        find: impl FnOnce(&mut Self, Target) -> Target,
    ) -> Target {
        if self.target_type(&whole).secret_value().is_none() {
            return find(self, whole);
        }
        let inside: Target = self.inside_secret(whole);
        let part: Target = find(self, inside);
        let value: LocalId = if let Type::Slice(_) = part.ty {
            self.checker
                .diagnostics
                .at(span, "a secret array has no sub-slices; index it, or make it a `[Secret<T>; N]`");
            self.excused(Type::Error)
        } else {
            self.read(&part, span)
        };
        let secret: LocalId = self.veiled_if(true, value);
        Target { access: Access::Barred(PART_OF_A_SECRET), ..self.target_of(secret) }
    }

    /// Whether nothing in a value of this type is public.
    fn is_wholly_secret(&self, ty: &Type) -> bool {
        let is_compound: bool = matches!(ty, Type::Tuple(_) | Type::Array(..) | Type::Struct(..));
        ty.secret_value().is_some()
            || is_compound && self.checker.program.inner_types(ty).iter().all(|part| self.is_wholly_secret(part))
    }

    /// The condition of `select` or `swap_if`, and whether it is secret.
    pub fn choice(&mut self, written: &Expr) -> (LocalId, bool) {
        let given: LocalId = self.value(written, &Type::BOOL);
        let condition: LocalId = self.unveiled(given);
        self.expect(condition, &Type::BOOL, written);
        (condition, self.is_secret(given))
    }

    /// It takes values, since a choice between references would be one between addresses.
    pub fn secret_select(&mut self, condition: LocalId, arms: &[&Expr], hint: &Type, span: Span) -> LocalId {
        let hint: Type = self.resolved(hint);
        let first: LocalId = self.value(arms[0], hint.secret_value().unwrap_or(&hint));
        let first: LocalId = self.unveiled(first);
        let (ty, second): (Type, LocalId) = (self.ty(first), self.value(arms[1], &self.ty(first)));
        let second: LocalId = self.unveiled(second);
        self.expect(second, &ty, arms[1]);
        let chosen: LocalId = self.define(ty.clone(), Value::Select(condition, first, second), span);
        self.veiled_if(!self.is_wholly_secret(&self.resolved(&ty)), chosen)
    }

    pub fn require_swappable(&mut self, ty: &Type, written: &Expr) {
        if !self.is_wholly_secret(ty) && !ty.is_excused() {
            let name: String = self.name(ty);
            self.error(
                written,
                format!("after a secret swap, this would show the condition; make it a `Secret<{name}>`"),
            );
        }
    }

    /// An operator on scalars, of which one is secret.
    pub fn secret_scalars(
        &mut self,
        op: BinaryOp,
        symbol: &str,
        binary: &syn::ExprBinary,
        operands: [LocalId; 2],
    ) -> LocalId {
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) {
            return self.error(
                binary.op,
                format!("the time of `{symbol}` would show a secret; use `modulo` on a descriptor, or {DECLASSIFY}"),
            );
        } else if op.is_shift() && self.is_secret(operands[1]) {
            return self.error(
                &binary.right,
                format!("a shift's length must be public; `select` among shifts, or {DECLASSIFY}"),
            );
        }
        let [left, right] = operands.map(|operand| self.unveiled(operand));
        let result: LocalId = self.arithmetic_operator(op, symbol, binary, left, right);
        self.veiled_if(true, result)
    }

    /// A row on unveiled operands. `secrets` says which were secret.
    pub fn apply_to_secrets(
        &mut self,
        (row, subject, target): (&'static Operation, &Type, Option<Type>),
        operands: Vec<LocalId>,
        secrets: &[bool],
        span: Span,
    ) -> LocalId {
        let (name, at) = (row.name, Ident::new("_", span));
        match row.op.secrecy() {
            Secrecy::Never(other) => {
                let other: String = other.map(|other| format!("{other}, or ")).unwrap_or_default();
                return self.error(at, format!("the time of `{name}` would show a secret; {other}{DECLASSIFY}"));
            }
            Secrecy::AtPublicPositions if secrets[1..].contains(&true) => {
                return self.error(
                    at,
                    format!("the position in `{name}` must be public; `select` among all positions, or {DECLASSIFY}"),
                );
            }
            _ => {}
        }
        let Checked { operands, holds, public_error } = self.checked(row.op, subject, operands, secrets, span);
        public_error.inspect(|&error| self.guard(holds, error, name, span));
        let mut value: LocalId = self.apply(row.for_secrets(), subject, target, operands, span);
        let mut flag: Option<LocalId> = (row.failure == Failure::ByPolicy && public_error.is_none()).then_some(holds);
        if row.failure == Failure::AsResult {
            let (outcome, ty): (LocalId, Type) = (value, self.ty(value));
            self.code.locals[outcome].ty = Type::Result(Box::new(ty.clone()));
            let is_ok: LocalId = self.define(Type::BOOL, Value::Unary(UnaryOp::IsOk, outcome), span);
            flag = Some(self.define(Type::BOOL, Value::Binary(BinaryOp::And, is_ok, holds), span));
            value = self.define(ty, Value::Read(Place::of(outcome).then(Step::OkValue)), span);
        }
        let mut parts: Vec<LocalId> = match self.ty(value) {
            Type::Tuple(types) => {
                let part =
                    |(position, ty)| self.define(ty, Value::Read(Place::of(value).then(Step::Part(position))), span);
                types.into_iter().enumerate().map(part).collect()
            }
            _ => std::iter::once(value).chain(flag).collect(),
        };
        parts.iter_mut().for_each(|part| *part = self.veiled_if(true, *part));
        let types: Vec<Type> = parts.iter().map(|&part| self.ty(part)).collect();
        if let [only] = parts[..] { only } else { self.define(Type::Tuple(types), Value::Aggregate(parts), span) }
    }

    /// Where the check fails, the modulus becomes 1 or the other operands 0, so the value is 0.
    fn checked(&mut self, op: Op, subject: &Type, mut operands: Vec<LocalId>, secrets: &[bool], span: Span) -> Checked {
        let last: usize = operands.len() - 1;
        let (modulus, ty): (LocalId, Type) = (operands[last], self.ty(operands[last]));
        let (holds, error): (LocalId, Option<ArithError>) = match op {
            Op::Modulo | Op::ModuloWide | Op::MulMod => {
                let is_zero: LocalId = self.builtin(Op::IsZero, &ty, vec![modulus], span);
                (self.define(Type::BOOL, Value::Unary(UnaryOp::Not, is_zero), span), Some(ArithError::DivideByZero))
            }
            Op::PowMod | Op::MontgomeryModulus | Op::InvModOdd => {
                let error: Option<ArithError> = (op == Op::PowMod).then_some(ArithError::MontgomeryEvenModulus);
                (self.builtin(Op::IsOdd, &ty, vec![modulus], span), error)
            }
            Op::AddMod | Op::SubMod => {
                let [a, b] = [0, 1].map(|at| self.builtin(Op::Less, subject, vec![operands[at], modulus], span));
                (self.define(Type::BOOL, Value::Binary(BinaryOp::And, a, b), span), None)
            }
            Op::ReduceMontgomery => {
                let high: LocalId =
                    self.define(subject.clone(), Value::Read(Place::of(operands[0]).then(Step::Part(1))), span);
                let plain: LocalId = self.builtin(Op::Modulus, subject, vec![modulus], span);
                (self.builtin(Op::Less, subject, vec![high, plain], span), None)
            }
            _ => return Checked { operands, holds: self.number(Type::BOOL, 1, span), public_error: None },
        };
        let public_error: Option<ArithError> = error.filter(|_| !secrets[last]);
        let zeroes_operands: bool = matches!(op, Op::AddMod | Op::SubMod | Op::ReduceMontgomery);
        for (position, operand) in operands.iter_mut().enumerate().filter(|_| public_error.is_none()) {
            let harmless: LocalId = match position == last {
                true if ty.is_uint() => self.builtin(Op::One, &ty, Vec::new(), span),
                false if zeroes_operands => self.define(self.ty(*operand), Value::Blank, span),
                _ => continue,
            };
            *operand = self.define(self.ty(*operand), Value::Select(holds, *operand, harmless), span);
        }
        Checked { operands, holds, public_error }
    }
}
