//! Refuses recursion, since a kernel's stack has one size, and calls that nest deeper than rustc can follow.

use proc_macro2::Span;

use super::Checker;
use crate::ir::each_call;
use crate::limits::{MAX_CALL_DEPTH, with_stack};

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    Open,
    /// With the length of the longest chain of calls from it.
    Finished(usize),
}

impl Checker<'_> {
    /// Whether there is any.
    pub fn refuse_recursion(&mut self) -> bool {
        let (mut visits, errors) = (vec![Visit::Unseen; self.program.functions.len()], self.diagnostics.count());
        (0..visits.len()).for_each(|id| self.follow_calls(id, &mut visits));
        self.diagnostics.count() > errors
    }

    fn follow_calls(&mut self, id: usize, visits: &mut [Visit]) {
        if visits[id] != Visit::Unseen {
            return;
        }
        visits[id] = Visit::Open;
        let mut depth: usize = 0;
        for (local, callee) in each_call(&self.program.functions[id].code.statements) {
            let span: Span = self.program.functions[id].code.locals[local].span;
            if visits[callee] == Visit::Open {
                let name = &self.program.functions[callee].header.name;
                self.diagnostics.at(
                    span,
                    format!("this call makes `{name}` recursive, and kernels have no recursion; write a loop"),
                );
            }
            with_stack(|| self.follow_calls(callee, visits));
            let Visit::Finished(below) = visits[callee] else { continue };
            if below == MAX_CALL_DEPTH && depth <= below {
                self.diagnostics.at(span, format!("calls nest at most {MAX_CALL_DEPTH} deep; write a loop"));
            }
            depth = depth.max(below + 1);
        }
        visits[id] = Visit::Finished(depth);
    }
}
