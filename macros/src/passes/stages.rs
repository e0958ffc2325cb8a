//! Finds where a kernel can pause for the residue engine, and what each function must save there.

use std::collections::HashMap;

use limbfuse_core::kind::Kind;
use limbfuse_core::shared_constants::{BATCH_ALIGNMENT, MAX_RESIDUE_BITS};

use super::uniform::modulus_of;
use super::work::Literals;
use crate::ir::{
    Argument, Callee, ExponentBits, Function, LocalId, Mention, Passing, Pause, PowerQueue, Program, Room, Stages,
    Statement, Value, combining_count, each_value, written_locals,
};
use crate::types::Type;

/// A shorter exponent has fewer products than the conversions cost.
const FEWEST_EXPONENT_BITS: u32 = 12;
const OPERANDS_OF_A_POWER: usize = 3;
/// Each value on the stack starts at a multiple of this.
const SLOT_BYTES: u64 = BATCH_ALIGNMENT as u64;

/// The statements, numbered in order from 1, between which each local holds a value that may be read.
struct Lifetimes {
    position: usize,
    /// The loops around the current statement, outermost first.
    loops: Vec<usize>,
    loop_ends: HashMap<usize, usize>,
    /// For each local, the number of loops around its declaration.
    depths: Vec<usize>,
    /// Each mention, or the start of the outermost loop that repeats it for one declaration.
    mentions: Vec<(LocalId, usize)>,
    definitions: HashMap<LocalId, usize>,
}

impl Lifetimes {
    fn visit(&mut self, statements: &[Statement]) {
        for statement in statements {
            self.position += 1;
            let here: usize = self.position;
            statement.mentions(&mut |&local, mention| {
                if mention == Mention::Defines {
                    self.depths[local] = self.loops.len();
                    self.definitions.insert(local, here);
                }
                if !matches!(statement, Statement::Declare(_)) {
                    self.mentions.push((local, self.loops.get(self.depths[local]).copied().unwrap_or(here)));
                }
            });
            self.loops.extend(matches!(statement, Statement::Loop(..)).then_some(here));
            statement.lists().for_each(|inside| self.visit(inside));
            if self.loops.pop_if(|start| *start == here).is_some() {
                self.loop_ends.insert(here, self.position + 1);
            }
        }
    }

    /// The first and the last position of each local, and the position of each definition.
    fn of(function: &Function) -> (Vec<(usize, usize)>, HashMap<LocalId, usize>) {
        let count: usize = function.code.locals.len();
        let (loops, loop_ends, mentions, definitions) = Default::default();
        let mut all = Lifetimes { position: 0, loops, loop_ends, depths: vec![0; count], mentions, definitions };
        all.visit(&function.code.statements);
        let start = |local: LocalId| if local < function.parameters.len() { 0 } else { usize::MAX };
        let mut spans: Vec<(usize, usize)> = (0..count).map(|local| (start(local), 0)).collect();
        for (local, at) in all.mentions {
            let (first, last) = spans[local];
            spans[local] = (first.min(at), last.max(all.loop_ends.get(&at).copied().unwrap_or(at)));
        }
        (spans, all.definitions)
    }
}

/// The functions come callees first.
pub fn run(program: &Program, functions: &[Function]) -> Stages {
    let mut stages = Stages::default();
    // No bound on a frame follows from the widths alone, if a const parameter is a length.
    let has_open_len = |ty: &Type| matches!(ty, Type::Array(_, len) if matches!(**len, Type::Generic(_)));
    let is_unbounded =
        |function: &Function, local: LocalId| program.contains(&function.code.locals[local].ty, &has_open_len);
    let (mut stacks, mut most_pauses): (Vec<Room>, Vec<Option<u32>>) = Default::default();
    // The instances of a block stay together.
    let is_block: bool = functions.last().is_some_and(|kernel| matches!(kernel.kind, Kind::Block(_)));
    let first_pausing: usize = if is_block { functions.len() } else { combining_count(functions) };
    for (id, function) in functions.iter().enumerate() {
        let pauses: HashMap<LocalId, Pause> =
            if id < first_pausing { HashMap::new() } else { pauses_of(function, &mut stages) };
        let copies = (0..function.parameters.len())
            .filter(|&local| function.is_kernel() && function.parameters[local].is_copied());
        if pauses
            .values()
            .flat_map(|pause| pause.saved.iter().copied())
            .chain(copies)
            .any(|local| is_unbounded(function, local))
        {
            return Stages { pauses: functions.iter().map(|_| HashMap::new()).collect(), ..Stages::default() };
        }
        let mut deepest = Room::default();
        for (local, value) in each_value(&function.code.statements) {
            let Some(pause) = pauses.get(&local) else { continue };
            let below: Room = value.callee().map_or(Room::default(), |callee| stacks[callee]);
            let is_large = |&&saved: &&LocalId| !matches!(function.code.locals[saved].ty, Type::Scalar(_));
            stages.moves += OPERANDS_OF_A_POWER + pause.saved.iter().filter(is_large).count();
            let own = pause.saved.iter().map(|&saved| &function.code.locals[saved].ty).chain([&Type::U32]);
            deepest = deepest.or(own.fold(below, |room, ty| room.and(slot(program, ty))));
        }
        stacks.push(deepest);
        most_pauses.push(count_pauses(&function.code.statements, &pauses, &most_pauses));
        stages.pauses.push(pauses);
    }
    // The entry saves its copies of the `&mut` arguments.
    let updated = functions.last().into_iter().flat_map(|kernel| &kernel.parameters).filter(|each| each.is_copied());
    stages.stack = updated.fold(stacks.pop().unwrap_or_default(), |room, each| room.and(slot(program, &each.ty)));
    stages.most_pauses = most_pauses.pop().flatten();
    stages
}

/// `stages` has the pauses of all functions before this one.
fn pauses_of(function: &Function, stages: &mut Stages) -> HashMap<LocalId, Pause> {
    let id: usize = stages.pauses.len();
    let (code, literals) = (&function.code, Literals::of(&function.code));
    let mut found: Vec<(LocalId, Option<usize>, &[Argument])> = Vec::new();
    for (local, value) in each_value(&code.statements) {
        match value {
            Value::Call { callee: Callee::Instance(function), arguments, .. }
                if !stages.pauses[*function].is_empty() =>
            {
                found.push((local, None, arguments));
            }
            Value::Operation { row, subject, operands, has_one_modulus, .. }
                if modulus_of(value).is_some()
                    && (!row.is_twin() || *has_one_modulus)
                    && !matches!(subject, Type::Uint(descriptor) if descriptor.bits > MAX_RESIDUE_BITS)
                    && !matches!(literals.exponent_bits(operands[1]), ExponentBits::Known(..FEWEST_EXPONENT_BITS)) =>
            {
                let queue = PowerQueue {
                    descriptor: subject.clone(),
                    exponent: code.locals[operands[1]].ty.clone(),
                    secret: row.is_twin().then_some((id, local)),
                };
                let index: usize = stages.queues.iter().position(|each| *each == queue).unwrap_or(stages.queues.len());
                stages.queues.extend((index == stages.queues.len()).then_some(queue));
                found.push((local, Some(index), &[]));
            }
            _ => {}
        }
    }
    if found.is_empty() {
        return HashMap::new();
    }

    let ((spans, positions), written) = (Lifetimes::of(function), written_locals(&code.statements));
    // The caller lends the same places again, and a kernel reads its inputs again.
    let is_given_again = |local: LocalId| {
        code.locals[local].passing != Passing::Value
            || function.is_kernel() && local < function.parameters.len() && !written.contains(&local)
    };
    let pause = |(index, (local, queue, arguments)): (usize, (LocalId, Option<usize>, &[Argument]))| {
        let here: usize = positions[&local];
        let mut lent: Vec<LocalId> = Vec::new();
        for place in arguments.iter().filter_map(Argument::place) {
            Statement::Let(local, Value::Read(place.clone())).mentions(&mut |&part, _| lent.push(part));
        }
        let is_live = |each: &LocalId| spans[*each].0 < here && here < spans[*each].1 || lent.contains(each);
        let saved = (0..code.locals.len()).filter(is_live).filter(|&each| each != local && !is_given_again(each));
        (local, Pause { number: index + 1, queue, saved: saved.collect() })
    };
    found.into_iter().enumerate().map(pause).collect()
}

fn count_pauses(statements: &[Statement], own: &HashMap<LocalId, Pause>, callees: &[Option<u32>]) -> Option<u32> {
    let inside = |list: &[Statement]| count_pauses(list, own, callees);
    statements.iter().try_fold(0, |total: u32, statement| {
        total.checked_add(match statement {
            Statement::Let(_, Value::Call { callee: Callee::Instance(function), .. }) => callees[*function]?,
            Statement::Let(local, _) => own.contains_key(local).into(),
            Statement::If(_, yes, no) => inside(yes)?.max(inside(no)?),
            Statement::Block(_, body) => inside(body)?,
            Statement::Loop(body, _) => inside(body).filter(|&pauses| pauses == 0)?,
            _ => 0,
        })
    })
}

/// A layout counts a generic number as one limb, which leaves room for the padding that its true width may add.
fn slot(program: &Program, ty: &Type) -> Room {
    fn generic_numbers(program: &Program, ty: &Type) -> u64 {
        match ty {
            Type::Generic(_) | Type::Derived(..) => 1,
            Type::Array(element, _) => match ty.known_len() {
                Some(len) => generic_numbers(program, element).saturating_mul(len),
                None => 1,
            },
            _ => program.parts(ty).iter().map(|part| generic_numbers(program, part)).sum(),
        }
    }
    let (size, generic_numbers) = (program.layout(ty).0, generic_numbers(program, ty));
    let fixed: u64 = if generic_numbers > 0 { size + SLOT_BYTES } else { size.next_multiple_of(SLOT_BYTES) };
    Room { fixed, generic_numbers }
}

impl Room {
    fn and(self, other: Room) -> Room {
        Room { fixed: self.fixed + other.fixed, generic_numbers: self.generic_numbers + other.generic_numbers }
    }

    fn or(self, other: Room) -> Room {
        Room { fixed: self.fixed.max(other.fixed), generic_numbers: self.generic_numbers.max(other.generic_numbers) }
    }
}
