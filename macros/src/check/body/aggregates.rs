//! Builds tuples and arrays.

use super::expressions::start_of;
use super::inference::Variable;
use super::{Body, NO_HINT};
use crate::ir::{LocalId, UnaryOp, Value};
use crate::types::Type;

impl Body<'_, '_> {
    pub fn tuple(&mut self, tuple: &syn::ExprTuple, hint: &Type) -> LocalId {
        let hints: Vec<Type> = if let Type::Tuple(parts) = self.resolved(hint) { parts } else { Vec::new() };
        let mut parts: Vec<LocalId> = Vec::new();
        for (position, written) in tuple.elems.iter().enumerate() {
            let hint: &Type = hints.get(position).unwrap_or(NO_HINT);
            let part: LocalId = self.carried(written, hint);
            parts.push(self.coerced(part, hint, start_of(written)));
        }
        let ty: Type =
            self.checker.bounded_in_extent(Type::Tuple(parts.iter().map(|&part| self.ty(part)).collect()), tuple);
        self.define(ty, Value::Aggregate(parts), tuple.paren_token.span.join())
    }

    fn element_type(&mut self, hint: &Type) -> Type {
        match self.resolved(hint) {
            Type::Array(element, _) | Type::Slice(element) => *element,
            _ => self.fresh(Variable::Free),
        }
    }

    pub fn array(&mut self, array: &syn::ExprArray, hint: &Type) -> LocalId {
        let element = self.element_type(hint);
        let parts: Vec<LocalId> = array.elems.iter().map(|part| self.carried_as(part, &element)).collect();
        let ty = self.checker.array_type(self.resolved(&element), Type::Number(parts.len() as u64), array);
        self.define(ty, Value::Aggregate(parts), array.bracket_token.span.join())
    }

    pub fn repeat(&mut self, repeat: &syn::ExprRepeat, hint: &Type) -> LocalId {
        let element = self.element_type(hint);
        let value = self.carried_as(&repeat.expr, &element);
        let name = if let syn::Expr::Path(path) = &*repeat.len { path.path.get_ident() } else { None };
        if name.is_some_and(|name| self.binding(name).is_some()) {
            return self.error(&repeat.len, "an array's length is fixed at compile time; use a `const`");
        }
        let len: Type = self.checker.number(&repeat.len, &self.scope);
        let ty = self.checker.array_type(self.resolved(&element), len, repeat);
        self.define(ty, Value::Unary(UnaryOp::Repeat, value), repeat.bracket_token.span.join())
    }

    /// As in Rust, it is a reference to an array.
    pub fn byte_string(&mut self, text: &syn::LitByteStr) -> LocalId {
        let bytes: Vec<LocalId> =
            text.value().into_iter().map(|byte| self.number(Type::U8, byte, text.span())).collect();
        let ty: Type = self.checker.array_type(Type::U8, Type::Number(bytes.len() as u64), text);
        let array: LocalId = self.define(ty, Value::Aggregate(bytes), text.span());
        self.borrow(self.target_of(array), false, text.span())
    }
}
