//! `assert!`, `panic!`, `println!`, `dbg!`, `matches!` and their like.

use limbfuse_core::error::ArithError;
use proc_macro2::Span;
use quote::ToTokens;
use syn::parse::ParseStream;
use syn::{Expr, Pat, Token};

use super::formats::{Formatted, escaped};
use super::{Body, NO_HINT};
use crate::ir::{LocalId, Site, Statement, Stream, Value};
use crate::parse::{UNCHECKED, macro_arguments, obey_attributes};
use crate::types::Type;

fn spelt(expression: &Expr) -> String {
    expression.to_token_stream().to_string().split_whitespace().collect::<Vec<&str>>().join(" ")
}

impl Body<'_, '_> {
    pub fn macro_call(&mut self, call: &syn::Macro, hint: &Type) -> LocalId {
        let last: &syn::Ident = &call.path.segments[call.path.segments.len() - 1].ident;
        let (name, span) = (last.to_string(), last.span());
        let is_standard: bool =
            call.path.segments.len() == 1 || ["std", "core"].iter().any(|root| call.path.segments[0].ident == root);
        if let Some(assertion) = name.strip_prefix(UNCHECKED) {
            self.nested(|body| _ = body.standard_macro(assertion, call, hint, span));
            return self.unit(span);
        }
        is_standard.then(|| self.standard_macro(&name, call, hint, span)).flatten().unwrap_or_else(|| {
            let advice: &str = match name.as_str() {
                "cfg" => "put `#[cfg(..)]` on the statement, or on each of two constants of one name",
                "vec" => "write an array",
                "format" | "write" | "writeln" => "`println!` prints",
                _ => "write a helper function, or put the `macro_rules!` around the whole block",
            };
            self.error(&call.path, format!("kernels have no `{name}!`; {advice}"))
        })
    }

    fn standard_macro(&mut self, name: &str, call: &syn::Macro, hint: &Type, span: Span) -> Option<LocalId> {
        let least: usize = match name {
            "matches" => return Some(self.matches(call, span)),
            "assert" | "print" | "eprint" => 1,
            "assert_eq" | "assert_ne" => 2,
            "panic" | "unreachable" | "todo" | "unimplemented" | "println" | "eprintln" | "dbg" => 0,
            _ => return None,
        };
        let arguments: Vec<Expr> = match macro_arguments(call, self.checker.diagnostics) {
            Ok(arguments) if arguments.len() >= least => arguments,
            Ok(_) => {
                return Some(self.error(
                    &call.path,
                    format!("`{name}!` takes at least {}", crate::diagnostics::counted(least, "argument")),
                ));
            }
            Err(error) => {
                self.checker.diagnostics.push(error);
                return Some(self.excused(Type::Error));
            }
        };
        let operation: String = format!("{name}!");
        match name {
            "dbg" => return Some(self.dbg(&arguments, hint, span)),
            "assert" => {
                let holds: LocalId = self.typed(&arguments[0], &Type::BOOL);
                self.unless(holds, |body| {
                    let text: Formatted =
                        body.formatted_or(&arguments[1..], &format!("assertion failed: {}", spelt(&arguments[0])));
                    body.panic(text, &operation, span);
                });
            }
            "assert_eq" | "assert_ne" => self.assert_comparison(&arguments, &operation, span),
            "print" | "println" | "eprint" | "eprintln" => {
                let mut text: Formatted = self.formatted_or(&arguments, "");
                text.format.extend(name.ends_with("ln").then_some('\n'));
                self.print(text, if name.starts_with('e') { Stream::Err } else { Stream::Out }, span);
            }
            _ => {
                let default: &str = match name {
                    "panic" => "explicit panic",
                    "unreachable" => "entered unreachable code",
                    _ => "not implemented",
                };
                let text: Formatted = self.formatted_or(&arguments, default);
                self.panic(text, &operation, span);
            }
        }
        Some(self.unit(span))
    }

    fn assert_comparison(&mut self, arguments: &[Expr], operation: &str, span: Span) {
        let left: LocalId = self.value(&arguments[0], NO_HINT);
        let hint: Type = Some(self.ty(left)).filter(|ty| !ty.is_uint()).unwrap_or(Type::Error);
        let right: LocalId = self.value(&arguments[1], &hint);
        let symbol: &str = if operation == "assert_eq!" { "==" } else { "!=" };
        let holds: LocalId = self.inline(&format!("a {symbol} b"), &Vec::new(), &[left, right], span);
        self.unless(holds, |body| {
            let claim: String = format!("assertion failed: {} {symbol} {}", spelt(&arguments[0]), spelt(&arguments[1]));
            let mut text: Formatted = body.formatted_or(&arguments[2..], &claim);
            text.append("\n  left: ", left, "?");
            text.append("\n right: ", right, "?");
            body.panic(text, operation, span);
        });
    }

    /// Stops the instance, with a text whose values are filled in on the host.
    pub fn panic(&mut self, text: Formatted, operation: &str, span: Span) {
        let site = Site { message: Some(text.written.clone()), ..self.site(operation, span) };
        if !text.arguments.is_empty() {
            self.print(text, Stream::Failure, span);
        }
        let error: LocalId = self.define(Type::ArithError, Value::Error(ArithError::Assertion), span);
        self.push(Statement::Fail(error, site.into()));
    }

    fn dbg(&mut self, arguments: &[Expr], hint: &Type, span: Span) -> LocalId {
        let place: String =
            escaped(&format!("[{}:{}:{}, instance ", span.file(), span.start().line, span.start().column + 1));
        let start = |body: &mut Self| {
            let mut text = Formatted::default();
            text.append(&place, body.define(Type::USIZE, Value::Instance, span), "");
            text
        };
        let mut values: Vec<LocalId> = Vec::new();
        for written in arguments {
            values.push(self.carried(written, if arguments.len() == 1 { hint } else { NO_HINT }));
            let (shown, mut text) = (self.plain(values[values.len() - 1], span), start(self));
            text.append(&escaped(&format!("] {} = ", spelt(written))), shown, "?");
            text.format.push('\n');
            self.print(text, Stream::Err, span);
        }
        if values.is_empty() {
            let mut text: Formatted = start(self);
            text.format += "]\n";
            self.print(text, Stream::Err, span);
        }
        match values[..] {
            [only] => only,
            _ => self.define(
                Type::Tuple(values.iter().map(|&value| self.ty(value)).collect()),
                Value::Aggregate(values),
                span,
            ),
        }
    }

    fn matches(&mut self, call: &syn::Macro, span: Span) -> LocalId {
        let as_match = |input: ParseStream<'_>| {
            let (value, _, pattern) =
                (input.parse::<Expr>()?, input.parse::<Token![,]>()?, Pat::parse_multi_with_leading_vert(input)?);
            let guard: Option<Expr> = input.parse::<Option<Token![if]>>()?.map(|_| input.parse()).transpose()?;
            input.parse::<Option<Token![,]>>()?;
            let guard = guard.iter();
            syn::parse2::<Expr>(
                quote::quote_spanned!(span=> match (#value) { #pattern #(if #guard)* => true, _ => false }),
            )
        };
        match call.parse_body_with(as_match) {
            Ok(mut choice) => {
                obey_attributes(&mut choice, self.checker.diagnostics);
                self.typed(&choice, &Type::BOOL)
            }
            Err(error) => {
                self.checker.diagnostics.push(error);
                self.excused(Type::BOOL)
            }
        }
    }
}
