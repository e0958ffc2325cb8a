//! Checks a piece of the language's own source in the middle of a body, as if it stood at one place of the user's.

use proc_macro2::{Span, TokenStream};
use syn::{Expr, FnArg, Ident, ItemFn, Pat, ReturnType};

use super::expressions::start_of;
use super::inference::Variable;
use super::library::doubled;
use super::places::Target;
use super::{Body, NO_HINT};
use crate::check::Scope;
use crate::ir::LocalId;
use crate::parse::respanned;
use crate::types::Type;

/// The types and lengths that a template may name.
pub type Given = Vec<(&'static str, Type)>;

fn parsed<T: syn::parse::Parse>(source: &str, span: Span) -> T {
    let tokens: TokenStream = source.parse().unwrap_or_default();
    syn::parse2(respanned(tokens, span)).unwrap_or_else(|error| unreachable!("`{source}` is Rust: {error}"))
}

impl Body<'_, '_> {
    /// What `library.rs` promises to the methods of a type.
    pub fn given_for(ty: &Type) -> Given {
        let Some(scalar) = ty.integer() else {
            let is_whole: bool = ty.is_uint() || ty.children().is_empty();
            return vec![("T", if is_whole { ty.clone() } else { ty.children()[0].clone() })];
        };
        let (unsigned, double) = (Type::Scalar(scalar.unsigned()), doubled(scalar).map_or(Type::Error, Type::Scalar));
        vec![("T", ty.clone()), ("W", unsigned), ("D", double), ("N", Type::Number((scalar.bits() / 8).into()))]
    }

    /// Runs `check` where only these types and variables have names.
    fn apart<R>(&mut self, given: &Given, variables: &[(Ident, LocalId)], check: impl FnOnce(&mut Self) -> R) -> R {
        let scope = Scope { template: Some(given.clone()), ..self.scope.clone() };
        let outer = (
            std::mem::replace(&mut self.scope, scope),
            std::mem::take(&mut self.bindings),
            std::mem::take(&mut self.breakables),
        );
        variables.iter().for_each(|(name, local)| self.bind_name(name, false, *local));
        let result: R = check(self);
        (self.scope, self.bindings, self.breakables) = outer;
        result
    }

    /// The value of these statements, in which the operands are `a` and `b`.
    pub fn inline(&mut self, source: &str, given: &Given, operands: &[LocalId], span: Span) -> LocalId {
        let variables: Vec<(Ident, LocalId)> =
            ["a", "b"].map(|name| Ident::new(name, span)).into_iter().zip(operands.iter().copied()).collect();
        let block: syn::Block = parsed(&format!("{{ {source} }}"), span);
        self.apart(given, &variables, |body| body.block(&block, NO_HINT))
    }

    /// A call of a function from `library.rs`.
    pub fn call_template(
        &mut self,
        (source, given): (&str, &Given),
        name: &Ident,
        receiver: Option<(Target, &Expr)>,
        arguments: &[&Expr],
    ) -> LocalId {
        let ItemFn { sig: signature, block, .. } = parsed(source, name.span());
        if !self.takes(name, signature.inputs.len() - usize::from(receiver.is_some()), arguments.len()) {
            return self.check_anyway(arguments.iter().copied());
        }
        let (mut variables, errors): (Vec<(Ident, LocalId)>, usize) = (Vec::new(), self.checker.diagnostics.count());
        let written = receiver
            .map(|(target, written)| (Some(target), written))
            .into_iter()
            .chain(arguments.iter().map(|each| (None, *each)));
        for (input, (target, written)) in signature.inputs.iter().zip(written) {
            let FnArg::Typed(syn::PatType { pat, ty, .. }) = input else { continue };
            let (Pat::Ident(parameter), span) = (&**pat, start_of(written)) else { continue };
            let value: LocalId = match (target, &**ty) {
                (Some(target), syn::Type::Reference(borrow)) if borrow.mutability.is_some() => {
                    let target: Target = self.lent_mutably(target, written);
                    self.borrow(target, true, span)
                }
                (Some(target), syn::Type::Reference(_)) => self.borrow(target, false, span),
                (Some(target), _) => self.read(&target, span),
                (None, _) => {
                    let expected: Type = self.apart(given, &[], |body| body.annotation(ty));
                    self.carried_as(written, &expected)
                }
            };
            self.make_alias(value);
            variables.push((parameter.ident.clone(), value));
        }
        if self.checker.diagnostics.count() > errors {
            return self.excused(Type::Error);
        }
        let outer: Option<String> = self.operation.clone();
        self.operation.get_or_insert_with(|| name.to_string());
        let value: LocalId = self.apart(given, &variables, |body| {
            let result: Type = match &signature.output {
                ReturnType::Type(_, ty) => body.annotation(ty),
                ReturnType::Default => body.fresh(Variable::Free),
            };
            let value: LocalId = body.block(&block, &result);
            body.expect(value, &result, name);
            value
        });
        self.operation = outer;
        value
    }
}
