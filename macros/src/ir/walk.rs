//! Walks over statements, and over the locals and places that each one mentions.

use std::collections::HashSet;

use super::{Argument, Label, LocalId, Place, Root, Statement, Step, Value};

/// How a statement uses a local.
#[derive(Clone, Copy, PartialEq)]
pub enum Mention {
    Defines,
    Reads,
    /// All of it or a part, without reading it.
    Assigns,
    /// Lends it to a function that may read and write it.
    Updates,
}

impl Mention {
    pub fn writes(self) -> bool {
        matches!(self, Mention::Assigns | Mention::Updates)
    }
}

/// One walk for `&` and for `&mut`.
macro_rules! walks {
    ($walk:ident, $lists:ident, $mentions:ident $(, $mut:tt)?) => {
        /// Visits every statement in order, each before those inside it.
        #[allow(clippy::needless_lifetimes, reason = "only the shared walk lends its statements beyond a visit")]
        pub fn $walk<'a>(statements: &'a $($mut)? [Statement], visit: &mut impl FnMut(walks!(@visited 'a $($mut)?))) {
            for statement in statements {
                visit(statement);
                statement.$lists().for_each(|inside| $walk(inside, visit));
            }
        }

        impl Statement {
            /// The lists of statements directly inside this one.
            pub fn $lists(& $($mut)? self) -> impl Iterator<Item = & $($mut)? Vec<Statement>> {
                let lists = match self {
                    Statement::If(_, yes, no) => [Some(yes), Some(no)],
                    Statement::Loop(body, _) | Statement::Block(_, body) => [Some(body), None],
                    _ => [None, None],
                };
                lists.into_iter().flatten()
            }

            /// Visits the locals of this statement, but not of those inside it. What it reads comes first.
            pub fn $mentions(& $($mut)? self, visit: &mut impl FnMut(& $($mut)? LocalId, Mention)) {
                fn in_place(place: & $($mut)? Place, mention: Mention, visit: &mut impl FnMut(& $($mut)? LocalId, Mention)) {
                    let is_indirect: bool = place.steps.iter().any(|step| matches!(step, Step::Deref(_)));
                    for step in & $($mut)? place.steps {
                        match step {
                            Step::Index(index) => visit(index, Mention::Reads),
                            Step::Range(start, len) => [start, len].into_iter().for_each(|each| visit(each, Mention::Reads)),
                            _ => {}
                        }
                    }
                    if let Root::Local(local) = & $($mut)? place.root {
                        visit(local, if is_indirect { Mention::Reads } else { mention });
                    }
                }
                let (defined, value) = match self {
                    Statement::Let(local, value) => (local, value),
                    Statement::Declare(local) => return visit(local, Mention::Defines),
                    Statement::Assign(place, value) => {
                        visit(value, Mention::Reads);
                        return in_place(place, Mention::Assigns, visit);
                    }
                    Statement::If(local, ..) | Statement::Return(local) | Statement::Fail(local, _) => {
                        return visit(local, Mention::Reads);
                    }
                    Statement::Loop(..) | Statement::Block(..) | Statement::Break(_) => return,
                };
                let mut read = |local: & $($mut)? LocalId| visit(local, Mention::Reads);
                match value {
                    Value::Literal(_) | Value::Number(_) | Value::Blank | Value::Instance | Value::Instances | Value::Barrier | Value::Error(_) => {}
                    Value::Read(place) | Value::Borrow(_, place) | Value::Length(place) => in_place(place, Mention::Reads, visit),
                    Value::Aggregate(operands) | Value::Operation { operands, .. } => IntoIterator::into_iter(operands).for_each(read),
                    Value::Atomic(_, place, operands) => {
                        IntoIterator::into_iter(operands).for_each(read);
                        in_place(place, Mention::Reads, visit);
                    }
                    Value::Unary(_, a) | Value::Print(_, a) => read(a),
                    Value::Binary(_, a, b) | Value::Equal(a, b) => [a, b].into_iter().for_each(read),
                    Value::Select(condition, a, b) => [condition, a, b].into_iter().for_each(read),
                    Value::Call { arguments, .. } => {
                        for argument in arguments {
                            match argument {
                                Argument::Value(local) => visit(local, Mention::Reads),
                                Argument::Borrowed(place) => in_place(place, Mention::Reads, visit),
                                Argument::BorrowedMut(place) => in_place(place, Mention::Updates, visit),
                            }
                        }
                    }
                }
                visit(defined, Mention::Defines);
            }
        }
    };
    (@visited $life:lifetime) => { &$life Statement };
    (@visited $life:lifetime mut) => { &mut Statement };
}
walks!(walk, lists, mentions);
walks!(walk_mut, lists_mut, mentions_mut, mut);

impl Statement {
    /// The places of this statement, but not of those inside it.
    pub fn places_mut(&mut self) -> Vec<&mut Place> {
        match self {
            Statement::Assign(place, _)
            | Statement::Let(
                _,
                Value::Read(place) | Value::Borrow(_, place) | Value::Length(place) | Value::Atomic(_, place, _),
            ) => vec![place],
            Statement::Let(_, Value::Call { arguments, .. }) => {
                arguments.iter_mut().filter_map(Argument::place_mut).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Every mention of a local, at any depth.
pub fn each_mention(statements: &[Statement], mut visit: impl FnMut(LocalId, Mention)) {
    walk(statements, &mut |statement| statement.mentions(&mut |&local, mention| visit(local, mention)));
}

/// For each local, with its definition.
pub fn mention_counts(code: &super::Code) -> Vec<usize> {
    let mut counts: Vec<usize> = vec![0; code.locals.len()];
    each_mention(&code.statements, |local, _| counts[local] += 1);
    counts
}

/// The locals that are written after their definition.
pub fn written_locals(statements: &[Statement]) -> HashSet<LocalId> {
    let mut written: HashSet<LocalId> = HashSet::new();
    each_mention(statements, |local, mention| written.extend(mention.writes().then_some(local)));
    written
}

/// Every definition by a `Let`, in order.
pub fn each_value(statements: &[Statement]) -> Vec<(LocalId, &Value)> {
    let mut values: Vec<(LocalId, &Value)> = Vec::new();
    walk(statements, &mut |statement| {
        if let Statement::Let(local, value) = statement {
            values.push((*local, value));
        }
    });
    values
}

pub fn any_statement(statements: &[Statement], wanted: impl Fn(&Statement) -> bool) -> bool {
    let mut found = false;
    walk(statements, &mut |statement| found |= wanted(statement));
    found
}

fn jumps_to(statements: &[Statement], label: Label) -> bool {
    any_statement(statements, |statement| matches!(statement, Statement::Break(target) if *target == label))
}

/// Whether the end can be reached. No statement follows one that cannot be passed.
pub fn falls_through(statements: &[Statement]) -> bool {
    match statements.last() {
        Some(Statement::Break(_) | Statement::Return(_) | Statement::Fail(..) | Statement::Loop(..)) => false,
        Some(Statement::If(_, yes, no)) => falls_through(yes) || falls_through(no),
        Some(Statement::Block(label, body)) => falls_through(body) || jumps_to(body, *label),
        _ => true,
    }
}

/// For each call in order, the local that it defines and the instance that it calls.
pub fn each_call(statements: &[Statement]) -> Vec<(LocalId, usize)> {
    let call = |(local, value): (LocalId, &Value)| Some((local, value.callee()?));
    each_value(statements).into_iter().filter_map(call).collect()
}
