//! `loop`, `while` and `for`.

use limbfuse_core::error::ArithError;
use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Expr, Pat, RangeLimits};

use super::control::{Breakable, Join, tail_of};
use super::literals::unwrapped;
use super::places::{Access, Target};
use super::{Binding, Body, NO_HINT};
use crate::ir::{BinaryOp, Label, LocalId, Place, Statement, Step, UnaryOp, Value};
use crate::types::Type;

/// What a `for` loop walks: integers from `first` to `last` inclusive, so that no bound can overflow.
struct Walk {
    has_any: LocalId,
    first: LocalId,
    last: LocalId,
    /// `None` for 1.
    stride: Option<LocalId>,
    descends: bool,
    /// For `enumerate`, the integer that counts as 0.
    origin: Option<LocalId>,
    /// The array or table that the integers index, and whether its elements may be changed.
    elements: Option<(Target, bool)>,
}

impl Body<'_, '_> {
    /// Repeats `head`, then the block, then `tail`. Both may leave by the label that they are given.
    fn repeat_block(
        &mut self,
        (label, block): (Option<&syn::Label>, &syn::Block),
        result: Option<Join>,
        exit: Label,
        head: impl FnOnce(&mut Self),
        tail: impl FnOnce(&mut Self),
    ) {
        let (statements, _) = self.nested(|body| {
            head(body);
            body.labelled(|body, next_round| {
                body.breakables.push(Breakable {
                    name: label.map(|label| label.name.clone()),
                    exit,
                    next_round: Some(next_round),
                    result,
                });
                let value = body.block(block, &Type::UNIT);
                body.expect(value, &Type::UNIT, tail_of(block));
                body.breakables.pop();
            });
            tail(body);
        });
        self.push(Statement::Loop(statements));
    }

    pub fn plain_loop(&mut self, written: &syn::ExprLoop, hint: &Type) -> LocalId {
        let join = self.open_join(hint, written.loop_token.span);
        self.labelled(|body, exit| {
            body.repeat_block((written.label.as_ref(), &written.body), Some(join.clone()), exit, |_| {}, |_| {})
        });
        self.close_join(&join)
    }

    pub fn while_loop(&mut self, written: &syn::ExprWhile) -> LocalId {
        self.labelled(|body, exit| {
            body.repeat_block(
                (written.label.as_ref(), &written.body),
                None,
                exit,
                |body| body.condition(&written.cond, exit),
                |_| {},
            );
        });
        self.unit(written.while_token.span)
    }

    pub fn for_loop(&mut self, written: &syn::ExprForLoop) -> LocalId {
        let (span, block) = (written.for_token.span, (written.label.as_ref(), &written.body));
        self.labelled(|body, exit| {
            let Some(walk) = body.walk(&written.expr) else {
                let unknown = body.excused(Type::Error);
                body.unless(unknown, |body| body.push(Statement::Break(exit)));
                return body.repeat_block(
                    block,
                    None,
                    exit,
                    |body| body.bind_irrefutable(&written.pat, unknown),
                    |_| {},
                );
            };
            body.unless(walk.has_any, |body| body.push(Statement::Break(exit)));
            let ty = body.ty(walk.first);
            let cursor = body.define(ty.clone(), Value::Read(Place::of(walk.first)), span);
            let head = |body: &mut Self| {
                let current = body.define(ty.clone(), Value::Read(Place::of(cursor)), written.pat.span());
                body.bind_item(&written.pat, &walk, current);
            };
            let tail = |body: &mut Self| {
                let is_last = body.define(Type::BOOL, Value::Equal(cursor, walk.last), span);
                body.branch(is_last, |body| body.push(Statement::Break(exit)), |_| {});
                let stride = walk.stride.unwrap_or_else(|| body.number(ty.clone(), 1, span));
                let next =
                    body.arithmetic(if walk.descends { BinaryOp::Sub } else { BinaryOp::Add }, cursor, stride, span);
                body.assign(cursor, next);
            };
            body.repeat_block(block, None, exit, head, tail);
        });
        self.unit(span)
    }

    fn arithmetic(&mut self, op: BinaryOp, a: LocalId, b: LocalId, span: Span) -> LocalId {
        self.define(self.ty(a), Value::Binary(op, a, b), span)
    }

    /// `to - from` as a `usize`, which holds the distance between any two values of a signed type too.
    fn distance(&mut self, from: LocalId, to: LocalId, span: Span) -> LocalId {
        let (from, to) = (self.cast(from, Type::USIZE, span), self.cast(to, Type::USIZE, span));
        self.arithmetic(BinaryOp::Sub, to, from, span)
    }

    fn bind_item(&mut self, mut pattern: &Pat, walk: &Walk, current: LocalId) {
        let span = pattern.span();
        let mut position = walk.origin.map(|origin| self.distance(origin, current, span));
        if let (Some(count), Pat::Tuple(pair)) = (position, pattern)
            && pair.elems.len() == 2
        {
            self.bind_irrefutable(&pair.elems[0], count);
            (pattern, position) = (&pair.elems[1], None);
        }
        let mut item = current;
        if let Some((whole, is_mutable)) = &walk.elements {
            let ty = self.target_type(whole).children()[0].clone();
            let element = Target { place: whole.place.clone().then(Step::Index(current)), ty, ..whole.clone() };
            match (pattern, position) {
                (Pat::Ident(name), None) if *is_mutable => {
                    return self.bindings.push(Binding {
                        name: name.ident.clone(),
                        target: element,
                        is_reference: true,
                    });
                }
                _ if *is_mutable => drop(
                    self.error(pattern, "to change the elements, give each one name, and reach its fields with `.`"),
                ),
                _ => {}
            }
            item = self.read(&element, span);
        }
        if let Some(count) = position {
            item =
                self.define(Type::Tuple(vec![Type::USIZE, self.ty(item)]), Value::Aggregate(vec![count, item]), span);
        }
        self.bind_irrefutable(pattern, item);
    }

    /// `None` after an error.
    fn walk(&mut self, written: &Expr) -> Option<Walk> {
        let call = match unwrapped(written) {
            Expr::Range(range) => return self.range_walk(range),
            Expr::MethodCall(call) => call,
            Expr::Reference(borrow) => return self.element_walk(&borrow.expr, borrow.mutability.is_some(), true),
            other => return self.element_walk(other, false, self.names_reference(other)),
        };
        let (span, method) = (call.method.span(), call.method.to_string());
        match (method.as_str(), call.args.len()) {
            ("iter", 0) => self.element_walk(&call.receiver, false, true),
            ("iter_mut", 0) => self.element_walk(&call.receiver, true, true),
            ("into_iter" | "copied" | "cloned", 0) => self.walk(&call.receiver),
            ("rev", 0) => self.walk(&call.receiver).map(|walk| Walk {
                first: walk.last,
                last: walk.first,
                descends: !walk.descends,
                ..walk
            }),
            ("step_by", 1) => {
                let walk = self.walk(&call.receiver)?;
                if walk.stride.is_some() {
                    self.error(&call.method, "write one `step_by`, with the product of the steps");
                }
                Some(self.stepped(walk, &call.args[0], span))
            }
            ("enumerate", 0) => {
                let walk = self.walk(&call.receiver)?;
                if walk.descends || walk.stride.is_some() || walk.origin.is_some() {
                    self.error(
                        &call.method,
                        "`enumerate` comes before `rev` and `step_by` here; to count rounds, keep a variable",
                    );
                }
                Some(Walk { origin: Some(walk.first), ..walk })
            }
            ("zip" | "map" | "filter" | "skip" | "take" | "chain" | "chunks" | "windows", _) => {
                self.error(&call.method, format!("kernels have no `{method}`; a `for` loop takes `rev`, `step_by` and `enumerate`, or loop over indices"));
                None
            }
            _ => self.element_walk(written, false, false),
        }
    }

    fn stepped(&mut self, walk: Walk, step: &Expr, span: Span) -> Walk {
        let (step, zero) = (self.typed(step, &Type::USIZE), self.number(Type::USIZE, 0, span));
        let advances = self.define(Type::BOOL, Value::Binary(BinaryOp::Less, zero, step), span);
        self.guard(advances, ArithError::DivideByZero, "step_by", span);
        let length = if walk.descends {
            self.distance(walk.last, walk.first, span)
        } else {
            self.distance(walk.first, walk.last, span)
        };
        let (excess, ty) = (self.arithmetic(BinaryOp::Rem, length, step, span), self.ty(walk.first));
        let excess = self.cast(excess, ty.clone(), span);
        let last = self.arithmetic(if walk.descends { BinaryOp::Add } else { BinaryOp::Sub }, walk.last, excess, span);
        Walk { last, stride: Some(self.cast(step, ty, span)), ..walk }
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
        Walk { has_any, first, last, stride: None, descends: false, origin: None, elements: None }
    }

    fn element_walk(&mut self, written: &Expr, mut is_mutable: bool, is_borrowed: bool) -> Option<Walk> {
        let (mut whole, span) = (self.target(written, NO_HINT), written.span());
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
        if is_mutable {
            self.require_mutable(&whole, written);
        } else if matches!(whole.access, Access::Mutable) && !is_borrowed && matches!(ty, Type::Array(..)) {
            // A loop over an array by value does not see what its body writes to that array.
            let copy = self.read(&whole, span);
            whole = self.target_of(copy);
        }
        is_mutable &= matches!(whole.access, Access::Mutable | Access::Immutable(_) | Access::Shared(_));
        if is_mutable {
            whole.access = Access::Mutable;
        }
        let (zero, len) =
            (self.number(Type::USIZE, 0, span), self.define(Type::USIZE, Value::Length(whole.place.clone()), span));
        Some(Walk { elements: Some((whole, is_mutable)), ..self.span_of(zero, len, false, span) })
    }
}
