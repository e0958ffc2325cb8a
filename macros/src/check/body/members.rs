//! Finds the method or the constant that a name means for a type, as Rust does.

use limbfuse_core::operations::Form;
use syn::Ident;

use super::Body;
use super::inference::Variable;
use super::methods::is_built_in_method;
use crate::ir::{Id, Item, PRELUDE, Predicate, Proof, Reference, rows_for};
use crate::types::Type;

/// What a path or a method call says of where its last name belongs.
#[derive(Clone)]
pub struct Owner {
    pub ty: Type,
    /// In `<T as Trait>::name` and `Trait::name`.
    pub qualifier: Option<Predicate>,
}

struct Candidate {
    item: Item,
    /// `None` for one of the type's own.
    of: Option<Id>,
}

impl Owner {
    pub fn of(ty: Type) -> Owner {
        Owner { ty, qualifier: None }
    }
}

impl Body<'_, '_> {
    /// `ty: Trait<..>`, with the other arguments left open.
    pub fn open_predicate(&mut self, of: Id, ty: &Type) -> Predicate {
        let others = (1..self.checker.program.traits[of].generics.len()).map(|_| self.fresh(Variable::Free));
        Predicate::new(of, std::iter::once(ty.clone()).chain(others).collect())
    }

    fn is_built_in(&self, ty: &Type, name: &Ident) -> bool {
        let text: String = name.to_string();
        let is_constant: bool =
            (self.is_scalar(ty) || ty.is_uint()) && ["MIN", "MAX", "BITS", "BYTES", "from"].contains(&text.as_str());
        is_constant
            || !rows_for(ty, &text, |form| form != Form::Operator).is_empty()
            || is_built_in_method(&self.final_type(ty), &text)
    }

    /// How soon Rust tries a method on a receiver that is held in this way.
    fn rank(&self, item: Item, held: Option<Reference>) -> usize {
        let (Item::Function(id), Some(held)) = (item, held) else { return 0 };
        let function = &self.checker.program.functions[id];
        let taken: Option<Reference> =
            function.parameters.first().filter(|_| function.has_receiver).map(|first| first.reference);
        let order: [Reference; 4] = [held, Reference::None, Reference::Shared, Reference::Mutable];
        order.into_iter().position(|each| Some(each) == taken).unwrap_or(order.len())
    }

    /// A member that a block declares. `None` leaves the name to the language, and `Some(None)` follows an error.
    /// `held` says how a method call holds its receiver.
    pub fn declared_member(
        &mut self,
        Owner { ty, qualifier }: &Owner,
        name: &Ident,
        held: Option<Reference>,
    ) -> Option<Option<Item>> {
        if let Some(qualifier) = qualifier {
            let found = self.checker.trait_members(name).into_iter().find(|(of, _)| *of == qualifier.of);
            if found.is_none() {
                self.error(
                    name,
                    format!("`{}` has no `{name}`", self.checker.program.traits[qualifier.of].header.name),
                );
            }
            return Some(found.map(|(_, member)| Item::Function(member)));
        }
        if self.scope.template.is_some() && self.is_built_in(ty, name) || ty.is_excused() {
            return None;
        }
        let own: Option<Item> = match self.checker.inherent_member(ty, name) {
            Some(None) => return Some(None),
            found => found.flatten(),
        };
        let (mut candidates, mut unseen): (Vec<Candidate>, Option<Id>) = Default::default();
        for (of, member) in self.checker.trait_members(name) {
            let wanted: Predicate = self.open_predicate(of, ty);
            let proofs: Vec<Proof> = self.proofs(&wanted);
            let is_assumed: bool = proofs.iter().any(|proof| matches!(proof, Proof::Assumed(_)));
            // An `impl From` adds to what the language's `from` takes.
            let adds: bool = of.block == PRELUDE && proofs.iter().any(|proof| matches!(proof, Proof::Impl(..)));
            if proofs.is_empty() || self.is_built_in(ty, name) && !is_assumed && !adds {
            } else if is_assumed || self.checker.is_in_scope(of) {
                candidates.push(Candidate { item: Item::Function(member), of: Some(of) });
            } else {
                unseen = Some(of);
            }
        }
        let privacy = own.and_then(|item| self.checker.program.header(item)).map(|header| header.privacy);
        if let Some((item, privacy)) =
            own.zip(privacy).filter(|(_, privacy)| candidates.is_empty() || self.checker.is_visible(*privacy))
        {
            self.checker.require_visible(privacy, name);
            candidates.push(Candidate { item, of: None });
        }
        let order = |body: &Self, candidate: &Candidate| {
            (
                body.rank(candidate.item, held),
                candidate.of.is_some(),
                candidate.of.is_some_and(|of| of.block == PRELUDE),
            )
        };
        candidates.sort_by_key(|candidate| order(self, candidate));
        let name_of = |body: &Self, of: Option<Id>| {
            of.map(|of| body.checker.program.traits[of].header.name.to_string()).unwrap_or_default()
        };
        let problem: String = match candidates.as_slice() {
            [first, second, ..] if order(self, first) == order(self, second) => {
                let (first, second, own) = (name_of(self, first.of), name_of(self, second.of), self.name(ty));
                format!("both `{first}` and `{second}` give `{own}` a `{name}`; write `<{own} as {first}>::{name}`")
            }
            [first, ..] => return Some(Some(first.item)),
            [] => format!("`{name}` belongs to the trait `{}`; `use` that in this block", name_of(self, Some(unseen?))),
        };
        self.error(name, problem);
        Some(None)
    }
}
