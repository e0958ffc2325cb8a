//! Gives a kernel its own copy of each function that it reaches, at each of its type arguments, and numbers their sites.

use std::collections::HashMap;

use crate::diagnostics::Diagnostics;
use crate::ir::{Function, Program, SiteId, Statement, Value, walk_mut};
use crate::limits::{MAX_OPERATIONS, with_stack};
use crate::types::Type;

struct Copier<'a> {
    program: &'a Program,
    functions: Vec<Function>,
    copies: HashMap<(usize, Vec<Type>), usize>,
    sites: Vec<SiteId>,
    site_numbers: HashMap<SiteId, usize>,
    operations: usize,
}

/// The functions, each after those that it calls, and the program's site for each of theirs.
pub fn run(program: &Program, kernel: usize, diagnostics: &mut Diagnostics) -> (Vec<Function>, Vec<SiteId>) {
    let (functions, copies, sites, site_numbers, operations) = Default::default();
    let mut copier = Copier { program, functions, copies, sites, site_numbers, operations };
    let Function { header, generics, .. } = &program.functions[kernel];
    copier.copy(kernel, generics.iter().cloned().map(Type::Generic).collect());
    if copier.operations.max(copier.sites.len()) > MAX_OPERATIONS {
        let problem = format!(
            "a kernel and its helpers have at most {MAX_OPERATIONS} operations; write loops, or split it into several"
        );
        diagnostics.on(&header.name, problem);
        return Default::default();
    }
    (copier.functions, copier.sites)
}

impl Copier<'_> {
    fn copy(&mut self, id: usize, arguments: Vec<Type>) -> usize {
        if let Some(&copy) = self.copies.get(&(id, arguments.clone())) {
            return copy;
        }
        let mut function = Function { generics: Vec::new(), ..self.program.functions[id].clone() };
        if !arguments.is_empty() {
            function.code.map_types(|ty| ty.substituted(&arguments));
            function.parameters.iter_mut().for_each(|parameter| parameter.ty = parameter.ty.substituted(&arguments));
            function.result = function.result.substituted(&arguments);
        }
        walk_mut(&mut function.code.statements, &mut |statement| {
            self.operations += usize::from(matches!(statement, Statement::Let(_, value) if value.is_operation()));
            match statement {
                Statement::Let(_, Value::Call { function, generics, .. }) => {
                    *function = with_stack(|| self.copy(*function, std::mem::take(generics)));
                }
                Statement::Let(_, Value::Operation { site: Some(site), .. }) | Statement::Fail(_, site) => {
                    *site = *self.site_numbers.entry(*site).or_insert_with(|| {
                        self.sites.push(*site);
                        self.sites.len() - 1
                    });
                }
                _ => {}
            }
        });
        self.functions.push(function);
        self.copies.insert((id, arguments), self.functions.len() - 1);
        self.functions.len() - 1
    }
}
