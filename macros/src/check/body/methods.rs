//! Method calls, and the methods of scalars, arrays, `Option` and `Result` that are no templates.

use proc_macro2::Span;
use syn::{Expr, ExprMethodCall};

use super::expressions::start_of;
use super::formats::Formatted;
use super::inference::Variable;
use super::literals::{small_literal, unwrapped};
use super::members::Owner;
use super::operations::Operand;
use super::places::{Access, Target};
use super::templates::Given;
use super::{Body, NO_HINT, library};
use crate::diagnostics::counted;
use crate::ir::{BinaryOp, BitCount, Item, LocalId, Place, Reference, Role, Site, Statement, Step, UnaryOp, Value};
use crate::types::{Bound, Generic, Scalar, Type};

const SCALAR_PAIRS: [(&str, BinaryOp); 5] = [
    ("min", BinaryOp::Min),
    ("max", BinaryOp::Max),
    ("wrapping_add", BinaryOp::Add),
    ("wrapping_sub", BinaryOp::Sub),
    ("wrapping_mul", BinaryOp::Mul),
];

fn unary_method(name: &str) -> Option<UnaryOp> {
    let count: Option<BitCount> = BitCount::ALL.into_iter().find(|count| name == count.function());
    match name {
        "reverse_bits" => Some(UnaryOp::ReverseBits),
        "swap_bytes" => Some(UnaryOp::SwapBytes),
        _ => count.map(UnaryOp::Count),
    }
}

/// Whether the language has this method for a type that is not in the table of operations.
pub fn is_built_in_method(ty: &Type, name: &str) -> bool {
    let is_direct: bool = match ty {
        Type::Array(..) | Type::Slice(_) => ["len", "is_empty"].contains(&name),
        Type::Atomic(_) => super::across::atomic_methods().any(|known| known == name),
        Type::Result(_) => ["unwrap", "expect", "unwrap_or", "is_ok", "is_err"].contains(&name),
        _ if ty.optional_value().is_some() => ["unwrap", "expect"].contains(&name),
        _ => {
            ty.integer().is_some()
                && (SCALAR_PAIRS.iter().any(|pair| pair.0 == name)
                    || unary_method(name).is_some()
                    || name == "wrapping_neg")
        }
    };
    is_direct || library::methods(ty).any(|(known, _)| known == name) || library::function(ty, name).is_some()
}

impl Body<'_, '_> {
    pub fn method_call(&mut self, call: &ExprMethodCall, hint: &Type) -> LocalId {
        let holder: Target = self.target(&call.receiver, NO_HINT);
        self.insist_on(&holder.ty);
        let receiver: Target = self.innermost(holder.clone());
        let (ty, name) = (self.target_type(&receiver), &call.method);
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let written_generics: Vec<_> = call.turbofish.iter().flat_map(|list| &list.args).collect();
        let generics = self.checker.type_arguments(&written_generics, &self.scope);
        if ty.is_excused() {
            return self.check_anyway(arguments);
        }
        let held: Reference = match receiver.access {
            _ if !self.is_reference(&holder) => Reference::None,
            Access::Shared => Reference::Shared,
            _ => Reference::Mutable,
        };
        let owner: Owner = Owner::of(ty.clone());
        match self.declared_member(&owner, name, Some(held)) {
            Some(Some(Item::Function(id))) if self.checker.program.functions[id].role != Role::Constant => {
                return self.call_function(
                    id,
                    (Some(&owner), name, &generics),
                    Some((receiver, &call.receiver)),
                    &arguments,
                    hint,
                );
            }
            Some(None) => return self.check_anyway(arguments),
            _ if name == "into" && arguments.is_empty() && generics.is_empty() => {
                return self.converted(receiver, call, hint);
            }
            _ => {}
        }
        if let Some(value) = self.secret_method(&receiver, call) {
            return value;
        }
        let is_plain: bool = matches!(ty, Type::Array(..) | Type::Slice(_) | Type::Result(_) | Type::Atomic(_))
            || self.is_scalar(&ty)
            || ty.optional_value().is_some();
        let errors: usize = self.checker.diagnostics.count();
        let direct: Option<LocalId> = match &ty {
            Type::Array(..) | Type::Slice(_) => self.sequence_method(&receiver, call),
            Type::Atomic(scalar) => Some(self.atomic_method(receiver.clone(), *scalar, call)),
            Type::Result(value) => self.result_method(&receiver, value, call),
            _ if ty.optional_value().is_some() => self.option_method(&receiver, call),
            _ if self.is_scalar(&ty) && ty != Type::BOOL => self.scalar_method(holder, call),
            _ => {
                let local: LocalId = self.read(&receiver, start_of(&call.receiver));
                Some(self.library_call(
                    ty.secret_value().unwrap_or(&ty),
                    name,
                    &generics,
                    Some(Operand { local, written: &call.receiver }),
                    &arguments,
                ))
            }
        };
        let built_in: Option<LocalId> = direct.or_else(|| self.template_method(receiver, call, &arguments));
        if is_plain && built_in.is_some() && !generics.is_empty() && self.checker.diagnostics.count() == errors {
            self.error(name, format!("`{name}` takes no type arguments"));
        }
        built_in.unwrap_or_else(|| {
            self.no_such_member(&self.final_type(&ty), name, "method");
            self.check_anyway(arguments)
        })
    }

    fn template_method(&mut self, receiver: Target, call: &ExprMethodCall, arguments: &[&Expr]) -> Option<LocalId> {
        let (ty, name) = (self.target_type(&receiver), &call.method);
        let find = |ty: &Type| library::methods(ty).find(|(known, _)| name == known).map(|(_, source)| source);
        if self.open_integer(&ty).is_some() && [Type::U32, Type::I32].iter().any(|either| find(either).is_some()) {
            return Some(self.error(
                name,
                format!("`{name}` needs to know this integer's type; give its first literal one, as in `5u32`"),
            ));
        }
        let mut given: Given = Self::given_for(&ty);
        let source: &str = if name == "try_into" && matches!(ty, Type::Array(..) | Type::Slice(_)) {
            let len =
                Generic { index: 0, name: syn::Ident::new("N", name.span()), bound: Bound::Number(Scalar::Usize) };
            given.push(("N", self.open_arguments(&[len], &[], name).remove(0)));
            library::TRY_INTO
        } else {
            find(&ty)?
        };
        Some(self.call_template((source, &given), name, Some((receiver, &call.receiver)), arguments))
    }

    /// `x.into()`.
    fn converted(&mut self, receiver: Target, call: &ExprMethodCall, hint: &Type) -> LocalId {
        let (name, of) = (&call.method, self.built_in_trait("From"));
        let target: Type =
            if hint == NO_HINT { self.fresh(Variable::Free) } else { self.resolved(hint).referent().clone() };
        self.bounds.push((
            Generic { index: 0, name: syn::Ident::new("Self", name.span()), bound: Bound::Any },
            target.clone(),
            name.clone(),
        ));
        let (value, member) = (self.read(&receiver, name.span()), self.checker.program.traits[of].members[0]);
        let arguments: Vec<Type> = vec![target.clone(), self.ty(value)];
        self.oblige(&crate::ir::Predicate::new(of, arguments.clone()), name.span());
        self.define_call(member, arguments, vec![crate::ir::Argument::Value(value)], target, name.span())
    }

    fn option_method(&mut self, receiver: &Target, call: &ExprMethodCall) -> Option<LocalId> {
        let (name, span) = (&call.method, call.method.span());
        let wanted: usize = ["unwrap", "expect"].iter().position(|known| name == known)?;
        if !self.takes(name, wanted, call.args.len()) {
            return Some(self.excused(Type::Error));
        }
        let message: String =
            call.args.first().and_then(|text| self.message(text)).unwrap_or_else(|| "the value is `None`".to_owned());
        let option: LocalId = self.read(receiver, span);
        Some(self.some_or(option, span, |body| body.panic(Formatted::plain(&message), &name.to_string(), span)))
    }

    pub fn takes(&mut self, name: &syn::Ident, wanted: usize, given: usize) -> bool {
        if wanted != given {
            self.error(name, format!("`{name}` takes {}, not {given}", counted(wanted, "argument")));
        }
        wanted == given
    }

    fn sequence_method(&mut self, receiver: &Target, call: &ExprMethodCall) -> Option<LocalId> {
        let (name, span) = (&call.method, call.method.span());
        if name == "iter" || name == "iter_mut" || name == "into_iter" {
            return Some(
                self.error(name, format!("`{name}` belongs in the head of a `for` loop; kernels have no iterators")),
            );
        }
        if name != "len" && name != "is_empty" {
            return None;
        }
        self.takes(name, 0, call.args.len());
        let len = self.length(receiver, span);
        if name == "len" {
            return Some(len);
        }
        let zero = self.number(Type::USIZE, 0, span);
        Some(self.define(Type::BOOL, Value::Equal(len, zero), span))
    }

    fn result_method(&mut self, receiver: &Target, value: &Type, call: &ExprMethodCall) -> Option<LocalId> {
        let (name, span) = (call.method.to_string(), call.method.span());
        let wanted = match name.as_str() {
            "unwrap" | "is_ok" | "is_err" => 0,
            "unwrap_or" | "expect" => 1,
            _ => return None,
        };
        if !self.takes(&call.method, wanted, call.args.len()) {
            return Some(self.excused(Type::Error));
        }
        let result = self.read(receiver, span);
        if name == "unwrap" || name == "expect" {
            let message: Option<String> = call.args.first().and_then(|text| self.message(text));
            return Some(self.ok_or(result, value.clone(), span, |body, error| {
                let site = Site { message, ..body.site(&name, span) };
                body.push(Statement::Fail(error, site.into()));
            }));
        }
        let is_ok = self.define(Type::BOOL, Value::Unary(UnaryOp::IsOk, result), span);
        Some(match name.as_str() {
            "is_ok" => is_ok,
            "is_err" => self.define(Type::BOOL, Value::Unary(UnaryOp::Not, is_ok), span),
            _ => {
                let fallback = self.carried_as(&call.args[0], value);
                let held = self.define(value.clone(), Value::Read(Place::of(result).then(Step::OkValue)), span);
                self.define(value.clone(), Value::Select(is_ok, held, fallback), span)
            }
        })
    }

    fn message(&mut self, written: &Expr) -> Option<String> {
        if let Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) = unwrapped(written) {
            return Some(text.value());
        }
        self.error(written, "the text of `expect` is one string literal");
        None
    }

    /// The `min` or `max` of two `&mut`s is one of them. Of equal values, `min` takes the first and `max` the second.
    fn chosen_reference(&mut self, op: BinaryOp, first: LocalId, written: &Expr, span: Span) -> LocalId {
        let second: LocalId = self.carried_as(written, &self.ty(first));
        let (a, b) = (self.plain(first, span), self.plain(second, span));
        let is_falling: LocalId = self.define(Type::BOOL, Value::Binary(BinaryOp::Less, b, a), span);
        let (if_falling, otherwise) = if op == BinaryOp::Min { (second, first) } else { (first, second) };
        self.define(self.ty(first), Value::Select(is_falling, if_falling, otherwise), span)
    }

    fn scalar_method(&mut self, holder: Target, call: &ExprMethodCall) -> Option<LocalId> {
        let (name, span) = (&call.method, call.method.span());
        let pair = SCALAR_PAIRS.into_iter().find(|(known, _)| name == known).map(|(_, op)| op);
        let unary: Option<UnaryOp> = unary_method(&name.to_string());
        if pair.is_none() && unary.is_none() && name != "wrapping_neg" {
            return None;
        }
        if !self.takes(name, usize::from(pair.is_some()), call.args.len()) {
            return Some(self.excused(Type::Error));
        }
        let receiver: Target = self.innermost(holder.clone());
        let ty: Type = self.target_type(&receiver);
        self.make_scalar(&ty);
        if let (Some(op @ (BinaryOp::Min | BinaryOp::Max)), Access::Mutable, true) =
            (pair, &receiver.access, self.is_reference(&holder))
        {
            let first: LocalId = self.carry(holder, span);
            return Some(self.chosen_reference(op, first, &call.args[0], span));
        }
        let operand: LocalId = self.read(&receiver, span);
        if pair == Some(BinaryOp::Max) && small_literal(&call.args[0]) == Some(0) {
            self.signs.tests.push((operand, span));
        }
        Some(match (pair, unary) {
            (Some(op), _) => {
                let other = self.typed(&call.args[0], &ty);
                self.define(ty, Value::Binary(op, operand, other), span)
            }
            (_, Some(op)) => {
                self.define(if let UnaryOp::Count(_) = op { Type::U32 } else { ty }, Value::Unary(op, operand), span)
            }
            _ => self.negated(operand, span),
        })
    }
}
