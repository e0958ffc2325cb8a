//! Checks that each `impl` has what its trait asks for, and that no two give one type the same trait.

use syn::Ident;

use super::Checker;
use crate::diagnostics::suggestion;
use crate::ir::{Function, Id, Impl, Predicate, Proof, Reference, Role, Unifier};
use crate::limits::MAX_TYPE_DEPTH;
use crate::types::{Generic, Type};

impl Checker<'_> {
    pub fn check_impls(&mut self) {
        for (index, item) in self.items.impls.iter().enumerate() {
            let (id, errors) = (self.own(index), self.diagnostics.count());
            let (Some(gives), Some(path)) = (self.program.impls[id].gives.clone(), &item.of) else { continue };
            let assumed: Vec<Predicate> = self.program.implied(&self.program.impls[id].predicates);
            self.refuse_repeats(
                self.items.functions[item.functions.clone()].iter().map(|function| &function.signature.ident),
            );
            for member in self.program.impls[id].members.clone() {
                self.check_member(member, &gives);
            }
            let missing: Vec<String> = self.missing_members(id, &gives);
            if !missing.is_empty() {
                self.error(
                    path,
                    format!("this `impl` of `{}` also needs {}", self.trait_name(&gives), missing.join(", ")),
                );
            } else if let Some(rival) = self.rival(id, &gives, &assumed) {
                self.error(path, format!("{rival} `{}` for a type that this one covers too", self.trait_name(&gives)));
            } else {
                for wanted in self.program.traits[gives.of].predicates.clone() {
                    self.require(&wanted.substituted(&gives.arguments), &assumed, self.program.impls[id].span);
                }
            }
            self.program.impls[id].is_sound &= self.diagnostics.count() == errors;
        }
    }

    /// The member of a trait or an `impl` that has this name.
    pub fn member_named(&self, members: &[Id], name: &Ident) -> Option<Id> {
        let has_name = |member: &Id| match self.program.functions.get(*member) {
            Some(function) => function.header.name == *name,
            None => member.block == self.program.block && self.items.functions[member.index].signature.ident == *name,
        };
        members.iter().copied().find(has_name)
    }

    fn missing_members(&mut self, id: Id, gives: &Predicate) -> Vec<String> {
        let (declared, members) = (&self.program.traits[gives.of], &self.program.impls[id].members);
        let types: Vec<usize> =
            (0..declared.types.len()).filter(|&position| gives.output(position).is_none()).collect();
        let functions = declared.members.iter().map(|&member| &self.program.functions[member]);
        let functions = functions
            .filter(|function| !function.has_body && self.member_named(members, &function.header.name).is_none());
        let spelt = |function: &Function| {
            format!("`{} {}`", if function.role == Role::Constant { "const" } else { "fn" }, function.header.name)
        };
        let missing: Vec<String> = types
            .iter()
            .map(|&position| format!("`type {}`", declared.types[position].header.name))
            .chain(functions.map(spelt))
            .collect();
        let stand_ins = types.into_iter().map(|position| (position, Type::Error));
        self.program.impls[id]
            .gives
            .as_mut()
            .into_iter()
            .zip([stand_ins])
            .for_each(|(gives, more)| gives.outputs.extend(more));
        missing
    }

    /// The start of a sentence on what else gives the trait to some type of this `impl`.
    fn rival(&self, id: Id, gives: &Predicate, assumed: &[Predicate]) -> Option<&'static str> {
        let own: &Impl = &self.program.impls[id];
        let overlaps = |(other_id, other): (Id, &Impl)| {
            let is_earlier: bool = other_id.block != id.block || other_id < id;
            let Some(theirs) = other.gives.as_ref().filter(|theirs| theirs.of == gives.of && is_earlier) else {
                return false;
            };
            let mut unifier = Unifier::default();
            let (mine, others) = (unifier.fresh(own.generics.len()), unifier.fresh(other.generics.len()));
            unifier.unify_all(&gives.substituted(&mine).arguments, &theirs.substituted(&others).arguments)
                && self.program.may_apply(MAX_TYPE_DEPTH, own, &mine, &[], &unifier)
                && self.program.may_apply(MAX_TYPE_DEPTH, other, &others, &[], &unifier)
        };
        let mut unifier = Unifier::default();
        let open: Predicate =
            if own.ty.is_generic() { gives.clone() } else { gives.substituted(&unifier.fresh(own.generics.len())) };
        if self.program.proofs(&open, assumed, &unifier).iter().any(|proof| matches!(proof, Proof::BuiltIn(_))) {
            return Some("the language already has");
        }
        self.program.impls.iter().any(overlaps).then_some("another `impl` already gives")
    }

    fn check_member(&mut self, member: Id, gives: &Predicate) {
        let (given, declared) = (self.program.functions[member].clone(), &self.program.traits[gives.of]);
        let name: &Ident = &given.header.name;
        let Some(asked) = self.member_named(&declared.members, name).map(|asked| self.program.functions[asked].clone())
        else {
            let known = declared.members.iter().map(|&each| self.program.functions[each].header.name.to_string());
            let nearest: String = suggestion(&name.to_string(), known);
            let advice: &str = if nearest.is_empty() { "; move it to an `impl` of the type's own" } else { &nearest };
            self.error(name, format!("`{}` has no `{name}`{advice}", declared.header.name));
            return;
        };
        let (own, theirs) =
            (&given.generics[self.program.outer_generics(given.home)..], &asked.generics[gives.arguments.len()..]);
        let arguments: Vec<Type> = [gives.arguments.clone(), Generic::types(own)].concat();
        let mut bounds: Vec<Predicate> = self.scope_of(given.home).predicates;
        let outer_bounds: usize = bounds.len();
        bounds.extend(asked.predicates.iter().skip(1).map(|predicate| predicate.substituted(&arguments)));
        let assumed: Vec<Predicate> = self.program.implied(&bounds);
        let form = |function: &Function, arguments: Option<&[Type]>| {
            let ty = |ty: &Type| {
                self.program.normalised(&arguments.map_or(ty.clone(), |given| ty.substituted(given)), &assumed)
            };
            let parameters: Vec<(Reference, Type)> =
                function.parameters.iter().map(|each| (each.reference, ty(&each.ty))).collect();
            (function.role == Role::Constant, function.has_receiver, parameters, ty(&function.result))
        };
        let (found, wanted) = (form(&given, None), form(&asked, Some(&arguments)));
        let is_undecided = |(_, _, parameters, result): &(bool, bool, Vec<(Reference, Type)>, Type)| {
            let is_missing = |ty: &Type| {
                ty.is_excused()
                    || matches!(ty, Type::Associated(which, _) if which.of == gives.of && gives.output(which.position).is_none())
            };
            parameters.iter().map(|each| &each.1).chain([result]).any(|ty| ty.mentions(&is_missing))
        };
        if !own.iter().map(|generic| generic.bound).eq(theirs.iter().map(|generic| generic.bound)) {
            self.error(name, format!("`{name}` needs the same generic parameters as in `{}`", self.trait_name(gives)));
        } else if found != wanted && !is_undecided(&found) && !is_undecided(&wanted) {
            let spelt: String = self.spelt_member(name, &wanted);
            self.error(name, format!("`{}` asks for `{spelt}`", self.trait_name(gives)));
        } else {
            for extra in &given.predicates[outer_bounds..] {
                self.require(extra, &assumed, name.span());
            }
        }
    }

    fn spelt_member(
        &self,
        name: &Ident,
        (is_constant, has_receiver, parameters, result): &(bool, bool, Vec<(Reference, Type)>, Type),
    ) -> String {
        let parameter = |(position, (reference, ty)): (usize, &(Reference, Type))| {
            let borrow: &str = match reference {
                Reference::None => "",
                Reference::Shared => "&",
                Reference::Mutable => "&mut ",
            };
            if *has_receiver && position == 0 {
                format!("{borrow}self")
            } else {
                format!("_: {borrow}{}", self.name(ty))
            }
        };
        let list: String = Vec::from_iter(parameters.iter().enumerate().map(parameter)).join(", ");
        match (is_constant, *result == Type::UNIT) {
            (true, _) => format!("const {name}: {}", self.name(result)),
            (false, true) => format!("fn {name}({list})"),
            (false, false) => format!("fn {name}({list}) -> {}", self.name(result)),
        }
    }
}
