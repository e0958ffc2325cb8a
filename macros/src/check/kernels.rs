//! Follows each kernel's calls, to check what spans functions: recursion, lanes and generic widths.

use std::collections::HashMap;

use limbfuse_core::descriptor::{Descriptor, MAX_LANE_BITS, fewest_lanes};
use limbfuse_core::operations::{Cost, Work};
use proc_macro2::Span;

use super::Checker;
use crate::ir::{Constraint, Kernel, Program, Statement, Value, each_value};
use crate::types::Type;

/// The report of a failure has 16 bits for its site.
const MAX_SITES: usize = 1 << 16;

/// Products, and loops such as divisions, in a function's code once its helpers are inlined.
type Sites = (u32, u32);

struct Walk<'a> {
    program: &'a Program,
    kernel: Kernel,
    /// Each descriptor, and where it first appears.
    descriptors: Vec<(Type, Span)>,
    constraints: Vec<Constraint>,
    visited: HashMap<(usize, Vec<Type>), Sites>,
}

impl Walk<'_> {
    fn note_descriptors(&mut self, ty: &Type, span: Span) {
        match ty.uint() {
            Some(uint) if self.descriptors.iter().any(|(known, _)| *known == uint) => {}
            Some(uint) => self.descriptors.push((uint, span)),
            None => self.program.inner_types(ty).iter().for_each(|part| self.note_descriptors(part, span)),
        }
    }

    fn visit(&mut self, id: usize, generics: Vec<Type>, call: Option<Span>) -> Sites {
        let function = &self.program.functions[id];
        if let Some(&sites) = self.visited.get(&(id, generics.clone())) {
            return if function.never_inline { (0, 0) } else { sites };
        }
        for local in &function.locals {
            self.note_descriptors(&local.ty.substituted(&generics), local.span);
        }
        for constraint in &function.constraints {
            let rule = constraint.rule.map_types(|ty| ty.substituted(&generics));
            let message = format!("in `{}`, {}", function.header.name, constraint.message);
            self.constraints.push(Constraint { rule, message, span: call.unwrap_or(constraint.span) });
        }
        if function.body.iter().any(Statement::loops) {
            self.kernel.work = self.kernel.work.max(Work::Loops);
        }
        let mut sites: Sites = (0, 0);
        for (local, value) in each_value(&function.body) {
            let span = function.locals[local].span;
            let (products, loops) = match value {
                Value::Operation { row, subject, operands, .. } => {
                    let takes_scalar =
                        operands.iter().any(|&operand| matches!(function.locals[operand].ty, Type::Scalar(_)));
                    self.operation(row.cost, takes_scalar, subject.substituted(&generics), span)
                }
                Value::Call { function, generics: given, .. } => {
                    self.visit(*function, given.iter().map(|ty| ty.substituted(&generics)).collect(), Some(span))
                }
                _ => (0, 0),
            };
            sites = (sites.0.saturating_add(products), sites.1.saturating_add(loops));
        }
        if !self.kernel.reached.contains(&id) {
            self.kernel.reached.push(id);
        }
        self.visited.insert((id, generics), sites);
        sites
    }

    fn operation(&mut self, cost: Cost, takes_scalar: bool, subject: Type, span: Span) -> Sites {
        self.note_descriptors(&subject, span);
        let busy = subject.uint().filter(|uint| cost != Cost::Linear && !self.kernel.busy_descriptors.contains(uint));
        self.kernel.busy_descriptors.extend(busy);
        let multiplied = subject.uint().filter(|uint| !self.kernel.multiplied_descriptors.contains(uint));
        self.kernel.multiplied_descriptors.extend(multiplied.filter(|_| !matches!(cost, Cost::Linear | Cost::Loop)));
        let (work, sites) = match cost {
            Cost::Linear => (Work::Products, (0, 0)),
            Cost::Product => (Work::Products, (1, 0)),
            Cost::Loop => (Work::Divisions, (0, 1)),
            Cost::ProductAndLoop => (Work::Divisions, (1, 1)),
            Cost::Power if takes_scalar => (Work::ShortPowers, (0, 1)),
            Cost::Power => (Work::Powers, (0, 1)),
        };
        self.kernel.work = self.kernel.work.max(work);
        sites
    }
}

impl Checker<'_> {
    pub fn analyse_kernels(&mut self) {
        let mut finished = vec![false; self.program.functions.len()];
        let errors = self.diagnostics.count();
        for id in 0..finished.len() {
            self.refuse_recursion(&mut vec![id], &mut finished);
        }
        let is_recursive = self.diagnostics.count() > errors;
        if self.program.sites.len() > MAX_SITES {
            self.diagnostics
                .at(Span::call_site(), format!("a block has at most {MAX_SITES} operations that can fail; split it"));
        }
        for id in 0..self.program.functions.len() {
            if self.program.functions[id].is_kernel {
                let kernel = if is_recursive { Kernel::default() } else { self.analyse(id) };
                self.program.kernels.push(Kernel { function: id, ..kernel });
            }
        }
    }

    fn refuse_recursion(&mut self, callers: &mut Vec<usize>, finished: &mut [bool]) {
        let id = callers[callers.len() - 1];
        if finished[id] {
            return;
        }
        let function = &self.program.functions[id];
        let call_of = |(local, value): (usize, &Value)| match value {
            Value::Call { function: callee, .. } => Some((*callee, function.locals[local].span)),
            _ => None,
        };
        for (callee, span) in each_value(&function.body).into_iter().filter_map(call_of).collect::<Vec<_>>() {
            if callers.contains(&callee) {
                let name = &self.program.functions[callee].header.name;
                self.diagnostics.at(
                    span,
                    format!("this call makes `{name}` recursive, and kernels have no recursion; write a loop"),
                );
            } else {
                callers.push(callee);
                self.refuse_recursion(callers, finished);
                callers.pop();
            }
        }
        finished[id] = true;
    }

    fn analyse(&mut self, id: usize) -> Kernel {
        let program = &self.program;
        let generics = program.functions[id].generics.iter().cloned().map(Type::Generic).collect();
        let mut walk = Walk {
            program,
            kernel: Kernel::default(),
            descriptors: Vec::new(),
            constraints: Vec::new(),
            visited: HashMap::new(),
        };
        let sites = walk.visit(id, generics, None);
        let Walk { mut kernel, descriptors, constraints, .. } = walk;
        (kernel.product_sites, kernel.loop_sites) = sites;
        for constraint in constraints {
            self.settle(constraint, &mut kernel.requirements);
        }
        kernel.lanes = self.common_lanes(&descriptors);
        kernel.descriptors = descriptors.into_iter().map(|(ty, _)| ty).collect();
        kernel
    }

    /// The lane count that the explicit modes agree on.
    fn common_lanes(&mut self, used: &[(Type, Span)]) -> Option<u32> {
        let concrete =
            |(ty, span): &(Type, Span)| if let Type::Uint(descriptor) = ty { Some((*descriptor, *span)) } else { None };
        let used: Vec<(Descriptor, Span)> = used.iter().filter_map(concrete).collect();
        let (first, lanes) = used.iter().find_map(|(descriptor, _)| Some((*descriptor, descriptor.mode.lanes()?)))?;
        let fixed = format!("`{}` is `{}`", self.name(&Type::Uint(first)), first.mode);
        for (other, span) in used {
            let (name, mode, bits) = (self.name(&Type::Uint(other)), other.mode, other.bits);
            if mode.lanes().is_some_and(|own| own != lanes) {
                let problem = format!(
                    "a kernel has one lane count, but `{name}` is `{mode}` and {fixed}; give both one mode, or make one `Auto`"
                );
                self.diagnostics.at(span, problem);
            } else if bits > lanes * MAX_LANE_BITS {
                let fewest = fewest_lanes(bits);
                let problem = format!(
                    "`{name}` needs at least {fewest} lanes, but {fixed}, which fixes the kernel's lanes; make that `Auto`"
                );
                self.diagnostics.at(span, problem);
            }
        }
        Some(lanes)
    }
}
