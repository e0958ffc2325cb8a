//! The launches of one run, on either back end. They share its arguments, its log and its report of a failure.

use limbfuse_core::shared_constants::BATCH_ALIGNMENT;
use smallvec::SmallVec;

use super::pending::{Pending, Progress};
use super::{Argument, Kernel, Role};
use crate::cuda::InFlight;
use crate::fault::{COMBINING, Extent};
use crate::operands::{Operand, Output, Pass};
use crate::scratch::wave_bytes;
use crate::{Error, cpu};

#[expect(clippy::large_enum_variant, reason = "a launch on a GPU allocates nothing")]
enum BackEnd {
    Cpu(cpu::Run),
    Gpu(InFlight),
}

pub(super) struct Launches<'a> {
    pub kernel: &'a Kernel,
    pub extent: Extent,
    back_end: BackEnd,
}

impl<'a> Launches<'a> {
    /// Brings the arguments to the device. An output that is gathered is no operand.
    ///
    /// # Safety
    /// As for `Kernel::run_part`, and the arguments outlive this value. There is at least one instance.
    pub unsafe fn new(kernel: &'a Kernel, extent: Extent, arguments: &mut [Argument<'_>]) -> Result<Self, Error> {
        if extent.total > COMBINING {
            return Err(Error::InvalidArgument(format!(
                "{} instances are too many; one run takes {COMBINING}",
                extent.total
            )));
        }
        arguments.iter_mut().try_for_each(|argument| argument.bring_to(&kernel.device))?;
        let operands: SmallVec<[Operand<'_>; 16]> =
            arguments.iter().filter(|each| each.role != Role::Gathered).map(Argument::operand).collect();
        let back_end: BackEnd = match kernel.device.queue.as_ref().zip(kernel.program.as_ref()) {
            Some((queue, program)) => {
                BackEnd::Gpu(queue.prepare(program, extent, &operands, !kernel.definition.texts.is_empty())?)
            }
            None => BackEnd::Cpu(cpu::Run::new(extent, &operands)?),
        };
        Ok(Launches { kernel, extent, back_end })
    }

    /// The instances of a wave, which each take this much scratch. Each batch's next part must stay aligned.
    pub fn wave(&self, bytes_each: usize) -> usize {
        (wave_bytes(&self.kernel.device) / bytes_each).max(1).next_multiple_of(BATCH_ALIGNMENT as usize)
    }

    /// Runs the body for `count` instances, from position `first`.
    ///
    /// # Safety
    /// They lie in the extent, from an aligned position. The outputs are those that the body takes after the operands.
    pub unsafe fn map(&mut self, first: usize, count: usize, outputs: &[Output]) -> Result<(), Error> {
        // SAFETY: the promises of the caller and of that of `new`.
        unsafe {
            match &mut self.back_end {
                BackEnd::Cpu(run) => run.launch((first, count), outputs, self.kernel.definition.on_cpu),
                BackEnd::Gpu(in_flight) => in_flight.map(first, count, outputs),
            }
        }
    }

    /// For values whose first instance is at position `first`.
    ///
    /// # Safety
    /// The kernel combines, and the pass has all its arrays. Without values, its instances are as for `map`.
    pub unsafe fn pass(&mut self, first: usize, pass: Pass) -> Result<(), Error> {
        // SAFETY: the promises of the caller and of that of `new`.
        unsafe {
            match (&mut self.back_end, &self.kernel.definition.combiner) {
                (BackEnd::Cpu(run), Some(combiner))
                    if run.failure.is_none_or(|(instance, _)| instance >= COMBINING) =>
                {
                    run.launch((first, 0), &[], |batch| (combiner.on_cpu)(batch, &pass))
                }
                (BackEnd::Cpu(_), _) => Ok(()),
                (BackEnd::Gpu(in_flight), _) => in_flight.pass(first, pass),
            }
        }
    }

    /// Waits for the launches so far.
    pub fn has_failed(&mut self) -> Result<bool, Error> {
        match &mut self.back_end {
            BackEnd::Cpu(run) => Ok(run.failure.is_some()),
            BackEnd::Gpu(in_flight) => in_flight.has_failed(),
        }
    }

    pub fn pending(self) -> Pending {
        let progress: Progress = match self.back_end {
            BackEnd::Cpu(run) => Progress::Done(run.end()),
            BackEnd::Gpu(in_flight) => Progress::Running(in_flight),
        };
        Pending { definition: self.kernel.definition.clone(), progress }
    }
}
