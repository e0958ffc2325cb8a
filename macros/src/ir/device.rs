//! What the passes make of a kernel for the device.

use std::collections::HashMap;
use std::rc::Rc;

use limbfuse_core::kind::Kind;
use limbfuse_core::operations::{Cost, Work};

use super::{Function, LocalId, Parameter, Role, Site, Statement, Stream, Text, Value, any_statement};
use crate::types::Type;

/// A kernel's own copy of all that it calls, so that nothing else in the block shows in its CUDA.
#[derive(Default)]
pub struct DeviceCode {
    /// Each after those that it calls: first any combiner with its own, and last the kernel's body. Only the kernel's type parameters are left.
    pub functions: Vec<Function>,
    /// By the numbers that its CUDA gives them.
    pub sites: Vec<Rc<Site>>,
    /// The same, each with the tuple of its arguments.
    pub texts: Vec<(Rc<Text>, Type)>,
    /// Larger products, by the measure of `inlining.cuh`, share one copy. `None` if none does.
    pub largest_inline_product: Option<u64>,
    /// Whether each kind of division, inverse and power has one copy.
    pub shares_loops: bool,
    /// Whether it has so much code that each function must be assembled on its own.
    pub is_long: bool,
    /// Whether any value in it is secret.
    pub has_secrets: bool,
    /// What takes its time.
    pub tasks: Vec<Task>,
    pub stages: Stages,
}

fn runs_long(functions: &[Function]) -> bool {
    let is_long = |statement: &Statement| match statement {
        Statement::Let(_, Value::Operation { row, .. }) => row.cost == Cost::Power,
        _ => matches!(statement, Statement::Loop(..)),
    };
    any_in(functions, is_long)
}

fn any_in(functions: &[Function], wanted: impl Fn(&Statement) -> bool) -> bool {
    functions.iter().any(|function| any_statement(&function.code.statements, &wanted))
}

/// How many of a kernel's functions, from the first, are its combiner's.
pub fn combining_count(functions: &[Function]) -> usize {
    functions.iter().position(|function| function.role == Role::Combiner).map_or(0, |last| last + 1)
}

impl DeviceCode {
    /// The combiner's functions, and the body's.
    pub fn halves(&self) -> (&[Function], &[Function]) {
        self.functions.split_at(combining_count(&self.functions))
    }

    /// Whether its body has a loop or a power.
    pub fn runs_long(&self) -> bool {
        runs_long(self.halves().1)
    }

    /// Whether to combine costs so little that lanes should rather repeat that than read far apart.
    pub fn combines_lightly(&self) -> bool {
        let is_heavy = |statement: &Statement| matches!(statement, Statement::Let(_, Value::Operation { row, .. }) if row.cost != Cost::Linear);
        !runs_long(self.halves().0) && !any_in(self.halves().0, is_heavy)
    }

    /// Whether the body runs in the launch that combines. A long one gains nothing there, and would lose its stages and
    /// its many threads. A scan runs the body twice, so nothing but its value may show.
    pub fn is_fused(&self) -> bool {
        let Some(kernel) = self.functions.last().filter(|_| !self.runs_long()) else { return false };
        let prints = |statement: &Statement| matches!(statement, Statement::Let(_, Value::Print(text, _)) if text.stream != Stream::Failure);
        match kernel.kind {
            Kind::Scan => !kernel.parameters.iter().any(Parameter::is_written) && !any_in(self.halves().1, prints),
            kind => kind == Kind::Reduce,
        }
    }
}

/// How a kernel's CUDA runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// In one launch.
    Whole,
    /// In a launch before and after each power that goes to a queue.
    Staged,
    /// In passes that combine values, which come from memory or from a fused body.
    Combining,
}

/// The length of an exponent.
#[derive(Clone, PartialEq)]
pub enum ExponentBits {
    Known(u32),
    /// Up to the width of this descriptor.
    WidthOf(Type),
}

/// Operations of one kind and width.
pub struct Task {
    pub work: Work,
    pub descriptor: Type,
    pub multiplies: bool,
    pub exponent: Option<ExponentBits>,
    /// The queue that these powers go to when the kernel runs in stages.
    pub queue: Option<usize>,
    /// About how many an instance does. An inverse counts as many divisions.
    pub times: f64,
}

impl Task {
    pub fn is_like(&self, other: &Task) -> bool {
        (self.work, &self.descriptor, self.multiplies, &self.exponent, self.queue)
            == (other.work, &other.descriptor, other.multiplies, &other.exponent, other.queue)
    }
}

/// The powers with one type of base and one of exponent.
#[derive(Clone, PartialEq)]
pub struct PowerQueue {
    pub descriptor: Type,
    pub exponent: Type,
    /// A power of secrets has a queue to itself, so that the jobs have one modulus. This is its function and local.
    pub secret: Option<(usize, LocalId)>,
}

/// A `Let` at which an instance may pause: a power, or a call that leads to one.
pub struct Pause {
    /// From 1, within its function.
    pub number: usize,
    /// `None` for a call.
    pub queue: Option<usize>,
    /// What the function needs afterwards.
    pub saved: Vec<LocalId>,
}

/// A bound on a size in bytes that grows with the widest type argument.
#[derive(Clone, Copy, Default)]
pub struct Room {
    pub fixed: u64,
    pub generic_numbers: u64,
}

/// How a kernel splits at its powers. It has no queue if it does not.
#[derive(Default)]
pub struct Stages {
    /// The values other than scalars that its code moves at all pauses together, which its compile time follows.
    pub moves: usize,
    pub queues: Vec<PowerQueue>,
    /// For each function, by the local that the `Let` defines.
    pub pauses: Vec<HashMap<LocalId, Pause>>,
    /// How often an instance can pause, or `None` where a loop decides that.
    pub most_pauses: Option<u32>,
    /// For all that a paused instance has saved.
    pub stack: Room,
}
