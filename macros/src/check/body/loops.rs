//! `loop`, `while` and `for`.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Attribute, Pat};

use super::Body;
use super::control::{Breakable, Join, tail_of};
use super::scopes::Name;
use super::walks::{Item, Walk};
use crate::ir::{BinaryOp, Label, LocalId, Place, Statement, Unroll, Value};
use crate::parse::find_attribute;
use crate::types::Type;

/// What the three kinds of loop have in common.
struct Written<'e> {
    attributes: &'e [Attribute],
    label: Option<&'e syn::Label>,
    block: &'e syn::Block,
}

impl Body<'_, '_> {
    /// Repeats `head`, then the block, then `tail`, until something jumps to `exit`.
    fn repeat_block(
        &mut self,
        Written { attributes, label, block }: Written<'_>,
        result: Option<Join>,
        exit: Label,
        head: impl FnOnce(&mut Self),
        tail: impl FnOnce(&mut Self),
    ) {
        let (statements, _) = self.nested(|body| {
            body.labelled(|body, next_round| {
                let (name, own) = (label.map(|label| Name::of(&label.name.ident)), body.breakables.len());
                body.breakables.push(Breakable {
                    name,
                    takes_plain_jumps: false,
                    exit,
                    next_round: Some(next_round),
                    result,
                });
                head(body);
                body.breakables[own].takes_plain_jumps = true;
                let value: LocalId = body.block(block, &Type::UNIT);
                body.expect(value, &Type::UNIT, tail_of(block));
                body.breakables.pop();
            });
            tail(body);
        });
        self.push(Statement::Loop(
            statements,
            find_attribute(attributes, "unroll").map(|unroll| Unroll { span: unroll.path().span() }),
        ));
    }

    pub fn plain_loop(&mut self, repeated: &syn::ExprLoop, hint: &Type) -> LocalId {
        let written = Written { attributes: &repeated.attrs, label: repeated.label.as_ref(), block: &repeated.body };
        let join: Join = self.open_join(hint, repeated.loop_token.span);
        self.labelled(|body, exit| body.repeat_block(written, Some(join.clone()), exit, |_| {}, |_| {}));
        self.close_join(&join)
    }

    pub fn while_loop(&mut self, repeated: &syn::ExprWhile) -> LocalId {
        let written = Written { attributes: &repeated.attrs, label: repeated.label.as_ref(), block: &repeated.body };
        self.labelled(|body, exit| {
            body.repeat_block(written, None, exit, |body| body.condition(&repeated.cond, exit), |_| {})
        });
        self.unit(repeated.while_token.span)
    }

    pub fn for_loop(&mut self, repeated: &syn::ExprForLoop) -> LocalId {
        let written = Written { attributes: &repeated.attrs, label: repeated.label.as_ref(), block: &repeated.body };
        let span: Span = repeated.for_token.span;
        self.labelled(|body, exit| {
            let Some(walk) = body.walk(&repeated.expr) else {
                let unknown: LocalId = body.excused(Type::Error);
                body.unless(unknown, |body| body.push(Statement::Break(exit)));
                let head = |body: &mut Self| body.bind_irrefutable(&repeated.pat, body.target_of(unknown));
                return body.repeat_block(written, None, exit, head, |_| {});
            };
            body.unless(walk.has_any, |body| body.push(Statement::Break(exit)));
            let ty: Type = body.ty(walk.first);
            let cursor: LocalId = body.define(ty.clone(), Value::Read(Place::of(walk.first)), span);
            let head = |body: &mut Self| {
                let current: LocalId = body.define(ty.clone(), Value::Read(Place::of(cursor)), repeated.pat.span());
                body.bind_item(&repeated.pat, &walk, current);
            };
            let tail = |body: &mut Self| {
                let is_last: LocalId = body.define(Type::BOOL, Value::Equal(cursor, walk.last), span);
                body.branch(is_last, |body| body.push(Statement::Break(exit)), |_| {});
                let stride: LocalId = match walk.stride {
                    Some(stride) => body.cast(stride, ty.clone(), span),
                    None => body.number(ty.clone(), 1, span),
                };
                body.update(cursor, if walk.descends { BinaryOp::Sub } else { BinaryOp::Add }, stride, span);
            };
            body.repeat_block(written, None, exit, head, tail);
        });
        self.unit(span)
    }

    fn bind_item(&mut self, pattern: &Pat, walk: &Walk, current: LocalId) {
        let item: Item = self.item_at(walk, current, pattern.span());
        self.bind_parts(pattern, item);
    }

    /// A pair that its pattern takes apart is never made.
    fn bind_parts(&mut self, pattern: &Pat, item: Item) {
        match (item, pattern) {
            (Item::Pair(parts), Pat::Tuple(pair))
                if pair.elems.len() == 2 && !pair.elems.iter().any(|part| matches!(part, Pat::Rest(_))) =>
            {
                pair.elems.iter().zip(*parts).for_each(|(pattern, part)| self.bind_parts(pattern, part));
            }
            (item, _) => {
                let whole: LocalId = self.whole_item(item, pattern.span());
                self.bind_irrefutable(pattern, self.target_of(whole));
            }
        }
    }

    fn whole_item(&mut self, item: Item, span: Span) -> LocalId {
        let parts: [LocalId; 2] = match item {
            Item::Single(value) => return value,
            Item::Pair(parts) => parts.map(|part| self.whole_item(part, span)),
        };
        self.define(Type::Tuple(parts.map(|part| self.ty(part)).into()), Value::Aggregate(parts.into()), span)
    }
}
