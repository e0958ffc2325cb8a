//! What a back end is given for a launch.

use crate::types::Encode;

pub(crate) enum Operand<'a> {
    /// With the size of an element.
    Batch(u64, usize),
    /// With its length, and the size of an element.
    Table(u64, usize, usize),
    /// With its size.
    Shared(&'a dyn Encode, usize),
}

/// A word that a launch takes after its operands, and what that grows by from one instance to the next.
pub(crate) type Output = (u64, usize);

/// What a team makes of its span.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(u64)]
pub(crate) enum Goal {
    /// Its total, or that of each key.
    #[default]
    Totals,
    /// The total up to each value.
    Prefixes,
    /// Each value with the carry before it. By key, the values are a second table, and go after those of the first.
    Join,
}

/// One launch of a combining function, in which each team folds a span of values. An address may be 0, for none.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Pass {
    pub(crate) goal: Goal,
    /// Without them, the body gives each.
    pub(crate) values: u64,
    /// A total for each team, or a result for each value. By key, the last pass has none, and defers nothing.
    pub(crate) out: u64,
    pub(crate) count: usize,
    pub(crate) span: usize,
    /// The neighbouring values that one member of a team folds at a time.
    pub(crate) run: usize,
    /// The instances that a value stands for. By key, 1 says that the values lie at their origins.
    pub(crate) stride: usize,
    /// For each team but the first, the total of all before its span.
    pub(crate) seeds: u64,
    /// What comes before the first span.
    pub(crate) carry: u64,
    /// In order, as `u32`s.
    pub(crate) keys: u64,
    /// For each key, the position of the first instance that its value stands for.
    pub(crate) origins: u64,
    /// The same two for the totals in `out`.
    pub(crate) next_keys: u64,
    pub(crate) next_origins: u64,
    /// An `Option` of a total for each key.
    pub(crate) table: u64,
}

impl Pass {
    pub(crate) fn teams(&self) -> usize {
        self.count.div_ceil(self.span)
    }
}
