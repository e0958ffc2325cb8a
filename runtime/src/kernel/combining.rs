//! The passes that make a reduction or a scan.
//!
//! Each pass leaves a total for each span, which the next takes as its values, until one span has them all. A scan then
//! goes back down, and starts each span from the total of those before it: the method "reduce then scan" of Merrill and
//! Grimshaw, "Parallel scan for stream architectures" (2009). A body that is not fused runs a wave at a time, into scratch.

use limbfuse_core::kind::Kind;

use super::launches::Launches;
use super::sorting::WORD;
use crate::Error;
use crate::cuda::{Launcher, Pairs, counts_bytes};
use crate::operands::{Goal, Pass};
use crate::scratch::{Scratch, wave_bytes};

/// A shorter span makes more passes, and a longer one leaves more of the card idle in the last ones.
const SHORTEST_SPAN: usize = 4;
const TEAMS_A_CORE: usize = 8;
/// Teams that wait for memory drift apart, so those fill the card several times over, with shorter spans.
const ROUNDS_OF_CHEAP_TEAMS: usize = 3;

/// How passes cut up their values.
#[derive(Clone, Copy)]
pub(super) struct Teams {
    members: usize,
    run: usize,
    /// Enough to fill the device.
    pub most: usize,
    value_size: usize,
}

impl Teams {
    fn pass(self, goal: Goal, values: u64, count: usize, stride: usize) -> Pass {
        let span: usize = count.div_ceil(self.most).max(SHORTEST_SPAN).next_multiple_of(self.members * self.run);
        Pass {
            goal,
            values,
            count,
            span,
            run: if goal == Goal::Totals { self.run } else { 1 },
            stride,
            ..Pass::default()
        }
    }

    /// A bound on the totals of all passes together, for up to this many values.
    fn totals(self, count: usize) -> usize {
        2 * count.div_ceil(SHORTEST_SPAN).min(self.most)
    }
}

impl Launches<'_> {
    pub fn teams(&self) -> Teams {
        let (kernel, value_size) = (self.kernel, self.kernel.definition.value_size());
        let ((members, run), filling): ((usize, usize), usize) =
            match kernel.device.queue.as_ref().zip(kernel.program.as_ref()) {
                // All teams have equal work, so a round that is not full would keep the card nearly idle for as long.
                Some((queue, program)) => {
                    let Launcher { resident_blocks, per_block, .. } =
                        program.combining.as_ref().unwrap_or(&program.whole);
                    let rounds: usize = if program.tile.0 > 1 { ROUNDS_OF_CHEAP_TEAMS } else { 1 };
                    (program.tile, rounds * resident_blocks * per_block * queue.gpu.card.multiprocessors)
                }
                None => ((1, 1), TEAMS_A_CORE * rayon::current_num_threads()),
            };
        Teams { members, run, most: filling.min(wave_bytes(&kernel.device) / 2 / value_size).max(2), value_size }
    }

    /// Runs all instances into an output of `len` elements.
    ///
    /// # Safety
    /// It is aligned and as long as the kernel's kind asks. A table of keys holds only `None`.
    pub unsafe fn combine(&mut self, out: u64, len: usize) -> Result<(), Error> {
        let (kernel, teams, count) = (self.kernel, self.teams(), self.extent.count);
        let (kind, size): (Kind, usize) = (kernel.definition.kind, teams.value_size);
        if kind == Kind::ReduceByKey {
            // SAFETY: the caller's promise.
            return unsafe { self.reduce_by_key(teams, out, len) };
        }
        let is_fused: bool = kernel.program.as_ref().is_some_and(|program| program.combining.is_none());
        let has_watchdog: bool = kernel.device.queue.as_ref().is_some_and(|queue| queue.gpu.has_watchdog);
        // The values of a scan lie where their prefixes will.
        let holds_values: bool = kind == Kind::Reduce && !is_fused;
        let wave: usize = if holds_values || has_watchdog { self.wave(size).min(count) } else { count };
        let (_scratch, [held, totals]) =
            Scratch::new(&kernel.device, [usize::from(holds_values) * wave * size, teams.totals(wave) * size])?;
        for first in (0..count).step_by(wave) {
            let (len, prefixes): (usize, u64) = (wave.min(count - first), out + (first * size) as u64);
            let values: u64 = if is_fused {
                0
            } else if holds_values {
                held
            } else {
                prefixes
            };
            let pass: Pass = teams.pass(Goal::Totals, values, len, 1);
            // SAFETY: the caller's promise, and the scratch has room for a wave and its totals.
            unsafe {
                if !is_fused {
                    self.map(first, len, &[(values, size)])?;
                }
                match kind {
                    Kind::Reduce => {
                        self.reduce(teams, first, Pass { out, carry: if first > 0 { out } else { 0 }, ..pass }, totals)?
                    }
                    _ => self.scan(
                        teams,
                        first,
                        Pass { out: prefixes, carry: if first > 0 { prefixes - size as u64 } else { 0 }, ..pass },
                        totals,
                    )?,
                }
            }
        }
        Ok(())
    }

    /// The pass over the totals that this one leaves at `totals`, and the room that remains after those.
    ///
    /// # Safety
    /// As for `pass`, but for its output. `totals` has room for those of all passes.
    unsafe fn total_spans(
        &mut self,
        teams: Teams,
        first: usize,
        pass: Pass,
        totals: u64,
    ) -> Result<(Pass, u64), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.pass(first, Pass { out: totals, carry: 0, ..pass }) }?;
        let next: Pass = teams.pass(Goal::Totals, totals, pass.teams(), pass.stride * pass.span);
        Ok((Pass { carry: pass.carry, ..next }, totals + (pass.teams() * teams.value_size) as u64))
    }

    /// # Safety
    /// As for `total_spans`. The output of the pass has one element.
    unsafe fn reduce(&mut self, teams: Teams, first: usize, pass: Pass, totals: u64) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe {
            if pass.teams() == 1 {
                return self.pass(first, pass);
            }
            let (next, rest) = self.total_spans(teams, first, pass, totals)?;
            self.reduce(teams, first, Pass { out: pass.out, ..next }, rest)
        }
    }

    /// # Safety
    /// As for `total_spans`. The output of the pass has an element for each value.
    unsafe fn scan(&mut self, teams: Teams, first: usize, pass: Pass, totals: u64) -> Result<(), Error> {
        let seeds: u64 = if pass.teams() > 1 { totals } else { 0 };
        // SAFETY: the caller's promise.
        unsafe {
            if seeds != 0 {
                let (next, rest) = self.total_spans(teams, first, pass, totals)?;
                self.scan(teams, first, Pass { out: totals, ..next }, rest)?;
            }
            self.pass(first, Pass { goal: Goal::Prefixes, run: 1, seeds, ..pass })
        }
    }

    /// # Safety
    /// As for `combine`.
    unsafe fn reduce_by_key(&mut self, teams: Teams, table: u64, len: usize) -> Result<(), Error> {
        let (device, size, count) = (&self.kernel.device, teams.value_size, self.extent.count);
        let wave: usize = self.wave(size + 4 * WORD).min(count);
        let (words, totals): (usize, usize) = (wave * WORD, teams.totals(wave));
        let (_scratch, [values, keys, order, spare_keys, spare_order, counts, out, next_keys, next_origins]) =
            Scratch::new(
                device,
                [
                    wave * size,
                    words,
                    words,
                    words,
                    words,
                    counts_bytes(wave),
                    totals * size,
                    totals * WORD,
                    totals * WORD,
                ],
            )?;
        let pairs: [Pairs; 2] = [Pairs { keys, values: order }, Pairs { keys: spare_keys, values: spare_order }];
        for first in (0..count).step_by(wave) {
            let wave: usize = wave.min(count - first);
            // SAFETY: the caller's promise, and the scratch has room for a wave and its totals. A key outside the table
            // fails its instance, and after that no pass does anything.
            unsafe {
                self.map(first, wave, &[(keys, WORD), (values, size)])?;
                let sorted: Pairs = device.sort_words(pairs, counts, wave, len.next_power_of_two().ilog2(), false)?;
                let mut pass = Pass {
                    out,
                    keys: sorted.keys,
                    origins: sorted.values,
                    next_keys,
                    next_origins,
                    table,
                    ..teams.pass(Goal::Totals, values, wave, 1)
                };
                while pass.teams() > 1 {
                    let (next, out) = self.total_spans(teams, first, pass, pass.out)?;
                    let [next_keys, next_origins] =
                        [pass.next_keys, pass.next_origins].map(|words| words + (next.count * WORD) as u64);
                    pass = Pass {
                        out,
                        keys: pass.next_keys,
                        origins: pass.next_origins,
                        next_keys,
                        next_origins,
                        table,
                        ..next
                    };
                }
                self.pass(first, Pass { out: 0, ..pass })?;
            }
        }
        Ok(())
    }

    /// Puts what earlier instances have given before the `len` results of these. Gives the address of the joint results.
    ///
    /// # Safety
    /// `own` is what `combine` has filled. `earlier` is one value, or else a table of keys, and may be written.
    pub unsafe fn join(&mut self, earlier: u64, own: u64, len: usize) -> Result<u64, Error> {
        let pass: Pass = self.teams().pass(Goal::Join, own, len, 0);
        let is_keyed: bool = self.kernel.definition.kind == Kind::ReduceByKey;
        // SAFETY: the caller's promise.
        unsafe {
            self.pass(
                0,
                if is_keyed { Pass { table: earlier, ..pass } } else { Pass { carry: earlier, out: own, ..pass } },
            )
        }?;
        Ok(if is_keyed { earlier } else { own })
    }
}
