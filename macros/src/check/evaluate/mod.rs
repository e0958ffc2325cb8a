//! Computes constants. An initialiser is checked as a body is, and its IR is then run here.

mod machine;
mod operations;

use num_traits::ToPrimitive;
use proc_macro2::Span;
use syn::Expr;
use syn::spanned::Spanned;

use super::body::unwrapped;
use super::{Checker, Scope, body};
use crate::ir::{Code, Known};
use crate::limits::MAX_CONSTANT_STEPS;
use crate::passes::lower_references;
use crate::types::{Derivation, Type};
use machine::{Machine, Stop};

impl Checker<'_> {
    /// `None` after an error.
    pub fn known(&mut self, expression: &Expr, ty: &Type, scope: &Scope) -> Option<Known> {
        let errors: usize = self.diagnostics.count();
        let code: Code = body::check_initialiser(self, expression, ty, scope);
        if self.diagnostics.count() > errors || code.locals.iter().any(|local| local.ty.mentions(&Type::is_excused)) {
            return None;
        }
        let mut code: Code = lower_references(code, &self.program, self.diagnostics);
        self.link_initialiser(&mut code, &self.context(scope.generics.clone(), scope.predicates.clone()))
            .then_some(())?;
        self.evaluated(&code, expression.span())
    }

    /// What code without parameters returns. `None` after an error.
    pub fn evaluated(&mut self, code: &Code, span: Span) -> Option<Known> {
        let problem: String = match Machine::new(&self.program).run(code) {
            Ok(value) => return Some(value),
            Err(Stop::AfterError) => return None,
            Err(Stop::Generic) => "this depends on a generic parameter, so it has no value yet; a length or a width may be `N` or `U::BYTES` alone".to_owned(),
            Err(Stop::AtRunTime) => "this cannot be computed at compile time, where there is no batch and nothing can be printed".to_owned(),
            Err(Stop::TooLong) => format!("a constant takes at most {MAX_CONSTANT_STEPS} steps; compute this one on the host, and pass it as a table"),
            Err(Stop::Failed(error, site)) => {
                let place: String = site.place.map_or_else(String::new, |(file, line, _)| format!(" at {}:{line}", self.program.files[file]));
                format!("this constant fails in `{}`{place}: {}", site.operation, site.message.clone().unwrap_or(error.to_string()))
            }
        };
        self.diagnostics.at(span, problem);
        None
    }

    /// A width, a lane count, a length or a const argument, of any integer type.
    pub fn number(&mut self, expression: &Expr, scope: &Scope) -> Type {
        if let Expr::Block(inner) = unwrapped(expression)
            && let [syn::Stmt::Expr(only, None)] = inner.block.stmts.as_slice()
        {
            return self.number(only, scope);
        }
        if let Expr::Path(syn::ExprPath { qself: None, path, .. }) = unwrapped(expression)
            && let Some(first) = Self::parameter_named(&path.segments[0].ident, scope)
        {
            match Vec::from_iter(&path.segments).split_last() {
                Some((_, [])) if first.is_number() || matches!(first, Type::Unknown(_)) => return first,
                Some((last, owner @ [_, ..])) if last.ident == "BYTES" => match self.path_type(None, owner, scope) {
                    base if base.is_uint() => return base.derived(Derivation::Bytes),
                    _ => {}
                },
                _ => {}
            }
        }
        match self.known(expression, &Type::Error, scope).map(|known| known.number().and_then(ToPrimitive::to_u64)) {
            Some(Some(number)) => Type::Number(number),
            Some(None) => self.error(expression, "expected a whole number, 0 or more"),
            None => Type::Error,
        }
    }
}
