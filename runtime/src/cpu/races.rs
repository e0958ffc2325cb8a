//! Finds two instances that touch one element, of which one writes it, with nothing to order them.
//!
//! Instances take turns here, so it is enough to remember for each part of an element its last writer and one reader.

use std::sync::{MutexGuard, PoisonError};

use super::Instance;
use crate::Error;

/// Marks are made a page at a time, so that a large table costs only what is touched of it.
const PAGE_LEN: usize = 1024;
/// Of a mark. They count the barriers that its block has passed.
const PHASE_BITS: u32 = 24;

/// An instance from 1, above its phase. 0 is none.
type Mark = u64;

/// A table or a block's scratch.
pub(super) struct Watched {
    /// The position among the arguments. `None` for scratch.
    pub argument: Option<usize>,
    pub name: &'static str,
    pub addresses: std::ops::Range<usize>,
    pub element_bytes: usize,
    /// No two parts that can be touched apart share one of these.
    pub granule: usize,
    /// For each granule, a reader and a writer.
    pub pages: Vec<Vec<[Mark; 2]>>,
}

#[derive(Default)]
pub(super) struct Races {
    watched: Vec<Watched>,
    /// The first instance of the running block, if there are blocks.
    block_start: Option<usize>,
    phase: u64,
    pub found: Option<Error>,
}

impl Races {
    /// A table keeps its marks from an earlier launch of the run.
    pub fn watch(&mut self, new: Watched) {
        match self.watched.iter_mut().find(|known| known.argument.is_some() && known.argument == new.argument) {
            Some(known) => known.addresses = new.addresses,
            None => self.watched.push(new),
        }
    }

    pub fn start_block(&mut self, first: usize) {
        (self.block_start, self.phase) = (Some(first), 0);
    }

    pub fn pass_barrier(&mut self) {
        self.phase = (self.phase + 1) % (1 << PHASE_BITS);
    }

    pub fn end_block(&mut self) {
        self.watched.retain(|each| each.argument.is_some());
    }

    fn touch(&mut self, instance: usize, address: usize, bytes: usize, is_written: bool) {
        let Some(watched) = self.watched.iter_mut().find(|each| each.addresses.contains(&address)) else { return };
        let (offset, granule) = (address - watched.addresses.start, watched.granule.max(1));
        let own: Mark = (instance as u64 + 1) << PHASE_BITS | self.phase;
        // The instance of a mark, unless there is none or a barrier has been passed since.
        let unordered = |mark: Mark| {
            let other: usize = (mark >> PHASE_BITS).checked_sub(1)? as usize;
            (self.block_start.is_none_or(|start| other < start) || mark % (1 << PHASE_BITS) == self.phase)
                .then_some(other)
        };
        for at in offset / granule..(offset + bytes).div_ceil(granule) {
            watched.pages.resize_with(watched.pages.len().max(at / PAGE_LEN + 1), Vec::new);
            let page: &mut Vec<[Mark; 2]> = &mut watched.pages[at / PAGE_LEN];
            page.resize(PAGE_LEN, [0; 2]);
            let [reader, writer] = &mut page[at % PAGE_LEN];
            let mut rivals = [unordered(*writer), unordered(*reader).filter(|_| is_written)].into_iter().flatten();
            if let Some(first) = rivals.find(|&other| other != instance).filter(|_| self.found.is_none()) {
                let element: usize = at * granule / watched.element_bytes;
                self.found = Some(Error::Race { argument: watched.name, element, first, second: instance });
            }
            if is_written {
                *writer = own;
            } else if unordered(*reader).is_none() {
                *reader = own;
            }
        }
    }
}

impl<'a> Instance<'a> {
    pub(super) fn races(&self) -> MutexGuard<'a, Races> {
        self.races.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Comes before each access that may be to a table which is written, or to a block's scratch.
    pub fn touch<T: ?Sized>(&self, place: &T, is_written: bool) {
        self.races().touch(self.index, std::ptr::from_ref(place).addr(), size_of_val(place), is_written);
    }
}
