//! Names in expressions: variables, constants, and what belongs to a type.

use limbfuse_core::error::ArithError;
use syn::{ExprPath, Ident, PathSegment};

use super::Body;
use super::constructors::Constructor;
use super::inference::Variable;
use super::members::Owner;
use super::places::{Access, Target};
use crate::check::naming::{FROM_OUTSIDE, advice_for_unknown};
use crate::check::resolve::{arguments_of, segments_of};
use crate::check::{Checker, Declaration};
use crate::diagnostics::suggestion;
use crate::ir::{Id, Item, LocalId, Place, Predicate, Role, Root, Value};
use crate::types::{Bound, Derivation, Generic, Type, Wrapper};

impl Body<'_, '_> {
    /// Type arguments that are left to inference, after those that are given.
    pub fn open_arguments(&mut self, generics: &[Generic], given: &[Type], name: &Ident) -> Vec<Type> {
        let mut arguments: Vec<Type> = (given.len()..generics.len()).map(|_| self.fresh(Variable::Free)).collect();
        arguments.extend_from_slice(given);
        self.bounds
            .extend(generics.iter().cloned().zip(arguments.clone()).map(|(generic, ty)| (generic, ty, name.clone())));
        arguments
    }

    /// A type that is named in an expression, where its arguments may be left to inference.
    pub fn type_in_expression(&mut self, segment: &PathSegment) -> Type {
        let name: &Ident = &segment.ident;
        match (self.checker.named(name, &self.scope, Item::is_type), Wrapper::named(&name.to_string())) {
            _ if !arguments_of(segment).is_empty() || Checker::parameter_named(name, &self.scope).is_some() => {}
            (Some(item @ Item::Struct(id)), _) => {
                if !self.checker.declared(Declaration::Item(item), name) {
                    return Type::Error;
                }
                let declared = &self.checker.program.structs[id];
                let (generics, predicates) = (declared.generics.clone(), declared.predicates.clone());
                let arguments: Vec<Type> = self.open_arguments(&generics, &[], name);
                predicates.iter().for_each(|predicate| self.oblige(&predicate.substituted(&arguments), name.span()));
                return Type::Struct(id, arguments);
            }
            (None, Some(wrapper)) => return self.fresh(Variable::Free).wrapped(wrapper),
            _ => {}
        }
        self.checker.named_type(segment, &self.scope)
    }

    /// `Trait::member`, whose `Self` is left to inference.
    fn trait_as_owner(&mut self, of: Id, segment: &PathSegment) -> Owner {
        let ty: Type = self.fresh(Variable::Free);
        let qualifier: Option<Predicate> = match segment.arguments.is_none() {
            true => Some(self.open_predicate(of, &ty)),
            false => self.checker.predicates_for(of, &ty, segment, &self.scope).into_iter().next(),
        };
        Owner { ty: if qualifier.is_some() { ty } else { Type::Error }, qualifier }
    }

    /// Splits `Owner::member`. The owner is `None` for a plain name, and its type is `Type::Error` after an error.
    pub fn split_path<'p>(
        &mut self,
        qself: Option<&syn::QSelf>,
        path: &'p syn::Path,
    ) -> (Option<Owner>, &'p PathSegment) {
        let segments: Vec<&PathSegment> =
            if qself.is_some() { path.segments.iter().collect() } else { segments_of(path) };
        let (last, before) = (segments[segments.len() - 1], &segments[..segments.len() - 1]);
        let is_parameter: bool = Checker::parameter_named(&segments[0].ident, &self.scope).is_some();
        let of: Option<Id> =
            (qself.is_none() && !is_parameter).then(|| self.checker.trait_named(before, &self.scope)).flatten();
        let owner: Owner = match (qself, before, of) {
            (None, [], _) => return (None, last),
            (None, [.., own], Some(of)) => self.trait_as_owner(of, own),
            (Some(qself), ..) if qself.position == before.len() => {
                let ty: Type = self.checker.ty(&qself.ty, &self.scope);
                match self.checker.qualifier(qself, &ty, &segments, &self.scope) {
                    Some(None) => Owner::of(Type::Error),
                    qualifier => Owner { ty, qualifier: qualifier.flatten() },
                }
            }
            (None, [only], _)
                if self.checker.names_type(&only.ident, &self.scope)
                    || only.ident.to_string().starts_with(char::is_uppercase) =>
            {
                Owner::of(self.type_in_expression(only))
            }
            (None, [first, ..], _) if !self.checker.names_type(&first.ident, &self.scope) => {
                Owner::of(self.checker.unknown_path(path, "name"))
            }
            _ => Owner::of(self.checker.path_type(qself, before, &self.scope)),
        };
        (Some(Owner { ty: self.normalised(&owner.ty, last.ident.span()), ..owner }), last)
    }

    /// The constant that a plain name stands for. `Some(None)` after an error.
    pub fn constant_named(&mut self, name: &Ident) -> Option<Option<Item>> {
        let item: Item = self.checker.named(name, &self.scope, |item| matches!(item, Item::Constant(_)))?;
        Some(self.checker.declared(Declaration::Item(item), name).then_some(item))
    }

    /// Whether a plain name is that of a struct without brackets.
    pub fn names_unit_struct(&mut self, name: &Ident) -> bool {
        let Some(item @ Item::Struct(id)) = self.checker.named(name, &self.scope, Item::is_type) else { return false };
        let is_unit = |written: &syn::DeriveInput| matches!(&written.data, syn::Data::Struct(data) if data.fields == syn::Fields::Unit);
        match self.checker.program.structs.get(id) {
            Some(declared) => declared.brackets == crate::ir::Brackets::None,
            None => is_unit(&self.checker.items.structs[item.id().index]),
        }
    }

    pub fn path_target(&mut self, path: &ExprPath, hint: &Type) -> Target {
        let (owner, last) = self.split_path(path.qself.as_ref(), &path.path);
        let name: &Ident = &last.ident;
        if owner.is_none()
            && last.arguments.is_none()
            && let Some(target) = self.variable(name)
        {
            return target;
        }
        let parameter: Option<Type> = Checker::parameter_named(name, &self.scope).filter(|_| owner.is_none());
        let item: Option<Option<Item>> = match &owner {
            None if parameter.is_some() => None,
            None => self.constant_named(name),
            Some(owner)
                if self
                    .checker
                    .program
                    .as_enum(&owner.ty)
                    .is_some_and(|own| own.variants.iter().any(|each| each.header.name == *name)) =>
            {
                None
            }
            Some(owner) => self.declared_member(owner, name, None),
        };
        let is_unit: bool = owner.is_none()
            && item.is_none()
            && (self.names_unit_struct(name) || matches!(parameter, Some(Type::Struct(..))));
        let whole: Option<Constructor> = match item {
            None if is_unit => Some(Constructor::of(self.type_in_expression(last))),
            None => self.variant_named(owner.as_ref(), last),
            Some(_) => None,
        };
        let value: LocalId = match (whole, item, owner) {
            (Some(whole), ..) => self.positional(&whole, name, None, hint),
            (_, Some(None), _) | (.., Some(Owner { ty: Type::Error, .. })) => self.excused(Type::Error),
            _ if !last.arguments.is_none() => self.error(last, format!("`{name}` takes no type arguments here")),
            (_, Some(Some(Item::Function(id))), owner) if self.checker.program.functions[id].role == Role::Constant => {
                self.call_function(id, (owner.as_ref(), name, &[]), None, &[], hint)
            }
            (_, Some(Some(Item::Constant(id))), owner) => {
                let (ty, own) =
                    (self.checker.program.constants[id].ty.clone(), self.checker.program.constants[id].owner.clone());
                if let Some((owner, own)) = owner.zip(own).filter(|(owner, own)| !self.unify(&owner.ty, own)) {
                    return self.failed_target(
                        name,
                        format!("`{name}` belongs to `{}`, not to `{}`", self.name(&own), self.name(&owner.ty)),
                    );
                }
                return Target::new(
                    Place { root: Root::Constant(id), steps: Vec::new() },
                    ty,
                    Access::Constant(name.clone()),
                );
            }
            (_, Some(_), _) => self.error(
                name,
                format!("`{name}` is a function, and functions are not values; call it, as in `{name}(..)`"),
            ),
            (_, None, Some(owner)) => self.associated_constant(&owner.ty, name),
            (_, None, None) => match parameter.filter(|own| own.is_number() || matches!(own, Type::Unknown(_))) {
                Some(number) => {
                    let ty: Type = if let Some(Bound::Number(scalar)) = number.bound() {
                        Type::Scalar(scalar)
                    } else {
                        Type::USIZE
                    };
                    self.define(ty, Value::of_number(number), name.span())
                }
                None => self.unknown_name(name),
            },
        };
        self.target_of(value)
    }

    fn unknown_name(&mut self, name: &Ident) -> LocalId {
        if self.checker.is_refused(name) {
            return self.excused(Type::Error);
        }
        if self.checker.named(name, &self.scope, |item| matches!(item, Item::Function(_))).is_some()
            || name == "instance"
            || name == "instances"
        {
            return self.error(
                name,
                format!("`{name}` is a function, and functions are not values; call it, as in `{name}(..)`"),
            );
        }
        let variables = self.bindings.iter().map(|binding| binding.written.to_string());
        let constants = self.checker.names_of(|item| matches!(item, Item::Constant(_))).map(str::to_owned);
        let nearest: String = suggestion(&name.to_string(), variables.chain(constants));
        let advice: &str = match advice_for_unknown(name, &nearest) {
            FROM_OUTSIDE => "; a block sees no host code, so declare it in a block, or pass it as a parameter",
            advice => advice,
        };
        self.error(name, format!("cannot find `{name}`{advice}"))
    }

    /// A variant of `ArithError`, or `None` after an error.
    pub fn error_variant(&mut self, name: &Ident) -> Option<ArithError> {
        let found = ArithError::ALL.into_iter().find(|error| *name == error.name());
        if found.is_none() {
            let nearest = suggestion(&name.to_string(), ArithError::ALL.map(ArithError::name));
            self.error(name, format!("`ArithError` has no variant `{name}`{nearest}"));
        }
        found
    }

    fn associated_constant(&mut self, owner: &Type, name: &Ident) -> LocalId {
        let span = name.span();
        match (owner.integer(), name.to_string().as_str()) {
            (Some(scalar), "MAX") => self.number(owner.clone(), scalar.highest(), span),
            (Some(scalar), "MIN") => self.number(owner.clone(), scalar.lowest(), span),
            (Some(scalar), "BITS") => self.number(Type::U32, scalar.bits(), span),
            (_, "BYTES") if owner.is_uint() => {
                self.define(Type::USIZE, Value::of_number(owner.clone().derived(Derivation::Bytes)), span)
            }
            _ if self.checker.program.as_enum(owner).is_some() => self.no_such_member(owner, name, "variant"),
            _ if *owner == Type::ArithError => match self.error_variant(name) {
                Some(ArithError::User(_)) => self.error(name, "`User` takes a code, as in `ArithError::User(1)`"),
                Some(error) => self.define(Type::ArithError, Value::Error(error), span),
                None => self.excused(Type::Error),
            },
            _ => self.library_constant(owner, name),
        }
    }
}
