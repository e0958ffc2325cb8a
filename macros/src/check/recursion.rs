//! Refuses recursion, since a kernel's stack has one size.

use proc_macro2::Span;

use super::Checker;
use crate::ir::{Code, LocalId, Value, each_value};
use crate::limits::with_stack;

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    Unseen,
    Open,
    Finished,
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
        let code: &Code = &self.program.functions[id].code;
        let call_of = |(local, value): (LocalId, &Value)| match value {
            Value::Call { function, .. } => Some((*function, code.locals[local].span)),
            _ => None,
        };
        let calls: Vec<(usize, Span)> = each_value(&code.statements).into_iter().filter_map(call_of).collect();
        for (callee, span) in calls {
            if visits[callee] == Visit::Open {
                let name = &self.program.functions[callee].header.name;
                self.diagnostics.at(
                    span,
                    format!("this call makes `{name}` recursive, and kernels have no recursion; write a loop"),
                );
            }
            with_stack(|| self.follow_calls(callee, visits));
        }
        visits[id] = Visit::Finished;
    }
}
