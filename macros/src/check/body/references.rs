//! Makes references, follows them, and infers which of them must stay references.
//!
//! Any operand may be a reference, so one may also meet a plain value, as in `if c { r } else { 0 }`. That is not Rust,
//! and makes it a copy of what it refers to. In Rust, what a reference refers to changes only through it, so one that
//! nothing writes through can be a copy as well, which keeps it in registers. The rest are left to the passes.

use proc_macro2::Span;
use syn::Expr;

use super::expressions::start_of;
use super::places::{Access, Passage, Target};
use super::{Body, NO_HINT};
use crate::ir::{LocalId, Root, Statement, Step, Value, walk_mut};
use crate::limits::MAX_LOCAL_BYTES;
use crate::types::{ReferenceId, Type};

pub const NO_LIMB_REFERENCE: &str = "a limb cannot be borrowed; copy it to a variable, and assign it back";

/// What is known of the references that have one id.
pub struct Loan {
    /// The id that has taken this one's place, or its own.
    merged_into: ReferenceId,
    referent: Type,
    pub access: Access,
    /// The references that it was borrowed through.
    sources: Vec<ReferenceId>,
    /// It is another name for a place: a parameter, or as in `let r = &x`.
    pub is_alias: bool,
    /// It has met a plain value.
    pub is_copy: bool,
    pub first_write: Option<Span>,
    /// The array that it stands for all its life, where it is declared as a table.
    pub array: Option<Type>,
    /// Decided once the whole body is checked.
    pub stays: bool,
}

fn depth(ty: &Type) -> usize {
    if let Type::Reference(_, inner) = ty { 1 + depth(inner) } else { 0 }
}

impl Body<'_, '_> {
    pub fn reference_type(&mut self, referent: Type, access: Access) -> Type {
        let id: ReferenceId = self.loans.len();
        self.loans.push(Loan {
            merged_into: id,
            referent: referent.clone(),
            access,
            sources: Vec::new(),
            is_alias: false,
            is_copy: false,
            first_write: None,
            array: None,
            stays: false,
        });
        Type::Reference(id, Box::new(referent))
    }

    pub fn current_id(&self, mut id: ReferenceId) -> ReferenceId {
        while self.loans[id].merged_into != id {
            id = self.loans[id].merged_into;
        }
        id
    }

    pub fn loan(&mut self, id: ReferenceId) -> &mut Loan {
        let id: ReferenceId = self.current_id(id);
        &mut self.loans[id]
    }

    /// For two resolved types, of which at least one is a reference.
    pub fn unify_references(&mut self, a: &Type, b: &Type) -> bool {
        let (deeper, other): (&Type, &Type) = if depth(a) < depth(b) { (b, a) } else { (a, b) };
        let Type::Reference(id, referent) = deeper else { return false };
        match other {
            Type::Reference(other_id, other_referent) if depth(a) == depth(b) => {
                self.unify(referent, other_referent) && self.merge(*id, *other_id)
            }
            _ => {
                let agrees: bool = self.unify(referent, other);
                self.loan(*id).is_copy |= agrees;
                agrees
            }
        }
    }

    /// The older id stays, so that a variable that is assigned many times keeps its own.
    fn merge(&mut self, a: ReferenceId, b: ReferenceId) -> bool {
        let (a, b) = (self.current_id(a), self.current_id(b));
        if let Ok([kept, merged]) = self.loans.get_disjoint_mut([a.min(b), a.max(b)]) {
            merged.merged_into = kept.merged_into;
            kept.sources.append(&mut merged.sources);
            kept.is_alias |= merged.is_alias;
            kept.first_write = kept.first_write.or(merged.first_write);
            if let Access::Mutable = kept.access {
                kept.access = merged.access.clone();
            }
        }
        true
    }

    /// The hint for what follows a `&`. An open type may be a variable's, which is to be the reference itself.
    pub fn referent_hint(&self, hint: &Type) -> Type {
        match self.resolved(hint) {
            Type::Reference(_, referent) => *referent,
            Type::Unknown(_) => NO_HINT.clone(),
            plain => plain,
        }
    }

    /// What a reference refers to. Any other target stays as it is.
    pub fn dereferenced(&self, holder: Target, is_written_out: bool) -> Target {
        let Type::Reference(id, referent) = self.target_type(&holder) else {
            return Target { has_idle_star: is_written_out && holder.passage.is_none(), ..holder };
        };
        let may_be_copy: bool = !is_written_out && holder.passage.is_none() && matches!(holder.access, Access::Mutable);
        Target {
            place: holder.place.then(Step::Deref(id)),
            ty: self.loans[id].array.clone().unwrap_or(*referent),
            access: self.loans[id].access.clone(),
            passage: Some(Passage { id, may_be_copy }),
            has_idle_star: false,
            ..holder
        }
    }

    pub fn is_reference(&self, target: &Target) -> bool {
        matches!(self.target_type(target), Type::Reference(..))
    }

    /// What is behind any references.
    pub fn innermost(&self, mut target: Target) -> Target {
        while self.is_reference(&target) {
            target = self.dereferenced(target, false);
        }
        target
    }

    /// `&place` or `&mut place`. If the place cannot be written, the error waits for a write.
    pub fn borrow(&mut self, mut target: Target, is_mutable: bool, span: Span) -> LocalId {
        if target.limb.is_some() {
            let copy: LocalId = self.read(&target, span);
            target = Target { access: Access::Barred(NO_LIMB_REFERENCE), ..self.target_of(copy) };
        }
        let holds_shared_reference: bool = matches!(self.target_type(&target), Type::Reference(id, referent)
            if matches!(self.loan(id).access, Access::Shared) && !matches!(referent.referent(), Type::Slice(_)));
        let target: Target = if is_mutable {
            self.lent(target, span)
        } else if holds_shared_reference {
            Target { access: Access::Shared, ..target }
        } else {
            // Nothing behind a `&` changes, so a `&&mut T` can be a `&T`.
            Target { access: Access::Shared, ..self.innermost(target) }
        };
        self.reborrow(target, span)
    }

    /// A temporary can be written by whatever borrows it. As in Rust, a constant gives a new one.
    pub fn lent(&mut self, mut target: Target, span: Span) -> Target {
        if let Access::Constant(name) = &target.access {
            self.warn(
                span,
                &format!(
                    "`{name}` is a constant, so this borrows a new copy of it; to keep a change, bind it with `let mut`"
                ),
            );
            let copy: LocalId = self.read(&target, span);
            target = self.target_of(copy);
        }
        let (Access::Temporary, Root::Local(local)) = (&target.access, target.place.root) else { return target };
        self.mutable_locals.insert(local);
        Target { access: Access::Mutable, ..target }
    }

    /// A new reference, which allows what the target does.
    pub fn reborrow(&mut self, target: Target, span: Span) -> LocalId {
        if self.target_type(&target).is_excused() {
            return self.excused(self.target_type(&target));
        }
        let (id, ty) = (self.loans.len(), self.reference_type(target.ty, target.access));
        let source = target.passage.map(|passage| passage.id).filter(|&source| !self.loan(source).is_copy);
        self.loans[id].sources.extend(source);
        self.define(ty, Value::Borrow(id, target.place), span)
    }

    /// Makes a new reference another name for its place, if that place is not in a copy.
    pub fn make_alias(&mut self, reference: LocalId) {
        if let Type::Reference(id, _) = self.ty(reference) {
            self.loans[id].is_alias =
                self.loans[id].sources.iter().all(|&source| self.loans[self.current_id(source)].is_alias);
        }
    }

    /// The same place, whatever is assigned later to a reference on the way to it.
    pub fn held(&mut self, target: Target, is_written: bool, span: Span) -> Target {
        let references: usize = target.place.steps.iter().filter(|step| matches!(step, Step::Deref(_))).count();
        let is_fixed = matches!(target.place.root, Root::Local(local) if !self.mutable_locals.contains(&local));
        if references == 0 || references == 1 && is_fixed || target.limb.is_some() {
            return target;
        }
        let reference: LocalId = self.reborrow(target, span);
        self.make_alias(reference);
        if let (Type::Reference(id, _), true) = (self.ty(reference), is_written) {
            self.loans[id].first_write = Some(span);
        }
        self.dereferenced(self.target_of(reference), true)
    }

    /// What a place holds, which may be a reference. A table is never held but by one.
    pub fn carry(&mut self, target: Target, span: Span) -> LocalId {
        match self.target_type(&target) {
            Type::Reference(_, referent) => {
                self.reborrow(Target { ty: *referent, ..self.dereferenced(target, true) }, span)
            }
            Type::Slice(_) => self.reborrow(target, span),
            _ => self.read(&target, span),
        }
    }

    /// The value behind any references.
    pub fn plain(&mut self, value: LocalId, span: Span) -> LocalId {
        let Type::Reference(..) = self.ty(value) else { return value };
        self.read(&self.innermost(self.target_of(value)), span)
    }

    /// Rust's coercions: through as many references as the expected type lacks, and from an array to a table.
    pub fn coerced(&mut self, value: LocalId, expected: &Type, span: Span) -> LocalId {
        let (found, expected) = (self.ty(value), self.resolved(expected));
        let is_open: bool = matches!(expected, Type::Unknown(_)) && self.open_integer(&expected).is_none();
        if depth(&found) == 0 || is_open || expected.is_excused() {
            return value;
        }
        let wanted: usize = depth(&expected).max(usize::from(matches!(expected, Type::Slice(_))));
        let table = match (found.referent(), expected.referent()) {
            (Type::Array(element, _), Type::Slice(_)) => Some(Type::Slice(element.clone())),
            _ => None,
        };
        if wanted == 0 {
            return self.plain(value, span);
        } else if depth(&found) <= wanted && table.is_none() {
            return value;
        }
        let target = (wanted..=depth(&found)).fold(self.target_of(value), |holder, _| self.dereferenced(holder, true));
        self.reborrow(Target { ty: table.unwrap_or(target.ty), ..target }, span)
    }

    /// What an expression gives, with references kept where the expected type has them.
    pub fn carried_as(&mut self, expression: &Expr, expected: &Type) -> LocalId {
        let value: LocalId = self.carried(expression, expected);
        let value: LocalId = self.coerced(value, expected, start_of(expression));
        self.expect(value, expected, expression);
        value
    }

    /// Each of these references, and all that they were borrowed through, with the first of them that leads there.
    fn with_sources(&self, seeds: Vec<ReferenceId>) -> Vec<(ReferenceId, ReferenceId)> {
        let mut pending: Vec<(ReferenceId, ReferenceId)> = seeds.into_iter().rev().map(|id| (id, id)).collect();
        let (mut seen, mut found) = (vec![false; self.loans.len()], Vec::new());
        while let Some((id, seed)) = pending.pop() {
            if !std::mem::replace(&mut seen[id], true) {
                found.push((id, seed));
                pending.extend(self.loans[id].sources.iter().map(|&source| (self.current_id(source), seed)));
            }
        }
        found
    }

    /// Decides which references stay, and turns the others into copies.
    pub fn settle_references(&mut self) {
        let current: Vec<ReferenceId> = (0..self.loans.len()).filter(|&id| self.loans[id].merged_into == id).collect();
        let written: Vec<ReferenceId> =
            current.iter().copied().filter(|&id| self.loans[id].first_write.is_some()).collect();
        for (id, writer) in self.with_sources(written) {
            let problem = match (&self.loans[id].access, self.loans[id].is_copy) {
                (_, true) => {
                    "this writes through a reference that is elsewhere given a plain value; write `*` before it there"
                }
                (Access::Mutable, false) => continue,
                _ => "this writes through a reference that is elsewhere given a `&`; write `&mut` there",
            };
            if let Some(span) = self.loans[writer].first_write.filter(|_| !self.has_errors()) {
                self.checker.diagnostics.at(span, problem);
            }
        }
        let must_stay = |&id: &ReferenceId| {
            let (loan, referent) = (&self.loans[id], self.final_type(&self.loans[id].referent));
            let is_large =
                || matches!(referent, Type::Slice(_)) || self.checker.program.layout(&referent).0 > MAX_LOCAL_BYTES;
            !loan.is_copy && (loan.is_alias || loan.first_write.is_some() || referent.has_atomic() || is_large())
        };
        for (id, _) in self.with_sources(current.into_iter().filter(must_stay).collect()) {
            self.loans[id].stays = !self.loans[id].is_copy;
        }
        let mut statements: Vec<Statement> = std::mem::take(&mut self.code.statements);
        let staying = |id: ReferenceId| Some(self.current_id(id)).filter(|&id| self.loans[id].stays);
        walk_mut(&mut statements, &mut |statement| {
            for place in statement.places_mut() {
                let kept =
                    |step: Step| if let Step::Deref(id) = step { staying(id).map(Step::Deref) } else { Some(step) };
                place.steps = std::mem::take(&mut place.steps).into_iter().filter_map(kept).collect();
            }
            if let Statement::Let(_, value) = statement
                && let Value::Borrow(id, place) = value
            {
                *value = staying(*id).map_or_else(|| Value::Read(place.clone()), |id| Value::Borrow(id, place.clone()));
            }
        });
        self.code.statements = statements;
    }
}
