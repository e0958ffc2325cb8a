//! Infers the types of literals, and of values such as `Err(..)` that do not name theirs.

use num_bigint::BigInt;
use quote::ToTokens;

use super::Body;
use crate::ir::{Code, Constraint, LocalId, pairs_of};
use crate::limits::MAX_TUPLE_LEN;
use crate::types::{Scalar, Type};

/// What is known of an integer whose type is not.
#[derive(Clone)]
pub struct Integer {
    pub lowest: BigInt,
    pub highest: BigInt,
    /// It was an operand of scalar arithmetic, so it can no longer be a descriptor or a field.
    pub is_scalar: bool,
}

impl Integer {
    pub fn fits(&self, scalar: Scalar) -> bool {
        scalar.holds(&self.lowest) && scalar.holds(&self.highest)
    }

    pub fn default_type(&self) -> Scalar {
        let last_resort = if self.lowest < BigInt::ZERO { Scalar::I64 } else { Scalar::U64 };
        [Scalar::U32, Scalar::U64, Scalar::I32].into_iter().find(|&scalar| self.fits(scalar)).unwrap_or(last_resort)
    }
}

#[derive(Clone)]
pub enum Variable {
    Free,
    Integer(Integer),
    Solved(Type),
}

impl Body<'_, '_> {
    pub fn fresh(&mut self, variable: Variable) -> Type {
        self.variables.push(variable);
        Type::Unknown(self.variables.len() - 1)
    }

    /// The type, with everything filled in that is known so far.
    pub fn resolved(&self, ty: &Type) -> Type {
        match ty {
            Type::Unknown(id) => match &self.variables[*id] {
                Variable::Solved(solution) => self.resolved(solution),
                _ => ty.clone(),
            },
            Type::Reference(id, referent) => match self.current_id(*id) {
                id if self.loans[id].is_copy => self.resolved(referent),
                id => Type::Reference(id, Box::new(self.resolved(referent))),
            },
            _ => ty.map_children(|child| self.resolved(child)),
        }
    }

    pub fn ty(&self, local: LocalId) -> Type {
        self.resolved(&self.code.locals[local].ty)
    }

    pub fn open_integer(&self, ty: &Type) -> Option<Integer> {
        let Type::Unknown(id) = self.resolved(ty) else { return None };
        if let Variable::Integer(integer) = &self.variables[id] { Some(integer.clone()) } else { None }
    }

    /// Whether the type is an integer scalar. One that is still open is now sure to become one.
    pub fn make_scalar(&mut self, ty: &Type) -> bool {
        let integer = Integer { lowest: BigInt::ZERO, highest: BigInt::ZERO, is_scalar: true };
        let any_scalar = self.fresh(Variable::Integer(integer));
        self.unify(ty, &any_scalar)
    }

    pub fn name(&self, ty: &Type) -> String {
        self.checker.name(&self.defaulted(ty))
    }

    /// Without the references that are not known to stay.
    fn defaulted(&self, ty: &Type) -> Type {
        self.completed(&self.resolved(ty), None)
    }

    /// Of a resolved type, with `unknown` for what nothing has fixed.
    fn completed(&self, ty: &Type, unknown: Option<&Type>) -> Type {
        match ty {
            Type::Unknown(_) | Type::Never => self
                .open_integer(ty)
                .map_or_else(|| unknown.unwrap_or(ty).clone(), |integer| Type::Scalar(integer.default_type())),
            Type::Reference(id, referent) if !self.loans[*id].stays => self.completed(referent, unknown),
            _ => ty.map_children(|child| self.completed(child, unknown)),
        }
    }

    pub fn unify(&mut self, a: &Type, b: &Type) -> bool {
        let is_free = |ty: &Type| matches!(ty, Type::Unknown(id) if matches!(self.variables[*id], Variable::Free));
        match (self.resolved(a), self.resolved(b)) {
            (a, b) if a == b || a == Type::Never || b == Type::Never => true,
            (reference @ Type::Reference(..), other) | (other, reference @ Type::Reference(..))
                if !is_free(&other) && other != Type::Error =>
            {
                self.unify_references(&reference, &other)
            }
            // The older variable stays, so that no chain of them grows with the function.
            (Type::Unknown(a), Type::Unknown(b)) => self.solve(a.max(b), Type::Unknown(a.min(b))),
            (Type::Unknown(id), other) | (other, Type::Unknown(id)) => self.solve(id, other),
            (Type::Error, _) | (_, Type::Error) => true,
            (a, b) => pairs_of(&a, &b).is_some_and(|pairs| pairs.iter().all(|(a, b)| self.unify(a, b))),
        }
    }

    fn solve(&mut self, id: usize, ty: Type) -> bool {
        let allowed = match (self.variables[id].clone(), &ty) {
            // An error says nothing about a literal, which may yet get its type elsewhere.
            (Variable::Integer(_), Type::Error) => return true,
            (Variable::Integer(own), Type::Unknown(other)) => {
                let theirs = self.open_integer(&ty).unwrap_or_else(|| own.clone());
                let (lowest, highest) = (own.lowest.min(theirs.lowest), own.highest.max(theirs.highest));
                self.variables[*other] =
                    Variable::Integer(Integer { lowest, highest, is_scalar: own.is_scalar || theirs.is_scalar });
                true
            }
            (Variable::Integer(own), _) => ty.integer().is_some() || !own.is_scalar && (ty.is_uint() || ty.is_field()),
            _ => !ty.mentions(&|part| *part == Type::Unknown(id)),
        };
        if allowed {
            self.variables[id] = Variable::Solved(ty);
        }
        allowed
    }

    pub fn expect(&mut self, value: LocalId, expected: &Type, written: impl ToTokens) {
        let found: Type = self.ty(value);
        if !self.unify(&found, expected) {
            self.mismatch(expected, &found, written);
        }
    }

    pub fn mismatch(&mut self, expected: &Type, found: &Type, written: impl ToTokens) -> LocalId {
        let advice = self.checker.conversion_advice(&self.defaulted(expected), &self.defaulted(found));
        self.error(written, format!("expected `{}`, found `{}`{advice}", self.name(expected), self.name(found)))
    }

    /// Gives every local its final type and runs the checks that waited. Returns the constraints that are still open.
    pub fn settle_types(&mut self) -> Vec<Constraint> {
        self.advance_obligations();
        self.settle_signs();
        self.settle_obligations();
        self.settle_ranges();
        self.check_literals();
        self.settle_references();
        for (generic, argument, at) in std::mem::take(&mut self.bounds) {
            let argument = self.defaulted(&argument);
            if !matches!(argument, Type::Unknown(_)) {
                self.checker.bounded(&generic, argument, at);
            } else if !self.has_errors() {
                let advice: String = match generic.name.to_string().as_str() {
                    _ if at == "into" => "write `Type::from(..)`".to_owned(),
                    "Self" => format!("write `<Type as Trait>::{at}`"),
                    _ if at == "try_into" => "bind the array with a `let` that has its type".to_owned(),
                    _ => format!("name it, as in `{at}::<..>`"),
                };
                self.error(&at, format!("cannot tell what `{}` is here; {advice}", generic.name));
            }
        }
        let mut open = Vec::new();
        for constraint in std::mem::take(&mut self.constraints) {
            let rule = constraint.rule.map_types(|ty| self.final_type(ty));
            self.checker.settle(Constraint { rule, ..constraint }, &mut open);
        }
        let mut code: Code = std::mem::take(&mut self.code);
        code.map_types(|ty| self.final_type(ty));
        for local in &code.locals {
            let unstorable = |part: &Type| matches!(part, Type::Result(value) if value.mentions(&|inner| *inner == Type::ArithError));
            let too_long = |part: &Type| matches!(part, Type::Tuple(parts) if parts.len() > MAX_TUPLE_LEN);
            if local.ty.mentions(&unstorable) && !self.has_errors() {
                self.checker.diagnostics.at(local.span, "an `ArithError` belongs in `Err`, not in `Ok`");
            } else if local.ty.mentions(&too_long) && !self.has_errors() {
                self.checker
                    .diagnostics
                    .at(local.span, format!("a tuple has at most {MAX_TUPLE_LEN} parts; use a struct or an array"));
            }
        }
        self.code = code;
        open
    }

    pub fn has_errors(&self) -> bool {
        self.checker.diagnostics.count() > self.errors_before
    }

    /// A type that nothing has fixed holds no value that is ever read, so `()` serves.
    pub fn final_type(&self, ty: &Type) -> Type {
        self.completed(&self.resolved(ty), Some(&if self.has_errors() { Type::Error } else { Type::UNIT }))
    }
}
