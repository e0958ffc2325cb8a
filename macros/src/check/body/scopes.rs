//! Variables in scope, found by name and by the hygiene of `macro_rules!`.

use proc_macro2::Span;
use syn::Ident;

use super::Body;
use super::places::{Access, Target};
use crate::ir::{HiddenName, LocalId};

/// What a variable or a label is known by.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Name {
    text: String,
    /// Tells apart the expansions of macros that wrote it.
    context: String,
}

impl Name {
    pub fn of(name: &Ident) -> Name {
        // Only `Debug` shows a span's context. Moved to one place, two spans differ in nothing else.
        Name { text: name.to_string(), context: format!("{:?}", name.span().located_at(Span::call_site())) }
    }

    /// The position of the latest that has this name in Rust. Where Rust finds none, the spelling is enough.
    pub fn latest_in<T>(&self, all: &[T], name_of: impl Fn(&T) -> Option<&Name>) -> Option<usize> {
        let exact: Option<usize> = all.iter().rposition(|each| name_of(each) == Some(self));
        exact.or_else(|| all.iter().rposition(|each| name_of(each).is_some_and(|name| name.text == self.text)))
    }
}

pub struct Binding {
    pub name: Name,
    pub written: Ident,
    pub local: LocalId,
    is_mutable: bool,
}

impl Body<'_, '_> {
    pub fn name_local(&mut self, written: &Ident, is_mutable: bool, local: LocalId) {
        self.code.locals[local].name = Some(written.clone());
        self.bind_name(written, is_mutable, local);
    }

    /// Another name for a local, which keeps its own.
    pub fn bind_name(&mut self, written: &Ident, is_mutable: bool, local: LocalId) {
        if is_mutable {
            self.mutable_locals.insert(local);
        }
        self.bindings.push(Binding { name: Name::of(written), written: written.clone(), local, is_mutable });
    }

    pub fn binding(&self, written: &Ident) -> Option<&Binding> {
        Name::of(written).latest_in(&self.bindings, |binding| Some(&binding.name)).map(|found| &self.bindings[found])
    }

    pub fn variable(&mut self, written: &Ident) -> Option<Target> {
        let found: usize = Name::of(written).latest_in(&self.bindings, |binding| Some(&binding.name))?;
        let meant: &Binding = &self.bindings[found];
        let mut namesakes: Vec<&Binding> =
            self.bindings[found..].iter().filter(|later| later.name.text == meant.name.text).collect();
        namesakes.dedup_by_key(|binding| &binding.name);
        if namesakes.len() > 1 && written != "self" {
            let variables: Vec<Ident> = namesakes.iter().map(|binding| binding.written.clone()).collect();
            self.checker.program.hidden_names.push(HiddenName { variables, mention: written.clone() });
        }
        let access: Access = if meant.is_mutable { Access::Mutable } else { Access::Immutable(written.clone()) };
        Some(Target { access, variable: Some(written.clone()), ..self.target_of(meant.local) })
    }
}
