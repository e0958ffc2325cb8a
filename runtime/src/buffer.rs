//! Values that live on a device.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use cudarc::driver::CudaSlice;

use crate::cuda::DeviceMemory;
use crate::storage::{Memory, Storage};
use crate::{Device, Element, Elements, Error, Refused};

/// A batch or a table in a device's memory. Its slices and copies come from [`Elements`].
pub struct Buffer<T> {
    storage: Storage,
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

    fn recounted<V: Element>(mut self, len: usize) -> Buffer<V> {
        self.storage.region.len = len;
        Buffer::new(self.storage)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.storage.region.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Waits for the device's queued launches, and copies the elements to the host.
    pub fn to_vec(&self) -> Result<Vec<T>, Error> {
        Elements::to_vec(self)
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
        Ok(Buffer::new(Storage::on_gpu(device, DeviceMemory::adopt(queue, slice)?, len)))
    }

    /// Hands the memory to cudarc, such as a `CudaSlice<u32>` of limbs. Nothing is copied.
    pub fn into_cuda_slice<S: Pod>(self) -> Result<CudaSlice<S>, Refused<Self>> {
        const {
            assert!(size_of::<S>() > 0 && T::LAYOUT.0 % size_of::<S>() == 0, "an element must be a whole number of `S`")
        };
        let len = self.len() * (T::LAYOUT.0 / size_of::<S>());
        if let Some(Err(error)) = self.storage.region.device.queue.as_ref().map(|queue| queue.wait()) {
            return Err(Refused::by(error, self));
        }
        match (self.storage.region.device.queue.clone(), self.storage) {
            (Some(queue), Storage { memory: Memory::Cuda(memory), .. }) => Ok(memory.release(&queue, len)),
            (_, storage) => {
                Err(Refused::new("a buffer on the CPU cannot be a `CudaSlice`".to_owned(), Buffer::new(storage)))
            }
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = Elements<T>;

    fn deref(&self) -> &Elements<T> {
        Elements::of(&self.storage.region)
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut Elements<T> {
        Elements::of_mut(&mut self.storage.region)
    }
}
