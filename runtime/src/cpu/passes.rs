//! A pass of a combining function on the CPU, as `combining.cuh` has it with teams of one.

use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::workers::with_workers;
use super::{Batch, Fault, Instance, Outcome};
use crate::fault::{COMBINING, lower_failure};
use crate::operands::{Goal, Pass};
use crate::storage::{host_bytes, host_bytes_mut};
use crate::{Element, Error};

/// # Safety
/// The array has this element, which nothing writes meanwhile.
pub(super) unsafe fn load<T: Element>(array: u64, index: usize) -> T {
    // SAFETY: the caller's promise.
    let bytes: &[u8] = unsafe { host_bytes(array + (index * T::LAYOUT.0) as u64, T::LAYOUT.0) };
    T::decode(bytes).expect("the CPU's buffers hold only zeros and values")
}

/// # Safety
/// The array has this element, which nothing else uses meanwhile.
pub(super) unsafe fn store<T: Element>(array: u64, index: usize, value: &T) {
    // SAFETY: the caller's promise.
    value.encode(unsafe { host_bytes_mut(array + (index * T::LAYOUT.0) as u64, T::LAYOUT.0) });
}

/// Takes any total so far, the next value, and the position of that one's first instance.
type Step<'a, T> = &'a (dyn Fn(Option<T>, T, usize) -> T + Sync);

/// # Safety
/// The pass has all its arrays, and no other team has this number.
unsafe fn fold_span<T: Element>(pass: &Pass, team: usize, step: Step<'_, T>) {
    // SAFETY: the caller's promise. A team writes only its own total, or the results for its own values.
    unsafe {
        let seed: (u64, usize) =
            if team == 0 || pass.goal == Goal::Join { (pass.carry, 0) } else { (pass.seeds, team - 1) };
        let mut total: Option<T> = (seed.0 != 0).then(|| load(seed.0, seed.1));
        for position in (team * pass.span..pass.count).take(pass.span) {
            let own: T = step(total, load(pass.values, position), position * pass.stride);
            if pass.goal != Goal::Totals {
                store(pass.out, position, &own);
            }
            total = if pass.goal == Goal::Join { total } else { Some(own) };
        }
        total.iter().filter(|_| pass.goal == Goal::Totals).for_each(|total| store(pass.out, team, total));
    }
}

/// # Safety
/// As for `fold_span`, and each key is in the table.
unsafe fn fold_by_key<T: Element>(pass: &Pass, team: usize, step: Step<'_, T>) {
    let (start, end): (usize, usize) = (team * pass.span, pass.count.min((team + 1) * pass.span));
    // SAFETY: the caller's promise. Only the team in whose span a key's run starts has that key's entry.
    unsafe {
        if pass.goal == Goal::Join {
            for key in start..end {
                let joined = load::<Option<T>>(pass.values, key).map(|value| step(load(pass.table, key), value, 0));
                joined.iter().for_each(|_| store(pass.table, key, &joined));
            }
            return;
        }
        let (mut is_deferred, mut total): (bool, Option<T>) = (pass.out != 0, None);
        if is_deferred {
            store::<u32>(pass.next_keys, team, &load(pass.keys, start));
            store::<u32>(pass.next_origins, team, &load(pass.origins, start));
        }
        for position in start..end {
            let [key, origin]: [usize; 2] =
                [pass.keys, pass.origins].map(|words| load::<u32>(words, position) as usize);
            let left: Option<T> = total.take().or_else(|| if is_deferred { None } else { load(pass.table, key) });
            let own: T = step(left, load(pass.values, if pass.stride == 1 { origin } else { position }), origin);
            if position + 1 < end && load::<u32>(pass.keys, position + 1) as usize == key {
                total = Some(own);
            } else if std::mem::take(&mut is_deferred) {
                store(pass.out, team, &own);
            } else {
                store(pass.table, key, &Some(own));
            }
        }
    }
}

impl Batch<'_> {
    /// A failure is reported for the first instance of the right operand, which then stands for both.
    pub fn combine<T: Element>(
        &mut self,
        pass: &Pass,
        combiner: impl Fn(&Instance<'_>, T, T) -> Outcome<T> + Sync,
    ) -> Result<(), Error> {
        let failure: Mutex<Option<(usize, Fault)>> = Mutex::new(self.failure);
        let step = |left: Option<T>, right: T, position: usize| {
            let instance: Instance<'_> = self.first.after(COMBINING + position);
            left.map_or(Ok(right), |left| combiner(&instance, left, right)).unwrap_or_else(|fault| {
                lower_failure(&mut failure.lock().unwrap_or_else(PoisonError::into_inner), instance.index, fault);
                right
            })
        };
        let fold = if pass.table == 0 { fold_span::<T> } else { fold_by_key::<T> };
        with_workers(4 * T::NESTED_BYTES, || {
            // SAFETY: only the runtime makes a pass, and it vouches for its arrays.
            (0..pass.teams()).into_par_iter().for_each(|team| unsafe { fold(pass, team, &step) });
            Ok(())
        })?;
        self.failure = failure.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(())
    }
}
