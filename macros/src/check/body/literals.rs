//! Integer literals, which take the type that their place needs.

use limbfuse_core::descriptor::MAX_BITS;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use proc_macro2::Span;
use syn::{Expr, Lit};

use super::Body;
use super::inference::{Integer, Variable};
use crate::ir::{LocalId, Rule, Value};
use crate::parse::integer_parts;
use crate::types::{Scalar, Type};

pub fn unwrapped(expression: &Expr) -> &Expr {
    match expression {
        Expr::Paren(inner) => unwrapped(&inner.expr),
        Expr::Group(inner) => unwrapped(&inner.expr),
        _ => expression,
    }
}

pub fn integer_literal(expression: &Expr) -> Option<&syn::LitInt> {
    if let Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) = unwrapped(expression) {
        Some(literal)
    } else {
        None
    }
}

pub fn small_literal(expression: &Expr) -> Option<u64> {
    integer_parts(integer_literal(expression)?)?.0.to_u64()
}

impl Body<'_, '_> {
    /// A number that the compiler itself needs.
    pub fn number(&mut self, ty: Type, value: impl Into<BigInt>, span: Span) -> LocalId {
        self.define(ty, Value::Literal(value.into()), span)
    }

    pub fn literal(&mut self, literal: &Lit, hint: &Type) -> LocalId {
        match literal {
            Lit::Int(integer) => self.integer(integer, false, hint),
            Lit::Bool(flag) => self.number(Type::BOOL, u8::from(flag.value), flag.span),
            Lit::Byte(byte) => self.number(Type::Scalar(Scalar::U8), byte.value(), byte.span()),
            Lit::ByteStr(text) => self.byte_string(text),
            Lit::Float(_) => self.error(literal, "kernels have no floats"),
            _ => self.error(
                literal,
                "kernels have no text; write bytes as `b\"..\"`, and a number as a plain literal, however wide, as in `0x1234`",
            ),
        }
    }

    pub fn integer(&mut self, literal: &syn::LitInt, negated: bool, hint: &Type) -> LocalId {
        let Some((value, suffix)) = integer_parts(literal).filter(|(value, _)| value.bits() <= MAX_BITS.into()) else {
            return self.error(literal, format!("a literal has at most {MAX_BITS} bits"));
        };
        let value = if negated { -value } else { value };
        let ty = match (suffix, Scalar::named(suffix)) {
            ("", _) => self.fresh(Variable::Integer(Integer {
                lowest: value.clone(),
                highest: value.clone(),
                is_scalar: false,
            })),
            (_, Some(scalar)) if scalar != Scalar::Bool => Type::Scalar(scalar),
            (suffix, _) => {
                return self.error(
                    literal,
                    format!(
                        "kernels have no `{suffix}`; the suffixes are `u8`, `u16`, `u32`, `u64`, `u128`, `usize`, `i32` and `i64`"
                    ),
                );
            }
        };
        let hint = self.resolved(hint);
        if hint.integer().is_some() || hint.is_uint() || hint.is_field() {
            self.unify(&ty, &hint);
        }
        let local = self.number(ty, value.clone(), literal.span());
        self.literals.push((local, value));
        local
    }

    pub fn check_literals(&mut self) {
        let had_errors = self.has_errors();
        for (local, value) in std::mem::take(&mut self.literals) {
            let (is_open, span) = (self.open_integer(&self.ty(local)).is_some(), self.code.locals[local].span);
            let ty = self.final_type(&self.ty(local));
            let (name, bits) = (self.name(&ty), value.bits());
            let problem = match &ty {
                Type::Scalar(scalar) if scalar.holds(&value) || is_open && had_errors => continue,
                Type::Scalar(_) if is_open && bits > 64 => format!(
                    "this literal has {bits} bits, so it needs a descriptor; give it a type, as in `let x: Uint<{}> = ..`",
                    bits.next_multiple_of(32)
                ),
                Type::Scalar(scalar) => format!(
                    "this literal does not fit `{name}`, which goes from {} to {}",
                    scalar.lowest(),
                    scalar.highest()
                ),
                _ if value.is_negative() && ty.is_uint() => {
                    format!("`{name}` has no sign; write `{name}::MAX`, or `.wrapping_neg()`")
                }
                _ => {
                    let message = if ty.is_field() {
                        format!("a literal of `{name}` must be below its modulus; `{name}::new(..)` reduces")
                    } else {
                        format!("a literal of {bits} bits does not fit `{name}`")
                    };
                    self.require(Rule::Holds(ty, value.magnitude().clone()), span, message);
                    continue;
                }
            };
            self.checker.diagnostics.at(span, problem);
        }
        for (local, shift, span) in std::mem::take(&mut self.literal_shifts) {
            if let Some(scalar) =
                self.final_type(&self.ty(local)).integer().filter(|scalar| shift >= scalar.bits().into())
            {
                let problem = format!(
                    "this shifts a `{}` by {shift}, which wraps; start from a wider value, as in `1u64` or `U::ONE`",
                    scalar.name()
                );
                self.checker.diagnostics.at(span, problem);
            }
        }
    }
}
