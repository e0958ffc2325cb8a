//! Builds tuples, arrays and structs.

use quote::ToTokens;
use syn::spanned::Spanned;

use super::expressions::start_of;
use super::inference::Variable;
use super::{Body, NO_HINT};
use crate::check::resolve::segments_of;
use crate::ir::{LocalId, Place, Step, UnaryOp, Value};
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
        let ty = self.checker.array_type(self.resolved(&element), parts.len() as u64, array);
        self.define(ty, Value::Aggregate(parts), array.bracket_token.span.join())
    }

    pub fn repeat(&mut self, repeat: &syn::ExprRepeat, hint: &Type) -> LocalId {
        let element = self.element_type(hint);
        let value = self.carried_as(&repeat.expr, &element);
        let name = if let syn::Expr::Path(path) = &*repeat.len { path.path.get_ident() } else { None };
        if name.is_some_and(|name| self.binding(name).is_some()) {
            return self.error(&repeat.len, "an array's length is fixed at compile time; use a `const`");
        }
        let Some(len) = self.checker.size(&repeat.len, &self.scope) else { return self.excused(Type::Error) };
        let ty = self.checker.array_type(self.resolved(&element), len, repeat);
        self.define(ty, Value::Unary(UnaryOp::Repeat, value), repeat.bracket_token.span.join())
    }

    /// The struct that a literal or a pattern names.
    pub fn named_struct(&mut self, path: &syn::Path) -> Type {
        let ty = match segments_of(path)[..] {
            [segment] => self.type_in_expression(segment),
            _ => self.checker.ty(&syn::parse_quote!(#path), &self.scope),
        };
        if !self.members(&ty).is_empty() || ty.is_excused() {
            return ty;
        }
        let name = self.name(&ty);
        let advice = if ty.is_field() {
            format!("; write `{name}::new(..)`")
        } else if ty.is_uint() {
            format!("; write `{name}::from(..)`")
        } else {
            String::new()
        };
        self.checker.error(path, format!("`{name}` has no fields to write out{advice}"))
    }

    pub fn struct_literal(&mut self, literal: &syn::ExprStruct, hint: &Type) -> LocalId {
        if literal.qself.is_some() {
            return self.error(&literal.path, "write the struct's name alone");
        }
        let ty = self.named_struct(&literal.path);
        if hint != NO_HINT {
            self.unify(&ty, self.resolved(hint).referent());
        }
        let members = self.members(&ty);
        let mut given: Vec<Option<LocalId>> = vec![None; members.len()];
        let mut is_misspelt = false;
        for field in &literal.fields {
            let found = self.find_member(&ty, &field.member);
            let value = self.typed(&field.expr, found.as_ref().map_or(NO_HINT, |(_, ty)| ty));
            is_misspelt |= found.is_none();
            if found.is_some_and(|(position, _)| given[position].replace(value).is_some()) {
                self.error(&field.member, "this field is given twice");
            }
        }
        let base = literal.rest.as_ref().map(|base| self.typed(base, &ty));
        let (mut parts, mut missing) = (Vec::new(), Vec::new());
        for (position, ((name, field), value)) in members.into_iter().zip(given).enumerate() {
            match (value, base) {
                (Some(value), _) => parts.push(value),
                (None, Some(base)) => parts.push(self.define(
                    field,
                    Value::Read(Place::of(base).then(Step::Part(position, name))),
                    literal.path.span(),
                )),
                (None, None) => missing.push(format!("`{}`", name.to_token_stream())),
            }
        }
        if !missing.is_empty() && !is_misspelt {
            self.error(&literal.path, format!("`{}` also needs {}", self.name(&ty), missing.join(", ")));
        }
        if let Type::Wrapped(_, half) = self.resolved(&ty)
            && !half.is_uint()
            && !half.is_excused()
        {
            return self
                .error(&literal.path, format!("the halves of a `Wide` are descriptors, not `{}`", self.name(&half)));
        }
        self.define(ty, Value::Aggregate(parts), literal.path.span())
    }
}
