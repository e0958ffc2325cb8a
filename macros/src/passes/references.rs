//! Replaces references by the places that they stand for.
//!
//! No reference leaves its function, so the places that one can stand for are known but for their indices. It becomes
//! a handle: the number of its place among those, then the indices. A use tests that number, and names each place
//! outright. So no value needs an address, and a reference may choose between registers and memory.

use std::collections::{BTreeSet, HashMap, HashSet};

use proc_macro2::Span;

use crate::diagnostics::Diagnostics;
use crate::ir::{
    Argument, BinaryOp, Code, LocalId, Place, Program, Root, Statement, Step, Value, each_value, written_locals,
};
use crate::limits::MAX_REFERENTS;
use crate::types::{ReferenceId, Type};

/// For each reference, its places, in which every index, start and length is local 0.
type Referents = HashMap<ReferenceId, Vec<Place>>;

/// What holds when each of these locals has this number.
pub type Case<T> = (Vec<(LocalId, usize)>, T);

fn indices_mut(place: &mut Place) -> impl Iterator<Item = &mut LocalId> {
    place.steps.iter_mut().flat_map(|step| match step {
        Step::Index(index) => vec![index],
        Step::Range(start, len) => vec![start, len],
        _ => Vec::new(),
    })
}

fn indices_of(place: &Place) -> Vec<LocalId> {
    indices_mut(&mut place.clone()).map(|index| *index).collect()
}

/// The same place with no step after a sub-slice. `offset` adds a step's position to a sub-slice's start.
fn flattened(place: &Place, mut offset: impl FnMut(LocalId, &Step) -> LocalId) -> Place {
    let mut steps: Vec<Step> = Vec::new();
    for step in &place.steps {
        let merged: Step = match (steps.pop_if(|last| matches!(last, Step::Range(..))), step) {
            (Some(Step::Range(start, _)), Step::Range(_, len)) => Step::Range(offset(start, step), *len),
            (Some(Step::Range(start, _)), _) => Step::Index(offset(start, step)),
            _ => step.clone(),
        };
        steps.push(merged);
    }
    Place { root: place.root, steps }
}

fn without_indices(place: &Place) -> Place {
    let mut form: Place = flattened(place, |start, _| start);
    indices_mut(&mut form).for_each(|index| *index = 0);
    form
}

fn extended(place: &Place, steps: &[Step]) -> Place {
    Place { root: place.root, steps: [&place.steps, steps].concat() }
}

/// Where the last reference on the way is, its id, and the steps after it.
fn split_at_reference(place: &Place) -> Option<(Place, ReferenceId, &[Step])> {
    let found =
        |(position, step): (usize, &Step)| if let Step::Deref(id) = step { Some((position, *id)) } else { None };
    let (position, id) = place.steps.iter().enumerate().rev().find_map(found)?;
    Some((Place { root: place.root, steps: place.steps[..position].to_vec() }, id, &place.steps[position + 1..]))
}

/// Follows every borrow until nothing is added. An `Err` is a borrow that adds too many places.
fn find_referents(code: &Code) -> Result<Referents, LocalId> {
    let (mut referents, values) = (Referents::new(), each_value(&code.statements));
    loop {
        let mut has_grown = false;
        for &(local, value) in &values {
            let Value::Borrow(id, place) = value else { continue };
            let reached: Vec<Place> = match split_at_reference(place) {
                Some((_, source, rest)) => {
                    referents.get(&source).into_iter().flatten().map(|start| extended(start, rest)).collect()
                }
                None => vec![place.clone()],
            };
            let known: &mut Vec<Place> = referents.entry(*id).or_default();
            for place in reached.iter().map(without_indices) {
                if !known.contains(&place) {
                    known.push(place);
                    has_grown = true;
                }
            }
            if known.len() > MAX_REFERENTS {
                return Err(local);
            }
        }
        if !has_grown {
            return Ok(referents);
        }
    }
}

pub struct Lowering<'a> {
    pub code: Code,
    pub program: &'a Program,
    pub diagnostics: &'a mut Diagnostics,
    referents: Referents,
    /// Locals that may change after their definition.
    unsteady: HashSet<LocalId>,
    /// References that stand for one place all their life, and so need no handle.
    aliases: HashMap<LocalId, Place>,
    /// Locals that a handle may name outside their scope.
    escaping: BTreeSet<LocalId>,
}

pub fn lower(mut code: Code, program: &Program, diagnostics: &mut Diagnostics) -> Code {
    let referents: Referents = match find_referents(&code) {
        Ok(referents) => referents,
        Err(local) => {
            let problem = format!(
                "a reference stands for at most {MAX_REFERENTS} variables or fields; put them in an array, and index it"
            );
            diagnostics.at(code.locals[local].span, problem);
            return Code { statements: Vec::new(), ..code };
        }
    };
    let mut unsteady: HashSet<LocalId> = referents.values().flatten().filter_map(Place::whole_local).collect();
    unsteady.extend(written_locals(&code.statements));
    let statements: Vec<Statement> = std::mem::take(&mut code.statements);
    let (aliases, escaping) = Default::default();
    let mut lowering = Lowering { code, program, diagnostics, referents, unsteady, aliases, escaping };
    let mut statements: Vec<Statement> = lowering.list(statements);
    let Lowering { mut code, referents, escaping, .. } = lowering;
    let mut declarations: Vec<Statement> = Vec::new();
    code.declare_outside(&mut statements, &escaping, &mut declarations);
    code.statements = declarations.into_iter().chain(statements).collect();
    code.map_types(|ty| with_handles(ty, &referents));
    code
}

/// The place's number, then room for the most indices that any of them has.
fn handle_len(referents: &Referents, id: ReferenceId) -> usize {
    1 + referents.get(&id).into_iter().flatten().map(|place| indices_of(place).len()).max().unwrap_or(0)
}

fn with_handles(ty: &Type, referents: &Referents) -> Type {
    match ty {
        Type::Reference(id, _) => Type::USIZE.array(handle_len(referents, *id) as u64),
        _ => ty.map_children(|child| with_handles(child, referents)),
    }
}

impl Lowering<'_> {
    fn list(&mut self, statements: Vec<Statement>) -> Vec<Statement> {
        let mut output: Vec<Statement> = Vec::new();
        for mut statement in statements {
            statement.lists_mut().for_each(|inside| *inside = self.list(std::mem::take(inside)));
            match statement {
                Statement::Let(local, value) => self.definition(local, value, &mut output),
                Statement::Assign(place, value) => {
                    let span: Span = self.code.locals[value].span;
                    let cases: Vec<Case<Place>> = self.cases(&place, span, &mut output);
                    self.choose(cases, span, &mut output, |_, place, output| {
                        output.push(Statement::Assign(place, value))
                    });
                }
                other => output.push(other),
            }
        }
        output
    }

    fn definition(&mut self, local: LocalId, value: Value, output: &mut Vec<Statement>) {
        let span: Span = self.code.locals[local].span;
        match value {
            Value::Read(place) => {
                let cases: Vec<Case<Place>> = self.cases(&place, span, output);
                self.define(local, cases, output, |_, local, place, output| {
                    output.push(Statement::Let(local, Value::Read(place)))
                });
            }
            Value::Atomic(op, place, operands) => {
                let cases: Vec<Case<Place>> = self.cases(&place, span, output);
                self.define(local, cases, output, |_, local, place, output| {
                    output.push(Statement::Let(local, Value::Atomic(op, place, operands.clone())))
                });
            }
            Value::Length(place) => {
                let cases: Vec<Case<Place>> = self.cases(&place, span, output);
                self.define(local, cases, output, |_, local, place, output| {
                    let known =
                        if let Some(Step::Range(_, len)) = place.steps.last() { Some(Place::of(*len)) } else { None };
                    output.push(Statement::Let(local, known.map_or(Value::Length(place), Value::Read)))
                });
            }
            Value::Borrow(id, place) => {
                let cases: Vec<Case<Place>> = self.cases(&place, span, output);
                if let ([(_, only)], false) = (cases.as_slice(), self.unsteady.contains(&local)) {
                    self.aliases.insert(local, only.clone());
                }
                self.define(local, cases, output, |own, local, place, output| own.handle(local, id, &place, output));
            }
            Value::Call { callee, arguments, site: Some(site), path } => {
                let cases: Vec<Case<Vec<Argument>>> = self.combinations(&arguments, span, output);
                self.define(local, cases, output, |own, local, mut arguments, output| {
                    let copies_back: Vec<Statement> = own.separate(&mut arguments, &site, span, output);
                    output.push(Statement::Let(
                        local,
                        Value::Call { callee: callee.clone(), arguments, site: Some(site.clone()), path },
                    ));
                    output.extend(copies_back);
                });
            }
            Value::Equal(a, _) | Value::Print(_, a)
                if self.code.locals[a].ty.mentions(&|part| matches!(part, Type::Reference(..))) =>
            {
                self.diagnostics
                    .at(span, "these hold references, and cannot be compared or shown as a whole; take their parts");
                output.push(Statement::Declare(local));
            }
            other => output.push(Statement::Let(local, other)),
        }
    }

    pub fn number(&mut self, value: impl Into<num_bigint::BigInt>, span: Span, output: &mut Vec<Statement>) -> LocalId {
        self.code.define(output, Type::USIZE, Value::Literal(value.into()), span)
    }

    fn handle(&mut self, local: LocalId, id: ReferenceId, place: &Place, output: &mut Vec<Statement>) {
        let (form, span) = (without_indices(place), self.code.locals[local].span);
        let position: usize = self.referents[&id].iter().position(|known| *known == form).unwrap_or(0);
        let number: LocalId = self.number(position, span, output);
        let mut parts: Vec<LocalId> = std::iter::once(number).chain(indices_of(place)).collect();
        parts.resize(handle_len(&self.referents, id), number);
        output.push(Statement::Let(local, Value::Aggregate(parts)));
    }

    /// The places without references that this one may be.
    pub fn cases(&mut self, place: &Place, span: Span, output: &mut Vec<Statement>) -> Vec<Case<Place>> {
        let mut cases: Vec<Case<Place>> = self.unflattened_cases(place, span, output);
        for (_, place) in
            cases.iter_mut().filter(|(_, place)| place.steps.iter().any(|step| matches!(step, Step::Range(..))))
        {
            *place = flattened(place, |start, step| {
                let position: LocalId = match *step {
                    Step::Index(position) | Step::Range(position, _) => position,
                    Step::At(position) => self.number(position, span, output),
                    _ => unreachable!("a sub-slice has only elements"),
                };
                self.code.define(output, Type::USIZE, Value::Binary(BinaryOp::Add, start, position), span)
            });
        }
        cases
    }

    fn unflattened_cases(&mut self, place: &Place, span: Span, output: &mut Vec<Statement>) -> Vec<Case<Place>> {
        let Some((holder, id, rest)) = split_at_reference(place) else { return vec![(Vec::new(), place.clone())] };
        if let Some(alias) = holder.whole_local().and_then(|local| self.aliases.get(&local)) {
            return vec![(Vec::new(), extended(alias, rest))];
        }
        let handle: LocalId = self.code.temporary(Type::Reference(id, Box::new(Type::UNIT)), span);
        self.definition(handle, Value::Read(holder), output);
        let word = |at: usize| {
            self.code.define(output, Type::USIZE, Value::Read(Place::of(handle).then(Step::At(at as u64))), span)
        };
        let words: Vec<LocalId> = (0..handle_len(&self.referents, id)).map(word).collect();
        let mut forms: Vec<Place> = self.referents.get(&id).cloned().unwrap_or_default();
        for form in &mut forms {
            self.escaping.extend(if let Root::Local(local) = form.root { Some(local) } else { None });
            indices_mut(form).zip(&words[1..]).for_each(|(open, &index)| *open = index);
        }
        forms.iter().enumerate().map(|(position, form)| (vec![(words[0], position)], extended(form, rest))).collect()
    }

    /// Emits the case that holds. Since one does, the last needs no test.
    fn choose<T>(
        &mut self,
        mut cases: Vec<Case<T>>,
        span: Span,
        output: &mut Vec<Statement>,
        emit: impl Fn(&mut Self, T, &mut Vec<Statement>),
    ) {
        let Some((_, last)) = cases.pop() else { return };
        if cases.is_empty() {
            return emit(self, last, output);
        }
        let (done, mut choice) = (self.code.label(), Vec::new());
        for (conditions, case) in cases {
            let (next, mut attempt) = (self.code.label(), Vec::new());
            for (number, wanted) in conditions {
                let wanted: LocalId = self.number(wanted, span, &mut attempt);
                let holds: LocalId = self.code.define(&mut attempt, Type::BOOL, Value::Equal(number, wanted), span);
                attempt.push(Statement::If(holds, Vec::new(), vec![Statement::Break(next)]));
            }
            emit(self, case, &mut attempt);
            attempt.push(Statement::Break(done));
            choice.push(Statement::Block(next, attempt));
        }
        emit(self, last, &mut choice);
        output.push(Statement::Block(done, choice));
    }

    /// The same where each case defines the local that it is given.
    fn define<T>(
        &mut self,
        local: LocalId,
        cases: Vec<Case<T>>,
        output: &mut Vec<Statement>,
        emit: impl Fn(&mut Self, LocalId, T, &mut Vec<Statement>),
    ) {
        let (span, is_single) = (self.code.locals[local].span, cases.len() == 1);
        output.extend((!is_single).then_some(Statement::Declare(local)));
        self.choose(cases, span, output, |own, case, output| {
            let defined: LocalId = if is_single { local } else { own.code.twin(local) };
            emit(own, defined, case, output);
            output.extend((!is_single).then(|| Statement::Assign(Place::of(local), defined)));
        });
    }
}
