//! Method calls, and the methods of scalars, arrays and `Result`.

use syn::spanned::Spanned;
use syn::{Expr, ExprMethodCall};

use super::operations::Operand;
use super::places::Target;
use super::{Body, NO_HINT};
use crate::diagnostics::counted;
use crate::ir::{BinaryOp, LocalId, Statement, UnaryOp, Value};
use crate::types::Type;

const SCALAR_PAIRS: [(&str, BinaryOp); 5] = [
    ("min", BinaryOp::Min),
    ("max", BinaryOp::Max),
    ("wrapping_add", BinaryOp::Add),
    ("wrapping_sub", BinaryOp::Sub),
    ("wrapping_mul", BinaryOp::Mul),
];
const BIT_COUNTS: [&str; 3] = ["leading_zeros", "trailing_zeros", "count_ones"];

impl Body<'_, '_> {
    pub fn method_call(&mut self, call: &ExprMethodCall, hint: &Type) -> LocalId {
        let receiver = self.target(&call.receiver, NO_HINT);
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
        let built_in = match &ty {
            Type::Array(..) | Type::Slice(_) => self.sequence_method(&receiver, call),
            Type::Result(value) => self.result_method(&receiver, value, call),
            _ if self.is_scalar(&ty) && ty != Type::BOOL => self.scalar_method(&receiver, call),
            _ => {
                let local = self.read(&receiver, call.receiver.span());
                Some(self.library_call(
                    &ty,
                    name,
                    &generics,
                    Some(Operand { local, written: &call.receiver }),
                    &arguments,
                ))
            }
        };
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
        let len = self.define(Type::USIZE, Value::Length(receiver.place.clone()), span);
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
            return Some(self.ok_or(result, value.clone(), span, |body, error| {
                let site = body.site(&name, span);
                body.push(Statement::Fail(error, site));
            }));
        }
        let is_ok = self.define(Type::BOOL, Value::Unary(UnaryOp::IsOk, result), span);
        Some(match name.as_str() {
            "is_ok" => is_ok,
            "is_err" => self.define(Type::BOOL, Value::Unary(UnaryOp::Not, is_ok), span),
            _ => {
                let fallback = self.typed(&call.args[0], value);
                let held = self.define(value.clone(), Value::Unary(UnaryOp::ValueOf, result), span);
                self.define(value.clone(), Value::Select(is_ok, held, fallback), span)
            }
        })
    }

    fn scalar_method(&mut self, receiver: &Target, call: &ExprMethodCall) -> Option<LocalId> {
        let (name, span) = (&call.method, call.method.span());
        let pair = SCALAR_PAIRS.into_iter().find(|(known, _)| name == known).map(|(_, op)| op);
        let count = BIT_COUNTS.into_iter().find(|known| name == known);
        if pair.is_none() && count.is_none() && name != "wrapping_neg" {
            return None;
        }
        if !self.takes(name, usize::from(pair.is_some()), call.args.len()) {
            return Some(self.excused(Type::Error));
        }
        let operand = self.read(receiver, span);
        let ty = self.ty(operand);
        self.make_scalar(&ty);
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
