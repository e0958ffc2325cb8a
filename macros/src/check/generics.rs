//! Generic parameters, and the bounds on them.

use proc_macro2::Span;
use quote::ToTokens;
use syn::{GenericArgument, GenericParam, Ident, PathSegment, TraitBoundModifier, TypeParamBound, WherePredicate};

use super::resolve::{arguments_of, single_segment};
use super::{Checker, Declaration, Scope};
use crate::diagnostics::{counted, suggestion};
use crate::ir::{Id, Item, Predicate, Proof, Unifier};
use crate::types::{Bound, Generic, Scalar, Type};

/// Every type of a kernel has these.
const UNIVERSAL_TRAITS: [&str; 9] = ["Copy", "Clone", "Sized", "Send", "Sync", "Debug", "PartialEq", "Eq", "Element"];

/// What the path of a bound names.
#[derive(Clone, Copy)]
pub enum Demand {
    Trait(Id),
    Kind(Bound),
    /// It always holds, or has an error.
    Nothing,
}

pub fn last_of(path: &syn::Path) -> &PathSegment {
    &path.segments[path.segments.len() - 1]
}

impl Checker<'_> {
    /// The trait that a path names, without an error if there is none.
    pub fn trait_named(&mut self, segments: &[&PathSegment], scope: &Scope) -> Option<Id> {
        let is_trait: fn(Item) -> bool = |item| matches!(item, Item::Trait(_));
        let (last, modules) = segments.split_last()?;
        let name: Ident =
            if last.ident == "Ord" { Ident::new("PartialOrd", last.ident.span()) } else { last.ident.clone() };
        let built_in = || self.named(&name, &Scope { template: Some(Vec::new()), ..Scope::default() }, is_trait);
        let found: Item = match modules.first() {
            None => self.named(&last.ident, scope, Item::is_type).or_else(built_in).filter(|&item| is_trait(item))?,
            Some(root) if ["std", "core", "ops"].iter().any(|name| root.ident == name) => built_in()?,
            Some(_) => return None,
        };
        self.declared(Declaration::Item(found), &last.ident).then_some(found.id())
    }

    pub fn demand(&mut self, path: &syn::Path, scope: &Scope) -> Demand {
        if let Some(id) = self.trait_named(&Vec::from_iter(&path.segments), scope) {
            return Demand::Trait(id);
        }
        let name: &Ident = &last_of(path).ident;
        match name.to_string().as_str() {
            "Unsigned" => return Demand::Kind(Bound::Unsigned),
            "Field" => return Demand::Kind(Bound::Field),
            text if UNIVERSAL_TRAITS.contains(&text) || self.is_refused(name) => {}
            _ if path.segments.len() > 1 => _ = self.unknown_path(path, "trait"),
            "Descriptor" => _ = self.error(name, "in a block, the bound for a descriptor is `Unsigned`"),
            text => {
                let known = self.names_of(|item| matches!(item, Item::Trait(_))).chain(["Unsigned", "Field"]);
                let nearest: String =
                    suggestion(text, known.chain(self.program.built_in_names.keys().map(String::as_str)));
                let advice: &str =
                    if nearest.is_empty() { "; declare it in this block, or `use` it from another" } else { &nearest };
                self.error(name, format!("cannot find the trait `{name}`{advice}"));
            }
        }
        Demand::Nothing
    }

    /// Whether these bounds make a type a descriptor or a field.
    pub fn kind_of<'b>(&mut self, bounds: impl IntoIterator<Item = &'b TypeParamBound>, scope: &Scope) -> Bound {
        let mut found: Bound = Bound::Any;
        for bound in bounds {
            let TypeParamBound::Trait(written) = bound else { continue };
            let kind: Bound = match self.demand(&written.path, scope) {
                Demand::Trait(id) => self.program.traits[id].generics[0].bound,
                Demand::Kind(kind) => kind,
                Demand::Nothing => Bound::Any,
            };
            if found == Bound::Any {
                found = kind;
            } else if kind != Bound::Any && kind != found {
                self.error(written, "no type is both `Unsigned` and `Field`");
            }
        }
        found
    }

    /// The bounds that a `where` clause puts on a name.
    pub fn bounds_in_clause<'b>(generics: &'b syn::Generics, name: &str) -> Vec<&'b TypeParamBound> {
        let bounds = |predicate: &'b WherePredicate| match predicate {
            WherePredicate::Type(bounded) if single_segment(&bounded.bounded_ty)?.ident == name => {
                Some(&bounded.bounds)
            }
            _ => None,
        };
        generics.where_clause.iter().flat_map(|clause| &clause.predicates).filter_map(bounds).flatten().collect()
    }

    /// Adds an item's parameters to a scope, and not yet their traits.
    pub fn add_parameters(&mut self, generics: &syn::Generics, scope: &mut Scope) {
        for parameter in &generics.params {
            let (name, bound): (&Ident, Bound) = match parameter {
                GenericParam::Lifetime(lifetime) => {
                    self.error(lifetime, "a kernel's code names no lifetimes; remove it, here and after each `&`");
                    continue;
                }
                GenericParam::Type(own) => {
                    let bounds = own.bounds.iter().chain(Self::bounds_in_clause(generics, &own.ident.to_string()));
                    (&own.ident, self.kind_of(bounds, scope))
                }
                GenericParam::Const(own) => {
                    let ty: Type = self.ty(&own.ty, scope);
                    let scalar: Option<Scalar> =
                        ty.integer().filter(|scalar| !scalar.is_signed() && scalar.bits() <= 64);
                    if scalar.is_none() && !ty.is_excused() {
                        self.error(
                            &own.ty,
                            "a const parameter is a `usize`, or another unsigned scalar of up to 64 bits",
                        );
                    }
                    (&own.ident, Bound::Number(scalar.unwrap_or(Scalar::Usize)))
                }
            };
            if scope.generics.iter().any(|earlier| earlier.name == *name) {
                self.error(name, format!("`{name}` is already a generic parameter"));
            } else {
                scope.generics.push(Generic { index: scope.generics.len(), name: name.clone(), bound });
            }
        }
    }

    /// Adds the traits that an item asks of its parameters. Those without arguments come first, since the others may
    /// name their types.
    pub fn add_predicates(&mut self, generics: &syn::Generics, scope: &mut Scope) {
        let mut bounds: Vec<(syn::Type, &TypeParamBound)> = Vec::new();
        for parameter in generics.type_params() {
            let ty = syn::Type::Path(syn::TypePath { qself: None, path: parameter.ident.clone().into() });
            bounds.extend(parameter.bounds.iter().map(|bound| (ty.clone(), bound)));
        }
        for predicate in generics.where_clause.iter().flat_map(|clause| &clause.predicates) {
            match predicate {
                WherePredicate::Type(own) if own.lifetimes.is_none() => {
                    bounds.extend(own.bounds.iter().map(|bound| (own.bounded_ty.clone(), bound)));
                }
                other => _ = self.error(other, "a kernel's code names no lifetimes; remove this bound"),
            }
        }
        let has_arguments = |bound: &TypeParamBound| matches!(bound, TypeParamBound::Trait(own) if !last_of(&own.path).arguments.is_none());
        bounds.sort_by_key(|(ty, bound)| single_segment(ty).is_none() || has_arguments(bound));
        for (written, bound) in bounds {
            let ty: Type = self.ty(&written, scope);
            let predicates: Vec<Predicate> = self.predicates_of(&ty, bound, scope);
            scope.predicates.extend(predicates);
        }
    }

    pub fn add_generics(&mut self, generics: &syn::Generics, scope: &mut Scope) {
        self.add_parameters(generics, scope);
        self.add_predicates(generics, scope);
    }

    /// One for each of the scope's parameters. Each may name those before it.
    pub fn defaults(&mut self, generics: &syn::Generics, scope: &Scope) -> Vec<Option<Type>> {
        let default = |generic: &Generic| {
            let earlier = Scope { generics: scope.generics[..generic.index].to_vec(), ..scope.clone() };
            let (ty, written): (Type, &dyn ToTokens) =
                generics.params.iter().find_map(|parameter| match parameter {
                    GenericParam::Type(own) if own.ident == generic.name => {
                        own.default.as_ref().map(|written| (self.ty(written, &earlier), written as &dyn ToTokens))
                    }
                    GenericParam::Const(own) if own.ident == generic.name => {
                        own.default.as_ref().map(|written| (self.number(written, &earlier), written as &dyn ToTokens))
                    }
                    _ => None,
                })?;
            Some(self.bounded(generic, ty, written))
        };
        scope.generics.iter().map(default).collect()
    }

    /// What `ty: bound` says.
    pub fn predicates_of(&mut self, ty: &Type, bound: &TypeParamBound, scope: &Scope) -> Vec<Predicate> {
        let path: &syn::Path = match bound {
            TypeParamBound::Trait(own) if own.modifier == TraitBoundModifier::None && own.lifetimes.is_none() => {
                &own.path
            }
            TypeParamBound::Lifetime(lifetime) if lifetime.ident == "static" => return Vec::new(),
            other => {
                self.error(other, "a bound is the name of a trait");
                return Vec::new();
            }
        };
        let (kind, of): (Bound, Option<Id>) = match self.demand(path, scope) {
            Demand::Trait(id) => (self.program.traits[id].generics[0].bound, Some(id)),
            Demand::Kind(kind) => (kind, None),
            Demand::Nothing => return Vec::new(),
        };
        if !kind.allows(ty) && !ty.is_excused() && matches!(ty.bound(), Some(Bound::Any) | None) {
            let name: String = self.name(ty);
            self.error(path, format!("`{name}` is not `{kind:?}` where it is declared; write this bound there"));
        }
        of.map_or_else(Vec::new, |of| self.predicates_for(of, ty, last_of(path), scope))
    }

    /// The first is for the trait itself. Others follow from `Name = Type` and `Name: Bound` among its arguments.
    pub fn predicates_for(&mut self, of: Id, ty: &Type, segment: &PathSegment, scope: &Scope) -> Vec<Predicate> {
        let is_named = |argument: &&GenericArgument| {
            matches!(argument, GenericArgument::AssocType(_) | GenericArgument::Constraint(_))
        };
        let (named, positional): (Vec<&GenericArgument>, Vec<&GenericArgument>) =
            arguments_of(segment).into_iter().partition(is_named);
        let given: Vec<Type> = std::iter::once(ty.clone()).chain(self.type_arguments(&positional, scope)).collect();
        let (generics, defaults) = (self.program.traits[of].generics.clone(), self.program.traits[of].defaults.clone());
        let Some(arguments) = self.completed_arguments(given, (&generics, &defaults), 1, segment) else {
            return Vec::new();
        };
        let mut predicates: Vec<Predicate> = vec![Predicate::new(of, arguments)];
        for argument in named {
            let (GenericArgument::AssocType(syn::AssocType { ident: name, .. })
            | GenericArgument::Constraint(syn::Constraint { ident: name, .. })) = argument
            else {
                continue;
            };
            let Some((mut holder, position)) = self.holders_of_type(&predicates[..1], ty, name).into_iter().next()
            else {
                self.error(name, format!("`{}` has no type `{name}`", segment.ident));
                continue;
            };
            match argument {
                GenericArgument::AssocType(binding) => {
                    holder.outputs = vec![(position, self.ty(&binding.ty, scope))];
                    if holder.of == of {
                        predicates[0].outputs.append(&mut holder.outputs)
                    } else {
                        predicates.push(holder)
                    }
                }
                GenericArgument::Constraint(constraint) => {
                    let inner: Type = self.program.associated(&holder, position);
                    predicates
                        .extend(constraint.bounds.iter().flat_map(|bound| self.predicates_of(&inner, bound, scope)));
                }
                _ => {}
            }
        }
        predicates
    }

    /// Among these bounds and their consequences, those on a type whose trait has an associated type of this name.
    pub fn holders_of_type(&self, bounds: &[Predicate], ty: &Type, name: &Ident) -> Vec<(Predicate, usize)> {
        let mut holders: Vec<(Predicate, usize)> = Vec::new();
        let implied: Vec<Predicate> = self.program.implied(bounds);
        let ty: Type = self.program.normalised(ty, &implied);
        for predicate in implied.into_iter().filter(|predicate| predicate.arguments[0] == ty) {
            let position: Option<usize> =
                self.program.traits[predicate.of].types.iter().position(|each| each.header.name == *name);
            let holder = position.map(|position| (Predicate::new(predicate.of, predicate.arguments), position));
            holders.extend(holder.filter(|holder| !holders.contains(holder)));
        }
        holders
    }

    /// The arguments with their defaults, each checked against its bound. The first `unwritten` are implicit.
    pub fn completed_arguments(
        &mut self,
        mut arguments: Vec<Type>,
        (generics, defaults): (&[Generic], &[Option<Type>]),
        unwritten: usize,
        segment: &PathSegment,
    ) -> Option<Vec<Type>> {
        while let Some(Some(default)) = defaults.get(arguments.len()) {
            arguments.push(default.substituted(&arguments));
        }
        if arguments.len() != generics.len() {
            self.error(
                segment,
                format!("`{}` takes {}", segment.ident, counted(generics.len() - unwritten, "type argument")),
            );
            return None;
        }
        for (generic, argument) in generics.iter().zip(&mut arguments).skip(unwritten) {
            *argument = self.bounded(generic, argument.clone(), segment);
        }
        Some(arguments)
    }

    /// The argument, if the parameter's kind allows it.
    pub fn bounded(&mut self, generic: &Generic, argument: Type, at: impl ToTokens) -> Type {
        if argument == Type::Error || generic.bound.allows(&argument) {
            return argument;
        }
        let (name, given) = (&generic.name, self.name(&argument));
        self.error(
            at,
            match (generic.bound, &argument) {
                (Bound::Unsigned, Type::Uint(descriptor)) => {
                    format!("`{name}: Unsigned` takes only `Auto` descriptors, and `{given}` is `{}`", descriptor.mode)
                }
                (Bound::Any, _) => format!("`{name}` is a type, and `{given}` is a number"),
                (Bound::Number(scalar), _) => {
                    format!("`{name}` is a constant `{}`, and `{given}` is not", scalar.name())
                }
                (bound, _) => format!("`{name}` must be `{bound:?}`, and `{given}` is not"),
            },
        )
    }

    /// Reports a predicate without unknowns that does not hold. Gives whether it does.
    pub fn require(&mut self, wanted: &Predicate, assumed: &[Predicate], span: Span) -> bool {
        let wanted: Predicate = wanted.map_types(|ty| self.program.normalised(ty, assumed));
        if wanted.types().any(|ty| ty.mentions(&Type::is_excused)) {
            return true;
        }
        let proofs: Vec<Proof> = self.program.proofs(&wanted, assumed, &Unifier::default());
        let differing = wanted.outputs.iter().find_map(|(position, expected)| {
            let found: Type = self.program.normalised(&self.program.associated(&wanted, *position), assumed);
            (found != *expected && !found.is_excused()).then(|| self.wrong_output(&wanted, *position, expected, &found))
        });
        let problem: Option<String> = if proofs.is_empty() { Some(self.unmet(&wanted, assumed)) } else { differing };
        problem.map(|problem| self.diagnostics.at(span, problem)).is_none()
    }

    pub fn settle_obligations(&mut self) {
        for (wanted, bounds, span) in std::mem::take(&mut self.obligations) {
            self.require(&wanted, &self.program.implied(&bounds), span);
        }
    }
}
