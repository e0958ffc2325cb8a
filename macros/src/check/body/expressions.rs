//! Sends each kind of expression to its check, and refuses the kinds that the language lacks.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Expr, UnOp};

use super::literals::unwrapped;
use super::places::Target;
use super::{Body, NO_HINT};
use crate::ir::LocalId;
use crate::types::Type;

/// The first token. `Spanned` would print the whole expression, at each level of it.
pub fn start_of(mut expression: &Expr) -> Span {
    loop {
        expression = match expression {
            Expr::Assign(syn::ExprAssign { left: first, .. })
            | Expr::Binary(syn::ExprBinary { left: first, .. })
            | Expr::Call(syn::ExprCall { func: first, .. })
            | Expr::Cast(syn::ExprCast { expr: first, .. })
            | Expr::Field(syn::ExprField { base: first, .. })
            | Expr::Group(syn::ExprGroup { expr: first, .. })
            | Expr::Index(syn::ExprIndex { expr: first, .. })
            | Expr::MethodCall(syn::ExprMethodCall { receiver: first, .. })
            | Expr::Try(syn::ExprTry { expr: first, .. }) => first,
            Expr::Array(array) => return array.bracket_token.span.join(),
            Expr::Block(block) => return block.block.brace_token.span.join(),
            Expr::ForLoop(repeated) => return repeated.for_token.span,
            Expr::If(choice) => return choice.if_token.span,
            Expr::Loop(repeated) => return repeated.loop_token.span,
            Expr::Match(choice) => return choice.match_token.span,
            Expr::Paren(inner) => return inner.paren_token.span.join(),
            Expr::Reference(borrow) => return borrow.and_token.span,
            Expr::Struct(literal) => return literal.path.span(),
            Expr::Tuple(tuple) => return tuple.paren_token.span.join(),
            Expr::Unary(unary) => return unary.op.span(),
            Expr::While(repeated) => return repeated.while_token.span,
            other => return other.span(),
        };
    }
}

impl Body<'_, '_> {
    /// A local that holds the value behind any references, and never changes. The hint guides literals, and is not enforced.
    pub fn value(&mut self, expression: &Expr, hint: &Type) -> LocalId {
        match unwrapped(expression) {
            Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Reference(_) => {
                let target: Target = self.operand(expression, hint);
                self.read(&target, start_of(expression))
            }
            _ => {
                let value: LocalId = self.carried(expression, hint);
                self.plain(value, self.code.locals[value].span)
            }
        }
    }

    /// The same where a reference stays one, on its way to a variable or into another value.
    pub fn carried(&mut self, expression: &Expr, hint: &Type) -> LocalId {
        match expression {
            Expr::Paren(inner) => self.carried(&inner.expr, hint),
            Expr::Group(inner) => self.carried(&inner.expr, hint),
            Expr::Lit(literal) => self.literal(&literal.lit, hint),
            Expr::Path(_)
            | Expr::Field(_)
            | Expr::Index(_)
            | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), .. }) => {
                let target: Target = self.target(expression, hint);
                self.carry(target, start_of(expression))
            }
            Expr::Reference(borrow) => {
                let target: Target = self.target(&borrow.expr, &self.referent_hint(hint));
                self.borrow(target, borrow.mutability.is_some(), borrow.and_token.span)
            }
            Expr::Unary(unary) => self.unary(unary, hint),
            Expr::Binary(binary) => self.binary(binary, hint),
            Expr::Cast(cast) => self.written_cast(cast),
            Expr::Assign(assignment) => self.assignment(assignment),
            Expr::Call(call) => self.call(call, hint),
            Expr::MethodCall(call) => self.method_call(call, hint),
            Expr::Tuple(tuple) => self.tuple(tuple, hint),
            Expr::Array(array) => self.array(array, hint),
            Expr::Repeat(repeat) => self.repeat(repeat, hint),
            Expr::Struct(literal) => self.struct_literal(literal, hint),
            Expr::Block(block) => self.block_expression(block, hint),
            Expr::Unsafe(block) => self.block(&block.block, hint),
            Expr::If(choice) => self.if_expression(choice, hint),
            Expr::Match(choice) => self.match_expression(choice, hint),
            Expr::Loop(repeated) => self.plain_loop(repeated, hint),
            Expr::While(repeated) => self.while_loop(repeated),
            Expr::ForLoop(repeated) => self.for_loop(repeated),
            Expr::Break(jump) => self.break_expression(jump),
            Expr::Continue(jump) => self.continue_expression(jump),
            Expr::Return(jump) => self.return_expression(jump),
            Expr::Try(attempt) => self.try_expression(attempt),
            Expr::Macro(call) => self.macro_call(&call.mac, hint),
            Expr::Closure(_) => {
                self.error(expression, "kernels have no closures; write a helper function in the block")
            }
            Expr::Range(_) => self.error(expression, "a range belongs in a `for` loop, an index or a pattern"),
            Expr::Let(_) => {
                self.error(expression, "`let` in an expression belongs in the condition of an `if` or a `while`")
            }
            _ => self.error(expression, "kernels have no such expression"),
        }
    }

    /// The value of an expression that must have this type.
    pub fn typed(&mut self, expression: &Expr, ty: &Type) -> LocalId {
        let value: LocalId = self.value(expression, ty);
        if ty != NO_HINT {
            self.expect(value, ty, expression);
        }
        value
    }

    /// Checks the arguments of a call that already has an error, for errors of their own.
    pub fn check_anyway<'e>(&mut self, arguments: impl IntoIterator<Item = &'e Expr>) -> LocalId {
        for argument in arguments {
            if !matches!(argument, Expr::Closure(_) | Expr::Range(_) | Expr::Lit(_)) {
                self.target(argument, NO_HINT);
            }
        }
        self.excused(Type::Error)
    }
}
