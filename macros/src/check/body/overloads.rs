//! Operators on a user's types, which are calls of a trait's method.

use proc_macro2::Span;

use super::Body;
use crate::ir::{Argument, Id, LocalId, OPERATOR_TRAITS, Predicate, Proof};
use crate::types::{Bound, Type};

/// The trait of a binary operator, or of its `=` form.
pub fn trait_for(symbol: &str) -> String {
    let (plain, suffix): (&str, &str) = symbol.strip_suffix('=').map_or((symbol, ""), |plain| (plain, "Assign"));
    OPERATOR_TRAITS.iter().find(|each| each.0 == plain).map_or_else(String::new, |each| format!("{}{suffix}", each.1))
}

/// Whether only an `impl` or a bound can give it an operator.
pub fn is_users(ty: &Type) -> bool {
    matches!(ty, Type::Struct(..)) && ty.optional_value().is_none() || ty.bound() == Some(Bound::Any)
}

impl Body<'_, '_> {
    pub fn built_in_trait(&self, name: &str) -> Id {
        self.checker.program.built_in_names[name][0].id()
    }

    /// Whether an `impl` or a bound has this operator for these operands, and the language does not.
    pub fn is_overloaded(&mut self, name: &str, operands: &[Type]) -> bool {
        if operands.iter().all(|ty| self.is_scalar(ty)) || operands.iter().any(Type::is_excused) {
            return false;
        }
        let proofs: Vec<Proof> = self.proofs(&Predicate::new(self.built_in_trait(name), operands.to_vec()));
        !proofs.is_empty() && !proofs.iter().any(|proof| matches!(proof, Proof::BuiltIn(_)))
    }

    /// The type of the right operand, if the left one takes just one.
    pub fn only_operand(&mut self, name: &str, left: &Type) -> Option<Type> {
        let wanted: Predicate = self.open_predicate(self.built_in_trait(name), left);
        let found: Type = match self.proofs(&wanted).as_slice() {
            [Proof::Assumed(given)] => given.arguments[1].clone(),
            [Proof::Impl(id, arguments)] => {
                self.checker.program.impls[*id].gives.as_ref()?.arguments[1].substituted(arguments)
            }
            _ => return None,
        };
        Some(found).filter(|ty| !ty.mentions(&|part| matches!(part, Type::Unknown(_))))
    }

    /// `types` are the trait's arguments.
    pub fn call_operator(&mut self, name: &str, types: Vec<Type>, arguments: Vec<Argument>, span: Span) -> LocalId {
        let (of, errors) = (self.built_in_trait(name), self.checker.diagnostics.count());
        let member: Id = self.checker.program.traits[of].members[0];
        self.oblige(&Predicate::new(of, types.clone()), span);
        let result: Type = self.normalised(&self.checker.program.functions[member].result.substituted(&types), span);
        self.advance_obligations();
        self.insist_on(&result);
        if self.checker.diagnostics.count() > errors {
            return self.excused(Type::Error);
        }
        self.define_call(member, types, arguments, result, span)
    }
}
