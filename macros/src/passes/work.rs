//! Estimates what a kernel spends its time on, from which the runtime picks lanes and engines.

use std::collections::HashMap;

use limbfuse_core::operations::{Cost, Op, Work};
use num_bigint::BigInt;

use crate::ir::{Callee, Code, ExponentBits, Function, LocalId, Statement, Task, Value, each_value, written_locals};
use crate::types::Type;

/// For a loop whose length only a run decides.
const ASSUMED_ROUNDS: f64 = 64.0;
/// Keeps deep nests finite.
const MOST_TIMES: f64 = 1e15;
const DIVISIONS_AN_INVERSE: f64 = 20.0;

/// The literals with which a function's locals start.
pub struct Literals<'a> {
    code: &'a Code,
    initial: HashMap<LocalId, &'a BigInt>,
    constant: HashMap<LocalId, &'a BigInt>,
}

impl<'a> Literals<'a> {
    pub fn of(code: &'a Code) -> Self {
        let (written, mut initial, mut constant) = (written_locals(&code.statements), HashMap::new(), HashMap::new());
        for (local, value) in each_value(&code.statements) {
            let number: Option<&BigInt> = match value {
                Value::Literal(number) => Some(number),
                Value::Read(place) => place.whole_local().and_then(|source| constant.get(&source).copied()),
                _ => None,
            };
            initial.extend(number.map(|number| (local, number)));
            constant.extend(number.filter(|_| !written.contains(&local)).map(|number| (local, number)));
        }
        Literals { code, initial, constant }
    }

    /// Of a local that never changes.
    pub fn constant(&self, local: LocalId) -> Option<&BigInt> {
        self.constant.get(&local).copied()
    }

    pub fn exponent_bits(&self, exponent: LocalId) -> ExponentBits {
        match (self.constant.get(&exponent), &self.code.locals[exponent].ty) {
            (Some(number), _) => ExponentBits::Known(number.bits() as u32),
            (None, Type::Scalar(scalar)) => ExponentBits::Known(scalar.bits()),
            (None, descriptor) => ExponentBits::WidthOf(descriptor.clone()),
        }
    }

    /// A `for` loop ends each round by comparing its cursor with its last value.
    fn rounds(&self, body: &[Statement]) -> f64 {
        let span = |statement: &Statement| {
            let Statement::Let(_, Value::Equal(cursor, last)) = statement else { return None };
            u32::try_from((*self.initial.get(cursor)? - *self.constant.get(last)?).magnitude()).ok()
        };
        body.iter().rev().find_map(span).map_or(ASSUMED_ROUNDS, |steps| f64::from(steps) + 1.0)
    }
}

/// How often code runs, and whether a loop repeats it.
#[derive(Clone, Copy, Default)]
struct Frequency {
    times: f64,
    is_looped: bool,
}

struct Estimate<'a> {
    queue_of: &'a dyn Fn(usize, LocalId) -> Option<usize>,
    calls: Vec<Frequency>,
    tasks: Vec<Task>,
}

/// The functions come callees first. `queue_of` takes a function and the local that a power defines.
pub fn tasks(functions: &[Function], queue_of: &dyn Fn(usize, LocalId) -> Option<usize>) -> Vec<Task> {
    let mut estimate = Estimate { queue_of, calls: vec![Frequency::default(); functions.len()], tasks: Vec::new() };
    for (id, function) in functions.iter().enumerate().rev() {
        let own = if function.is_root() {
            Frequency { times: 1.0, is_looped: !function.is_kernel() }
        } else {
            estimate.calls[id]
        };
        estimate.visit(id, &Literals::of(&function.code), &function.code.statements, own);
    }
    estimate.tasks
}

impl Estimate<'_> {
    /// Both arms of a branch count, since the instances of a warp wait for each other.
    fn visit(&mut self, id: usize, literals: &Literals<'_>, statements: &[Statement], frequency: Frequency) {
        for statement in statements {
            match statement {
                Statement::Loop(body, _) => {
                    let times: f64 = (frequency.times * literals.rounds(body)).min(MOST_TIMES);
                    self.visit(id, literals, body, Frequency { times, is_looped: true });
                }
                Statement::Let(_, Value::Call { callee: Callee::Instance(function), .. }) => {
                    let callee: &mut Frequency = &mut self.calls[*function];
                    callee.times = (callee.times + frequency.times).min(MOST_TIMES);
                    callee.is_looped |= frequency.is_looped;
                }
                Statement::Let(local, Value::Operation { row, subject, operands, .. }) => {
                    let exponent = (row.cost == Cost::Power).then(|| literals.exponent_bits(operands[1]));
                    let work: Work = match (row.cost, &exponent) {
                        (Cost::Linear, _) => continue,
                        (Cost::Product, _) if frequency.is_looped => Work::Loops,
                        (Cost::Product, _) => Work::Products,
                        (Cost::Loop | Cost::ProductAndLoop, _) => Work::Divisions,
                        (Cost::Power, Some(ExponentBits::Known(..=64))) => Work::ShortPowers,
                        (Cost::Power, _) => Work::Powers,
                    };
                    let Some(descriptor) = subject.uint() else { continue };
                    let (multiplies, queue) = (row.cost != Cost::Loop, (self.queue_of)(id, *local));
                    let is_long = matches!(row.op, Op::InvMod | Op::InvModOdd | Op::Gcd | Op::Isqrt | Op::FieldInv);
                    let times: f64 = frequency.times * if is_long { DIVISIONS_AN_INVERSE } else { 1.0 };
                    self.add(Task { work, descriptor, multiplies, exponent, queue, times });
                }
                _ => statement.lists().for_each(|inside| self.visit(id, literals, inside, frequency)),
            }
        }
    }

    fn add(&mut self, task: Task) {
        match self.tasks.iter_mut().find(|known| known.is_like(&task)) {
            Some(known) => known.times += task.times,
            None => self.tasks.push(task),
        }
    }
}
