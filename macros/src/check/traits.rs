//! Declares traits and the heads of `impl`s.

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{Ident, Visibility};

use super::generics::{Demand, last_of};
use super::{Checker, Declaration, Progress, Scope};
use crate::ir::{AssociatedType, Home, Id, Impl, Item, PRELUDE, Predicate, Trait};
use crate::parse::{self, Owner, find_attribute};
use crate::types::{Bound, Generic, Type};

fn mentions_any(tokens: proc_macro2::TokenStream, names: &[Ident]) -> bool {
    tokens.into_iter().any(|tree| match tree {
        TokenTree::Ident(name) => names.contains(&name),
        TokenTree::Group(group) => mentions_any(group.stream(), names),
        _ => false,
    })
}

impl Checker<'_> {
    /// The home of a function or a constant. One whose check needs this very member counts as the block.
    pub fn home(&mut self, owner: Owner, member: &Ident) -> Home {
        let (home, declaration): (Home, Declaration) = match owner {
            Owner::Block => return Home::Block,
            Owner::Impl(index) => (Home::Impl(self.own(index)), Declaration::Impl(self.own(index))),
            Owner::Trait(index) => (Home::Trait(self.own(index)), Declaration::Item(Item::Trait(self.own(index)))),
        };
        if self.declared(declaration, member) { home } else { Home::Block }
    }

    pub fn scope_of(&self, home: Home) -> Scope {
        let (generics, predicates, implemented) = match home {
            Home::Block => return Scope::default(),
            Home::Impl(id) => {
                let declared: &Impl = &self.program.impls[id];
                (declared.generics.clone(), declared.predicates.clone(), declared.gives.clone())
            }
            Home::Trait(id) => {
                let generics: Vec<Generic> = self.program.traits[id].generics.clone();
                (generics.clone(), vec![Predicate::new(id, Generic::types(&generics))], None)
            }
        };
        Scope { generics, predicates, self_type: self.program.self_type(home), implemented, template: None }
    }

    pub fn declare_trait(&mut self, id: Id, item: &parse::Trait) {
        let mut scope = Scope::default();
        let bounds = item.supertraits.iter().chain(Self::bounds_in_clause(&item.generics, "Self"));
        let own = Generic { index: 0, name: Ident::new("Self", item.name.span()), bound: self.kind_of(bounds, &scope) };
        (scope.generics, scope.self_type) = (vec![own.clone()], Some(Type::Generic(own.clone())));
        self.add_parameters(&item.generics, &mut scope);
        let is_host_impl = |each: &parse::Impl| {
            find_attribute(&each.attributes, "host").is_some()
                && each.of.as_ref().is_some_and(|path| path.segments.len() == 1 && path.segments[0].ident == item.name)
        };
        let declared = Trait {
            header: self.header(&item.attributes, &item.visibility, &item.name),
            generics: scope.generics.clone(),
            defaults: self.defaults(&item.generics, &scope),
            predicates: Vec::new(),
            types: Vec::new(),
            members: item.functions.clone().map(|index| self.own(index)).collect(),
            is_host: find_attribute(&item.attributes, "host").is_some() || self.items.impls.iter().any(is_host_impl),
        };
        // From here on its own bounds may name it.
        self.program.traits.insert(id, declared);
        self.progress.insert(Declaration::Item(Item::Trait(id)), Progress::Done);
        for written in &item.types {
            if !written.generics.params.is_empty()
                || written.generics.where_clause.is_some()
                || written.default.is_some()
            {
                self.error(&written.ident, "a trait's type has only a name and bounds, as in `type Base: Field;`");
            }
            let header = self.header(&written.attrs, &Visibility::Inherited, &written.ident);
            let bound: Bound = self.kind_of(&written.bounds, &scope);
            self.program.traits[id].types.push(AssociatedType { header, bound });
        }
        let whole = Predicate::new(id, Generic::types(&scope.generics));
        scope.predicates.push(whole.clone());
        let on_types = item
            .types
            .iter()
            .enumerate()
            .flat_map(|(position, written)| written.bounds.iter().map(move |bound| (Some(position), bound)));
        for (position, bound) in item.supertraits.iter().map(|bound| (None, bound)).chain(on_types) {
            let ty: Type =
                position.map_or(Type::Generic(own.clone()), |position| self.program.associated(&whole, position));
            let predicates: Vec<Predicate> = self.predicates_of(&ty, bound, &scope);
            self.program.traits[id].predicates.extend(predicates);
        }
        self.add_predicates(&item.generics, &mut scope);
        self.program.traits[id].predicates.extend(scope.predicates.drain(1..));
        let members = self.items.functions[item.functions.clone()].iter().map(|function| &function.signature.ident);
        self.refuse_repeats(members);
        self.refuse_repeats(item.types.iter().map(|written| &written.ident));
    }

    pub fn refuse_repeats<'n>(&mut self, names: impl Iterator<Item = &'n Ident>) {
        let mut seen: std::collections::HashSet<&Ident> = Default::default();
        for name in names.filter(|name| !seen.insert(name)) {
            self.error(name, format!("`{name}` is declared twice"));
        }
    }

    /// Declares every `impl`, but those that name a type which is still being checked.
    pub fn declare_impls(&mut self) {
        if self.has_all_impls {
            return;
        }
        let mut has_all: bool = true;
        for (index, item) in self.items.impls.iter().enumerate() {
            let declaration = Declaration::Impl(self.own(index));
            let head = || {
                [&item.ty as &dyn ToTokens, &item.of, &item.generics]
                    .into_iter()
                    .chain(item.types.iter().map(|each| each as _))
            };
            match self.progress.get(&declaration) {
                Some(progress) => has_all &= *progress == Progress::Done,
                None if head().any(|part| mentions_any(part.to_token_stream(), &self.unfinished_types)) => {
                    has_all = false
                }
                None => _ = self.declared(declaration, &item.ty),
            }
        }
        self.has_all_impls = has_all;
    }

    pub fn declare_impl(&mut self, id: Id, item: &parse::Impl) {
        let (mut scope, errors) = (Scope::default(), self.diagnostics.count());
        self.add_parameters(&item.generics, &mut scope);
        // The bounds may name `Self`, and `Self` may need the bounds.
        let waiting: usize = self.obligations.len();
        let mut ty: Type = match &item.ty {
            syn::Type::Reference(_) => {
                self.error(&item.ty, "write the `impl` for the type itself; any operand may be a reference")
            }
            written => self.ty(written, &scope),
        };
        scope.self_type = Some(ty.clone());
        self.add_predicates(&item.generics, &mut scope);
        self.obligations[waiting..].iter_mut().for_each(|(_, bounds, _)| bounds.clone_from(&scope.predicates));
        let gives: Option<Predicate> = item.of.as_ref().and_then(|path| self.implemented(path, &ty, &scope));
        let is_own =
            |ty: &Type| matches!(ty, Type::Struct(id, _) | Type::Field(id, _) if id.block == self.program.block);
        let head: Vec<Type> = gives.as_ref().map_or_else(|| vec![ty.clone()], |gives| gives.arguments.clone());
        let problem: Option<String> = match (&item.of, &gives) {
            _ if head.iter().any(|ty| ty.mentions(&Type::is_excused)) => None,
            (None, _) if !is_own(&ty) => {
                Some("only a struct, an enum or a field of this block can have an `impl` of its own; write a trait, or a helper function".to_owned())
            }
            (_, Some(gives)) if gives.of.block != self.program.block && !head.iter().any(is_own) => Some(
                "an `impl` stands in the block of its trait or of its type, so that every block which has both sees it; move it there".to_owned(),
            ),
            _ if head.iter().any(|ty| ty.mentions(&|part| part.is_lazy())) => {
                Some("the head of an `impl` cannot have an associated or a derived type; write that type itself".to_owned())
            }
            _ => {
                let is_used = |generic: &&Generic| head.iter().any(|ty| ty.mentions(&|part| *part == Type::Generic((*generic).clone())));
                let unused: Option<&Generic> = scope.generics.iter().find(|generic| !is_used(generic));
                unused.map(|generic| format!("the head of this `impl` does not name `{}`; move that parameter to its methods", generic.name))
            }
        };
        if problem.map(|problem| self.error(&item.ty, problem)).is_some() || item.of.is_some() && gives.is_none() {
            ty = Type::Error;
        }
        let (gives, Scope { generics, predicates, .. }) = (gives.filter(|_| ty != Type::Error), scope);
        let members: Vec<Id> = item.functions.clone().map(|index| self.own(index)).collect();
        self.program
            .impls
            .insert(id, Impl { generics, predicates, ty, gives, members, is_sound: true, span: item.ty.span() });
        self.progress.insert(Declaration::Impl(id), Progress::Done);
        self.declare_outputs(id, item);
        self.program.impls[id].is_sound = self.diagnostics.count() == errors;
    }

    fn implemented(&mut self, path: &syn::Path, ty: &Type, scope: &Scope) -> Option<Predicate> {
        let (errors, last) = (self.diagnostics.count(), last_of(path));
        let of: Id = match self.demand(path, scope) {
            Demand::Trait(of) if of.block != PRELUDE || self.program.traits[of].header.name != "PartialOrd" => of,
            _ if self.diagnostics.count() > errors || self.is_refused(&last.ident) => return None,
            _ => {
                self.error(
                    path,
                    format!(
                        "the language decides which types are `{}`; write a method, or a trait of your own",
                        last.ident
                    ),
                );
                return None;
            }
        };
        let gives: Predicate = self.predicates_for(of, ty, last, scope).into_iter().next()?;
        if !gives.outputs.is_empty() {
            self.error(&last.arguments, "an `impl` gives its types inside its braces, as in `type Output = Self;`");
        }
        self.bounded(&self.program.traits[of].generics[0].clone(), ty.clone(), path);
        Some(Predicate::new(of, gives.arguments))
    }

    fn declare_outputs(&mut self, id: Id, item: &parse::Impl) {
        let Some(of) = self.program.impls[id].gives.as_ref().map(|gives| gives.of) else { return };
        self.refuse_repeats(item.types.iter().map(|written| &written.ident));
        for written in &item.types {
            let Trait { header, types, .. } = &self.program.traits[of];
            let Some(position) = types.iter().position(|each| each.header.name == written.ident) else {
                self.error(&written.ident, format!("`{}` has no type `{}`", header.name, written.ident));
                continue;
            };
            let declared = Generic { index: 0, name: written.ident.clone(), bound: types[position].bound };
            if !written.generics.params.is_empty() {
                self.error(&written.generics, "a trait's type has no parameters");
            }
            let ty: Type = self.ty(&written.ty, &self.scope_of(Home::Impl(id)));
            let ty: Type = self.bounded(&declared, ty, &written.ty);
            self.program.impls[id].gives.iter_mut().for_each(|gives| gives.outputs.push((position, ty.clone())));
        }
    }
}
