//! A kernel's arguments, with their types erased.

use limbfuse_core::shared_constants::BATCH_ALIGNMENT;

use crate::host_memory::{blank_vec, decode_over, zeroed_vec};
use crate::operands::Operand;
use crate::storage::{Region, Storage};
use crate::types::{Encode, Wiped, encode_all};
use crate::{Device, Element, Error};

/// How the instances use an argument.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// One element each.
    Each,
    /// Any elements.
    Table,
    /// One element each, only written.
    Output,
    /// What all of them make together.
    Gathered,
    /// One value for all.
    Shared,
}

/// A slice in the host's memory.
pub(super) trait HostSlice: Send + Sync {
    fn upload(&self, device: &Device) -> Result<Storage, Error>;
    /// Does nothing for a slice that is not mutable.
    fn write_back(&mut self, region: &Region) -> Result<(), Error>;
    fn pieces(&mut self, len: usize) -> Box<dyn Iterator<Item = Box<dyn HostSlice + '_>> + Send + '_>;
}

impl<T: Element> HostSlice for &[T] {
    fn upload(&self, device: &Device) -> Result<Storage, Error> {
        Storage::holding(device, self)
    }
    fn write_back(&mut self, _: &Region) -> Result<(), Error> {
        Ok(())
    }
    fn pieces(&mut self, len: usize) -> Box<dyn Iterator<Item = Box<dyn HostSlice + '_>> + Send + '_> {
        Box::new(self.chunks(len).map(|piece| Box::new(piece) as Box<dyn HostSlice>))
    }
}

impl<T: Element> HostSlice for &mut [T] {
    fn upload(&self, device: &Device) -> Result<Storage, Error> {
        Storage::holding(device, self)
    }
    fn write_back(&mut self, region: &Region) -> Result<(), Error> {
        region.read_into(T::LAYOUT.0, self, decode_over)
    }
    fn pieces(&mut self, len: usize) -> Box<dyn Iterator<Item = Box<dyn HostSlice + '_>> + Send + '_> {
        Box::new(self.chunks_mut(len).map(|piece| Box::new(piece) as Box<dyn HostSlice>))
    }
}

pub(super) enum Data<'a> {
    Value(&'a dyn Encode),
    Stored(&'a Region),
    StoredMut(&'a mut Region),
    Host(Box<dyn HostSlice + 'a>),
    /// It is only its copy.
    Own,
}

/// One argument or output of a run.
pub struct Argument<'a> {
    pub(super) name: &'static str,
    pub(super) role: Role,
    pub(super) len: usize,
    pub(super) element_size: usize,
    pub(super) data: Data<'a>,
    /// What the kernel gets in place of the host's slice, or of a region that is not aligned.
    pub(super) copy: Option<Storage>,
}

impl<'a> Argument<'a> {
    pub(super) fn new<T: Element>(name: &'static str, role: Role, len: usize, data: Data<'a>) -> Self {
        Argument { name, role, len, element_size: T::LAYOUT.0, data, copy: None }
    }

    /// A `&T` parameter.
    pub fn shared<T: Element>(name: &'static str, value: &'a T) -> Self {
        Argument::new::<T>(name, Role::Shared, 1, Data::Value(value))
    }

    /// The last parameter of a `reduce_by_key` kernel, which is also the length of its output.
    pub fn keys(count: &'a usize) -> Self {
        Argument { len: *count, ..Argument::shared("keys", count) }
    }

    pub(super) fn gathered(room: Storage, element_size: usize) -> Self {
        Argument {
            name: "out",
            role: Role::Gathered,
            len: room.region.len,
            element_size,
            data: Data::Own,
            copy: Some(room),
        }
    }

    pub(super) fn is_per_instance(&self) -> bool {
        matches!(self.role, Role::Each | Role::Output)
    }

    pub(super) fn is_output(&self) -> bool {
        matches!(self.role, Role::Output | Role::Gathered)
    }

    fn region(&self) -> Option<&Region> {
        match &self.data {
            Data::Stored(region) => Some(region),
            Data::StoredMut(region) => Some(region),
            _ => None,
        }
    }

    pub(super) fn check_device(&self, device: &Device) -> Result<(), Error> {
        self.region()
            .filter(|region| region.device != *device)
            .map_or(Ok(()), |_| Err(Error::WrongDevice { argument: self.name }))
    }

    /// Makes the copy that a kernel needs, unless there is one.
    pub(super) fn bring_to(&mut self, device: &Device) -> Result<(), Error> {
        let is_unaligned = |region: &&Region| device.is_gpu() && !region.address.is_multiple_of(BATCH_ALIGNMENT.into());
        self.copy = match (self.copy.take(), &self.data) {
            (Some(copy), _) => Some(copy),
            (_, Data::Host(_)) if self.is_output() => Some(Storage::allocate(device, self.len, self.element_size)?),
            (_, Data::Host(slice)) => Some(slice.upload(device)?),
            _ => self.region().filter(is_unaligned).map(|region| region.duplicate(self.element_size)).transpose()?,
        };
        Ok(())
    }

    /// Once it is on the device.
    pub(super) fn address(&self) -> u64 {
        self.copy.as_ref().map(|copy| &copy.region).or(self.region()).map_or(0, |region| region.address)
    }

    pub(super) fn operand(&self) -> Operand<'_> {
        match (&self.data, self.role) {
            (Data::Value(value), _) => Operand::Shared(*value, self.element_size),
            (_, Role::Table) => Operand::Table(self.address(), self.len, self.element_size),
            _ => Operand::Batch(self.address(), self.element_size),
        }
    }

    /// Queues the way back from the copy of a region.
    pub(super) fn copy_back(&mut self) -> Result<(), Error> {
        let (Data::StoredMut(region), Some(copy)) = (&self.data, &self.copy) else { return Ok(()) };
        // SAFETY: the two are as long, and the region is borrowed uniquely.
        unsafe { region.device.copy(region.address, copy.region.address, self.len * self.element_size) }
    }

    /// Waits, and fills the host's slice from its copy.
    pub(super) fn write_back(&mut self) -> Result<(), Error> {
        let (Data::Host(slice), Some(copy)) = (&mut self.data, &self.copy) else { return Ok(()) };
        slice.write_back(&copy.region)
    }

    /// The target has elements of the same type.
    pub(crate) fn copy_to(mut self, target: &mut Region) -> Result<(), Error> {
        let bytes: usize = self.len * self.element_size;
        if self.len != target.len {
            return Err(Error::InvalidArgument(format!(
                "cannot copy {} elements over {}; take a slice of the longer",
                self.len, target.len
            )));
        } else if let Some(foreign) = self.region().filter(|region| region.device != target.device) {
            let mut between: Wiped<u8> = Wiped(zeroed_vec(bytes)?);
            Region { len: bytes, ..foreign.clone() }.read_into(1, &mut between.0, decode_over)?;
            return Region { len: bytes, ..target.clone() }.overwrite(1, &between.0, encode_all);
        } else if self.region().is_none() {
            self.bring_to(&target.device)?;
        }
        // SAFETY: the two are as long and on one device, and the target is borrowed uniquely.
        unsafe { target.device.copy(target.address, self.address(), bytes) }
    }
}

/// That of the per-instance arguments, and of the count if one is given.
pub(super) fn common_len(given: Option<usize>, arguments: &[Argument<'_>]) -> Result<usize, Error> {
    let per_instance = arguments.iter().filter(|argument| argument.is_per_instance());
    let mut lengths =
        given.map(|count| ("count", count)).into_iter().chain(per_instance.map(|each| (each.name, each.len)));
    let (first, first_len) = lengths.next().unwrap_or_default();
    match lengths.find(|&(_, len)| len != first_len) {
        Some((second, second_len)) => Err(Error::LengthMismatch { first, first_len, second, second_len }),
        None => Ok(first_len),
    }
}

/// Room on the host for a streamed run's results.
pub fn host_output<T: Element>(len: usize) -> Result<Vec<T>, Error> {
    blank_vec(len)
}
