//! What the passes make of a kernel for the device.

use std::collections::HashMap;
use std::rc::Rc;

use limbfuse_core::operations::{Cost, Work};

use super::{Function, LocalId, Site, Statement, Text, Value, any_statement};
use crate::types::Type;

/// A kernel's own copy of all that it calls, so that nothing else in the block shows in its CUDA.
#[derive(Default)]
pub struct DeviceCode {
    /// Each after those that it calls, so the kernel's body is last. Only the kernel's type parameters are left.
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
    /// What takes its time.
    pub tasks: Vec<Task>,
    pub stages: Stages,
}

impl DeviceCode {
    /// Whether it has a loop or a power.
    pub fn runs_long(&self) -> bool {
        let is_long = |statement: &Statement| match statement {
            Statement::Let(_, Value::Operation { row, .. }) => row.cost == Cost::Power,
            _ => matches!(statement, Statement::Loop(..)),
        };
        self.functions.iter().any(|function| any_statement(&function.code.statements, is_long))
    }
}

/// How a kernel's CUDA runs.
#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// In one launch.
    Whole,
    /// In a launch before and after each power that goes to a queue.
    Staged,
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
