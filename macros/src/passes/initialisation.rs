//! Refuses a use of a `let x;` that some way through the code reaches before any assignment.

use std::collections::{BTreeSet, HashMap};

use crate::diagnostics::Diagnostics;
use crate::ir::{Code, Label, LocalId, Mention, Statement};

/// Variables that may have no value yet. It is empty where code cannot be reached.
type Unset = BTreeSet<LocalId>;

struct Flow<'a> {
    code: &'a Code,
    diagnostics: &'a mut Diagnostics,
    at_labels: HashMap<Label, Unset>,
    reported: BTreeSet<LocalId>,
}

pub fn check(code: &Code, diagnostics: &mut Diagnostics) {
    Flow { code, diagnostics, at_labels: HashMap::new(), reported: BTreeSet::new() }
        .follow(&code.statements, &mut Unset::new());
}

impl Flow<'_> {
    fn follow(&mut self, statements: &[Statement], unset: &mut Unset) {
        for statement in statements {
            self.refuse_uses(statement, unset);
            match statement {
                // The compiler assigns its own temporaries on every way.
                Statement::Declare(local) if self.code.locals[*local].name.is_some() => _ = unset.insert(*local),
                Statement::Assign(place, _) => _ = place.whole_local().map(|local| unset.remove(&local)),
                Statement::If(_, yes, no) => {
                    let mut otherwise: Unset = unset.clone();
                    self.follow(yes, unset);
                    self.follow(no, &mut otherwise);
                    unset.append(&mut otherwise);
                }
                // A later round has no fewer values than the first.
                Statement::Loop(body, _) => {
                    self.follow(body, unset);
                    unset.clear();
                }
                Statement::Block(label, body) => {
                    self.follow(body, unset);
                    unset.extend(self.at_labels.remove(label).into_iter().flatten());
                }
                Statement::Break(label) => self.at_labels.entry(*label).or_default().append(unset),
                Statement::Return(_) | Statement::Fail(..) => unset.clear(),
                Statement::Let(..) | Statement::Declare(_) => {}
            }
        }
    }

    fn refuse_uses(&mut self, statement: &Statement, unset: &Unset) {
        // A variable is read into a temporary, which has the place of its mention.
        let (at, assigns_whole): (LocalId, bool) = match statement {
            Statement::Let(local, _) => (*local, false),
            Statement::Assign(place, value) => (*value, place.steps.is_empty()),
            _ => return,
        };
        statement.mentions(&mut |local, mention| {
            let is_use: bool = unset.contains(local) && !(assigns_whole && mention == Mention::Assigns);
            if let Some(name) =
                self.code.locals[*local].name.as_ref().filter(|_| is_use && self.reported.insert(*local))
            {
                let problem =
                    format!("`{name}` may have no value here; give it one in its `let`, or on every way to this line");
                self.diagnostics.at(self.code.locals[at].span, problem);
            }
        });
    }
}
