//! Follows each kernel's calls, to find the descriptors that it uses.

use std::collections::HashSet;

use proc_macro2::Span;

use super::Checker;
use crate::ir::{DeviceCode, Function, Id, Kernel, Program, Value, each_value};
use crate::limits::with_stack;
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
            let instance: Option<usize> = self.root(function);
            let (descriptors, seen_types, seen_instances) = Default::default();
            let mut survey = Survey { program: &self.program, descriptors, seen_types, seen_instances };
            if let Some(instance) = instance {
                let Function { header, result, .. } = &self.program.instances[instance];
                survey.visit(instance, header.name.span());
                // A body that never returns has no local of its result's type.
                survey.note_descriptors(result, header.name.span());
            }
            let used: Vec<(Type, Span)> = survey.descriptors;
            let (lanes, descriptors) = (self.common_lanes(&used), used.into_iter().map(|(ty, _)| ty).collect());
            self.program.kernels.push(Kernel { function, instance, lanes, descriptors, device: DeviceCode::default() });
        }
    }
}
