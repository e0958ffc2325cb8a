//! Checks patterns against the type of what they match.

use std::collections::{BTreeMap, HashSet};

use limbfuse_core::error::ArithError;
use num_bigint::BigInt;
use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Pat, PatIdent, RangeLimits};

use super::Body;
use super::constructors::{Constructor, Part};
use super::inference::Variable;
use super::places::Access;
use super::scopes::Name;
use crate::check::naming::DECLASSIFY;
use crate::diagnostics::counted;
use crate::ir::{Brackets, Known, LocalId, Value};
use crate::types::Type;

/// How a name takes what it matches. Behind a reference, the default is a reference too.
#[derive(Clone, Copy, PartialEq)]
pub enum BindingMode {
    Copy,
    Shared,
    Mutable,
}

pub enum Pattern {
    Any,
    Bind {
        name: Ident,
        is_mutable: bool,
        mode: BindingMode,
        inner: Box<Pattern>,
    },
    /// Inclusive ends; `None` is the end of the type. A single number or `bool` has equal ends.
    Range(Option<BigInt>, Option<BigInt>, Span),
    /// The fields or elements that it names, by rising position.
    Parts(Vec<(usize, Pattern)>),
    /// A variant of an enum by its position, and `Parts` for its fields.
    Case(usize, Box<Pattern>, Span),
    /// For what a reference refers to.
    Deref(Box<Pattern>),
    Ok(Box<Pattern>, Span),
    Err(Box<Pattern>, Span),
    /// A variant, and a pattern for the payload of `User`.
    Variant(ArithError, Box<Pattern>, Span),
    Or(Vec<Pattern>),
    /// Has an error. It matches anything, and still binds the names that were written.
    Refused(Vec<Ident>),
}

impl Pattern {
    fn inner(&self) -> Vec<&Pattern> {
        match self {
            Pattern::Any | Pattern::Range(..) | Pattern::Refused(_) => Vec::new(),
            Pattern::Bind { inner, .. } | Pattern::Deref(inner) => vec![inner],
            Pattern::Ok(inner, _)
            | Pattern::Err(inner, _)
            | Pattern::Variant(_, inner, _)
            | Pattern::Case(_, inner, _) => vec![inner],
            Pattern::Parts(parts) => parts.iter().map(|part| &part.1).collect(),
            Pattern::Or(cases) => cases.iter().collect(),
        }
    }

    /// Each with whether it is `mut`. All the alternatives of a `|` bind the same.
    pub fn names(&self) -> Vec<(&Ident, bool)> {
        let own = if let Pattern::Bind { name, is_mutable, .. } = self { Some((name, *is_mutable)) } else { None };
        let inner = self.inner().into_iter().take(if let Pattern::Or(_) = self { 1 } else { usize::MAX });
        own.into_iter().chain(inner.flat_map(Pattern::names)).collect()
    }

    pub fn binds_in_alternatives(&self) -> bool {
        matches!(self, Pattern::Or(_)) && !self.names().is_empty()
            || self.inner().into_iter().any(Pattern::binds_in_alternatives)
    }

    pub fn has_alternatives(&self) -> bool {
        matches!(self, Pattern::Or(_)) || self.inner().into_iter().any(Pattern::has_alternatives)
    }

    /// Whether it plainly tests nothing.
    pub fn matches_all(&self) -> bool {
        match self {
            Pattern::Any | Pattern::Refused(_) => true,
            Pattern::Bind { inner, .. } | Pattern::Deref(inner) => inner.matches_all(),
            Pattern::Parts(parts) => parts.iter().all(|part| part.1.matches_all()),
            _ => false,
        }
    }
}

impl Body<'_, '_> {
    pub fn pattern(&mut self, written: &Pat, ty: &Type) -> Pattern {
        let pattern: Pattern = self.subpattern(written, ty, BindingMode::Copy);
        let mut seen: HashSet<Name> = HashSet::new();
        if let Some((name, _)) = pattern.names().into_iter().find(|(name, _)| !seen.insert(Name::of(name))) {
            self.error(name, format!("`{name}` is bound twice in this pattern"));
        }
        pattern
    }

    /// The pattern, if all that it does is to give a value a name.
    pub fn plain_name<'p>(&mut self, written: &'p Pat) -> Option<&'p PatIdent> {
        let Pat::Ident(name) = written else { return None };
        (name.by_ref.is_none() && name.subpat.is_none() && !self.names_value(&name.ident)).then_some(name)
    }

    /// Whether a plain name in a pattern stands for a value, and so binds nothing.
    fn names_value(&mut self, name: &Ident) -> bool {
        name == "None" || self.constant_named(name).is_some() || self.names_unit_struct(name)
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
            let advice = match self.resolved(ty) {
                Type::Result(_) if shape.optional_value().is_some() => {
                    "; write `Ok` and `Err`, or `.ok()` after the value"
                }
                found if matches!(found, Type::Result(_)) || found.optional_value().is_some() => {
                    "; add `?` or `.unwrap()` to the value"
                }
                _ => "",
            };
            self.error(
                written,
                format!("this pattern is for `{}`, but the value is `{}`{advice}", self.name(shape), self.name(ty)),
            );
        }
        fits && !shape.is_excused()
    }

    fn subpattern(&mut self, written: &Pat, ty: &Type, mode: BindingMode) -> Pattern {
        let ty: Type = self.resolved(ty);
        match (written, &ty) {
            (Pat::Wild(_), _) => Pattern::Any,
            (Pat::Paren(inner), _) => self.subpattern(&inner.pat, &ty, mode),
            (Pat::Reference(inner), Type::Reference(_, referent)) => {
                Pattern::Deref(Box::new(self.subpattern(&inner.pat, referent, BindingMode::Copy)))
            }
            (Pat::Reference(inner), _) => self.subpattern(&inner.pat, &ty, BindingMode::Copy),
            (Pat::Ident(binding), _) if !self.names_value(&binding.ident) => self.name_pattern(binding, &ty, mode),
            (Pat::Or(choice), _) => {
                let cases: Vec<Pattern> = choice.cases.iter().map(|case| self.subpattern(case, &ty, mode)).collect();
                let bound = |case: &Pattern| {
                    HashSet::<(Name, bool)>::from_iter(
                        case.names().into_iter().map(|(name, is_mutable)| (Name::of(name), is_mutable)),
                    )
                };
                if cases.iter().any(|case| matches!(case, Pattern::Refused(_))) {
                    Self::lenient(written)
                } else if cases.iter().all(|case| bound(case) == bound(&cases[0])) {
                    Pattern::Or(cases)
                } else {
                    self.refuse(written, "all the alternatives of a `|` must bind the same names".to_owned())
                }
            }
            (_, Type::Reference(id, referent)) => {
                let is_shared: bool = mode == BindingMode::Shared || matches!(self.loans[*id].access, Access::Shared);
                let mode: BindingMode = if is_shared { BindingMode::Shared } else { BindingMode::Mutable };
                Pattern::Deref(Box::new(self.subpattern(written, referent, mode)))
            }
            _ if ty.secret_value().is_some() => self.refuse(
                written,
                format!("a pattern cannot look into a secret; use its fields, or `==` and `select`, or {DECLASSIFY}"),
            ),
            _ => self.value_pattern(written, &ty, mode),
        }
    }

    fn name_pattern(&mut self, binding: &PatIdent, ty: &Type, default: BindingMode) -> Pattern {
        let inner: Pattern =
            binding.subpat.as_ref().map_or(Pattern::Any, |(_, inner)| self.subpattern(inner, ty, default));
        let (mode, is_mutable): (BindingMode, bool) = match (binding.by_ref, binding.mutability) {
            (Some(_), Some(_)) => (BindingMode::Mutable, false),
            (Some(_), None) => (BindingMode::Shared, false),
            // So it is up to the 2021 edition. Later ones refuse it behind a reference.
            (None, Some(_)) => (BindingMode::Copy, true),
            (None, None) => (default, false),
        };
        Pattern::Bind { name: binding.ident.clone(), is_mutable, mode, inner: Box::new(inner) }
    }

    /// A pattern that looks at a value which is no reference.
    fn value_pattern(&mut self, written: &Pat, ty: &Type, mode: BindingMode) -> Pattern {
        match written {
            _ if ty.is_excused() => Self::lenient(written),
            Pat::Path(path) if path.path.segments.iter().any(|segment| segment.ident == "ArithError") => {
                self.variant(written, &path.path, None, ty, mode)
            }
            Pat::Lit(syn::ExprLit { lit: syn::Lit::ByteStr(text), .. })
                if self.fits(written, &Type::U8.array(text.value().len() as u64), ty) =>
            {
                let byte = |byte: u8| Pattern::Range(Some(byte.into()), Some(byte.into()), text.span());
                Pattern::Parts(text.value().into_iter().map(byte).enumerate().collect())
            }
            Pat::Lit(syn::ExprLit { lit: syn::Lit::ByteStr(_), .. }) => Self::lenient(written),
            Pat::Ident(_) | Pat::Lit(_) | Pat::Path(_) => {
                let Ok(expression) = syn::parse2::<Expr>(written.to_token_stream()) else {
                    return self
                        .refuse(written, "this names a value, so it can bind nothing; rename the variable".to_owned());
                };
                if let Some(pattern) = self.unit_pattern(written, &expression, ty) {
                    return pattern;
                }
                let value: Option<BigInt> = self.pattern_number(&expression, ty);
                value.map_or_else(
                    || Self::lenient(written),
                    |value| Pattern::Range(Some(value.clone()), Some(value), written.span()),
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
                Pattern::Range(low, high, written.span())
            }
            Pat::Tuple(tuple) => {
                let has_rest = tuple.elems.iter().any(|part| matches!(part, Pat::Rest(_)));
                let len = if let (true, Type::Tuple(parts)) = (has_rest, ty) { parts.len() } else { tuple.elems.len() };
                let types: Vec<Type> = (0..len).map(|_| self.fresh(Variable::Free)).collect();
                if !self.fits(written, &Type::Tuple(types.clone()), ty) {
                    return Self::lenient(written);
                }
                self.sequence(written, tuple.elems.iter().collect(), (&types, len), mode)
            }
            Pat::Slice(slice) => match ty {
                Type::Array(element, _) if !ty.has_generic_len() => {
                    let len: usize = ty.known_len().unwrap_or(0) as usize;
                    self.sequence(written, slice.elems.iter().collect(), (std::slice::from_ref(element), len), mode)
                }
                _ => self.refuse(
                    written,
                    format!("this pattern is for an array of known length, but the value is `{}`", self.name(ty)),
                ),
            },
            Pat::TupleStruct(call) => self.call_pattern(written, call, ty, mode),
            Pat::Struct(fields) => self.struct_pattern(written, fields, ty, mode),
            _ => self.refuse(written, "kernels have no such pattern".to_owned()),
        }
    }

    /// A path, where the value is a struct or an enum.
    fn unit_pattern(&mut self, written: &Pat, expression: &Expr, ty: &Type) -> Option<Pattern> {
        let Expr::Path(path) = expression else { return None };
        let last: &Ident = &path.path.segments.last()?.ident;
        let is_variant: bool = self.checker.program.as_enum(ty).is_some() && path.path.segments.len() > 1;
        if !is_variant && (self.constant_named(last).is_some() || last != "None" && !self.names_unit_struct(last)) {
            return None;
        }
        let whole: Constructor = self.constructor(path.qself.as_ref(), &path.path);
        Some(match self.brackets(&whole) {
            _ if !self.fits(written, &whole.ty, ty) => Self::lenient(written),
            Brackets::None => Self::in_variant(&whole, Vec::new(), written),
            Brackets::Round => self.refuse(written, format!("`{last}` holds values; write `{last}(..)`")),
            Brackets::Curly => self.refuse(written, format!("`{last}` has fields; write `{last} {{ .. }}`")),
        })
    }

    fn in_variant(whole: &Constructor, parts: Vec<(usize, Pattern)>, written: &Pat) -> Pattern {
        match whole.variant {
            Some(variant) => Pattern::Case(variant, Box::new(Pattern::Parts(parts)), written.span()),
            None => Pattern::Parts(parts),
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

    /// For a value of `len` parts. An array has one type for them all.
    fn sequence(
        &mut self,
        written: &Pat,
        parts: Vec<&Pat>,
        (types, len): (&[Type], usize),
        mode: BindingMode,
    ) -> Pattern {
        let is_rest = |part: &Pat| matches!(part, Pat::Rest(_));
        if let Some(named) = parts
            .iter()
            .find(|part| matches!(part, Pat::Ident(name) if name.subpat.iter().any(|inner| is_rest(&inner.1))))
        {
            self.error(named, "the rest of an array cannot have a name; write `..`, and index the array");
            return Self::lenient(written);
        }
        let rest: Option<usize> = parts.iter().position(|part| is_rest(part));
        let named: usize = parts.len() - usize::from(rest.is_some());
        if named > len || rest.is_none() && named < len {
            return self
                .refuse(written, format!("this pattern has {}, but the value has {len}", counted(named, "part")));
        }
        let check = |(index, part): (usize, &&Pat)| {
            let position: usize = if rest.is_some_and(|rest| index > rest) { len + index - parts.len() } else { index };
            (position, self.subpattern(part, types.get(position).unwrap_or(&types[0]), mode))
        };
        Pattern::Parts(parts.iter().enumerate().filter(|(index, _)| Some(*index) != rest).map(check).collect())
    }

    fn call_pattern(&mut self, written: &Pat, call: &syn::PatTupleStruct, ty: &Type, mode: BindingMode) -> Pattern {
        let is = |name: &str| call.path.is_ident(name);
        if call.path.segments.iter().any(|segment| segment.ident == "ArithError") {
            return self.variant(written, &call.path, call.elems.first().filter(|_| call.elems.len() == 1), ty, mode);
        }
        if !is("Ok") && !is("Err") {
            let whole: Constructor = self.constructor(call.qself.as_ref(), &call.path);
            if !self.fits(written, &whole.ty, ty) {
                return Self::lenient(written);
            }
            let fields: Vec<Part> = self.parts_of(&whole);
            let types: Vec<Type> = fields.iter().map(|field| self.used(field, written)).collect();
            return match self.sequence(written, call.elems.iter().collect(), (&types, types.len()), mode) {
                Pattern::Parts(parts) => Self::in_variant(
                    &whole,
                    parts.into_iter().map(|(at, part)| (fields[at].position, part)).collect(),
                    written,
                ),
                refused => refused,
            };
        }
        let value = self.fresh(Variable::Free);
        if !self.fits(written, &Type::Result(Box::new(value.clone())), ty) {
            return Self::lenient(written);
        }
        let inside: Type = if is("Ok") { value } else { Type::ArithError };
        match self.sequence(written, call.elems.iter().collect(), (&[inside], 1), mode) {
            Pattern::Parts(mut parts) => {
                let inner: Pattern = parts.pop().map_or(Pattern::Any, |part| part.1);
                (if is("Ok") { Pattern::Ok } else { Pattern::Err })(Box::new(inner), call.path.span())
            }
            refused => refused,
        }
    }

    fn variant(
        &mut self,
        written: &Pat,
        path: &syn::Path,
        payload: Option<&Pat>,
        ty: &Type,
        mode: BindingMode,
    ) -> Pattern {
        let variant = path.segments.last().and_then(|last| self.error_variant(&last.ident));
        let Some(error) = variant.filter(|_| self.fits(written, &Type::ArithError, ty)) else {
            return Self::lenient(written);
        };
        let inner = match (error, payload) {
            (ArithError::User(_), Some(Pat::Rest(_))) => Pattern::Any,
            (ArithError::User(_), Some(payload)) => self.subpattern(payload, &Type::U32, mode),
            (ArithError::User(_), None) => return self.refuse(written, "write `ArithError::User(code)`".to_owned()),
            (_, Some(_)) => return self.refuse(written, "only `ArithError::User` has a code".to_owned()),
            (_, None) => Pattern::Any,
        };
        Pattern::Variant(error, Box::new(inner), written.span())
    }

    fn struct_pattern(&mut self, written: &Pat, fields: &syn::PatStruct, ty: &Type, mode: BindingMode) -> Pattern {
        let whole: Constructor = self.constructor(fields.qself.as_ref(), &fields.path);
        if !self.fits(written, &whole.ty, ty) {
            return Self::lenient(written);
        }
        let mut parts: BTreeMap<usize, Pattern> = BTreeMap::new();
        for field in &fields.fields {
            let Some((position, ty)) = self.find_part(&whole, &field.member) else { return Self::lenient(written) };
            if parts.insert(position, self.subpattern(&field.pat, &ty, mode)).is_some() {
                self.error(&field.member, "this field is given twice");
                return Self::lenient(written);
            }
        }
        if fields.rest.is_none() && parts.len() < self.parts_of(&whole).len() {
            self.error(
                written,
                format!("this pattern leaves out fields of `{}`; end it with `..`", self.constructor_name(&whole)),
            );
        }
        Self::in_variant(&whole, parts.into_iter().collect(), written)
    }
}
