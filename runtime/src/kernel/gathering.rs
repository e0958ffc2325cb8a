//! `run_streamed` for a kernel whose output comes from all instances. Chunks run side by side, and then add their results in order.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use limbfuse_core::kind::Kind;

use super::launches::Launches;
use super::pending::Failure;
use super::{Argument, Kernel, Streaming};
use crate::fault::Extent;
use crate::host_memory::{decode_over, decoded_vec, reserve_more};
use crate::storage::Storage;
use crate::types::Wiped;
use crate::{Element, Error};

/// What the chunks before `next` have given.
#[derive(Default)]
struct Gathered {
    next: usize,
    bytes: Wiped<u8>,
}

/// Lets the next chunk go on, however this one ends.
struct Turn<'a> {
    shared: &'a (Mutex<Gathered>, Condvar),
    extent: Extent,
}

impl Turn<'_> {
    fn wait(&self) -> MutexGuard<'_, Gathered> {
        let (gathered, turns) = (self.shared.0.lock().unwrap_or_else(PoisonError::into_inner), &self.shared.1);
        turns
            .wait_while(gathered, |gathered| gathered.next != self.extent.first)
            .unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.wait().next += self.extent.count;
        self.shared.1.notify_all();
    }
}

impl Kernel {
    /// # Safety
    /// As for `run_streamed`. The kernel gathers elements of type `T`, and there is no output among the arguments.
    pub unsafe fn gather_streamed<T: Element>(
        &self,
        options: &Streaming<'_>,
        count: usize,
        arguments: &mut [Argument<'_>],
    ) -> Result<Vec<T>, Error> {
        let (shared, len): ((Mutex<Gathered>, Condvar), usize) =
            (Default::default(), self.output_len(Some(count), arguments)?);
        if count == 0 {
            return crate::host_memory::blank_vec(len);
        }
        let work = |kernel: &Kernel, extent: Extent, chunk: &mut Vec<Argument<'_>>| {
            // SAFETY: the promises of the caller and of `each_chunk`.
            unsafe { kernel.gather_chunk(&Turn { shared: &shared, extent }, chunk, T::LAYOUT.0) }
        };
        self.each_chunk(options, count, arguments, &work)?;
        decoded_vec(&shared.0.into_inner().unwrap_or_else(PoisonError::into_inner).bytes.0)
    }

    /// # Safety
    /// As for `run_part`, without the output. Its elements have this size.
    unsafe fn gather_chunk(
        &self,
        turn: &Turn<'_>,
        chunk: &mut Vec<Argument<'_>>,
        size: usize,
    ) -> Result<Option<Failure>, Error> {
        let (kind, extent): (Kind, Extent) = (self.definition.kind, turn.extent);
        // SAFETY: the caller's promise. The output has the length that this chunk gives, and an earlier one had the same type.
        unsafe {
            let (hits, failure): (Option<Storage>, Option<Failure>) = if kind == Kind::Filter {
                self.filter_part(extent, chunk, false).map(|(hits, failure)| (Some(hits), failure))?
            } else {
                chunk.push(Argument::gathered(
                    Storage::allocate(&self.device, self.output_len(Some(extent.count), chunk)?, size)?,
                    size,
                ));
                (None, self.run_part(extent, chunk)?)
            };
            if failure.is_some() {
                return Ok(failure);
            }
            let own = hits.as_ref().map(|hits| (hits.region.address, hits.region.len));
            let (mut address, len): (u64, usize) =
                own.or_else(|| chunk.last().map(|out| (out.address(), out.len))).unwrap_or_default();
            let mut gathered: MutexGuard<'_, Gathered> = turn.wait();
            let (bytes, mut earlier): (&mut Vec<u8>, Option<Storage>) = (&mut gathered.bytes.0, None);
            if kind.combines() && !bytes.is_empty() {
                let carried: &[u8] = if kind == Kind::Scan { &bytes[bytes.len() - size..] } else { bytes };
                let mut launches: Launches<'_> = Launches::new(self, extent, chunk)?;
                address = launches.join(
                    earlier.insert(Storage::holding(&self.device, carried)?).region.address,
                    address,
                    len,
                )?;
                if let Some(failure) = launches.pending().settle()? {
                    return Ok(Some(failure));
                }
            }
            let kept: usize = if matches!(kind, Kind::Scan | Kind::Filter) { bytes.len() } else { 0 };
            bytes.truncate(kept);
            reserve_more(bytes, len * size)?;
            bytes.resize(kept + len * size, 0);
            self.device.read(address, 1, &mut bytes[kept..], decode_over).map(|()| None)
        }
    }
}
