//! Follows each kernel's calls, to find the descriptors that it uses and its rules on widths.

use std::collections::HashSet;

use proc_macro2::Span;

use super::Checker;
use crate::ir::{Constraint, Function, Kernel, Program, Value, each_value};
use crate::limits::with_stack;
use crate::types::Type;

struct Survey<'a> {
    program: &'a Program,
    /// Each descriptor, and where it first appears.
    descriptors: Vec<(Type, Span)>,
    constraints: Vec<Constraint>,
    seen_types: HashSet<Type>,
    seen_calls: HashSet<(usize, Vec<Type>)>,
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

    fn visit(&mut self, id: usize, generics: Vec<Type>, call: Option<Span>) {
        if !self.seen_calls.insert((id, generics.clone())) {
            return;
        }
        let Function { header, code, constraints, .. } = &self.program.functions[id];
        for local in &code.locals {
            self.note_descriptors(&local.ty.substituted(&generics), local.span);
        }
        for constraint in constraints {
            let rule = constraint.rule.map_types(|ty| ty.substituted(&generics));
            let message = format!("in `{}`, {}", header.name, constraint.message);
            self.constraints.push(Constraint { rule, message, span: call.unwrap_or(constraint.span) });
        }
        for (local, value) in each_value(&code.statements) {
            let span: Span = code.locals[local].span;
            match value {
                Value::Operation { subject, .. } => self.note_descriptors(&subject.substituted(&generics), span),
                Value::Call { function, generics: given, .. } => {
                    with_stack(|| {
                        self.visit(*function, given.iter().map(|ty| ty.substituted(&generics)).collect(), Some(span))
                    });
                }
                _ => {}
            }
        }
    }
}

impl Checker<'_> {
    pub fn analyse_kernels(&mut self) {
        let is_recursive: bool = self.refuse_recursion();
        for id in 0..self.program.functions.len() {
            if self.program.functions[id].is_kernel {
                let kernel = if is_recursive { Kernel::default() } else { self.analyse(id) };
                self.program.kernels.push(Kernel { function: id, ..kernel });
            }
        }
    }

    fn analyse(&mut self, id: usize) -> Kernel {
        let program: &Program = &self.program;
        let (descriptors, constraints, seen_types, seen_calls) = Default::default();
        let mut survey = Survey { program, descriptors, constraints, seen_types, seen_calls };
        survey.visit(id, program.functions[id].generics.iter().cloned().map(Type::Generic).collect(), None);
        // A body that never returns has no local of its result's type.
        survey.note_descriptors(&program.functions[id].result, program.functions[id].header.name.span());
        let (Survey { descriptors, constraints, .. }, mut kernel) = (survey, Kernel::default());
        for constraint in constraints {
            self.settle(constraint, &mut kernel.requirements);
        }
        kernel.lanes = self.common_lanes(&descriptors);
        kernel.descriptors = descriptors.into_iter().map(|(ty, _)| ty).collect();
        kernel
    }
}
