//! The threads that kernels run on, whose stacks are large.

use std::sync::{Arc, Mutex, PoisonError};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;
use crate::host_memory::STACK_COPIES;

/// An unoptimised kernel keeps every temporary on the stack, and one may be 64 KB.
const STACK_BYTES: usize = 256 << 20;
/// Where addresses are limited, the stacks of one pool take at most this part of them.
const ADDRESS_SHARE: usize = 4;

/// Empty until a pool has been built, so that a lack of memory does not outlast its cause.
static KEPT: Mutex<Option<Arc<ThreadPool>>> = Mutex::new(None);

/// Runs `work` in a pool on whose threads an instance can take and give `value_bytes` by value.
pub(super) fn with_workers(value_bytes: usize, work: impl FnOnce() -> Result<(), Error> + Send) -> Result<(), Error> {
    let copied_bytes: usize = value_bytes.saturating_mul(STACK_COPIES);
    if copied_bytes > STACK_BYTES / 8 {
        // Not kept, since its stacks hold on to every page that they have touched.
        return pool(copied_bytes.saturating_add(STACK_BYTES))?.install(work);
    }
    let workers: Arc<ThreadPool> = match &mut *KEPT.lock().unwrap_or_else(PoisonError::into_inner) {
        Some(workers) => workers.clone(),
        empty => empty.insert(Arc::new(pool(STACK_BYTES)?)).clone(),
    };
    workers.install(work)
}

fn pool(stack_bytes: usize) -> Result<ThreadPool, Error> {
    let cores: usize = std::thread::available_parallelism().map_or(1, usize::from);
    let affordable: usize = (address_limit() / ADDRESS_SHARE / stack_bytes).max(1);
    // With 0, rayon chooses, and obeys `RAYON_NUM_THREADS`.
    let threads: usize = if affordable < cores { affordable } else { 0 };
    let built = ThreadPoolBuilder::new().num_threads(threads).stack_size(stack_bytes).build();
    built.map_err(|_| Error::OutOfMemory { bytes: cores.min(affordable) as u128 * stack_bytes as u128 })
}

/// What `ulimit -v` or `ulimit -d` allows. Both count a thread's whole stack.
#[cfg(target_os = "linux")]
fn address_limit() -> usize {
    use rustix::process::{Resource, getrlimit};

    let limits = [Resource::As, Resource::Data].into_iter().filter_map(|resource| getrlimit(resource).current);
    limits.min().map_or(usize::MAX, |bytes| bytes as usize)
}

#[cfg(not(target_os = "linux"))]
fn address_limit() -> usize {
    usize::MAX
}
