//! Checks a run's arguments, and starts it.

use limbfuse_core::kind::Kind;

use super::arguments::common_len;
use super::launches::Launches;
use super::pending::{Failure, Progress, reported};
use super::{Argument, Kernel, Pending, Role};
use crate::fault::{Ending, Extent};
use crate::storage::Storage;
use crate::{Buffer, Element, Error};

/// Every `u32`.
const MOST_KEYS: usize = 1 << u32::BITS;

impl Kernel {
    /// The number of instances: `given` for a kernel that takes its count, or else that of the arguments.
    pub fn count(&self, given: Option<usize>, arguments: &[Argument<'_>]) -> Result<usize, Error> {
        common_len(given, arguments)
    }

    /// The elements of each output.
    pub fn output_len(&self, given: Option<usize>, arguments: &[Argument<'_>]) -> Result<usize, Error> {
        let count: usize = common_len(given, arguments)?;
        match (self.definition.kind, arguments.iter().rfind(|each| each.role == Role::Shared)) {
            (Kind::Reduce, _) => Ok(count.min(1)),
            (Kind::ReduceByKey, Some(keys)) if keys.len > MOST_KEYS => {
                Err(Error::InvalidArgument(format!("{} keys are too many, since a key is a `u32`", keys.len)))
            }
            (Kind::ReduceByKey, Some(keys)) => Ok(keys.len),
            _ => Ok(count),
        }
    }

    /// Room for results, which a run that succeeds overwrites entirely.
    pub fn output<T: Element>(&self, count: usize) -> Result<Buffer<T>, Error> {
        Storage::allocate(&self.device, count, T::LAYOUT.0).map(Buffer::new)
    }

    /// Runs, waits, and copies updates back to the host's slices.
    ///
    /// # Safety
    /// The arguments have the types, roles and order of the kernel's parameters and outputs, those that it
    /// writes are mutable, and its scatter writes do not race.
    pub unsafe fn run(&self, given: Option<usize>, arguments: &mut [Argument<'_>]) -> Result<(), Error> {
        let extent: Extent = self.checked_extent(given, arguments)?;
        // SAFETY: the caller's promise, and the check above.
        reported(unsafe { self.run_part(extent, arguments) }?)
    }

    /// Launches without waiting.
    ///
    /// # Safety
    /// As for `run`.
    pub unsafe fn enqueue(&self, given: Option<usize>, arguments: &mut [Argument<'_>]) -> Result<Pending, Error> {
        let extent: Extent = self.checked_extent(given, arguments)?;
        // SAFETY: the caller's promise, and the check above.
        unsafe { self.start(extent, arguments) }
    }

    pub(super) fn checked_extent(&self, given: Option<usize>, arguments: &[Argument<'_>]) -> Result<Extent, Error> {
        arguments.iter().try_for_each(|argument| argument.check_device(&self.device))?;
        if let Some(Argument { name, len, .. }) = arguments.last().filter(|last| last.role == Role::Gathered)
            && let wanted = self.output_len(given, arguments)?
            && wanted != *len
        {
            return Err(Error::InvalidArgument(format!("`{name}` has {len} elements, but this run gives {wanted}")));
        }
        common_len(given, arguments).map(|count| Extent { first: 0, count, total: count })
    }

    /// # Safety
    /// As for `run`. Each per-instance argument has `extent.count` elements, and all memory is in this device's context.
    pub(super) unsafe fn run_part(
        &self,
        extent: Extent,
        arguments: &mut [Argument<'_>],
    ) -> Result<Option<Failure>, Error> {
        // SAFETY: the caller's promise.
        finish(unsafe { self.start(extent, arguments) }?, arguments)
    }

    /// # Safety
    /// As for `run_part`.
    unsafe fn start(&self, extent: Extent, arguments: &mut [Argument<'_>]) -> Result<Pending, Error> {
        if let Some(table) = arguments.last_mut().filter(|_| self.definition.kind == Kind::ReduceByKey) {
            table.bring_to(&self.device)?;
            // SAFETY: the caller's promise.
            unsafe { self.device.clear(table.address(), table.len * table.element_size) }?;
        }
        let mut pending = Pending { definition: self.definition.clone(), progress: Progress::Done(Ending::default()) };
        if extent.count > 0 {
            // SAFETY: the caller's promise, which covers the length of an output that is gathered.
            unsafe {
                let mut launches: Launches<'_> = Launches::new(self, extent, arguments)?;
                match arguments.last().filter(|last| last.role == Role::Gathered) {
                    Some(out) => launches.combine(out.address(), out.len)?,
                    None => launches.map(0, extent.count, &[])?,
                }
                pending = launches.pending();
            }
        }
        arguments.iter_mut().try_for_each(Argument::copy_back)?;
        Ok(pending)
    }
}

/// Waits, and copies updates back to the host's slices.
pub(super) fn finish(pending: Pending, arguments: &mut [Argument<'_>]) -> Result<Option<Failure>, Error> {
    let failure: Option<Failure> = pending.settle()?;
    // After a failure, some elements of the outputs were never written.
    arguments.iter_mut().filter(|each| failure.is_none() || !each.is_output()).try_for_each(Argument::write_back)?;
    Ok(failure)
}
