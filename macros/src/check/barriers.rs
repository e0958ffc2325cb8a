//! Refuses a barrier that some instances of a block could miss.
//!
//! This is a divergence analysis (Coutinho, Sampaio, Pereira and Meira, "Divergence analysis and optimizations", 2011).
//! A value varies if it comes from an instance's own data, or is assigned where not all instances are. They part at a
//! branch on such a value, and meet again at its end, or at that of the block that some jump to. One that fails is gone
//! for good, and no barrier waits for it.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::Span;

use crate::ir::{
    Argument, BinaryOp, Code, Function, Label, LocalId, Mention, Place, Program, Root, Statement, Step, UnaryOp, Value,
    each_value, written_locals,
};
use crate::limits::with_stack;
use crate::passes::Literals;
use crate::types::Type;

/// How a value differs between the instances of a block.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Spread {
    Same,
    /// Memory that all of them see. Without a race, one address has one value between two barriers.
    Common,
    /// It is `instance()`.
    Index,
    Varying,
}

/// What a call leaves.
#[derive(Clone)]
struct Effect {
    result: Spread,
    locals: Vec<Spread>,
    /// The local that a barrier, or a call that leads to one, defines where some instances may be missing.
    missed: Option<(LocalId, Option<Span>)>,
}

/// A function, what is known of its arguments, and whether only some instances call it.
type Call = (usize, Vec<Spread>, bool);

struct Analysis<'a> {
    program: &'a Program,
    block_size: u32,
    effects: HashMap<Call, Effect>,
}

struct Walk<'a, 'b> {
    analysis: &'b mut Analysis<'a>,
    code: &'a Code,
    literals: Literals<'a>,
    /// The tuples and structs that never change, so that one varying part does not spoil the others.
    parts: HashMap<LocalId, &'a [LocalId]>,
    effect: Effect,
    /// The blocks that some instances have left and others not. `None` is the function.
    left: BTreeSet<Option<Label>>,
    /// The same as each loop goes round again.
    left_at_repeat: HashMap<*const Statement, BTreeSet<Option<Label>>>,
    has_grown: bool,
}

/// The place of such a barrier, or of the last call that this block has written on the way to it.
pub fn missed_barrier(program: &Program, kernel: usize, block_size: u32) -> Option<Span> {
    let start = |parameter: &crate::ir::Parameter| match parameter {
        _ if parameter.may_race() => Spread::Common,
        _ if parameter.is_per_instance() => Spread::Varying,
        _ => Spread::Same,
    };
    let call: Call = (kernel, program.instances[kernel].parameters.iter().map(start).collect(), false);
    let (local, inner) = Analysis { program, block_size, effects: HashMap::new() }.effect(call).missed?;
    Some(inner.unwrap_or(program.instances[kernel].code.locals[local].span))
}

impl Analysis<'_> {
    fn effect(&mut self, call: Call) -> Effect {
        if let Some(known) = self.effects.get(&call) {
            return known.clone();
        }
        let Function { code, .. } = &self.program.instances[call.0];
        let mut locals: Vec<Spread> = call.1.clone();
        locals.resize(code.locals.len(), Spread::Same);
        let (effect, literals) = (Effect { result: Spread::Same, locals, missed: None }, Literals::of(code));
        let (written, (left, left_at_repeat)) = (written_locals(&code.statements), Default::default());
        let parts = each_value(&code.statements).into_iter().filter_map(|(local, value)| match value {
            Value::Aggregate(parts) if !written.contains(&local) => Some((local, &parts[..])),
            _ => None,
        });
        let parts: HashMap<LocalId, &[LocalId]> = parts.collect();
        let mut walk = Walk { analysis: self, code, literals, parts, effect, left, left_at_repeat, has_grown: true };
        while std::mem::take(&mut walk.has_grown) {
            walk.left.clear();
            with_stack(|| walk.list(&code.statements, call.2));
        }
        let effect: Effect = walk.effect;
        self.effects.insert(call, effect.clone());
        effect
    }
}

impl Walk<'_, '_> {
    fn raise(&mut self, local: LocalId, spread: Spread) {
        self.has_grown |= spread > self.effect.locals[local];
        self.effect.locals[local] = self.effect.locals[local].max(spread);
    }

    fn varies(&self, local: LocalId) -> bool {
        self.effect.locals[local] > Spread::Common
    }

    fn reads_varying(&self, statement: &Statement) -> bool {
        let mut found: bool = false;
        statement.mentions(&mut |&local, mention| found |= mention != Mention::Defines && self.varies(local));
        found
    }

    fn at(&self, place: &Place) -> Spread {
        if let (Root::Local(whole), [Step::Part(position), rest @ ..]) = (place.root, &place.steps[..])
            && let Some(parts) = self.parts.get(&whole)
        {
            return self.at(&Place { root: Root::Local(parts[*position]), steps: rest.to_vec() });
        }
        match place.root {
            Root::Local(local) if place.steps.is_empty() => self.effect.locals[local],
            _ if self.reads_varying(&Statement::Let(0, Value::Read(place.clone()))) => Spread::Varying,
            Root::Local(local) => self.effect.locals[local],
            Root::Constant(_) => Spread::Same,
        }
    }

    fn write(&mut self, place: &Place, varies: bool) {
        if let Root::Local(local) = place.root
            && self.effect.locals[local] != Spread::Common
            && (varies || self.at(place) > Spread::Common)
        {
            self.raise(local, Spread::Varying);
        }
    }

    /// `is_parted` says that only some instances come here.
    fn list(&mut self, statements: &[Statement], is_parted: bool) {
        for statement in statements {
            let is_parted: bool = is_parted || !self.left.is_empty();
            match statement {
                Statement::Let(local, value) => {
                    let spread: Spread = self.value(statement, *local, value, is_parted);
                    self.raise(*local, spread);
                }
                Statement::Assign(place, value) => self.write(place, is_parted || self.varies(*value)),
                Statement::If(condition, yes, no) => {
                    let is_parted: bool = is_parted || self.varies(*condition);
                    [yes, no].into_iter().for_each(|way| self.list(way, is_parted));
                }
                Statement::Loop(body, _) => {
                    let earlier = self.left_at_repeat.remove(&std::ptr::from_ref(statement)).unwrap_or_default();
                    self.left.extend(&earlier);
                    self.list(body, is_parted);
                    self.has_grown |= self.left != earlier;
                    self.left_at_repeat.insert(statement, self.left.clone());
                }
                Statement::Block(label, body) => {
                    self.list(body, is_parted);
                    self.left.remove(&Some(*label));
                }
                Statement::Break(label) => self.left.extend(is_parted.then_some(Some(*label))),
                Statement::Return(value) => {
                    self.left.extend(is_parted.then_some(None));
                    if is_parted || self.varies(*value) {
                        self.effect.result = Spread::Varying;
                    }
                }
                Statement::Declare(_) | Statement::Fail(..) => {}
            }
        }
    }

    fn value(&mut self, statement: &Statement, local: LocalId, value: &Value, is_parted: bool) -> Spread {
        let is_index = |local: &LocalId| self.effect.locals[*local] == Spread::Index;
        // Blocks start at multiples of their size.
        let spans_blocks = |divisor: num_bigint::BigInt| divisor % self.analysis.block_size == 0.into();
        match value {
            Value::Instance => Spread::Index,
            Value::Atomic(..) => Spread::Varying,
            Value::Barrier => {
                self.effect.missed = self.effect.missed.or(is_parted.then_some((local, None)));
                Spread::Same
            }
            Value::Read(place) => {
                Some(self.at(place)).filter(|&spread| spread != Spread::Common).unwrap_or(Spread::Same)
            }
            Value::Length(place) if !matches!(place.root, Root::Local(root) if self.code.locals[root].ty.known_len().is_none()) => {
                Spread::Same
            }
            Value::Unary(UnaryOp::Cast, a)
                if is_index(a) && [Type::U64, Type::USIZE].contains(&self.code.locals[local].ty) =>
            {
                Spread::Index
            }
            Value::Binary(BinaryOp::Div, a, b)
                if is_index(a) && self.literals.constant(*b).cloned().is_some_and(spans_blocks) =>
            {
                Spread::Same
            }
            Value::Call { arguments, .. } => match value.callee() {
                Some(callee) => self.call(local, callee, arguments, is_parted),
                None if self.reads_varying(statement) => Spread::Varying,
                None => Spread::Same,
            },
            _ if self.reads_varying(statement) => Spread::Varying,
            _ => Spread::Same,
        }
    }

    fn call(&mut self, local: LocalId, callee: usize, arguments: &[Argument], is_parted: bool) -> Spread {
        let given = arguments.iter().map(|argument| match argument {
            Argument::Value(value) => self.effect.locals[*value],
            Argument::Borrowed(place) | Argument::BorrowedMut(place) => self.at(place),
        });
        let Effect { result, locals, missed } = self.analysis.effect((callee, given.collect(), is_parted));
        let called: &Function = &self.analysis.program.instances[callee];
        // Where all instances could have met in the callee, the call is to blame.
        let blamed = missed.map(|(inner, span)| {
            (local, (!is_parted && !called.is_imported).then(|| span.unwrap_or(called.code.locals[inner].span)))
        });
        self.effect.missed = self.effect.missed.or(blamed);
        for (argument, after) in arguments.iter().zip(locals) {
            if let Argument::BorrowedMut(place) = argument {
                self.write(place, is_parted || after > Spread::Common);
            }
        }
        result
    }
}
