//! Expressions that name a place: variables, their fields and their elements.

use limbfuse_core::error::ArithError;
use limbfuse_core::operations::Op;
use proc_macro2::Span;
use quote::ToTokens;
use syn::{Expr, Ident, RangeLimits};

use super::constructors::Constructor;
use super::expressions::start_of;
use super::literals::{small_literal, unwrapped};
use super::references::NO_LIMB_REFERENCE;
use super::{Body, NO_HINT};
use crate::ir::{BinaryOp, LocalId, Passing, Place, Statement, Step, UnaryOp, Value};
use crate::types::{ReferenceId, Type};

/// Whether a place may be written, and if not, why.
#[derive(Clone)]
pub enum Access {
    Mutable,
    Immutable(Ident),
    Shared,
    Constant(Ident),
    /// In a local that nothing else uses.
    Temporary,
    Barred(&'static str),
}

/// The last reference on the way to a place.
#[derive(Clone, Copy)]
pub struct Passage {
    pub id: ReferenceId,
    /// It is in a `mut` variable and no `*` follows it, so a write may be meant for that variable.
    pub may_be_copy: bool,
}

#[derive(Clone)]
pub struct Target {
    pub place: Place,
    /// The type at `place`.
    pub ty: Type,
    pub access: Access,
    /// For `x[i]` on a descriptor, the `u32` index. A limb has no address, since it is a register of some lane.
    pub limb: Option<LocalId>,
    /// The variable that it starts from.
    pub variable: Option<Ident>,
    pub passage: Option<Passage>,
    /// A `*` stands before what is no reference.
    pub has_idle_star: bool,
}

impl Target {
    pub fn new(place: Place, ty: Type, access: Access) -> Target {
        Target { place, ty, access, limb: None, variable: None, passage: None, has_idle_star: false }
    }
}

impl Body<'_, '_> {
    pub fn target_of(&self, local: LocalId) -> Target {
        Target::new(Place::of(local), self.ty(local), Access::Temporary)
    }

    pub fn target_type(&self, target: &Target) -> Type {
        if target.limb.is_some() { Type::U32 } else { self.resolved(&target.ty) }
    }

    /// The place that an expression names, or a temporary that holds its value.
    pub fn target(&mut self, expression: &Expr, hint: &Type) -> Target {
        match unwrapped(expression) {
            Expr::Path(path) => self.path_target(path, hint),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => {
                let holder: Target = self.target(expr, self.resolved(hint).referent());
                self.dereferenced(holder, true)
            }
            Expr::Field(field) => {
                let whole: Target = self.referent(&field.base, NO_HINT);
                self.part_of_secret(whole, field.dot_token.span, |body, whole| {
                    match body.find_part(&Constructor::of(body.target_type(&whole)), &field.member) {
                        Some((position, ty)) => Target { place: whole.place.then(Step::Part(position)), ty, ..whole },
                        None => Target::new(whole.place, Type::Error, Access::Mutable),
                    }
                })
            }
            Expr::Index(index) => {
                let whole: Target = self.referent(&index.expr, NO_HINT);
                self.part_of_secret(whole, index.bracket_token.span.join(), |body, whole| body.indexed(whole, index))
            }
            other => {
                let first: LocalId = self.code.locals.len();
                let value: LocalId = self.carried(other, hint);
                let value: LocalId = self.own(value, first);
                self.target_of(value)
            }
        }
    }

    /// The place behind any references.
    pub fn referent(&mut self, expression: &Expr, hint: &Type) -> Target {
        let target: Target = self.target(expression, hint);
        self.insist_on(&target.ty);
        self.innermost(target)
    }

    /// The same for an operand, before which a `&` or a `&mut` changes nothing.
    pub fn operand(&mut self, expression: &Expr, hint: &Type) -> Target {
        match unwrapped(expression) {
            Expr::Reference(borrow) => self.operand(&borrow.expr, hint),
            other => {
                let target: Target = self.target(other, hint);
                self.innermost(target)
            }
        }
    }

    /// A local with this value that nothing else uses: itself if it is a temporary from `first` on, or else a copy.
    pub fn own(&mut self, value: LocalId, first: LocalId) -> LocalId {
        if value >= first && self.code.locals[value].name.is_none() {
            return value;
        }
        self.define(self.ty(value), Value::Read(Place::of(value)), self.code.locals[value].span)
    }

    pub fn failed_target(&mut self, tokens: impl ToTokens, message: impl std::fmt::Display) -> Target {
        let value = self.error(tokens, message);
        Target { access: Access::Mutable, ..self.target_of(value) }
    }

    /// A field of a tuple or struct, or an element of an array.
    pub fn part_of(&mut self, whole: Target, position: usize) -> Target {
        let (step, ty): (Step, Type) = match self.target_type(&whole) {
            Type::Array(element, _) => (Step::At(position as u64), *element),
            other => match self.checker.program.parts(&other).get(position) {
                Some(ty) => (Step::Part(position), self.normalised(ty, Span::call_site())),
                None => return Target::new(whole.place, Type::Error, Access::Mutable),
            },
        };
        Target { place: whole.place.then(step), ty, ..whole }
    }

    /// As a `usize`.
    fn index(&mut self, written: &Expr) -> LocalId {
        let index: LocalId = self.value(written, NO_HINT);
        if self.ty(index).integer().is_none_or(|scalar| scalar.is_signed() || scalar.bits() > usize::BITS) {
            self.expect(index, &Type::USIZE, written);
        }
        self.cast(index, Type::USIZE, start_of(written))
    }

    fn sub_slice(&mut self, whole: Target, range: &syn::ExprRange, span: Span) -> Target {
        let ty: Type = self.target_type(&whole);
        let (Type::Array(element, _) | Type::Slice(element)) = &ty else {
            let advice: &str = if ty.is_uint() { "; `.bits(at, len)` or `.to_limbs()` give its parts" } else { "" };
            return if ty.is_excused() {
                whole
            } else {
                self.failed_target(range, format!("`{}` has no sub-slices{advice}", self.name(&ty)))
            };
        };
        let [start, end] = [&range.start, &range.end].map(|end| end.as_ref().map(|written| self.index(written)));
        let (len, start) = (self.length(&whole, span), start.unwrap_or_else(|| self.number(Type::USIZE, 0, span)));
        let require_at_most = |body: &mut Self, low: LocalId, high: LocalId| {
            let is_past: LocalId = body.define(Type::BOOL, Value::Binary(BinaryOp::Less, high, low), span);
            let holds: LocalId = body.define(Type::BOOL, Value::Unary(UnaryOp::Not, is_past), span);
            body.guard(holds, ArithError::IndexOutOfBounds, "[..]", span);
        };
        let mut end: LocalId = end.unwrap_or(len);
        require_at_most(self, end, len);
        if let RangeLimits::Closed(_) = range.limits {
            let one: LocalId = self.number(Type::USIZE, 1, span);
            end = self.define(Type::USIZE, Value::Binary(BinaryOp::Add, end, one), span);
            require_at_most(self, end, len);
        }
        require_at_most(self, start, end);
        let len: LocalId = self.define(Type::USIZE, Value::Binary(BinaryOp::Sub, end, start), span);
        Target { place: whole.place.then(Step::Range(start, len)), ty: Type::Slice(element.clone()), ..whole }
    }

    fn indexed(&mut self, whole: Target, written: &syn::ExprIndex) -> Target {
        let (ty, span) = (self.target_type(&whole), start_of(&written.index));
        if let Expr::Range(range) = unwrapped(&written.index) {
            return self.sub_slice(whole, range, span);
        }
        let index: LocalId = self.index(&written.index);
        let len = match &ty {
            Type::Array(..) | Type::Slice(_) => self.length(&whole, span),
            _ if ty.is_uint() => self.limb_count(&ty, span),
            _ if ty.is_excused() => return whole,
            _ => return self.failed_target(&written.expr, format!("`{}` cannot be indexed", self.name(&ty))),
        };
        let known_len = match &ty {
            Type::Array(..) => ty.known_len(),
            Type::Uint(descriptor) => Some((descriptor.bits / 32).into()),
            _ => None,
        };
        let literal = small_literal(&written.index);
        if let Some((at, len)) = literal.zip(known_len).filter(|(at, len)| at >= len) {
            self.error(
                &written.index,
                format!("the last index of `{}` is {}, so {at} is out of bounds", self.name(&ty), len - 1),
            );
        }
        let in_range = self.define(Type::BOOL, Value::Binary(BinaryOp::Less, index, len), span);
        self.guard(in_range, ArithError::IndexOutOfBounds, "[]", span);
        match ty.children() {
            [element] if !ty.is_uint() => {
                Target { place: whole.place.then(Step::Index(index)), ty: element.clone(), ..whole }
            }
            _ => Target { limb: Some(self.cast(index, Type::U32, span)), ..whole },
        }
    }

    /// Of an array or a table.
    pub fn length(&mut self, whole: &Target, span: Span) -> LocalId {
        match self.target_type(whole) {
            Type::Array(_, len) => self.define(Type::USIZE, Value::of_number(*len), span),
            _ => self.define(Type::USIZE, Value::Length(whole.place.clone()), span),
        }
    }

    fn limb_count(&mut self, uint: &Type, span: Span) -> LocalId {
        let (bits, shift) = (self.builtin(Op::Width, uint, Vec::new(), span), self.number(Type::U32, 5, span));
        let limbs = self.define(Type::U32, Value::Binary(BinaryOp::Shr, bits, shift), span);
        self.cast(limbs, Type::USIZE, span)
    }

    pub fn cast(&mut self, value: LocalId, to: Type, span: Span) -> LocalId {
        if self.ty(value) == to { value } else { self.define(to, Value::Unary(UnaryOp::Cast, value), span) }
    }

    /// The value in a place, as it is now.
    pub fn read(&mut self, target: &Target, span: Span) -> LocalId {
        let ty = self.resolved(&target.ty);
        if let Type::Slice(_) = ty {
            self.checker
                .diagnostics
                .at(span, "a table is not a value; index it, loop over it, or pass it to a helper that takes `&[T]`");
            return self.excused(Type::Error);
        }
        let is_fixed =
            |local: LocalId| !self.mutable_locals.contains(&local) && self.code.locals[local].passing == Passing::Value;
        let whole: LocalId = match target.place.whole_local() {
            Some(local) if is_fixed(local) && ty == self.ty(local) => local,
            _ => self.define(ty.clone(), Value::Read(target.place.clone()), span),
        };
        target.limb.map_or(whole, |index| self.builtin(Op::Limb, &ty, vec![whole, index], span))
    }

    pub fn write(&mut self, target: &Target, mut value: LocalId, span: Span) {
        if let Some(index) = target.limb {
            let whole = self.read(&Target { limb: None, ..target.clone() }, span);
            value = self.builtin(Op::WithLimb, &self.resolved(&target.ty), vec![whole, index, value], span);
        }
        self.push(Statement::Assign(target.place.clone(), value));
    }

    /// The place after a `&mut` that is written through at once. A reference there is the one that must allow it.
    pub fn lent_mutably(&mut self, target: Target, written: &Expr) -> Target {
        if target.limb.is_some() {
            return self.failed_target(written, NO_LIMB_REFERENCE);
        }
        let (target, errors) = (self.lent(target, start_of(written)), self.checker.diagnostics.count());
        if !self.is_reference(&target) {
            self.require_mutable(&target, written);
        }
        let is_settled: bool = self.checker.diagnostics.count() > errors || !self.is_reference(&target);
        if is_settled { Target { access: Access::Mutable, ..target } } else { target }
    }

    /// The place of a `&mut` argument: `&mut x`, or whatever gives such a reference.
    pub fn mutable_argument(&mut self, argument: &Expr, hint: &Type) -> Target {
        let target: Target = match unwrapped(argument) {
            Expr::Reference(borrow) if borrow.mutability.is_some() => self.operand(&borrow.expr, hint),
            other => {
                let holder: Target = self.target(other, hint);
                if matches!(other, Expr::Reference(_)) || !self.is_reference(&holder) && !holder.ty.is_excused() {
                    self.error(argument, "this argument is changed in place; write `&mut` before it");
                    return self.innermost(holder);
                }
                self.innermost(self.dereferenced(holder, true))
            }
        };
        self.lent_mutably(target, argument)
    }
}
