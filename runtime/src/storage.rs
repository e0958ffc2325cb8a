//! Memory on either back end, without an element type.

use cudarc::driver::result;

use crate::cuda::{DeviceMemory, driver_error};
use crate::host_memory::zeroed_vec;
use crate::types::{Wiped, encode_all};
use crate::{Device, Element, Error};

/// Some elements on a device. They live as long as this is borrowed, and only one that is borrowed uniquely writes them.
#[derive(Clone)]
pub(crate) struct Region {
    pub device: Device,
    pub address: u64,
    pub len: usize,
}

pub(crate) enum Memory {
    /// Reached only by its address, which is aligned as a GPU's would be.
    Host(#[expect(dead_code, reason = "it owns the memory")] Wiped<u128>),
    Cuda(DeviceMemory),
}

/// A region that owns its memory.
pub(crate) struct Storage {
    pub memory: Memory,
    pub region: Region,
}

/// # Safety
/// These are bytes of the CPU's memory that live for `'a`, and that nothing else uses meanwhile.
pub(crate) unsafe fn host_bytes_mut<'a>(address: u64, len: usize) -> &'a mut [u8] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(address as *mut u8, len) }
}

/// # Safety
/// These are bytes of the CPU's memory that live for `'a`, and that nothing writes meanwhile.
pub(crate) unsafe fn host_bytes<'a>(address: u64, len: usize) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(address as *const u8, len) }
}

/// On a GPU these go in the order of its stream.
impl Device {
    /// # Safety
    /// Both ranges are this device's memory and do not overlap, and the target may be written.
    pub(crate) unsafe fn copy(&self, to: u64, from: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.queue.as_ref().filter(|_| bytes > 0) {
                Some(queue) => {
                    result::memcpy_dtod_async(to, from, bytes, queue.bound_stream()?).map_err(driver_error)?
                }
                None => (to as *mut u8).copy_from_nonoverlapping(from as *const u8, bytes),
            }
        }
        Ok(())
    }

    /// # Safety
    /// The range is this device's memory, and may be written.
    pub(crate) unsafe fn clear(&self, address: u64, bytes: usize) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe {
            match self.queue.as_ref().filter(|_| bytes > 0) {
                Some(queue) => {
                    result::memset_d8_async(address, 0, bytes, queue.bound_stream()?).map_err(driver_error)?
                }
                None => (address as *mut u8).write_bytes(0, bytes),
            }
        }
        Ok(())
    }

    /// Waits for the device, and has `decode` fill the places from their elements' bytes.
    ///
    /// # Safety
    /// The device has an element of this size at the address for each place.
    pub(crate) unsafe fn read<P: Send>(
        &self,
        address: u64,
        element_size: usize,
        places: &mut [P],
        decode: impl Fn(&mut [P], &[u8]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe {
            match &self.queue {
                Some(queue) => queue.download(address, places, element_size, decode),
                None => decode(places, host_bytes(address, places.len() * element_size)),
            }
        }
    }
}

impl Region {
    /// Its elements have this size, and there is one for each place.
    pub fn read_into<P: Send>(
        &self,
        element_size: usize,
        places: &mut [P],
        decode: impl Fn(&mut [P], &[u8]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        assert_eq!(places.len(), self.len);
        // SAFETY: the region has them.
        unsafe { self.device.read(self.address, element_size, places, decode) }
    }

    /// `encode` fills the bytes of the elements, of this size, that stand for some of the values.
    pub fn overwrite<V: Sync>(
        &mut self,
        element_size: usize,
        values: &[V],
        encode: impl Fn(&[V], &mut [u8]) + Sync,
    ) -> Result<(), Error> {
        assert_eq!(values.len(), self.len);
        // SAFETY: the region has room for them, and is borrowed uniquely.
        unsafe {
            match &self.device.queue {
                Some(queue) => queue.upload(self.address, values, element_size, encode)?,
                None => encode(values, host_bytes_mut(self.address, self.len * element_size)),
            }
        }
        Ok(())
    }

    pub fn duplicate(&self, element_size: usize) -> Result<Storage, Error> {
        let copy: Storage = Storage::allocate(&self.device, self.len, element_size)?;
        // SAFETY: the copy is new, and as long.
        unsafe { self.device.copy(copy.region.address, self.address, self.len * element_size) }?;
        Ok(copy)
    }
}

impl Storage {
    pub fn allocate(device: &Device, len: usize, element_size: usize) -> Result<Storage, Error> {
        let bytes = len as u128 * element_size as u128;
        let bytes = isize::try_from(bytes).map_err(|_| Error::OutOfMemory { bytes })? as usize;
        if let Some(queue) = &device.queue {
            return Ok(Storage::on_gpu(device, DeviceMemory::allocate(queue, bytes)?, len));
        }
        let mut words: Vec<u128> = zeroed_vec(bytes.div_ceil(size_of::<u128>()))?;
        let region = Region { device: device.clone(), address: words.as_mut_ptr() as u64, len };
        Ok(Storage { memory: Memory::Host(Wiped(words)), region })
    }

    pub fn on_gpu(device: &Device, memory: DeviceMemory, len: usize) -> Storage {
        Storage {
            region: Region { device: device.clone(), address: memory.address, len },
            memory: Memory::Cuda(memory),
        }
    }

    pub fn zeroed(device: &Device, len: usize, element_size: usize) -> Result<Storage, Error> {
        let storage: Storage = Storage::allocate(device, len, element_size)?;
        if device.is_gpu() {
            // SAFETY: the memory is new, and has this size.
            unsafe { device.clear(storage.region.address, len * element_size) }?;
        }
        Ok(storage)
    }

    pub fn holding<T: Element>(device: &Device, values: &[T]) -> Result<Storage, Error> {
        Storage::encoding(device, values, T::LAYOUT.0, encode_all)
    }

    /// As for `overwrite`.
    pub fn encoding<V: Sync>(
        device: &Device,
        values: &[V],
        element_size: usize,
        encode: impl Fn(&[V], &mut [u8]) + Sync,
    ) -> Result<Storage, Error> {
        let mut storage: Storage = Storage::allocate(device, values.len(), element_size)?;
        storage.region.overwrite(element_size, values, encode)?;
        Ok(storage)
    }
}
