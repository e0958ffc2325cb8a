//! What the CPU's code knows of the instance that it runs, in a batch or in a call from the host.

use std::sync::{Mutex, MutexGuard, PoisonError};

use super::Outcome;
use super::races::Races;
use crate::fault::Places;
use crate::kernel::Requirement;
use crate::log::{Log, Stream};

/// One running instance.
#[derive(Clone, Copy)]
pub struct Instance<'a> {
    /// In the whole batch.
    pub index: usize,
    /// The whole batch's size.
    pub count: usize,
    pub(super) log: &'a Mutex<Log>,
    pub(super) races: &'a Mutex<Races>,
    /// A call from the host has no neighbours to wait for.
    pub(super) prints_at_once: bool,
}

impl Instance<'_> {
    pub(super) fn after(self, instances: usize) -> Self {
        Instance { index: self.index + instances, ..self }
    }

    /// Makes the text only if it will be shown.
    pub fn print(&self, stream: Stream, text: impl FnOnce() -> String) {
        let log = || -> MutexGuard<'_, Log> { self.log.lock().unwrap_or_else(PoisonError::into_inner) };
        if self.prints_at_once && stream != Stream::Failure {
            stream.show(&text());
        } else if log().wants(self.index, stream) {
            let text: String = text();
            log().add(self.index, stream, text);
        }
    }
}

/// Runs a `#[host]` function as a batch of one, and panics where that fails.
#[inline]
#[track_caller]
pub fn on_host<R>(
    places: &Places,
    root: u32,
    requirements: &[Requirement],
    function: impl FnOnce(&Instance<'_>) -> Outcome<R>,
) -> R {
    if let Some(Requirement(_, problem)) = requirements.iter().find(|requirement| !requirement.0) {
        panic!("{problem}");
    }
    let log: Mutex<Log> = Mutex::default();
    match function(&Instance { index: 0, count: 1, log: &log, races: &Mutex::default(), prints_at_once: true }) {
        Ok(result) => result,
        Err(fault) => {
            let text: Option<String> = log.into_inner().unwrap_or_else(PoisonError::into_inner).show(Some(0));
            panic!("{}", places.error(root, (0, fault), text).to_string().trim_start_matches("instance 0 "))
        }
    }
}
