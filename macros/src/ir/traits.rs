//! Traits and their `impl`s, and which of those gives a type a trait.

use serde::{Deserialize, Serialize};

use super::{Header, Id, Program, Unifier};
use crate::limits::MAX_TYPE_DEPTH;
use crate::types::{Associated, Bound, Generic, Type};

/// A bound such as `type Base: Tower` in `Tower` has consequences without end. They are drawn this far.
const DEEPEST_IMPLIED_TYPE: usize = 4;

/// `T: Trait<A, Name = B>`.
#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Predicate {
    pub of: Id,
    /// `T`, then `A`.
    pub arguments: Vec<Type>,
    /// `B`, with the position of its name among the trait's types.
    pub outputs: Vec<(usize, Type)>,
}

#[derive(Serialize, Deserialize)]
pub struct AssociatedType {
    pub header: Header,
    pub bound: Bound,
}

#[derive(Serialize, Deserialize)]
pub struct Trait {
    pub header: Header,
    /// `Self` is the first.
    pub generics: Vec<Generic>,
    /// One for each generic parameter.
    pub defaults: Vec<Option<Type>>,
    /// Its supertraits, and the bounds on its parameters and types.
    pub predicates: Vec<Predicate>,
    pub types: Vec<AssociatedType>,
    /// Its methods and constants.
    pub members: Vec<Id>,
    pub is_host: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Impl {
    pub generics: Vec<Generic>,
    pub predicates: Vec<Predicate>,
    pub ty: Type,
    /// What it makes true, with every associated type. `None` where it is of no trait.
    pub gives: Option<Predicate>,
    pub members: Vec<Id>,
    /// Whether it has no error.
    pub is_sound: bool,
    #[serde(skip, default = "proc_macro2::Span::call_site")]
    pub span: proc_macro2::Span,
}

/// Why a predicate holds.
#[derive(Clone)]
pub enum Proof {
    /// By this bound of the generic code that asks.
    Assumed(Predicate),
    /// With its type arguments.
    Impl(Id, Vec<Type>),
    /// The language has this operator, or conversion, for the type.
    BuiltIn(Predicate),
}

impl Predicate {
    pub fn new(of: Id, arguments: Vec<Type>) -> Predicate {
        Predicate { of, arguments, outputs: Vec::new() }
    }

    pub fn map_types(&self, mut change: impl FnMut(&Type) -> Type) -> Predicate {
        let arguments: Vec<Type> = self.arguments.iter().map(&mut change).collect();
        let outputs = self.outputs.iter().map(|(position, ty)| (*position, change(ty)));
        Predicate { of: self.of, arguments, outputs: outputs.collect() }
    }

    pub fn substituted(&self, arguments: &[Type]) -> Predicate {
        self.map_types(|ty| ty.substituted(arguments))
    }

    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.arguments.iter().chain(self.outputs.iter().map(|(_, ty)| ty))
    }

    pub fn output(&self, position: usize) -> Option<&Type> {
        self.outputs.iter().find(|(own, _)| *own == position).map(|(_, ty)| ty)
    }
}

impl Program {
    /// `<T as Trait>::Name`.
    pub fn associated(&self, predicate: &Predicate, position: usize) -> Type {
        let bound: Bound = self.traits[predicate.of].types[position].bound;
        Type::Associated(Associated { of: predicate.of, position, bound }, predicate.arguments.clone())
    }

    /// These bounds, and those that their traits' own bounds add.
    pub fn implied(&self, declared: &[Predicate]) -> Vec<Predicate> {
        let (mut all, mut next): (Vec<Predicate>, usize) = (declared.to_vec(), 0);
        while let Some(known) = all.get(next).cloned() {
            for implied in self.traits[known.of].predicates.iter().map(|each| each.substituted(&known.arguments)) {
                if implied.arguments.iter().all(|ty| ty.depth() <= DEEPEST_IMPLIED_TYPE) && !all.contains(&implied) {
                    all.push(implied);
                }
            }
            next += 1;
        }
        // After `C: Curve<Base = F>`, a bound on `C::Base` is one on `F`.
        all.iter().map(|each| each.map_types(|ty| self.normalised(ty, &all))).collect()
    }

    /// Every way in which a predicate may hold, whatever its outputs. Where it has unknowns, there may be several.
    pub fn proofs(&self, wanted: &Predicate, assumed: &[Predicate], unifier: &Unifier) -> Vec<Proof> {
        self.proofs_within(MAX_TYPE_DEPTH, wanted, assumed, unifier)
    }

    fn proofs_within(&self, depth: usize, wanted: &Predicate, assumed: &[Predicate], unifier: &Unifier) -> Vec<Proof> {
        let fits =
            |given: &Predicate| given.of == wanted.of && unifier.clone().unify_all(&given.arguments, &wanted.arguments);
        let mut proofs: Vec<Proof> = Vec::new();
        for given in assumed.iter().filter(|given| fits(given)) {
            // `T: Add` and `T: Add<Output = T>` are one bound.
            match proofs
                .iter_mut()
                .find(|known| matches!(known, Proof::Assumed(known) if known.arguments == given.arguments))
            {
                Some(Proof::Assumed(known)) => known.outputs.extend_from_slice(&given.outputs),
                _ => proofs.push(Proof::Assumed(given.clone())),
            }
        }
        proofs.extend(self.built_in_impls(wanted).into_iter().filter(fits).map(Proof::BuiltIn));
        for (id, declared) in self.impls.iter() {
            let Some(gives) = declared.gives.as_ref().filter(|gives| gives.of == wanted.of && depth > 0) else {
                continue;
            };
            let mut unifier: Unifier = unifier.clone();
            let arguments: Vec<Type> = unifier.fresh(declared.generics.len());
            if unifier.unify_all(&gives.substituted(&arguments).arguments, &wanted.arguments)
                && self.may_apply(depth - 1, declared, &arguments, assumed, &unifier)
            {
                proofs.push(Proof::Impl(id, arguments.iter().map(|ty| unifier.resolved(ty)).collect()));
            }
        }
        proofs
    }

    /// Whether nothing that is known rules out the bounds of an `impl` at these arguments.
    pub fn may_apply(
        &self,
        depth: usize,
        declared: &Impl,
        arguments: &[Type],
        assumed: &[Predicate],
        unifier: &Unifier,
    ) -> bool {
        let arguments: Vec<Type> = arguments.iter().map(|ty| unifier.resolved(ty)).collect();
        let is_open = |ty: &Type| matches!(ty, Type::Unknown(_)) || ty.is_excused() || ty.awaits_inference();
        let may_hold = |predicate: &Predicate| {
            let wanted: Predicate =
                predicate.substituted(&arguments).map_types(|ty| self.normalised_within(depth, ty, assumed));
            let has_output = |(position, ty): &(usize, Type)| {
                let found: Type = self.normalised_within(depth, &self.associated(&wanted, *position), assumed);
                is_open(&found) || unifier.clone().unify(&found, ty)
            };
            is_open(&wanted.arguments[0])
                || !self.proofs_within(depth, &wanted, assumed, unifier).is_empty()
                    && wanted.outputs.iter().all(has_output)
        };
        declared.generics.iter().zip(&arguments).all(|(generic, ty)| is_open(ty) || generic.bound.allows(ty))
            && declared.predicates.iter().all(may_hold)
    }

    /// The type with each associated type replaced by what a bound or an `impl` says that it is.
    pub fn normalised(&self, ty: &Type, assumed: &[Predicate]) -> Type {
        self.normalised_within(MAX_TYPE_DEPTH, ty, assumed)
    }

    fn normalised_within(&self, depth: usize, ty: &Type, assumed: &[Predicate]) -> Type {
        if depth == 0 || !ty.has_associated() {
            return ty.clone();
        }
        let ty: Type = ty.map_children(|child| self.normalised_within(depth, child, assumed));
        let Type::Associated(Associated { of, position, .. }, arguments) = &ty else { return ty };
        if arguments.iter().any(|argument| argument.mentions(&Type::is_excused)) {
            return Type::Error;
        } else if ty.awaits_inference() {
            return ty;
        }
        let output = |proof: Proof| match proof {
            Proof::Assumed(given) | Proof::BuiltIn(given) => given.output(*position).cloned(),
            Proof::Impl(id, arguments) => {
                Some(self.impls[id].gives.as_ref()?.output(*position)?.substituted(&arguments))
            }
        };
        let proofs: Vec<Proof> =
            self.proofs_within(depth - 1, &Predicate::new(*of, arguments.clone()), assumed, &Unifier::default());
        proofs.into_iter().find_map(output).map_or(ty, |found| self.normalised_within(depth - 1, &found, assumed))
    }

    /// Whether the host's types depend on a trait, so that Rust must know of its `impl`s and of bounds on it.
    pub fn matters_on_host(&self, of: Id) -> bool {
        let own = Predicate::new(of, self.traits[of].generics.iter().cloned().map(Type::Generic).collect());
        let matters = |implied: &Predicate| {
            let declared: &Trait = &self.traits[implied.of];
            implied.of.block != super::PRELUDE && (declared.is_host || !declared.types.is_empty())
        };
        of.block != super::PRELUDE && self.implied(&[own]).iter().any(matters)
    }
}
