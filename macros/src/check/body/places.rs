//! Expressions that name a place: variables, their fields and their elements.

use limbfuse_core::error::ArithError;
use limbfuse_core::operations::Op;
use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Member};

use super::literals::{integer_literal, unwrapped};
use super::{Body, NO_HINT};
use crate::check::naming::{PLAIN_VALUE, UNWRAP_FIRST};
use crate::diagnostics::suggestion;
use crate::ir::{BinaryOp, LocalId, Passing, Place, Root, Statement, Step, UnaryOp, Value};
use crate::types::{Type, Wrapper};

/// Whether a place may be written, and if not, why.
#[derive(Clone)]
pub enum Access {
    Mutable,
    Immutable(Ident),
    Shared(Ident),
    Constant(Ident),
    Temporary,
}

#[derive(Clone)]
pub struct Target {
    pub place: Place,
    /// The type at `place`.
    pub ty: Type,
    pub access: Access,
    /// For `x[i]` on a descriptor, the `u32` index. A limb has no address, since it is a register of some lane.
    pub limb: Option<LocalId>,
}

impl Body<'_, '_> {
    pub fn target_of(&self, local: LocalId) -> Target {
        Target { place: Place::of(local), ty: self.ty(local), access: Access::Temporary, limb: None }
    }

    pub fn target_type(&self, target: &Target) -> Type {
        if target.limb.is_some() { Type::U32 } else { self.resolved(&target.ty) }
    }

    /// The place that an expression names, or a temporary that holds its value. `&` and `*` change nothing.
    pub fn target(&mut self, expression: &Expr, hint: &Type) -> Target {
        let value = match unwrapped(expression) {
            Expr::Path(path) => return self.path_target(path),
            Expr::Reference(reference) => return self.target(&reference.expr, hint),
            Expr::Unary(syn::ExprUnary { op: syn::UnOp::Deref(_), expr, .. }) => return self.target(expr, hint),
            Expr::Field(field) => {
                let whole = self.target(&field.base, NO_HINT);
                return self.member(whole, &field.member);
            }
            Expr::Index(index) => {
                let whole = self.target(&index.expr, NO_HINT);
                return self.indexed(whole, index);
            }
            other => self.value(other, hint),
        };
        self.target_of(value)
    }

    pub fn failed_target(&mut self, tokens: impl ToTokens, message: String) -> Target {
        let value = self.error(tokens, message);
        Target { access: Access::Mutable, ..self.target_of(value) }
    }

    /// The names and types of the fields that a user can reach.
    pub fn members(&self, ty: &Type) -> Vec<(Member, Type)> {
        let program = &self.checker.program;
        let names: Vec<Member> = match ty {
            Type::Struct(id, _) => program.structs[*id].fields.iter().map(|field| field.name.clone()).collect(),
            Type::Tuple(parts) => (0..parts.len()).map(Member::from).collect(),
            Type::Wrapped(Wrapper::Wide, _) => vec![syn::parse_quote!(lo), syn::parse_quote!(hi)],
            _ => Vec::new(),
        };
        names.into_iter().zip(program.parts(ty)).collect()
    }

    /// A field's position and type, or `None` after an error.
    pub fn find_member(&mut self, ty: &Type, member: &Member) -> Option<(usize, Type)> {
        let members = self.members(ty);
        let found =
            members.iter().position(|(name, _)| name == member).map(|position| (position, members[position].1.clone()));
        if found.is_none() && !ty.is_excused() {
            let written = member.to_token_stream().to_string();
            let mut advice = suggestion(&written, members.iter().map(|(name, _)| name.to_token_stream().to_string()));
            if let Type::Result(_) = ty {
                UNWRAP_FIRST.clone_into(&mut advice);
            } else if ty.is_field() {
                PLAIN_VALUE.clone_into(&mut advice);
            }
            self.error(member, format!("`{}` has no field `{written}`{advice}", self.name(ty)));
        }
        found
    }

    fn member(&mut self, whole: Target, member: &Member) -> Target {
        match self.find_member(&self.target_type(&whole), member) {
            Some((position, ty)) => {
                Target { place: whole.place.then(Step::Part(position, member.clone())), ty, ..whole }
            }
            None => Target { ty: Type::Error, limb: None, access: Access::Mutable, ..whole },
        }
    }

    fn indexed(&mut self, whole: Target, written: &syn::ExprIndex) -> Target {
        let (ty, span) = (self.target_type(&whole), written.index.span());
        if let Expr::Range(_) = unwrapped(&written.index) {
            return self.failed_target(
                &written.index,
                "kernels have no sub-slices; pass the table and the range's ends".to_owned(),
            );
        }
        let index = self.value(&written.index, NO_HINT);
        if self.ty(index).integer().is_none_or(|scalar| scalar.is_signed()) {
            self.expect(index, &Type::USIZE, &written.index);
        }
        let index = self.cast(index, Type::USIZE, span);
        let len = match &ty {
            Type::Array(..) | Type::Slice(_) => self.define(Type::USIZE, Value::Length(whole.place.clone()), span),
            _ if ty.is_uint() => self.limb_count(&ty, span),
            _ if ty.is_excused() => return whole,
            _ => return self.failed_target(&written.expr, format!("`{}` cannot be indexed", self.name(&ty))),
        };
        let known_len = match &ty {
            Type::Array(_, len) => Some(*len),
            Type::Uint(descriptor) => Some((descriptor.bits / 32).into()),
            _ => None,
        };
        let literal = integer_literal(&written.index).and_then(|literal| literal.base10_parse::<u64>().ok());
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
            |local: LocalId| !self.mutable_locals.contains(&local) && self.locals[local].passing == Passing::Value;
        let whole = match target.place.root {
            Root::Local(local) if target.place.steps.is_empty() && is_fixed(local) && ty == self.ty(local) => local,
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

    pub fn require_mutable(&mut self, target: &Target, written: &Expr) {
        let problem = match &target.access {
            _ if self.target_type(target).is_excused() => return,
            Access::Mutable => return,
            Access::Immutable(name) => format!("`{name}` cannot be changed; declare it as `mut {name}`"),
            Access::Shared(name) => format!(
                "`{name}` is a `&` reference, which cannot be written through; take it as `&mut`, or change a copy"
            ),
            Access::Constant(name) => format!("`{name}` is a constant; change a copy"),
            Access::Temporary => {
                "this is not a variable, so it cannot be changed; bind it with `let mut` first".to_owned()
            }
        };
        self.error(written, problem);
    }

    /// The place of a `&mut` argument: `&mut x`, or a name that is already such a reference.
    pub fn mutable_argument(&mut self, argument: &Expr, hint: &Type) -> Target {
        let target = self.target(argument, hint);
        let is_explicit = matches!(unwrapped(argument), Expr::Reference(reference) if reference.mutability.is_some());
        if target.limb.is_some() {
            self.error(argument, "a limb cannot be borrowed; copy it to a variable, and assign it back");
        } else if is_explicit || self.names_reference(argument) || self.target_type(&target).is_excused() {
            self.require_mutable(&target, argument);
        } else {
            self.error(argument, "this argument is changed in place; write `&mut` before it");
        }
        target
    }

    pub fn names_reference(&self, expression: &Expr) -> bool {
        let Expr::Path(path) = unwrapped(expression) else { return false };
        path.path.get_ident().and_then(|name| self.binding(name)).is_some_and(|binding| binding.is_reference)
    }
}
