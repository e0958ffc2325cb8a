//! A run that may not have ended, and how it reports.

use std::sync::Arc;

use super::Definition;
use crate::Error;
use crate::cuda::InFlight;
use crate::fault::Ending;

#[expect(clippy::large_enum_variant, reason = "a launch on a GPU allocates nothing")]
pub(super) enum Progress {
    Done(Ending),
    Running(InFlight),
}

/// An instance's error, after its rank among failures.
pub(super) type Failure = (usize, Error);

/// A launch that was queued. Later work on its device, `to_vec` included, runs after it.
///
/// Dropping it waits too, and discards any failure and anything that it printed.
#[must_use = "a failing instance is reported only by `wait`"]
pub struct Pending {
    pub(super) definition: Arc<Definition>,
    pub(super) progress: Progress,
}

pub(super) fn reported(failure: Option<Failure>) -> Result<(), Error> {
    failure.map_or(Ok(()), |(_, error)| Err(error))
}

impl Pending {
    /// Waits for the device's queued work, and reports as `run` does.
    pub fn wait(self) -> Result<(), Error> {
        reported(self.settle()?)
    }

    /// An `Err` is worse than an instance's failure.
    pub(super) fn settle(self) -> Result<Option<Failure>, Error> {
        let Ending { failure, log } = match self.progress {
            Progress::Done(ending) => ending,
            Progress::Running(mut launch) => {
                let failure = launch.finish()?.map(|(instance, fault)| (instance, self.definition.renumbered(fault)));
                Ending { failure, log: launch.log(&self.definition.texts, failure.is_some())? }
            }
        };
        let text: Option<String> = log.show(failure.map(|(instance, _)| instance));
        match failure.map(|failure| (failure.0, self.definition.error_for(failure, text))) {
            Some((_, trap @ Error::Trapped(_))) => Err(trap),
            failure => Ok(failure),
        }
    }
}

impl std::fmt::Debug for Pending {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Pending({})", self.definition.name)
    }
}
