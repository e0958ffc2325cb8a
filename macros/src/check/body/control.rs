//! `if`, labelled blocks, and the jumps.

use proc_macro2::Span;
use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{BinOp, Expr, Lifetime};

use super::inference::Variable;
use super::literals::unwrapped;
use super::places::Target;
use super::scopes::Name;
use super::{Body, NO_HINT};
use crate::ir::{Label, LocalId, Place, Statement, Step, UnaryOp, Value};
use crate::types::Type;

/// A loop or a labelled block that encloses the code being checked.
pub struct Breakable {
    pub name: Option<Name>,
    /// Whether a jump without a label means it. In a loop's condition none does.
    pub takes_plain_jumps: bool,
    pub exit: Label,
    /// `None` for a block.
    pub next_round: Option<Label>,
    /// `None` where `break` takes no value.
    pub result: Option<Join>,
}

/// The value of an expression that has several ways to its end.
#[derive(Clone)]
pub struct Join {
    local: LocalId,
    pub hint: Type,
}

fn has_let(condition: &Expr) -> bool {
    match unwrapped(condition) {
        Expr::Binary(chain) if matches!(chain.op, BinOp::And(_)) => has_let(&chain.left) || has_let(&chain.right),
        other => matches!(other, Expr::Let(_)),
    }
}

/// What to underline when a block's value has the wrong type.
pub fn tail_of(block: &syn::Block) -> &dyn ToTokens {
    block.stmts.last().map_or(block as &dyn ToTokens, |last| last)
}

impl Body<'_, '_> {
    pub fn open_join(&mut self, hint: &Type, span: Span) -> Join {
        let ty = self.fresh(Variable::Free);
        let local = self.local(ty, span);
        self.push(Statement::Declare(local));
        Join { local, hint: hint.clone() }
    }

    pub fn arrive(&mut self, join: &Join, value: LocalId, written: impl ToTokens) {
        let (span, hint) = (self.code.locals[value].span, self.resolved(&join.hint));
        // Arrays of different lengths can meet only as tables.
        let value: LocalId =
            if let Type::Slice(_) = hint.referent() { self.coerced(value, &hint, span) } else { value };
        let value: LocalId = self.coerced(value, &self.ty(join.local), span);
        self.expect(value, &self.ty(join.local), written);
        self.assign(join.local, value);
    }

    pub fn close_join(&mut self, join: &Join) -> LocalId {
        // In code that cannot be reached, the ways may still have given it a type.
        let is_open = matches!(self.ty(join.local), Type::Unknown(id) if matches!(self.variables[id], Variable::Free));
        if self.is_reachable || !is_open { join.local } else { self.excused(Type::Never) }
    }

    /// Goes on only if the condition holds, with the names that its `let`s bind.
    pub fn condition(&mut self, condition: &Expr, otherwise: Label) {
        match unwrapped(condition) {
            Expr::Let(test) => {
                let target: Target = self.scrutinee(&test.expr, NO_HINT);
                let pattern = self.pattern(&test.pat, &self.matched_type(&target));
                self.test(&pattern, &target, otherwise);
                self.bind(&pattern, &target);
            }
            Expr::Binary(chain) if has_let(condition) => {
                self.condition(&chain.left, otherwise);
                self.condition(&chain.right, otherwise);
            }
            plain => {
                let holds = self.typed(plain, &Type::BOOL);
                self.unless(holds, |body| body.push(Statement::Break(otherwise)));
            }
        }
    }

    /// A chain of `else if`s becomes a list, so that its length does not nest.
    pub fn if_expression(&mut self, choice: &syn::ExprIf, hint: &Type) -> LocalId {
        fn else_of(choice: &syn::ExprIf) -> Option<&Expr> {
            choice.else_branch.as_ref().map(|(_, otherwise)| &**otherwise)
        }
        let chain: Vec<&syn::ExprIf> =
            std::iter::successors(
                Some(choice),
                |link| if let Expr::If(next) = else_of(link)? { Some(next) } else { None },
            )
            .collect();
        let (span, last) = (choice.if_token.span, else_of(chain[chain.len() - 1]));
        let join: Option<Join> = last.map(|_| self.open_join(hint, span));
        let errors: usize = self.checker.diagnostics.count();
        let yes = |body: &mut Self, link: &syn::ExprIf| {
            let value: LocalId = body.block(&link.then_branch, hint);
            match &join {
                Some(join) => body.arrive(join, value, tail_of(&link.then_branch)),
                None if body.unify(&body.ty(value), &Type::UNIT) => {}
                None => {
                    _ = body.error(
                        choice.if_token,
                        "this `if` has a value, so it needs an `else`; or end its last line with `;`",
                    )
                }
            }
        };
        let no = |body: &mut Self| {
            if let Some((join, otherwise)) = join.as_ref().zip(last) {
                let value: LocalId = body.carried(otherwise, hint);
                body.arrive(
                    join,
                    value,
                    if let Expr::Block(block) = otherwise { tail_of(&block.block) } else { otherwise },
                );
            }
        };
        if chain.len() == 1 && !has_let(&choice.cond) {
            let holds: LocalId = self.typed(&choice.cond, &Type::BOOL);
            self.branch(holds, |body| yes(body, choice), no);
        } else {
            self.labelled(|body, done| {
                for link in chain {
                    body.labelled(|body, otherwise| {
                        body.condition(&link.cond, otherwise);
                        yes(body, link);
                        body.push(Statement::Break(done));
                    });
                }
                no(body);
            });
        }
        match &join {
            Some(join) => self.close_join(join),
            None if self.checker.diagnostics.count() > errors => self.excused(Type::Error),
            None => self.unit(span),
        }
    }

    pub fn block_expression(&mut self, block: &syn::ExprBlock, hint: &Type) -> LocalId {
        let Some(label) = &block.label else { return self.block(&block.block, hint) };
        let join = self.open_join(hint, label.span());
        self.labelled(|body, exit| {
            body.breakables.push(Breakable {
                name: Some(Name::of(&label.name.ident)),
                takes_plain_jumps: false,
                exit,
                next_round: None,
                result: Some(join.clone()),
            });
            let value = body.block(&block.block, hint);
            body.breakables.pop();
            body.arrive(&join, value, tail_of(&block.block));
        });
        self.close_join(&join)
    }

    fn find_breakable(&mut self, name: Option<&Lifetime>, keyword: impl ToTokens) -> Option<&Breakable> {
        let found: Option<usize> = match name {
            Some(name) => Name::of(&name.ident).latest_in(&self.breakables, |breakable| breakable.name.as_ref()),
            None => self.breakables.iter().rposition(|breakable| breakable.takes_plain_jumps),
        };
        match (found, name) {
            (None, Some(name)) => _ = self.error(name, format!("no enclosing loop or block is labelled `{name}`")),
            (None, None) => _ = self.error(keyword, "this belongs inside a loop"),
            _ => {}
        }
        // Wherever it was meant to go, a jump does not come back.
        self.is_reachable &= found.is_some();
        found.map(|position| &self.breakables[position])
    }

    pub fn break_expression(&mut self, jump: &syn::ExprBreak) -> LocalId {
        let found = self.find_breakable(jump.label.as_ref(), jump.break_token);
        let Some((exit, result)) = found.map(|breakable| (breakable.exit, breakable.result.clone())) else {
            return self.excused(Type::Error);
        };
        match (result, &jump.expr) {
            (Some(join), Some(expression)) => {
                let value = self.carried(expression, &join.hint);
                self.arrive(&join, value, expression);
            }
            (Some(join), None) => {
                let value = self.unit(jump.break_token.span);
                self.arrive(&join, value, jump);
            }
            (None, Some(expression)) => {
                self.error(expression, "only `loop` and a labelled block can `break` with a value");
            }
            (None, None) => {}
        }
        self.push(Statement::Break(exit));
        self.excused(Type::Never)
    }

    pub fn continue_expression(&mut self, jump: &syn::ExprContinue) -> LocalId {
        match self.find_breakable(jump.label.as_ref(), jump.continue_token).map(|breakable| breakable.next_round) {
            Some(Some(label)) => self.push(Statement::Break(label)),
            Some(None) => return self.error(jump, "`continue` needs a loop, and this label names a block"),
            None => return self.excused(Type::Error),
        }
        self.excused(Type::Never)
    }

    pub fn return_expression(&mut self, jump: &syn::ExprReturn) -> LocalId {
        let result = self.result.clone();
        let value = match &jump.expr {
            Some(expression) => self.typed(expression, &result),
            None if self.unify(&result, &Type::UNIT) => self.unit(jump.return_token.span),
            None => self.error(jump, format!("this `return` needs a `{}`", self.name(&result))),
        };
        self.push(Statement::Return(value));
        self.excused(Type::Never)
    }

    /// The value in a `Result`, after `on_error` has jumped away with the error.
    pub fn ok_or(
        &mut self,
        result: LocalId,
        value: Type,
        span: Span,
        on_error: impl FnOnce(&mut Self, LocalId),
    ) -> LocalId {
        let is_ok = self.define(Type::BOOL, Value::Unary(UnaryOp::IsOk, result), span);
        self.unless(is_ok, |body| {
            let error = body.define(Type::ArithError, Value::Unary(UnaryOp::ErrorOf, result), span);
            on_error(body, error);
        });
        self.define(value, Value::Read(Place::of(result).then(Step::OkValue)), span)
    }

    /// The value in an `Option`, after `on_none` has jumped away.
    pub fn some_or(&mut self, option: LocalId, span: Span, on_none: impl FnOnce(&mut Self)) -> LocalId {
        let (variant, none) = (
            self.define(Type::U32, Value::Read(Place::of(option).then(Step::Part(0))), span),
            self.number(Type::U32, 0, span),
        );
        let is_none: LocalId = self.define(Type::BOOL, Value::Equal(variant, none), span);
        self.branch(is_none, on_none, |_| {});
        let value: Type = self.ty(option).optional_value().cloned().unwrap_or(Type::Error);
        self.define(value, Value::Read(Place::of(option).then(Step::Part(1))), span)
    }

    fn try_option(&mut self, option: LocalId, attempt: &syn::ExprTry) -> LocalId {
        let (result, span) = (self.result.clone(), attempt.question_token.span);
        if let Type::Result(_) = result {
            self.error(
                attempt.question_token,
                "this function returns a `Result`, so write `.ok_or(ArithError::User(code))?`",
            );
        } else if result.optional_value().is_none() && !result.is_excused() {
            let advice = format!("return `Option<{}>`, or write `.unwrap()`", self.name(&result));
            self.error(
                attempt.question_token,
                format!("`?` on an `Option` needs a function that returns one; {advice}"),
            );
        }
        self.some_or(option, span, |body| {
            let none: LocalId = body.define(result, Value::Blank, span);
            body.push(Statement::Return(none));
        })
    }

    pub fn try_expression(&mut self, attempt: &syn::ExprTry) -> LocalId {
        let (result, span) = (self.value(&attempt.expr, NO_HINT), attempt.question_token.span);
        self.insist_on(&self.ty(result));
        let value = match self.ty(result) {
            Type::Result(value) if self.result.optional_value().is_some() => {
                self.error(attempt.question_token, "this function returns an `Option`, so write `.ok()?`");
                return self.excused(*value);
            }
            Type::Result(value) => *value,
            ty if ty.optional_value().is_some() => return self.try_option(result, attempt),
            ty if ty.is_excused() => return result,
            ty => {
                self.error(
                    attempt.question_token,
                    format!("`?` needs a `Result` or an `Option`, and this is `{}`; remove it", self.name(&ty)),
                );
                return result;
            }
        };
        if !matches!(self.result, Type::Result(_) | Type::Error) {
            let wanted = self.name(&self.result);
            self.error(
                attempt.question_token,
                format!(
                    "`?` needs a function that returns a `Result`; return `Result<{wanted}>`, or write `.unwrap()`"
                ),
            );
        }
        self.ok_or(result, value, span, |body, error| {
            let failure = body.define(body.result.clone(), Value::Unary(UnaryOp::Err, error), span);
            body.push(Statement::Return(failure));
        })
    }
}
