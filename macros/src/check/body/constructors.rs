//! Builds structs and the variants of enums, and reaches their fields.

use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Expr, Ident, Member, PathSegment};

use super::inference::Variable;
use super::members::Owner;
use super::{Body, NO_HINT};
use crate::check::naming::{PLAIN_VALUE, UNWRAP_FIRST};
use crate::check::resolve::{arguments_of, segments_of};
use crate::diagnostics::suggestion;
use crate::ir::{BinaryOp, Brackets, LocalId, OPTION, Place, Privacy, SECRET, Step, Value};
use crate::types::{Scalar, Type, Wrapper};

/// The variants of `Option`, by position.
const OPTIONAL: [&str; 2] = ["None", "Some"];

/// A struct, or one variant of an enum.
#[derive(Clone)]
pub struct Constructor {
    pub ty: Type,
    pub variant: Option<usize>,
}

/// A field that a user can name.
#[derive(Clone)]
pub struct Part {
    pub position: usize,
    pub name: Member,
    /// As it is declared, and so not yet normalised.
    pub ty: Type,
    pub privacy: Privacy,
}

impl Constructor {
    pub fn of(ty: Type) -> Constructor {
        Constructor { ty, variant: None }
    }
}

impl Body<'_, '_> {
    pub fn parts_of(&self, Constructor { ty, variant }: &Constructor) -> Vec<Part> {
        let (program, ty) = (&self.checker.program, self.resolved(ty));
        let names: Vec<Member> = match &ty {
            Type::Struct(id, arguments) => {
                let declared = &program.structs[*id];
                let all: usize = if declared.variants.is_empty() && *id != SECRET { declared.fields.len() } else { 0 };
                let part = |position: usize| {
                    let field = &declared.fields[position];
                    Part {
                        position,
                        name: field.name.clone(),
                        ty: field.ty.substituted(arguments),
                        privacy: field.privacy,
                    }
                };
                return variant.map_or(0..all, |variant| declared.variants[variant].fields.clone()).map(part).collect();
            }
            Type::Tuple(parts) => (0..parts.len()).map(Member::from).collect(),
            Type::Wrapped(Wrapper::Wide, _) => vec![syn::parse_quote!(lo), syn::parse_quote!(hi)],
            _ => Vec::new(),
        };
        let part = |(position, (name, ty))| Part { position, name, ty, privacy: Privacy::Public };
        names.into_iter().zip(program.parts(&ty)).enumerate().map(part).collect()
    }

    /// The type of a field that is used here.
    pub fn used(&mut self, part: &Part, at: impl ToTokens) -> Type {
        if !self.checker.is_visible(part.privacy) {
            let name: proc_macro2::TokenStream = crate::parse::respanned(part.name.to_token_stream(), at.span());
            self.checker.require_visible(part.privacy, name);
        }
        if part.ty.mentions(&Type::is_lazy) { self.normalised(&part.ty, at.span()) } else { part.ty.clone() }
    }

    /// A field's position and type, or `None` after an error.
    pub fn find_part(&mut self, whole: &Constructor, member: &Member) -> Option<(usize, Type)> {
        let (parts, ty) = (self.parts_of(whole), self.resolved(&whole.ty));
        if let Some(part) = parts.iter().find(|part| part.name == *member) {
            return Some((part.position, self.used(part, member)));
        }
        let written: String = member.to_token_stream().to_string();
        let advice: String = match &ty {
            _ if ty.is_excused() => return None,
            _ if matches!(ty, Type::Result(_)) || ty.optional_value().is_some() => UNWRAP_FIRST.to_owned(),
            _ if ty.is_field() => PLAIN_VALUE.to_owned(),
            _ if whole.variant.is_none() && self.checker.program.as_enum(&ty).is_some() => {
                "; a `match` reaches those of a variant".to_owned()
            }
            _ => suggestion(&written, parts.iter().map(|part| part.name.to_token_stream().to_string())),
        };
        self.error(member, format!("`{}` has no field `{written}`{advice}", self.constructor_name(whole)));
        None
    }

    pub fn constructor_name(&self, Constructor { ty, variant }: &Constructor) -> String {
        match self.checker.program.as_enum(ty).zip(*variant) {
            Some((declared, variant)) if ty.optional_value().is_some() => {
                declared.variants[variant].header.name.to_string()
            }
            Some((declared, variant)) => {
                format!("{}::{}", declared.header.name, declared.variants[variant].header.name)
            }
            None => self.name(ty),
        }
    }

    pub fn brackets(&self, Constructor { ty, variant }: &Constructor) -> Brackets {
        let Type::Struct(id, _) = self.resolved(ty) else { return Brackets::Curly };
        let declared = &self.checker.program.structs[id];
        variant.map_or(declared.brackets, |variant| declared.variants[variant].brackets)
    }

    /// The variant that `Owner::last` names, or a plain `Some` or `None`.
    pub fn variant_named(&mut self, owner: Option<&Owner>, last: &PathSegment) -> Option<Constructor> {
        let Some(Owner { ty, qualifier: None }) = owner else {
            let variant: usize = OPTIONAL.iter().position(|name| last.ident == name).filter(|_| owner.is_none())?;
            let value: Type = match self.checker.type_arguments(&arguments_of(last), &self.scope).as_slice() {
                [] => self.fresh(Variable::Free),
                [given] => given.clone(),
                _ => self.checker.error(last, "`Option` takes 1 type argument"),
            };
            return Some(Constructor { ty: Type::Struct(OPTION, vec![value]), variant: Some(variant) });
        };
        let variant: usize =
            self.checker.program.as_enum(ty)?.variants.iter().position(|each| each.header.name == last.ident)?;
        if !last.arguments.is_none() {
            self.error(&last.arguments, "write these after the enum's name");
        }
        Some(Constructor { ty: ty.clone(), variant: Some(variant) })
    }

    /// What a literal or a pattern names. Its type is `Type::Error` after an error.
    pub fn constructor(&mut self, qself: Option<&syn::QSelf>, path: &syn::Path) -> Constructor {
        let (owner, last) = self.split_path(qself, path);
        let is_type: bool = owner.is_none() && self.checker.names_type(&last.ident, &self.scope);
        if let Some(variant) = (!is_type).then(|| self.variant_named(owner.as_ref(), last)).flatten() {
            return variant;
        }
        let ty: Type = match owner {
            None => self.type_in_expression(segments_of(path)[0]),
            Some(owner) if self.checker.program.as_enum(&owner.ty).is_some() => {
                self.no_such_member(&owner.ty, &last.ident, "variant");
                Type::Error
            }
            Some(owner) => self.checker.member_type(&owner.ty, last, owner.qualifier, &self.scope),
        };
        let name: String = self.name(&ty);
        let advice: String = match (&ty, self.checker.program.as_enum(&ty)) {
            (_, Some(declared)) => {
                format!("; name a variant, as in `{}::{}`", declared.header.name, declared.variants[0].header.name)
            }
            (Type::Struct(SECRET, _), _) => {
                "; write `Secret::new(..)` to make one, and `.declassify()` to open it".to_owned()
            }
            (Type::Struct(..) | Type::Wrapped(Wrapper::Wide, _) | Type::Tuple(_) | Type::Error, _) => {
                return Constructor::of(ty);
            }
            _ if ty.is_field() => format!("; write `{name}::new(..)`"),
            _ if ty.is_uint() => format!("; write `{name}::from(..)`"),
            _ => String::new(),
        };
        Constructor::of(self.checker.error(path, format!("`{name}` has no fields to write out{advice}")))
    }

    fn follow_hint(&mut self, ty: &Type, hint: &Type) {
        let hint: Type = self.resolved(hint).referent().clone();
        if hint != *NO_HINT && !matches!(hint, Type::Unknown(_)) {
            self.unify(ty, &hint);
        }
    }

    /// Only an `Option` keeps a reference.
    fn field_value(&mut self, whole: &Constructor, written: &Expr, ty: &Type) -> LocalId {
        if whole.ty.optional_value().is_some() {
            return self.carried_as(written, ty);
        }
        self.refuse_lost_borrow(written, ty);
        self.typed(written, ty)
    }

    /// From the values of its own fields.
    pub fn construct(
        &mut self,
        Constructor { ty, variant }: &Constructor,
        mut parts: Vec<LocalId>,
        span: Span,
    ) -> LocalId {
        let mut ty: Type = self.resolved(ty);
        if let Some((declared, variant)) = self.checker.program.as_enum(&ty).zip(*variant) {
            let (own, mut given) = (declared.variants[variant].fields.clone(), parts.into_iter());
            parts = vec![self.number(Type::U32, variant, span)];
            for (position, field) in self.checker.program.parts(&ty).iter().enumerate().skip(1) {
                let part: Option<LocalId> = own.contains(&position).then(|| given.next()).flatten();
                parts.push(part.unwrap_or_else(|| {
                    let field: Type = self.normalised(field, span);
                    self.define(field, Value::Blank, span)
                }));
            }
        }
        if !ty.children().is_empty() {
            ty = self.checker.bounded_in_extent(ty, Ident::new("_", span));
        }
        self.advance_obligations();
        self.define(ty, Value::Aggregate(parts), span)
    }

    /// `Name(..)`, or `Name` where there are no arguments.
    pub fn positional(
        &mut self,
        whole: &Constructor,
        name: &Ident,
        arguments: Option<&[&Expr]>,
        hint: &Type,
    ) -> LocalId {
        let (parts, given) = (self.parts_of(whole), arguments.unwrap_or_default());
        let problem: Option<String> = match (self.brackets(whole), arguments) {
            _ if whole.ty.is_excused() => return self.check_anyway(given.iter().copied()),
            (Brackets::Curly, _) => Some(format!("`{name}` has named fields; write `{name} {{ .. }}`")),
            (Brackets::Round, None) => Some(format!("`{name}` holds values; write `{name}(..)`")),
            (Brackets::None, Some(_)) => Some(format!("`{name}` holds nothing; write it without parentheses")),
            _ => None,
        };
        if problem.map(|problem| self.error(name, problem)).is_some() || !self.takes(name, parts.len(), given.len()) {
            return self.check_anyway(given.iter().copied());
        }
        self.follow_hint(&whole.ty, hint);
        let value = |(written, part): (&&Expr, &Part)| {
            let ty: Type = self.used(part, written);
            self.advance_obligations();
            self.field_value(whole, written, &ty)
        };
        let values: Vec<LocalId> = given.iter().zip(&parts).map(value).collect();
        self.construct(whole, values, name.span())
    }

    pub fn struct_literal(&mut self, literal: &syn::ExprStruct, hint: &Type) -> LocalId {
        let (whole, span) = (self.constructor(literal.qself.as_ref(), &literal.path), literal.path.span());
        self.follow_hint(&whole.ty, hint);
        let parts: Vec<Part> = self.parts_of(&whole);
        let (mut given, mut is_misspelt): (std::collections::HashMap<usize, LocalId>, bool) = Default::default();
        for field in &literal.fields {
            let found: Option<(usize, Type)> = self.find_part(&whole, &field.member);
            self.advance_obligations();
            let value: LocalId = self.field_value(&whole, &field.expr, found.as_ref().map_or(NO_HINT, |(_, ty)| ty));
            is_misspelt |= found.is_none();
            if found.is_some_and(|(position, _)| given.insert(position, value).is_some()) {
                self.error(&field.member, "this field is given twice");
            }
        }
        if let Some(base) = literal.rest.as_ref().filter(|_| whole.variant.is_some()) {
            return self.error(base, "a variant takes no fields from another value; write them out");
        }
        let base: Option<LocalId> = literal.rest.as_ref().map(|base| self.typed(base, &whole.ty));
        let (mut values, mut missing): (Vec<LocalId>, Vec<String>) = Default::default();
        for part in &parts {
            match (given.get(&part.position), base) {
                (Some(value), _) => values.push(*value),
                (None, Some(base)) => {
                    let ty: Type = self.used(part, &literal.path);
                    values.push(self.define(ty, Value::Read(Place::of(base).then(Step::Part(part.position))), span));
                }
                (None, None) => missing.push(format!("`{}`", part.name.to_token_stream())),
            }
        }
        if !missing.is_empty() && !is_misspelt {
            self.error(&literal.path, format!("`{}` also needs {}", self.constructor_name(&whole), missing.join(", ")));
        }
        if let Type::Wrapped(_, half) = self.resolved(&whole.ty)
            && !half.is_uint()
            && !half.is_excused()
        {
            return self
                .error(&literal.path, format!("the halves of a `Wide` are descriptors, not `{}`", self.name(&half)));
        }
        self.construct(&whole, values, span)
    }

    /// What `as` starts from, if the value is of an enum without fields.
    pub fn discriminant(&mut self, value: LocalId, span: Span) -> Option<LocalId> {
        let declared = self.checker.program.as_enum(&self.ty(value)).filter(|declared| declared.fields.len() == 1)?;
        let discriminants: Vec<num_bigint::BigInt> =
            declared.variants.iter().map(|variant| variant.discriminant.clone()).collect();
        let (ty, variant) = (
            Type::Scalar(Scalar::I64),
            self.define(Type::U32, Value::Read(Place::of(value).then(Step::Part(0))), span),
        );
        let position: LocalId = self.cast(variant, ty.clone(), span);
        // Each run of consecutive discriminants has one offset from its positions.
        let (mut offset, mut latest) = (self.number(ty.clone(), 0, span), num_bigint::BigInt::ZERO);
        for (start, own) in
            discriminants.into_iter().enumerate().map(|(start, each)| (start, Scalar::I64.wrapped(&(each - start))))
        {
            if std::mem::replace(&mut latest, own.clone()) != own {
                let (start, own) = (self.number(Type::U32, start, span), self.number(ty.clone(), own, span));
                let is_earlier: LocalId = self.define(Type::BOOL, Value::Binary(BinaryOp::Less, variant, start), span);
                offset = self.define(ty.clone(), Value::Select(is_earlier, offset, own), span);
            }
        }
        Some(self.define(ty, Value::Binary(BinaryOp::Add, position, offset), span))
    }
}
