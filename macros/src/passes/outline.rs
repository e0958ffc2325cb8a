//! Cuts a long function into pieces, each a function that is never inlined.
//!
//! A piece takes the locals that it shares with the rest. It returns those that it defines or assigns, and a number
//! that says by which jump it ended. A large local stays where it is, and is lent.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use proc_macro2::Span;
use quote::format_ident;

use crate::ir::{
    Argument, Callee, Code, Function, Header, Inline, Label, Local, LocalId, Mention, Parameter, Passing, Place,
    Program, Reference, Role, Statement, Step, Value, each_mention, falls_through, walk, walk_mut,
};
use crate::types::Type;

/// The size of a statement, without those inside it.
pub type Measure<'a> = &'a dyn Fn(&Code, &Statement) -> u64;

struct Cutter<'a> {
    /// Without its statements.
    function: Function,
    program: &'a Program,
    piece_size: u64,
    measure: Measure<'a>,
    /// How often each local is mentioned in what is left of the function.
    mentions: HashMap<LocalId, usize>,
    pieces: &'a mut Vec<Function>,
}

/// How a run of statements uses a local.
#[derive(Default)]
struct Use {
    mentions: usize,
    is_defined: bool,
    is_written: bool,
}

/// A jump out of a piece.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Break(Label),
    Return,
}

/// Turns each jump out of a piece into one to its end.
struct Exits {
    inner_labels: HashSet<Label>,
    end: Label,
    /// Holds 0, or the position of the exit that was taken, from 1.
    taken: LocalId,
    /// Holds what a `Return` gave.
    returned: LocalId,
    found: Vec<Exit>,
}

/// What is left of the function. Its pieces are added to `functions`, each after those that it calls.
pub fn run(
    mut function: Function,
    program: &Program,
    piece_size: u64,
    measure: Measure<'_>,
    functions: &mut Vec<Function>,
) -> Function {
    let statements: Vec<Statement> = std::mem::take(&mut function.code.statements);
    let mut cutter = Cutter { function, program, piece_size, measure, mentions: HashMap::new(), pieces: functions };
    cutter.count_mentions(&statements);
    cutter.function.code.statements = cutter.cut(statements).0;
    cutter.function
}

impl Exits {
    fn redirect(&mut self, statements: &mut Vec<Statement>, code: &mut Code, span: Span) {
        statements.iter_mut().flat_map(Statement::lists_mut).for_each(|inside| self.redirect(inside, code, span));
        let (exit, value): (Exit, Option<LocalId>) = match statements.last() {
            Some(Statement::Break(label)) if !self.inner_labels.contains(label) => (Exit::Break(*label), None),
            Some(Statement::Return(value)) => (Exit::Return, Some(*value)),
            _ => return,
        };
        statements.pop();
        statements.extend(value.map(|value| Statement::Assign(Place::of(self.returned), value)));
        let position: usize = self.found.iter().position(|known| *known == exit).unwrap_or(self.found.len());
        self.found.extend((position == self.found.len()).then_some(exit));
        let number: LocalId = code.define(statements, Type::U32, Value::Literal((position + 1).into()), span);
        statements.extend([Statement::Assign(Place::of(self.taken), number), Statement::Break(self.end)]);
    }

    /// After the call of a piece, takes the jump that the piece could not.
    fn resume(&self, passes: bool, code: &mut Code, span: Span, output: &mut Vec<Statement>) {
        for (position, exit) in self.found.iter().enumerate() {
            let jump: Statement =
                if let Exit::Break(label) = exit { Statement::Break(*label) } else { Statement::Return(self.returned) };
            if !passes && position + 1 == self.found.len() {
                return output.push(jump);
            }
            let number: LocalId = code.define(output, Type::U32, Value::Literal((position + 1).into()), span);
            let is_taken: LocalId = code.define(output, Type::BOOL, Value::Equal(self.taken, number), span);
            output.push(Statement::If(is_taken, vec![jump], Vec::new()));
        }
        // Such a piece only fails or runs for ever, and both back ends need to see that nothing follows.
        output.extend((!passes).then(|| Statement::Loop(Vec::new(), None)));
    }
}

impl Cutter<'_> {
    fn count_mentions(&mut self, statements: &[Statement]) {
        each_mention(statements, |local, _| *self.mentions.entry(local).or_default() += 1);
    }

    fn size_of(&self, statement: &Statement) -> u64 {
        let mut size: u64 = 0;
        walk(std::slice::from_ref(statement), &mut |each| {
            size = size.saturating_add((self.measure)(&self.function.code, each))
        });
        size
    }

    /// The list once it is about a piece's size, and that size. Inner lists come first, so that a short loop stays whole.
    fn cut(&mut self, statements: Vec<Statement>) -> (Vec<Statement>, u64) {
        let mut sized: Vec<(Statement, u64)> = Vec::new();
        for mut statement in statements {
            let mut size: u64 = (self.measure)(&self.function.code, &statement);
            for inside in statement.lists_mut() {
                let (left, inner_size) = self.cut(std::mem::take(inside));
                (*inside, size) = (left, size + inner_size);
            }
            sized.push((statement, size));
        }
        let total = |sized: &[(Statement, u64)]| sized.iter().map(|each| each.1).sum::<u64>();
        let mut size: u64 = total(&sized);
        while size > self.piece_size {
            sized = self.grouped(sized);
            // With many locals in use throughout, the calls are nearly as long as what they replace.
            if std::mem::replace(&mut size, total(&sized)) < 2 * size {
                break;
            }
        }
        (sized.into_iter().map(|each| each.0).collect(), size)
    }

    fn grouped(&mut self, sized: Vec<(Statement, u64)>) -> Vec<(Statement, u64)> {
        let (mut output, mut rest) = (Vec::new(), sized.into_iter().peekable());
        while let Some(first) = rest.next() {
            let (mut size, mut group) = (first.1, vec![first]);
            while let Some(next) = rest.next_if(|next| size + next.1 <= self.piece_size) {
                size += next.1;
                group.push(next);
            }
            if size < self.piece_size / 4 {
                output.append(&mut group);
            } else {
                let call: Vec<Statement> = self.extract(group.into_iter().map(|each| each.0).collect());
                output.extend(call.into_iter().map(|statement| {
                    let size: u64 = self.size_of(&statement);
                    (statement, size)
                }));
            }
        }
        output
    }

    /// The locals that these statements share with the rest of the function, which no longer counts their mentions.
    fn take_shared(&mut self, statements: &[Statement]) -> BTreeMap<LocalId, Use> {
        let mut uses: BTreeMap<LocalId, Use> = BTreeMap::new();
        each_mention(statements, |local, mention| {
            let own: &mut Use = uses.entry(local).or_default();
            own.mentions += 1;
            own.is_defined |= mention == Mention::Defines;
            own.is_written |= mention.writes();
        });
        uses.retain(|local, own| {
            let elsewhere: &mut usize = self.mentions.entry(*local).or_default();
            *elsewhere -= own.mentions;
            *elsewhere > 0 || !own.is_defined
        });
        uses
    }

    /// Makes a piece of these statements, and gives those that take their place.
    fn extract(&mut self, mut body: Vec<Statement>) -> Vec<Statement> {
        let (shared, span, passes) = (self.take_shared(&body), self.function.header.name.span(), falls_through(&body));
        let code: &mut Code = &mut self.function.code;
        let is_lent = |local: &LocalId| {
            code.locals[*local].passing != Passing::Value || self.program.is_large(&code.locals[*local].ty)
        };
        let lent: BTreeSet<LocalId> = shared.keys().copied().filter(is_lent).collect();
        let mut call: Vec<Statement> = Vec::new();
        code.declare_outside(&mut body, &lent, &mut call);

        let mut inner_labels: HashSet<Label> = HashSet::new();
        walk(&body, &mut |each| {
            inner_labels.extend(if let Statement::Block(label, _) = each { Some(*label) } else { None })
        });
        let (taken, returned) = (code.temporary(Type::U32, span), code.temporary(self.function.result.clone(), span));
        let mut exits = Exits { inner_labels, end: code.label(), taken, returned, found: Vec::new() };
        exits.redirect(&mut body, code, span);

        // Each local that the piece returns, the one that holds it at the piece's end, and whether the call defines it.
        let mut results: Vec<(LocalId, LocalId, bool)> = Vec::new();
        let mut parameters: Vec<(LocalId, Passing)> = Vec::new();
        let mut statements: Vec<Statement> = Vec::new();
        for (&local, own) in &shared {
            if lent.contains(&local) {
                parameters.push((
                    local,
                    if own.is_written || own.is_defined { Passing::BorrowedMut } else { Passing::Borrowed },
                ));
            } else if !own.is_defined {
                parameters.push((local, Passing::Value));
                results.extend(own.is_written.then_some((local, local, false)));
            } else if exits.found.is_empty() {
                results.push((local, local, true));
            } else {
                // A jump may pass its definition.
                let holder: LocalId = code.twin(local);
                statements.push(Statement::Declare(holder));
                body.push(Statement::Assign(Place::of(holder), local));
                results.push((local, holder, true));
            }
        }
        if exits.found.is_empty() {
            statements = body;
        } else {
            statements.push(Statement::Let(taken, Value::Literal(0.into())));
            results.push((taken, taken, true));
            if exits.found.contains(&Exit::Return) {
                statements.push(Statement::Declare(returned));
                results.push((returned, returned, true));
            }
            statements.push(Statement::Block(exits.end, body));
        }
        let result = Type::Tuple(results.iter().map(|each| code.locals[each.0].ty.clone()).collect());
        if falls_through(&statements) {
            let all: LocalId = code.define(
                &mut statements,
                result.clone(),
                Value::Aggregate(results.iter().map(|each| each.1).collect()),
                span,
            );
            statements.push(Statement::Return(all));
        }

        let arguments = parameters.iter().map(|&(local, passing)| match passing {
            Passing::Value => Argument::Value(local),
            Passing::Borrowed => Argument::Borrowed(Place::of(local)),
            Passing::BorrowedMut => Argument::BorrowedMut(Place::of(local)),
        });
        let value = Value::Call {
            callee: Callee::Instance(self.pieces.len()),
            arguments: arguments.collect(),
            site: None,
            path: 0,
        };
        let all: LocalId = code.define(&mut call, result.clone(), value, span);
        for (position, (local, _, is_new)) in results.into_iter().enumerate() {
            let part: LocalId = if is_new { local } else { code.twin(local) };
            call.push(Statement::Let(part, Value::Read(Place::of(all).then(Step::Part(position)))));
            call.extend((!is_new).then(|| Statement::Assign(Place::of(local), part)));
        }
        exits.resume(passes, code, span, &mut call);
        self.count_mentions(&call);
        self.pieces.push(self.piece(&parameters, result, statements));
        call
    }

    /// A function of statements that name the locals of the one being cut.
    fn piece(&self, parameters: &[(LocalId, Passing)], result: Type, mut statements: Vec<Statement>) -> Function {
        let Function { header, generics, predicates, constraints, code, .. } = &self.function;
        let mut locals: Vec<Local> =
            parameters.iter().map(|&(local, passing)| Local { passing, ..code.locals[local].clone() }).collect();
        let parameter = |Local { ty, passing, span, .. }: Local| Parameter {
            name: format_ident!("shared"),
            ty,
            reference: Reference::None,
            passing,
            is_scratch: false,
            span,
        };
        let declared: Vec<Parameter> = locals.iter().cloned().map(parameter).collect();
        let mut renamed: HashMap<LocalId, LocalId> = parameters.iter().map(|each| each.0).zip(0..).collect();
        walk_mut(&mut statements, &mut |statement| {
            statement.mentions_mut(&mut |local, _| {
                *local = *renamed.entry(*local).or_insert_with(|| {
                    locals.push(code.locals[*local].clone());
                    locals.len() - 1
                });
            });
        });
        Function {
            header: Header { attributes: Vec::new(), ..header.clone() },
            role: Role::Helper,
            generics: generics.clone(),
            predicates: predicates.clone(),
            parameters: declared,
            has_receiver: false,
            result,
            inline: Inline::Never,
            code: Code { locals, statements, labels: code.labels },
            constraints: constraints.clone(),
            ..self.function
        }
    }
}
