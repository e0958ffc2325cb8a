//! Where a value is: a local or a constant, and the way from it to one of its parts.

use serde::{Deserialize, Serialize};

use super::{Id, LocalId};
use crate::types::ReferenceId;

#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Root {
    Local(LocalId),
    Constant(Id),
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    /// By a field's position.
    Part(usize),
    /// By a `usize` that is known to be in range.
    Index(LocalId),
    /// The same, by a number.
    At(u64),
    /// A sub-slice, by a start and a length that are known to be in range. Once references are lowered, no step follows it.
    Range(LocalId, LocalId),
    /// The value in a `Result` that is known to be `Ok`.
    OkValue,
    /// What a reference stands for. None is left once references are lowered.
    Deref(ReferenceId),
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
}

impl Step {
    pub fn is_element(&self) -> bool {
        matches!(self, Step::Index(_) | Step::At(_) | Step::Range(..))
    }
}

impl Place {
    pub fn of(local: LocalId) -> Place {
        Place { root: Root::Local(local), steps: Vec::new() }
    }

    pub fn then(mut self, step: Step) -> Place {
        self.steps.push(step);
        self
    }

    /// The local, if the place is all of one.
    pub fn whole_local(&self) -> Option<LocalId> {
        if let (Root::Local(local), []) = (self.root, self.steps.as_slice()) { Some(local) } else { None }
    }

    /// As for Rust's borrows, any two indices may be equal.
    pub fn overlaps(&self, other: &Place) -> bool {
        let may_meet = |(a, b): (&Step, &Step)| a == b || a.is_element() && b.is_element();
        let has_range = |(a, b): &(&Step, &Step)| matches!(a, Step::Range(..)) || matches!(b, Step::Range(..));
        self.root == other.root && self.steps.iter().zip(&other.steps).take_while(|pair| !has_range(pair)).all(may_meet)
    }
}
