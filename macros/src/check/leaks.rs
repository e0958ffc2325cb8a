//! The two ways by which a secret could get out of a value that is not itself a `Secret`. The types see to all others.

use proc_macro2::Span;

use super::Checker;
use super::naming::DECLASSIFY;
use crate::ir::{Code, Value, each_value};

impl Checker<'_> {
    /// For a body, and again for each instance of a generic one, whose `blame` is its call.
    pub fn refuse_shown_secrets(&mut self, code: &Code, blame: Option<Span>) {
        let leak = each_value(&code.statements).into_iter().find_map(|(local, value)| {
            let (shown, problem): (usize, &str) = match value {
                Value::Print(_, values) => (*values, "this would print a secret; leave it out"),
                Value::Equal(left, _) => {
                    (*left, "a plain `bool` would show whether two secrets are equal; compare each secret itself")
                }
                _ => return None,
            };
            self.program.contains_secret(&code.locals[shown].ty).then_some((code.locals[local].span, problem))
        });
        if let Some((span, problem)) = leak {
            self.diagnostics.at(blame.unwrap_or(span), format!("{problem}, or {DECLASSIFY}"));
        }
    }
}
