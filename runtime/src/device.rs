//! Where kernels run.

use std::fmt::{self, Debug, Display, Formatter};
use std::sync::Arc;

use cudarc::driver::CudaStream;

use crate::Error;
use crate::cuda::Queue;

/// A GPU with one stream of work, or the CPU. A clone is the same device.
#[derive(Clone)]
pub struct Device {
    /// `None` is the CPU.
    pub(crate) queue: Option<Arc<Queue>>,
}

impl Device {
    /// The device that `LIMBFUSE_DEVICE` names (`cpu`, `cuda` or `cuda:1`), or else the first GPU.
    /// Takes the CPU only where there is no driver or no GPU.
    pub fn auto() -> Result<Device, Error> {
        let chosen = std::env::var_os("LIMBFUSE_DEVICE").unwrap_or_default();
        let name = chosen.to_string_lossy().trim().to_lowercase();
        match (name.as_str(), name.strip_prefix("cuda:").and_then(|ordinal| ordinal.trim().parse().ok())) {
            ("" | "auto", _) => match Device::cuda(0) {
                Err(Error::NoGpu(_)) => Ok(Device::cpu()),
                opened => opened,
            },
            ("cpu", _) => Ok(Device::cpu()),
            ("cuda", _) => Device::cuda(0),
            (_, Some(ordinal)) => Device::cuda(ordinal),
            _ => Err(Error::InvalidArgument(format!("LIMBFUSE_DEVICE is {chosen:?}; write `cpu`, `cuda` or `cuda:1`"))),
        }
    }

    /// A GPU, counted from 0. Every call with one ordinal gives the same device.
    pub fn cuda(ordinal: usize) -> Result<Device, Error> {
        Ok(Device { queue: Some(Queue::open(ordinal)?) })
    }

    /// The CPU's cores.
    pub fn cpu() -> Device {
        Device { queue: None }
    }

    /// A device that works in your cudarc context, and launches in order on your stream.
    ///
    /// For the per-thread stream it takes the legacy default stream, which keeps its order with that of every thread.
    pub fn from_stream(stream: Arc<CudaStream>) -> Result<Device, Error> {
        Ok(Device { queue: Some(Queue::adopt(stream)?) })
    }

    /// The stream that launches go on, or `None` on the CPU.
    pub fn stream(&self) -> Option<&Arc<CudaStream>> {
        self.queue.as_ref().map(|queue| &queue.stream)
    }

    /// Another device on the same GPU, whose kernels can run beside this one's. The two share
    /// compiled kernels, but not buffers.
    pub fn with_new_stream(&self) -> Result<Device, Error> {
        Ok(Device { queue: self.queue.as_deref().map(Queue::sibling).transpose()? })
    }

    /// Whether this is a GPU.
    pub fn is_gpu(&self) -> bool {
        self.queue.is_some()
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Device) -> bool {
        self.queue.as_ref().map(Arc::as_ptr) == other.queue.as_ref().map(Arc::as_ptr)
    }
}

impl Eq for Device {}

impl Display for Device {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        match self.queue.as_ref().map(|queue| &queue.gpu) {
            Some(gpu) => {
                write!(formatter, "cuda:{} ({}, sm_{})", gpu.context.ordinal(), gpu.name, gpu.card.architecture)
            }
            None => formatter.write_str("cpu"),
        }
    }
}

impl Debug for Device {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> fmt::Result {
        write!(formatter, "Device({self})")
    }
}
