//! Checks patterns against the type of what they match.

use limbfuse_core::error::ArithError;
use num_bigint::BigInt;
use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Pat, RangeLimits};

use super::Body;
use super::inference::Variable;
use crate::diagnostics::counted;
use crate::ir::{Known, LocalId, Value};
use crate::types::Type;

#[derive(Clone)]
pub enum Pattern {
    Any,
    Bind {
        name: Ident,
        is_mutable: bool,
        inner: Box<Pattern>,
    },
    /// Inclusive ends; `None` is the end of the type. A single number or `bool` has equal ends.
    Range(Option<BigInt>, Option<BigInt>, Span),
    /// Every field or element, in order.
    Parts(Vec<Pattern>, Span),
    Ok(Box<Pattern>, Span),
    Err(Box<Pattern>, Span),
    /// A variant, and a pattern for the payload of `User`.
    Variant(ArithError, Box<Pattern>, Span),
    Or(Vec<Pattern>),
    /// Has an error. It matches anything, and still binds the names that were written.
    Refused(Vec<Ident>),
}

impl Pattern {
    fn names(&self) -> Vec<&Ident> {
        match self {
            Pattern::Any | Pattern::Range(..) | Pattern::Refused(_) => Vec::new(),
            Pattern::Bind { name, inner, .. } => [vec![name], inner.names()].concat(),
            Pattern::Ok(inner, _) | Pattern::Err(inner, _) | Pattern::Variant(_, inner, _) => inner.names(),
            Pattern::Parts(parts, _) | Pattern::Or(parts) => parts.iter().flat_map(Pattern::names).collect(),
        }
    }
}

impl Body<'_, '_> {
    pub fn pattern(&mut self, written: &Pat, ty: &Type) -> Pattern {
        let pattern = self.subpattern(written, ty);
        let names = pattern.names();
        if let Some((_, name)) = names.iter().enumerate().find(|(position, name)| names[..*position].contains(name)) {
            self.error(name, format!("`{name}` is bound twice in this pattern"));
        }
        pattern
    }

    fn lenient(written: impl ToTokens) -> Pattern {
        fn names(tokens: proc_macro2::TokenStream, found: &mut Vec<Ident>) {
            for token in tokens {
                match token {
                    proc_macro2::TokenTree::Ident(name)
                        if !found.contains(&name) && name.to_string().starts_with(char::is_lowercase) =>
                    {
                        found.push(name)
                    }
                    proc_macro2::TokenTree::Group(group) => names(group.stream(), found),
                    _ => {}
                }
            }
        }
        let mut found = Vec::new();
        names(written.to_token_stream(), &mut found);
        Pattern::Refused(found)
    }

    fn refuse(&mut self, written: &Pat, message: String) -> Pattern {
        self.error(written, message);
        Self::lenient(written)
    }

    /// Whether a pattern of this shape can match the type. If not, that is reported.
    fn fits(&mut self, written: &Pat, shape: &Type, ty: &Type) -> bool {
        let fits = self.unify(shape, ty);
        if !fits {
            let advice =
                if let Type::Result(_) = self.resolved(ty) { "; add `?` or `.unwrap()` to the value" } else { "" };
            self.error(
                written,
                format!("this pattern is for `{}`, but the value is `{}`{advice}", self.name(shape), self.name(ty)),
            );
        }
        fits && !shape.is_excused()
    }

    fn subpattern(&mut self, written: &Pat, ty: &Type) -> Pattern {
        let (ty, span) = (&self.resolved(ty), written.span());
        match written {
            Pat::Wild(_) => Pattern::Any,
            Pat::Paren(inner) => self.subpattern(&inner.pat, ty),
            Pat::Reference(inner) => self.subpattern(&inner.pat, ty),
            Pat::Ident(binding) if binding.by_ref.is_some() => {
                self.refuse(written, "every value is `Copy`, so drop the `ref`".to_owned())
            }
            Pat::Ident(binding) if self.checker.find_constant(None, &binding.ident).is_none() => {
                let inner = binding.subpat.as_ref().map_or(Pattern::Any, |(_, inner)| self.subpattern(inner, ty));
                Pattern::Bind {
                    name: binding.ident.clone(),
                    is_mutable: binding.mutability.is_some(),
                    inner: Box::new(inner),
                }
            }
            _ if ty.is_excused() => Self::lenient(written),
            Pat::Path(path) if path.path.segments.iter().any(|segment| segment.ident == "ArithError") => {
                self.variant(written, &path.path, None, ty)
            }
            Pat::Ident(_) | Pat::Lit(_) | Pat::Path(_) => {
                let value = syn::parse2(written.to_token_stream())
                    .ok()
                    .and_then(|expression| self.pattern_number(&expression, ty));
                value.map_or_else(
                    || Self::lenient(written),
                    |value| Pattern::Range(Some(value.clone()), Some(value), span),
                )
            }
            Pat::Range(_) if !self.make_scalar(ty) => {
                self.refuse(written, format!("a range matches scalars, not `{}`; use a guard", self.name(ty)))
            }
            Pat::Range(range) => {
                let [low, high] =
                    [&range.start, &range.end].map(|end| end.as_ref().and_then(|end| self.pattern_number(end, ty)));
                let high = high.map(|high| high - u8::from(matches!(range.limits, RangeLimits::HalfOpen(_))));
                if low
                    .as_ref()
                    .or(ty.integer().map(|scalar| scalar.lowest()).as_ref())
                    .zip(high.as_ref())
                    .is_some_and(|(low, high)| low > high)
                {
                    return self.refuse(written, "this range is empty".to_owned());
                }
                Pattern::Range(low, high, span)
            }
            Pat::Or(choice) => {
                let cases = Pattern::Or(choice.cases.iter().map(|case| self.subpattern(case, ty)).collect());
                if cases.names().is_empty() {
                    cases
                } else {
                    self.refuse(written, "a pattern with `|` cannot bind names here; write one arm for each".to_owned())
                }
            }
            Pat::Tuple(tuple) => {
                let has_rest = tuple.elems.iter().any(|part| matches!(part, Pat::Rest(_)));
                let len = if let (true, Type::Tuple(parts)) = (has_rest, ty) { parts.len() } else { tuple.elems.len() };
                let types: Vec<Type> = (0..len).map(|_| self.fresh(Variable::Free)).collect();
                if !self.fits(written, &Type::Tuple(types.clone()), ty) {
                    return Self::lenient(written);
                }
                self.sequence(written, tuple.elems.iter().collect(), &types)
            }
            Pat::Slice(slice) => match ty {
                Type::Array(element, len) => {
                    self.sequence(written, slice.elems.iter().collect(), &vec![(**element).clone(); *len as usize])
                }
                _ => {
                    self.refuse(written, format!("this pattern is for an array, but the value is `{}`", self.name(ty)))
                }
            },
            Pat::TupleStruct(call) => self.call_pattern(written, call, ty),
            Pat::Struct(fields) => self.struct_pattern(written, fields, ty),
            _ => self.refuse(written, "kernels have no such pattern".to_owned()),
        }
    }

    /// The value of a literal or a constant in a pattern.
    fn pattern_number(&mut self, written: &Expr, ty: &Type) -> Option<BigInt> {
        let mut value: LocalId = 0;
        let (code, _) = self.nested(|body| {
            body.is_reachable = true;
            value = body.typed(written, ty);
        });
        let ty = self.ty(value);
        let is_number = ty == Type::BOOL || ty.is_uint() || self.open_integer(&ty).is_some() || ty.integer().is_some();
        let known = match crate::ir::each_value(&code)[..] {
            _ if !is_number => None,
            [(_, Value::Literal(number))] => Some(Known::Number(number.clone())),
            _ => Some(self.checker.known(written, &ty, &self.scope)?),
        };
        match known {
            Some(Known::Number(number)) => return Some(number),
            _ if ty.is_excused() => {}
            _ => {
                self.error(
                    written,
                    format!("a `{}` cannot be matched by value; use a guard with `==`", self.name(&ty)),
                );
            }
        }
        None
    }

    fn sequence(&mut self, written: &Pat, parts: Vec<&Pat>, types: &[Type]) -> Pattern {
        let rest = parts.iter().position(|part| matches!(part, Pat::Rest(_)));
        let named = parts.len() - usize::from(rest.is_some());
        if named > types.len() || rest.is_none() && named < types.len() {
            return self.refuse(
                written,
                format!("this pattern has {}, but the value has {}", counted(named, "part"), types.len()),
            );
        }
        let skipped = rest.map_or(0..0, |rest| rest..rest + types.len() - named);
        let check = |(position, ty): (usize, &Type)| match rest {
            _ if skipped.contains(&position) => Pattern::Any,
            Some(rest) if position >= rest => self.subpattern(parts[position + 1 - skipped.len()], ty),
            _ => self.subpattern(parts[position], ty),
        };
        Pattern::Parts(types.iter().enumerate().map(check).collect(), written.span())
    }

    fn call_pattern(&mut self, written: &Pat, call: &syn::PatTupleStruct, ty: &Type) -> Pattern {
        let is = |name: &str| call.path.is_ident(name);
        if call.path.segments.iter().any(|segment| segment.ident == "ArithError") {
            return self.variant(written, &call.path, call.elems.first().filter(|_| call.elems.len() == 1), ty);
        }
        if is("Some") {
            return self.refuse(
                written,
                "kernels have no `Option`; an operation that can fail gives `Ok` or `Err`".to_owned(),
            );
        }
        if !is("Ok") && !is("Err") {
            let named = self.named_struct(&call.path);
            if !self.fits(written, &named, ty) {
                return Self::lenient(written);
            }
            return self.sequence(
                written,
                call.elems.iter().collect(),
                &self.checker.program.parts(&self.resolved(&named)),
            );
        }
        let value = self.fresh(Variable::Free);
        if !self.fits(written, &Type::Result(Box::new(value.clone())), ty) {
            return Self::lenient(written);
        }
        match self.sequence(written, call.elems.iter().collect(), &[if is("Ok") { value } else { Type::ArithError }]) {
            Pattern::Parts(mut inner, span) => {
                (if is("Ok") { Pattern::Ok } else { Pattern::Err })(Box::new(inner.remove(0)), span)
            }
            refused => refused,
        }
    }

    fn variant(&mut self, written: &Pat, path: &syn::Path, payload: Option<&Pat>, ty: &Type) -> Pattern {
        let variant = path.segments.last().and_then(|last| self.error_variant(&last.ident));
        let Some(error) = variant.filter(|_| self.fits(written, &Type::ArithError, ty)) else {
            return Self::lenient(written);
        };
        let inner = match (error, payload) {
            (ArithError::User(_), Some(Pat::Rest(_))) => Pattern::Any,
            (ArithError::User(_), Some(payload)) => self.subpattern(payload, &Type::U32),
            (ArithError::User(_), None) => return self.refuse(written, "write `ArithError::User(code)`".to_owned()),
            (_, Some(_)) => return self.refuse(written, "only `ArithError::User` has a code".to_owned()),
            (_, None) => Pattern::Any,
        };
        Pattern::Variant(error, Box::new(inner), written.span())
    }

    fn struct_pattern(&mut self, written: &Pat, fields: &syn::PatStruct, ty: &Type) -> Pattern {
        let named = self.named_struct(&fields.path);
        if !self.fits(written, &named, ty) {
            return Self::lenient(written);
        }
        let named = self.resolved(&named);
        let mut parts = vec![Pattern::Any; self.members(&named).len()];
        for field in &fields.fields {
            let Some((position, ty)) = self.find_member(&named, &field.member) else { return Self::lenient(written) };
            parts[position] = self.subpattern(&field.pat, &ty);
        }
        if fields.rest.is_none() && fields.fields.len() < parts.len() {
            self.error(written, format!("this pattern leaves out fields of `{}`; end it with `..`", self.name(&named)));
        }
        Pattern::Parts(parts, written.span())
    }
}
