//! Robinson's unification, for matching the head of an `impl` with what is wanted of it.

use std::collections::HashMap;

use crate::types::{Derivation, Type};

/// Solutions for `Type::Unknown`s, which are tried out here and leave a body's inference alone.
#[derive(Clone, Default)]
pub struct Unifier {
    solutions: HashMap<usize, Type>,
    /// The unknowns that stand for an integer literal.
    integers: Vec<usize>,
    fresh: usize,
}

impl Unifier {
    pub fn with_integers(integers: Vec<usize>) -> Unifier {
        Unifier { integers, ..Unifier::default() }
    }

    /// They count down, so that none is a body's.
    pub fn fresh(&mut self, count: usize) -> Vec<Type> {
        self.fresh += count;
        (self.fresh - count..self.fresh).map(|number| Type::Unknown(usize::MAX - number)).collect()
    }

    pub fn resolved(&self, ty: &Type) -> Type {
        match ty {
            Type::Unknown(id) => self.solutions.get(id).map_or_else(|| ty.clone(), |solution| self.resolved(solution)),
            _ => ty.map_children(|child| self.resolved(child)),
        }
    }

    pub fn unify_all(&mut self, a: &[Type], b: &[Type]) -> bool {
        a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.unify(a, b))
    }

    pub fn unify(&mut self, a: &Type, b: &Type) -> bool {
        match (self.resolved(a), self.resolved(b)) {
            (a, b) if a == b || a.is_excused() || b.is_excused() => true,
            (Type::Unknown(id), other) | (other, Type::Unknown(id)) if !self.integers.contains(&id) => {
                !other.mentions(&|part| *part == Type::Unknown(id)) && self.solve(id, other)
            }
            (Type::Unknown(id), other) | (other, Type::Unknown(id)) => {
                let is_number: bool = other.integer().is_some() || other.is_uint() || other.is_field();
                (is_number || matches!(other, Type::Unknown(_))) && self.solve(id, other)
            }
            (a, b) => pairs_of(&a, &b).is_some_and(|pairs| pairs.iter().all(|(a, b)| self.unify(a, b))),
        }
    }

    fn solve(&mut self, id: usize, ty: Type) -> bool {
        self.solutions.insert(id, ty);
        true
    }
}

/// What must be equal for two types to be so, where neither is unknown itself. `None` if they cannot be.
pub fn pairs_of(a: &Type, b: &Type) -> Option<Vec<(Type, Type)>> {
    match (a, b) {
        (Type::Derived(Derivation::Width, width), uint @ Type::Uint(descriptor))
        | (uint @ Type::Uint(descriptor), Type::Derived(Derivation::Width, width)) => {
            let bits = Type::Number(descriptor.bits.into());
            (bits.clone().derived(Derivation::Width) == *uint).then(|| vec![((**width).clone(), bits)])
        }
        _ => {
            let [mut left, mut right]: [Vec<Type>; 2] = Default::default();
            let outline = |ty: &Type, inside: &mut Vec<Type>| {
                ty.map_children(|child| {
                    inside.push(child.clone());
                    Type::Never
                })
            };
            (outline(a, &mut left) == outline(b, &mut right)).then(|| left.into_iter().zip(right).collect())
        }
    }
}
