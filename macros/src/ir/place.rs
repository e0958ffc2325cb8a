//! Where a value is: a local or a constant, and the way from it to one of its parts.

use super::LocalId;
use crate::types::ReferenceId;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Root {
    Local(LocalId),
    Constant(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Step {
    /// A field's position, and its name in Rust.
    Part(usize, syn::Member),
    /// By a `usize` that is known to be in range.
    Index(LocalId),
    /// The same, by a number.
    At(u64),
    /// The value in a `Result` that is known to be `Ok`.
    OkValue,
    /// What a reference stands for. None is left once references are lowered.
    Deref(ReferenceId),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
}

impl Step {
    pub fn of_tuple(position: usize) -> Step {
        Step::Part(position, position.into())
    }

    pub fn is_element(&self) -> bool {
        matches!(self, Step::Index(_) | Step::At(_))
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
        self.root == other.root && self.steps.iter().zip(&other.steps).all(may_meet)
    }
}
