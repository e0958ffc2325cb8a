//! What a `for` loop walks: a range, an array or a table, and the adapters after it.

use limbfuse_core::error::ArithError;
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Expr, RangeLimits};

use super::expressions::start_of;
use super::literals::unwrapped;
use super::places::{Access, Target};
use super::{Body, NO_HINT};
use crate::ir::{BinaryOp, LocalId, Step, UnaryOp, Value};
use crate::types::Type;

/// Integers from `first` to `last` inclusive, so that no bound can overflow.
pub struct Walk {
    pub has_any: LocalId,
    pub first: LocalId,
    pub last: LocalId,
    /// A `usize` that is not 0, or `None` for 1.
    pub stride: Option<LocalId>,
    pub descends: bool,
    /// What the integers index.
    elements: Option<Elements>,
    /// Each `enumerate`, and each `zip` with its other walk, innermost first.
    pairings: Vec<(Counter, Option<Walk>)>,
}

/// What a loop gives in one round.
pub enum Item {
    Single(LocalId),
    Pair(Box<[Item; 2]>),
}

/// The walk as an adapter found it.
#[derive(Clone, Copy)]
struct Counter {
    first: LocalId,
    stride: Option<LocalId>,
    descends: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Taking {
    Values,
    Shared,
    /// Through a reference that the loop is given, which may allow writes.
    Reborrowed,
    /// By a `&mut` or an `iter_mut` of the loop's own.
    Mutable,
}

struct Elements {
    whole: Target,
    taking: Taking,
    /// How many times `copied` or `cloned` follows.
    copies: usize,
}

impl Walk {
    fn as_counter(&self) -> Counter {
        Counter { first: self.first, stride: self.stride, descends: self.descends }
    }
}

impl Body<'_, '_> {
    fn arithmetic(&mut self, op: BinaryOp, a: LocalId, b: LocalId, span: Span) -> LocalId {
        self.define(self.ty(a), Value::Binary(op, a, b), span)
    }

    /// How many steps lead from the counter's first integer to this one. A `usize` holds that for a signed type too.
    fn steps_to(&mut self, Counter { first, stride, descends }: Counter, end: LocalId, span: Span) -> LocalId {
        self.counted_ranges.push((first, span));
        let (first, end) = (self.cast(first, Type::USIZE, span), self.cast(end, Type::USIZE, span));
        let (high, low) = if descends { (first, end) } else { (end, first) };
        let distance: LocalId = self.arithmetic(BinaryOp::Sub, high, low, span);
        stride.map_or(distance, |stride| self.arithmetic(BinaryOp::Div, distance, stride, span))
    }

    /// The integer that is this many steps on.
    fn after_steps(&mut self, Counter { first, stride, descends }: Counter, steps: LocalId, span: Span) -> LocalId {
        let distance: LocalId = stride.map_or(steps, |stride| self.arithmetic(BinaryOp::Mul, steps, stride, span));
        let distance: LocalId = self.cast(distance, self.ty(first), span);
        self.arithmetic(if descends { BinaryOp::Sub } else { BinaryOp::Add }, first, distance, span)
    }

    pub fn settle_ranges(&mut self) {
        for (first, span) in std::mem::take(&mut self.counted_ranges) {
            if self.ty(first).integer().is_some_and(|scalar| scalar.bits() > usize::BITS) && !self.has_errors() {
                self.checker
                    .diagnostics
                    .at(span, "a range of `u128` takes only `rev`; count with a variable of your own");
            }
        }
    }

    pub fn item_at(&mut self, walk: &Walk, current: LocalId, span: Span) -> Item {
        let counts: Vec<LocalId> =
            walk.pairings.iter().map(|(counter, _)| self.steps_to(*counter, current, span)).collect();
        let mut item =
            Item::Single(walk.elements.as_ref().map_or(current, |elements| self.item(elements, current, span)));
        for ((_, other), count) in walk.pairings.iter().zip(counts) {
            item = Item::Pair(Box::new(match other {
                None => [Item::Single(count), item],
                Some(other) => {
                    let theirs: LocalId = self.after_steps(other.as_counter(), count, span);
                    [item, self.item_at(other, theirs, span)]
                }
            }));
        }
        item
    }

    /// The walk, if `has_any` holds too, with at most this many steps after its first integer.
    fn shortened(&mut self, walk: Walk, has_any: LocalId, most_steps: LocalId, span: Span) -> Walk {
        let steps: LocalId = self.steps_to(walk.as_counter(), walk.last, span);
        let steps: LocalId = self.arithmetic(BinaryOp::Min, steps, most_steps, span);
        let last: LocalId = self.after_steps(walk.as_counter(), steps, span);
        Walk { has_any: self.arithmetic(BinaryOp::And, walk.has_any, has_any, span), last, ..walk }
    }

    fn zipped(&mut self, walk: Walk, other: Walk, span: Span) -> Walk {
        let steps: LocalId = self.steps_to(other.as_counter(), other.last, span);
        let mut walk: Walk = self.shortened(walk, other.has_any, steps, span);
        walk.pairings.push((walk.as_counter(), Some(other)));
        walk
    }

    fn taken(&mut self, walk: Walk, count: LocalId, span: Span) -> Walk {
        let (zero, one) = (self.number(Type::USIZE, 0, span), self.number(Type::USIZE, 1, span));
        let has_any: LocalId = self.define(Type::BOOL, Value::Binary(BinaryOp::Less, zero, count), span);
        let steps: LocalId = self.arithmetic(BinaryOp::Sub, count, one, span);
        self.shortened(walk, has_any, steps, span)
    }

    fn skipped(&mut self, walk: Walk, count: LocalId, span: Span) -> Walk {
        let steps: LocalId = self.steps_to(walk.as_counter(), walk.last, span);
        let is_spent: LocalId = self.define(Type::BOOL, Value::Binary(BinaryOp::Less, steps, count), span);
        let has_more: LocalId = self.define(Type::BOOL, Value::Unary(UnaryOp::Not, is_spent), span);
        let first: LocalId = self.after_steps(walk.as_counter(), count, span);
        Walk { has_any: self.arithmetic(BinaryOp::And, walk.has_any, has_more, span), first, ..walk }
    }

    /// A new local with what the loop gives for this index.
    fn item(&mut self, Elements { whole, taking, copies }: &Elements, index: LocalId, span: Span) -> LocalId {
        let ty: Type = self.target_type(whole).children()[0].clone();
        let element = Target { place: whole.place.clone().then(Step::Index(index)), ty, ..whole.clone() };
        let item: LocalId = match taking {
            Taking::Values => self.carry(element, span),
            _ => self.borrow(element, *taking != Taking::Shared, span),
        };
        if *taking == Taking::Mutable {
            self.make_alias(item);
        }
        (0..*copies).fold(item, |item, _| self.carry(self.dereferenced(self.target_of(item), true), span))
    }

    /// `None` after an error.
    pub fn walk(&mut self, written: &Expr) -> Option<Walk> {
        let call = match unwrapped(written) {
            Expr::Range(range) => return self.range_walk(range),
            Expr::MethodCall(call) => call,
            Expr::Reference(borrow) if borrow.mutability.is_some() => {
                return self.element_walk(&borrow.expr, Taking::Mutable);
            }
            Expr::Reference(borrow) => return self.element_walk(&borrow.expr, Taking::Shared),
            other => return self.element_walk(other, Taking::Values),
        };
        let (span, method) = (call.method.span(), call.method.to_string());
        match (method.as_str(), call.args.len()) {
            (
                "iter" | "iter_mut" | "into_iter" | "copied" | "cloned" | "rev" | "step_by" | "enumerate" | "zip"
                | "skip" | "take",
                _,
            ) if call.turbofish.is_some() => {
                self.error(&call.turbofish, format!("`{method}` takes no type arguments"));
                None
            }
            ("iter", 0) => self.element_walk(&call.receiver, Taking::Shared),
            ("iter_mut", 0) => self.element_walk(&call.receiver, Taking::Mutable),
            ("into_iter", 0) => self.walk(&call.receiver),
            ("copied" | "cloned", 0) => {
                let mut walk: Walk = self.walk(&call.receiver)?;
                walk.elements.iter_mut().for_each(|elements| elements.copies += 1);
                Some(walk)
            }
            ("rev", 0) => self.walk(&call.receiver).map(|walk| Walk {
                first: walk.last,
                last: walk.first,
                descends: !walk.descends,
                ..walk
            }),
            ("step_by", 1) => {
                let walk = self.walk(&call.receiver)?;
                Some(self.stepped(walk, &call.args[0], span))
            }
            ("enumerate", 0) => {
                let mut walk: Walk = self.walk(&call.receiver)?;
                walk.pairings.push((walk.as_counter(), None));
                Some(walk)
            }
            ("zip", 1) => {
                let (walk, other) = (self.walk(&call.receiver)?, self.walk(&call.args[0])?);
                Some(self.zipped(walk, other, span))
            }
            ("skip" | "take", 1) => {
                let (walk, count) = (self.walk(&call.receiver)?, self.typed(&call.args[0], &Type::USIZE));
                Some(if method == "skip" { self.skipped(walk, count, span) } else { self.taken(walk, count, span) })
            }
            ("map" | "filter" | "chain" | "chunks" | "chunks_exact" | "windows", _) => {
                self.error(&call.method, format!("kernels have no `{method}`; a `for` loop takes `rev`, `step_by`, `skip`, `take`, `enumerate` and `zip`, or loop over indices"));
                None
            }
            _ => self.element_walk(written, Taking::Values),
        }
    }

    fn stepped(&mut self, walk: Walk, step: &Expr, span: Span) -> Walk {
        let (step, zero) = (self.typed(step, &Type::USIZE), self.number(Type::USIZE, 0, span));
        let advances = self.define(Type::BOOL, Value::Binary(BinaryOp::Less, zero, step), span);
        self.guard(advances, ArithError::DivideByZero, "step_by", span);
        let steps: LocalId = self.steps_to(walk.as_counter(), walk.last, span);
        let (mut excess, mut stride) = (self.arithmetic(BinaryOp::Rem, steps, step, span), step);
        if let Some(earlier) = walk.stride {
            excess = self.arithmetic(BinaryOp::Mul, excess, earlier, span);
            // A product that wraps leaves one round, and then any stride but 0 will do.
            let (product, one) =
                (self.arithmetic(BinaryOp::Mul, step, earlier, span), self.number(Type::USIZE, 1, span));
            stride = self.arithmetic(BinaryOp::Max, product, one, span);
        }
        let excess: LocalId = self.cast(excess, self.ty(walk.first), span);
        let last = self.arithmetic(if walk.descends { BinaryOp::Add } else { BinaryOp::Sub }, walk.last, excess, span);
        Walk { last, stride: Some(stride), ..walk }
    }

    fn range_walk(&mut self, range: &syn::ExprRange) -> Option<Walk> {
        let (Some(start), Some(end)) = (&range.start, &range.end) else {
            self.error(range, "a range needs both ends here; for no end, write `loop`");
            return None;
        };
        let first = self.value(start, NO_HINT);
        let limit = self.typed(end, &self.ty(first));
        if self.ty(limit).is_excused() || self.ty(first).is_excused() {
            return None;
        }
        if !self.make_scalar(&self.ty(first)) {
            self.error(
                range,
                format!("a range counts scalars, not `{}`; write a `while` loop", self.name(&self.ty(first))),
            );
            return None;
        }
        Some(self.span_of(first, limit, matches!(range.limits, RangeLimits::Closed(_)), range.limits.span()))
    }

    fn span_of(&mut self, first: LocalId, limit: LocalId, is_inclusive: bool, span: Span) -> Walk {
        let (has_any, last) = if is_inclusive {
            let is_empty = self.define(Type::BOOL, Value::Binary(BinaryOp::Less, limit, first), span);
            (self.define(Type::BOOL, Value::Unary(UnaryOp::Not, is_empty), span), limit)
        } else {
            let one = self.number(self.ty(first), 1, span);
            (
                self.define(Type::BOOL, Value::Binary(BinaryOp::Less, first, limit), span),
                self.arithmetic(BinaryOp::Sub, limit, one, span),
            )
        };
        Walk { has_any, first, last, stride: None, descends: false, pairings: Vec::new(), elements: None }
    }

    fn element_walk(&mut self, written: &Expr, mut taking: Taking) -> Option<Walk> {
        let (holder, span) = (self.target(written, NO_HINT), start_of(written));
        self.insist_on(&holder.ty);
        let is_lent: bool = self.is_reference(&holder) || matches!(self.target_type(&holder), Type::Slice(_));
        let mut whole: Target = self.innermost(holder);
        if taking == Taking::Values && is_lent {
            taking = if let Access::Shared = whole.access { Taking::Shared } else { Taking::Reborrowed };
        }
        let ty = self.target_type(&whole);
        if !matches!(ty, Type::Array(..) | Type::Slice(_)) {
            if !ty.is_excused() {
                let advice = if ty.is_uint() { "; `.to_limbs()` gives an array" } else { "" };
                self.error(
                    written,
                    format!("a `for` loop walks a range, an array or a table, not `{}`{advice}", self.name(&ty)),
                );
            }
            return None;
        }
        if taking == Taking::Mutable {
            whole = self.lent_mutably(whole, written);
        }
        let is_fixed: bool = whole.passage.is_none() && !matches!(whole.access, Access::Mutable);
        if taking == Taking::Values && !is_fixed && !matches!(whole.access, Access::Shared) {
            // A loop over an array by value does not see what its body writes to that array.
            let copy: LocalId = self.read(&whole, span);
            whole = self.target_of(copy);
        }
        let whole: Target = self.held(whole, false, span);
        let (zero, len) = (self.number(Type::USIZE, 0, span), self.length(&whole, span));
        Some(Walk { elements: Some(Elements { whole, taking, copies: 0 }), ..self.span_of(zero, len, false, span) })
    }
}
