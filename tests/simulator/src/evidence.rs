//! What the tests of secrets ask of the simulator.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use crate::memory::Allocation;

/// 0 for none.
static WATCHED: AtomicU64 = AtomicU64::new(0);
static FREED_WITH_IT: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static TRACE: Cell<Trace> = Cell::default();
}

/// A hash of the branches that threads took, the instructions that they skipped, and the places that they accessed.
#[derive(Clone, Copy, Default)]
pub struct Trace(u64);

impl Trace {
    /// It runs at every branch, so it is one step of a linear congruential generator, with Knuth's multiplier.
    pub fn note(&mut self, event: u64) {
        self.0 = (self.0.rotate_left(32) ^ event).wrapping_mul(6364136223846793005).wrapping_add(1);
    }

    /// Adds it to that of the launches which this thread of the host has made.
    pub fn publish(self) {
        let mut all: Trace = TRACE.get();
        all.note(self.0);
        TRACE.set(all);
    }
}

fn holds_watched(allocation: &Allocation) -> bool {
    let word: u64 = WATCHED.load(Relaxed);
    // SAFETY: an allocation is aligned, and has these words. Another thread may write them, so the loads are atomic.
    let at =
        |offset: usize| unsafe { AtomicU64::from_ptr((allocation.address() as *mut u64).add(offset)) }.load(Relaxed);
    word != 0 && (0..allocation.size() / size_of::<u64>()).any(|offset| at(offset) == word)
}

pub fn note_freeing(allocation: Allocation) {
    FREED_WITH_IT.fetch_add(holds_watched(&allocation).into(), Relaxed);
}

/// The trace of this thread's launches since it last asked.
#[unsafe(no_mangle)]
extern "C" fn simulator_take_trace() -> u64 {
    TRACE.take().0
}

/// How many allocations, on the device or pinned, hold the watched word or held it when they were freed. Then it watches this one.
#[unsafe(no_mangle)]
extern "C" fn simulator_watch(next: u64) -> usize {
    let live: usize = crate::driver::ALLOCATIONS.lock().unwrap().values().filter(|each| holds_watched(each)).count();
    WATCHED.store(next, Relaxed);
    live + FREED_WITH_IT.swap(0, Relaxed)
}
