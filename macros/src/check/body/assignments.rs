//! Writes to places: `=`, its compound forms, and whether a place may be written.

use proc_macro2::Span;
use syn::Expr;
use syn::spanned::Spanned;

use super::expressions::start_of;
use super::inference::Variable;
use super::literals::unwrapped;
use super::overloads::trait_for;
use super::places::{Access, Target};
use super::{Body, NO_HINT};
use crate::ir::{Argument, BinaryOp, LocalId, Statement};
use crate::types::Type;

/// The left side of an assignment.
enum Assignee<'e> {
    Ignored,
    /// With the code that finds it.
    Place(Box<Target>, Vec<Statement>, &'e Expr),
    Parts(Vec<Assignee<'e>>),
}

impl Body<'_, '_> {
    pub fn require_mutable(&mut self, target: &Target, written: &Expr) {
        let name: String = target.variable.as_ref().map_or_else(|| "this".to_owned(), |name| format!("`{name}`"));
        let is_value = format!("{name} is a value of its own and not a reference");
        let problem: String = match (&target.access, target.passage) {
            _ if self.target_type(target).is_excused() => return,
            (Access::Mutable, Some(passage)) if !self.loan(passage.id).is_copy => {
                self.loan(passage.id).first_write.get_or_insert(start_of(written));
                return;
            }
            (Access::Mutable, _) if target.has_idle_star => {
                let note = format!(
                    "{is_value}, so this changes nothing else; drop the `*`, or borrow the original with `&mut`"
                );
                return self.warn(start_of(written), &note);
            }
            (Access::Mutable, _) => return,
            // As in `for mut p in &points { p.x = 0; .. }`, which changes a copy.
            (_, Some(passage)) if passage.may_be_copy && !self.loan(passage.id).is_alias => {
                self.loan(passage.id).is_copy = true;
                return;
            }
            (Access::Immutable(_), _) if target.has_idle_star => {
                format!("{is_value}; to change the original, borrow it with `&mut`")
            }
            (Access::Immutable(name), _) => format!("`{name}` cannot be changed; declare it as `mut {name}`"),
            (Access::Shared, _) => {
                format!(
                    "{name} is a `&` reference, which cannot be written through; take it as `&mut`, or change a copy"
                )
            }
            (Access::Constant(name), _) => format!("`{name}` is a constant; change a copy"),
            (Access::Temporary, _) => {
                "this is not a variable, so it cannot be changed; bind it with `let mut` first".to_owned()
            }
            (Access::Barred(reason), _) => (*reason).to_owned(),
        };
        self.error(written, problem);
    }

    /// The place that an assignment writes, and the code that finds it, which the caller puts in order.
    fn assigned_place(&mut self, written: &Expr) -> (Target, Vec<Statement>) {
        let mut found: Option<Target> = None;
        let (code, is_reachable) = self.nested(|body| found = Some(body.target(written, NO_HINT)));
        let target: Target = match found {
            Some(target) if matches!(target.ty, Type::Slice(_)) => {
                self.failed_target(written, "a table cannot be assigned as a whole; assign its elements")
            }
            Some(target) if is_reachable || !self.is_reachable => target,
            _ => self.failed_target(written, "the place of an assignment cannot jump away"),
        };
        (target, code)
    }

    /// Where a plain value goes that is assigned to this target, which may hold a reference.
    fn home_of_value(&mut self, holder: Target, written: &Expr) -> Target {
        let Type::Reference(id, referent) = self.target_type(&holder) else {
            self.require_mutable(&holder, written);
            return holder;
        };
        let can_write: bool = matches!(self.loans[id].access, Access::Mutable);
        let is_starred = matches!(unwrapped(written), Expr::Unary(_));
        let is_variable: bool = matches!(holder.access, Access::Mutable) && holder.passage.is_none();
        if let Type::Slice(_) = referent.referent() {
            self.failed_target(written, "a table cannot be assigned as a whole; assign its elements")
        } else if is_variable && !is_starred && !(can_write && self.loans[id].is_alias) {
            if can_write {
                let note = "this changes a copy; write `*` before it to change what the reference refers to";
                self.warn(start_of(written), note);
            }
            self.loans[id].is_copy = true;
            self.home_of_value(holder, written)
        } else if can_write && !is_starred {
            self.failed_target(written, "this is a reference; write `*` before it to change what it refers to")
        } else {
            self.home_of_value(self.dereferenced(holder, true), written)
        }
    }

    /// With the type that it takes.
    fn assignee<'e>(&mut self, written: &'e Expr) -> (Assignee<'e>, Type) {
        match unwrapped(written) {
            Expr::Infer(_) => (Assignee::Ignored, self.fresh(Variable::Free)),
            // With a `..`, the number of parts says nothing of the value's type.
            Expr::Tuple(syn::ExprTuple { elems, .. }) | Expr::Array(syn::ExprArray { elems, .. })
                if elems.iter().any(|part| matches!(part, Expr::Range(_))) =>
            {
                self.partial_assignee(written)
            }
            Expr::Tuple(tuple) => {
                let (parts, types) = tuple.elems.iter().map(|part| self.assignee(part)).unzip();
                (Assignee::Parts(parts), Type::Tuple(types))
            }
            Expr::Array(array) => {
                let element: Type = self.fresh(Variable::Free);
                let mut parts: Vec<Assignee<'e>> = Vec::new();
                for part in &array.elems {
                    let (assignee, ty) = self.assignee(part);
                    if !self.unify(&ty, &element) {
                        self.mismatch(&element, &ty, part);
                    }
                    parts.push(assignee);
                }
                (Assignee::Parts(parts), element.array(array.elems.len() as u64))
            }
            Expr::Struct(_) | Expr::Call(_) | Expr::Range(_) => self.partial_assignee(written),
            _ => {
                let (target, code) = self.assigned_place(written);
                // A new id, so that a plain value on the right does not make the place a copy unasked.
                let ty: Type = match self.target_type(&target) {
                    Type::Reference(_, referent) => self.reference_type(*referent, Access::Mutable),
                    plain => plain,
                };
                (Assignee::Place(Box::new(target), code, written), ty)
            }
        }
    }

    fn partial_assignee<'e>(&mut self, written: &Expr) -> (Assignee<'e>, Type) {
        self.error(written, "an assignment takes apart only whole tuples and arrays; use a `let` with this pattern");
        (Assignee::Ignored, Type::Error)
    }

    /// As in Rust, the value comes first, and then each place in turn.
    pub fn assignment(&mut self, assignment: &syn::ExprAssign) -> LocalId {
        let (assignee, ty) = self.assignee(&assignment.left);
        let value: LocalId = self.carried_as(&assignment.right, &ty);
        self.store(assignee, value, start_of(&assignment.left));
        self.unit(assignment.eq_token.span)
    }

    fn store(&mut self, assignee: Assignee<'_>, value: LocalId, span: Span) {
        match assignee {
            Assignee::Ignored => {}
            Assignee::Place(target, code, written) => {
                self.append(code);
                let (target, value) = self.home_of(*target, value, written);
                self.write(&target, value, span);
            }
            Assignee::Parts(parts) => {
                for (position, part) in parts.into_iter().enumerate() {
                    let piece: Target = self.part_of(self.innermost(self.target_of(value)), position);
                    let piece: LocalId = self.carry(piece, span);
                    self.store(part, piece, span);
                }
            }
        }
    }

    /// A reference takes the place of a reference. Otherwise the assignment is of plain values.
    fn home_of(&mut self, target: Target, value: LocalId, written: &Expr) -> (Target, LocalId) {
        let (held, span) = (self.target_type(&target), start_of(written));
        let value: LocalId = self.coerced(value, &held, span);
        match (&held, self.ty(value), &target.access) {
            (Type::Reference(..), Type::Reference(..), Access::Immutable(name)) => {
                let advice = format!(
                    "write `*` on both sides to copy a value, or declare it as `mut {name}` to make it refer elsewhere"
                );
                (self.failed_target(written, format!("this is a reference; {advice}")), value)
            }
            (Type::Reference(..), Type::Reference(..) | Type::Never | Type::Error, _) | (Type::Unknown(_), ..) => {
                self.require_mutable(&target, written);
                self.unify(&held, &self.ty(value));
                (target, value)
            }
            _ => (self.home_of_value(target, written), value),
        }
    }

    /// As in Rust, the right side comes first if both are scalars, and otherwise the place does.
    pub fn compound_assignment(&mut self, op: BinaryOp, symbol: &str, binary: &syn::ExprBinary) -> LocalId {
        let ((holder, finding), span) = (self.assigned_place(&binary.left), binary.op.span());
        let mut target: Target = self.home_of_value(holder, &binary.left);
        self.insist_on(&target.ty);
        let ty: Type = self.target_type(&target);
        let hint: Type = self.right_hint(op, symbol, &ty);
        let (mut right, mut is_by_reference): (LocalId, bool) = (0, false);
        let (computing, goes_on) = self.nested(|body| {
            let operand: Target = body.target(&binary.right, &hint);
            is_by_reference = body.is_reference(&operand);
            right = body.read(&body.innermost(operand), start_of(&binary.right));
        });
        if self.is_scalar(&ty) && !is_by_reference {
            self.append(computing);
            self.is_reachable &= goes_on;
            self.append(finding);
        } else {
            self.append(finding);
            target = self.held(target, true, span);
            self.append(computing);
            self.is_reachable &= goes_on;
        }
        let (errors, operands) = (self.checker.diagnostics.count(), [ty.clone(), self.ty(right)]);
        if target.limb.is_none() && self.is_overloaded(&trait_for(symbol), &operands) {
            let arguments: Vec<Argument> = vec![Argument::BorrowedMut(target.place), Argument::Value(right)];
            return self.call_operator(&trait_for(symbol), operands.into(), arguments, span);
        }
        let left: LocalId = self.read(&target, span);
        let result: LocalId = self.arithmetic_operator(op, symbol, binary, left, right);
        let is_sound: bool = self.checker.diagnostics.count() == errors;
        if is_sound && ty.is_uint() && op == BinaryOp::Mul && self.ty(right).is_uint() {
            let advice = "write `a = a.mul_low(b)` or `a = a.mul_mod(b, m)`";
            self.error(binary.op, format!("`*=` takes a `u32`, since a product of two descriptors is wide; {advice}"));
        } else if is_sound {
            self.expect(result, &ty, binary);
            self.write(&target, result, span);
        }
        self.unit(span)
    }
}
