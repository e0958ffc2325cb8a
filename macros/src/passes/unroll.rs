//! `#[unroll]`: folds one round after another, until the way to the next is ruled out.

use proc_macro2::Span;

use super::fold::{Fact, Folder};
use crate::ir::{Statement, Unroll, written_locals};
use crate::limits::{MAX_OPERATIONS, MAX_UNROLLED_ROUNDS};

impl Folder<'_> {
    pub fn unroll(&mut self, body: &[Statement], span: Span, output: &mut Vec<Statement>) {
        let (state, open_blocks, operations) = (self.state.clone(), self.open_blocks.clone(), self.operations);
        // Tests before the loop, such as whether it has any round, say nothing of how it ends.
        let earlier_exits = std::mem::take(&mut self.left_at_load);
        let mut rounds: Vec<Statement> = self.list(body);
        let ends_at_load: bool =
            self.state.is_some() && self.left_at_load.iter().any(|label| open_blocks.contains_key(label));
        self.left_at_load.extend(earlier_exits);
        if ends_at_load {
            (self.state, self.open_blocks, self.operations) = (state, open_blocks, operations);
            return self.leave_to_nvrtc(body, span, output);
        }
        // A `while` takes one round more, to find its condition false.
        for _ in 0..MAX_UNROLLED_ROUNDS {
            if self.state.is_none() || self.operations > MAX_OPERATIONS || self.has_failed {
                break;
            }
            rounds.extend(self.list(body));
        }
        output.append(&mut rounds);
        if self.state.take().is_some() && !std::mem::replace(&mut self.has_failed, true) {
            let limits = format!("at most {MAX_UNROLLED_ROUNDS} rounds and {MAX_OPERATIONS} operations");
            self.diagnostics.at(span, format!("`#[unroll]` needs a loop of constant length, with {limits}; remove it"));
        }
    }

    /// For a loop whose length depends on a type argument. So do the counters in it.
    fn leave_to_nvrtc(&mut self, body: &[Statement], span: Span, output: &mut Vec<Statement>) {
        for local in written_locals(body) {
            self.state.iter_mut().filter_map(|state| state.get_mut(&local)).for_each(|fact| *fact = Fact::AtLoad);
        }
        output.push(Statement::Loop(self.list(body), Some(Unroll { span })));
        self.state = None;
    }
}
