//! Times a kernel's possible shapes on the user's own card and data, and keeps the fastest in the cache.

use std::sync::Arc;
use std::time::{Duration, Instant};

use limbfuse_core::descriptor::LANE_COUNTS;
use rayon::prelude::*;

use super::plan::Plan;
use super::{Definition, Kernel, LoadOptions, Loadable, assembly};
use crate::cuda::Gpu;
use crate::jit::{Cache, library_sum};
use crate::{Device, Error};

const BLOCK_SIZES: [u32; 3] = [64, 128, 256];
const FEWEST_RUNS: usize = 3;
const SHORTEST_SPAN: Duration = Duration::from_millis(30);
/// A candidate must take less than this share of the best time, so that noise changes nothing.
const CLEAR_GAIN: f64 = 0.97;

/// The lanes, the block size, whether the tensor cores are used, and whether the residue engine is.
type Choices = (Option<u32>, Option<u32>, Option<bool>, Option<bool>);

fn key(kernel: &Definition, options: LoadOptions, gpu: &Gpu) -> blake3::Hash {
    let about: String =
        format!("tuning {} {} {:?} {:?} {options:?}", library_sum(), gpu.name, gpu.card, kernel.generics);
    blake3::Hasher::new().update(about.as_bytes()).update(kernel.source.as_bytes()).finalize()
}

/// The options with the choices of a tuning run, if one found any better.
pub(super) fn remembered(kernel: &Definition, options: LoadOptions, gpu: &Gpu) -> Option<LoadOptions> {
    let bytes: Vec<u8> = Cache::of_user()?.read(key(kernel, options, gpu))?;
    let (lanes, block_size, tensor_cores, residue_engine) = borsh::from_slice::<Option<Choices>>(&bytes).ok()??;
    Some(LoadOptions { lanes, block_size, tensor_cores, residue_engine, is_tuned: true, ..options })
}

/// Every mix of lanes and engines that `given` leaves open.
fn engine_candidates(given: LoadOptions) -> Vec<LoadOptions> {
    let open = |chosen: Option<bool>| chosen.map_or(vec![false, true], |chosen| vec![chosen]);
    let mut candidates: Vec<LoadOptions> = Vec::new();
    for lanes in LANE_COUNTS.into_iter().filter(|&lanes| given.lanes.is_none_or(|chosen| chosen == lanes)) {
        for tensor_cores in open(given.tensor_cores).into_iter().map(Some) {
            let residue_engine: Option<bool> = given.residue_engine.or(Some(false));
            candidates.push(LoadOptions { lanes: Some(lanes), tensor_cores, residue_engine, ..given });
        }
    }
    candidates.extend((given.residue_engine != Some(false)).then(|| given.residue_engine(true)));
    candidates
}

struct Contest<'a, K> {
    definition: Arc<Definition>,
    device: &'a Device,
    gpu: &'a Gpu,
    work: &'a mut dyn FnMut(&K) -> Result<(), Error>,
    /// The keys of each program that has been tried.
    seen: Vec<Vec<blake3::Hash>>,
}

impl<K: Loadable> Contest<'_, K> {
    /// Whether the options are possible, and give another program than all before.
    fn is_new(&mut self, options: LoadOptions) -> bool {
        let Ok(plan) = Plan::new(&self.definition, options, self.gpu.card) else { return false };
        let keys: Vec<blake3::Hash> =
            assembly::parts(&self.definition, &plan).iter().map(|part| part.job.key).collect();
        let is_new: bool = !self.seen.contains(&keys);
        self.seen.push(keys);
        is_new
    }

    /// The shortest time, after a run to warm up.
    fn time(&mut self, kernel: &Kernel) -> Result<Duration, Error> {
        let (typed, mut times): (K, Vec<Duration>) = (K::__wrap(kernel.clone()), Vec::new());
        while times.len() <= FEWEST_RUNS || times[1..].iter().sum::<Duration>() < SHORTEST_SPAN {
            let start: Instant = Instant::now();
            (self.work)(&typed)?;
            self.device.queue.as_ref().map_or(Ok(()), |queue| queue.wait())?;
            times.push(start.elapsed());
        }
        let time: Duration = times[1..].iter().copied().min().unwrap_or_default();
        tracing::info!(kernel = self.definition.name, options = ?kernel.options, ?time, "timed");
        Ok(time)
    }

    /// A candidate that needs too much local memory drops out. Any other error ends the contest.
    fn improve(&mut self, best: &mut (Kernel, Duration), mut candidates: Vec<LoadOptions>) -> Result<(), Error> {
        candidates.retain(|&options| self.is_new(options));
        let (definition, device) = (&self.definition, self.device);
        let load = |options: LoadOptions| {
            Kernel::load_exactly(definition.clone(), device, LoadOptions { is_tuned: true, ..options })
        };
        for loaded in candidates.into_par_iter().with_max_len(1).map(load).collect::<Vec<Result<Kernel, Error>>>() {
            let kernel: Kernel = match loaded {
                Err(Error::InvalidArgument(_)) => continue,
                other => other?,
            };
            let time: Duration = self.time(&kernel)?;
            if time < best.1.mul_f64(CLEAR_GAIN) {
                *best = (kernel, time);
            }
        }
        Ok(())
    }
}

impl Device {
    /// Finds a kernel's fastest lanes, engines and block size on this GPU, among those that `options` leave open.
    ///
    /// `work` should run the kernel on a usual batch. It is called many times, so what it updates changes as often.
    /// The winner is returned, and kept in the disk cache: later loads with the same options on the same kind of GPU take it.
    /// On the CPU this only loads the kernel.
    pub fn tune<K: Loadable, T>(
        &self,
        options: LoadOptions,
        mut work: impl FnMut(&K) -> Result<T, Error>,
    ) -> Result<K, Error> {
        let definition: Arc<Definition> = Arc::new(K::__definition());
        let usual: Kernel = Kernel::load_exactly(definition.clone(), self, options)?;
        let Some(gpu) = self.queue.as_ref().map(|queue| &*queue.gpu) else { return Ok(K::__wrap(usual)) };
        let work = &mut |kernel: &K| work(kernel).map(drop);
        let mut contest: Contest<'_, K> =
            Contest { definition: definition.clone(), device: self, gpu, work, seen: Vec::new() };
        contest.is_new(options);
        let time: Duration = contest.time(&usual)?;
        let mut best: (Kernel, Duration) = (usual, time);
        contest.improve(&mut best, engine_candidates(options))?;
        if options.block_size.is_none() {
            let with_block_sizes: Vec<LoadOptions> =
                BLOCK_SIZES.map(|threads| best.0.options.block_size(threads)).into();
            contest.improve(&mut best, with_block_sizes)?;
        }

        let LoadOptions { lanes, block_size, tensor_cores, residue_engine, is_tuned, .. } = best.0.options;
        let choices: Option<Choices> = is_tuned.then_some((lanes, block_size, tensor_cores, residue_engine));
        let write = |cache: Cache| cache.write(key(&definition, options, gpu), &borsh::to_vec(&choices)?);
        if let Some(Err(error)) = Cache::of_user().map(write) {
            tracing::warn!(kernel = definition.name, %error, "could not keep a tuning run's result");
        }
        Ok(K::__wrap(best.0))
    }
}
