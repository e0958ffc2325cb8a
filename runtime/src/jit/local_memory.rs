//! The limit on a thread's local memory.

use crate::Error;

/// The most that any NVIDIA GPU gives a thread. The assembler accepts more, and then every launch fails.
const MOST_BYTES: u32 = 512 << 10;

/// How to need less.
pub(crate) const ADVICE: &str = "Keep large arrays in buffers: take them by reference or as slices, and copy none";

/// Refuses a kernel whose stack frame no GPU can hold.
pub(crate) fn check(kernel: &str, bytes: u32) -> Result<(), Error> {
    if bytes <= MOST_BYTES {
        return Ok(());
    }
    Err(Error::InvalidArgument(format!(
        "`{kernel}` needs {} KiB of local memory a thread, and a GPU's limit is {} KiB. {ADVICE}",
        bytes.div_ceil(1024),
        MOST_BYTES / 1024
    )))
}
