//! Keeps launches short on a GPU that drives a display, where one of a few seconds ends CUDA for the process.

use std::time::Instant;

use limbfuse_core::shared_constants::BATCH_ALIGNMENT;

use super::launch::Parameters;
use super::{Program, Queue};
use crate::Error;

/// An eighth of the shortest limit, which is Windows' 2 s, since instances differ in their work.
const TARGET_SECONDS: f64 = 0.25;
/// A short launch says little about a long one.
const MOST_GROWTH: f64 = 16.0;

impl Queue {
    /// Launches the batch in parts, each sized by the time of the one before. It waits for all but the last.
    ///
    /// # Safety
    /// As for `InFlight::map`, whose parameters these are.
    pub(super) unsafe fn launch_in_short_parts(&self, program: &Program, parameters: &Parameters) -> Result<(), Error> {
        // A block for each multiprocessor. Each batch's next part must stay aligned.
        let least: usize =
            (self.gpu.card.multiprocessors * program.whole.per_block).next_multiple_of(BATCH_ALIGNMENT as usize);
        let (mut first, mut size): (usize, usize) = (0, least);
        loop {
            let (start, count) = (Instant::now(), size.min(parameters.count() - first));
            // SAFETY: the caller's promise, and the part lies inside the batch.
            unsafe { self.launch_at_once(program, parameters.part(first, count)) }?;
            first += count;
            if first == parameters.count() {
                return Ok(());
            }
            self.wait()?;
            let growth: f64 = (TARGET_SECONDS / start.elapsed().as_secs_f64()).min(MOST_GROWTH);
            size = ((size as f64 * growth) as usize / least).max(1) * least;
        }
    }
}
