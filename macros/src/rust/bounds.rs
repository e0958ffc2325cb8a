//! Generic parameters and their bounds on the host.
//!
//! Rust gets only the traits that it needs: those that have types or `#[host]` methods, and for a function that runs
//! on the host also the operators.

use proc_macro2::TokenStream;

use super::Emitter;
use crate::ir::{Constraint, Item, PRELUDE, Predicate, Rule};
use crate::types::{Bound, Derivation, Generic, Type};

/// What some generic parameters need.
#[derive(Clone, Default)]
pub struct Needs {
    pub generics: Vec<Generic>,
    pub predicates: Vec<Predicate>,
    /// Each `Uint<N>`.
    pub widths: Vec<Type>,
}

impl Needs {
    /// Those that are on parameters before this position, and the rest.
    pub fn split(&self, at: usize) -> (Needs, Needs) {
        let is_outer = |ty: &Type| ty.generic_count() <= at;
        let predicates = self.predicates.iter().cloned().partition(|predicate| predicate.types().all(is_outer));
        let widths = self.widths.iter().cloned().partition(is_outer);
        let outer = Needs { generics: self.generics[..at].to_vec(), predicates: predicates.0, widths: widths.0 };
        (outer, Needs { generics: self.generics[at..].to_vec(), predicates: predicates.1, widths: widths.1 })
    }
}

pub fn kind_bounds(bound: Bound) -> TokenStream {
    match bound {
        Bound::Unsigned => code!(::limbfuse::Descriptor),
        Bound::Field => code!(::limbfuse::Field),
        _ => code!(::limbfuse::Element + ::core::fmt::Debug + ::core::cmp::Eq),
    }
}

impl Emitter<'_> {
    /// For an item that mentions these types.
    pub(super) fn needs<'t>(
        &self,
        generics: &[Generic],
        predicates: &[Predicate],
        types: impl IntoIterator<Item = &'t Type>,
    ) -> Needs {
        let is_width = |generic: &&Generic| matches!(generic.bound, Bound::Number(_));
        let mut widths: Vec<Type> = generics
            .iter()
            .filter(is_width)
            .map(|each| Type::Generic(each.clone()).derived(Derivation::Width))
            .collect();
        let types: Vec<&Type> = types.into_iter().collect();
        widths.retain(|width| {
            types.iter().any(|ty| self.program.contains(ty, &|part| part.mentions(&|each| each == width)))
        });
        let predicates = predicates.iter().filter(|predicate| self.program.matters_on_host(predicate.of));
        Needs { generics: generics.to_vec(), predicates: predicates.cloned().collect(), widths }
    }

    /// For code that runs, and has these constraints.
    pub(super) fn needs_to_run(
        &self,
        generics: &[Generic],
        predicates: &[Predicate],
        constraints: &[Constraint],
    ) -> Needs {
        let derived =
            constraints.iter().filter_map(|each| if let Rule::Exists(ty) = &each.rule { Some(ty) } else { None });
        let mut needs: Needs = self.needs(generics, predicates, derived);
        let is_nameable = |ty: &Type| {
            !ty.mentions(&|part| super::types::item_of(part).is_some_and(|item| self.path_of(item).is_none()))
        };
        let operators = self.program.implied(predicates).into_iter().filter(|predicate| predicate.of.block == PRELUDE);
        needs.predicates.extend(operators.filter(|predicate| predicate.types().all(is_nameable)));
        needs
    }

    pub(super) fn parameter(&self, generic: &Generic) -> TokenStream {
        let name: syn::Ident = self.generic_name(generic);
        if let Bound::Number(scalar) = generic.bound {
            let ty: TokenStream = self.ty(&Type::Scalar(scalar));
            return code!(const #name: #ty);
        }
        let bounds: TokenStream = kind_bounds(generic.bound);
        code!(#name: #bounds)
    }

    /// `<T: ..>`.
    pub(super) fn parameters(&self, generics: &[Generic]) -> TokenStream {
        let parameters = generics.iter().map(|generic| self.parameter(generic));
        code!(<#(#parameters),*>)
    }

    /// `<T>`.
    pub(super) fn arguments(&self, generics: &[Generic]) -> TokenStream {
        let names = generics.iter().map(|generic| self.generic_name(generic));
        code!(<#(#names),*>)
    }

    pub(super) fn where_clause(&self, Needs { predicates, widths, .. }: &Needs) -> TokenStream {
        let predicate = |Predicate { of, arguments, outputs }: &Predicate| {
            let output = |(position, ty): &(usize, Type)| {
                let (name, ty) = (&self.program.traits[*of].types[*position].header.name, self.ty(ty));
                code!(#name = #ty)
            };
            // A supertrait that the block does not import follows from the trait that it does.
            self.path_of(Item::Trait(*of)).filter(|_| arguments.iter().any(Type::is_generic))?;
            let (own, bound) =
                (self.ty(&arguments[0]), self.trait_path(*of, arguments, outputs.iter().map(output).collect())?);
            Some(code!(#own: #bound))
        };
        let (predicates, widths) =
            (predicates.iter().filter_map(predicate), widths.iter().map(|width| self.ty(&width.children()[0])));
        code!(where #(#predicates,)* #(::limbfuse::Bits<#widths>: ::limbfuse::Width,)*)
    }
}
