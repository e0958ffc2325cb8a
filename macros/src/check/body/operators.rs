//! Unary and binary operators, and `as`.

use limbfuse_core::error::ArithError;
use limbfuse_core::operations::Op;
use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, UnOp};

use super::literals::{integer_literal, small_literal, unwrapped};
use super::operations::Operand;
use super::overloads::{is_users, trait_for};
use super::secrets::operand_type;
use super::{Body, NO_HINT};
use crate::ir::{Argument, BinaryOp, LocalId, Place, Rule, UnaryOp, Value};
use crate::types::{Bound, Scalar, Type};

const ARITHMETIC: [(&str, BinaryOp); 10] = [
    ("+", BinaryOp::Add),
    ("-", BinaryOp::Sub),
    ("*", BinaryOp::Mul),
    ("/", BinaryOp::Div),
    ("%", BinaryOp::Rem),
    ("<<", BinaryOp::Shl),
    (">>", BinaryOp::Shr),
    ("&", BinaryOp::And),
    ("|", BinaryOp::Or),
    ("^", BinaryOp::Xor),
];

/// Whether a literal in it takes the type that it is cast to, as in Rust's `!0 as u64`.
fn takes_cast_type(expression: &Expr) -> bool {
    match unwrapped(expression) {
        Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => takes_cast_type(expr),
        Expr::Block(syn::ExprBlock { block, label: None, .. }) | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
            matches!(block.stmts.last(), Some(syn::Stmt::Expr(tail, None)) if takes_cast_type(tail))
        }
        other => integer_literal(other).is_some(),
    }
}

impl Body<'_, '_> {
    pub fn is_scalar(&self, ty: &Type) -> bool {
        matches!(ty, Type::Scalar(_)) || self.open_integer(ty).is_some()
    }

    pub fn unary(&mut self, unary: &syn::ExprUnary, hint: &Type) -> LocalId {
        let (negates, span) = (matches!(unary.op, UnOp::Neg(_)), unary.op.span());
        if let Some(literal) = integer_literal(&unary.expr).filter(|_| negates) {
            return self.integer(literal, true, hint);
        }
        let given: LocalId = self.value(&unary.expr, hint);
        self.insist_on(&self.ty(given));
        let is_secret: bool = self.is_secret_operand(given);
        let operand: LocalId = if is_secret { self.unveiled(given) } else { given };
        let (ty, name) = (self.ty(operand), if negates { "Neg" } else { "Not" });
        if is_users(&ty) || !is_secret && self.is_overloaded(name, std::slice::from_ref(&ty)) {
            return self.call_operator(name, vec![ty], vec![Argument::Value(operand)], span);
        }
        if !(ty == Type::BOOL && !negates || self.make_scalar(&ty)) || ty.is_excused() {
            return self.operator(
                if negates { "-" } else { "!" },
                unary.op,
                &[Operand { local: given, written: &unary.expr }],
            );
        }
        let result: LocalId = if negates {
            self.signs.negations.push((operand, span));
            self.negated(operand, span)
        } else {
            self.signs.differences.push(operand);
            self.define(ty, Value::Unary(UnaryOp::Not, operand), span)
        };
        self.veiled_if(is_secret, result)
    }

    pub fn negated(&mut self, operand: LocalId, span: Span) -> LocalId {
        let zero = self.number(self.ty(operand), 0, span);
        self.define(self.ty(operand), Value::Binary(BinaryOp::Sub, zero, operand), span)
    }

    pub fn written_cast(&mut self, cast: &syn::ExprCast) -> LocalId {
        let to = self.checker.ty(&cast.ty, &self.scope);
        let is_literal = takes_cast_type(&cast.expr) && to.integer().is_some();
        let value = self.value(&cast.expr, if is_literal { &to } else { NO_HINT });
        self.insist_on(&self.ty(value));
        let is_secret: bool = self.is_secret_operand(value);
        let value: LocalId = if is_secret { self.unveiled(value) } else { value };
        let value: LocalId = to.integer().and_then(|_| self.discriminant(value, cast.as_token.span)).unwrap_or(value);
        let from = self.ty(value);
        if to.is_excused() || from.is_excused() {
            return self.excused(to);
        }
        if to.integer().is_some() && (from == Type::BOOL || self.make_scalar(&from)) {
            if to.integer().is_some_and(Scalar::is_signed) {
                self.signs.hints.push((value, cast.as_token.span));
            }
            let result: LocalId = self.define(to, Value::Unary(UnaryOp::Cast, value), cast.as_token.span);
            return self.veiled_if(is_secret, result);
        }
        let advice = self.checker.conversion_advice(&to, &self.final_type(&from));
        self.error(
            cast,
            format!(
                "`as` goes from a scalar to an integer scalar, not from `{}` to `{}`{advice}",
                self.name(&from),
                self.name(&to)
            ),
        );
        self.excused(to)
    }

    pub fn binary(&mut self, binary: &syn::ExprBinary, hint: &Type) -> LocalId {
        let symbol = binary.op.to_token_stream().to_string();
        let find = |symbol: &str| ARITHMETIC.into_iter().find(|(known, _)| *known == symbol).map(|(_, op)| op);
        match (binary.op, find(&symbol), symbol.strip_suffix('=').and_then(find)) {
            (BinOp::And(_) | BinOp::Or(_), ..) => self.short_circuit(binary),
            (_, Some(op), _) => {
                // `3 * a` multiplies by a `u32`, whatever the product is to be.
                let expected: Type = self.resolved(hint);
                let is_misleading: bool = op == BinaryOp::Mul && expected.is_uint() || is_users(expected.referent());
                let left = self.value(&binary.left, if is_misleading { NO_HINT } else { hint });
                self.insist_on(&self.ty(left));
                let hint: Type = self.right_hint(op, &symbol, &self.ty(left));
                let right = self.value(&binary.right, &hint);
                self.arithmetic_operator(op, &symbol, binary, left, right)
            }
            (_, _, Some(op)) => self.compound_assignment(op, &symbol, binary),
            _ => self.comparison(binary),
        }
    }

    pub fn right_hint(&mut self, op: BinaryOp, symbol: &str, left: &Type) -> Type {
        let left: &Type = operand_type(left);
        if is_users(left) {
            let names: [String; 2] = [symbol, symbol.trim_end_matches('=')].map(trait_for);
            return names.iter().find_map(|name| self.only_operand(name, left)).unwrap_or(Type::Error);
        }
        let takes_scalar: bool = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul) && left.is_uint();
        if op.is_shift() || takes_scalar { NO_HINT } else { left }.clone()
    }

    fn short_circuit(&mut self, binary: &syn::ExprBinary) -> LocalId {
        let left = self.typed(&binary.left, &Type::BOOL);
        let result = self.define(Type::BOOL, Value::Read(Place::of(left)), binary.op.span());
        let decide = |body: &mut Self| {
            let right = body.typed(&binary.right, &Type::BOOL);
            body.assign(result, right);
        };
        if let BinOp::And(_) = binary.op {
            self.branch(left, decide, |_| {})
        } else {
            self.unless(left, decide)
        }
        result
    }

    pub fn arithmetic_operator(
        &mut self,
        op: BinaryOp,
        symbol: &str,
        binary: &syn::ExprBinary,
        left: LocalId,
        right: LocalId,
    ) -> LocalId {
        self.insist_on(&self.ty(right));
        let (ty, other, span) = (self.ty(left), self.ty(right), binary.op.span());
        let is_shift = op.is_shift();
        if ty.is_excused() || other.is_excused() {
            return self.excused(Type::Error);
        }
        let (name, operands) = (trait_for(symbol.trim_end_matches('=')), [ty.clone(), other.clone()]);
        let (ty, other): (Type, Type) = (operand_type(&ty).clone(), operand_type(&other).clone());
        if is_users(&ty) || is_users(&other) || self.is_overloaded(&name, &operands) {
            return self.call_operator(
                &name,
                operands.into(),
                vec![Argument::Value(left), Argument::Value(right)],
                span,
            );
        }
        if !self.is_scalar(&ty) || !is_shift && (other.is_uint() || other.is_field()) {
            let mut operands =
                [Operand { local: left, written: &binary.left }, Operand { local: right, written: &binary.right }];
            let commutes = matches!(symbol, "+" | "*") && other.is_uint();
            if self.is_scalar(&ty) && commutes {
                operands.reverse();
            } else if self.is_scalar(&ty) && !self.unify(&ty, &other) {
                return self.mismatch(&other, &ty, &binary.left);
            }
            return self.operator(symbol, binary.op, &operands);
        }
        if self.is_secret(left) || self.is_secret(right) {
            return self.secret_scalars(op, symbol, binary, [left, right]);
        }
        let is_logic = ty == Type::BOOL && matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor);
        if !is_logic && !self.make_scalar(&ty) {
            return self.error(binary.op, format!("`bool` has no `{symbol}`; write `as u32` first"));
        }
        let mut right = right;
        if is_shift && self.make_scalar(&other) {
            let amount = small_literal(&binary.right);
            if let Some((amount, _)) =
                amount.zip(integer_literal(&binary.left).filter(|literal| literal.suffix().is_empty()))
            {
                self.literal_shifts.push((left, amount, span));
            }
            right = self.cast(right, Type::U32, span);
        } else {
            self.expect(right, if is_shift { &Type::U32 } else { &ty }, &binary.right);
        }
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) {
            let zero = self.number(ty.clone(), 0, span);
            let is_zero = self.define(Type::BOOL, Value::Equal(right, zero), span);
            let can_divide = self.define(Type::BOOL, Value::Unary(UnaryOp::Not, is_zero), span);
            self.guard(can_divide, ArithError::DivideByZero, symbol, span);
        }
        self.signs.differences.extend((op == BinaryOp::Sub).then_some(left));
        self.define(ty, Value::Binary(op, left, right), span)
    }

    fn comparison(&mut self, binary: &syn::ExprBinary) -> LocalId {
        let left: LocalId = self.value(&binary.left, NO_HINT);
        self.insist_on(&self.ty(left));
        let hint = Some(operand_type(&self.ty(left)).clone()).filter(|ty| !ty.is_uint());
        let right: LocalId = self.value(&binary.right, hint.as_ref().unwrap_or(NO_HINT));
        let fact: LocalId = self.compared(binary, left, right);
        self.veiled_if(self.is_secret(left) || self.is_secret(right), fact)
    }

    /// A plain `bool`, also of secrets.
    fn compared(&mut self, binary: &syn::ExprBinary, left: LocalId, right: LocalId) -> LocalId {
        let span = binary.op.span();
        let (first, second) =
            (Operand { local: left, written: &binary.left }, Operand { local: right, written: &binary.right });
        let (mut left, mut right) = (self.unveiled(left), self.unveiled(right));
        let (a, b) = (self.ty(left), self.ty(right));
        if a.is_excused() || b.is_excused() {
            return self.excused(Type::BOOL);
        }
        // A descriptor and a scalar compare through their sign against 0.
        if a.is_uint() && self.is_scalar(&b) {
            (left, right) =
                (self.library_method("compare", binary.op, None, &[first, second]), self.number(Type::I32, 0, span));
        } else if b.is_uint() && self.is_scalar(&a) {
            (left, right) =
                (self.number(Type::I32, 0, span), self.library_method("compare", binary.op, None, &[second, first]));
        } else if !self.unify(&a, &b) {
            if b.is_uint() && !a.is_uint() {
                self.mismatch(&b, &a, &binary.left)
            } else {
                self.mismatch(&a, &b, &binary.right)
            };
            return self.excused(Type::BOOL);
        }
        (left, right) = (self.unveiled(left), self.unveiled(right));
        let ty = self.ty(left);
        let is_equality = matches!(binary.op, BinOp::Eq(_) | BinOp::Ne(_));
        let mut zeros: [bool; 2] =
            [&binary.left, &binary.right].map(|side| !is_equality && small_literal(side) == Some(0));
        if matches!(binary.op, BinOp::Gt(_) | BinOp::Le(_)) {
            (left, right) = (right, left);
            zeros.reverse();
        }
        self.signs.hints.extend(zeros[0].then_some((right, span)));
        self.signs.tests.extend(zeros[1].then_some((left, span)));
        let fact = if is_equality && !self.checker.program.contains(&ty, &|part| matches!(part, Type::Result(_))) {
            if ty.is_generic() {
                self.require(Rule::Comparable(ty), span, "a value that holds a `Result` cannot be compared".to_owned());
            }
            self.define(Type::BOOL, Value::Equal(left, right), span)
        } else if ty.bound() == Some(Bound::Any) {
            let arguments: Vec<Argument> = [left, right].map(|side| Argument::Borrowed(Place::of(side))).into();
            self.call_operator("PartialOrd", vec![ty], arguments, span)
        } else if ty.is_uint() {
            self.builtin(Op::Less, &ty, vec![left, right], span)
        } else if ty == Type::BOOL || self.make_scalar(&ty) {
            self.define(Type::BOOL, Value::Binary(BinaryOp::Less, left, right), span)
        } else {
            let problem = if is_equality {
                "cannot be compared; use `match`"
            } else if ty.is_field() {
                "has no order; compare `.value()`"
            } else {
                "has no order, only `==` and `!=`"
            };
            self.error(binary.op, format!("`{}` {problem}", self.name(&ty)));
            return self.excused(Type::BOOL);
        };
        let is_negated = matches!(binary.op, BinOp::Ne(_) | BinOp::Le(_) | BinOp::Ge(_));
        if is_negated { self.define(Type::BOOL, Value::Unary(UnaryOp::Not, fact), span) } else { fact }
    }
}
