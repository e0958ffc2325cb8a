//! Values that live on a device.

use std::fmt::{self, Debug, Formatter};
use std::marker::PhantomData;
use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::CudaSlice;

use crate::cuda::{DeviceMemory, Queue};
use crate::host_memory::{decode_fresh, reserved_vec, zeroed_bytes};
use crate::types::encode_all;
use crate::{Device, Element, Error, Refused};

pub(crate) enum Memory {
    Host(Vec<u8>),
    Cuda(DeviceMemory, Arc<Queue>),
}

/// A buffer without its element type.
pub(crate) struct Storage {
    pub memory: Memory,
    pub len: usize,
}

impl Storage {
    pub fn allocate(device: &Device, len: usize, element_size: usize) -> Result<Storage, Error> {
        let bytes = len as u128 * element_size as u128;
        let bytes = isize::try_from(bytes).map_err(|_| Error::OutOfMemory { bytes })? as usize;
        let memory = match &device.queue {
            Some(queue) => Memory::Cuda(DeviceMemory::allocate(queue, bytes)?, queue.clone()),
            None => Memory::Host(zeroed_bytes(bytes)?),
        };
        Ok(Storage { memory, len })
    }

    pub fn zeroed(device: &Device, len: usize, element_size: usize) -> Result<Storage, Error> {
        let mut storage = Storage::allocate(device, len, element_size)?;
        if let Memory::Cuda(memory, queue) = &mut storage.memory {
            memory.fill(queue, 0, len * element_size)?;
        }
        Ok(storage)
    }

    pub fn holding<T: Element>(device: &Device, values: &[T]) -> Result<Storage, Error> {
        Storage::encoding(device, values, T::LAYOUT.0, encode_all)
    }

    /// `encode` fills the bytes of the elements, of this size, that stand for some of the values.
    pub fn encoding<V: Sync>(
        device: &Device,
        values: &[V],
        element_size: usize,
        encode: impl Fn(&[V], &mut [u8]) + Sync,
    ) -> Result<Storage, Error> {
        let mut storage = Storage::allocate(device, values.len(), element_size)?;
        match &mut storage.memory {
            Memory::Host(bytes) => encode(values, bytes),
            Memory::Cuda(memory, queue) => queue.upload(memory, values, element_size, encode)?,
        }
        Ok(storage)
    }

    /// This storage holds as many elements of type `T` as there are `places`, which `decode` fills from their bytes.
    pub fn read_into<T: Element, P: Send>(
        &self,
        places: &mut [P],
        decode: impl Fn(&mut [P], &[u8]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        match &self.memory {
            Memory::Host(bytes) => decode(places, bytes),
            Memory::Cuda(memory, queue) => queue.download(memory, places, T::LAYOUT.0, decode),
        }
    }

    pub fn is_on(&self, device: &Device) -> bool {
        match (&self.memory, &device.queue) {
            (Memory::Cuda(_, own), Some(queue)) => Arc::ptr_eq(own, queue),
            (memory, queue) => matches!(memory, Memory::Host(_)) && queue.is_none(),
        }
    }
}

/// A batch or a table in a device's memory.
pub struct Buffer<T> {
    pub(crate) storage: Storage,
    element: PhantomData<T>,
}

impl Device {
    /// A copy of `values` on the device.
    pub fn upload<T: Element>(&self, values: &[T]) -> Result<Buffer<T>, Error> {
        Storage::holding(self, values).map(Buffer::new)
    }

    /// `len` elements whose bytes are all zero.
    pub fn zeros<T: Element>(&self, len: usize) -> Result<Buffer<T>, Error> {
        Storage::zeroed(self, len, T::LAYOUT.0).map(Buffer::new)
    }
}

impl<T: Element> Buffer<T> {
    pub(crate) fn new(storage: Storage) -> Buffer<T> {
        Buffer { storage, element: PhantomData }
    }

    fn recounted<V: Element>(self, len: usize) -> Buffer<V> {
        Buffer::new(Storage { len, ..self.storage })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.storage.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Waits for the device's queued launches, and copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>, Error> {
        let mut values = reserved_vec(self.len())?;
        self.storage.read_into::<T, _>(&mut values.spare_capacity_mut()[..self.len()], decode_fresh)?;
        // SAFETY: without an error, `decode_fresh` has given every place a value.
        unsafe { values.set_len(self.len()) };
        Ok(values)
    }

    /// The same bytes as another type of the same size, such as a descriptor of the same width. Nothing is copied.
    pub fn cast<V: Element + Pod>(self) -> Buffer<V>
    where
        T: Pod,
    {
        const { assert!(T::LAYOUT.0 == V::LAYOUT.0, "a buffer can be cast only to a type of the same size") };
        Buffer::new(self.storage)
    }

    /// Each run of `N` elements as one array, with no copy. Gives the buffer back if `N` does not divide its length.
    pub fn into_arrays<const N: usize>(self) -> Result<Buffer<[T; N]>, Refused<Self>> {
        match self.len().checked_div(N).filter(|len| len * N == self.len()) {
            Some(len) => Ok(self.recounted(len)),
            None => Err(Refused::new(format!("{} elements do not make whole arrays of {N}", self.len()), self)),
        }
    }
}

impl<T: Element, const N: usize> Buffer<[T; N]> {
    /// The arrays' elements, in order. Nothing is copied.
    pub fn into_flattened(self) -> Buffer<T> {
        let len = self.len() * N;
        self.recounted(len)
    }
}

impl<T: Element + Pod> Buffer<T> {
    /// Takes over a slice in `device`'s context, such as a `CudaSlice<u32>` of limbs. Nothing is copied.
    pub fn from_cuda_slice<S: Pod>(device: &Device, slice: CudaSlice<S>) -> Result<Buffer<T>, Refused<CudaSlice<S>>> {
        let (bytes, size) = (slice.num_bytes(), T::LAYOUT.0);
        let Some(len) = bytes.checked_div(size).filter(|len| len * size == bytes) else {
            return Err(Refused::new(format!("{bytes} bytes do not make whole elements of {size} bytes"), slice));
        };
        let Some(queue) = &device.queue else {
            return Err(Refused::new("a `CudaSlice` cannot be a buffer on the CPU".to_owned(), slice));
        };
        Ok(Buffer::new(Storage { memory: Memory::Cuda(DeviceMemory::adopt(queue, slice)?, queue.clone()), len }))
    }

    /// Hands the memory to cudarc, such as a `CudaSlice<u32>` of limbs. Nothing is copied.
    pub fn into_cuda_slice<S: Pod>(self) -> Result<CudaSlice<S>, Refused<Self>> {
        const {
            assert!(size_of::<S>() > 0 && T::LAYOUT.0 % size_of::<S>() == 0, "an element must be a whole number of `S`")
        };
        let len = self.len() * (T::LAYOUT.0 / size_of::<S>());
        if let Memory::Cuda(_, queue) = &self.storage.memory
            && let Err(error) = queue.wait()
        {
            return Err(Refused { error, value: Box::new(self) });
        }
        match self.storage.memory {
            Memory::Cuda(memory, queue) => Ok(memory.release(&queue, len)),
            Memory::Host(_) => Err(Refused::new("a buffer on the CPU cannot be a `CudaSlice`".to_owned(), self)),
        }
    }
}

impl<T> Debug for Buffer<T> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "Buffer<{}> of {} elements", std::any::type_name::<T>(), self.storage.len)
    }
}
