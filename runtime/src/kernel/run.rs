//! Checks a run's arguments, and launches it on either back end.

use std::sync::Arc;

use smallvec::SmallVec;

use super::arguments::Data;
use super::{Argument, Definition, Kernel, Role};
use crate::buffer::{Memory, Storage};
use crate::cpu::{self, Bytes};
use crate::cuda::{InFlight, Operand};
use crate::fault::{Ending, Extent};
use crate::host_memory::zeroed_bytes;
use crate::{Buffer, Element, Error};

enum Progress {
    Done(Ending),
    Running(InFlight),
}

/// A launch that was queued. Later work on its device, `to_vec` included, runs after it.
///
/// Dropping it waits too, and discards any failure and anything that it printed.
#[must_use = "a failing instance is reported only by `wait`"]
pub struct Pending {
    definition: Arc<Definition>,
    progress: Progress,
}

impl Pending {
    /// Waits for the device's queued work, and reports as `run` does.
    pub fn wait(self) -> Result<(), Error> {
        let Ending { failure, log } = match self.progress {
            Progress::Done(ending) => ending,
            Progress::Running(mut launch) => {
                let failure = launch.finish()?.map(|(instance, fault)| (instance, self.definition.renumbered(fault)));
                Ending { failure, log: launch.log(&self.definition.texts, failure.is_some())? }
            }
        };
        let text: Option<String> = log.show(failure.map(|(instance, _)| instance));
        failure.map_or(Ok(()), |failure| Err(self.definition.error_for(failure, text)))
    }
}

impl std::fmt::Debug for Pending {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "Pending({})", self.definition.name)
    }
}

impl Kernel {
    /// The number of instances: `given` for a kernel that takes its count, or else that of the arguments.
    pub fn count(&self, given: Option<usize>, arguments: &[Argument<'_>]) -> Result<usize, Error> {
        let per_instance = arguments.iter().filter(|argument| argument.is_per_instance());
        let mut lengths =
            given.map(|count| ("count", count)).into_iter().chain(per_instance.map(|each| (each.name, each.len)));
        let (first, first_len) = lengths.next().unwrap_or_default();
        match lengths.find(|&(_, len)| len != first_len) {
            Some((second, second_len)) => Err(Error::LengthMismatch { first, first_len, second, second_len }),
            None => Ok(first_len),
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
        let count = self.checked_count(given, arguments)?;
        // SAFETY: the caller's promise, and the check above.
        unsafe { self.run_part(Extent { first: 0, count, total: count }, arguments) }
    }

    /// Launches without waiting.
    ///
    /// # Safety
    /// As for `run`.
    pub unsafe fn enqueue(&self, given: Option<usize>, arguments: &mut [Argument<'_>]) -> Result<Pending, Error> {
        let count = self.checked_count(given, arguments)?;
        // SAFETY: the caller's promise, and the check above.
        unsafe { self.start(Extent { first: 0, count, total: count }, arguments) }
    }

    fn checked_count(&self, given: Option<usize>, arguments: &[Argument<'_>]) -> Result<usize, Error> {
        match arguments.iter().find(|argument| argument.storage().is_some_and(|storage| !storage.is_on(&self.device))) {
            Some(foreign) => Err(Error::WrongDevice { argument: foreign.name }),
            None => self.count(given, arguments),
        }
    }

    /// # Safety
    /// As for `run`. Each per-instance argument has `extent.count` elements, and all memory is in this device's context.
    pub(super) unsafe fn run_part(&self, extent: Extent, arguments: &mut [Argument<'_>]) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.start(extent, arguments) }?.wait();
        if matches!(outcome, Ok(()) | Err(Error::Arithmetic { .. })) {
            // Outputs come last, and after a failure some of their elements were never written.
            for argument in arguments.iter_mut().filter(|argument| outcome.is_ok() || argument.role != Role::Output) {
                if let Data::Host(slice, Some(copy)) = &mut argument.data {
                    slice.write_back(copy)?;
                }
            }
        }
        outcome
    }

    /// # Safety
    /// As for `run_part`.
    unsafe fn start(&self, extent: Extent, arguments: &mut [Argument<'_>]) -> Result<Pending, Error> {
        let pending = |progress: Progress| Pending { definition: self.definition.clone(), progress };
        if extent.count == 0 {
            return Ok(pending(Progress::Done(Ending::default())));
        }
        for argument in arguments.iter_mut() {
            if let Data::Host(slice, copy) = &mut argument.data {
                *copy = Some(match argument.role {
                    Role::Output => Storage::allocate(&self.device, extent.count, argument.element_size)?,
                    _ => slice.upload(&self.device)?,
                });
            }
        }
        Ok(pending(match self.device.queue.as_ref().zip(self.program.as_ref()) {
            Some((queue, program)) => {
                let operands: SmallVec<[Operand<'_>; 16]> = arguments.iter().filter_map(Argument::operand).collect();
                // SAFETY: the caller's promise.
                Progress::Running(unsafe {
                    queue.launch(program, extent, &operands, !self.definition.texts.is_empty())
                }?)
            }
            None => {
                let bytes = arguments
                    .iter_mut()
                    .filter_map(|each| each.host_bytes().transpose())
                    .collect::<Result<_, Error>>()?;
                Progress::Done(cpu::run(self.definition.on_cpu, bytes, extent)?)
            }
        }))
    }
}

impl Argument<'_> {
    pub(super) fn storage(&self) -> Option<&Storage> {
        match &self.data {
            Data::Value(_) => None,
            Data::Stored(storage) => Some(storage),
            Data::StoredMut(storage) => Some(storage),
            Data::Host(_, copy) => copy.as_ref(),
        }
    }

    fn operand(&self) -> Option<Operand<'_>> {
        if let Data::Value(value) = self.data {
            return Some(Operand::Shared(value, self.element_size));
        }
        let Memory::Cuda(memory, _) = &self.storage()?.memory else { return None };
        Some(if self.role == Role::Table {
            Operand::Table(memory.address, self.len)
        } else {
            Operand::Batch(memory.address, self.element_size)
        })
    }

    fn host_bytes(&mut self) -> Result<Option<Bytes<'_>>, Error> {
        Ok(match &mut self.data {
            Data::Value(value) => {
                let mut bytes: Vec<u8> = zeroed_bytes(self.element_size)?;
                value.encode_into(&mut bytes);
                Some(Bytes::Read(bytes.into()))
            }
            Data::Stored(Storage { memory: Memory::Host(bytes), .. }) => Some(Bytes::Read(bytes.into())),
            Data::StoredMut(Storage { memory: Memory::Host(bytes), .. })
            | Data::Host(_, Some(Storage { memory: Memory::Host(bytes), .. })) => Some(Bytes::Write(bytes)),
            _ => None,
        })
    }
}
