//! Method calls, and the methods of scalars, arrays and `Result`.

use proc_macro2::Span;
use syn::{Expr, ExprMethodCall};

use super::expressions::start_of;
use super::literals::{small_literal, unwrapped};
use super::operations::Operand;
use super::places::{Access, Target};
use super::{Body, NO_HINT};
use crate::diagnostics::counted;
use crate::ir::{BinaryOp, BitCount, LocalId, Place, Statement, Step, UnaryOp, Value};
use crate::types::Type;

const SCALAR_PAIRS: [(&str, BinaryOp); 5] = [
    ("min", BinaryOp::Min),
    ("max", BinaryOp::Max),
    ("wrapping_add", BinaryOp::Add),
    ("wrapping_sub", BinaryOp::Sub),
    ("wrapping_mul", BinaryOp::Mul),
];

impl Body<'_, '_> {
    pub fn method_call(&mut self, call: &ExprMethodCall, hint: &Type) -> LocalId {
        let holder: Target = self.target(&call.receiver, NO_HINT);
        let receiver: Target = self.innermost(holder.clone());
        let (ty, name) = (self.target_type(&receiver), &call.method);
        let arguments: Vec<&Expr> = call.args.iter().collect();
        let written_generics: Vec<_> = call.turbofish.iter().flat_map(|list| &list.args).collect();
        let generics = self.checker.type_arguments(&written_generics, &self.scope);
        if ty.is_excused() {
            return self.check_anyway(arguments);
        }
        if let Some(function) = self.find_function(Some(&ty), name) {
            return self.call_function(
                function,
                (Some(&ty), name, &generics),
                Some((receiver, &call.receiver)),
                &arguments,
                hint,
            );
        }
        let is_plain: bool = matches!(ty, Type::Array(..) | Type::Slice(_) | Type::Result(_)) || self.is_scalar(&ty);
        let errors: usize = self.checker.diagnostics.count();
        let built_in = match &ty {
            Type::Array(..) | Type::Slice(_) => self.sequence_method(&receiver, call),
            Type::Result(value) => self.result_method(&receiver, value, call),
            _ if self.is_scalar(&ty) && ty != Type::BOOL => self.scalar_method(holder, call),
            _ => {
                let local = self.read(&receiver, start_of(&call.receiver));
                Some(self.library_call(
                    &ty,
                    name,
                    &generics,
                    Some(Operand { local, written: &call.receiver }),
                    &arguments,
                ))
            }
        };
        if is_plain && built_in.is_some() && !generics.is_empty() && self.checker.diagnostics.count() == errors {
            self.error(name, format!("`{name}` takes no type arguments"));
        }
        built_in.unwrap_or_else(|| {
            self.no_such_member(&ty, name, "method");
            self.check_anyway(arguments)
        })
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
                let site = body.site(&name, span);
                body.checker.program.sites[site].message = message;
                body.push(Statement::Fail(error, site));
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
        let count = BitCount::ALL.into_iter().find(|count| name == count.function());
        if pair.is_none() && count.is_none() && name != "wrapping_neg" {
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
        Some(match (pair, count) {
            (Some(op), _) => {
                let other = self.typed(&call.args[0], &ty);
                self.define(ty, Value::Binary(op, operand, other), span)
            }
            (_, Some(count)) => self.define(Type::U32, Value::Unary(UnaryOp::Count(count), operand), span),
            _ => self.negated(operand, span),
        })
    }
}
