//! Finds a copy that could overtake a write on another stream, though every call here runs at once.
//!
//! Each stream has a vector clock (Fidge; Mattern): for each stream, its latest work that must have ended by now.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard};

use crate::memory;

const PER_THREAD: usize = 2;
/// A default stream goes by a multiple of this: 0 for the legacy one, and another for each thread's.
const DEFAULT_SPACING: usize = 1 << 40;

type Clock = BTreeMap<usize, u64>;

pub struct Order {
    now: u64,
    /// What the host has waited for.
    host: Clock,
    /// Of streams and of events.
    clocks: BTreeMap<usize, Clock>,
    /// By allocation: the stream and the time of its last write.
    writes: BTreeMap<u64, (usize, u64)>,
}

pub fn order() -> MutexGuard<'static, Order> {
    static ORDER: Mutex<Order> =
        Mutex::new(Order { now: 0, host: Clock::new(), clocks: BTreeMap::new(), writes: BTreeMap::new() });
    ORDER.lock().unwrap()
}

fn join(into: &mut Clock, from: &Clock) {
    for (&stream, &time) in from {
        into.entry(stream).and_modify(|known| *known = time.max(*known)).or_insert(time);
    }
}

fn resolved(handle: usize) -> usize {
    static THREADS: AtomicUsize = AtomicUsize::new(1);
    thread_local!(static OWN: usize = DEFAULT_SPACING * THREADS.fetch_add(1, Relaxed));
    if handle == PER_THREAD { OWN.with(|own| *own) } else { handle }
}

impl Order {
    /// The legacy stream and each thread's default stream wait for each other.
    fn clock(&mut self, handle: usize) -> &mut Clock {
        let stream: usize = resolved(handle);
        let mut before: Clock = Clock::new();
        if stream.is_multiple_of(DEFAULT_SPACING) {
            let is_awaited = |other: usize| other.is_multiple_of(DEFAULT_SPACING) && (stream == 0 || other == 0);
            self.clocks.iter().filter(|each| is_awaited(*each.0)).for_each(|each| join(&mut before, each.1));
        }
        let clock: &mut Clock = self.clocks.entry(stream).or_default();
        join(clock, &before);
        clock
    }

    /// An address outside any allocation is ignored.
    pub fn write(&mut self, stream: usize, address: u64) {
        let Some(allocation) = memory::containing(address, 1) else { return };
        self.now += 1;
        let now: u64 = self.now;
        self.clock(stream).insert(resolved(stream), now);
        self.writes.insert(allocation.start, (resolved(stream), now));
    }

    pub fn has_written_before(&mut self, stream: usize, address: u64) -> bool {
        let last = memory::containing(address, 1).and_then(|allocation| self.writes.get(&allocation.start).copied());
        last.is_none_or(|(writer, time)| {
            self.host.get(&writer).copied().max(self.clock(stream).get(&writer).copied()) >= Some(time)
        })
    }

    pub fn forget(&mut self, allocation: u64) {
        self.writes.remove(&allocation);
    }

    pub fn destroy(&mut self, stream_or_event: usize) {
        self.clocks.remove(&stream_or_event);
    }

    /// To record an event, or to wait for one.
    pub fn follow(&mut self, later: usize, earlier: usize) {
        let earlier: Clock = self.clock(earlier).clone();
        join(self.clock(later), &earlier);
    }

    pub fn synchronise(&mut self, stream_or_event: usize) {
        let clock: Clock = self.clock(stream_or_event).clone();
        join(&mut self.host, &clock);
    }

    pub fn synchronise_all(&mut self) {
        self.writes.clear();
    }
}
