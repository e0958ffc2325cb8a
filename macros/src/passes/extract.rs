//! Gives a kernel its own copy of each instance that it reaches, and numbers their sites and texts.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::diagnostics::Diagnostics;
use crate::ir::{Callee, DeviceCode, Function, Program, Site, Statement, Value, walk_mut};
use crate::limits::{MAX_OPERATIONS, with_stack};

struct Copier<'a> {
    program: &'a Program,
    device: DeviceCode,
    copies: HashMap<usize, usize>,
    seen_sites: HashSet<Rc<Site>>,
    operations: usize,
}

/// Only its functions, sites and texts are filled in.
pub fn run(program: &Program, kernel: usize, combiner: Option<usize>, diagnostics: &mut Diagnostics) -> DeviceCode {
    let (device, copies, seen_sites, operations) = Default::default();
    let mut copier = Copier { program, device, copies, seen_sites, operations };
    if let Some(combiner) = combiner {
        copier.copy(combiner);
        // The body may pause in a helper that both call, and the combiner may not.
        copier.copies.clear();
    }
    copier.copy(kernel);
    if copier.operations.max(copier.device.sites.len()) > MAX_OPERATIONS {
        let problem = format!(
            "a kernel and its helpers have at most {MAX_OPERATIONS} operations; write loops, or split it into several"
        );
        diagnostics.on(&program.instances[kernel].header.name, problem);
        return DeviceCode::default();
    }
    copier.device
}

impl Copier<'_> {
    fn copy(&mut self, instance: usize) -> usize {
        if let Some(&copy) = self.copies.get(&instance) {
            return copy;
        }
        let mut function: Function = self.program.instances[instance].clone();
        walk_mut(&mut function.code.statements, &mut |statement| {
            self.operations += usize::from(matches!(statement, Statement::Let(_, value) if value.is_operation()));
            match statement {
                Statement::Let(_, Value::Call { callee: Callee::Instance(callee), .. }) => {
                    *callee = with_stack(|| self.copy(*callee))
                }
                Statement::Let(_, Value::Operation { site: Some(site), .. }) | Statement::Fail(_, site) => {
                    self.device.sites.extend(self.seen_sites.insert(site.clone()).then(|| site.clone()));
                }
                Statement::Let(_, Value::Print(text, values)) => {
                    let entry = (text.clone(), function.code.locals[*values].ty.clone());
                    self.device.texts.extend(Some(entry).filter(|entry| !self.device.texts.contains(entry)));
                }
                _ => {}
            }
        });
        self.device.functions.push(function);
        self.copies.insert(instance, self.device.functions.len() - 1);
        self.device.functions.len() - 1
    }
}
