//! The launches of one run on the CPU.

use std::sync::{Mutex, PoisonError};

use super::races::Races;
use super::workers::with_workers;
use super::{Batch, Fault, Instance};
use crate::Error;
use crate::fault::{Ending, Extent};
use crate::host_memory::zeroed_vec;
use crate::log::Log;
use crate::operands::{Operand, Output};
use crate::types::Wiped;

/// Where an argument's bytes are.
enum Place {
    /// With the size of an element.
    Batch(u64, usize),
    /// With its size.
    Whole(u64, usize),
    Encoded(Wiped<u8>),
}

pub(crate) struct Run {
    arguments: Vec<Place>,
    extent: Extent,
    log: Mutex<Log>,
    races: Mutex<Races>,
    pub failure: Option<(usize, Fault)>,
}

impl Run {
    pub fn new(extent: Extent, operands: &[Operand<'_>]) -> Result<Run, Error> {
        let place = |operand: &Operand<'_>| match *operand {
            Operand::Batch(address, size) => Ok(Place::Batch(address, size)),
            Operand::Table(address, len, size) => Ok(Place::Whole(address, len * size)),
            Operand::Shared(value, size) => zeroed_vec(size).map(|mut bytes: Vec<u8>| {
                value.encode_into(&mut bytes);
                Place::Encoded(Wiped(bytes))
            }),
        };
        let arguments: Vec<Place> = operands.iter().map(place).collect::<Result<_, Error>>()?;
        Ok(Run { arguments, extent, log: Mutex::default(), races: Mutex::default(), failure: None })
    }

    /// Gives an entry of the kernel `count` instances, from position `first`.
    ///
    /// # Safety
    /// The operands and the outputs are those that the entry takes, and their memory is alive. What it writes, nothing else uses.
    pub unsafe fn launch(
        &mut self,
        (first, count): (usize, usize),
        outputs: &[Output],
        entry: impl FnOnce(&mut Batch<'_>) -> Result<(), Error> + Send,
    ) -> Result<(), Error> {
        let given = self.arguments.iter().map(|place| match *place {
            Place::Batch(address, size) => (address + (first * size) as u64, count * size),
            Place::Whole(address, bytes) => (address, bytes),
            Place::Encoded(Wiped(ref bytes)) => (bytes.as_ptr() as u64, bytes.len()),
        });
        let arguments = given.chain(outputs.iter().map(|&(address, size)| (address, count * size))).collect();
        let (index, total) = (self.extent.first + first, self.extent.total);
        let first = Instance { index, count: total, log: &self.log, races: &self.races, prints_at_once: false };
        let mut batch: Batch<'_> =
            Batch { arguments, first, count, element_bytes: 0, failure: self.failure, error: None };
        with_workers(0, || entry(&mut batch))?;
        self.failure = batch.failure;
        batch.error.or(first.races().found.take()).map_or(Ok(()), Err)
    }

    pub fn end(self) -> Ending {
        Ending { failure: self.failure, log: self.log.into_inner().unwrap_or_else(PoisonError::into_inner) }
    }
}
