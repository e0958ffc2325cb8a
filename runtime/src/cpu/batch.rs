//! Runs a kernel's instances on the CPU's cores.

use std::borrow::Cow;
use std::sync::LazyLock;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

use super::{Fault, Outcome};
use crate::Error;
use crate::types::{Element, decode_all, encode_all};

/// Instances whose results are held at once.
const ROUND: usize = 1 << 14;
/// An unoptimised kernel keeps every temporary on the stack, and one may be 64 KB.
const STACK_BYTES: usize = 256 << 20;

static WORKERS: LazyLock<Result<ThreadPool, ThreadPoolBuildError>> =
    LazyLock::new(|| ThreadPoolBuilder::new().stack_size(STACK_BYTES).build());

pub(crate) enum Bytes<'a> {
    Read(Cow<'a, [u8]>),
    Write(&'a mut [u8]),
}

/// One launch: its arguments in order, then its outputs.
pub struct Batch<'a> {
    arguments: Vec<Bytes<'a>>,
    first: usize,
    count: usize,
    failure: Option<(usize, Fault)>,
}

/// Returns the lowest failing instance.
pub(crate) fn run(
    kernel: fn(&mut Batch<'_>) -> Result<(), Error>,
    arguments: Vec<Bytes<'_>>,
    first: usize,
    count: usize,
) -> Result<Option<(usize, Fault)>, Error> {
    let workers = WORKERS.as_ref().map_err(|error| Error::Unsupported(format!("no CPU threads: {error}")))?;
    let mut batch = Batch { arguments, first, count, failure: None };
    workers.install(|| kernel(&mut batch))?;
    Ok(batch.failure)
}

impl Batch<'_> {
    /// All of an argument.
    pub fn values<T: Element>(&self, argument: usize) -> Result<Vec<T>, Error> {
        let bytes: &[u8] = match &self.arguments[argument] {
            Bytes::Read(bytes) => bytes,
            Bytes::Write(bytes) => bytes,
        };
        let mut values = vec![T::blank(); bytes.len() / T::LAYOUT.0];
        decode_all(&mut values, bytes).map(|()| values)
    }

    /// Overwrites elements of a mutable argument, from `position` on.
    pub fn store<T: Element>(&mut self, argument: usize, position: usize, values: &[T]) {
        if let Bytes::Write(bytes) = &mut self.arguments[argument] {
            encode_all(values, &mut bytes[position * T::LAYOUT.0..][..values.len() * T::LAYOUT.0]);
        }
    }

    /// Calls `instance(position, index)` on all cores, and `keep` for each that did not fail.
    pub fn in_parallel<R: Send>(
        &mut self,
        instance: impl Fn(usize, usize) -> Outcome<R> + Sync,
        keep: impl Fn(&mut Self, usize, R),
    ) {
        for start in (0..self.count).step_by(ROUND) {
            let (positions, first) = (start..self.count.min(start + ROUND), self.first);
            let outcomes: Vec<_> = positions.clone().into_par_iter().map(|at| instance(at, first + at)).collect();
            for (position, outcome) in positions.zip(outcomes) {
                self.settle(position, outcome, &keep);
            }
        }
    }

    /// The same on one core, for a kernel that scatters.
    pub fn in_order<R>(
        &mut self,
        mut instance: impl FnMut(usize, usize) -> Outcome<R>,
        keep: impl Fn(&mut Self, usize, R),
    ) {
        for position in 0..self.count {
            self.settle(position, instance(position, self.first + position), &keep);
        }
    }

    fn settle<R>(&mut self, position: usize, outcome: Outcome<R>, keep: &impl Fn(&mut Self, usize, R)) {
        match outcome {
            Ok(result) => keep(self, position, result),
            // A trap outranks any report, as it does on a GPU.
            Err(fault) if self.failure.is_none_or(|(_, earlier)| fault.traps && !earlier.traps) => {
                self.failure = Some((self.first + position, fault));
            }
            Err(_) => {}
        }
    }
}
