//! Finds the functions that `#[host]` asks for, and checks that the host can run them.

use std::collections::HashSet;

use super::Checker;
use crate::ir::{Callee, Function, Home, HostFunction, Id, PRELUDE, Predicate, Value, each_value};
use crate::parse::{Owner, find_attribute};
use crate::types::{Generic, Type};

impl Checker<'_> {
    pub fn gather_host_functions(&mut self) {
        let items = self.items;
        for (index, item) in items.functions.iter().enumerate() {
            let (id, own) = (self.own(index), find_attribute(&item.attributes, "host"));
            let of_impl = match item.owner {
                Owner::Block => None,
                Owner::Impl(owner) if items.impls[owner].of.is_none() => {
                    find_attribute(&items.impls[owner].attributes, "host")
                }
                _ => {
                    own.map(|own| {
                        self.error(
                            own,
                            "a trait's methods go to the host together; put `#[host]` on the `impl`, or on the trait",
                        )
                    });
                    continue;
                }
            };
            match own.or(of_impl) {
                Some(own) if self.program.functions[id].is_kernel() => {
                    self.error(
                        own,
                        "the host calls a kernel by `run`; move its body to a helper, and put `#[host]` on that",
                    );
                }
                Some(_) => self.add_own(id),
                None => {}
            }
        }
        for (index, item) in items.impls.iter().enumerate() {
            let (id, asked) = (self.own(index), find_attribute(&item.attributes, "host"));
            let Some(gives) = self.program.impls[id].gives.clone().filter(|_| self.program.impls[id].is_sound) else {
                continue;
            };
            let declared = &self.program.traits[gives.of];
            match asked {
                _ if declared.is_host || asked.is_some() && gives.of.block == PRELUDE => {
                    declared.members.clone().into_iter().for_each(|member| self.add_member(id, &gives, member));
                }
                Some(asked) => {
                    _ = self.error(
                        asked,
                        format!("`{}` has no methods on the host; put `#[host]` on that trait", declared.header.name),
                    )
                }
                None => {}
            }
        }
    }

    fn add_own(&mut self, id: Id) {
        let Function { home, generics, predicates, .. } = &self.program.functions[id];
        let (home, arguments, context) = (*home, Generic::types(generics), (generics.clone(), predicates.clone()));
        self.add_host_function(id, home, arguments, context);
    }

    fn add_member(&mut self, id: Id, gives: &Predicate, member: Id) {
        let (asked, declared) = (&self.program.functions[member], &self.program.impls[id]);
        if let Some(given) = self.member_named(&declared.members, &asked.header.name) {
            return self.add_own(given);
        }
        let own = asked.generics[gives.arguments.len()..].iter().zip(declared.generics.len()..);
        let own: Vec<Generic> = own.map(|(generic, index)| Generic { index, ..generic.clone() }).collect();
        let arguments: Vec<Type> = [gives.arguments.clone(), Generic::types(&own)].concat();
        let bounds = asked.predicates.iter().skip(1).map(|predicate| predicate.substituted(&arguments));
        let context =
            ([declared.generics.clone(), own].concat(), declared.predicates.iter().cloned().chain(bounds).collect());
        self.add_host_function(member, Home::Impl(id), arguments, context);
    }

    fn add_host_function(
        &mut self,
        declared: Id,
        home: Home,
        arguments: Vec<Type>,
        (generics, predicates): (Vec<Generic>, Vec<Predicate>),
    ) {
        let span = match (declared.block == self.program.block, home) {
            (false, Home::Impl(id)) => self.program.impls[id].span,
            _ => self.program.functions[declared].header.name.span(),
        };
        let context = self.context(generics.clone(), predicates.clone());
        let Some(instance) = self.instance(declared, arguments, &context, span) else { return };
        if let Some(of) = self.trait_off_the_host(instance) {
            let (name, of) = (&self.program.functions[declared].header.name, &self.program.traits[of].header.name);
            self.diagnostics
                .at(span, format!("on the host, `{name}` would call `{of}` for any type; put `#[host]` on that trait"));
        }
        if self.program.leads_to(instance, |value| matches!(value, Value::Barrier)) {
            self.diagnostics
                .at(span, "this function has a barrier, and on the host there is no block; remove `#[host]`");
        }
        self.program.host_functions.push(HostFunction { declared, home, generics, predicates, instance });
    }

    /// A trait whose methods an instance calls on a type parameter, though Rust does not have them.
    fn trait_off_the_host(&self, instance: usize) -> Option<Id> {
        let (mut pending, mut seen): (Vec<usize>, HashSet<usize>) = (vec![instance], HashSet::new());
        while let Some(instance) = pending.pop() {
            for (_, value) in each_value(&self.program.instances[instance].code.statements) {
                pending.extend(value.callee().filter(|&callee| seen.insert(callee)));
                if let Value::Call { callee: Callee::Declared(member, _), .. } = value
                    && let Home::Trait(of) = self.program.functions[*member].home
                    && of.block != PRELUDE
                    && !self.program.traits[of].is_host
                {
                    return Some(of);
                }
            }
        }
        None
    }
}
