//! Follows each kernel's calls, to find the descriptors that it uses, and what its kind rules out.

use std::collections::HashSet;

use limbfuse_core::descriptor::fewest_lanes;
use limbfuse_core::kind::{Kind, MAX_BLOCK_THREADS};
use proc_macro2::Span;

use super::barriers::missed_barrier;
use super::{Checker, Declaration, Progress, body};
use crate::ir::{DeviceCode, Function, Id, Kernel, Program, Value, each_value};
use crate::limits::with_stack;
use crate::parse::{WrittenKind, find_attribute, kernel_kind};
use crate::types::Type;

struct Survey<'a> {
    program: &'a Program,
    /// Each descriptor, and where it first appears.
    descriptors: Vec<(Type, Span)>,
    seen_types: HashSet<Type>,
    seen_instances: HashSet<usize>,
}

impl Survey<'_> {
    fn note_descriptors(&mut self, ty: &Type, span: Span) {
        let noted: Type = ty.uint().unwrap_or_else(|| ty.clone());
        if !self.seen_types.insert(noted.clone()) {
            return;
        }
        if noted.is_uint() {
            self.descriptors.push((noted, span));
        } else {
            self.program.inner_types(ty).iter().for_each(|part| self.note_descriptors(part, span));
        }
    }

    /// `call` is the last one on the way that this block has written.
    fn visit(&mut self, instance: usize, call: Span) {
        if !self.seen_instances.insert(instance) {
            return;
        }
        let Function { code, is_imported, .. } = &self.program.instances[instance];
        let span_of = |local: usize| if *is_imported { call } else { code.locals[local].span };
        (0..code.locals.len()).for_each(|local| self.note_descriptors(&code.locals[local].ty, span_of(local)));
        for (local, value) in each_value(&code.statements) {
            if let Value::Operation { subject, .. } = value {
                self.note_descriptors(subject, span_of(local));
            } else if let Some(callee) = value.callee() {
                with_stack(|| self.visit(callee, span_of(local)));
            }
        }
    }
}

impl Checker<'_> {
    pub fn analyse_kernels(&mut self) {
        let kernels = self.program.functions.of(self.program.block).filter(|(_, function)| function.is_kernel());
        for function in kernels.map(|(id, _)| id).collect::<Vec<Id>>() {
            let (instance, combiner): (Option<usize>, Option<usize>) = (self.root(function), self.combiner(function));
            let (descriptors, seen_types, seen_instances) = Default::default();
            let mut survey = Survey { program: &self.program, descriptors, seen_types, seen_instances };
            for root in instance.into_iter().chain(combiner) {
                let Function { header, result, .. } = &self.program.instances[root];
                survey.visit(root, header.name.span());
                // A body that never returns has no local of its result's type.
                survey.note_descriptors(result, header.name.span());
            }
            let used: Vec<(Type, Span)> = survey.descriptors;
            let lanes: Option<u32> = self.common_lanes(&used);
            let descriptors: Vec<Type> = used.into_iter().map(|(ty, _)| ty).collect();
            let kernel = Kernel { function, instance, combiner, lanes, descriptors, device: DeviceCode::default() };
            self.check_barriers(&kernel);
            self.program.kernels.push(kernel);
        }
    }

    /// `None` for a kernel that has none, or after an error.
    fn combiner(&mut self, kernel: Id) -> Option<usize> {
        let attribute = find_attribute(&self.items.functions[kernel.index].attributes, "kernel")?;
        let WrittenKind::Combining(_, path) = kernel_kind(attribute)? else { return None };
        let id: Id = body::add_combiner(self, kernel, &path)?;
        self.progress.insert(Declaration::Body(id), Progress::Done);
        let instance: usize = self.root(id)?;
        if self.program.leads_to(instance, |value| matches!(value, Value::Instance | Value::Barrier)) {
            self.error(path, "a combining function belongs to no instance, so it cannot call `instance()`, `dbg!` or `barrier()`; make the index a part of the value");
        }
        Some(instance)
    }

    fn check_barriers(&mut self, kernel: &Kernel) {
        let Some(instance) = kernel.instance else { return };
        let Function { header, kind, .. } = &self.program.instances[instance];
        let Kind::Block(size) = *kind else {
            if self.program.leads_to(instance, |value| matches!(value, Value::Barrier)) {
                self.diagnostics
                    .on(&header.name, "this kernel has a barrier, but no blocks; write `#[kernel(block = N)]`");
            }
            return;
        };
        let needed = |ty: &Type| if let Type::Uint(descriptor) = ty { fewest_lanes(descriptor.bits) } else { 1 };
        let lanes: u32 = kernel.lanes.or(kernel.descriptors.iter().map(needed).max()).unwrap_or(1);
        if size * lanes > MAX_BLOCK_THREADS {
            let most: u32 = MAX_BLOCK_THREADS / lanes;
            self.diagnostics.on(&header.name, format!("an instance takes {lanes} of a block's {MAX_BLOCK_THREADS} threads, so write `block = {most}` or less"));
        }
        if let Some(span) = missed_barrier(&self.program, instance, size) {
            self.diagnostics.at(span, format!("some instances of a block could miss this barrier, since the way here depends on their own data; put it outside that branch or loop, and after no early `return`. All have the same constants, `&T` parameters, `instances()` and `instance() / {size}`"));
        }
    }
}
