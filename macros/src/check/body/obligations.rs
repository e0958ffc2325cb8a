//! What a body needs of traits. A need waits until inference has got far enough, and may then take it further.

use proc_macro2::Span;

use super::Body;
use super::inference::Variable;
use crate::ir::{Predicate, Proof, Unifier};
use crate::types::{Scalar, Type};

pub enum Obligation {
    /// Without outputs. With whether its unknowns have met those of its only proof.
    Holds(Predicate, bool),
    /// An associated or a derived type, and what it must turn out to be.
    Equals(Type, Type),
}

fn has_unknown(ty: &Type) -> bool {
    ty.mentions(&|part| matches!(part, Type::Unknown(_)))
}

impl Body<'_, '_> {
    /// A declared type as it is here, with a variable for each part that cannot be told yet.
    pub fn normalised(&mut self, ty: &Type, span: Span) -> Type {
        if !ty.mentions(&Type::is_lazy) {
            return ty.clone();
        }
        let ty: Type = self.resolved(ty).map_children(|child| self.normalised(child, span));
        if !ty.awaits_inference() {
            return self.without_associated(&ty);
        }
        let variable: Type = self.fresh(Variable::Free);
        self.obligations.push((Obligation::Equals(ty, variable.clone()), span));
        variable
    }

    fn without_associated(&mut self, ty: &Type) -> Type {
        if ty.has_associated() {
            self.checker.declare_impls();
        }
        self.checker.program.normalised(ty, &self.assumed)
    }

    pub fn oblige(&mut self, predicate: &Predicate, span: Span) {
        let Predicate { of, arguments, outputs } = predicate.map_types(|ty| self.normalised(ty, span));
        let plain = Predicate::new(of, arguments);
        let outputs: Vec<Obligation> = outputs
            .into_iter()
            .map(|(at, ty)| Obligation::Equals(self.checker.program.associated(&plain, at), ty))
            .collect();
        self.obligations
            .extend(std::iter::once(Obligation::Holds(plain, false)).chain(outputs).map(|each| (each, span)));
    }

    fn open_integers(&self, wanted: &Predicate) -> Vec<usize> {
        let found = std::cell::RefCell::new(Vec::new());
        for ty in &wanted.arguments {
            ty.mentions(&|part| {
                if let (Type::Unknown(id), Some(_)) = (part, self.open_integer(part)) {
                    found.borrow_mut().push(*id);
                }
                false
            });
        }
        found.into_inner()
    }

    /// The ways in which a predicate may hold, by what is known so far.
    pub fn proofs(&mut self, wanted: &Predicate) -> Vec<Proof> {
        self.checker.declare_impls();
        let wanted: Predicate = wanted.map_types(|ty| self.resolved(ty));
        let mut proofs: Vec<Proof> =
            self.checker.program.proofs(&wanted, &self.assumed, &Unifier::with_integers(self.open_integers(&wanted)));
        // As in Rust, a bound hides the `impl`s.
        if proofs.iter().any(|proof| matches!(proof, Proof::Assumed(_)))
            && !matches!(wanted.arguments[0], Type::Unknown(_))
        {
            proofs.retain(|proof| !matches!(proof, Proof::Impl(..)));
        }
        proofs
    }

    fn adopt(&mut self, wanted: &Predicate, proof: &Proof) {
        let given: Vec<Type> = match proof {
            Proof::Assumed(given) | Proof::BuiltIn(given) => given.arguments.clone(),
            Proof::Impl(id, arguments) => {
                let fresh: Vec<Type> = arguments.iter().map(|_| self.fresh(Variable::Free)).collect();
                self.checker.program.impls[*id]
                    .gives
                    .iter()
                    .flat_map(|gives| gives.substituted(&fresh).arguments)
                    .collect()
            }
        };
        wanted.arguments.iter().zip(&given).for_each(|(wanted, given)| _ = self.unify(wanted, given));
    }

    /// What is left of an obligation, and whether anything was learnt.
    fn advance(&mut self, obligation: Obligation, span: Span) -> (Option<Obligation>, bool) {
        let (wanted, is_adopted): (Predicate, bool) = match obligation {
            Obligation::Holds(wanted, is_adopted) => (wanted.map_types(|ty| self.resolved(ty)), is_adopted),
            Obligation::Equals(lazy, expected) => {
                let lazy: Type = self.resolved(&lazy);
                if lazy.awaits_inference() {
                    return (Some(Obligation::Equals(lazy, expected)), false);
                }
                let found: Type = self.without_associated(&lazy);
                // Where no `impl` gives it, that has its own error.
                let found: Type = if found.has_associated() && !found.is_generic() { Type::Error } else { found };
                if !self.unify(&found, &expected) && !self.has_errors() {
                    let problem = format!(
                        "`{}` is `{}`, and here it must be `{}`",
                        self.name(&lazy),
                        self.name(&found),
                        self.name(&expected)
                    );
                    self.checker.diagnostics.at(span, problem);
                }
                return (None, true);
            }
        };
        if !wanted.arguments.iter().any(has_unknown) {
            self.checker.declare_impls();
            self.checker.require(&wanted.map_types(|ty| self.final_type(ty)), &self.assumed, span);
            return (None, false);
        }
        let is_open = |ty: &Type| matches!(ty, Type::Unknown(_));
        // The language's own `impl`s are not listed for a type that is still open.
        let may_be_built_in: bool = wanted.of.block == crate::ir::PRELUDE
            && wanted.arguments.iter().all(|ty| self.is_scalar(ty) || is_open(ty));
        let waits: bool =
            is_open(&wanted.arguments[0]) && (may_be_built_in || self.open_integer(&wanted.arguments[0]).is_none());
        if !is_adopted
            && !waits
            && let [only] = self.proofs(&wanted).as_slice()
        {
            self.adopt(&wanted, only);
            return (Some(Obligation::Holds(wanted, true)), true);
        }
        (Some(Obligation::Holds(wanted, is_adopted)), false)
    }

    pub fn advance_obligations(&mut self) {
        let mut has_learnt: bool = true;
        while std::mem::take(&mut has_learnt) {
            for (obligation, span) in std::mem::take(&mut self.obligations) {
                let (left, learnt) = self.advance(obligation, span);
                self.obligations.extend(left.map(|left| (left, span)));
                has_learnt |= learnt;
            }
        }
    }

    /// Gives each literal that an obligation waits for its default type, or else the first that fits.
    pub fn force_obligations(&mut self) {
        self.advance_obligations();
        let waiting = |body: &Self| {
            body.obligations.iter().find_map(|(obligation, _)| {
                let Obligation::Holds(wanted, _) = obligation else { return None };
                Some((
                    wanted.clone(),
                    Type::Unknown(*body.open_integers(&wanted.map_types(|ty| body.resolved(ty))).first()?),
                ))
            })
        };
        while let Some((wanted, literal)) = waiting(self) {
            let default: Scalar = self.open_integer(&literal).map_or(Scalar::U32, |integer| integer.default_type());
            let with =
                |scalar: Scalar| wanted.map_types(|ty| self.resolved(ty).replaced(&literal, &Type::Scalar(scalar)));
            let tries: Vec<(Scalar, Predicate)> = [default, Scalar::I32]
                .into_iter()
                .chain(Scalar::INTEGERS)
                .map(|scalar| (scalar, with(scalar)))
                .collect();
            let fitting: Option<Scalar> =
                tries.into_iter().find(|(_, tried)| !self.proofs(tried).is_empty()).map(|(scalar, _)| scalar);
            if let (None, Some(first)) = (fitting, self.proofs(&wanted).first()) {
                self.adopt(&wanted, first);
            }
            self.unify(&literal, &Type::Scalar(fitting.unwrap_or(default)));
            self.advance_obligations();
        }
    }

    /// For where the next step depends on a type.
    pub fn insist_on(&mut self, ty: &Type) {
        if !self.obligations.is_empty() {
            self.advance_obligations();
            if matches!(self.resolved(ty).referent(), open @ Type::Unknown(_) if self.open_integer(open).is_none()) {
                self.force_obligations();
            }
        }
    }

    /// Once the whole body is checked. What is still unknown then has the error of a type argument that cannot be told.
    pub fn settle_obligations(&mut self) {
        self.force_obligations();
        for (obligation, span) in std::mem::take(&mut self.obligations) {
            if let Obligation::Holds(wanted, _) = obligation
                && !matches!(self.resolved(&wanted.arguments[0]), Type::Unknown(_))
                && self.proofs(&wanted).is_empty()
                && !self.has_errors()
            {
                let problem: String = self.checker.unmet(&wanted.map_types(|ty| self.resolved(ty)), &self.assumed);
                self.checker.diagnostics.at(span, problem);
            }
        }
    }
}
