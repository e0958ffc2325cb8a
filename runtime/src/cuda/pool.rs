//! Keeps resources that are slow to make, such as pinned memory, for the next call.

use std::sync::{Mutex, PoisonError};

const MOST_IDLE: usize = 32;

pub(super) struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Pool(Mutex::default())
    }
}

impl<T> Pool<T> {
    pub fn take(&self, suits: impl Fn(&T) -> bool) -> Option<T> {
        let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        idle.iter().rposition(suits).map(|index| idle.remove(index))
    }

    pub fn give_back(&self, item: T) {
        let mut idle = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if idle.len() == MOST_IDLE {
            idle.remove(0);
        }
        idle.push(item);
    }
}
