//! Items by an id that is the same in every block, so that one block's checked code means the same in another.

use std::collections::BTreeMap;
use std::ops::{Index, IndexMut};

use serde::{Deserialize, Serialize};

/// A hash of one expansion of the macro.
pub type BlockId = u64;
/// Holds the language's own traits, and `Option`.
pub const PRELUDE: BlockId = 0;
/// Holds the constants that the compiler makes for instances. No block exports them.
pub const GENERATED: BlockId = 1;

/// A block, and a position among its items of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Id {
    pub block: BlockId,
    pub index: usize,
}

pub struct Table<T>(BTreeMap<Id, T>);

impl<T> Default for Table<T> {
    fn default() -> Self {
        Table(BTreeMap::new())
    }
}

impl<T> Table<T> {
    pub fn get(&self, id: Id) -> Option<&T> {
        self.0.get(&id)
    }

    pub fn insert(&mut self, id: Id, item: T) {
        self.0.insert(id, item);
    }

    /// Puts an item after the last of its block.
    pub fn push(&mut self, block: BlockId, item: T) -> Id {
        let id = Id { block, index: self.of(block).next_back().map_or(0, |(last, _)| last.index + 1) };
        self.insert(id, item);
        id
    }

    pub fn iter(&self) -> impl Iterator<Item = (Id, &T)> {
        self.0.iter().map(|(id, item)| (*id, item))
    }

    pub fn of(&self, block: BlockId) -> impl DoubleEndedIterator<Item = (Id, &T)> {
        self.0.range(Id { block, index: 0 }..=Id { block, index: usize::MAX }).map(|(id, item)| (*id, item))
    }

    /// Adds a block's items in their places.
    pub fn receive(&mut self, items: Vec<(Id, T)>) {
        self.0.extend(items);
    }
}

impl<T> Index<Id> for Table<T> {
    type Output = T;

    fn index(&self, id: Id) -> &T {
        &self.0[&id]
    }
}

impl<T> IndexMut<Id> for Table<T> {
    fn index_mut(&mut self, id: Id) -> &mut T {
        self.0.get_mut(&id).expect("an item is declared before its id is used")
    }
}
