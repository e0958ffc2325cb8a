//! Runs a batch from host memory in chunks, so that it may exceed a card, or spread over several.

use std::any::Any;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use limbfuse_core::kind::Kind;

use super::arguments::{Data, HostSlice};
use super::pending::{Failure, reported};
use super::{Argument, Kernel};
use crate::fault::Extent;
use crate::storage::Storage;
use crate::{Device, Error};

/// Each has its own stream: one can upload, one compute and one download at the same time.
const WORKERS_PER_GPU: usize = 3;
/// The callback for progress runs there too.
const WORKER_STACK_BYTES: usize = 8 << 20;
const DEFAULT_CHUNK_BYTES: usize = 32 << 20;

/// Choices for `run_streamed`.
#[derive(Clone, Default)]
pub struct Streaming<'a> {
    chunk_size: Option<usize>,
    other_devices: Vec<Device>,
    progress: Option<&'a (dyn Fn(usize) + Sync)>,
}

impl<'a> Streaming<'a> {
    /// The kernel's own device, in chunks of 32 MiB.
    pub fn new() -> Self {
        Self::default()
    }

    /// The instances in a chunk, which a block kernel rounds up to whole blocks. A GPU holds three chunks at a time, and one copy of each table.
    #[must_use]
    pub fn chunk_size(self, instances: usize) -> Self {
        Self { chunk_size: Some(instances), ..self }
    }

    /// Gives chunks to this device too. The kernel is loaded there, which may compile it.
    #[must_use]
    pub fn also_on(mut self, device: &Device) -> Self {
        self.other_devices.push(device.clone());
        self
    }

    /// Calls `report` after each chunk, one call at a time, with the number of instances done so far.
    #[must_use]
    pub fn on_progress(self, report: &'a (dyn Fn(usize) + Sync)) -> Self {
        Self { progress: Some(report), ..self }
    }
}

impl std::fmt::Debug for Streaming<'_> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Streaming");
        fields.field("chunk_size", &self.chunk_size).field("other_devices", &self.other_devices).finish_non_exhaustive()
    }
}

type Pieces<'a> = Box<dyn Iterator<Item = Box<dyn HostSlice + 'a>> + Send + 'a>;

/// What the workers share.
struct Backlog<'a> {
    next: usize,
    done: usize,
    /// For each per-instance argument, the chunks that no worker has taken.
    pieces: Vec<Pieces<'a>>,
    /// The lowest.
    failure: Option<Failure>,
    /// Anything worse.
    error: Option<Error>,
    /// What the callback panicked with.
    panic: Option<Box<dyn Any + Send>>,
}

impl Backlog<'_> {
    fn record(&mut self, outcome: Result<Option<Failure>, Error>) {
        match outcome {
            Ok(failure) => self.failure = self.failure.take().into_iter().chain(failure).min_by_key(|each| each.0),
            Err(error) => _ = self.error.get_or_insert(error),
        }
    }

    fn is_abandoned(&self) -> bool {
        self.panic.is_some() || self.error.is_some()
    }
}

/// Runs one chunk on a worker's kernel.
type Work<'a> = &'a (dyn Fn(&Kernel, Extent, &mut Vec<Argument<'_>>) -> Result<Option<Failure>, Error> + Sync);

impl Kernel {
    /// # Safety
    /// As for `run`. Every argument is in the host's memory, and none scatters.
    pub unsafe fn run_streamed(
        &self,
        options: &Streaming<'_>,
        count: usize,
        arguments: &mut [Argument<'_>],
    ) -> Result<(), Error> {
        // SAFETY: the promises of the caller and of `each_chunk`.
        self.each_chunk(options, count, arguments, &|kernel, extent, chunk| unsafe { kernel.run_part(extent, chunk) })
    }

    /// Starts the chunks in order. Each has its extent's part of the batches, and the tables in its worker's context.
    pub(super) fn each_chunk(
        &self,
        options: &Streaming<'_>,
        count: usize,
        arguments: &mut [Argument<'_>],
        work: Work<'_>,
    ) -> Result<(), Error> {
        let instance_bytes: usize =
            arguments.iter().filter(|each| each.is_per_instance()).map(|each| each.element_size).sum();
        let chunk_size = options.chunk_size.unwrap_or(DEFAULT_CHUNK_BYTES.div_ceil(instance_bytes.max(1)));
        if chunk_size == 0 {
            return Err(Error::InvalidArgument("a chunk needs at least one instance".to_owned()));
        }
        let block_size: usize = if let Kind::Block(size) = self.definition.kind { size as usize } else { 1 };
        let chunk_size: usize = chunk_size.min(count.max(1)).next_multiple_of(block_size);
        let devices: Vec<&Device> = std::iter::once(&self.device).chain(&options.other_devices).collect();
        let mut workers: Vec<(Kernel, usize)> = Vec::new();
        let mut tables: Vec<Vec<Option<Storage>>> = Vec::new();
        for (number, device) in devices.into_iter().enumerate() {
            let upload = |argument: &Argument<'_>| match &argument.data {
                Data::Host(slice) if !argument.is_per_instance() => slice.upload(device).map(Some),
                _ => Ok(None),
            };
            tables.push(arguments.iter().map(upload).collect::<Result<_, Error>>()?);
            for _ in 0..if device.is_gpu() { WORKERS_PER_GPU } else { 1 } {
                workers.push((
                    Kernel::load_shared(self.definition.clone(), &device.with_new_stream()?, self.options)?,
                    number,
                ));
            }
        }

        let mut templates = Vec::new();
        let mut pieces = Vec::new();
        for argument in arguments {
            let (value, per_instance) =
                (if let Data::Value(value) = argument.data { Some(value) } else { None }, argument.is_per_instance());
            templates.push((argument.name, argument.role, argument.len, argument.element_size, value));
            if let (Data::Host(slice), true) = (&mut argument.data, per_instance) {
                pieces.push(slice.pieces(chunk_size));
            }
        }
        let backlog = Mutex::new(Backlog { next: 0, done: 0, pieces, failure: None, error: None, panic: None });
        let lock = || backlog.lock().unwrap_or_else(PoisonError::into_inner);
        let serve = |kernel: &Kernel, tables: &[Option<Storage>]| {
            loop {
                let mut shared = lock();
                let (first, len) = (shared.next, chunk_size.min(count - shared.next));
                if len == 0 || shared.is_abandoned() {
                    return;
                }
                shared.next += len;
                let taken: Vec<_> = shared.pieces.iter_mut().filter_map(Iterator::next).collect();
                drop(shared);
                let mut taken = taken.into_iter();
                let mut chunk = Vec::new();
                for (&(name, role, whole_len, element_size, value), table) in templates.iter().zip(tables) {
                    let unsplit = value
                        .map(Data::Value)
                        .or(table.as_ref().map(|table| Data::Stored(&table.region)))
                        .map(|data| (data, whole_len));
                    let part = unsplit.or_else(|| Some((Data::Host(taken.next()?), len)));
                    chunk.extend(part.map(|(data, len)| Argument { name, role, len, element_size, data, copy: None }));
                }
                let outcome: Result<Option<Failure>, Error> =
                    work(kernel, Extent { first, count: len, total: count }, &mut chunk);
                let mut shared = lock();
                shared.record(outcome);
                shared.done += len;
                if let Some(report) = options.progress.filter(|_| !shared.is_abandoned()) {
                    shared.panic = panic::catch_unwind(AssertUnwindSafe(|| report(shared.done))).err();
                }
            }
        };
        std::thread::scope(|scope| {
            for (kernel, number) in &workers {
                let worker = std::thread::Builder::new().stack_size(WORKER_STACK_BYTES);
                if worker.spawn_scoped(scope, || serve(kernel, &tables[*number])).is_err() {
                    return lock().record(Err(Error::OutOfMemory { bytes: WORKER_STACK_BYTES as u128 }));
                }
            }
        });
        let Backlog { failure, error, panic, .. } = backlog.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some(payload) = panic {
            panic::resume_unwind(payload);
        }
        error.map_or_else(|| reported(failure), Err)
    }
}
