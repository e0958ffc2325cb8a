//! Removes the values that nothing reads, and the assignments to them.

use crate::ir::{Code, Mention, Passing, Root, Statement, each_mention};

/// For each local, how often the code that is left mentions it.
struct Liveness<'a> {
    code: &'a Code,
    reads: Vec<usize>,
    assignments: Vec<usize>,
}

pub fn remove(code: &mut Code) {
    let mut statements: Vec<Statement> = std::mem::take(&mut code.statements);
    let mut liveness = Liveness { code, reads: vec![0; code.locals.len()], assignments: vec![0; code.locals.len()] };
    each_mention(&statements, |local, mention| liveness.count(local, mention, 1));
    liveness.sweep(&mut statements);
    code.statements = statements;
}

impl Liveness<'_> {
    fn count(&mut self, local: usize, mention: Mention, change: isize) {
        let count: &mut usize = match mention {
            Mention::Defines => return,
            Mention::Assigns => &mut self.assignments[local],
            Mention::Reads | Mention::Updates => &mut self.reads[local],
        };
        *count = count.wrapping_add_signed(change);
    }

    fn is_dead(&self, statement: &Statement) -> bool {
        let is_unused = |local: usize| self.reads[local] == 0 && self.assignments[local] == 0;
        match statement {
            Statement::Let(local, value) => value.is_pure() && is_unused(*local),
            Statement::Declare(local) => is_unused(*local),
            Statement::Assign(place, _) => {
                matches!(place.root, Root::Local(local) if self.reads[local] == 0 && self.code.locals[local].passing == Passing::Value)
            }
            Statement::If(_, yes, no) => yes.is_empty() && no.is_empty(),
            _ => false,
        }
    }

    /// From the end, so that what only dead code reads is dead by the time that its turn comes.
    fn sweep(&mut self, statements: &mut Vec<Statement>) {
        statements.reverse();
        statements.retain_mut(|statement| {
            statement.lists_mut().for_each(|inside| self.sweep(inside));
            let is_dead: bool = self.is_dead(statement);
            if is_dead {
                statement.mentions(&mut |&local, mention| self.count(local, mention, -1));
            }
            !is_dead
        });
        statements.reverse();
    }
}
